//! The stored heights of a terrain, which are checked both when they are made and when they are read
//! from a file.

use std::borrow::Cow;
use std::ops::Deref;

use dotwork_assets::Blob;
use dotwork_describe::{DecodeError, DecodeErrorKind, Decoder, Describe, Encoder, Entity, Shape};
use dotwork_ecs::{Failure, Result};
use dotwork_math::{UVec2, Vec2, max, min};

use self::stored::{ArchivedTerrainHeights, TerrainHeights};

/// The most points along one side.
const MAX_POINTS: u32 = 16_385;
/// The bound on sizes and heights, in metres. It is the one that physics has for shapes.
const MAX_SIZE: f32 = 1e6;
/// The least distance between two points, in metres.
const MIN_SPACING: f32 = 1e-3;

mod stored {
    use dotwork_math::{UVec2, Vec2};

    #[dotwork_assets::blob]
    pub struct TerrainHeights {
        pub points: UVec2,
        pub size: Vec2,
        /// The lowest and the highest of the heights.
        pub range: Vec2,
        pub heights: Vec<f32>,
    }
}

/// Heights that are known to be valid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Grid(Blob<TerrainHeights>);

impl Grid {
    pub fn new(points: UVec2, size: Vec2, heights: Vec<f32>) -> Result<Self> {
        let range = check(points, size, &heights).map_err(Failure::new)?;
        Ok(Self(Blob::new(&TerrainHeights { points, size, range, heights })?))
    }

    pub fn content_hash(&self) -> u64 {
        self.0.content_hash()
    }

    /// The same heights, in the blob that `store` already has for them if there is one.
    #[cfg(feature = "bake")]
    pub fn shared(self, store: &mut dotwork_assets::BlobStore) -> Self {
        Self(store.share(self.0))
    }
}

impl Deref for Grid {
    type Target = ArchivedTerrainHeights;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Checks the dimensions, which must be done before room is made for the heights.
pub(crate) fn check_dimensions(points: UVec2, size: Vec2) -> std::result::Result<(), String> {
    if !points.to_array().iter().all(|count| (2..=MAX_POINTS).contains(count)) {
        return Err(format!(
            "a terrain has {} by {} points, but each side must have from 2 to {MAX_POINTS}",
            points.x, points.y
        ));
    }
    let least = (points - 1).as_vec2() * MIN_SPACING;
    if !(size.cmpge(least) & size.cmple(Vec2::splat(MAX_SIZE))).all() {
        return Err(format!(
            "the size of a terrain is {size}, but each side must be at most {MAX_SIZE} and leave \
             at least {MIN_SPACING} between two points"
        ));
    }
    Ok(())
}

/// Checks everything, and gives the lowest and the highest height.
fn check(points: UVec2, size: Vec2, heights: &[f32]) -> std::result::Result<Vec2, String> {
    check_dimensions(points, size)?;
    let (columns, rows) = (points.x as usize, points.y as usize);
    if heights.len() != columns * rows {
        let (needed, given) = (columns * rows, heights.len());
        return Err(format!(
            "a terrain of {columns} by {rows} points needs {needed} heights, but has {given}"
        ));
    }
    let is_valid = |height: f32| height.abs() <= MAX_SIZE;
    // Separate results for each of a few lanes let this loop be vectorised.
    const LANES: usize = 16;
    let (mut lowest, mut highest, mut valid) = ([heights[0]; LANES], [heights[0]; LANES], true);
    for group in heights.chunks(LANES) {
        for ((low, high), &height) in lowest.iter_mut().zip(&mut highest).zip(group) {
            (*low, *high) = (min(*low, height), max(*high, height));
            valid &= is_valid(height);
        }
    }
    if !valid && let Some(at) = heights.iter().position(|&height| !is_valid(height)) {
        return Err(format!(
            "the height of a terrain in column {} of row {} is {}, but must be a number within \
             ±{MAX_SIZE}",
            at % columns,
            at / columns,
            heights[at]
        ));
    }
    Ok(Vec2::new(lowest.into_iter().fold(MAX_SIZE, min), highest.into_iter().fold(-MAX_SIZE, max)))
}

/// It is stored as its blob.
impl Describe for Grid {
    const HAS_ENTITIES: bool = false;
    const HAS_INTERIOR_MUTABILITY: bool = false;

    fn stable_name() -> Cow<'static, str> {
        Blob::<TerrainHeights>::stable_name()
    }

    fn shape() -> Shape {
        Blob::<TerrainHeights>::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        self.0.encode(out);
    }

    fn decode(input: &mut Decoder) -> std::result::Result<Self, DecodeError> {
        let start = input.position();
        let grid = Self(Blob::decode(input)?);
        let why = match check(*grid.points, *grid.size, &grid.heights) {
            Ok(range) if range == *grid.range => return Ok(grid),
            Ok(_) => "the bounds of a terrain do not match its heights".into(),
            Err(why) => why,
        };
        Err(DecodeError::new(DecodeErrorKind::Invalid(why), start))
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}
