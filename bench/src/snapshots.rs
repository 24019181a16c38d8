//! Taking and restoring a snapshot.

use std::hint::black_box;

use bench_harness::{Contender, Library, Roster, Setup, Style, Workload, data};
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

/// An array, and the memory that it is copied to.
struct Saved<T> {
    live: Vec<T>,
    copy: Vec<T>,
}

impl<T: Copy> Saved<T> {
    fn new(values: impl Iterator<Item = T>) -> Self {
        let live: Vec<T> = values.collect();
        Self { copy: live.clone(), live }
    }

    fn transfer(&mut self, is_restore: bool) {
        let Self { live, copy } = black_box(self);
        if is_restore { live.copy_from_slice(copy) } else { copy.copy_from_slice(live) }
    }
}

fn copy(setup: Setup) -> Contender {
    // A handle and a slot of the entity table are 8 bytes each.
    let records = Saved::new((0..setup.entities as u64).map(|index| [index; 2]));
    Contender::new(
        (Saved::new(bodies(setup)), records),
        |(bodies, records), _| {
            for is_restore in [false, true] {
                bodies.transfer(is_restore);
                records.transfer(is_restore);
            }
        },
        |(bodies, _), check| {
            for (position, velocity, rotation) in &bodies.live {
                check.body(body(position, velocity, rotation), &[]);
            }
        },
    )
}
