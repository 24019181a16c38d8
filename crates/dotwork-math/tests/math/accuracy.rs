//! Each function's documented bound and special values, against 64-bit results.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, FRAC_PI_6, PI};

use dotwork_math::{Random, acos, asin, atan, atan2, cos, exp, ln, pow, sin, sin_cos, tan};

use crate::support::{edges, identical, sweep};

/// The error in units of the gap between floats at `exact`. Zeros, infinities and NaN must match.
fn ulps(actual: f32, exact: f64) -> f64 {
    let rounded = exact as f32;
    if exact == 0.0 || !rounded.is_finite() || actual.is_nan() {
        return if identical(actual, rounded) { 0.0 } else { f64::INFINITY };
    }
    let exponent = ((exact.abs().to_bits() >> 52) as i32 - 1023).max(-126);
    (f64::from(actual) - exact).abs() / 2_f64.powi(exponent - 23)
}

fn absolute(actual: f32, exact: f64) -> f64 {
    (f64::from(actual) - exact).abs()
}

#[track_caller]
fn assert_within(
    (bound, measure): (f64, fn(f32, f64) -> f64),
    ours: fn(f32) -> f32,
    exact: fn(f64) -> f64,
    inputs: impl Iterator<Item = f32>,
) {
    for x in inputs {
        let error = measure(ours(x), exact(f64::from(x)));
        assert!(error <= bound, "{x:e} gave {:e}, an error of {error:e}", ours(x));
    }
}

#[track_caller]
fn assert_pairs_within(
    bound: f64,
    ours: fn(f32, f32) -> f32,
    exact: fn(f64, f64) -> f64,
    likely_pair: fn(&mut Random) -> (f32, f32),
) {
    let mut random = Random::new(2, 0, 0);
    let mut pairs: Vec<_> = edges().flat_map(|a| edges().map(move |b| (a, b))).collect();
    for _ in 0..30_000 {
        pairs.push(likely_pair(&mut random));
        // Powers with a signalling NaN differ between C libraries.
        let mut any = || Some(f32::from_bits(random.u32())).filter(|x| !x.is_nan());
        pairs.extend(any().zip(any()));
    }
    for (a, b) in pairs {
        let (actual, exact) = (ours(a, b), exact(f64::from(a), f64::from(b)));
        assert!(ulps(actual, exact) <= bound, "{a:e}, {b:e} gave {actual:e}, not {exact:e}");
        assert!(exact.is_nan() || actual.is_sign_negative() == exact.is_sign_negative());
    }
}

/// All magnitudes, with more care for those in `low..=high`.
fn everything(low: f32, high: f32) -> impl Iterator<Item = f32> {
    sweep(0.0, f32::MAX).chain(sweep(low, high)).chain(edges())
}

#[test]
fn sin_and_cos_meet_their_bounds() {
    let near = || sweep(0.0, 1.0).chain(sweep(1.0, 1000.0));
    assert_within((2e-7, absolute), sin, f64::sin, near());
    assert_within((3e-7, absolute), cos, f64::cos, near());
    assert_within((1e-5, absolute), sin, f64::sin, sweep(1000.0, 250_000.0));
    assert_within((1e-5, absolute), cos, f64::cos, sweep(1000.0, 250_000.0));
    let first_quadrant = sweep(1e-45, 0.1).chain(sweep(0.1, FRAC_PI_2));
    assert_within((2.0, ulps), sin, f64::sin, first_quadrant);
}

#[test]
fn sin_and_cos_of_any_finite_angle_are_within_one() {
    for x in everything(1.57, 1.572) {
        for value in [sin(x), cos(x)] {
            assert!(if x.is_finite() { value.abs() <= 1.0 } else { value.is_nan() }, "{x:e}");
        }
    }
}

#[test]
fn familiar_angles_give_familiar_values() {
    assert_eq!(sin_cos(0.0), (0.0, 1.0));
    assert_eq!(sin(FRAC_PI_6), 0.5);
    assert_eq!(sin_cos(FRAC_PI_4), (FRAC_1_SQRT_2, FRAC_1_SQRT_2));
    assert_eq!(sin_cos(FRAC_PI_2), (1.0, 0.0));
    assert_eq!(cos(PI), -1.0);
    assert_eq!([asin(1.0), acos(0.0), acos(1.0), acos(-1.0)], [FRAC_PI_2, FRAC_PI_2, 0.0, PI]);
    assert_eq!([exp(0.0), ln(1.0)], [1.0, 0.0]);
}

#[test]
fn sin_cos_has_the_bits_of_sin_and_cos() {
    for x in everything(0.1, 100.0) {
        assert!(identical(sin_cos(x).0, sin(x)) && identical(sin_cos(x).1, cos(x)), "{x:e}");
    }
}

#[test]
fn tan_meets_its_bound_even_at_poles_and_roots() {
    let hardest = (1..63_000).map(|n| (f64::from(n) * std::f64::consts::FRAC_PI_2) as f32);
    let special = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let inputs = sweep(0.0, 0.1).chain(sweep(0.1, 100_000.0)).chain(hardest).chain(special);
    assert_within((4.0, ulps), tan, f64::tan, inputs);
}

#[test]
fn asin_and_acos_meet_their_bounds() {
    assert_within((3.0, ulps), asin, f64::asin, everything(0.1, 1.01));
    assert_within((2.0, ulps), acos, f64::acos, everything(0.1, 1.01));
}

#[test]
fn atan_and_atan2_meet_their_bounds() {
    assert_within((3.0, ulps), atan, f64::atan, everything(0.1, 10.0));
    assert_pairs_within(3.0, atan2, f64::atan2, |random| random.in_circle().into());
}

#[test]
fn exp_meets_its_bound_through_overflow_and_underflow() {
    let inputs = everything(0.1, 80.0).chain(sweep(80.0, 110.0));
    assert_within((1.5, ulps), exp, f64::exp, inputs);
}

#[test]
fn ln_meets_its_bound() {
    assert_within((1.5, ulps), ln, f64::ln, everything(0.25, 4.0));
}

#[test]
fn pow_meets_its_bound_through_overflow_and_underflow() {
    assert_pairs_within(0.51, pow, f64::powf, |random| {
        let base = random.range(0.0..3.0);
        (base, random.range(-155.0..135.0) / base.log2())
    });
}

#[test]
fn pow_is_exact_when_the_result_fits() {
    for base in -16_i32..=16 {
        for exponent in 0..=6 {
            assert_eq!(pow(base as f32, exponent as f32), base.pow(exponent) as f32);
        }
        assert_eq!(pow((base * base) as f32, 0.5), base.abs() as f32);
    }
}
