//! Random streams. The statistical limits are five or more standard deviations wide.

use std::collections::HashSet;
use std::f32::consts::{PI, TAU};
use std::ops::RangeInclusive;
use std::panic::catch_unwind;

use dotwork_math::{Random, Vec2, Vec3, vec2, vec3};

use crate::support::cases;

const DRAWS: u64 = 32_768;

/// Streams whose names differ by as little as they can, in each of the three parts.
const NEIGHBOURS: [fn(u64) -> Random; 4] = [
    |n| Random::new(n, 0, 0),
    |n| Random::new(0, n, 0),
    |n| Random::new(0, n << 32, 0),
    |n| Random::new(0, 0, n),
];

/// A chi-squared test that `cell` gives each of `0..64` equally often.
#[track_caller]
fn assert_even(mut cell: impl FnMut(u64) -> usize) {
    let mut counts = [0.0_f64; 64];
    (0..DRAWS).for_each(|n| counts[cell(n)] += 1.0);
    let expected = DRAWS as f64 / 64.0;
    let score: f64 = counts.iter().map(|count| (count - expected).powi(2) / expected).sum();
    assert!((20.0..140.0).contains(&score), "chi-squared is {score}, and should be near 63");
}

/// Tests that fractions in `0..=1` are evenly spread, and independent of each other.
#[track_caller]
fn assert_even_fractions<const N: usize>(fractions: impl Fn(&mut Random) -> [f32; N]) {
    let side = 1 << (6 / N);
    assert_even(|key| {
        let slots = fractions(&mut Random::new(3, key, 0)).map(|x| (x * side as f32) as usize);
        slots.into_iter().fold(0, |cell, slot| cell * side + slot.min(side - 1))
    });
}

fn turn(point: Vec2) -> f32 {
    (point.y.atan2(point.x) + PI) / TAU
}

/// A stream whose next 64 bits are all ones.
fn about_to_give_the_most() -> Random {
    let random = Random::from_bits(0x3162_8af6_7b21_31ab);
    assert_eq!({ random }.u64(), u64::MAX);
    random
}

#[test]
fn a_stream_resumes_from_its_bits() {
    let mut random = Random::new(1, 2, 3);
    let first = random.u64();
    let mut resumed = Random::from_bits(random.to_bits());
    let second = random.u64();
    assert_eq!(resumed.u64(), second);
    assert_ne!(first, second);
}

#[test]
fn nearby_streams_share_no_draw() {
    let mut seen = HashSet::new();
    for name in 0..4096 {
        let mut random = Random::new(name & 15, (name >> 4) & 15, name >> 8);
        assert!((0..8).all(|_| seen.insert(random.u64())));
    }
}

#[test]
fn neighbouring_streams_are_independent_in_high_and_low_bits() {
    for stream in NEIGHBOURS {
        for shift in [0, 30, 61] {
            let bits = |random: &mut Random| (random.u64() >> shift) as usize & 7;
            assert_even(|n| bits(&mut stream(2 * n)) * 8 + bits(&mut stream(2 * n + 1)));
            assert_even(|n| {
                let mut random = stream(n);
                bits(&mut random) * 8 + bits(&mut random)
            });
        }
    }
}

#[test]
fn each_bit_of_a_key_flips_each_bit_of_a_draw_half_the_time() {
    for key_bit in 0..64 {
        let draw = |key: u64| Random::new(0, key, 0).u64();
        let flips: Vec<_> =
            (0..1024).map(|n| draw(n * 3) ^ draw((n * 3) ^ (1 << key_bit))).collect();
        for bit in 0..64 {
            let count = flips.iter().filter(|&flip| (flip >> bit) & 1 == 1).count();
            assert!(count.abs_diff(512) < 96, "key bit {key_bit} flips bit {bit} {count} times");
        }
    }
}

#[test]
fn numbers_are_evenly_spread() {
    let mut random = Random::new(4, 0, 0);
    assert_even(|_| random.u32() as usize % 64);
    assert_even(|_| (0..6).fold(0, |cell, _| cell * 2 + usize::from(random.bool())));
    assert_even(|_| (random.range(-30..34) + 30) as usize);
    assert_even(|_| random.range(1..=64_usize) - 1);
    // A remainder would make the lowest third of this range twice as likely.
    assert_even(|_| (random.range(0..3_u32 << 30) / (3 << 24)) as usize);
    assert_even(|_| (random.range(i32::MIN..=i32::MAX) as u32 >> 26) as usize);
    assert_even_fractions(|random| [random.f32(), (random.range(-3.0..5.0) + 3.0) / 8.0]);
    assert_even_fractions(|random| {
        (random.range(Vec2::ZERO..vec2(1.0, 2.0)) / vec2(1.0, 2.0)).into()
    });
    let size = vec3(1.0, 2.0, 4.0);
    assert_even_fractions(|random| (random.range(Vec3::ZERO..size) / size).into());
}

#[test]
fn chance_follows_its_probability() {
    let hits = |probability| cases().filter(|&random| { random }.chance(probability)).count();
    assert_eq!([hits(0.0), hits(f32::NAN), hits(1.0)], [0, 0, 2000]);
    assert!(hits(0.2).abs_diff(400) < 90);
}

#[test]
fn the_highest_draw_stays_inside_its_range() {
    assert_eq!(about_to_give_the_most().f32(), 1.0_f32.next_down());
    assert!(about_to_give_the_most().range(1000.0..1001.0) < 1001.0);
    assert_eq!(about_to_give_the_most().range(-5..5), 4);
    assert_eq!(about_to_give_the_most().range(0..=u32::MAX), u32::MAX);
    assert_eq!(about_to_give_the_most().range(0..=usize::MAX), usize::MAX);
    assert_eq!(about_to_give_the_most().range(2.5..2.5), 2.5);
}

#[test]
fn the_width_of_an_integer_does_not_change_the_draw() {
    for random in cases() {
        let (narrow, wide) = ({ random }.range(7..4_000_000_000_u32), 7..4_000_000_000_usize);
        assert_eq!({ random }.range(wide), narrow as usize);
    }
}

#[test]
fn a_range_with_nothing_to_draw_panics_and_names_itself() {
    fn message<T>(draw: fn(&mut Random) -> T) -> String {
        let panic = catch_unwind(|| drop(draw(&mut Random::new(0, 0, 0)))).unwrap_err();
        *panic.downcast::<String>().unwrap()
    }
    assert!(message(|random| random.range(0..0_usize)).contains("`0..0`"));
    assert!(message(|random| random.range(RangeInclusive::new(3, 2))).contains("`3..=2`"));
    assert!(message(|random| random.range(2.0..1.0)).contains("`2.0..1.0`"));
    assert!(message(|random| random.range(0.0..f32::NAN)).contains("`0.0..NaN`"));
    assert!(message(|random| random.range(0.0..f32::INFINITY)).contains("`0.0..inf`"));
}

#[test]
fn shapes_have_the_right_size() {
    for mut random in cases() {
        assert!((random.on_circle().length() - 1.0).abs() < 1e-6);
        assert!((random.unit_vector().length() - 1.0).abs() < 1e-6);
        assert!((random.rotation().length() - 1.0).abs() < 1e-6);
        assert!(random.in_circle().length() <= 1.0 && random.in_sphere().length() <= 1.0);
    }
}

#[test]
fn shapes_are_evenly_covered() {
    // Measured about X, which is not the axis that the points are built around.
    let direction = |v: Vec3| [(v.x + 1.0) / 2.0, turn(vec2(v.y, v.z))];
    assert_even_fractions(|random| [turn(random.on_circle())]);
    assert_even_fractions(|random| {
        let point = random.in_circle();
        [point.length_squared(), turn(point)]
    });
    assert_even_fractions(|random| direction(random.unit_vector()));
    assert_even_fractions(|random| {
        let point = random.in_sphere();
        let [height, turn] = direction(point.normalize());
        [point.length().powi(3), height, turn]
    });
    assert_even_fractions(|random| direction(random.rotation() * vec3(0.6, 0.0, 0.8)));
    assert_even_fractions(|random| {
        let angle = 2.0 * random.rotation().w.abs().min(1.0).acos();
        [(angle - angle.sin()) / PI]
    });
}
