//! Taking and restoring a snapshot.

use std::hint::black_box;

use bench_harness::data::{self, Body};
use bench_harness::{Column, Contender, Library, Roster, Setup, Style, Workload};
use dotwork::ecs::CHUNK_ROWS;
use dotwork::prelude::*;

use crate::components::*;

pub fn register(roster: &mut Roster) {
    for (workload, every) in [(Workload::Snapshot1m, 1), (Workload::SnapshotDelta1m, 100)] {
        roster.add(workload, Library::Dotwork, Style::Plain, move |setup| snapshot(setup, every));
    }
    roster.add(Workload::Snapshot1m, Library::Limit, Style::Tuned, copy);
}

/// Replaces an entity in one chunk of `every`, before the take and again before the restore. Both
/// must then copy that chunk's columns, its handles and its page of the entity table.
fn snapshot(setup: Setup, every: usize) -> Contender {
    let (world, entities) = world_of(setup, bodies(setup));
    let rows = (0..setup.entities).step_by(CHUNK_ROWS * every);
    let mut replaced: Vec<_> = rows.map(|row| (entities[row], parts(data::body(row)))).collect();
    let (mut snapshot, wrong) = (Snapshot::new(), parts(data::template()));
    let step = move |world: &mut World, _| {
        for (entity, parts) in &mut replaced {
            assert!(world.despawn(*entity), "the restore brought it back");
            *entity = world.spawn(*parts);
        }
        world.snapshot_into(&mut snapshot).expect("the components are `Copy`");
        for &(entity, _) in &replaced {
            world.despawn(entity);
            world.spawn(wrong);
        }
        world.restore(&snapshot).expect("it is this world's");
    };
    Contender::new(world, step, report)
}

/// A row is a body's floats, and four more words for its handle and its slot of the entity table.
fn copy(setup: Setup) -> Contender {
    let row = |body: Body| std::array::from_fn(|at| *body.floats().get(at).unwrap_or(&1.0));
    let live: Column<[f32; 14]> = data::bodies(setup.entities).map(row).collect();
    let mut saved = Column::zeroed(setup.entities);
    Contender::new(
        live,
        move |live, _| {
            saved.copy_from_slice(black_box(live));
            live.copy_from_slice(black_box(&saved));
        },
        |live, check| live.iter().for_each(|row| check.next_row(&row[..10])),
    )
}
