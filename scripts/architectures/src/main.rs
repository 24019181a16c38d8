//! Prints hashes that must be the same on every CPU, one to a line.
//!
//! `scripts/slow-checks architectures` builds this for each target and compares what it prints. Its
//! one argument is a SIMD level. With `--levels` it lists those that this CPU has.

mod console;
mod functions;
mod simulations;

use dotwork::math::{Simd, SimdLevel};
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
        SimdLevel::ALL.into_iter().filter(|level| level.is_supported()).for_each(console::print);
        return Ok(());
    }
    let simd = Simd::exactly(argument.parse()?)?;
    for (name, hash) in simulations::hashes(simd)?.into_iter().chain(functions::hashes(simd)) {
        console::print(format_args!("{name:<16}{hash:016x}"));
    }
    Ok(())
}
