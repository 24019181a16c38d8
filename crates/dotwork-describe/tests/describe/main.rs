//! Tests of the public API.

mod derive;
mod encoding;
mod hashing;
mod remapping;
mod support;
