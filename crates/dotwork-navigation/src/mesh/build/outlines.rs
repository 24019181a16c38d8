//! Outlining the regions, and cutting the outlines into convex polygons.

use std::collections::{BTreeMap, BTreeSet};

use dotwork_math::IVec2;
use rerecast::{BuildContoursFlags, Contour, ContourSet, PolygonNavmesh, RegionId};

use super::grid::Grid;
use super::regions;
use super::voxels::Spans;

/// How many cells an outline may stray from the edge of its region, in each attempt. Straightening
/// can make an outline cross itself. The regions where it does are divided for the next attempt,
/// and the last attempt divides them all and follows the cells exactly.
const TOLERANCES: [f32; 6] = [1.1, 1.1, 1.1, 0.9, 0.75, 0.0];
const MAX_CORNERS: u16 = 8;

pub(super) fn find_polygons(grid: &Grid, spans: &mut Spans) -> Result<PolygonNavmesh, String> {
    regions::partition(grid, spans)?;
    for tolerance in TOLERANCES {
        if tolerance == 0.0 {
            regions::divide_by_rows(spans, |_| true)?;
        }
        let mut outlines = spans.field.build_contours(tolerance, 0, BuildContoursFlags::empty());
        let mut faulty = regions_with_holes(spans);
        faulty.extend(outlines.contours.iter().filter(|it| !is_simple(it)).map(|it| it.region));
        if faulty.is_empty() {
            prepare(grid, &mut outlines);
            if let Ok(polygons) = outlines.into_polygon_mesh(MAX_CORNERS) {
                let corner = |at: u16| place(polygons.vertices[usize::from(at)].to_array());
                let area = |corners| twice_area(&Vec::from_iter(Iterator::map(corners, corner)));
                if polygons.polygons().all(|corners| area(corners) >= 0) {
                    return Ok(polygons);
                }
            }
        } else {
            regions::divide_by_rows(spans, |region| faulty.contains(&region))?;
        }
    }
    Err("the ground could not be outlined\nhelp: change `cell_size` a little".into())
}

/// The regions that enclose something. rerecast drops the outline of a small hole, so this goes by
/// Euler's formula: spans less links plus squares of four is 1 for a whole region with no hole.
fn regions_with_holes(spans: &Spans) -> BTreeSet<RegionId> {
    let mut sums = vec![None; usize::from(spans.field.max_region.bits()) + 1];
    for (span, region) in spans.field.spans.iter().map(|it| it.region).enumerate() {
        let Some(sum) = sums.get_mut(usize::from(region.bits())) else { continue };
        let beside = |from: usize, side: usize| {
            let other = spans.neighbours[from][side] as usize;
            spans.field.spans.get(other).is_some_and(|it| it.region == region).then_some(other)
        };
        let (along_x, along_z) = (beside(span, 2), beside(span, 1));
        let has_square = along_z.is_some() && along_x.and_then(|it| beside(it, 1)).is_some();
        *sum.get_or_insert(0) +=
            1 - i32::from(along_x.is_some()) - i32::from(along_z.is_some()) + i32::from(has_square);
    }
    let has_hole = |&(_, sum): &(u16, Option<i32>)| sum.is_some_and(|sum| sum != 1);
    (0..).zip(sums).skip(1).filter(has_hole).map(|(region, _)| region.into()).collect()
}

/// Whether an outline runs the right way round, and neither crosses nor touches itself.
fn is_simple(outline: &Contour) -> bool {
    // What a region encloses by touching itself is straightened differently from each side.
    let mut exact = Vec::from_iter(outline.raw_vertices.iter().map(|it| (it.0.x, it.0.z)));
    exact.sort_unstable();
    if exact.windows(2).any(|pair| pair[0] == pair[1]) {
        return false;
    }
    let corners = Vec::from_iter(outline.vertices.iter().map(|it| place(it.0.to_array())));
    let edge = |at: usize| (corners[at], corners[(at + 1) % corners.len()]);
    let straddles = |(a, b): (IVec2, IVec2), (c, d): (IVec2, IVec2)| {
        (b - a).perp_dot(c - a).signum() * (b - a).perp_dot(d - a).signum() < 0
    };
    let cross = |a, b| straddles(edge(a), edge(b)) && straddles(edge(b), edge(a));
    twice_area(&corners) >= 0 && (0..corners.len()).all(|a| (0..a).all(|b| !cross(a, b)))
}

/// Steps around two faults of rerecast's polygons.
fn prepare(grid: &Grid, outlines: &mut ContourSet) {
    let mut heights = BTreeMap::<_, Vec<u16>>::new();
    for (corner, flags) in outlines.contours.iter_mut().flat_map(|it| &mut it.vertices) {
        // A flag would have it remove corners on the tile's edge, and that code can panic or hang.
        *flags = 0;
        // It joins outlines only where they agree on a corner's height to within two voxels.
        let known = heights.entry((corner.x, corner.z)).or_default();
        match known.iter().find(|height| height.abs_diff(corner.y) < grid.headroom / 2) {
            Some(&height) => corner.y = height,
            None => known.push(corner.y),
        }
    }
}

/// The X and Z of one of rerecast's corners, in cells from the corner of the tile.
pub(super) fn place([x, _, z]: [u16; 3]) -> IVec2 {
    IVec2::new(x.into(), z.into())
}

/// It is positive for corners that run anticlockwise from above.
pub(super) fn twice_area(corners: &[IVec2]) -> i32 {
    corners.windows(2).map(|pair| (pair[1] - corners[0]).perp_dot(pair[0] - corners[0])).sum()
}
