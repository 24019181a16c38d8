//! Tests of the crate through its public API.

mod models;
#[expect(dead_code, reason = "shared with the tests of baking")]
#[path = "../../../dotwork-bake/tests/bake/support.rs"]
mod support;

use dotwork_gltf as _;
