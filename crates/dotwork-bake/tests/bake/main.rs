//! Tests of the crate through its public API.

mod bakers;
mod changes;
#[path = "../../../dotwork-assets/tests/scene/confined.rs"]
mod confined;
mod disk;
mod editing;
mod editor;
mod errors;
mod fields;
mod game;
mod graphics;
mod incremental;
mod kept;
mod large;
mod limits;
mod live;
mod models;
mod objects;
mod output;
mod panics;
mod passes;
mod prefabs;
mod saving;
mod schema;
mod source_values;
mod spelling;
mod support;
mod table;
mod transforms;
