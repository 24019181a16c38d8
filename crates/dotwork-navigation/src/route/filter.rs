//! What a path or a field is for: the size of its agents, and the areas that they avoid.

use std::ops::BitOr;

use dotwork_describe::Describe;

use super::check::{self, Checked};
use crate::NavArea;

/// A set of areas, by their [ids](NavArea::id).
///
/// ```
/// # use dotwork_navigation::NavAreas;
/// const WATER: NavAreas = NavAreas::of(2);
/// assert!((WATER | NavAreas::of(5)).contains(2) && !WATER.contains(5));
/// ```
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NavAreas(u32);

impl NavAreas {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// The set of one area. It is empty if `id` is not below [`NavArea::COUNT`].
    #[inline]
    pub const fn of(id: u8) -> Self {
        Self(if id < NavArea::COUNT { 1 << id } else { 0 })
    }

    /// Whether the area is in the set.
    #[inline]
    pub const fn contains(self, id: u8) -> bool {
        self.0 & Self::of(id).0 != 0
    }
}

impl BitOr for NavAreas {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<u8> for NavAreas {
    fn from_iter<I: IntoIterator<Item = u8>>(ids: I) -> Self {
        ids.into_iter().map(Self::of).fold(Self::NONE, Self::bitor)
    }
}

/// Whom a path or a flow field is for. The default takes the smallest mesh, and goes anywhere on it.
///
/// ```
/// # use dotwork_navigation::{NavAreas, NavFilter};
/// const MUD: u8 = 1;
/// const WATER: u8 = 2;
/// let cart = NavFilter::new(1.0, 2.0).excluding(NavAreas::of(WATER)).with_cost(MUD, 5);
/// assert_eq!((cart.cost(MUD), cart.cost(0)), (5, 1));
/// ```
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq)]
pub struct NavFilter {
    /// The agents' radius. With the height, it [chooses the mesh](super::Navigation::graph).
    pub radius: f32,
    /// The agents' height.
    pub height: f32,
    /// The areas that they may not enter. Links of those areas are closed to them too.
    pub excluded: NavAreas,
    /// A byte for each area: its factor, less 1. Words are quicker to hash than bytes.
    surcharges: [u32; NavArea::COUNT as usize / 4],
}

impl NavFilter {
    /// For agents of this size.
    #[inline]
    pub const fn new(radius: f32, height: f32) -> Self {
        Self { radius, height, excluded: NavAreas::NONE, surcharges: [0; _] }
    }

    /// The same, but kept out of these areas too.
    #[inline]
    #[must_use]
    pub const fn excluding(self, areas: NavAreas) -> Self {
        Self { excluded: NavAreas(self.excluded.0 | areas.0), ..self }
    }

    /// The same, but with an area's own cost multiplied by `factor`. A factor of 0 counts as 1, and
    /// an id that no area can have is ignored.
    #[must_use]
    pub const fn with_cost(mut self, area: u8, factor: u8) -> Self {
        if area < NavArea::COUNT {
            let (word, shift) = (&mut self.surcharges[area as usize / 4], area % 4 * 8);
            *word = *word & !(0xff << shift) | (factor.saturating_sub(1) as u32) << shift;
        }
        self
    }

    /// The factor by which an area's own cost is multiplied.
    #[inline]
    pub fn cost(&self, area: u8) -> u8 {
        let word = self.surcharges.get(usize::from(area / 4)).unwrap_or(&0);
        ((word >> (area % 4 * 8)) as u8).saturating_add(1)
    }

    pub(super) fn check(&self) -> Checked {
        check::amount("its `radius`", self.radius)?;
        check::amount("its `height`", self.height)
    }
}
