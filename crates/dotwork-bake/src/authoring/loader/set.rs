//! The loaders of a registry, and which of them reads a file.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use dotwork_ecs::sorting;

use super::{AssetLoader, LoadContext};
use crate::authoring::fingerprint::Digest;

/// What [`default_loader!`](super::default_loader) submits.
#[derive(Debug)]
pub struct DefaultLoader {
    /// Orders the default loaders, since the order of linking may differ between builds.
    pub name: &'static str,
    /// Makes the loader.
    pub make: fn() -> Arc<dyn AssetLoader>,
}

inventory::collect!(DefaultLoader);

/// Of two loaders with one extension, the later reads the file.
#[derive(Clone)]
pub(crate) struct Loaders(Vec<Arc<dyn AssetLoader>>);

impl Loaders {
    /// The default loaders.
    pub(crate) fn new() -> Self {
        let mut defaults: Vec<_> = inventory::iter::<DefaultLoader>.into_iter().collect();
        sorting::sort_by(&mut defaults, |a, b| a.name.cmp(b.name));
        let mut loaders = Self(vec![Arc::new(MissingGltf)]);
        defaults.into_iter().for_each(|default| loaders.add((default.make)()));
        loaders
    }

    pub(crate) fn add(&mut self, loader: Arc<dyn AssetLoader>) {
        self.0.push(loader);
    }

    /// The loader of a file's extension. Scene files have none, whatever a loader claims.
    pub(crate) fn for_path(&self, path: &Path) -> Option<&Arc<dyn AssetLoader>> {
        let extension = path.extension().filter(|_| !is_scene_file(path))?;
        let is_same = |own: &&str| extension.eq_ignore_ascii_case(own);
        self.0.iter().rfind(|loader| loader.extensions().iter().any(is_same))
    }

    /// The loader of a file's extension, or else one that recognizes its contents.
    pub(crate) fn for_file(&self, path: &Path, bytes: &[u8]) -> Option<Arc<dyn AssetLoader>> {
        let by_contents = || self.0.iter().rfind(|loader| loader.recognizes(bytes));
        self.for_path(path).or_else(by_contents).cloned()
    }

    /// Whether a file is named like a scene file or like a file of some loader.
    pub(crate) fn is_source(&self, path: &Path) -> bool {
        is_scene_file(path) || self.for_path(path).is_some()
    }

    /// Such as "a .gltf or .glb file". The extensions in `others` come first.
    pub(crate) fn describe(&self, others: &[&'static str]) -> String {
        let mut all = others.to_vec();
        for extension in self.0.iter().flat_map(|loader| loader.extensions()) {
            if !all.contains(extension) {
                all.push(extension);
            }
        }
        let last = all.pop().unwrap_or_default();
        format!("a .{} or .{last} file", all.join(", ."))
    }

    /// Adds the versions that have been raised. A loader at version 0 adds nothing, so that a
    /// scene is not stale in a program that only lacks one of the loaders.
    pub(crate) fn digest(&self, digest: &mut Digest) {
        for loader in self.0.iter().filter(|loader| loader.version() != 0) {
            digest.text(&loader.extensions().join(".")).count(loader.version() as usize);
        }
    }
}

impl fmt::Debug for Loaders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|loader| loader.extensions())).finish()
    }
}

pub(crate) fn is_scene_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Says which feature reads glTF, in a program that lacks it.
struct MissingGltf;

impl AssetLoader for MissingGltf {
    fn extensions(&self) -> &[&'static str] {
        &["gltf", "glb"]
    }

    fn load(&self, _: Vec<u8>, context: &mut LoadContext<'_>) -> Option<()> {
        let message = "this program was built without the reader of glTF models";
        context.error(context.place(), message, Some("turn on dotwork's feature `gltf`".to_owned()))
    }
}
