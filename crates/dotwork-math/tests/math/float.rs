//! Comparing and rounding.

use dotwork_math::{canonical_bits, ceil, clamp, floor, floor_to_i32, max, min, round, trunc};

use crate::support::{edges, identical, sweep};

#[test]
fn rounding_matches_the_standard_library_bit_for_bit() {
    for x in sweep(0.0, f32::MAX).chain(sweep(0.25, 5e9)).chain(edges()) {
        assert!(identical(floor(x), x.floor()), "floor {x:e}");
        assert!(identical(ceil(x), x.ceil()), "ceil {x:e}");
        // MinGW's `roundf` takes the float just below a half to 1.
        assert!(identical(round(x), f64::from(x).round() as f32), "round {x:e}");
        assert!(identical(trunc(x), x.trunc()), "trunc {x:e}");
        assert_eq!(floor_to_i32(x), x.floor() as i32, "{x:e}");
    }
}

#[test]
fn min_and_max_give_the_second_value_for_a_tie_or_nan() {
    assert_eq!([min(1.0, 2.0), min(2.0, 1.0), max(1.0, 2.0), max(2.0, 1.0)], [1.0, 1.0, 2.0, 2.0]);
    for (a, b) in [(0.0, -0.0), (-0.0, 0.0), (f32::NAN, 1.0), (1.0, f32::NAN)] {
        assert!(identical(min(a, b), b) && identical(max(a, b), b), "{a}, {b}");
    }
}

#[test]
fn clamp_keeps_nan_and_never_panics() {
    assert_eq!([-2.0, 0.5, 2.0].map(|x| clamp(x, -1.0, 1.0)), [-1.0, 0.5, 1.0]);
    assert!(clamp(f32::NAN, -1.0, 1.0).is_nan());
    assert_eq!(clamp(0.0, 1.0, -1.0), -1.0);
}

#[test]
fn canonical_bits_merge_nans_and_nothing_else() {
    let odd_nans = [0x7f80_0001, 0xffff_ffff].map(f32::from_bits);
    for x in edges().chain(odd_nans) {
        assert_eq!(canonical_bits(x), if x.is_nan() { 0x7fc0_0000 } else { x.to_bits() });
    }
}
