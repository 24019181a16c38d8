//! Dividing the agents of a spatial index into batches, and finding the neighbours of each batch.

use dotwork_math::{Random, Vec2, simd};
use dotwork_spatial::{SpatialGrid, SpatialItem};

use super::avoid::{Batch, LANES};
use super::gatherings::Gatherings;
use super::walker::{Reaction, Walker};

/// How many consecutive slots of the index one call of the job deals with.
pub(super) const BLOCK: usize = 64;
/// The most neighbours that a batch meets. A packed crowd needs about half as many.
const MAX_NEIGHBOURS: usize = 192;
/// How many it meets instead, as a sample, if there are more.
const SAMPLED_NEIGHBOURS: usize = 48;

type Grid = SpatialGrid<Vec2, Walker>;
type Item = SpatialItem<Vec2, Walker>;

/// Finds the reaction of each agent in a block of slots whose turn it is, and counts those that have settled.
#[simd]
pub(super) fn react(
    grid: &Grid,
    block: usize,
    dt: f32,
    step: u32,
    reactions: &mut [Reaction; BLOCK],
    gatherings: &mut Gatherings,
) {
    let items = &grid.items()[block * BLOCK..grid.len().min((block + 1) * BLOCK)];
    for item in items.iter().filter(|item| item.value.is_settled & item.value.is_queued) {
        gatherings.add(item.value.end, item.radius);
    }
    let (mut next, mut neighbours) = (0, [&items[0]; MAX_NEIGHBOURS]);
    while next < items.len() {
        let (mut batch, mut members, mut count) = (Batch::default(), [0; LANES], 0);
        // The box around the members, and the one around all that they can see.
        let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
        let (mut seen_low, mut seen_high) = (low, high);
        while let Some(item) = items.get(next).filter(|_| count < LANES) {
            if item.value.steps > 0 {
                let (sight, heading) = (item.value.sight(item.radius), item.value.heading);
                let range = item.radius + sight;
                (low, high) = (low.min(item.position), high.max(item.position));
                // Consecutive slots are far apart at the end of a row, and across a gap in the crowd.
                let size = high - low + range;
                if size.x * size.y > 36.0 * range * range {
                    break;
                }
                // Behind an agent, only those that it nearly touches matter.
                let unseen = heading * heading.abs() * (sight - item.radius);
                seen_low = seen_low.min(item.position - range + unseen.max(Vec2::ZERO));
                seen_high = seen_high.max(item.position + range + unseen.min(Vec2::ZERO));
                batch.set(count, item.position, item.radius, &item.value, dt);
                members[count] = next;
                count += 1;
            }
            next += 1;
        }
        if count == 0 {
            return;
        }

        let key = (block * BLOCK + next) as u64;
        let found = find(grid, seen_low, seen_high, &mut neighbours).unwrap_or_else(|| {
            sample(grid, seen_low, seen_high, Random::new(1, key, step.into()), &mut neighbours)
        });
        for neighbour in &neighbours[..found] {
            batch.meet(neighbour.position, neighbour.radius, &neighbour.value);
        }
        for (lane, &member) in members[..count].iter().enumerate() {
            let random =
                || Random::new(2, (block * BLOCK + member) as u64, step.into()).in_circle();
            reactions[member] = batch.react(lane, &items[member].value, dt, random);
        }
    }
}

/// Lists the agents that touch a box, and says how many they are, unless they are too many.
#[simd]
fn find<'a>(grid: &'a Grid, low: Vec2, high: Vec2, list: &mut [&'a Item]) -> Option<usize> {
    let mut found = 0;
    for item in grid.within_box(low, high) {
        *list.get_mut(found)? = item;
        found += 1;
    }
    Some(found)
}

/// Lists an even sample of the agents near a box. That bounds the work in a heap, and still pushes
/// each agent towards where there are fewer.
#[cold]
fn sample<'a>(
    grid: &'a Grid,
    low: Vec2,
    high: Vec2,
    mut random: Random,
    list: &mut [&'a Item],
) -> usize {
    let mut total = 0;
    grid.for_each_run(low, high, |run| total += run.len());
    let stride = total.div_ceil(SAMPLED_NEIGHBOURS).max(1);
    let (mut skip, mut found) = (random.range(0..stride as u32) as usize, 0);
    grid.for_each_run(low, high, |run| {
        while skip < run.len() {
            list[found] = &grid.items()[run.start + skip];
            (skip, found) = (skip + stride, found + 1);
        }
        skip -= run.len();
    });
    found
}
