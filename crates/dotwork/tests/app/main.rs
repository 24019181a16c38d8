//! `App`, with no command line.

mod failures;
mod frames;
