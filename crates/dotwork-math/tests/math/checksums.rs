//! A checksum for each math function, of its results in a vectorised loop. A zero's sign counts.
//!
//! `scripts/architectures` includes this file too, and runs it on more inputs.

use crate::math::*;

const UNIT_BOX: Aabb = Aabb::new(Vec3::ZERO, Vec3::ONE);

/// The values at which floating-point code tends to go wrong.
pub fn edges() -> impl Iterator<Item = f32> {
    let whole = [0.0, 1.0, 2.0, 3.0, 8_388_608.0, 8_388_609.0, 16_777_216.0, 2_147_483_648.0];
    let fractions = [0.5_f32.next_down(), 0.5, 1.0_f32.next_down(), 1.5, 2.5, 8_388_607.5];
    let limits = [f32::from_bits(1), f32::MIN_POSITIVE, f32::MAX, f32::INFINITY, f32::NAN];
    whole.into_iter().chain(fractions).chain(limits).flat_map(|size| [size, -size])
}

/// Edge cases paired every way, arbitrary bit patterns, and values of everyday size.
pub fn inputs(rounds: usize) -> Vec<(f32, f32)> {
    let mut random = Random::new(5, 0, 0);
    let mut pairs: Vec<_> = edges().flat_map(|a| edges().map(move |b| (a, b))).collect();
    for _ in 0..rounds {
        pairs.push((f32::from_bits(random.u32()), f32::from_bits(random.u32())));
        pairs.push((random.range(-1.0..1.0), random.range(-100.0..100.0)));
        pairs.push((random.range(-100.0..100.0), random.range(-3.0..3.0)));
    }
    pairs
}

#[simd]
fn checksum(simd: Simd, inputs: &[(f32, f32)], function: impl Fn(f32, f32) -> u32) -> u32 {
    let mut outputs = vec![0; inputs.len()];
    simd.run(|| {
        for (output, &(a, b)) in outputs.iter_mut().zip(inputs) {
            *output = function(a, b);
        }
    });
    outputs.into_iter().fold(0, absorb)
}

#[simd]
fn absorb(sum: u32, bits: u32) -> u32 {
    (sum.rotate_left(13) ^ bits).wrapping_mul(0x9e37_79b1)
}

#[simd]
fn digest<const N: usize>(values: impl Into<[f32; N]>) -> u32 {
    let mut sum = 0;
    for value in values.into() {
        sum = absorb(sum, canonical_bits(value));
    }
    sum
}

#[simd]
fn stream(a: f32, b: f32) -> Random {
    Random::new(6, u64::from(canonical_bits(a)), canonical_bits(b).into())
}

#[simd]
fn pose(a: f32, b: f32) -> Quat {
    Quat::from_euler(vec3(a, b, a - b))
}

#[simd]
fn matrix(a: f32, b: f32) -> Affine3 {
    compose_affine(Vec3::splat(a), pose(a, b), vec3(a, b, 2.0))
}

/// For each function: its name, the checksum pinned for `inputs(1001)`, and that for `inputs`.
pub fn checksums(simd: Simd, inputs: &[(f32, f32)]) -> Vec<(&'static str, u32, u32)> {
    let inputs = std::hint::black_box(inputs);
    let mut rows = Vec::new();
    macro_rules! pin {
        ($($name:literal $pinned:literal $function:expr;)*) => {
            $(rows.push(($name, $pinned, checksum(simd, inputs, #[inline(always)] $function)));)*
        };
    }
    pin! {
        "sin" 0xeb0f_ee77 |a, _| digest([sin(a)]);
        "cos" 0xf75a_028e |a, _| digest([cos(a)]);
        "tan" 0xe8b6_aec2 |a, _| digest([tan(a)]);
        "asin" 0x17fe_dab1 |a, _| digest([asin(a)]);
        "acos" 0xcb77_7751 |a, _| digest([acos(a)]);
        "atan" 0x7182_fea1 |a, _| digest([atan(a)]);
        "atan2" 0xf63f_a8c7 |a, b| digest([atan2(a, b)]);
        "exp" 0xc98f_02ea |a, _| digest([exp(a)]);
        "ln" 0x590b_d118 |a, _| digest([ln(a)]);
        "pow" 0xe248_6713 |a, b| digest([pow(a, b)]);
        "limits" 0x6e84_ef11 |a, b| digest([min(a, b), max(a, b), clamp(a, -b, b)]);
        "rounding" 0x60ba_10dc |a, _| digest([floor(a), ceil(a), round(a), trunc(a)]);
        "floor_to_i32" 0x7018_7b9e |a, _| floor_to_i32(a) as u32;
        "operators" 0x2faa_c4d2 |a, b| digest([a + b, a * b - a, a / b, a % b, a.sqrt()]);
        "vectors" 0x14cc_9eed |a, b| digest(vec3(a, b, 1.0).cross(vec3(b, 2.0, a)).normalize());
        "random integer" 0xa428_2463 |a, b| stream(a, b).range(3..1_000_000);
        "random float" 0x1eff_1a51 |a, b| digest([stream(a, b).range(-2.0..7.0)]);
        "in_circle" 0x3824_0e92 |a, b| digest(stream(a, b).in_circle());
        "in_sphere" 0xbb5d_e561 |a, b| digest(stream(a, b).in_sphere());
        "rotation" 0x0f81_6f4c |a, b| digest(stream(a, b).rotation().to_array());
        "product" 0x41c2_87e0 |a, b| digest(pose(a, b).rotated_y(b) * pose(b, a) * Vec3::ONE);
        "to_euler" 0x4ff6_71a2 |a, b| digest(pose(a, b).to_euler());
        "slerp" 0x7108_c095 |a, b| digest(pose(a, b).slerp(pose(b, a), 0.3).to_array());
        "look" 0x27ba_730e |a, b| digest(Quat::look_rotation(vec3(a, b, -a), Vec3::Y).to_array());
        "decompose" 0xf05a_d1fd |a, b| digest(decompose_affine(&matrix(a, b)).1.to_array());
        "inverse" 0xb559_1587 |a, b| digest(matrix(a, b).inverse().translation);
        "bounds" 0xace5_d829 |a, b| digest(UNIT_BOX.transformed(&matrix(a, b)).max);
    }
    rows
}
