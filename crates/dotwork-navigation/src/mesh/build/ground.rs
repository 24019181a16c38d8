//! What the ground is at each span, and which spans an agent may stand on.
//!
//! A voxel is rounded up, and is filled by any triangle that touches its cell. So the triangles are
//! sampled once more at the centre of each cell, which gives the true height and the topmost label.

use std::collections::VecDeque;

use dotwork_math::{IVec2, Vec2, Vec3, max, min};
use rerecast::AreaType;

use super::geometry::{Form, Label};
use super::grid::{Grid, PARTS_OF_CELL, Rect};
use super::tiles::Run;
use super::voxels::{NO_SPAN, Spans, Triangle};

pub(super) struct Ground {
    /// The height of each span at the centre of its cell.
    pub heights: Vec<f32>,
    /// What each of rerecast's area types stands for, from type 1 on.
    pub labels: Vec<Label>,
}

/// What is at the centre of one span.
#[derive(Clone, Copy)]
struct Sample {
    height: f32,
    /// How much the ground there rises or falls across a cell, along X and Z.
    rise: Vec2,
    /// It is `None` if the triangles touch the cell but miss its centre.
    label: Option<Label>,
    /// How many solids the span is inside.
    depth: i32,
}

/// Gives each span its area type, which is "not walkable" within an agent's radius of any edge.
pub(super) fn survey(
    grid: &Grid,
    spans: &mut Spans,
    triangles: &[Triangle],
    runs: &[Run],
) -> Result<Ground, String> {
    let guess =
        |span: &rerecast::CompactSpan| spans.base + (f32::from(span.y) - 0.5) * grid.voxel_height;
    let unsampled = |span| Sample { height: guess(span), rise: Vec2::ZERO, label: None, depth: 0 };
    let mut samples = Vec::from_iter(spans.field.spans.iter().map(unsampled));
    triangles.iter().for_each(|triangle| sample(grid, spans, triangle, &mut samples));
    cut_high_steps(grid, spans, &samples);
    fill_cracks(grid, spans, &mut samples);
    apply_volumes(grid, spans, runs, &mut samples);

    let mut labels = Vec::new();
    for (sample, area) in samples.iter().zip(&mut spans.field.areas) {
        let label = sample.label.filter(|label| label.area.is_some() && sample.depth <= 0);
        let number = label.map_or(0, |label| {
            1 + labels.iter().position(|known| *known == label).unwrap_or_else(|| {
                labels.push(label);
                labels.len() - 1
            })
        });
        let too_many = |_| "there are more than 255 combinations of area, cost and section";
        *area = AreaType(u8::try_from(number).map_err(too_many)?);
    }
    spans.field.erode_walkable_area(grid.radius);
    if let Some(bounds) = grid.settings.bounds {
        let range = bounds.min.y - 0.5 * grid.voxel_height..=bounds.max.y + 0.5 * grid.voxel_height;
        let pairs = samples.iter().zip(&mut spans.field.areas);
        pairs
            .filter(|pair| !range.contains(&pair.0.height))
            .for_each(|pair| *pair.1 = AreaType::NOT_WALKABLE);
    }
    remove_islands(grid, spans);
    Ok(Ground { heights: samples.iter().map(|sample| sample.height).collect(), labels })
}

/// Notes a triangle in the spans of each cell whose centre it covers.
fn sample(grid: &Grid, spans: &Spans, triangle: &Triangle, samples: &mut [Sample]) {
    let (top_of_span, tolerance) =
        (|y: u16| spans.base + f32::from(y) * grid.voxel_height, grid.voxel_height / 64.0);
    for_each_centre(triangle, spans.outer(), |cell, height, rise, facing| {
        for span in spans.in_cell(cell) {
            let (top, sample) = (top_of_span(spans.field.spans[span].y), &mut samples[span]);
            if height > top + 0.5 * grid.voxel_height {
                // Going up from inside a solid, one more face is left than is entered.
                if top + grid.settings.size.step >= triangle.solid_from {
                    sample.depth += facing;
                }
                continue;
            }
            let rise = if triangle.is_too_steep { Vec2::ZERO } else { rise };
            let lowest =
                top - grid.voxel_height - grid.settings.size.step - 0.5 * (rise.x + rise.y);
            let is_on_top = sample.label.is_none_or(|label| {
                let is_level = (height - sample.height).abs() <= tolerance;
                if is_level { triangle.label.rank() > label.rank() } else { height > sample.height }
            });
            if facing > 0 && height >= lowest - tolerance && is_on_top {
                *sample = Sample { height, rise, label: Some(triangle.label), depth: sample.depth };
            }
            break;
        }
    });
}

/// Calls `visit` for each cell whose centre a triangle covers, with the height there, the rise
/// across a cell, and 1 or -1 for whether it faces up. Of two triangles that share an edge, exactly
/// one covers a centre that is on it.
pub(super) fn for_each_centre(
    triangle: &Triangle,
    within: Rect,
    mut visit: impl FnMut(IVec2, f32, Vec2, i32),
) {
    const HALF: i32 = PARTS_OF_CELL / 2;
    let [a, b, c] = triangle.corners;
    let cell_from = |corner: IVec2| (corner + HALF - 1).div_euclid(IVec2::splat(PARTS_OF_CELL));
    let cells = Rect { min: cell_from(a.min(b).min(c)), max: cell_from(a.max(b).max(c) + 1) };
    let cells = cells.intersection(within);
    let cross =
        |u: IVec2, v: IVec2| i64::from(u.y) * i64::from(v.x) - i64::from(u.x) * i64::from(v.y);
    let twice_area = cross(b - a, c - a);
    if twice_area == 0 || cells.count() == 0 {
        return;
    }
    let facing = twice_area.signum() as i32;
    let [first, to_b, to_c] = triangle.heights.map(f64::from);
    let (to_b, to_c) = ((to_b - first) / twice_area as f64, (to_c - first) / twice_area as f64);
    let along_x = to_c * f64::from((b - a).y) - to_b * f64::from((c - a).y);
    let along_z = to_b * f64::from((c - a).x) - to_c * f64::from((b - a).x);
    let rise = Vec2::new(along_x as f32, along_z as f32).abs() * PARTS_OF_CELL as f32;

    let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| (from, (to - from) * facing));
    for z in cells.min.y..cells.max.y {
        let (mut start, mut end) = (i64::from(cells.min.x), i64::from(cells.max.x));
        for (from, along) in edges {
            // A centre is within this edge if `at_zero + x * per_cell` is not negative.
            let owns_ties = (along.y, along.x) > (0, 0);
            let at_zero = cross(along, IVec2::new(HALF, z * PARTS_OF_CELL + HALF) - from)
                - i64::from(!owns_ties);
            match i64::from(along.y) * i64::from(PARTS_OF_CELL) {
                0 if at_zero < 0 => end = start,
                0 => {}
                per_cell @ 1.. => start = start.max(-at_zero.div_euclid(per_cell)),
                per_cell => end = end.min(at_zero.div_euclid(-per_cell) + 1),
            }
        }
        let in_row = first + along_z * f64::from(z * PARTS_OF_CELL + HALF - a.y);
        for x in (start..end).map(|x| x as i32) {
            let height = in_row + along_x * f64::from(x * PARTS_OF_CELL + HALF - a.x);
            visit(IVec2::new(x, z), height as f32, rise, facing);
        }
    }
}

/// Disconnects the neighbours whose heights differ by more than a step and their slope explain.
fn cut_high_steps(grid: &Grid, spans: &mut Spans, samples: &[Sample]) {
    let step = grid.settings.size.step + grid.voxel_height / 16.0;
    for (span, here) in samples.iter().enumerate() {
        for side in 0..4 {
            let Some(there) = samples.get(spans.neighbours[span][side] as usize) else { continue };
            let difference = (here.height - there.height).abs();
            if difference > step
                && difference > step + max(here.rise[side % 2], there.rise[side % 2])
            {
                spans.neighbours[span][side] = NO_SPAN;
                spans.field.spans[span].set_con(side as u8, None);
            }
        }
    }
}

/// Gives a span with no sample the label of a neighbour, unless it hangs over an edge. That closes
/// the cracks between planks.
fn fill_cracks(grid: &Grid, spans: &Spans, samples: &mut [Sample]) {
    let is_crack = |span: usize, samples: &[Sample]| {
        samples[span].label.is_none() && !spans.neighbours[span].contains(&NO_SPAN)
    };
    let mut waiting =
        VecDeque::from_iter((0..samples.len()).filter(|&span| is_crack(span, samples)));
    while let Some(span) = waiting.pop_front() {
        let source = spans.neighbours_of(span).map(|it| samples[it]).find(|it| it.label.is_some());
        if let Some(source) = source.filter(|_| is_crack(span, samples)) {
            samples[span].label = source.label;
            if (source.height - samples[span].height).abs() <= grid.voxel_height {
                samples[span].height = source.height;
            }
            waiting.extend(spans.neighbours_of(span).filter(|&it| is_crack(it, samples)));
        }
    }
}

fn apply_volumes(grid: &Grid, spans: &Spans, runs: &[Run], samples: &mut [Sample]) {
    let objects = runs.iter().map(|run| run.object);
    let mut volumes = Vec::from_iter(objects.filter(|object| matches!(object.form, Form::Volume)));
    volumes.sort_by_key(|volume| volume.label.rank());
    for volume in volumes {
        let (inverse, cells) = (volume.matrix.inverse(), grid.cells_under(volume.bounds));
        let cells = Rect { min: cells.min - spans.origin, max: cells.max - spans.origin };
        for cell in cells.intersection(spans.outer()).cells() {
            let centre = grid.corner_of(spans.origin + cell) + 0.5 * grid.cell_size;
            for sample in &mut samples[spans.in_cell(cell)] {
                // A box that rests on the ground counts, even if rounding has lifted it a little.
                let is_inside =
                    [0.0, grid.voxel_height, -grid.voxel_height].into_iter().any(|lift| {
                        let point = Vec3::new(centre.x, sample.height + lift, centre.y);
                        inverse.transform_point3(point).abs().cmple(Vec3::splat(0.5)).all()
                    });
                if let Some(label) =
                    sample.label.as_mut().filter(|it| is_inside && it.area.is_some())
                {
                    label.area = volume.label.area;
                }
            }
        }
    }
}

/// Removes the small islands. One that goes on into the border stays, since its size is unknown.
fn remove_islands(grid: &Grid, spans: &mut Spans) {
    let enough = min(grid.settings.min_island / (grid.cell_size * grid.cell_size), 1e9) as usize;
    let mut is_seen = Vec::from_iter(spans.field.areas.iter().map(|area| !area.is_walkable()));
    let mut island = Vec::new();
    for first in 0..is_seen.len() {
        if std::mem::replace(&mut is_seen[first], true) {
            continue;
        }
        island.clear();
        island.push(first);
        let mut next = 0;
        while let Some(&span) = island.get(next) {
            for neighbour in spans.neighbours[span] {
                if neighbour != NO_SPAN
                    && !std::mem::replace(&mut is_seen[neighbour as usize], true)
                {
                    island.push(neighbour as usize);
                }
            }
            next += 1;
        }
        if island.len() < enough && island.iter().all(|&it| spans.inner.contains(spans.cells[it])) {
            island.iter().for_each(|&span| spans.field.areas[span] = AreaType::NOT_WALKABLE);
        }
    }
}
