//! Does to two worlds and to a naive model what some bytes say, and compares them after each step.
//!
//! The fuzz target `api` has this module too.

mod choices;
mod deferred;
mod excursions;
mod hearing;
mod kinds;
#[path = "../../data/ledger.rs"]
mod ledger;
mod linking;
mod naive;
mod naive_links;
mod question;
mod reacting;
mod relations;
mod steps;

use std::panic::{self, AssertUnwindSafe};

use choices::Choices;
use dotwork_ecs::{Entity, World};
use hearing::{new_world, watched_types};
use kinds::{KINDS, Kind};
use naive::Naive;
pub use steps::STEPS;
use steps::Step;

/// A script starts with a bit for each component type that it uses. Its last bit says whether
/// changes have readers.
pub const HEADER_BYTES: usize = 8;
/// Each step is then a byte that says which it is, and its first choices.
pub const STEP_BYTES: usize = 9;

/// The world that a step works on, and another to move and copy from.
pub struct Trial {
    random: Choices,
    /// The types in use. With few of them, chunks fill up and entities meet.
    kinds: Vec<&'static Kind>,
    is_watched: bool,
    world: World,
    model: Naive,
    other: (World, Naive),
    /// The tokens that exist, and that neither world has.
    leaked: usize,
    /// Those that a panic may have leaked, or left in the change log until its next use.
    doubtful: usize,
}

impl Trial {
    fn new(used: u64) -> Self {
        let kinds = KINDS.iter().enumerate().filter(|(at, _)| used >> at & 1 == 1);
        let any = &KINDS[(used % KINDS.len() as u64) as usize];
        let kinds = kinds.map(|(_, kind)| kind).chain([any]).collect();
        let is_watched = used >> 63 == 1;
        let [(world, model), other] = [(); 2].map(|()| {
            let watched = if is_watched { watched_types() } else { Vec::new() };
            (new_world(is_watched).unwrap(), Naive::watching(watched))
        });
        let (random, leaked) = (Choices::new(0), ledger::live_tokens());
        Self { random, kinds, is_watched, world, model, other, leaked, doubtful: 0 }
    }

    fn swap_worlds(&mut self) {
        std::mem::swap(&mut self.world, &mut self.other.0);
        std::mem::swap(&mut self.model, &mut self.other.1);
    }
}

fn steps_of(script: &[u8]) -> impl Iterator<Item = (Step, Choices)> {
    let (steps, _) = script.get(HEADER_BYTES..).unwrap_or_default().as_chunks::<STEP_BYTES>();
    steps.iter().map(|&[which, given @ ..]| {
        (STEPS[usize::from(which) % STEPS.len()], Choices::new(u64::from_le_bytes(given)))
    })
}

/// Whether the step of this number makes a component panic, which may leak values.
pub fn injects_a_panic(step: u8) -> bool {
    STEPS[usize::from(step) % STEPS.len()].0.contains("panic")
}

/// Gives each world's final entities, in order.
pub fn run(script: &[u8]) -> [Vec<Entity>; 2] {
    let used = script.first_chunk::<HEADER_BYTES>().copied().map_or(0, u64::from_le_bytes);
    let (mut trial, mut other_tokens) = (Trial::new(used), 0);
    for (index, ((name, step), choices)) in steps_of(script).enumerate() {
        trial.random = choices;
        let checked = AssertUnwindSafe(|| {
            step(&mut trial);
            if name.contains("world") {
                other_tokens = trial.other.1.compare(&trial.other.0);
            }
            let tokens = trial.model.compare(&trial.world) + other_tokens + trial.leaked;
            // The old values that a reader has had are dropped only as a frame ends.
            let may_linger = trial.is_watched && name != "frame_of_both_worlds";
            let live = ledger::live_tokens();
            let most = if may_linger { usize::MAX } else { tokens + trial.doubtful };
            assert!((tokens..=most).contains(&live), "{live} values exist, and not {tokens}");
            trial.compare_a_query();
            let (entity, relation) = (trial.entity(), trial.relation());
            trial.model.compare_walks(&trial.world, entity, relation);
        });
        assert!(panic::catch_unwind(checked).is_ok(), "step {index}: {name}");
    }
    let orders = [&trial.world, &trial.other.0].map(|world| world.entities().collect());
    let leaked = trial.leaked..=trial.leaked + trial.doubtful;
    drop(trial);
    assert!(leaked.contains(&ledger::live_tokens()), "a world drops all that it holds");
    orders
}
