//! Walking, falling, jumping and crouching among fixed colliders.

use crate::support::*;

#[test]
fn chr_01_it_accelerates_to_its_wish_and_reports_its_ground() {
    for made in ALL_FORMS {
        let mut world = ground(made);
        let person = person(&mut world, 0.0, 2.0, 0.0);
        let fall = walk(&mut world, person, Vec3::ZERO, 45);
        // Two metres take 0.64 s.
        assert_eq!(fall.iter().position(|(_, state)| state.is_grounded()), Some(37), "{made:?}");
        let way = walk(&mut world, person, vec3(3.0, 9.0, 4.0), 60);
        assert!(stays_grounded(&way) && way.iter().all(|(place, _)| place.y.abs() < 1e-3));
        assert_near(way[2].1.actual_velocity(), vec3(1.5, 0.0, 2.0), 0.01);
        assert_near(way[59].1.actual_velocity(), vec3(3.0, 0.0, 4.0), 0.01);
        let ground = *way[59].1.ground().unwrap();
        assert_near(ground.normal, Vec3::Y, 1e-3);
        assert_near(ground.point, way[59].0, 2e-3);
        assert_eq!(touched(&world, person), [ground.entity]);
    }
}

#[test]
fn chr_02_it_slides_along_walls_and_stops_in_corners() {
    for made in ALL_FORMS {
        let mut world = ground(made);
        // The wall has a seam at every metre.
        for z in 0..8 {
            between(&mut world, made, [1.0, 0.0, z as f32 - 2.0], [2.0, 3.0, z as f32 - 1.0]);
        }
        let end = between(&mut world, made, [-5.0, 0.0, 5.0], [5.0, 3.0, 6.0]);
        let person = person(&mut world, 0.0, 0.0, 0.0);
        let way = walk(&mut world, person, vec3(4.0, 0.0, 3.0), 120);
        for (place, state) in &way[20..90] {
            assert!((place.x - 0.7).abs() < 1e-3, "{made:?} at {place}");
            assert_near(state.actual_velocity(), vec3(0.0, 0.0, 3.0), 0.05);
        }
        assert_near(way[119].0, vec3(0.7, 0.0, 4.7), 1e-3);
        assert!(way[110..].iter().all(|(place, _)| *place == way[119].0));
        let touches = world.get::<Touches>(person).unwrap();
        let touch = touches.iter().find(|touch| touch.collider == end).unwrap();
        assert!(touches.len() == 3 && touches.is_sorted_by_key(|touch| touch.collider));
        assert!(touch.normal.distance(-Vec3::Z) < 1e-3 && (touch.speed - 3.0).abs() < 0.01);
    }
}

#[test]
fn chr_02_no_speed_takes_it_through_a_thin_wall() {
    let mut world = ground(Made::Mesh);
    between(&mut world, Made::Mesh, [30.0, 0.0, -9.0], [30.001, 3.0, 9.0]);
    let person = person(&mut world, 0.0, 0.0, 0.0);
    settings(&mut world, person).acceleration = f32::INFINITY;
    assert_near(walk(&mut world, person, 1000.0 * Vec3::X, 5)[4].0, vec3(29.7, 0.0, 0.0), 2e-3);
    world.set(person, at(0.0, 20.0, 0.0)).unwrap();
    world.get_mut::<CharacterState>(person).unwrap().velocity = -900.0 * Vec3::Y;
    assert_near(walk(&mut world, person, Vec3::ZERO, 3)[2].0, Vec3::ZERO, 2e-3);
}

#[test]
fn chr_03_it_walks_up_and_down_a_slope_within_its_limit_and_stands_on_it() {
    for (made, degrees) in ALL_FORMS.into_iter().zip([45.0, 30.0, 44.0]) {
        let mut world = ground(made);
        ramp(&mut world, made, 1.0, degrees);
        let person = person(&mut world, 0.0, 0.0, 0.0);
        let mut way = walk(&mut world, person, 5.0 * Vec3::X, 60);
        let rise = 5.0 * tan(degrees.to_radians());
        assert_near(way[59].1.actual_velocity(), vec3(5.0, rise, 0.0), 0.02);
        let rest = walk(&mut world, person, Vec3::ZERO, 40);
        assert!(rest[10..].iter().all(|(place, _)| *place == rest[10].0));
        way.extend(walk(&mut world, person, -12.0 * Vec3::X, 40));
        assert!(stays_grounded(&way) && position(&world, person).y.abs() < 1e-3, "{made:?}");
    }
}

#[test]
fn chr_03_it_cannot_walk_or_jump_up_a_steep_slope_and_slides_down_it() {
    for (made, degrees) in ALL_FORMS.into_iter().zip([47.0, 60.0, 50.0]) {
        let mut world = ground(made);
        ramp(&mut world, made, 1.0, degrees);
        let person = person(&mut world, 0.0, 0.0, 0.0);
        let way = walk(&mut world, person, vec3(5.0, 0.0, 1.0), 40);
        assert!(stays_grounded(&way) && highest(&way) < 1e-3, "{made:?}");
        for _ in 0..150 {
            input(&mut world, person).jump = true;
            assert!(highest(&walk(&mut world, person, 5.0 * Vec3::X, 1)) < 1.3);
        }
        world.set(person, at(4.0, 3.0 * tan(degrees.to_radians()) + 0.5, 0.0)).unwrap();
        let way = walk(&mut world, person, 5.0 * Vec3::X, 150);
        assert!(way.iter().any(|(_, state)| state.is_sliding()));
        assert!(way[149].1.is_grounded() && way[149].0.y < 1e-3, "{made:?}: {}", way[149].0);
    }
}

#[test]
fn chr_03_it_stands_in_a_gully_between_steep_slopes_and_walks_along_it() {
    let mut world = world();
    ramp(&mut world, Made::Mesh, 0.0, 60.0);
    let rotation = Quat::from_rotation_z(-70.0_f32.to_radians());
    let place = LocalTransform { position: rotation * vec3(-5.0, -0.5, 0.0), rotation, scale: 1.0 };
    block(&mut world, Made::Cuboid, place, vec3(10.0, 1.0, 10.0));
    let person = person(&mut world, 0.3, 2.0, 0.0);
    assert!(walk(&mut world, person, Vec3::ZERO, 90)[89].1.is_grounded());
    let way = walk(&mut world, person, vec3(1.0, 0.0, 3.0), 30);
    assert!(stays_grounded(&way));
    assert_near(way[29].1.actual_velocity(), 3.0 * Vec3::Z, 0.01);
}

#[test]
fn chr_04_it_climbs_steps_up_to_its_limit_at_any_speed_and_angle() {
    let wishes =
        [vec3(0.3, 0.0, 0.0), vec3(4.0, 0.0, 0.0), vec3(1.0, 0.0, 5.0), vec3(25.0, 0.0, 9.0)];
    for (made, wish) in ALL_FORMS.into_iter().flat_map(|made| wishes.map(|wish| (made, wish))) {
        for (height, expected) in [(0.05, 0.05), (0.2, 0.2), (0.35, 0.35), (0.36, 0.0)] {
            let mut world = ground(made);
            between(&mut world, made, [0.32, -1.0, -50.0], [50.0, height, 50.0]);
            let person = person(&mut world, 0.0, 0.0, 0.0);
            settings(&mut world, person).acceleration = f32::INFINITY;
            let steps = (24.0 / wish.x) as usize + 1;
            let way = walk(&mut world, person, wish, steps);
            let (end, case) = (way[steps - 1].0, format!("{made:?}, {height} at {wish}"));
            assert!(stays_grounded(&way) && (end.y - expected).abs() < 2e-3, "{case}: {end}");
            let unhindered = wish * steps as f32 / 60.0;
            assert!(
                expected == 0.0 || end.with_y(0.0).distance(unhindered) < 0.01,
                "{case}: {end}"
            );
        }
    }
}

#[test]
fn chr_04_it_keeps_to_stairs_in_both_directions_and_can_stop_on_them() {
    for (made, speed) in ALL_FORMS.into_iter().zip([2.0, 9.0, 4.0]) {
        let mut world = ground(made);
        for step in 1..=10 {
            let (x, y) = (0.5 + 0.25 * step as f32, 0.25 * step as f32);
            between(&mut world, made, [x, 0.0, -2.0], [9.0, y, 2.0]);
        }
        let person = person(&mut world, 0.0, 0.0, 0.0);
        let steps = (120.0 / speed) as usize;
        let mut way = walk(&mut world, person, speed * Vec3::X, steps);
        let rest = walk(&mut world, person, Vec3::ZERO, 30);
        assert!(rest[15..].iter().all(|(place, _)| *place == rest[15].0 && place.y > 0.8));
        way.extend(walk(&mut world, person, speed * Vec3::X, steps));
        assert!((position(&world, person).y - 2.5).abs() < 1e-3, "{made:?}");
        way.extend(walk(&mut world, person, -speed * Vec3::X, 4 * steps));
        assert!(position(&world, person).y.abs() < 1e-3, "{made:?}");
        assert!(stays_grounded(&way) && stays_grounded(&rest), "{made:?}");
    }
}

#[test]
fn chr_04_it_steps_over_what_is_low_whatever_its_shape() {
    let lying = Quat::from_rotation_x(90.0_f32.to_radians());
    for collider in [
        Collider::cuboid(vec3(0.005, 0.6, 9.0)),
        Collider { rotation: lying, ..Collider::cylinder(0.3, 9.0) },
        Collider { rotation: lying, ..Collider::capsule(0.25, 9.0) },
        Collider { rotation: Quat::from_rotation_z(0.6), ..Collider::cuboid(vec3(0.4, 0.4, 9.0)) },
    ] {
        let mut world = ground(Made::Cuboid);
        world.spawn((at(1.0, 0.0, 0.0), collider));
        let person = person(&mut world, 0.0, 0.0, 0.0);
        let way = walk(&mut world, person, 3.0 * Vec3::X, 45);
        assert!(way[44].0.x > 2.1 && stays_grounded(&way), "{collider:?}: {}", way[44].0);
    }
}

#[test]
fn chr_05_it_falls_from_a_ledge_that_is_deeper_than_its_snap_distance() {
    for (depth, keeps_to_the_ground) in [(0.34, true), (0.5, false), (3.0, false)] {
        let mut world = ground(Made::Cuboid);
        between(&mut world, Made::Cuboid, [-5.0, 0.0, -5.0], [1.0, depth, 5.0]);
        let person = person(&mut world, 0.0, depth, 0.0);
        let way = walk(&mut world, person, 2.0 * Vec3::X, 90);
        assert_eq!(stays_grounded(&way), keeps_to_the_ground, "{depth}");
        assert!(way[89].1.is_grounded() && way[89].0.y.abs() < 1e-3);
    }
}

#[test]
fn chr_06_it_jumps_from_the_ground_only_and_a_ceiling_stops_it() {
    let mut world = ground(Made::Cuboid);
    let person = person(&mut world, 0.0, 0.0, 0.0);
    input(&mut world, person).jump = true;
    let mut way = walk(&mut world, person, Vec3::ZERO, 10);
    input(&mut world, person).jump = true;
    way.extend(walk(&mut world, person, Vec3::ZERO, 70));
    assert!((highest(&way) - 25.0 / (2.0 * 9.81)).abs() < 0.005);
    assert!(!input(&mut world, person).jump && stays_grounded(&way[62..]));

    let roof = between(&mut world, Made::Mesh, [-5.0, 2.2, -5.0], [5.0, 2.3, 5.0]);
    input(&mut world, person).jump = true;
    let way = walk(&mut world, person, Vec3::ZERO, 6);
    assert_eq!(touched(&world, person), [roof]);
    assert!((highest(&way) - 0.4).abs() < 1e-3 && way[5].1.velocity.y <= 0.0);
}

#[test]
fn chr_06_a_written_velocity_throws_it_and_without_gravity_it_flies() {
    let mut world = ground(Made::Cuboid);
    let person = person(&mut world, 0.0, 0.0, 0.0);
    world.get_mut::<CharacterState>(person).unwrap().velocity.y = 10.0;
    assert!((highest(&walk(&mut world, person, Vec3::ZERO, 130)) - 5.097).abs() < 0.01);
    settings(&mut world, person).gravity_scale = 0.0;
    let wish = vec3(1.0, 2.0, 0.0);
    assert_near(walk(&mut world, person, wish, 20)[19].1.actual_velocity(), wish, 1e-3);
}

#[test]
fn chr_07_it_crouches_and_does_not_stand_up_under_a_low_roof() {
    for made in ALL_FORMS {
        let mut world = ground(made);
        between(&mut world, made, [1.0, 1.2, -5.0], [3.0, 1.4, 5.0]);
        let person = person(&mut world, 0.0, 0.0, 0.0);
        assert_near(walk(&mut world, person, 3.0 * Vec3::X, 30)[29].0, 0.7 * Vec3::X, 1e-3);
        assert!((height_at(&world, 0.7, 0.0).unwrap() - 1.79).abs() < 2e-3);
        input(&mut world, person).crouch = true;
        walk(&mut world, person, 3.0 * Vec3::X, 2);
        assert!((height_at(&world, 0.75, 0.0).unwrap() - 0.99).abs() < 2e-3);
        walk(&mut world, person, 3.0 * Vec3::X, 10);
        input(&mut world, person).crouch = false;
        for (place, state) in walk(&mut world, person, 3.0 * Vec3::X, 60) {
            assert!(state.is_crouching() == (place.x < 3.3) || (3.3..3.36).contains(&place.x));
            assert!(place.y.abs() < 1e-3);
        }
        assert!(position(&world, person).x > 4.0);
    }
}

#[test]
fn chr_08_its_size_follows_its_scale_and_up_can_be_any_direction() {
    let mut world = world();
    between(&mut world, Made::Cuboid, [-1.0, -9.0, -9.0], [0.0, 9.0, 9.0]);
    between(&mut world, Made::Cuboid, [0.0, 1.0, -9.0], [0.6, 9.0, 9.0]);
    let character = Character { up: Vec3::X, pivot_height: 0.9, ..Character::default() };
    let rotation = Quat::from_rotation_arc(Vec3::Y, Vec3::X);
    let giant =
        world.spawn((LocalTransform { position: 2.0 * Vec3::X, rotation, scale: 2.0 }, character));
    assert_near(walk(&mut world, giant, Vec3::ZERO, 30)[29].0, 1.8 * Vec3::X, 1e-3);
    assert!((walk(&mut world, giant, 3.0 * Vec3::Y, 40)[39].0.x - 2.4).abs() < 1e-3);

    // What was its ground is a wall now.
    settings(&mut world, giant).up = Vec3::Y;
    let (place, state) = walk(&mut world, giant, Vec3::ZERO, 5)[4];
    assert!(place.is_finite() && !state.is_grounded());
}

#[test]
fn chr_09_it_starts_inside_something_and_comes_out() {
    for made in ALL_FORMS {
        let mut world = ground(made);
        let person = person(&mut world, 0.0, -0.4, 0.0);
        assert_near(position(&world, person), Vec3::ZERO, 2e-3);
        assert!(state(&world, person).is_grounded());
    }
}

#[test]
fn chr_03_it_can_jump_out_of_a_pit_between_three_steep_slopes() {
    let mut world = world();
    let rim = |turn: f32| Quat::from_rotation_y(turn.to_radians()) * vec3(1.0, 2.5, 0.0);
    let points = vec![Vec3::ZERO, rim(0.0), rim(120.0), rim(240.0)];
    let pit = ColliderMesh::new(points, vec![[0, 1, 2], [0, 2, 3], [0, 3, 1]]).unwrap();
    world.spawn((at(0.0, 0.0, 0.0), Collider::new(ColliderShape::Mesh), pit));
    let person = person(&mut world, 0.1, 3.0, 0.05);
    let (rest, state) = walk(&mut world, person, Vec3::ZERO, 70)[69];
    input(&mut world, person).jump = true;
    assert!(
        state.is_grounded() && highest(&walk(&mut world, person, Vec3::ZERO, 40)) > rest.y + 1.2
    );
}
