//! Where a scene's files come from: the disk, the program itself, or an app's file store.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dotwork_app::files::FileStore;
use foldhash::HashMap;

use crate::authoring::files::simplify;

/// The real path of a scene or prefab file, and its bytes.
pub(crate) type SceneText = (PathBuf, Arc<[u8]>);

/// A scene to bake: a file on disk, or text in memory with the files that it uses.
///
/// ```
/// use dotwork_bake::{Baking, SceneSource};
///
/// let level = "[[object]]\nname = 'Boss'\nprefab = 'prefabs/orc.toml'";
/// let orc = "[[object]]\nname = 'Orc'\nMeshRenderer = { mesh = 'capsule' }";
/// let source = SceneSource::text("level.toml", level).with_file("prefabs/orc.toml", orc);
/// assert_eq!(Baking::new().bake(&source)?.world.entity_count(), 1);
/// # Ok::<(), dotwork_bake::BakeError>(())
/// ```
#[derive(Clone)]
pub struct SceneSource {
    path: PathBuf,
    root: PathBuf,
    memory: Option<Arc<HashMap<PathBuf, Vec<u8>>>>,
    /// Where files are looked for after `memory`, unless that is the disk.
    store: Option<Arc<dyn FileStore>>,
    /// Contents that stand in for some files, by their real paths.
    texts: HashMap<PathBuf, Arc<[u8]>>,
}

impl SceneSource {
    /// A `.toml` file, or one that a [loader](crate::loader) reads, such as `.glb`.
    pub fn file(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let root = path.parent().unwrap_or(path).to_owned();
        Self { path: path.to_owned(), root, memory: None, store: None, texts: HashMap::default() }
    }

    /// The text of a scene, such as from `include_str!`. Errors call it `path`.
    ///
    /// It can use only the files given to [`with_file`](Self::with_file), and none on disk.
    pub fn text(path: impl AsRef<Path>, text: impl Into<String>) -> Self {
        Self::file(&path).with_file(path, text.into())
    }

    /// Adds a prefab, model or asset in memory. After this, no file is looked for on disk.
    #[must_use]
    pub fn with_file(mut self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Self {
        let files = Arc::make_mut(self.memory.get_or_insert_default());
        files.insert(simplify(path.as_ref()), contents.as_ref().to_vec());
        self
    }

    /// Reads files from a store, in place of the disk. An app does this with its own store.
    #[must_use]
    pub fn with_store(mut self, store: &Arc<dyn FileStore>) -> Self {
        self.store = (!store.is_disk()).then(|| Arc::clone(store));
        self
    }

    /// Names files from this folder, and not from the scene's own. With one root, scenes in
    /// several folders have one name for a streamed prefab that they share, and others for their own.
    #[must_use]
    pub fn with_root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.root = folder.into();
        self
    }

    /// The path of the scene itself.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether its files are in memory or in a store, and so not on the disk.
    pub fn is_in_memory(&self) -> bool {
        self.memory.is_some() || self.store.is_some()
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Another file of the same project.
    pub(crate) fn sibling(&self, path: &Path) -> Self {
        Self { path: path.to_owned(), ..self.clone() }
    }

    /// The same scene, with these contents in place of what some files hold. Each file is given by
    /// its real path. Other files are found as before.
    #[must_use]
    pub fn with_contents(&self, texts: impl IntoIterator<Item = (PathBuf, Arc<[u8]>)>) -> Self {
        let mut source = self.clone();
        source.texts.extend(texts);
        source
    }

    /// The contents of the file at a real path, if they were given to this source.
    pub(crate) fn given(&self, path: &Path) -> Option<&[u8]> {
        let in_memory = || self.memory.as_ref()?.get(path).map(Vec::as_slice);
        self.texts.get(path).map(|text| &**text).or_else(in_memory)
    }

    /// The store that holds all other files, unless they are on the disk or there are none.
    pub(crate) fn store(&self) -> Option<&dyn FileStore> {
        self.store.as_deref()
    }
}

impl fmt::Debug for SceneSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.is_in_memory() { "in memory" } else { "on disk" };
        write!(f, "SceneSource({:?} {place})", self.path)
    }
}
