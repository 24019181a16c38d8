//! Cones, hulls, and bodies of several colliders.

use std::f32::consts::PI;

use crate::support::*;

#[test]
fn shp_01_a_cone_stands_on_its_base_and_is_scaled_and_mirrored_with_its_entity() {
    let mut world = world();
    floor(&mut world);
    let cone = world.spawn((at(9.0, 2.0, 0.0), Body::DYNAMIC, Collider::cone(1.0, 2.0)));
    for (x, scale) in [(0.0, vec3(2.0, 3.0, 1.0)), (-9.0, vec3(1.0, -3.0, 1.0))] {
        world.spawn((at(x, 5.0, 0.0), PostTransform::from_scale(scale), Collider::cone(1.0, 2.0)));
    }
    run(&mut world, 90);
    assert_near(position(&world, cone), vec3(9.0, 1.0, 0.0), 0.02);
    assert!((height_at(&world, 0.0, 1.0).unwrap() - 5.0).abs() < 0.01);
    assert!((height_at(&world, -9.0, 0.9).unwrap() - 8.0).abs() < 0.01);
}

#[test]
fn shp_04_nothing_passes_into_a_large_cone_or_a_thin_piece_and_no_cone_through_a_floor() {
    let plates = [-3.0, 0.0].map(|y| slab(y * Vec3::Y, vec3(60.0, 0.05, 60.0))).concat();
    let plates = mesh_of(&plates).decomposed(QUICK).unwrap();
    for kind in 0..3 {
        let mut world = weightless();
        match kind {
            0 => world.spawn((at(0.0, -1.0, 0.0), Body::KINEMATIC, Collider::cone(300.0, 2.0))),
            1 => world.spawn((at(0.0, 0.0, 0.0), Body::KINEMATIC, HULLS, plates.clone())),
            _ => world.spawn((
                at(0.0, 0.0, 0.0),
                Body::KINEMATIC,
                Collider::cuboid(vec3(90.0, 0.01, 90.0)),
            )),
        };
        let shoot = |n: usize| {
            let place = at(n as f32 - 10.0, 1.0 + 0.1 * n as f32, 3.0);
            let place = LocalTransform { rotation: Quat::from_rotation_x(n as f32), ..place };
            let velocity = Velocity::linear([-30.0, -200.0, -900.0][n % 3] * Vec3::Y);
            world.spawn((place, Body::DYNAMIC, Collider::cone(0.05, 0.1), velocity))
        };
        let shots = Vec::from_iter((0..20).map(shoot));
        run(&mut world, 12);
        for shot in shots {
            assert!(position(&world, shot).y > -0.3, "{shot} is in obstacle {kind}");
        }
    }
}

#[test]
fn shp_02_a_hull_is_convex_and_holds_all_its_points_however_they_lie() {
    let mut random = Random::new(4, 0, 0);
    for round in 0..60 {
        let point = |random: &mut Random| match round % 4 {
            0 => random.in_sphere(),
            1 => random.unit_vector(),
            // These repeat, and lie along edges and in faces.
            2 => [(); 3].map(|()| random.range(-2..3) as f32 / 2.0).into(),
            _ => random.on_circle().extend(if random.bool() { 1.0 } else { -1.0 }),
        };
        let rotation = if round < 8 { Quat::IDENTITY } else { random.rotation() };
        let matrix =
            compose_affine(random.in_sphere(), rotation, vec3(1.0, random.range(0.01..1.0), 3.0));
        let points = Vec::from_iter((0..150).map(|_| matrix.transform_point3(point(&mut random))));
        let mesh = ColliderMesh::new(points.clone(), Vec::new()).unwrap();
        let triangles = HULL.triangles(Some(&mesh), &Affine3::IDENTITY).unwrap();

        // The hull reaches as far as the points in each direction, and is closed.
        let reach =
            |all: &[Vec3], along: Vec3| all.iter().map(|it| it.dot(along)).fold(f32::MIN, f32::max);
        for along in (0..20).map(|_| random.unit_vector()) {
            assert!(
                reach(&points, along) - reach(triangles.as_flattened(), along) < 1e-3,
                "in round {round}"
            );
        }
        let areas = triangles.iter().map(|[a, b, c]| (b - a).cross(c - a));
        assert!(
            areas.sum::<Vec3>().length() < 1e-3 && volume(&triangles) > 0.0,
            "in round {round}"
        );
    }
}

#[test]
fn shp_02_a_finely_curved_hull_has_its_mass_and_rolls() {
    let rim = (0..1_000).map(|step| Quat::from_rotation_z(step as f32 * PI / 500.0) * Vec3::X);
    let points = rim.flat_map(|point| [point + Vec3::Z, point - Vec3::Z]).collect();
    let wheel = (HULL, ColliderMesh::new(points, Vec::new()).unwrap());
    let mut world = world();
    floor(&mut world);
    let wheel =
        world.spawn((at(0.0, 1.0, 0.0), Body::DYNAMIC, wheel, Velocity::linear(3.0 * Vec3::X)));
    run(&mut world, 60);
    // A solid cylinder keeps two thirds of its speed as it begins to roll.
    assert_near(speed(&world, wheel), 2.0 * Vec3::X, 0.3);
    assert!((position(&world, wheel).y - 1.0).abs() < 0.02);
}

#[test]
fn shp_02_the_hull_of_a_large_thin_slab_has_both_its_faces() {
    for size in [vec3(2000.0, 1.0, 2000.0), vec3(50.0, 0.05, 100.0)] {
        let mesh = mesh_of(&slab(Vec3::ZERO, size));
        let triangles = HULL.triangles(Some(&mesh), &Affine3::IDENTITY).unwrap();
        assert!((volume(&triangles) / size.element_product() - 1.0).abs() < 1e-3);
    }
}

/// The spin that an angular impulse of 1 gives a body about each axis.
fn response(build: impl Fn(&mut World, Entity)) -> [Vec3; 3] {
    Vec3::AXES.map(|axis| {
        let mut world = weightless();
        let push = Impulse { angular: 1e-3 * axis, ..Impulse::default() };
        let body = world.spawn((at(0.0, 0.0, 0.0), Body::DYNAMIC, Velocity::default(), push));
        build(&mut world, body);
        run(&mut world, 1);
        1e3 * world.get::<Velocity>(body).unwrap().angular
    })
}

#[test]
fn shp_06_children_a_hull_and_pieces_give_a_body_the_inertia_of_the_same_solid() {
    let turn = Quat::from_rotation_y(0.5) * Quat::from_rotation_x(0.8) * Quat::from_rotation_z(0.2);
    let whole = Collider {
        mass: 3.0,
        rotation: turn,
        center: Vec3::X,
        ..Collider::cuboid(vec3(3.0, 1.0, 0.5))
    };
    let third = |n: f32| Collider {
        center: Vec3::X + turn * (n * Vec3::X),
        rotation: turn,
        ..Collider::cuboid(vec3(1.0, 1.0, 0.5))
    };
    let mesh = mesh_of(&whole.triangles(None, &Affine3::IDENTITY).unwrap());
    let pieces = mesh.decomposed(QUICK).unwrap();

    let expected = response(|world, body| _ = world.add(body, whole));
    let others = [
        response(|world, body| _ = world.add(body, (Collider { mass: 3.0, ..HULL }, mesh.clone()))),
        response(|world, body| {
            _ = world.add(body, (Collider { mass: 3.0, ..HULLS }, pieces.clone()))
        }),
        response(|world, body| {
            let parts = [5.0, -1.0, 0.0, 1.0]
                .map(|n| world.spawn((at(0.0, 0.0, 0.0), Parent(body), third(n))));
            // The body must forget a part that it has had.
            let push = std::mem::take(world.get_mut::<Impulse>(body).unwrap());
            run(world, 1);
            world.despawn(parts[0]);
            world.add(body, push).unwrap();
        }),
    ];
    for (spin, expected) in others.iter().flat_map(|spins| spins.iter().zip(expected)) {
        assert_near(*spin, expected, 0.02 * expected.length());
    }
}

#[test]
fn shp_10_the_triangles_of_each_shape_face_outwards_and_enclose_its_volume() {
    let matrix =
        compose_affine(vec3(5.0, 1.0, 0.0), Quat::from_rotation_z(1.0), vec3(-2.0, 2.0, 2.0));
    let cube = mesh_of(&slab(Vec3::X, Vec3::ONE));
    for (collider, expected) in [
        (Collider::cuboid(vec3(1.0, 2.0, 3.0)), 6.0),
        (Collider::sphere(1.0), 4.0 / 3.0 * PI),
        (Collider::capsule(1.0, 3.0), 7.0 / 3.0 * PI),
        (Collider::cylinder(1.0, 2.0), 2.0 * PI),
        (Collider::cone(1.0, 3.0), PI),
        (HULL, 1.0),
        (Collider::new(ColliderShape::Mesh), 1.0),
    ] {
        let ratio = volume(&collider.triangles(Some(&cube), &matrix).unwrap()) / (8.0 * expected);
        assert!((0.96..1.001).contains(&ratio), "{ratio} for {:?}", collider.shape);
    }
    assert!(
        HULL.triangles(None, &matrix).is_err()
            && Collider::sphere(-1.0).triangles(None, &matrix).is_err()
    );
}
