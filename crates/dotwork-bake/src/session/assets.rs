//! The files that bakers have read, and the blobs and chunk values that they have built.

use std::sync::Arc;

use dotwork_assets::BlobStore;
use dotwork_ecs::sorting;
use foldhash::HashMap;

use super::chunk_values::ChunkValues;
use super::records::{CountedPairs, Slot};
use crate::authoring::field::references::AssetPath;
use crate::authoring::files;
use crate::authoring::files::SourceFile;
use crate::authoring::fingerprint::Fingerprint;
use crate::authoring::source::SceneSource;

type Contents = Result<Arc<[u8]>, String>;

#[derive(Default)]
pub(crate) struct Assets {
    pub(crate) blobs: BlobStore,
    pub(crate) chunk_values: ChunkValues,
    /// Whether a baker has called `get_in_ancestors`. An edit to an object then makes all of its
    /// descendants dirty.
    pub(crate) is_any_inherited: bool,
    /// Emptied after each pass, so that it keeps no blob alive.
    pub(crate) graphics: crate::graphics::Cache,
    contents: HashMap<AssetPath, Contents>,
    pub(super) readers: CountedPairs<AssetPath, Slot>,
}

impl Assets {
    pub(crate) fn read(&mut self, source: &SceneSource, asset: &AssetPath) -> Contents {
        self.contents.entry(asset.clone()).or_insert_with(|| load(source, asset)).clone()
    }

    /// Reads again each file that a baker depends on, and lists those that differ, in any order.
    pub(super) fn refresh(&mut self, source: &SceneSource) -> Vec<AssetPath> {
        let mut changed = Vec::new();
        self.contents.retain(|asset, _| self.readers.targets(asset).next().is_some());
        for (asset, contents) in &mut self.contents {
            let now = load(source, asset);
            if now != *contents {
                *contents = now;
                changed.push(asset.clone());
            }
        }
        changed
    }

    pub(super) fn files(&self) -> impl Iterator<Item = SourceFile> {
        let mut files = Vec::from_iter(&self.contents);
        sorting::sort_by_key(&mut files, |file| file.0);
        files.into_iter().map(|(asset, contents)| SourceFile {
            path: asset.path().to_owned(),
            fingerprint: Fingerprint::of(contents.as_deref().unwrap_or_default()),
        })
    }
}

fn load(source: &SceneSource, asset: &AssetPath) -> Contents {
    files::read(source, asset.path()).map(Arc::from)
}
