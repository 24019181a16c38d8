//! Fast, small and thin bodies against thin obstacles.

use crate::support::*;

#[test]
fn phy_18_no_shape_falls_through_a_thin_floor_at_any_speed() {
    let floors: [fn(&mut World) -> Entity; 4] = [
        |world| world.spawn((at(0.0, -0.05, 0.0), Collider::cuboid(vec3(400.0, 0.1, 400.0)))),
        |world| world.spawn((at(0.0, 0.0, 0.0).with_scale(25.0), crate::meshes::grid())),
        |world| {
            let deck = Collider::cuboid(vec3(400.0, 0.01, 400.0));
            world.spawn((at(0.0, -0.005, 0.0), Body::KINEMATIC, deck))
        },
        |world| world.spawn((at(0.0, -0.025, 0.0), Collider::cylinder(200.0, 0.05))),
    ];
    let shapes = [
        Collider::cuboid(Vec3::splat(0.1)),
        Collider::cuboid(vec3(1.0, 0.03, 1.0)),
        Collider::cuboid(vec3(0.03, 1.0, 0.03)),
        Collider::cylinder(0.15, 0.02),
        Collider::capsule(0.02, 0.2),
        Collider::sphere(0.01),
    ];
    for (kind, floor) in floors.into_iter().enumerate() {
        let mut world = world();
        floor(&mut world);
        let drop = |n: usize| {
            let mut random = Random::new(3, 0, n as u64);
            let mut place =
                at(3.0 * (n % 12) as f32, random.range(0.7..1.2), 3.0 * (n / 12) as f32);
            place.rotation =
                Quat::from_rotation_z(random.range(0.0..3.0)) * Quat::from_rotation_y(1.0);
            let velocity = Velocity::linear([-5.0, -12.0, -30.0, -100.0, -900.0][n % 5] * Vec3::Y);
            world.spawn((place, Body::DYNAMIC, shapes[n % 6], velocity))
        };
        let bodies: Vec<_> = (0..60).map(drop).collect();
        run(&mut world, 30);
        for (n, &body) in bodies.iter().enumerate() {
            assert!(position(&world, body).y > 0.0, "body {n} is below floor {kind}");
        }
    }
}

#[test]
fn phy_18_a_shot_hits_a_wall_and_is_heard_from_any_distance() {
    for wall in [Body::FIXED, Body::KINEMATIC, Body::DYNAMIC] {
        let mut world = weightless();
        let slab = Collider { mass: 1e6, ..Collider::cuboid(vec3(0.2, 200.0, 4.0)) };
        world.spawn((at(0.0, 0.0, 0.0), wall, slab));
        let shoot = |n: usize| {
            let pace = [10.0, 100.0][n % 2];
            let place = at(-0.3 - pace / 60.0 * n as f32 / 80.0, n as f32 - 40.0, 0.0);
            let shot = (Collider::cuboid(Vec3::splat(0.02)), Velocity::linear(pace * Vec3::X));
            (world.spawn((place, Body::DYNAMIC, shot, Collisions::new())), pace)
        };
        let shots: Vec<_> = (0..80).map(shoot).collect();
        world.update(STEP / 2.0);
        world.update(6.0 * STEP);
        for (shot, pace) in shots {
            assert!(position(&world, shot).x < -0.1, "{shot} is beyond {wall:?}");
            let hit = world.get::<Collisions>(shot).unwrap()[0];
            assert!(hit.began() && (hit.speed - pace).abs() < 0.1, "{hit:?}");
        }
    }
}

#[test]
fn phy_18_a_disc_that_falls_flat_stays_on_a_mesh_or_a_hull() {
    let corner =
        |n: u32| vec3((n % 2) as f32 - 0.5, -1e-4 * (n / 4) as f32, (n / 2 % 2) as f32 - 0.5);
    let plate = ColliderMesh::new((0..8).map(corner).collect(), Vec::new()).unwrap();
    for floor in [crate::meshes::grid(), (Collider::new(ColliderShape::Hull), plate)] {
        let mut world = world();
        world.spawn((at(0.0, 0.0, 0.0).with_scale(200.0), floor));
        let drop = |n| {
            let place = at(4.0 * n as f32, 0.3 + 0.02 * n as f32, 1.0);
            let velocity = Velocity::linear(-20.0 * Vec3::Y);
            world.spawn((place, Body::DYNAMIC, Collider::cylinder(1.5, 0.1), velocity))
        };
        let discs: Vec<_> = (0..16).map(drop).collect();
        run(&mut world, 20);
        assert!(discs.iter().all(|&disc| position(&world, disc).y > 0.0));
    }
}

#[test]
fn phy_18_small_round_shapes_rest_on_top_of_a_very_large_box() {
    let mut world = world();
    world.spawn((at(0.0, -0.05, 0.0), Collider::cuboid(vec3(2000.0, 0.1, 2000.0))));
    let lay = |n: usize| {
        let mut place = at(9.0 * n as f32 - 50.3, 0.04, -50.1);
        place.rotation = Quat::from_rotation_y(n as f32) * Quat::from_rotation_z(1.57);
        let shape = [Collider::capsule(0.025, 0.1), Collider::cylinder(0.025, 0.1)][n % 2];
        world.spawn((place, Body::DYNAMIC, shape))
    };
    let bodies: Vec<_> = (0..12).map(lay).collect();
    run(&mut world, 15);
    for _ in 0..30 {
        run(&mut world, 1);
        assert!(bodies.iter().all(|&body| (position(&world, body).y - 0.025).abs() < 0.002));
    }
}
