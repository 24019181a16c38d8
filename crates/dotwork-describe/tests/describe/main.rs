//! Tests of the public API.

mod blobs;
mod derive;
mod encoding;
mod hashing;
mod migration;
mod remapping;
mod support;
mod values;
