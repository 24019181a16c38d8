//! The inputs of the workloads, the same for every library.

mod everyday;
mod layers;
mod reacting;
mod samples;
mod suite;
mod worlds;

use std::ops::Range;
use std::sync::LazyLock;

use glam::{Quat, Vec3, vec3};

pub use everyday::*;
pub use layers::*;
pub use reacting::*;
pub use samples::*;
pub use suite::*;
pub use worlds::*;

/// The time step. With these velocities, a power of two keeps every move exact.
pub const DT: f32 = 1.0 / 64.0;
/// Entries in [`table`].
pub const TABLE_LEN: usize = 256;
/// Archetypes in `fragmented`.
pub const FRAGMENTS: usize = 26;
/// Archetypes that [`churn`] spawns into.
pub const CHURN_KINDS: usize = 8;
/// Nodes in each tree of `hierarchy_100k`.
pub const TREE_LEN: usize = 100;

const GRID_SIDE: usize = 1000;
/// Further entities start the grid again, so that values are as small, and as exact, at any scale.
const LAYER_LEN: usize = GRID_SIDE * GRID_SIDE;
/// Keeps every phase below 120, above which glibc's sine takes a much slower path.
const SPACING: f32 = 0.25;
const SPEED_STEP: f32 = 1.0 / 256.0;
const SPEED_GAP: f32 = 0.25;

/// The three components of an ordinary entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// A point of a grid in XZ.
    pub position: Vec3,
    /// No two are equal, which is how the check tells entities apart.
    pub velocity: Vec3,
    /// A quaternion's X, Y, Z and W. It starts too long, so that normalising it shows.
    pub rotation: [f32; 4],
}

impl Body {
    /// Position, velocity and rotation.
    pub fn floats(&self) -> [f32; 10] {
        let (p, v, [x, y, z, w]) = (self.position, self.velocity, self.rotation);
        [p.x, p.y, p.z, v.x, v.y, v.z, x, y, z, w]
    }
}

/// The number of the body that started with this position.
pub(crate) fn index_by_position(position: Vec3) -> usize {
    grid_index(position / SPACING)
}

/// The number of the body that started with this velocity.
pub(crate) fn index_by_velocity(velocity: Vec3) -> usize {
    grid_index(velocity.with_y(velocity.y % SPEED_GAP) / SPEED_STEP)
}

/// Entity number `index`.
#[inline]
pub fn body(index: usize) -> Body {
    Body {
        position: grid(index) * SPACING,
        velocity: grid(index) * SPEED_STEP + Vec3::Y * speed(index),
        rotation: (heading(index) * 1.01).to_array(),
    }
}

/// The first `count` entities.
pub fn bodies(count: usize) -> impl ExactSizeIterator<Item = Body> + Clone {
    (0..count).map(body)
}

/// The entity that `instantiate_100k` copies.
pub fn template() -> Body {
    body(123_456)
}

/// A transform of 32 bytes, applied as scale, rotate, translate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The translation.
    pub position: Vec3,
    /// A quaternion's X, Y, Z and W.
    pub rotation: [f32; 4],
    /// The scale on every axis.
    pub scale: f32,
}

impl Pose {
    /// Position, rotation and scale.
    pub fn floats(&self) -> [f32; 8] {
        let (p, [x, y, z, w]) = (self.position, self.rotation);
        [p.x, p.y, p.z, x, y, z, w, self.scale]
    }
}

/// The transform of entity `index` in `spin_1m`, and its speed in radians a second.
pub fn spinner(index: usize) -> (Pose, f32) {
    let position = grid(index) * SPACING;
    (Pose { position, rotation: heading(index).to_array(), scale: 1.5 }, speed(index))
}

/// The parent, always an earlier entity, and the local transform of entity `index` in
/// `hierarchy_100k`. A node has up to three children, so a tree has five levels.
pub fn node(index: usize) -> (Option<usize>, Pose) {
    node_in_trees_of(TREE_LEN, index)
}

/// As [`node`], for trees of `len` nodes.
pub(crate) fn node_in_trees_of(len: usize, index: usize) -> (Option<usize>, Pose) {
    let (tree, member) = (index / len, index % len);
    let parent = member.checked_sub(1).map(|n| tree * len + n / 3);
    let position = match parent {
        None => vec3((tree % 32) as f32, 0.0, (tree / 32 % 32) as f32),
        Some(_) => vec3(1.0, (member % 3) as f32, -0.5),
    };
    let rotation = heading(index) * Quat::from_rotation_x(0.25);
    (parent, Pose { position, rotation: rotation.to_array(), scale: 0.875 })
}

/// The table of `table_1m`. It is smooth, so that a sine's branches stay predictable.
pub fn table() -> [f32; TABLE_LEN] {
    std::array::from_fn(|entry| entry as f32 / TABLE_LEN as f32)
}

/// The first value of entity `index` in `table_1m`.
pub fn table_value(index: usize) -> f32 {
    1.0 + (index % LAYER_LEN) as f32 / 1e6
}

/// The entities of `fragmented`, out of `count`, that have tag number `kind`.
pub fn fragment(count: usize, kind: usize) -> Range<usize> {
    count / FRAGMENTS * kind..count / FRAGMENTS * (kind + 1)
}

/// The float of entity `index` in `fragmented`, `add_remove_100k` and `archetypes_10k`.
#[inline]
pub fn value(index: usize) -> f32 {
    index as f32 + 1.0
}

/// The four vectors of entity `index` in `frame_4m`.
pub fn vectors(index: usize) -> [Vec3; 4] {
    let first = (grid(index) * SPEED_STEP).with_y(speed(index));
    [first, first + 1.0, first * 2.0, first + 3.0]
}

/// Mixes a position into the result of `random_get_1m`, in a way that depends on the order.
#[inline]
pub fn checksum(sum: u32, position: Vec3) -> u32 {
    sum.rotate_left(7).wrapping_add(position.x.to_bits() ^ (position.z.to_bits() >> 10))
}

/// Puts handles, given in the order of creation, in the order of `random_get_1m`.
pub fn shuffled<T>(mut items: Vec<T>) -> Vec<T> {
    let mut random = Random(1);
    for last in (1..items.len()).rev() {
        items.swap(last, random.below(last + 1));
    }
    items
}

/// Builds the world of `move_churned_1m`: spawns `count` bodies, then `count` times destroys a
/// random one and spawns it anew. Each spawn names a random tag below [`CHURN_KINDS`].
pub fn churn<World, Handle: Copy>(
    world: &mut World,
    count: usize,
    mut spawn: impl FnMut(&mut World, Body, usize) -> Handle,
    mut destroy: impl FnMut(&mut World, Handle),
) {
    let mut random = Random(2);
    let mut handles: Vec<Handle> =
        bodies(count).map(|body| spawn(world, body, random.below(CHURN_KINDS))).collect();
    for _ in 0..count {
        let index = random.below(count);
        destroy(world, handles[index]);
        handles[index] = spawn(world, body(index), random.below(CHURN_KINDS));
    }
}

/// The array `[f::<0>, f::<1>, ...]`, for a function that takes a tag's number as a constant.
///
/// `per_kind!(churn, f)` has [`CHURN_KINDS`] entries, `per_kind!(fragments, f)` has [`FRAGMENTS`],
/// and `per_kind!(digits, f)` has [`DIGIT_TAGS`].
#[macro_export]
macro_rules! per_kind {
    (churn, $f:ident) => { $crate::per_kind!(@ $f; 0 1 2 3 4 5 6 7) };
    (fragments, $f:ident) => {
        $crate::per_kind!(@ $f; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25)
    };
    (digits, $f:ident) => {
        $crate::per_kind!(@ $f; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25
            26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49)
    };
    (@ $f:ident; $($kind:literal)+) => { [$($f::<$kind>),+] };
}

#[inline]
fn grid(index: usize) -> Vec3 {
    let centre = (GRID_SIDE / 2) as f32;
    let (column, row) = (index % GRID_SIDE, index % LAYER_LEN / GRID_SIDE);
    vec3(column as f32 - centre, (index / LAYER_LEN) as f32, row as f32 - centre)
}

fn grid_index(cell: Vec3) -> usize {
    let from_corner = |coordinate: f32| (coordinate + (GRID_SIDE / 2) as f32) as usize;
    let row = (cell.y as usize).saturating_mul(GRID_SIDE).saturating_add(from_corner(cell.z));
    row.saturating_mul(GRID_SIDE).saturating_add(from_corner(cell.x))
}

#[inline]
fn speed(index: usize) -> f32 {
    1.0 + (index % 7) as f32 * SPEED_GAP
}

/// About Y only, so that turning about the world's Y and about the entity's own agree.
#[inline]
fn heading(index: usize) -> Quat {
    static HEADINGS: LazyLock<[Quat; 61]> =
        LazyLock::new(|| std::array::from_fn(|turn| Quat::from_rotation_y(turn as f32 * 0.1)));
    HEADINGS[index % 61]
}

/// A linear congruential generator. Its own, so that the inputs never change with a dependency.
struct Random(u64);

impl Random {
    /// A stream that has nothing in common with those of neighbouring keys.
    #[inline]
    fn keyed(key: u64) -> Self {
        let stir = |bits: u64| (bits ^ (bits >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(stir(stir(stir(key + 1))))
    }

    /// From -1 to 1.
    #[inline]
    fn signed(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 23) as f32 - 1.0
    }

    #[inline]
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (((self.0 >> 32) * bound as u64) >> 32) as usize
    }
}
