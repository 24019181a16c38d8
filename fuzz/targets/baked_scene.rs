//! Any bytes, with their checksums made right, load as a scene or are refused with no trace.
#![no_main]

#[path = "../../crates/dotwork-assets/tests/scene/sample.rs"]
mod sample;

use std::sync::LazyLock;

use dotwork::scene::{BakedScene, ComponentTypes, PrefabRef};

static TYPES: LazyLock<ComponentTypes> = LazyLock::new(sample::types);

/// Puts a valid file in the corpus, so that the search starts deep inside the format.
fn seed() {
    let Some(corpus) = std::env::var_os("FUZZ_CORPUS") else { return };
    let world = sample::village();
    let mut scene = BakedScene::new(&world, 1).unwrap();
    scene.add_prefab(PrefabRef::new("orc"), &world, world.entities().next().unwrap()).unwrap();
    std::fs::write(std::path::Path::new(&corpus).join("village.scene"), scene.to_bytes()).unwrap();
}

libfuzzer_sys::fuzz_target!(init: seed(), |bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    sample::reseal(&mut bytes);
    if let Err(error) = sample::load_and_check(bytes, &TYPES) {
        assert!(!error.to_string().is_empty());
    }
});
