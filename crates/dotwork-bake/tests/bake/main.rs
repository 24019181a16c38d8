//! Tests of the crate through its public API.

mod bakers;
mod changes;
mod errors;
mod fields;
mod game;
mod graphics;
mod incremental;
mod large;
mod live;
mod models;
mod objects;
mod output;
mod passes;
mod prefabs;
mod schema;
mod spelling;
mod support;
mod table;
mod transforms;
