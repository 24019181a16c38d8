//! `App`, with no command line.

mod cameras;
mod failures;
mod frames;
mod input;
