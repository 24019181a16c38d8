//! Any bytes are read as a scene file, a prefab or a model, or are refused with a message.
//!
//! All files are in memory, so that no input can name one on disk.
#![no_main]

use std::sync::LazyLock;

use dotwork::bake::{AssetPath, Authoring, Baking, EmbeddedPrefab, ObjectRef, SceneSource};
use dotwork::prelude::{Bake, Baker, Result, StreamedPrefab, Vec3};

/// A field of each kind that the reader knows.
#[derive(Authoring)]
struct Spawner {
    prefab: Option<EmbeddedPrefab>,
    later: Option<StreamedPrefab>,
    target: Option<ObjectRef>,
    sound: Option<AssetPath>,
    #[authoring(default, range = 0..=9)]
    count: u8,
    #[authoring(default)]
    points: Vec<Vec3>,
}

impl Bake for Spawner {
    fn bake(&self, _: &mut Baker) -> Result {
        Ok(())
    }
}

static BAKING: LazyLock<Baking> = LazyLock::new(|| Baking::new().authoring::<Spawner>());

const PREFAB: &[u8] = include_bytes!("../seeds/scene_reader/orc.toml");
const MODEL: &[u8] = include_bytes!("../seeds/scene_reader/shard.gltf");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = match bytes {
        [b'g', b'l', b'T', b'F', ..] => "level.glb",
        [b'{', ..] => "level.gltf",
        _ => "level.toml",
    };
    let source = SceneSource::file(name)
        .with_file(name, bytes)
        .with_file("orc.toml", PREFAB)
        .with_file("same.toml", bytes)
        .with_file("shard.gltf", MODEL);
    match BAKING.read(&source) {
        Ok(scene) => (0..scene.objects().len().min(64)).for_each(|at| drop(scene.path(at))),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
