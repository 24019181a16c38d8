//! Finding the runs of slots that may hold the items in a region.

use std::ops::{ControlFlow, Range};

use dotwork_math::glam::Vec4;
use dotwork_math::{UVec3, Vec3};

use crate::cells::{CROWDED, Cells, Node, TINY};

/// The points within `radius` of a box. A sphere has a box of no size, and a box has no radius.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    pub min: Vec3,
    pub max: Vec3,
    pub radius: f32,
}

impl Region {
    #[inline(always)]
    pub fn sphere(center: Vec3, radius: f32) -> Self {
        Self { min: center, max: center, radius }
    }

    #[inline(always)]
    pub fn cuboid(min: Vec3, max: Vec3) -> Self {
        Self { min, max, radius: 0.0 }
    }

    /// Whether it has any finite point. It has none if one of its numbers is NaN.
    #[inline(always)]
    pub fn is_valid(&self) -> bool {
        let (min, max) = (self.min.extend(0.0), self.max.extend(self.radius));
        (min.cmple(max) & min.cmple(Vec4::MAX) & max.cmpge(Vec4::MIN)).all()
    }

    /// Calls `visit` with runs, in the order of their slots, that hold all the items from slot
    /// `from` on which touch the region. Some runs may be empty.
    #[inline(always)]
    pub fn for_each_run<B>(
        &self,
        cells: &Cells,
        from: u32,
        mut visit: impl FnMut(Range<u32>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        match self.is_valid() {
            true => self.visit_node(cells, &cells.root, from, &mut visit),
            false => ControlFlow::Continue(()),
        }
    }

    #[inline(always)]
    fn visit_node<B>(
        &self,
        cells: &Cells,
        node: &Node,
        from: u32,
        visit: &mut impl FnMut(Range<u32>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        for node in node.by_size() {
            if from >= node.slots.end {
                continue;
            }
            let Some((first, last)) = self.cells_touched(node) else { continue };
            // The rows before that of the slot `from` have nothing to give.
            let resumed = match from > node.slots.start {
                true => node.lattice.cell(cells.position(from).extend(0.0)),
                false => UVec3::ZERO,
            };
            for z in first.z.max(resumed.z)..last.z + 1 {
                let first_y = if z == resumed.z { first.y.max(resumed.y) } else { first.y };
                for y in first_y..last.y + 1 {
                    let row = node.lattice.number(UVec3::new(0, y, z));
                    let row = row + first.x..row + last.x + 1;
                    let slots = node.slots_of(&row);
                    if slots.end - slots.start > CROWDED && !node.children.is_empty() {
                        self.visit_crowded(cells, slots, node.children_of(&row), from, visit)?;
                    } else {
                        visit(slots.start.max(from)..slots.end)?;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Visits a run in which some cells have nodes of their own.
    #[inline(never)]
    fn visit_crowded<B>(
        &self,
        cells: &Cells,
        mut slots: Range<u32>,
        children: &[Node],
        from: u32,
        visit: &mut impl FnMut(Range<u32>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        for child in children {
            visit(slots.start.max(from)..child.slots.start)?;
            self.visit_node(cells, child, from, visit)?;
            slots.start = child.starts[child.starts.len() - 1];
        }
        visit(slots.start.max(from)..slots.end)
    }

    /// The corners of the block of cells whose items may touch the region, if there are any.
    #[inline(always)]
    fn cells_touched(&self, node: &Node) -> Option<(UVec3, UVec3)> {
        let (lattice, reach) = (&node.lattice, self.radius + node.reach);
        let (min, max) = (self.min.extend(0.0), self.max.extend(0.0));
        // This rounds as the test of an item does, so it never rules out one that would pass.
        let gap = (lattice.min().extend(0.0) - max).max(min - lattice.max().extend(0.0));
        let limit = reach * reach;
        // An item that passes is at most this far away on each axis, in spite of rounding.
        let margin = if limit.is_finite() { reach * (1.0 + 1e-6) + TINY } else { limit };
        (gap.max(Vec4::ZERO).truncate().length_squared() <= limit)
            .then(|| (lattice.cell(min - margin), lattice.cell(max + margin)))
    }
}
