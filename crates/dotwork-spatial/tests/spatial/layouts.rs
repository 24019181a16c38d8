//! Seeded sets of items, from the even to the awkward.

use dotwork_math::{Random, Vec2, Vec3, pow, vec3};
use dotwork_spatial::{Point, SpatialItem, SpatialLayers};

/// A point that a test can make from three coordinates, and turn back.
pub trait Coordinates: Point + PartialEq {
    fn from_xyz(xyz: Vec3) -> Self;
    fn xyz(self) -> Vec3;
}

impl Coordinates for Vec2 {
    fn from_xyz(xyz: Vec3) -> Self {
        xyz.truncate()
    }

    fn xyz(self) -> Vec3 {
        self.extend(0.0)
    }
}

impl Coordinates for Vec3 {
    fn from_xyz(xyz: Vec3) -> Self {
        xyz
    }

    fn xyz(self) -> Vec3 {
        self
    }
}

/// Gives the centre and the radius of item number `n`.
pub type Layout = fn(&mut Random, u32) -> (Vec3, f32);

fn cube(random: &mut Random, half: f32) -> Vec3 {
    vec3(random.range(-1.0..1.0), random.range(-1.0..1.0), random.range(-1.0..1.0)) * half
}

pub const LAYOUTS: &[(&str, Layout)] = &[
    ("even points", |random, _| (cube(random, 12.0), 0.0)),
    ("even balls", |random, _| (cube(random, 12.0), 0.4)),
    // Many distances are equal, and many items lie exactly at the edge of a search.
    ("lattice", |_, n| (vec3((n % 13) as f32, (n / 13 % 11) as f32, (n / 143) as f32), 0.0)),
    ("ground", |random, _| (cube(random, 30.0).with_y(2.0), random.f32())),
    ("wall", |random, _| (cube(random, 30.0) * vec3(0.001, 1.0, 1.0), 0.2)),
    ("line", |random, _| (Vec3::Y * random.range(0.0..500.0), 0.1)),
    ("one point", |_, _| (vec3(3.0, -2.0, 7.0), 0.0)),
    ("one point, many sizes", |random, _| (Vec3::ONE, random.range(0..5) as f32)),
    ("clumps", |random, n| match n % 4 {
        0 => (cube(random, 20.0), 0.0),
        1 => (Vec3::splat(5.0), 0.5),
        2 => (Vec3::splat(-3.0) + cube(random, 0.001), 0.5),
        _ => (cube(random, 1.0) * random.f32(), 0.0),
    }),
    ("mixed sizes", |random, n| match n % 97 {
        0 => (cube(random, 300.0), random.range(50.0..400.0)),
        1..8 => (cube(random, 30.0), random.range(2.0..9.0)),
        _ => (cube(random, 30.0), random.range(0.0..0.3)),
    }),
    ("all sizes", |random, _| (cube(random, 50.0), pow(2.0, random.range(-12.0..7.0)))),
    ("outliers", |random, n| match n % 101 {
        7 => (cube(random, 1.0) * pow(10.0, random.range(3.0..38.0)), 0.0),
        _ => (cube(random, 10.0), 0.3),
    }),
    ("distant clusters", |random, n| {
        (cube(&mut Random::new(1, u64::from(n % 7), 0), 50_000.0) + cube(random, 6.0), 0.25)
    }),
    ("far from the origin", |random, _| (Vec3::splat(1e7) + cube(random, 20.0), 0.0)),
    ("all magnitudes", |random, _| {
        (cube(random, 1.0) * pow(2.0, random.range(-140.0..127.0)), 0.0)
    }),
    ("extremes", |random, n| match n % 50 {
        0 => (Vec3::MAX, 0.0),
        1 => (Vec3::MIN, 1.0),
        2 => (cube(random, 5.0), f32::MAX),
        3 => (cube(random, 1e-40), -0.0),
        _ => (cube(random, 5.0), 0.1),
    }),
    ("bad values", |random, n| match n % 23 {
        0 => (Vec3::NAN, 0.0),
        1 => (cube(random, 9.0).with_x(f32::INFINITY), 0.0),
        2 => (cube(random, 9.0).with_y(f32::NEG_INFINITY), 1.0),
        3 => (cube(random, 9.0), [f32::NAN, f32::INFINITY, -1.0][n as usize % 3]),
        _ => (cube(random, 9.0), 0.2),
    }),
];

/// Items whose values are their numbers. With an odd seed, they are in several layers, one rare.
pub fn items<P: Coordinates>(layout: Layout, count: u32, seed: u64) -> Vec<SpatialItem<P, u32>> {
    let item = |n| {
        let mut random = Random::new(seed, u64::from(n), 0);
        let (position, radius) = layout(&mut random, n);
        let layers = match random.range(0..200) {
            _ if seed.is_multiple_of(2) => 1,
            0 => 1 << 31,
            other => other as u32 % 4,
        };
        SpatialItem::new(P::from_xyz(position), n)
            .with_radius(radius)
            .in_layers(SpatialLayers(layers))
    };
    (0..count).map(item).collect()
}
