//! An open baked scene, and loading all of it at once.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use dotwork_ecs::columns::{Arrivals, LooseChunk};
use dotwork_ecs::{Entity, World, sorting};

use super::directory::{FORMAT, SectionRecord};
use super::frames::Frames;
use super::read::{Contents, Reader};
use super::{Source, place, place_of};
use crate::{ComponentTypes, PrefabRef, SceneError, SceneErrorKind};

/// A baked scene whose header has been read and checked. Clones share the open file.
///
/// See [`BakedScene`](crate::BakedScene) for an example.
#[derive(Clone)]
pub struct SceneFile {
    contents: Arc<Contents>,
    source: Source,
    /// Where each prefab is that the scene refers to.
    pub(crate) prefabs: Arc<[(PrefabRef, Source)]>,
}

impl SceneFile {
    /// Opens a file, and reads its header.
    ///
    /// # Errors
    /// If it cannot be read, or is cut short, damaged, newer or of another kind.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::from_source(Source::Path(path.as_ref().to_owned()))
    }

    /// Opens the bytes of a file, such as from an archive or a download.
    ///
    /// # Errors
    /// If the file is cut short, damaged, newer or of another kind.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, SceneError> {
        Self::from_source(Source::Memory(Arc::new(bytes)))
    }

    pub(crate) fn from_source(source: Source) -> Result<Self, SceneError> {
        let contents = Frames::open(&source, FORMAT).and_then(Contents::new);
        let contents = Arc::new(contents.map_err(|kind| kind.at(source.path()))?);
        let prefabs = contents.directory.prefabs.iter().filter_map(|prefab| {
            Some((prefab.clone(), Source::Path(source.path()?.with_file_name(prefab.file_name()))))
        });
        Ok(Self { prefabs: prefabs.collect(), contents, source })
    }

    /// Whether the file starts as a baked scene does, of any version.
    pub fn is_baked(path: impl AsRef<Path>) -> bool {
        let opened = Frames::open(&Source::Path(path.as_ref().to_owned()), FORMAT);
        matches!(opened, Ok(_) | Err(SceneErrorKind::Newer(_) | SceneErrorKind::Corrupt(_)))
    }

    /// The number that its writer gave, by which a baker tells stale output.
    pub fn fingerprint(&self) -> u64 {
        self.contents.directory.fingerprint
    }

    /// Adds all of the scene to `world`, or on an error nothing.
    ///
    /// The result is that of [`World::move_from`] on the world that was written, handles and chunk
    /// order included. Nothing is streamed, so references between any two sections hold.
    ///
    /// # Errors
    /// If a type is not in `types` or has changed, or the file is damaged or has been overwritten.
    pub fn load_into(&self, world: &mut World, types: &ComponentTypes) -> Result<(), SceneError> {
        let whole = self.read_whole(types)?;
        whole.attach(world);
        Ok(())
    }

    pub(crate) fn read_whole(&self, types: &ComponentTypes) -> Result<Whole, SceneError> {
        let directory = &self.contents.directory;
        let mut reader = Reader::new(&self.contents, types).map_err(|kind| self.error(kind))?;
        let (mut found, mut total) = (Vec::new(), 0);
        for group in directory.all_groups() {
            let first = total;
            let read = reader.group(group, |order, chunk| {
                let start = place(group, (total - first) as u32);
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
        Ok(Whole { chunks, runs, root: directory.root })
    }

    pub(crate) fn sections(&self) -> &[SectionRecord] {
        &self.contents.directory.sections
    }

    /// A number that changes with the content of section 0.
    pub(crate) fn section_zero_digest(&self) -> Result<u64, SceneError> {
        self.contents.digest(0).map_err(|kind| self.error(kind))
    }

    /// The chunks of the section at this index, or past the last, those of the metadata entities.
    pub(crate) fn read_group(
        &self,
        group: usize,
        types: &ComponentTypes,
    ) -> Result<Vec<LooseChunk>, SceneError> {
        let mut chunks = Vec::new();
        Reader::new(&self.contents, types)
            .and_then(|mut reader| reader.group(group, |_, chunk| chunks.push(chunk)))
            .map_err(|kind| self.error(kind))?;
        Ok(chunks)
    }

    pub(crate) fn error(&self, kind: SceneErrorKind) -> SceneError {
        kind.at(self.source.path())
    }
}

impl fmt::Debug for SceneFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut file = f.debug_struct("SceneFile");
        file.field("path", &self.source.path()).field("sections", &self.sections().len()).finish()
    }
}

/// All of a file's chunks, in the order of the world that was written.
pub(crate) struct Whole {
    chunks: Vec<LooseChunk>,
    /// Sorted by `start`.
    runs: Vec<Run>,
    root: Entity,
}

/// Entities that are consecutive both in their group and in the order of arrival.
struct Run {
    /// The bits of the first one's place.
    start: u64,
    len: u32,
    arrival: u32,
}

impl Whole {
    pub fn has_root(&self) -> bool {
        arrival_of(&self.runs, self.root).is_some()
    }

    /// Gives the entities, and the root of a prefab.
    pub fn attach(self, world: &mut World) -> (Arrivals, Entity) {
        let resolve = |place, arrivals: &Arrivals| {
            arrival_of(&self.runs, place).and_then(|at| arrivals.get(at)).unwrap_or_default()
        };
        let arrivals = world.attach_chunks(self.chunks, resolve);
        let root = resolve(self.root, &arrivals);
        (arrivals, root)
    }
}

fn arrival_of(runs: &[Run], place: Entity) -> Option<u32> {
    place_of(place)?;
    let run = runs[..runs.partition_point(|run| run.start <= place.to_bits())].last()?;
    let within = place.to_bits() - run.start;
    (within < u64::from(run.len)).then(|| run.arrival + within as u32)
}
