//! Prints hashes that must be the same on every CPU, one to a line.
//!
//! `scripts/slow-checks architectures` builds this for each target and compares what it prints. Its
//! one argument is a SIMD level. With `--levels` it lists those that this CPU has.

#[path = "../../../crates/dotwork-math/tests/math/checksums.rs"]
mod checksums;
mod console;
mod simulations;

use dotwork::math::{self, Simd, SimdLevel};
use dotwork::prelude::*;

fn main() -> std::process::ExitCode {
    console::show_panics();
    match run(std::env::args().nth(1).as_deref().unwrap_or("baseline")) {
        Ok(()) => std::process::ExitCode::SUCCESS,
        Err(error) => {
            console::print(format_args!("error: {error}"));
            std::process::ExitCode::FAILURE
        }
    }
}

fn run(argument: &str) -> Result {
    if argument == "--levels" {
        SimdLevel::all().filter(|level| level.is_supported()).for_each(console::print);
        return Ok(());
    }
    let simd = Simd::exactly(argument.parse()?)?;
    for (name, hash) in simulations::hashes(simd)? {
        console::print(format_args!("{name:<16}{hash:016x}"));
    }
    for (name, _, checksum) in checksums::checksums(simd, &checksums::inputs(33_000)) {
        console::print(format_args!("{name:<16}{checksum:08x}"));
    }
    Ok(())
}
