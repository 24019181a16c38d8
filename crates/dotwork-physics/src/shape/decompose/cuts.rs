//! Cuts voxels into blocks, along planes of the grid, until each block is nearly convex.
//!
//! Coordinates count voxels, so a voxel reaches from its coordinates to 1 beyond. Volumes are in sixths
//! of a voxel, which makes all of them integers.

use rapier3d::parry::transformation::voxelization::VoxelSet;

use crate::shape::hull::{Hull, Point};

/// What it costs to cut at the very end of a block, and across its shortest side, as fractions of the
/// empty space in its hull. No single cut shrinks the hull of a ring or a cup, so these decide there.
const LOPSIDED_COST: f64 = 0.1;
const SHORT_SIDE_COST: f64 = 0.1;

#[derive(Clone, Copy)]
struct Voxel {
    at: Point,
    is_on_surface: bool,
}

/// Some voxels, and the box around them. The box holds no others.
pub(super) struct Block {
    voxels: Vec<Voxel>,
    pub start: Point,
    pub end: Point,
    hull_volume: i64,
    /// The volume of the missing voxels that would fit in its hull. Unlike all of the empty space there,
    /// it is zero for the steps that voxels make of a convex solid.
    hollow_volume: i64,
}

/// At most `most` blocks, of which none has a hull with more empty space than `tolerance` times the
/// hull of all.
pub(super) fn cut(voxels: &VoxelSet, most: usize, tolerance: f32) -> Vec<Block> {
    let voxels = voxels.voxels().iter().map(|voxel| Voxel {
        at: voxel.coords.to_array().map(i64::from),
        is_on_surface: voxel.is_on_surface,
    });
    let mut blocks = Vec::from_iter(Block::new(voxels.collect()));
    let allowed = blocks.first().map_or(0.0, |all| all.hull_volume as f64 * f64::from(tolerance));
    while blocks.len() < most {
        let worst = blocks.iter().map(|block| block.hollow_volume).zip(0..).max();
        let Some((_, at)) = worst.filter(|&(hollow, _)| hollow as f64 > allowed) else { break };
        let Some((axis, plane)) = blocks[at].best_plane() else { break };
        let voxels = blocks.swap_remove(at).voxels;
        let (low, high) = voxels.into_iter().partition(|voxel| voxel.at[axis] < plane);
        blocks.extend([low, high].into_iter().filter_map(Block::new));
    }
    blocks
}

impl Block {
    fn new(voxels: Vec<Voxel>) -> Option<Self> {
        let (mut start, mut end) = (voxels.first()?.at, [0; 3]);
        for (voxel, axis) in voxels.iter().flat_map(|voxel| [0, 1, 2].map(|axis| (voxel, axis))) {
            start[axis] = start[axis].min(voxel.at[axis]);
            end[axis] = end[axis].max(voxel.at[axis] + 1);
        }
        let mut block = Self { voxels, start, end, hull_volume: 0, hollow_volume: 0 };
        let corners = block.slices(0).into_iter().flat_map(|(_, corners)| corners);
        let hull = Hull::exact(&Vec::from_iter(corners))?;
        block.hull_volume = hull.sixfold_volume();
        block.hollow_volume = 6 * (hull.cubes_inside(start, end) - block.voxels.len() as i64);
        Some(block)
    }

    /// The corners of its box that lie inside the solid.
    pub fn buried_corners(&self) -> impl Iterator<Item = Point> {
        let inner = self.voxels.iter().filter(|voxel| !voxel.is_on_surface);
        let corners = inner.flat_map(|voxel| {
            (0..8).map(|bits| [0, 1, 2].map(|axis| voxel.at[axis] + (bits >> axis & 1)))
        });
        corners
            .filter(|at| (0..3).all(|axis| [self.start[axis], self.end[axis]].contains(&at[axis])))
    }

    /// The axis and the coordinate of the cut that leaves the smallest hulls.
    fn best_plane(&self) -> Option<(usize, i64)> {
        let sides = [0, 1, 2].map(|axis| (self.end[axis] - self.start[axis]) as f64);
        let longest = sides.into_iter().max_by(f64::total_cmp)?;
        let all = self.voxels.len() as i64;
        let empty = (self.hull_volume - 6 * all) as f64;
        let mut cuts = Vec::new();
        for (axis, side) in sides.into_iter().enumerate() {
            let slices = self.slices(axis);
            let (below, above) = (volumes(slices.iter()), volumes(slices.iter().rev()));
            let mut count = 0;
            for at in 1..slices.len() {
                count += slices[at - 1].0;
                let penalty = LOPSIDED_COST * (2 * count - all).abs() as f64 / all as f64
                    + SHORT_SIDE_COST * (1.0 - side / longest);
                let cost = (below[at - 1] + above[slices.len() - 1 - at]) as f64 + empty * penalty;
                cuts.push((cost, (axis, self.start[axis] + at as i64)));
            }
        }
        cuts.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, plane)| plane)
    }

    /// For each layer across an axis, the number of its voxels and the corners that its hull may have.
    fn slices(&self, axis: usize) -> Vec<(i64, Vec<Point>)> {
        let (across, along) = ((axis + 1) % 3, (axis + 2) % 3);
        let [layers, rows] = [axis, across].map(|it| (self.end[it] - self.start[it]) as usize);
        let mut slices = vec![(0, Vec::new()); layers];
        // Where the voxels begin and end, on each line of the grid between two rows.
        let mut spans = vec![(i64::MAX, i64::MIN); layers * (rows + 1)];
        for Voxel { at, .. } in &self.voxels {
            let [layer, row] = [axis, across].map(|it| (at[it] - self.start[it]) as usize);
            slices[layer].0 += 1;
            for span in &mut spans[layer * (rows + 1) + row..][..2] {
                *span = (span.0.min(at[along]), span.1.max(at[along] + 1));
            }
        }
        for ((layer, (_, corners)), spans) in (0..).zip(&mut slices).zip(spans.chunks(rows + 1)) {
            for (row, &(from, to)) in (0..).zip(spans).filter(|(_, span)| span.0 < span.1) {
                for (side, end) in [(0, from), (0, to), (1, from), (1, to)] {
                    let mut corner = self.start;
                    corner[axis] += layer + side;
                    corner[across] += row;
                    corner[along] = end;
                    corners.push(corner);
                }
            }
        }
        slices
    }
}

/// The volume of the hull of the first slice, of the first two, and so on.
fn volumes<'a>(slices: impl Iterator<Item = &'a (i64, Vec<Point>)>) -> Vec<i64> {
    let mut corners = Vec::new();
    let add = |(_, more): &(i64, Vec<Point>)| {
        corners.extend(more);
        Hull::exact(&corners).map_or(0, |hull| {
            corners.clone_from(&hull.points);
            hull.sixfold_volume()
        })
    };
    slices.map(add).collect()
}
