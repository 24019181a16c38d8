//! Authoring types and helpers that the tests share.

use std::path::PathBuf;

use dotwork_bake::{
    AssetPath, Authoring, AuthoringScene, EmbeddedPrefab, Object, ObjectRef, ReadError, Registry,
    StreamedPrefab,
};
use dotwork_math::Vec3;

/// Spins an object about Y.
#[derive(Authoring, Debug, PartialEq)]
pub struct RotationSpeed {
    /// How fast it turns.
    pub degrees_per_second: f32,
}

#[derive(Authoring, Debug, PartialEq)]
pub struct RedTag;

#[derive(Authoring, Debug, PartialEq)]
pub enum Mode {
    Serial,
    Parallel,
}

#[derive(Authoring, Debug, PartialEq)]
pub struct Spawner {
    pub prefab: EmbeddedPrefab,
    pub target: Option<ObjectRef>,
    #[authoring(default = Mode::Serial)]
    pub mode: Mode,
}

#[derive(Authoring, Debug, PartialEq)]
pub struct Path {
    pub points: Vec<Vec3>,
}

#[derive(Authoring, Debug, PartialEq)]
pub struct Follow {
    pub target: ObjectRef,
}

#[derive(Authoring, Debug, PartialEq)]
pub struct Health {
    #[authoring(default = 100, range = 1..=1000)]
    pub max: u32,
    #[authoring(default, range = 0.0..1.0)]
    pub armor: f32,
    #[authoring(default, hidden)]
    pub regenerates: bool,
}

#[derive(Authoring, Debug, PartialEq)]
pub enum Collider {
    /// No collisions.
    NoShape,
    Sphere(#[authoring(range = 0.0..)] f32),
    Capsule {
        radius: f32,
        #[authoring(default = 2.0)]
        height: f32,
    },
}

#[derive(Authoring, Debug, PartialEq)]
pub struct Files {
    pub sound: Option<AssetPath>,
    pub next: Option<StreamedPrefab>,
}

#[derive(Authoring, Debug, PartialEq)]
pub struct Tree {
    #[authoring(default)]
    pub branches: Vec<Tree>,
}

pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.register::<RotationSpeed>().unwrap();
    registry.register::<RedTag>().unwrap();
    registry.register::<Spawner>().unwrap();
    registry.register::<Path>().unwrap();
    registry.register::<Follow>().unwrap();
    registry.register::<Health>().unwrap();
    registry.register::<Collider>().unwrap();
    registry.register::<Files>().unwrap();
    registry.register::<Tree>().unwrap();
    registry
}

/// The text of a scene with these objects, each given as its name and its other lines.
pub fn objects(list: &[(&str, &str)]) -> String {
    list.iter().map(|(name, rest)| format!("[[object]]\nname = \"{name}\"\n{rest}\n")).collect()
}

pub fn parse(text: &str) -> Result<AuthoringScene, ReadError> {
    AuthoringScene::parse(text, "scene.toml", &registry())
}

pub fn paths(scene: &AuthoringScene) -> Vec<String> {
    (0..scene.objects().len()).map(|index| scene.path(index)).collect()
}

pub fn at<'s>(scene: &'s AuthoringScene, path: &str) -> &'s Object {
    let paths = paths(scene);
    let index = paths.iter().position(|other| other == path);
    &scene.objects()[index.unwrap_or_else(|| panic!("no {path} in {paths:?}"))]
}

/// The path of the object that the `Follow` at `path` refers to.
pub fn followed(scene: &AuthoringScene, path: &str) -> String {
    let target = at(scene, path).get::<Follow>().unwrap().target;
    scene.path(scene.index_of(target.id()).unwrap())
}

/// Checks that there is exactly one error, and that it holds each of `parts`.
#[track_caller]
pub fn assert_error(result: Result<AuthoringScene, ReadError>, parts: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.problems().len(), 1, "{error}");
    for part in parts {
        assert!(error.to_string().contains(part), "no {part:?} in:\n{error}");
    }
}

/// A temporary folder of scene files.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Result<AuthoringScene, ReadError> {
        AuthoringScene::read(self.path(name), &registry())
    }

    /// Writes these objects as `scene.toml`, and reads it.
    pub fn scene(&self, list: &[(&str, &str)]) -> Result<AuthoringScene, ReadError> {
        self.write("scene.toml", objects(list)).read("scene.toml")
    }
}

/// A seeded stream of numbers below `limit`.
pub fn random(state: &mut u64, limit: usize) -> usize {
    *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    (*state >> 33) as usize % limit
}
