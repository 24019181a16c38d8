//! Tests of the crate through its public API.

#[expect(dead_code, reason = "shared with other crates' tests")]
#[path = "../../../dotwork-assets/tests/scene/confined.rs"]
mod confined;
mod disk;
mod editing;
mod editor;
#[expect(dead_code, reason = "shared with the tests of baking")]
#[path = "../../../dotwork-bake/tests/bake/game.rs"]
mod game;
mod live;
mod saving;
mod scene_changes;
mod source_values;
#[expect(dead_code, reason = "shared with the tests of baking")]
#[path = "../../../dotwork-bake/tests/bake/support.rs"]
mod support;

use dotwork_gltf as _;
