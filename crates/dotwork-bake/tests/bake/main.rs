//! Tests of the crate through its public API.

mod changes;
mod errors;
mod fields;
mod large;
mod models;
mod objects;
mod prefabs;
mod schema;
mod spelling;
mod support;
