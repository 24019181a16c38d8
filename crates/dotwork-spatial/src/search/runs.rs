//! Finding the runs of slots that may hold the items in a region.

use std::ops::{ControlFlow, Range};

use dotwork_math::glam::Vec4;
use dotwork_math::{UVec3, Vec3};

use crate::cells::{CROWDED, Cells, Node, TINY};
use crate::item::SpatialLayers;

/// What receives runs.
pub(crate) trait Visit {
    /// What it gives when it wants no more.
    type Pause;

    /// Takes a run, which may be empty.
    fn run(&mut self, slots: Range<u32>) -> ControlFlow<Self::Pause>;
}

impl<F: FnMut(Range<usize>)> Visit for F {
    type Pause = std::convert::Infallible;

    #[inline(always)]
    fn run(&mut self, slots: Range<u32>) -> ControlFlow<Self::Pause> {
        if !slots.is_empty() {
            self(slots.start as usize..slots.end as usize);
        }
        ControlFlow::Continue(())
    }
}

/// The points within `radius` of a box. A sphere has a box of no size, and a box has no radius. The
/// fourth part of each corner is 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    pub min: Vec4,
    pub max: Vec4,
    pub radius: f32,
}

impl Region {
    #[inline(always)]
    pub fn sphere(center: Vec3, radius: f32) -> Self {
        Self { radius, ..Self::cuboid(center, center) }
    }

    #[inline(always)]
    pub fn cuboid(min: Vec3, max: Vec3) -> Self {
        Self { min: min.extend(0.0), max: max.extend(0.0), radius: 0.0 }
    }

    /// Whether it has any finite point. It has none if one of its numbers is NaN.
    #[inline(always)]
    pub fn is_valid(&self) -> bool {
        let Self { min, max, radius } = *self;
        (min.cmple(max) & min.cmple(Vec4::MAX) & max.cmpge(Vec4::MIN)).all() && radius >= 0.0
    }

    /// Visits runs, in the order of their slots, that hold all the items from slot `from` on which
    /// touch the region and are in these layers. The region must be valid.
    #[inline(always)]
    pub fn for_each_run<V: Visit>(
        &self,
        cells: &Cells,
        layers: SpatialLayers,
        from: u32,
        visit: &mut V,
    ) -> ControlFlow<V::Pause> {
        Walk { region: self, cells, layers, from }.node(&cells.root, visit)
    }

    /// The corners of the block of cells whose items may touch the region, if there are any.
    #[inline(always)]
    fn cells_touched(&self, node: &Node) -> Option<(UVec3, UVec3)> {
        let (lattice, reach) = (&node.lattice, self.radius + node.reach);
        let limit = reach * reach;
        // An item that passes is at most this far away on each axis, in spite of rounding.
        let margin = if limit < f32::INFINITY { reach * (1.0 + 1e-6) + TINY } else { limit };
        (lattice.squared_gap(self.min, self.max) <= limit)
            .then(|| (lattice.cell(self.min - margin), lattice.cell(self.max + margin)))
    }
}

#[derive(Clone, Copy)]
struct Walk<'a> {
    region: &'a Region,
    cells: &'a Cells,
    layers: SpatialLayers,
    from: u32,
}

impl Walk<'_> {
    #[inline(always)]
    fn node<V: Visit>(self, node: &Node, visit: &mut V) -> ControlFlow<V::Pause> {
        for node in node.by_size() {
            if self.from >= node.slots.end {
                continue;
            }
            let Some((first, last)) = self.region.cells_touched(node) else { continue };
            // The rows before that of the slot `from` have nothing to give.
            let resumed = match self.from > node.slots.start {
                true => node.lattice.cell(self.cells.position(self.from).extend(0.0)),
                false => UVec3::ZERO,
            };
            for z in first.z.max(resumed.z)..last.z + 1 {
                let first_y = if z == resumed.z { first.y.max(resumed.y) } else { first.y };
                for y in first_y..last.y + 1 {
                    let row = node.lattice.number(UVec3::new(0, y, z));
                    let row = row + first.x..row + last.x + 1;
                    let slots = node.slots_of(&row);
                    match slots.end - slots.start > CROWDED {
                        true => self.long_run(node, row, visit)?,
                        false => visit.run(slots.start.max(self.from)..slots.end)?,
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Visits some cells of a row, which may have nodes of their own.
    #[inline(never)]
    fn long_run<V: Visit>(
        self,
        node: &Node,
        row: Range<u32>,
        visit: &mut V,
    ) -> ControlFlow<V::Pause> {
        let mut slots = node.slots_of(&row);
        if !self.cells.layers.may_have(&slots, self.layers) {
            return ControlFlow::Continue(());
        }
        for child in node.children_of(&row) {
            visit.run(slots.start.max(self.from)..child.slots.start)?;
            self.node(child, visit)?;
            slots.start = child.starts[child.starts.len() - 1];
        }
        visit.run(slots.start.max(self.from)..slots.end)
    }
}
