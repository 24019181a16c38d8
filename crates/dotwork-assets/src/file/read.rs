//! Reading a scene file's groups into chunks that belong to no world yet.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::{Arc, Mutex, Weak};

use dotwork_describe::{BlobData, Decoder, Describe, StateHasher};
use dotwork_ecs::columns::{LooseChunk, LooseColumn};

use super::Result;
use super::chunks::ChunkReader;
use super::directory::{Directory, FrameRecord, Kind, POOLED};
use super::finish::Corrections;
use super::frames::Frames;
use super::stored_types::{StoredType, match_types};
use crate::blob::raw::RawBlob;
use crate::error::SceneErrorKind;
use crate::migration::migrator::Migrator;
use crate::sync::lock;
use crate::types::ComponentTypes;

/// One load may take up to half of what a world can hold. That is gigabytes, so tests have lower limits.
const MOST_ENTITIES: usize = if cfg!(test) { 2_000 } else { 1 << 30 };
const MOST_CHUNKS: usize = if cfg!(test) { 20 } else { 1 << 22 };

/// What all loads from one open file share.
pub(super) struct Contents {
    pub directory: Directory,
    frames: Frames,
    /// The blobs that are still in use, so that sections and instances share them.
    blobs: Mutex<HashMap<u32, Weak<RawBlob>>>,
    /// The values of the pool that some load still holds.
    pool: Mutex<HashMap<u32, Weak<Mutex<LooseColumn>>>>,
    pub corrections: Corrections,
    /// The discarded data that has been logged, so that each section does not log it again.
    pub logged: Mutex<BTreeSet<String>>,
}

/// A large shared value. While this is held, other loads from its file clone it and do not read it.
pub(crate) type Pooled = Arc<Mutex<LooseColumn>>;

impl Contents {
    pub fn new(frames: Frames) -> Result<Self> {
        let directory = frames.unless_overwritten(Directory::read(&frames))?;
        let (blobs, pool, corrections, logged) = Default::default();
        Ok(Self { directory, frames, blobs, pool, corrections, logged })
    }

    pub fn version(&self) -> u32 {
        self.frames.version()
    }

    /// A hash of the checksums of a group's frames, which needs no read of their contents.
    pub fn digest(&self, group: usize) -> Result<u64> {
        let mut hasher = StateHasher::new();
        let read = self.directory.groups[group].iter().try_for_each(|frame| {
            self.frames.claimed_checksum(frame.offset).map(|checksum| hasher.write_u64(checksum))
        });
        self.frames.unless_overwritten(read.map(|()| hasher.finish()))
    }

    fn blob(&self, index: u32, buffer: &mut Vec<u8>) -> Result<Arc<RawBlob>> {
        let mut blobs = lock(&self.blobs);
        if let Some(blob) = blobs.get(&index).and_then(Weak::upgrade) {
            return Ok(blob);
        }
        let record =
            self.directory.blobs.get(index as usize).ok_or_else(|| no_such("blob", index))?;
        let bytes = self.frames.read(record.offset, record.len, buffer)?;
        let types = &self.directory.appendix.blob_types;
        let blob = Arc::new(types.blob(index as usize, record.fingerprint, bytes));
        blobs.insert(index, Arc::downgrade(&blob));
        Ok(blob)
    }
}

/// One load from a file.
pub(super) struct Reader<'a> {
    contents: &'a Contents,
    pub migrator: Migrator,
    types: Vec<Rc<StoredType>>,
    archetypes: HashMap<u32, ChunkReader>,
    /// Each blob stays until the load ends, so that none is read twice.
    blobs: Vec<Arc<dyn BlobData>>,
    pub pooled: HashMap<u32, Pooled>,
    entities: usize,
    chunks: usize,
}

impl<'a> Reader<'a> {
    pub fn new(contents: &'a Contents, known: &ComponentTypes) -> Result<Self> {
        let migrator = Migrator::for_scene(known)?;
        let types = match_types(&contents.directory, known, &migrator)?;
        let (archetypes, blobs, pooled) = Default::default();
        Ok(Self { contents, migrator, types, archetypes, blobs, pooled, entities: 0, chunks: 0 })
    }

    /// Gives `take` each chunk of a group, after its position in the whole scene's order.
    pub fn group(&mut self, group: usize, take: impl FnMut(u32, LooseChunk)) -> Result<()> {
        let read = self.migrator.clone().with_blobs(|| self.read_group(group, take));
        self.contents.frames.unless_overwritten(read)
    }

    fn read_group(&mut self, group: usize, mut take: impl FnMut(u32, LooseChunk)) -> Result<()> {
        let Some((values, chunks)) = self.contents.directory.groups[group].split_first() else {
            return Ok(());
        };
        let (mut shared, buffer) = (Vec::new(), &mut Vec::new());
        self.records(values, buffer, |reader, input| {
            shared.push(match u32::decode(input)? {
                index if index & POOLED == 0 => reader.shared_value(index, input)?,
                index => reader.pooled_value(index - POOLED)?,
            });
            Ok(())
        })?;
        (0..chunks.len()).try_for_each(|at| {
            #[cfg(all(target_os = "linux", not(miri)))]
            if let Some(read) = self.directly(&chunks[at..], &shared, buffer) {
                for (order, chunk) in read {
                    take(order, self.counted(chunk)?);
                }
                return Ok(());
            }
            self.records(&chunks[at], buffer, |reader, input| {
                let (archetype, order) = Describe::decode(input)?;
                let chunk = reader.archetype(archetype)?.read(input, &shared)?;
                take(order, reader.counted(chunk)?);
                Ok(())
            })
        })
    }

    /// Reads a value of the shared type at `index`, unless that type is discarded.
    fn shared_value(&self, index: u32, input: &mut Decoder) -> Result<Option<LooseColumn>> {
        let stored = self.types.get(index as usize).filter(|of| of.kind == Kind::Shared);
        let stored = stored.ok_or_else(|| no_such("shared type", index))?;
        stored.read(&self.migrator, 1, input, |of, input| LooseColumn::decode(of, 1, input))
    }

    fn pooled_value(&mut self, index: u32) -> Result<Option<LooseColumn>> {
        let contents = self.contents;
        let mut pool = lock(&contents.pool);
        // Another load may have taken the file's type for another of the program's.
        let is_usable = |value: &Pooled| {
            let component = lock(value).component();
            self.types.iter().any(|of| of.current() == Some(component))
        };
        let mut value = pool.get(&index).and_then(Weak::upgrade).filter(is_usable);
        if value.is_none() {
            let frame = contents.directory.appendix.pool.get(index as usize);
            let frame = frame.ok_or_else(|| no_such("pooled value", index))?;
            self.records(frame, &mut Vec::new(), |reader, input| {
                let read = reader.shared_value(u32::decode(input)?, input)?;
                value = read.map(|read| Arc::new(Mutex::new(read)));
                Ok(())
            })?;
        }
        let Some(value) = value else { return Ok(None) };
        pool.insert(index, Arc::downgrade(&value));
        let shared = lock(&value).share();
        self.pooled.insert(index, value);
        Ok(shared)
    }

    /// Counts a chunk, and stops the load if that exceeds a limit.
    fn counted(&mut self, chunk: LooseChunk) -> Result<LooseChunk> {
        (self.entities, self.chunks) = (self.entities + chunk.rows(), self.chunks + 1);
        if self.entities <= MOST_ENTITIES && self.chunks <= MOST_CHUNKS {
            return Ok(chunk);
        }
        Err(SceneErrorKind::Refused(format!(
            "one load takes at most {MOST_ENTITIES} entities in {MOST_CHUNKS} chunks\n\
             help: split the scene into sections, and stream those"
        )))
    }

    /// Tries the [direct read](super::direct) on the first of `frames`.
    #[cfg(all(target_os = "linux", not(miri)))]
    fn directly(
        &mut self,
        frames: &[FrameRecord],
        shared: &[Option<LooseColumn>],
        buffer: &mut Vec<u8>,
    ) -> Option<Vec<(u32, LooseChunk)>> {
        use super::direct::{self, HEADER_BYTES, Header};
        /// For a shorter frame, the extra read of its start costs more than the copy that it saves.
        const WORTHWHILE_BYTES: u64 = 64 << 10;
        let frame =
            frames.first().filter(|of| of.len >= WORTHWHILE_BYTES && of.blobs.is_empty())?;
        let (contents, start) = (self.contents, frame.offset + super::frames::FRAME_HEADER_BYTES);
        let file = contents.frames.file()?;
        let header = contents.frames.range(start, HEADER_BYTES as u64, buffer).ok()?;
        let (archetype, _, rows) = Header::decode(&mut Decoder::new(header)).ok()?;
        let reader = self.archetype(archetype).ok().filter(|it| it.is_unchanged())?;
        let is_full = usize::from(rows) == reader.maker.capacity();
        is_full.then(|| direct::read(file, frames, (archetype, reader), shared))?
    }

    /// Calls `read` until the frame is used up.
    fn records(
        &mut self,
        frame: &FrameRecord,
        buffer: &mut Vec<u8>,
        mut read: impl FnMut(&mut Self, &mut Decoder) -> Result<()>,
    ) -> Result<()> {
        let contents = self.contents;
        let blobs = frame.blobs.iter().map(|&index| Ok(contents.blob(index, buffer)? as _));
        let blobs: Vec<Arc<dyn BlobData>> = blobs.collect::<Result<_>>()?;
        let bytes = contents.frames.read(frame.offset, frame.len, buffer)?;
        let mut input = Decoder::new(bytes).with_blobs(&blobs);
        while input.remaining() > 0 {
            read(self, &mut input)?;
        }
        self.blobs.extend(blobs);
        Ok(())
    }

    fn archetype(&mut self, index: u32) -> Result<&mut ChunkReader> {
        let vacant = match self.archetypes.entry(index) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let listed = self.contents.directory.archetypes.get(index as usize);
        let types = listed
            .filter(|of| of.is_sorted_by(|left, right| left < right))
            .and_then(|of| of.iter().map(|&at| self.types.get(at as usize).cloned()).collect());
        let types = types.ok_or_else(|| no_such("valid archetype", index))?;
        let reader = ChunkReader::new(types, self.migrator.clone())?;
        Ok(vacant.insert(reader))
    }
}

fn no_such(what: &str, index: u32) -> SceneErrorKind {
    SceneErrorKind::corrupt(format_args!("it has no {what} {index}"))
}

#[cfg(test)]
mod tests {
    use dotwork_ecs::{Component, World};

    use super::{MOST_CHUNKS, MOST_ENTITIES};
    use crate::{BakedScene, ComponentTypes, SceneFile};

    #[derive(Component, Clone, Copy)]
    struct Crowded;
    #[derive(Component, Clone, Copy)]
    #[component(chunk_rows = 1)]
    struct Alone;

    fn check_limit<T: Component + Copy>(value: T, most: usize) {
        let load = |count| {
            let (mut level, mut world) = (World::new(), World::new());
            level.spawn_batch(vec![value; count]);
            let file = SceneFile::from_bytes(BakedScene::new(&level, 0).unwrap().to_bytes());
            let outcome = file.unwrap().load_into(&mut world, &ComponentTypes::new().with::<T>());
            (outcome.map_err(|error| error.to_string()), world.entity_count())
        };
        assert_eq!(load(most), (Ok(()), most));
        let (outcome, loaded) = load(most + 1);
        assert!(outcome.unwrap_err().contains("at most 2000 entities in 20 chunks"));
        assert_eq!(loaded, 0);
    }

    #[test]
    fn a_load_of_too_many_entities_or_chunks_is_refused_whole() {
        check_limit(Crowded, MOST_ENTITIES);
        check_limit(Alone, MOST_CHUNKS);
    }
}
