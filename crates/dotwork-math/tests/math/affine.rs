//! Composing and decomposing matrices.

use dotwork_math::{Affine3, Quat, Vec3, compose_affine, decompose_affine, vec3};

use crate::support::{assert_near, assert_same_rotation, cases, point};

#[test]
fn a_composed_matrix_scales_then_rotates_then_translates() {
    for mut random in cases() {
        let [translation, scale, vertex] = [(); 3].map(|()| point(&mut random));
        let rotation = random.rotation();
        let moved = compose_affine(translation, rotation, scale).transform_point3(vertex);
        assert_near(moved, translation + rotation * (scale * vertex), 2e-4);
    }
}

#[test]
fn decomposing_gives_the_parts_back() {
    for mut random in cases() {
        let (translation, rotation) = (point(&mut random), random.rotation());
        let scale = random.range(vec3(-5.0, 0.1, 0.1)..Vec3::splat(5.0));
        for unit in [1e-25, 1.0, 1e25] {
            let parts = decompose_affine(&compose_affine(translation, rotation, scale * unit));
            assert_eq!(parts.0, translation);
            assert_same_rotation(parts.1, rotation);
            assert_near(parts.2 / unit, scale, 2e-5);
        }
    }
}

#[test]
fn mirrored_and_flattened_matrices_survive_a_round_trip() {
    for mut random in cases() {
        let scale = Vec3::from_array([(); 3].map(|()| random.range(-1..=1) as f32 * 2.0));
        let matrix = compose_affine(point(&mut random), random.rotation(), scale);
        let (translation, rotation, found) = decompose_affine(&matrix);
        assert!((rotation.length() - 1.0).abs() < 1e-6);
        assert!(compose_affine(translation, rotation, found).abs_diff_eq(matrix, 2e-5), "{scale}");
    }
}

#[test]
fn shear_does_not_reach_the_rotation() {
    let sheared = Affine3::from_cols(vec3(1.0, 0.5, 0.0), vec3(0.0, 1.0, 2.0), Vec3::Z, Vec3::ZERO);
    assert_same_rotation(decompose_affine(&sheared).1, Quat::IDENTITY);
}
