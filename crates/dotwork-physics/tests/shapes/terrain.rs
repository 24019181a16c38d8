//! Terrain as a collider.

use crate::support::*;

/// Each kind of shape, about 1 across and with its lowest point 0.5 below its origin.
fn shapes() -> Vec<(Collider, ColliderMesh)> {
    let cube = mesh_of(&slab(Vec3::ZERO, Vec3::ONE));
    let halves = [-0.4, 0.4].map(|x| slab(x * Vec3::X, vec3(0.3, 1.0, 1.0))).concat();
    let round = [
        Collider::sphere(0.5),
        Collider::capsule(0.3, 1.0),
        Collider::cylinder(0.5, 1.0),
        Collider::cone(0.6, 1.0),
    ];
    let simple = round.into_iter().chain([Collider::default(), HULL]).map(|it| (it, cube.clone()));
    simple.chain([(HULLS, mesh_of(&halves).decomposed(QUICK).unwrap())]).collect()
}

#[test]
fn shp_03_a_terrain_collides_with_exactly_its_triangles_under_any_scale() {
    let (terrain, mut random) = (hills(12), Random::new(5, 0, 0));
    for scale in [
        Vec3::ONE,
        vec3(2.0, 0.5, 3.0),
        vec3(-2.0, 1.0, 1.0),
        vec3(1.0, 2.0, -1.5),
        vec3(-1.0, 0.0, -1.0),
    ] {
        let (mut world, turn) = (world(), Quat::from_rotation_y(random.range(0.0..6.0)));
        let place = LocalTransform { rotation: turn, ..at(30.0, 4.0, -9.0) };
        world.spawn((place, PostTransform::from_scale(scale), GROUND, terrain.clone()));
        let matrix = compose_affine(place.position, turn, scale);
        for [a, b, c] in
            terrain.triangles().map(|it| it.map(|corner| matrix.transform_point3(corner)))
        {
            let inside = a + random.range(0.1..0.4) * (b - a) + random.range(0.1..0.4) * (c - a);
            let hit = physics(&world).cast(Cast::ray(inside.with_y(50.0), -Vec3::Y)).unwrap();
            let normal = (b - a).cross(c - a).normalize();
            assert_near(hit.point, inside, 1e-3);
            assert_near(hit.normal, normal * normal.y.signum(), 1e-3);
        }

        // A ball comes to rest on the surface, if the terrain is mirrored too.
        let shape =
            (Collider::sphere(0.1), Body { locked_position: Axes::X | Axes::Z, ..Body::DYNAMIC });
        let probe = world.spawn((at(30.3, 12.0, -9.2), shape));
        let ground = height_at(&world, 30.5, -9.2).unwrap();
        run(&mut world, 120);
        assert!((position(&world, probe).y - ground).abs() < 0.6, "under {scale}");
    }
}

#[test]
fn shp_03_no_shape_bumps_as_it_slides_over_the_edges_of_a_plane() {
    let shapes = shapes();
    for slope in [0.0, 0.3] {
        let (mut world, up) = (weightless(), vec3(-slope, 1.0, 0.0).normalize());
        // Far from the origin of a large terrain, where numbers are coarse.
        let terrain = Terrain::from_fn(UVec2::new(2_001, 129), vec2(1_000.0, 64.0), |at| {
            slope * (at.x - 460.0)
        });
        world.spawn((at(-460.0, 0.0, 0.0), Collider { friction: 0.0, ..GROUND }, terrain.unwrap()));
        world.query::<&mut Gravity>().for_each(|gravity| gravity.0 = -9.81 * up);
        let turn = Quat::from_rotation_arc(Vec3::Y, up);
        let velocity = turn * vec3(9.0, 0.0, 2.0);
        let start = |(n, (collider, mesh)): (usize, &(Collider, ColliderMesh))| {
            let place = LocalTransform::from_position(0.5 * up + (4.1 * n as f32 - 20.0) * Vec3::Z);
            let place = LocalTransform { rotation: turn * Quat::from_rotation_y(0.3), ..place };
            let body = (Body::DYNAMIC, Velocity::linear(velocity));
            world.spawn((place, body, Collider { friction: 0.0, ..*collider }, mesh.clone()))
        };
        let sliders = Vec::from_iter(shapes.iter().enumerate().map(start));
        for step in 0..90 {
            run(&mut world, 1);
            for (n, &slider) in sliders.iter().enumerate() {
                let (height, speed) = (position(&world, slider).dot(up), speed(&world, slider));
                // The capsule stands on its end, and may begin to fall.
                let is_smooth = (height - 0.5).abs() < 0.01 && speed.distance(velocity) < 0.2;
                assert!(
                    is_smooth || n == 1 && step > 30,
                    "shape {n} at step {step}: {height}, {speed}"
                );
            }
        }
        for slider in sliders {
            assert!(position(&world, slider).dot(velocity.with_z(0.0).normalize()) > 13.3);
        }
    }
}

#[test]
fn shp_03_shapes_rest_on_ridges_and_peaks_and_come_up_if_half_buried() {
    let shapes = shapes();
    let grounds: [(fn(Vec2) -> f32, f32); 3] = [
        (|at| -at.x.abs(), 0.7),
        (|at| if at.x == 0.0 && at.y % 4.0 == 0.0 { 0.0 } else { -3.0 }, 0.7),
        (|_| 0.0, -0.2),
    ];
    for (kind, (ground, start)) in grounds.into_iter().enumerate() {
        let mut world = world();
        world.spawn((at(0.0, 0.0, 0.0), GROUND, land(32, ground)));
        let upright = Body {
            locked_position: Axes::X | Axes::Z,
            locked_rotation: Axes::X | Axes::Y | Axes::Z,
            ..Body::DYNAMIC
        };
        let drop = |(n, shape): (usize, &(Collider, ColliderMesh))| {
            let x = if shape.0 == HULLS { 0.4 } else { 0.0 };
            world.spawn((at(x, start, 4.0 * n as f32 - 12.0), upright, shape.clone()))
        };
        let bodies = Vec::from_iter(shapes.iter().enumerate().map(drop));
        run(&mut world, 120);
        for (n, &body) in bodies.iter().enumerate() {
            let height = position(&world, body).y;
            assert!((height - 0.5).abs() < 0.02, "shape {n} is at {height} on ground {kind}");
        }
    }
}

#[test]
fn shp_04_nothing_falls_through_hills_at_any_speed() {
    let (mut world, terrain, shapes) = (world(), hills(200), shapes());
    world.spawn((at(0.0, 0.0, 0.0), GROUND, terrain.clone()));
    let throw = |n: usize| {
        let mut random = Random::new(6, 0, n as u64);
        // Some fall straight onto the points and the edges of the grid.
        let place = at(3.0 * (n % 12) as f32, 8.0, 3.5 * (n / 12) as f32)
            .with_scale([0.03, 0.2, 1.0][n % 3]);
        let place = LocalTransform { rotation: random.rotation(), ..place };
        let direction = -Vec3::Y + [0.0, 0.1][n % 2] * random.in_sphere();
        let velocity = Velocity::linear([15.0, 30.0, 60.0, 200.0, 900.0][n % 5] * direction);
        world.spawn((place, Body::DYNAMIC, shapes[n % shapes.len()].clone(), velocity))
    };
    let bodies = Vec::from_iter((0..105).map(throw));
    for step in 0..70 {
        run(&mut world, 1);
        for (n, place) in bodies.iter().map(|&body| position(&world, body)).enumerate() {
            // The origin of the two halves lies between them.
            let is_above =
                terrain.height_at(place.xz()).is_none_or(|ground| place.y > ground - 0.3);
            assert!(is_above, "body {n} is below the ground at step {step}");
        }
    }
}

#[test]
fn shp_03_a_trigger_reports_a_terrain_and_new_heights_take_effect() {
    let mut world = world();
    let ground = world.spawn((at(0.0, 0.0, 0.0), GROUND, land(8, |_| 0.0)));
    let sensor =
        (Body::KINEMATIC, Collider { is_trigger: true, ..Collider::default() }, Collisions::new());
    let sensor = world.spawn((at(2.0, -1.0, 0.0), sensor));
    let ball = ball(&mut world, at(-2.0, 0.5, 0.0), Vec3::ZERO);
    assert_eq!(listen(&mut world, sensor, 60), []);
    assert!(physics(&world).is_asleep(ball));

    *world.get_mut(ground).unwrap() = land(8, |_| -1.0);
    assert!(
        matches!(listen(&mut world, sensor, 60)[..], [event] if event.began() && event.other == ground)
    );
    assert_near(position(&world, ball), vec3(-2.0, -0.5, 0.0), 0.02);
}
