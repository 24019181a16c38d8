//! A scene as it was authored: a flat list of objects, with every prefab and model expanded.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::authoring::field::references::EmbeddedPrefab;
use crate::authoring::files::SourceFile;
use crate::authoring::fingerprint::Fingerprint;
use crate::authoring::object::{Object, ObjectId};
use crate::authoring::problem::{Location, Place, Problem, ReadError, Source};
use crate::authoring::read::{self, Request};
use crate::authoring::registry::{AuthoringTypeId, Registry};
use crate::authoring::source::{SceneSource, SceneText};

/// A checked scene: every reference resolves, and nothing loops.
///
/// Objects are in depth-first order, so a parent comes just before its descendants. Siblings keep
/// the order of their file, and the roots of a placed file follow its other siblings. The objects
/// of embedded prefabs come last. Methods that take an index panic if no object has it.
pub struct AuthoringScene {
    pub(crate) objects: Vec<Object>,
    /// For each object, one past the index of its last descendant.
    pub(crate) ends: Vec<u32>,
    /// For each object, a hash of all that baking can learn from it, for finding edits quickly.
    pub(crate) summaries: Vec<Fingerprint>,
    pub(crate) source: SceneSource,
    /// Whether it is a prefab that was read by itself.
    pub(crate) is_prefab: bool,
    pub(crate) indices: OnceLock<HashMap<ObjectId, u32>>,
    /// The answers that [`nearest_with`](Self::nearest_with) has found. It is never iterated.
    pub(crate) nearest: Mutex<HashMap<(usize, AuthoringTypeId), Option<usize>>>,
    pub(crate) files: Vec<SourceFile>,
    /// The real path of each file on disk that it names, read or not.
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) sources: Vec<Source>,
    /// The TOML files that hold objects, by their place in `sources`.
    pub(crate) texts: HashMap<u32, SceneText>,
    /// The key of each override, by the index of its object and then innermost first.
    pub(crate) overrides: Vec<(usize, Place)>,
    pub(crate) warnings: Vec<Problem>,
}

impl AuthoringScene {
    /// Reads a scene file, or a `.gltf` or `.glb` model, with all that it places or embeds.
    ///
    /// # Errors
    /// Everything that is wrong with the file, and with those that it uses.
    pub fn read(path: impl AsRef<Path>, registry: &Registry) -> Result<Self, ReadError> {
        read::scene(&SceneSource::file(path), Request::Scene, registry)
    }

    /// Reads a prefab by itself. Its one root is object 0; a model is given a root named after it.
    ///
    /// # Errors
    /// Everything that is wrong with the file, and with those that it uses.
    pub fn read_prefab(path: impl AsRef<Path>, registry: &Registry) -> Result<Self, ReadError> {
        read::scene(&SceneSource::file(path), Request::Prefab, registry)
    }

    /// Reads TOML `text` as if it were the file at `path`, which need not exist.
    ///
    /// # Errors
    /// Everything that is wrong with the file, and with those that it uses.
    pub fn parse(
        text: &str,
        path: impl AsRef<Path>,
        registry: &Registry,
    ) -> Result<Self, ReadError> {
        read::scene(&SceneSource::file(path), Request::Text(text), registry)
    }

    /// Every object.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The index of the object with this identity.
    pub fn index_of(&self, id: ObjectId) -> Option<usize> {
        let build = || self.objects.iter().map(|object| object.id).zip(0..).collect();
        self.indices.get_or_init(build).get(&id).map(|&index| index as usize)
    }

    /// The index of the root of a prefab that one of this scene's components refers to.
    pub fn prefab_root(&self, prefab: &EmbeddedPrefab) -> Option<usize> {
        self.index_of(read::prefab_root_id(prefab.file()))
    }

    /// The index of the root of the prefab, embedded or read by itself, that an object is in.
    pub(crate) fn prefab_of(&self, index: usize) -> Option<usize> {
        self.objects[index].prefab_root.or(self.is_prefab.then_some(0))
    }

    /// The object or its nearest ancestor that has an enabled component of a type. The answer is
    /// remembered for each object on the way, so that a deep chain is walked once.
    pub(crate) fn nearest_with(&self, index: usize, ty: AuthoringTypeId) -> Option<usize> {
        let mut known = self.nearest.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut passed, mut next) = (Vec::new(), Some(index));
        while let Some(at) = next.filter(|&at| self.objects[at].enabled(ty).is_none()) {
            if let Some(&found) = known.get(&(at, ty)) {
                next = found;
                break;
            }
            passed.push((at, ty));
            next = self.objects[at].parent;
        }
        known.extend(passed.into_iter().map(|key| (key, next)));
        next
    }

    /// The indices of an object's children.
    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let range = self.descendants(index);
        let within = move |child| range.contains(&child).then_some(child);
        std::iter::successors(within(index + 1), move |&child| within(self.ends[child] as usize))
    }

    /// The indices of everything below an object.
    pub fn descendants(&self, index: usize) -> Range<usize> {
        index + 1..self.ends[index] as usize
    }

    /// The names from an object's root down to it, such as `Turntable/House`.
    pub fn path(&self, index: usize) -> String {
        let upwards = std::iter::successors(Some(index), |&index| self.objects[index].parent);
        let mut names: Vec<&str> = upwards.map(|index| &*self.objects[index].name).collect();
        names.reverse();
        names.join("/")
    }

    /// The file, line and column of a place in this scene.
    pub fn location(&self, place: Place) -> Location {
        self.sources[place.source as usize].location(place)
    }

    /// The files that were read, in the order of their paths: scenes, prefabs, models, and models'
    /// buffers and images. Assets and streamed prefabs are named but not read, so are not here.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// What was left out of the models, and anything else that is allowed but suspect.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}

impl fmt::Debug for AuthoringScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AuthoringScene").field("objects", &self.objects).finish_non_exhaustive()
    }
}
