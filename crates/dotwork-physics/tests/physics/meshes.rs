//! Colliders that are made of triangles or of their hull.

use crate::support::*;

/// A flat grid of 2 m cells at height 0, 16 m across.
pub fn grid() -> (Collider, ColliderMesh) {
    let points = (0..81).map(|at| 2.0 * vec3((at % 9 - 4) as f32, 0.0, (at / 9 - 4) as f32));
    let cells = (0..72).filter(|at| at % 9 < 8);
    let triangles = cells.flat_map(|at| [[at, at + 9, at + 1], [at + 1, at + 9, at + 10]]);
    (
        Collider::new(ColliderShape::Mesh),
        ColliderMesh::new(points.collect(), triangles.collect()).unwrap(),
    )
}

/// A pyramid of height 1 on a square that is 2 across, with a point inside.
pub fn pyramid() -> (Collider, ColliderMesh) {
    let base = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|(x, z)| vec3(x, 0.0, z));
    let points = base.into_iter().chain([Vec3::Y, 0.5 * Vec3::Y]).collect();
    (Collider::new(ColliderShape::Hull), ColliderMesh::new(points, Vec::new()).unwrap())
}

#[test]
fn phy_16_a_hull_rests_on_a_mesh_and_a_box_slides_over_its_edges() {
    let mut world = world();
    let (surface, mesh) = grid();
    let ground = world.spawn((at(0.0, 0.0, 0.0), Collider { friction: 0.0, ..surface }, mesh));
    let hull = world.spawn((
        at(0.0, 1.0, 5.0).with_scale(2.0),
        Body::DYNAMIC,
        pyramid(),
        Collisions::new(),
    ));
    let slider =
        (Collider { friction: 0.0, ..Collider::default() }, Velocity::linear(6.0 * Vec3::X));
    let slider = world.spawn((at(-5.0, 0.5, 0.3), Body::DYNAMIC, slider));
    let landing = listen(&mut world, hull, 60)[0];
    assert_eq!(landing.other, ground);
    assert_near(landing.normal, Vec3::Y, 1e-3);
    assert_near(position(&world, slider), vec3(1.0, 0.5, 0.3), 0.05);
    assert!((height_at(&world, 1.0, 5.0).unwrap() - 1.0).abs() < 0.03);

    let flat = ColliderMesh::new(vec![Vec3::X, Vec3::Z, -Vec3::X], vec![[0, 1, 2]]).unwrap();
    world.set(ground, flat).unwrap();
    world.get_mut::<LocalTransform>(hull).unwrap().scale = 0.0;
    run(&mut world, 1);
    assert_eq!(height_at(&world, 1.0, 5.0), None);
}

#[test]
fn phy_16_useless_geometry_is_reported() {
    assert!(ColliderMesh::new(vec![Vec3::ZERO], vec![[0, 0, 1]]).is_err());
    assert!(ColliderMesh::new(vec![Vec3::NAN], Vec::new()).is_err());

    let line = ColliderMesh::new(vec![Vec3::ZERO, Vec3::X, 2.0 * Vec3::X], vec![[0, 1, 2]]).ok();
    let nothing = ColliderMesh::new(Vec::new(), Vec::new()).ok();
    for (shape, mesh, body, expected) in [
        (ColliderShape::Hull, None, Body::FIXED, "needs a `ColliderMesh`"),
        (ColliderShape::Hull, nothing.clone(), Body::FIXED, "no volume"),
        (ColliderShape::Hull, line.clone(), Body::FIXED, "no volume"),
        (ColliderShape::Hull, Some(grid().1), Body::FIXED, "no volume"),
        (ColliderShape::Mesh, nothing, Body::FIXED, "no triangle"),
        (ColliderShape::Mesh, line, Body::FIXED, "no triangle"),
        (ColliderShape::Mesh, Some(grid().1), Body::DYNAMIC, "use `Hull`"),
    ] {
        let mut world = world();
        world.set_error_policy(ErrorPolicy::Collect);
        let entity = world.spawn((at(0.0, 0.0, 0.0), body, Collider::new(shape)));
        if let Some(mesh) = mesh {
            world.add(entity, mesh).unwrap();
        }
        run(&mut world, 2);
        let reports = world.take_reports();
        assert!(matches!(&reports[..], [one] if one.to_string().contains(expected)), "{reports:?}");
    }
}
