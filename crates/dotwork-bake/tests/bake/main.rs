//! Tests of the crate through its public API.

mod bakers;
mod changes;
#[allow(dead_code, reason = "only the limit on memory is used here")]
#[path = "../../../dotwork-assets/tests/scene/confined.rs"]
mod confined;
mod errors;
mod fields;
mod game;
mod graphics;
mod incremental;
mod kept;
mod large;
mod limits;
mod loaders;
mod objects;
mod output;
mod panics;
mod passes;
mod prefabs;
mod schema;
mod spelling;
mod support;
mod table;
mod transforms;

use dotwork_gltf as _;
