//! Keeping the shared index equal to the components, and reporting the entities that it leaves out.

use std::fmt::Write;
use std::mem;

use dotwork_assets::Name;
use dotwork_ecs::{
    ChunkRef, ComponentType, Disabled, Entity, Failure, Lookup, Prefab, ResMut, Result, World,
};
use dotwork_math::Vec3;
use dotwork_transform::LocalToWorld;

use super::{Indexed, Spatial};
use crate::cells::{Ball, Threads, is_valid};
use crate::index::ball_of;
use crate::item::SpatialItem;

/// How many entities one error describes. The rest are only counted.
const MAX_REPORTED: usize = 10;

/// What the index was last built from.
#[derive(Debug, Default)]
pub(super) struct Source {
    /// The slot and the write stamps of each chunk.
    stamps: Vec<(usize, [Option<u64>; 2])>,
    /// An entry for each row of those chunks, which is `None` if the row is switched off.
    given: Vec<Option<SpatialItem<Vec3>>>,
    balls: Vec<Ball>,
    /// The entities with bad values, sorted.
    bad: Vec<Entity>,
    unreported: Vec<SpatialItem<Vec3>>,
}

pub(super) fn refresh(world: &World, Spatial { grid, source }: &mut Spatial) {
    let types @ [indexed, _] =
        [ComponentType::of::<Indexed>(), ComponentType::of::<LocalToWorld>()];
    let hiding = [ComponentType::of::<Disabled>(), ComponentType::of::<Prefab>()];
    let chunks: Vec<ChunkRef<'_>> = (world.archetypes().into_iter())
        .filter(|archetype| types.iter().all(|&needed| archetype.has(needed)))
        .filter(|archetype| !hiding.iter().any(|&tag| archetype.has(tag)))
        .flat_map(|archetype| (0..).map_while(move |number| archetype.chunk(number)))
        .collect();
    let stamps = chunks.iter().map(|chunk| (chunk.slot(), types.map(|of| chunk.write_stamp(of))));
    if stamps.clone().eq(source.stamps.iter().copied()) {
        return;
    }
    source.stamps.clear();
    source.stamps.extend(stamps);

    let rows = chunks.iter().map(|chunk| chunk.entities().len()).sum();
    source.given.resize(rows, None);
    source.balls.resize(rows, Ball::NAN);
    let (mut given, mut balls, mut enabled_rows) =
        (&mut source.given[..], &mut source.balls[..], 0);
    let pieces = chunks.iter().filter_map(|chunk| {
        let (entities, enabled) = (chunk.entities(), chunk.enabled_rows(indexed)?);
        let columns = (entities, chunk.get::<Indexed>()?, chunk.get::<LocalToWorld>()?, enabled);
        enabled_rows += enabled.len();
        Some((
            columns,
            given.split_off_mut(..entities.len())?,
            balls.split_off_mut(..entities.len())?,
        ))
    });
    let threads = Threads(Some(world.pool())).for_items(rows);
    threads.for_each(pieces.collect::<Vec<_>>().into_iter(), |(columns, given, balls)| {
        let (entities, settings, places, enabled) = columns;
        for (row, (given, ball)) in given.iter_mut().zip(balls).enumerate() {
            let (Indexed { radius, layers }, position) = (settings[row], places[row].position());
            let item = SpatialItem { position, radius, layers, value: entities[row] };
            *given = enabled.contains(row).then_some(item);
            *ball = ball_of(given);
        }
    });
    grid.fill(threads, &source.balls, &source.given);

    let known = mem::take(&mut source.bad);
    if grid.len() < enabled_rows {
        let all = source.given.iter().zip(&source.balls);
        for item in all.filter_map(|(&item, &ball)| item.filter(|_| !is_valid(ball))) {
            source.bad.push(item.value);
            source.unreported.extend(known.binary_search(&item.value).is_err().then_some(item));
        }
        source.bad.sort();
    }
}

/// Reports an entity once when its values become bad. A `ResMut` causes no rebuild.
pub(super) fn report_bad_values(mut spatial: ResMut<Spatial>, names: Lookup<&Name>) -> Result {
    let (bad, mut message) = (mem::take(&mut spatial.source.unreported), String::new());
    for &SpatialItem { position, radius, value: entity, .. } in bad.iter().take(MAX_REPORTED) {
        let name = names.try_get(entity).map(|name| format!(" ({:?})", name.as_str()));
        let why = match position.is_finite() {
            true => format!("`Indexed.radius` is {radius}, but must be a finite number from 0 up"),
            false => format!("its position is {position}, but must be finite"),
        };
        let name = name.unwrap_or_default();
        _ = writeln!(message, "the spatial index leaves out entity {entity}{name}: {why}");
    }
    if bad.len() > MAX_REPORTED {
        _ = write!(message, "and {} more", bad.len() - MAX_REPORTED);
    }
    if bad.is_empty() { Ok(()) } else { Err(Failure::new(message.trim_end())) }
}
