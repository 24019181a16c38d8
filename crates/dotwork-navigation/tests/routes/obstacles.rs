//! Obstacles, and bad values.

use dotwork_assets::Name;

use crate::support::*;

/// How far a point is from the surface.
fn clearance(world: &World, point: Vec3) -> f32 {
    graph(world).nearest(point, f32::INFINITY).unwrap().position().distance(point)
}

#[test]
fn pth_05_a_hole_keeps_the_agents_radius_from_its_obstacle() {
    let mut random = Random::new(5, 0, 0);
    for round in 0..20 {
        let mut world =
            world_of(&[[-9.0, -9.0, 0.3, 9.0], [0.3, -9.0, 9.0, 0.1], [0.3, 0.1, 9.0, 9.0]]);
        let (half, is_round) = (random.range(Vec2::splat(0.1)..Vec2::splat(3.0)), round % 2 == 0);
        let place = LocalTransform {
            rotation: Quat::from_rotation_y(random.range(0.0..6.0)),
            scale: 2.0,
            ..at(0.5, 0.0, -0.5)
        };
        let cuboid = NavObstacle::cuboid(vec3(half.x, 1.0, half.y));
        world.spawn((
            place,
            if is_round { NavObstacle::cylinder(half.x / 2.0, 1.0) } else { cuboid },
        ));
        step(&mut world);
        for _ in 0..200 {
            let point = random.range(ground(-5.0, -5.0)..vec3(5.0, 1e-6, 5.0)).with_y(0.0);
            let local = place.inverse_transform_point(point).xz() * 2.0;
            let gap = if is_round {
                local.length() - half.x
            } else {
                (local.abs() - half).max(Vec2::ZERO).length()
            };
            let is_walkable = clearance(&world, point) < 1e-4;
            assert!(
                if is_walkable { gap > 0.498 } else { gap < 0.58 },
                "round {round}: {point} is {gap} away"
            );
        }
    }
}

#[test]
fn pth_05_an_obstacle_cuts_only_ground_on_which_it_is_in_the_way() {
    let mut world = world_of(&[[-9.0, -9.0, 9.0, 9.0]]);
    world.spawn(floor(AgentSize::PERSON, 4.0, &[[-9.0, -9.0, 9.0, 9.0]]));
    let cube = world.spawn((at(0.0, 0.0, 0.0), NavObstacle::default()));
    // People are 2 m high, and step up 0.4 m.
    for (height, cuts) in [
        (-0.2, [false, false]),
        (0.0, [true, false]),
        (2.4, [true, false]),
        (2.6, [false, false]),
        (4.5, [false, true]),
    ] {
        world.set(cube, at(0.0, height, 0.0)).unwrap();
        step(&mut world);
        assert_eq!([0.0, 4.0].map(|y| clearance(&world, Vec3::Y * y) > 0.0), cuts, "at {height}");
    }
}

#[test]
fn pth_06_holes_follow_obstacles_and_touch_no_other_piece() {
    let mut world = world();
    world.spawn_batch(
        [0.0, 10.0].map(|x| floor(AgentSize::PERSON, 0.0, &[[x, 0.0, x + 10.0, 10.0]])),
    );
    step(&mut world);
    let (whole, elsewhere) =
        (navigation(&world).version(), graph(&world).nearest(ground(15.0, 5.0), 0.0));
    let cart = world.spawn(at(3.0, 0.0, 0.0));
    let load =
        world.spawn((at(0.0, 0.0, 5.0), Parent(cart), NavObstacle::default().with_tolerance(0.5)));
    let mut edges = Vec::new();
    for x in [3.0, 3.25, 3.5, 3.75, 4.0, 4.0] {
        world.set(cart, at(x, 0.0, 0.0)).unwrap();
        step(&mut world);
        edges.push(
            graph(&world).ray(NavPoint::new(ground(0.0, 5.0)), vec2(9.0, 5.0)).unwrap().distance,
        );
        assert_eq!(graph(&world).nearest(ground(15.0, 5.0), 0.0), elsewhere);
    }
    edges
        .iter()
        .zip([2.0, 2.0, 2.0, 2.75, 2.75, 3.0])
        .for_each(|(&edge, x)| assert_about(edge, x, 1e-4));

    world.set_enabled::<NavObstacle>(load, false).unwrap();
    step(&mut world);
    assert_eq!((navigation(&world).version(), graph(&world).polygon_count()), (whole, 2));
}

#[test]
fn pth_09_a_bad_value_is_reported_once_and_the_rest_goes_on() {
    let mut world = world_of(&[[-9.0, -9.0, 9.0, 9.0]]);
    world.set_error_policy(ErrorPolicy::Collect);
    let flat = world.spawn((Name::new("Flat"), NavObstacle::cylinder(0.0, 1.0)));
    let lost = world.spawn((at(f32::NAN, 0.0, 0.0), NavObstacle::default()));
    let link = world.spawn(NavLink::new(Vec3::ZERO, Vec3::X).with_cost(-1.0));
    let field = world.spawn(FlowField::default().with_tolerance(f32::NAN));
    let request = world.spawn(PathRequest::new(Vec3::ZERO, Vec3::INFINITY));
    let good = world.spawn((at(5.0, 0.0, 5.0), NavObstacle::default()));
    (0..3).for_each(|_| step(&mut world));

    let reports: String = world.take_reports().iter().map(ToString::to_string).collect();
    for line in [
        format!("obstacle of entity {flat} (\"Flat\"): its `radius` is 0"),
        format!("obstacle of entity {lost}: its position is"),
        format!("link of entity {link}: its `cost` is -1"),
        format!("flow field of entity {field}: its `tolerance` is NaN"),
        format!("path request of entity {request}: its goal is"),
    ] {
        assert_eq!(reports.matches(&line).count(), 1, "{line} in {reports}");
    }
    assert_eq!((clearance(&world, Vec3::ZERO), clearance(&world, ground(5.0, 5.0))), (0.0, 1.0));

    // One that is left out does not stand in for one that has gone.
    world.despawn(lost);
    step(&mut world);
    world.despawn(good);
    step(&mut world);
    assert_eq!(clearance(&world, ground(5.0, 5.0)), 0.0);

    world.set(flat, NavObstacle::default()).unwrap();
    step(&mut world);
    assert!(clearance(&world, Vec3::ZERO) == 1.0 && world.take_reports().is_empty());
}
