//! Checks that a long run holds its memory flat, and that a huge world works.
//!
//! `cargo run --release -p dotwork-soak -- [FRAMES [ENTITIES]]`, by default a million and ten million.

mod game;
mod heap;
mod huge_world;
mod long_run;

use dotwork::ecs::{Failure, Result};

fn main() -> Result {
    let mut numbers = std::env::args().skip(1).map(|text| text.parse::<u32>());
    let frames = numbers.next().unwrap_or(Ok(1_000_000))?;
    let entities = numbers.next().unwrap_or(Ok(10_000_000))?;
    require(frames >= 2000 && entities >= 10_000, "give at least 2000 frames and 10000 entities")?;
    long_run::check(frames.into())?;
    huge_world::check(entities)
}

fn require(holds: bool, fault: impl std::fmt::Display) -> Result {
    if holds { Ok(()) } else { Err(Failure::new(fault)) }
}
