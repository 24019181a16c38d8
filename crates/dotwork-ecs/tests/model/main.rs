//! Random sequences of operations on two worlds, checked after each step against a naive model.
//!
//! `DOTWORK_SEEDS=2000` runs that many sequences, and `DOTWORK_FIRST_SEED` says where they start.

mod excursions;
mod kinds;
#[path = "../data/ledger.rs"]
mod ledger;
mod naive;
mod question;
mod steps;

use std::panic::{self, AssertUnwindSafe};

use dotwork_ecs::World;
use dotwork_math::Random;

use kinds::{KINDS, Kind};
use naive::Naive;
use steps::STEPS;

const STEPS_PER_SEED: usize = 150;

/// The world that a step works on, and another to move and copy from.
struct Trial {
    random: Random,
    /// The types in use. With few of them, chunks fill up and entities meet.
    kinds: Vec<&'static Kind>,
    world: World,
    model: Naive,
    other: (World, Naive),
}

impl Trial {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed, 0, 0);
        let share = [0.2, 0.4, 1.0][seed as usize % 3];
        let mut kinds: Vec<_> = KINDS.iter().filter(|_| random.chance(share)).collect();
        kinds.push(&KINDS[random.range(0..KINDS.len())]);
        let (world, model, other) = Default::default();
        Self { random, kinds, world, model, other }
    }

    fn swap_worlds(&mut self) {
        std::mem::swap(&mut self.world, &mut self.other.0);
        std::mem::swap(&mut self.model, &mut self.other.1);
    }
}

/// Gives each world's final entities, in order.
fn run(seed: u64) -> [Vec<dotwork_ecs::Entity>; 2] {
    let (mut trial, mut other_tokens) = (Trial::new(seed), 0);
    for index in 0..STEPS_PER_SEED {
        let (name, step) = STEPS[trial.random.range(0..STEPS.len())];
        let checked = AssertUnwindSafe(|| {
            step(&mut trial);
            if name.contains("world") {
                other_tokens = trial.other.1.compare(&trial.other.0);
            }
            let tokens = trial.model.compare(&trial.world);
            assert_eq!(ledger::live_tokens(), tokens + other_tokens, "each value is dropped once");
            trial.compare_a_query();
        });
        assert!(panic::catch_unwind(checked).is_ok(), "seed {seed}, step {index}: {name}");
    }
    let orders = [&trial.world, &trial.other.0].map(|world| world.entities().collect());
    drop(trial);
    assert_eq!(ledger::live_tokens(), 0, "seed {seed}: a world drops all that it holds");
    orders
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("the setting is a number"))
}

#[test]
fn a_world_does_what_the_naive_model_does() {
    let first = setting("DOTWORK_FIRST_SEED", 0);
    for seed in first..first + setting("DOTWORK_SEEDS", 18) {
        run(seed);
    }
}

#[test]
fn qry_07_the_same_operations_give_the_same_handles_in_the_same_order() {
    for seed in [1001, 1002] {
        assert_eq!(run(seed), run(seed));
    }
}
