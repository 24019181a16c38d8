//! Links the samples and the specimens, for `scripts/kernels/check` to read their machine code.

#![forbid(unsafe_code)]

mod specimens;

use std::hint::black_box;

use dotwork::prelude::*;

fn main() -> Result {
    black_box(dotwork_samples::SAMPLES);
    black_box(App::run as fn(App) -> Result);
    specimens::add_to(&mut World::new())
}
