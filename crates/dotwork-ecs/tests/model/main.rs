//! Random sequences of operations on two worlds, checked after each step against a naive model.
//!
//! `DOTWORK_SEEDS=2000` runs that many sequences, and `DOTWORK_FIRST_SEED` says where they start.

mod trial;

use dotwork_math::Random;
use trial::{HEADER_BYTES, STEP_BYTES, STEPS, injects_a_panic, run};

const STEPS_PER_SEED: usize = 150;

/// About this share of the steps inject a panic.
fn script(seed: u64, panics: f32) -> Vec<u8> {
    let (mut random, share) = (Random::new(seed, 0, 0), [0.2, 0.4, 1.0][seed as usize % 3]);
    let mut bits = || (0..8).map(|bit| u8::from(random.chance(share)) << bit).sum();
    let mut script = Vec::from(std::array::from_fn::<u8, HEADER_BYTES, _>(|_| bits()));
    script[HEADER_BYTES - 1] = if seed.is_multiple_of(4) { 0 } else { 0x80 };
    for _ in 0..STEPS_PER_SEED {
        let (is_panic, mut byte) = (random.chance(panics), || random.u32() as u8);
        script.extend(
            std::iter::repeat_with(&mut byte).find(|&step| injects_a_panic(step) == is_panic),
        );
        script.extend((1..STEP_BYTES).map(|_| byte()));
    }
    script
}

fn run_seeds(usual_count: u64, panics: f32) {
    let setting = |name, default| {
        std::env::var(name).map_or(default, |text| text.parse().expect("the setting is a number"))
    };
    let first = setting("DOTWORK_FIRST_SEED", 0);
    for seed in first..first + setting("DOTWORK_SEEDS", usual_count) {
        println!("seed {seed}");
        run(&script(seed, panics));
    }
}

#[test]
fn a_world_does_what_the_naive_model_does() {
    run_seeds(15, 0.0);
}

#[test]
fn a_panic_in_any_step_leaves_a_world_that_is_whole_and_can_be_restored() {
    run_seeds(3, 0.4);
}

/// A fuzzer soon tries these, and a seed never does.
#[test]
fn each_step_takes_its_lowest_and_its_highest_choices() {
    for choices in [0, u8::MAX] {
        let mut script = script(2, 0.0)[..HEADER_BYTES + 8 * STEP_BYTES].to_vec();
        for step in 0..STEPS.len() as u8 {
            script.push(step);
            script.extend([choices; STEP_BYTES - 1]);
        }
        run(&script);
    }
}

#[test]
fn qry_07_the_same_operations_give_the_same_handles_in_the_same_order() {
    for seed in [1001, 1002] {
        assert_eq!(run(&script(seed, 0.0)), run(&script(seed, 0.0)));
    }
}
