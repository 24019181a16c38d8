//! An open baked scene, and loading all of it at once.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dotwork_app::files::{Disk, FileStore};
use dotwork_ecs::columns::{Arrivals, LooseChunk};
use dotwork_ecs::{Entity, World, sorting};

use super::directory::{FORMAT, SectionRecord};
use super::frames::{ByteSource, Frames};
use super::numbering::{group_and_number, stored_handle};
use super::prefab_files::PrefabFile;
use super::read::{Contents, Pooled, Reader};
use crate::error::{SceneError, SceneErrorKind};
use crate::migration::migrator::Migrator;
use crate::prefab::PrefabRef;
use crate::sync::lock;
use crate::types::ComponentTypes;

/// A baked scene whose header has been read and checked. Clones share the open file.
///
/// See [`BakedScene`](crate::BakedScene) for an example.
#[derive(Clone)]
pub struct SceneFile {
    pub(super) contents: Arc<Contents>,
    source: ByteSource,
    /// Where each prefab is that the scene refers to.
    pub(crate) prefabs: Arc<BTreeMap<PrefabRef, PrefabFile>>,
}

impl SceneFile {
    /// Opens a file, and reads its header.
    ///
    /// # Errors
    /// If it cannot be read, or is cut short, damaged, newer or of another kind.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::open_in(&disk(), path)
    }

    /// Like [`open`](Self::open), for a file in a store. Its prefabs are read from there too.
    ///
    /// # Errors
    /// The same as those of `open`.
    pub fn open_in(store: &Arc<dyn FileStore>, path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::from_source(ByteSource::File(store.clone(), path.as_ref().to_owned()))
    }

    /// Opens the bytes of a file, such as from an archive or a download.
    ///
    /// # Errors
    /// If the file is cut short, damaged, newer or of another kind.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, SceneError> {
        Self::from_source(ByteSource::Memory(Arc::new(bytes)))
    }

    pub(crate) fn from_source(source: ByteSource) -> Result<Self, SceneError> {
        let contents = Frames::open(&source, FORMAT).and_then(Contents::new);
        let contents = Arc::new(contents.map_err(|kind| kind.at(source.path()))?);
        let directory = &contents.directory;
        // Bare bytes have no folder to hold their prefabs.
        let prefabs = (directory.prefabs.iter().zip(&directory.appendix.prefab_hashes))
            .filter(|_| source.path().is_some())
            .map(|(prefab, &hash)| (prefab.clone(), PrefabFile { hash, source: source.clone() }));
        Ok(Self { prefabs: Arc::new(prefabs.collect()), contents, source })
    }

    /// Whether the file starts as a baked scene does, of any version. An empty file does not.
    pub fn is_baked(path: impl AsRef<Path>) -> bool {
        Self::is_baked_in(&disk(), path)
    }

    /// Like [`is_baked`](Self::is_baked), for a file in a store.
    pub fn is_baked_in(store: &Arc<dyn FileStore>, path: impl AsRef<Path>) -> bool {
        match Frames::open(&ByteSource::File(store.clone(), path.as_ref().to_owned()), FORMAT) {
            Ok(_) | Err(SceneErrorKind::Newer(_) | SceneErrorKind::Corrupt(_)) => true,
            Err(SceneErrorKind::Truncated) => {
                store.open(path.as_ref()).is_ok_and(|it| it.len() > 0)
            }
            Err(_) => false,
        }
    }

    /// The files of the scene's streamed prefabs, which must be shipped beside it. A scene in
    /// memory has none.
    pub fn prefab_files(&self) -> impl Iterator<Item = PathBuf> + '_ {
        let prefabs = self.prefabs.iter();
        prefabs.filter_map(|(prefab, file)| Some(file.path_beside(file.source.path()?, prefab)))
    }

    /// The number that its writer gave it, which a baker uses to detect stale output.
    pub fn fingerprint(&self) -> u64 {
        self.contents.directory.fingerprint
    }

    /// Adds all of the scene to `world`, or on an error nothing.
    ///
    /// The result is that of [`World::move_from`] on the world that was written, handles and chunk
    /// order included. Types that have changed since are migrated, and what the
    /// [migrations](ComponentTypes::with_migrations) discard is logged.
    ///
    /// # Errors
    /// If a type is unknown or cannot be migrated, or the file is damaged or has been overwritten.
    pub fn load_into(&self, world: &mut World, types: &ComponentTypes) -> Result<(), SceneError> {
        let whole = self.read_whole(types)?;
        whole.attach(world);
        Ok(())
    }

    pub(crate) fn read_whole(&self, types: &ComponentTypes) -> Result<WholeScene, SceneError> {
        let directory = &self.contents.directory;
        let mut reader = Reader::new(&self.contents, types).map_err(|kind| self.error(kind))?;
        let (mut found, mut total) = (Vec::new(), 0);
        for group in directory.all_groups() {
            let first = total;
            let read = reader.group(group, |order, chunk| {
                let start = stored_handle(group, (total - first) as u32);
                total += chunk.rows() as u64;
                found.push((order, start, chunk));
            });
            read.map_err(|kind| self.error(kind))?;
        }
        sorting::sort_by_key(&mut found, |&(order, ..)| order);

        let (mut runs, mut arrival) = (Vec::<Run>::new(), 0);
        for (_, start, chunk) in &found {
            let (start, len) = (start.to_bits(), chunk.rows() as u32);
            match runs.last_mut() {
                Some(last) if last.start + u64::from(last.len) == start => last.len += len,
                _ => runs.push(Run { start, len, arrival }),
            }
            arrival += len;
        }
        sorting::sort_by_key(&mut runs, |run| run.start);
        let chunks = found.into_iter().map(|(.., chunk)| chunk).collect();
        self.log_dropped(&reader.migrator);
        self.finish_whole(WholeScene { chunks, runs, root: directory.root }, &reader.migrator)
    }

    /// Whether an entity of another group may refer to one of this group's.
    pub(crate) fn is_referred_to(&self, group: usize) -> bool {
        self.contents.directory.appendix.referred_to.binary_search(&(group as u32)).is_ok()
    }

    /// The number of the section that the metadata entity of this number describes.
    pub(crate) fn section_described_by(&self, number: u32) -> Option<u32> {
        self.contents.directory.appendix.described_sections.get(number as usize).copied()
    }

    pub(crate) fn sections(&self) -> &[SectionRecord] {
        &self.contents.directory.sections
    }

    /// A number that changes with the content of a group.
    pub(crate) fn digest(&self, group: usize) -> Result<u64, SceneError> {
        self.contents.digest(group).map_err(|kind| self.error(kind))
    }

    /// The chunks of the section at this index, or past the last, those of the metadata entities.
    pub(crate) fn read_group(
        &self,
        group: usize,
        types: &ComponentTypes,
    ) -> Result<(Vec<LooseChunk>, Vec<Pooled>), SceneError> {
        let mut reader = Reader::new(&self.contents, types).map_err(|kind| self.error(kind))?;
        let mut chunks = Vec::new();
        reader.group(group, |_, chunk| chunks.push(chunk)).map_err(|kind| self.error(kind))?;
        self.log_dropped(&reader.migrator);
        Ok((chunks, reader.pooled.into_values().collect()))
    }

    fn log_dropped(&self, migrator: &Migrator) {
        for what in migrator.dropped() {
            if lock(&self.contents.logged).insert(what.clone()) {
                let notice = SceneErrorKind::Refused(format!("discarded {what}"));
                log::warn!("{}", self.error(notice));
            }
        }
    }

    pub(crate) fn error(&self, kind: SceneErrorKind) -> SceneError {
        kind.at(self.source.path())
    }
}

pub(crate) fn disk() -> Arc<dyn FileStore> {
    Arc::new(Disk)
}

impl fmt::Debug for SceneFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut file = f.debug_struct("SceneFile");
        file.field("path", &self.source.path()).field("sections", &self.sections().len()).finish()
    }
}

/// All of a file's chunks, in the order of the world that was written.
pub(crate) struct WholeScene {
    chunks: Vec<LooseChunk>,
    /// Sorted by `start`.
    runs: Vec<Run>,
    root: Entity,
}

/// Entities that are consecutive both in their group and in the order of arrival.
struct Run {
    /// The bits of the first one's stored handle.
    start: u64,
    len: u32,
    arrival: u32,
}

impl WholeScene {
    /// Chunks whose entities are numbered in their order, as group 0.
    pub(super) fn in_one_group(chunks: Vec<LooseChunk>, root: Entity) -> Self {
        let len = chunks.iter().map(|chunk| chunk.rows() as u32).sum();
        Self {
            chunks,
            runs: vec![Run { start: stored_handle(0, 0).to_bits(), len, arrival: 0 }],
            root,
        }
    }

    pub fn has_root(&self) -> bool {
        arrival_of(&self.runs, self.root).is_some()
    }

    /// Adds the chunks to `world`. Returns the entities, and the root of a prefab.
    pub fn attach(self, world: &mut World) -> (Arrivals, Entity) {
        let resolve = |stored, arrivals: &Arrivals| {
            arrival_of(&self.runs, stored).and_then(|at| arrivals.get(at)).unwrap_or_default()
        };
        let arrivals = world.attach_chunks(self.chunks, resolve);
        let root = resolve(self.root, &arrivals);
        (arrivals, root)
    }
}

fn arrival_of(runs: &[Run], stored: Entity) -> Option<u32> {
    group_and_number(stored)?;
    let run = runs[..runs.partition_point(|run| run.start <= stored.to_bits())].last()?;
    let within = stored.to_bits() - run.start;
    (within < u64::from(run.len)).then(|| run.arrival + within as u32)
}
