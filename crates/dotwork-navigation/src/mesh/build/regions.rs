//! Grouping the walkable spans into regions, each of one area type, that can be outlined.
//!
//! The watershed makes well-shaped regions, but may leave out thin strips, or make a region that has
//! a hole or winds over itself. rerecast 0.5 would cover such a hole with polygons. Those regions
//! are divided again by rows, which can cause none of these faults.

use std::collections::BTreeSet;

use rerecast::RegionId;

use super::grid::Grid;
use super::voxels::{NO_SPAN, Spans};

/// A region of fewer cells is merged into a neighbour.
const MERGED_BELOW: u16 = 400;
/// rerecast counts regions in 15 bits, and doubles the count to make room for contours.
const MAX_REGIONS: u16 = 16_000;

pub(super) fn partition(grid: &Grid, spans: &mut Spans) -> Result<(), String> {
    spans.field.build_distance_field();
    let built = spans.field.build_regions(grid.border() as u16, 0, MERGED_BELOW);
    built.map_err(|error| error.to_string())?;
    let mut faulty = BTreeSet::from([RegionId::NONE]);
    for cell in spans.inner.cells() {
        let column = &spans.field.spans[spans.in_cell(cell)];
        for (at, span) in column.iter().enumerate().skip(1) {
            faulty.extend(column[..at].iter().map(|it| it.region).find(|&it| it == span.region));
        }
    }
    divide_by_rows(spans, |region| faulty.contains(&region))
}

/// Spans that follow one another along X, in one old region.
struct Stretch {
    /// The new region of the stretch that it touches in the row before, if there is exactly one.
    before: Option<RegionId>,
    /// How many of its spans touch a stretch in the row before.
    contacts: usize,
}

/// Divides the chosen regions into ones that have a single stretch in each row.
pub(super) fn divide_by_rows(
    spans: &mut Spans,
    is_chosen: impl Fn(RegionId) -> bool,
) -> Result<(), String> {
    let old = Vec::from_iter(spans.field.spans.iter().map(|span| span.region));
    let is_wanted = |&span: &usize| {
        spans.is_walkable(span)
            && !old[span].contains(RegionId::BORDER_REGION)
            && is_chosen(old[span])
    };
    let chosen = Vec::from_iter((0..old.len()).filter(is_wanted));
    let mut stretch_of = vec![0; if chosen.is_empty() { 0 } else { old.len() }];
    for row in chosen.chunk_by(|&a, &b| spans.cells[a].y == spans.cells[b].y) {
        let (mut stretches, mut touched) = (Vec::<Stretch>::new(), Vec::new());
        for &span in row {
            let alike = |side: usize| {
                let other = spans.neighbours[span][side];
                let kind = |it: usize| (old[it], spans.field.areas[it]);
                (other != NO_SPAN && kind(other as usize) == kind(span)).then_some(other as usize)
            };
            stretch_of[span] = alike(0).map_or(stretches.len(), |left| stretch_of[left]);
            if stretch_of[span] == stretches.len() {
                stretches.push(Stretch { before: None, contacts: 0 });
            }
            if let Some(region) = alike(3).map(|it| spans.field.spans[it].region) {
                let Stretch { before, contacts } = &mut stretches[stretch_of[span]];
                *before = (*contacts == 0 || *before == Some(region)).then_some(region);
                *contacts += 1;
                touched.push(region);
            }
        }
        let mut regions = Vec::new();
        for Stretch { before, contacts } in stretches {
            let is_alone =
                |region: &RegionId| touched.iter().filter(|&it| it == region).count() == contacts;
            regions.push(before.filter(is_alone).unwrap_or_else(|| {
                spans.field.max_region = spans.field.max_region.bits().saturating_add(1).into();
                spans.field.max_region
            }));
        }
        row.iter().for_each(|&span| spans.field.spans[span].region = regions[stretch_of[span]]);
    }
    if spans.field.max_region.bits() > MAX_REGIONS {
        return Err(format!("the ground falls into more than {MAX_REGIONS} parts"));
    }
    absorb_single_spans(spans);
    Ok(())
}

/// rerecast outlines no region of a single span, which would leave a hole. So that span goes to a
/// neighbour.
fn absorb_single_spans(spans: &mut Spans) {
    let is_inner =
        |region: RegionId| region != RegionId::NONE && !region.contains(RegionId::BORDER_REGION);
    for span in 0..spans.cells.len() {
        let region_of = |it: usize| spans.field.spans[it].region;
        if !is_inner(region_of(span))
            || spans.neighbours_of(span).any(|it| region_of(it) == region_of(span))
        {
            continue;
        }
        let others = spans.neighbours_of(span).filter(|&it| is_inner(region_of(it)));
        if let Some(other) =
            others.min_by_key(|&it| spans.field.areas[it] != spans.field.areas[span])
        {
            spans.field.spans[span].region = region_of(other);
            spans.field.areas[span] = spans.field.areas[other];
        }
    }
}
