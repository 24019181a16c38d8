//! Rotations, against glam's and against what they do to vectors.

use std::f32::consts::{FRAC_PI_2, PI};

use dotwork_math::{Mat3, Quat, Vec3, vec3};
use glam::{EulerRot, Quat as Reference};

use crate::support::{assert_near, assert_same_rotation, cases, point};

const NO_DIRECTION: [Vec3; 4] = [Vec3::ZERO, Vec3::NAN, Vec3::INFINITY, vec3(1.0, f32::NAN, 0.0)];

#[test]
fn a_quat_is_four_plain_floats() {
    assert_eq!((size_of::<Quat>(), align_of::<Quat>()), (16, 4));
    let quat = Quat::from_xyzw(1.0, 2.0, 3.0, 4.0);
    assert_eq!(Reference::from(quat), Reference::from_xyzw(1.0, 2.0, 3.0, 4.0));
    assert_eq!(Quat::from(Reference::from(quat)), quat);
    assert_eq!((-quat).to_array(), [-1.0, -2.0, -3.0, -4.0]);
    assert_eq!(Quat::default().to_array(), [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn turns_about_an_axis_match_glam() {
    for mut random in cases() {
        let (axis, angle) = (random.unit_vector(), random.range(-20.0..20.0));
        let expected = Reference::from_axis_angle(axis, angle);
        assert_same_rotation(Quat::from_axis_angle(axis, angle), expected);
        assert_same_rotation(Quat::from_rotation_x(angle), Reference::from_rotation_x(angle));
        assert_same_rotation(Quat::from_rotation_y(angle), Reference::from_rotation_y(angle));
        assert_same_rotation(Quat::from_rotation_z(angle), Reference::from_rotation_z(angle));
    }
}

#[test]
fn products_and_inverses_match_glam() {
    for mut random in cases() {
        let (mut a, b, vector) = (random.rotation(), random.rotation(), point(&mut random));
        let reference = Reference::from(a);
        assert_near(a * vector, reference * vector, 2e-5);
        assert_same_rotation(a.inverse(), reference.inverse());
        a *= b;
        assert_same_rotation(a, reference * Reference::from(b));
    }
}

#[test]
fn rotated_equals_a_product_on_the_right() {
    for mut random in cases() {
        let (start, angle) = (random.rotation(), random.range(-7.0..7.0));
        assert_eq!(start.rotated_x(angle), start * Quat::from_rotation_x(angle));
        assert_eq!(start.rotated_y(angle), start * Quat::from_rotation_y(angle));
        assert_eq!(start.rotated_z(angle), start * Quat::from_rotation_z(angle));
    }
}

#[test]
fn euler_angles_apply_z_then_x_then_y() {
    // Z takes X to Y, X takes Y to Z, and Y takes Z back to X.
    assert_near(Quat::from_euler(Vec3::splat(FRAC_PI_2)) * Vec3::X, Vec3::X, 1e-6);
    for mut random in cases() {
        let angles = point(&mut random);
        let expected = Reference::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z);
        assert_same_rotation(Quat::from_euler(angles), expected);
    }
}

#[test]
fn euler_angles_come_back_even_at_the_poles() {
    for mut random in cases() {
        let angles = random.range(vec3(-1.5, -3.1, -3.1)..vec3(1.5, 3.1, 3.1));
        assert_near(Quat::from_euler(angles).to_euler(), angles, 2e-5);
        for gap in [0.0, 1e-6, 1e-4] {
            let steep = Quat::from_euler(angles.with_x((FRAC_PI_2 - gap).copysign(angles.x)));
            assert_same_rotation(Quat::from_euler(steep.to_euler()), steep);
        }
    }
}

#[test]
fn matrices_match_glam_and_come_back() {
    let half_turns = Vec3::AXES.map(|axis| Quat::from_axis_angle(axis, PI));
    for quat in cases().map(|mut random| random.rotation()).chain(half_turns) {
        assert!(quat.to_mat3().abs_diff_eq(Mat3::from_quat(quat.into()), 1e-6));
        assert_same_rotation(Quat::from_mat3(&quat.to_mat3()), quat);
    }
}

#[test]
fn normalizing_gives_length_one_or_none() {
    let long = Quat::from_xyzw(2.0, -2.0, 2.0, 2.0);
    assert_eq!(long.length(), 4.0);
    assert_eq!(long.try_normalize(), Some(Quat::from_xyzw(0.5, -0.5, 0.5, 0.5)));
    for part in [0.0, 1e-22, 1e30, f32::INFINITY, f32::NAN] {
        let quat = Quat::from_xyzw(0.0, 0.0, 0.0, part);
        assert_eq!(quat.try_normalize(), None);
        assert_eq!(quat.is_finite(), part.is_finite());
    }
}

#[test]
fn slerp_takes_the_short_way_at_a_steady_speed() {
    for mut random in cases() {
        let (start, axis, t) = (random.rotation(), random.unit_vector(), random.f32());
        for angle in [0.0, 1e-5, 1e-3, random.range(0.0..3.1)] {
            let turned = |share: f32| start * Quat::from_axis_angle(axis, share * angle);
            for end in [turned(1.0), -turned(1.0)] {
                assert!((start.angle_between(end) - angle).abs() < 2e-6);
                assert_same_rotation(start.slerp(end, t), turned(t));
                for share in [0.0, 0.5, 1.0] {
                    assert_same_rotation(start.nlerp(end, share), turned(share));
                }
            }
        }
    }
}

#[test]
fn look_rotation_recovers_a_rotation_from_its_axes_at_any_length() {
    for mut random in cases() {
        let quat = random.rotation();
        let (forward, leaning_up) = (quat * Vec3::Z, quat * vec3(0.0, 1.0, 0.7));
        for length in [1e-30, 1.0, 1e30] {
            assert_same_rotation(Quat::look_rotation(forward * length, leaning_up / length), quat);
        }
    }
}

#[test]
fn look_rotation_still_faces_forward_when_up_is_no_help() {
    let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    for forward in cases().map(|mut random| random.unit_vector()).chain(axes) {
        let in_line = [forward, forward * -3.0, forward + Vec3::X * 2e-6];
        for up in NO_DIRECTION.into_iter().chain(in_line) {
            let quat = Quat::look_rotation(forward, up);
            assert!((quat.length() - 1.0).abs() < 1e-6);
            assert_near(quat * Vec3::Z, forward, 3e-6);
        }
    }
}

#[test]
fn a_missing_direction_gives_no_rotation() {
    for missing in NO_DIRECTION {
        assert_eq!(Quat::look_rotation(missing, Vec3::Y), Quat::IDENTITY);
        assert_eq!(Quat::from_rotation_arc(missing, Vec3::Y), Quat::IDENTITY);
        assert_eq!(Quat::from_rotation_arc(Vec3::Y, missing), Quat::IDENTITY);
    }
}

#[test]
fn an_arc_is_the_shortest_turn_even_between_near_opposites() {
    for mut random in cases() {
        let (from, other) = (random.unit_vector(), random.unit_vector());
        for to in [other, from, -from, other * 1e-3 - from, other * 1e-6 - from] {
            let arc = Quat::from_rotation_arc(from * 5.0, to * 0.1);
            assert_near(arc * from, to.normalize(), 3e-6);
            let axis = vec3(arc.x, arc.y, arc.z);
            assert!(axis.dot(from).abs() < 2e-6, "{arc:?} also twists about {from}");
        }
    }
}
