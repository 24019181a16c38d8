//! The structure behind an index: nested grids, which counting sorts build.
//!
//! The items lie in one array, sorted by cell, and an item's place in it is its *slot*. A *row* is
//! a line of cells along X. Its items have consecutive slots, so a search tests a *run* of slots in
//! each row that it touches. Cells are short along X, which costs little and keeps the runs tight.
//!
//! A [`Node`] is a grid that is fitted to its items. Two things make it cope with any layout:
//! - A cell that is crowded gets a node of its own, within the slots of that cell. That serves
//!   clumps, far outliers and distant clusters.
//! - Items that are much larger than the rest go to a further node, after the last cell. So they
//!   do not widen every search among the small ones.
//!
//! All of this follows from the items and their order alone, never from the threads or from an
//! earlier rebuild. Nothing here knows the type of an item's value.

mod build;
mod lattice;
mod layers;
mod share;
mod sort;

use std::ops::Range;

pub(crate) use build::{Sorter, is_valid};
use dotwork_math::Vec3;
use dotwork_math::glam::Vec4;
pub(crate) use lattice::{Lattice, TINY};
pub(crate) use layers::LayerTree;
pub(crate) use share::{BLOCK, Threads};

/// A cell with more items than this gets a node of its own.
pub(crate) const CROWDED: u32 = 64;
/// How many slots a [`Pack`] has.
pub(crate) const LANES: usize = 8;

/// An item's centre, with its radius as the fourth part. The arithmetic on `Vec4` in this crate is
/// all lane by lane, which gives the same bits on every CPU.
pub(crate) type Ball = Vec4;

/// The X, Y, Z and radius of some consecutive slots, laid out for vector arithmetic. They are NaN
/// beyond the last slot. A search in two dimensions reads one cache line of it.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Pack(pub [[f32; LANES]; 4]);

impl Pack {
    pub const EMPTY: Self = Self([[f32::NAN; LANES]; 4]);
}

/// The grids, and what a search tests of each slot.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    pub root: Node,
    pub packs: Vec<Pack>,
    pub layers: LayerTree,
    /// The Z of every item, if they have the same, as in two dimensions.
    pub common_z: Option<f32>,
    /// Whether every item has the same radius.
    pub has_one_radius: bool,
    pub largest_radius: f32,
}

impl Cells {
    #[inline(always)]
    pub fn position(&self, slot: u32) -> Vec3 {
        let ([x, y, z, _], lane) = (&self.packs[slot as usize / LANES].0, slot as usize % LANES);
        Vec3::new(x[lane], y[lane], z[lane])
    }

    #[inline(always)]
    pub fn radius(&self, slot: u32) -> f32 {
        self.packs[slot as usize / LANES].0[3][slot as usize % LANES]
    }
}

/// A grid over a range of slots.
#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub lattice: Lattice,
    /// The largest radius in the cells.
    pub reach: f32,
    /// The slots of the cells, which are followed by those of `oversize`.
    pub slots: Range<u32>,
    /// The first slot of each cell. Two more entries give the start and the end of `oversize`.
    pub starts: Vec<u32>,
    /// The nodes of the crowded cells, in order.
    pub children: Vec<Node>,
    /// For each entry of `starts`, how many children lie before it. It is empty if there are none.
    pub children_before: Vec<u32>,
    /// The items that are too large for the cells.
    pub oversize: Option<Box<Node>>,
}

impl Node {
    /// The slots of some consecutive cells.
    #[inline(always)]
    pub fn slots_of(&self, cells: &Range<u32>) -> Range<u32> {
        self.starts[cells.start as usize]..self.starts[cells.end as usize]
    }

    /// The nodes of those among some consecutive cells that are crowded.
    #[inline(always)]
    pub fn children_of(&self, cells: &Range<u32>) -> &[Node] {
        if self.children.is_empty() {
            return &[];
        }
        let before = |cell: u32| self.children_before[cell as usize] as usize;
        &self.children[before(cells.start)..before(cells.end)]
    }

    /// This node, and then each node of larger items that follows it.
    #[inline(always)]
    pub fn by_size(&self) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(self), |node| node.oversize.as_deref())
    }
}
