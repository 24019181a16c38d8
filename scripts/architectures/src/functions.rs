//! A hash for each math function, of its results in a vectorised loop. The sign of a zero counts.

use dotwork::describe::StateHasher;
use dotwork::math::*;

const UNIT_BOX: Aabb = Aabb::new(Vec3::ZERO, Vec3::ONE);

pub fn hashes(simd: Simd) -> Vec<(&'static str, u64)> {
    let inputs = std::hint::black_box(inputs());
    macro_rules! hash_each {
        ($($name:literal $function:expr;)*) => {
            vec![$(($name, hash(simd, &inputs, #[inline(always)] $function))),*]
        };
    }
    hash_each! {
        "sin" |a, _| [sin(a)];
        "cos" |a, _| [cos(a)];
        "tan" |a, _| [tan(a)];
        "asin" |a, _| [asin(a)];
        "acos" |a, _| [acos(a)];
        "atan" |a, _| [atan(a)];
        "atan2" |a, b| [atan2(a, b)];
        "exp" |a, _| [exp(a)];
        "ln" |a, _| [ln(a)];
        "pow" |a, b| [pow(a, b)];
        "limits" |a, b| [min(a, b), max(a, b), clamp(a, -b, b)];
        "rounding" |a, _| [floor(a), ceil(a), round(a), trunc(a), floor_to_i32(a) as f32];
        "operators" |a, b| [a + b, a * b - a, a / b, a % b, a.sqrt(), a.mul_add(b, a)];
        "vectors" |a, b| vec3(a, b, 1.0).cross(vec3(b, 2.0, a)).normalize().to_array();
        "random ranges" |a, b| [stream(a, b).range(3..1_000_000_u32) as f32, stream(b, a).range(-2.0..7.0)];
        "random points" |a, b| (stream(a, b).in_sphere() + stream(b, a).in_circle().extend(0.0)).to_array();
        "random rotation" |a, b| stream(a, b).rotation().to_array();
        "rotate" |a, b| (pose(a, b).rotated_y(b) * pose(b, a) * Vec3::ONE).to_array();
        "to_euler" |a, b| pose(a, b).to_euler().to_array();
        "slerp" |a, b| pose(a, b).slerp(pose(b, a), 0.3).to_array();
        "look_rotation" |a, b| Quat::look_rotation(vec3(a, b, -a), Vec3::Y).to_array();
        "decompose" |a, b| decompose_affine(&matrix(a, b)).1.to_array();
        "inverse" |a, b| matrix(a, b).inverse().translation.to_array();
        "bounds" |a, b| UNIT_BOX.transformed(&matrix(a, b)).max.to_array();
    }
}

/// Edge cases paired every way, arbitrary bit patterns, and values of everyday size.
fn inputs() -> Vec<(f32, f32)> {
    let ordinary = [0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 8_388_607.5, 16_777_216.0, 2_147_483_648.0];
    let limits = [f32::from_bits(1), f32::MIN_POSITIVE, f32::MAX, f32::INFINITY, f32::NAN];
    let edges = || ordinary.into_iter().chain(limits).flat_map(|size| [size, -size]);
    let mut pairs: Vec<_> = edges().flat_map(|a| edges().map(move |b| (a, b))).collect();
    let mut random = Random::new(1, 0, 0);
    for _ in 0..33_000 {
        pairs.push((f32::from_bits(random.u32()), f32::from_bits(random.u32())));
        pairs.push((random.range(-1.0..1.0), random.range(-100.0..100.0)));
        pairs.push((random.range(-100.0..100.0), random.range(-3.0..3.0)));
    }
    pairs
}

#[simd]
fn hash<const N: usize>(
    simd: Simd,
    inputs: &[(f32, f32)],
    function: impl Fn(f32, f32) -> [f32; N],
) -> u64 {
    let mut outputs = vec![[0.0; N]; inputs.len()];
    simd.run(|| {
        for (output, &(a, b)) in outputs.iter_mut().zip(inputs) {
            *output = function(a, b);
        }
    });
    let mut hasher = StateHasher::new();
    outputs.as_flattened().iter().for_each(|&output| hasher.value(&canonical_bits(output)));
    hasher.finish()
}

#[simd]
fn stream(a: f32, b: f32) -> Random {
    Random::new(2, canonical_bits(a).into(), canonical_bits(b).into())
}

#[simd]
fn pose(a: f32, b: f32) -> Quat {
    Quat::from_euler(vec3(a, b, a - b))
}

#[simd]
fn matrix(a: f32, b: f32) -> Affine3 {
    compose_affine(Vec3::splat(a), pose(a, b), vec3(a, b, 2.0))
}
