//! Tests of the public API.

mod blobs;
mod derive;
mod digests;
mod encoding;
mod hand_written;
mod hashing;
mod migration;
mod notes;
mod odd_types;
mod remapping;
mod support;
mod values;
