//! What an index holds.

use std::fmt::Debug;
use std::ops::{BitOr, Not};

use dotwork_describe::{Describe, Entity};
use dotwork_math::{Vec2, Vec3};

/// A position in an index: [`Vec2`] or [`Vec3`].
pub trait Point: Copy + Debug + Send + Sync + 'static + sealed::Axes {}

impl Point for Vec2 {}
impl Point for Vec3 {}

/// Other crates cannot name this trait, so they cannot add kinds of [`Point`].
pub(crate) mod sealed {
    use dotwork_math::Vec3;

    pub trait Axes {
        /// The index treats two dimensions as the plane where Z is 0.
        fn to_vec3(self) -> Vec3;
    }
}

impl sealed::Axes for Vec2 {
    #[inline(always)]
    fn to_vec3(self) -> Vec3 {
        self.extend(0.0)
    }
}

impl sealed::Axes for Vec3 {
    #[inline(always)]
    fn to_vec3(self) -> Vec3 {
        self
    }
}

/// A point, circle or sphere in an index, with a value of your choice.
///
/// ```
/// use dotwork_math::vec2;
/// use dotwork_spatial::{SpatialItem, SpatialLayers};
///
/// const TREES: SpatialLayers = SpatialLayers::only(3);
/// let oak = SpatialItem::new(vec2(4.0, 9.0), "oak").with_radius(2.5).in_layers(TREES);
/// assert_eq!((oak.radius, oak.value), (2.5, "oak"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpatialItem<P, T = Entity> {
    /// Its centre. An index leaves the item out unless this is finite.
    pub position: P,
    /// Its size, which is 0 for a point. An index leaves the item out if this is negative or is
    /// not finite.
    pub radius: f32,
    /// The layers that it is in.
    pub layers: SpatialLayers,
    /// What a search needs to know of it, such as its entity or its velocity.
    pub value: T,
}

impl<P: Point, T> SpatialItem<P, T> {
    /// A point in layer 0.
    #[inline(always)]
    pub fn new(position: P, value: T) -> Self {
        Self { position, radius: 0.0, layers: SpatialLayers::only(0), value }
    }

    /// The same item as a circle or a sphere.
    #[inline(always)]
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// The same item in other layers.
    #[inline(always)]
    #[must_use]
    pub fn in_layers(self, layers: SpatialLayers) -> Self {
        Self { layers, ..self }
    }
}

/// A set of the 32 layers of an index, with layer `n` as bit `n`. `|` gives the union of two sets,
/// and `!` the complement.
#[derive(Describe, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpatialLayers(pub u32);

impl SpatialLayers {
    /// No layer. No search finds an item that is in none.
    pub const NONE: Self = Self(0);
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);

    /// One layer.
    ///
    /// # Panics
    /// If it is over 31.
    #[inline(always)]
    pub const fn only(layer: u8) -> Self {
        assert!(layer < 32, "the layers of a spatial index are numbered from 0 to 31");
        Self(1 << layer)
    }

    /// Whether a layer is in both sets.
    #[inline(always)]
    #[must_use]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for SpatialLayers {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for SpatialLayers {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
