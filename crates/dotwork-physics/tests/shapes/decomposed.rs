//! Concave meshes as convex pieces.

use dotwork_describe::StateHasher;

use crate::support::*;

#[test]
fn shp_05_a_decomposed_arch_is_a_dynamic_body_that_a_ball_rolls_through() {
    let pieces = mesh_of(&arch()).decomposed(QUICK).unwrap();
    for (scale, overhang) in [(Vec3::ONE, 2.2), (vec3(-1.0, 2.0, 1.5), -2.2)] {
        let mut world = world();
        floor(&mut world);
        let shape =
            (Collider { mass: 50.0, ..HULLS }, pieces.clone(), PostTransform::from_scale(scale));
        let arch = world.spawn((at(0.0, 0.3, 0.0), Body::DYNAMIC, shape));
        let ball = ball(&mut world, at(0.0, 0.5, -4.0), 6.0 * Vec3::Z);
        assert!(listen(&mut world, ball, 100).iter().all(|event| event.other != arch));
        assert!(position(&world, ball).z > 2.0 && physics(&world).is_asleep(arch));
        assert_near(position(&world, arch), Vec3::ZERO, 0.03);
        let heights = [overhang, -overhang].map(|x| height_at(&world, x, 0.0).unwrap());
        assert!(
            (heights[0] - 2.0 * scale.y).abs() < 0.03 && heights[1].abs() < 0.01,
            "{heights:?}"
        );
    }
}

#[test]
fn shp_05_pieces_fit_the_solid_keep_to_their_number_and_have_the_same_bits_everywhere() {
    let pieces = |triangles: &[[Vec3; 3]], settings| {
        let mesh = mesh_of(triangles).decomposed(settings).unwrap();
        HULLS.triangles(Some(&mesh), &Affine3::IDENTITY).unwrap()
    };
    let fitted = pieces(&arch(), QUICK);
    assert!((3.49..4.2).contains(&volume(&fitted)), "{}", volume(&fitted));
    let whole = HULL.triangles(Some(&mesh_of(&arch())), &Affine3::IDENTITY).unwrap();
    let single = pieces(&arch(), Decomposition { max_hulls: 1, ..QUICK });
    assert!((volume(&single) - volume(&whole)).abs() < 0.02);

    let ball = Collider::sphere(1.0).triangles(None, &Affine3::IDENTITY).unwrap();
    assert!((volume(&pieces(&ball, QUICK)) / volume(&ball) - 1.0).abs() < 0.03);
    // A surface with no volume gets a little thickness.
    assert!((1e-4..0.03).contains(&volume(&pieces(&[Vec3::AXES], QUICK))));

    let mut hasher = StateHasher::new();
    hasher.value(&fitted);
    assert_eq!(hasher.finish(), 3_634_914_315_562_011_860);
}

#[test]
fn shp_08_what_cannot_be_decomposed_is_an_error() {
    let error = |mesh: ColliderMesh, settings| mesh.decomposed(settings).unwrap_err().to_string();
    assert!(error(mesh_of(&[]), QUICK).contains("needs triangles"));
    assert!(error(mesh_of(&[[Vec3::ONE; 3]]), QUICK).contains("needs triangles"));
    assert!(error(mesh_of(&arch()), Decomposition { max_hulls: 0, ..QUICK }).contains("max_hulls"));
    assert!(
        error(mesh_of(&arch()), Decomposition { resolution: 999, ..QUICK }).contains("resolution")
    );
    assert!(
        error(mesh_of(&arch()), Decomposition { tolerance: f32::NAN, ..QUICK })
            .contains("tolerance")
    );
}

#[test]
fn shp_08_a_bad_shape_is_reported_once_and_the_rest_goes_on() {
    let cases: [(&str, fn(&mut World, Entity) -> Result<bool, Error>); 7] = [
        ("height of `Collider.shape` is 0", |w, e| w.add(e, Collider::cone(1.0, 0.0))),
        ("needs a `Terrain`", |w, e| w.add(e, (GROUND, mesh_of(&arch())))),
        ("needs a `ColliderMesh`", |w, e| w.add(e, (HULLS, hills(2)))),
        ("`ColliderMesh::decomposed`", |w, e| w.add(e, (HULLS, mesh_of(&arch())))),
        ("`ColliderMesh::decomposed`", |w, e| w.add(e, (HULLS, mesh_of(&[])))),
        ("cannot have the shape `HeightField`", |w, e| w.add(e, (GROUND, hills(2), Body::DYNAMIC))),
        ("`Terrain` reaches further", |w, e| {
            w.add(e, (GROUND, hills(9), at(0.0, 0.0, 0.0).with_scale(9e5)))
        }),
    ];
    for (expected, spoil) in cases {
        let mut world = weightless();
        let bad = world.spawn((at(0.0, 0.0, 0.0), dotwork_assets::Name::new("Odd one")));
        let good = ball(&mut world, at(0.0, 9.0, 0.0), 6.0 * Vec3::X);
        spoil(&mut world, bad).unwrap();
        let said = reports(&mut world, 10);
        assert!(
            matches!(&said[..], [one] if one.contains(expected) && one.contains("Odd one")),
            "{said:?}"
        );
        assert!(position(&world, good).x > 0.9 && counts(&world).1 == 1);
    }
}
