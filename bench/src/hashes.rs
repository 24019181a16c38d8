//! The state hash of a world that has just changed.

use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*, data};
use dotwork::ecs::CHUNK_ROWS;
use dotwork::prelude::*;

use crate::components::*;

pub const CONTENDERS: Contenders =
    &[(Hash1m, Plain, |setup| hash(setup, 1)), (HashDelta1m, Plain, |setup| hash(setup, 100))];

const DESCRIBED: &str = "the components are described";

/// A world, with an entity to replace in one chunk of every so many.
struct Changing {
    world: World,
    replaced: Vec<(Entity, Parts)>,
    hashes: Vec<u64>,
}

impl Changing {
    fn new(setup: Setup, every: usize) -> Self {
        let (world, entities) = world_of(setup, bodies(setup));
        let rows = (0..setup.entities).step_by(CHUNK_ROWS * every);
        let replaced = rows.map(|row| (entities[row], parts(data::body(row)))).collect();
        Self { world, replaced, hashes: Vec::new() }
    }

    /// Changes all the columns of those chunks, and their handles.
    fn change(&mut self) {
        for (entity, parts) in &mut self.replaced {
            assert!(self.world.despawn(*entity));
            *entity = self.world.spawn(*parts);
        }
    }
}

fn hash(setup: Setup, every: usize) -> Contender {
    Contender::prepared(
        Changing::new(setup, every),
        Changing::change,
        |changing, _| changing.hashes.push(changing.world.state_hash().expect(DESCRIBED)),
        move |Changing { world, hashes, .. }, check| {
            report(world, check);
            check.require(
                hashes.windows(2).all(|pair| pair[0] != pair[1]),
                "the hash missed a change",
            );
            // A twin that was never hashed has kept nothing that could be out of date.
            let mut twin = Changing::new(setup, every);
            hashes.iter().for_each(|_| twin.change());
            let wanted = twin.world.state_hash().expect(DESCRIBED);
            check.require(hashes.last().is_none_or(|&last| last == wanted), "the hash is stale");
        },
    )
}
