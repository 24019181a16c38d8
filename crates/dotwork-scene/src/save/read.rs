//! Reading a save into an image of the types that wrote it.
//!
//! It checks what [`fit`](super::fit) relies on: that indices are in range, and that each chunk has
//! a column for each type. [`World::import`](dotwork_ecs::World::import) checks the rest.

use std::collections::HashSet;
use std::sync::Arc;

use dotwork_describe::{BlobData, Decoder, Describe};
use dotwork_ecs::image::{ArchetypeImage, ChunkImage, ColumnImage, Encoded, FilterImage, Image};
use dotwork_ecs::image::{BufferImage, CommandImage, CommandKind, Need, QueryImage, Reach};
use dotwork_ecs::image::{Stored, SystemImage, TypeImage, ValueImage};
use dotwork_ecs::{CHUNK_ROWS, Time};

use super::records::*;
use super::{Result, SaveErrorKind, route};
use crate::blob::RawBlob;
use crate::file::{FrameSequence, Source};

/// The image, and the game's version.
pub(super) fn read(source: &Source) -> Result<(Image, u32)> {
    let mut frames = FrameSequence::open(source, FORMAT)?;
    let read = read_frames(&mut frames);
    frames.frames.unless_overwritten(read)
}

fn read_frames(frames: &mut FrameSequence) -> Result<(Image, u32)> {
    let mut input = Decoder::new(frames.next_payload()?);
    let directory = Directory::decode(&mut input)?;
    input.finish()?;

    let blobs = Blobs::read(&directory, frames)?;
    let archetypes = read_archetypes(&directory, &blobs, frames)?;
    frames.finish()?;

    let mut pushed_times: Vec<Time> = route::decode(&blobs.value(directory.times)?)?;
    if pushed_times.is_empty() {
        return Err(SaveErrorKind::corrupt("it has no time"));
    }
    let types = directory.types.into_iter().map(|TypeRecord { name, place, shape }| {
        let storage = match place {
            Place::PerEntity => Stored::PerEntity,
            Place::PerChunk => Stored::PerChunk,
            Place::Shared => Stored::Shared,
            Place::LeftOut => Stored::LeftOut,
        };
        TypeImage { name, shape, storage }
    });
    let image = Image {
        version: directory.change_version,
        time: pushed_times.remove(0),
        pushed_times,
        max_delta: directory.max_delta,
        buffers_begun: directory.buffers_begun,
        free: directory.free,
        retired: directory.retired,
        types: types.collect(),
        archetypes,
        systems: each(directory.systems, |system| blobs.system(system))?,
        resources: each(directory.resources, |value| blobs.value(value))?,
        commands: each(directory.commands, |BufferRecord { point, commands }| {
            Ok(BufferImage { point, commands: each(commands, |of| blobs.command(of))? })
        })?,
    };
    Ok((image, directory.game_version))
}

fn read_archetypes(
    directory: &Directory,
    blobs: &Blobs,
    frames: &mut FrameSequence,
) -> Result<Vec<ArchetypeImage>> {
    let total: u64 = directory.archetypes.iter().map(|of| u64::from(of.chunks)).sum();
    let mut chunks = Vec::new();
    while (chunks.len() as u64) < total {
        let mut input = Decoder::new(frames.next_payload()?);
        while input.remaining() > 0 {
            chunks.push(blobs.chunk(ChunkRecord::decode(&mut input)?)?);
        }
    }
    if chunks.len() as u64 > total {
        return Err(SaveErrorKind::corrupt("it has more chunks than it lists"));
    }
    let mut chunks = chunks.into_iter();
    each(&directory.archetypes, |ArchetypeRecord { types, is_remnant, chunks: count }| {
        let chunks: Vec<_> = chunks.by_ref().take(*count as usize).collect();
        let mut seen = HashSet::new();
        if !types
            .iter()
            .all(|&index| (index as usize) < directory.types.len() && seen.insert(index))
        {
            return Err(SaveErrorKind::corrupt("an archetype has an unlisted or repeated type"));
        }
        if chunks.iter().any(|chunk| chunk.columns.len() != types.len()) {
            return Err(SaveErrorKind::corrupt("a chunk's columns do not fit its archetype"));
        }
        Ok(ArchetypeImage { types: types.clone(), is_remnant: *is_remnant, chunks })
    })
}

/// The file's blobs, which turn the records that refer to them into images.
struct Blobs(Vec<Arc<dyn BlobData>>);

impl Blobs {
    fn read(directory: &Directory, frames: &mut FrameSequence) -> Result<Self> {
        let mut contents = each(&directory.contents, |&fingerprint| {
            Ok((Arc::new(RawBlob::copy(fingerprint, frames.next_payload()?)), false))
        })?;
        let blobs = each(&directory.blobs, |&index| {
            let (blob, is_taken) =
                contents.get_mut(index as usize).ok_or_else(|| no_blob(index))?;
            Ok(match std::mem::replace(is_taken, true) {
                false => blob.clone() as Arc<dyn BlobData>,
                true => Arc::new(RawBlob::twin(blob)),
            })
        });
        blobs.map(Self)
    }

    fn data(&self, Data { bytes, blobs }: Data) -> Result<Encoded> {
        let blob = |index| self.0.get(index as usize).cloned().ok_or_else(|| no_blob(index));
        Ok(Encoded { bytes, blobs: each(blobs, blob)? })
    }

    fn value(&self, ValueRecord { name, shape, data }: ValueRecord) -> Result<ValueImage> {
        Ok(ValueImage { name, shape, value: self.data(data)? })
    }

    fn chunk(&self, record: ChunkRecord) -> Result<ChunkImage> {
        let ChunkRecord { entities, order_version, open_rank, columns } = record;
        let rows = entities.len();
        if !(1..=CHUNK_ROWS).contains(&rows) {
            return Err(SaveErrorKind::corrupt(format_args!("a chunk claims {rows} entities")));
        }
        let columns = each(columns, |ColumnRecord { version, disabled, data }| {
            Ok(ColumnImage { version, disabled, values: self.data(data)? })
        })?;
        Ok(ChunkImage { entities, order_version, open_rank, columns })
    }

    fn command(&self, record: CommandRecord) -> Result<CommandImage> {
        let CommandRecord { action, target, types, values } = record;
        let mut reach = Reach::Target;
        let kind = match action {
            Action::Spawn => CommandKind::Spawn,
            Action::Instantiate(source) => CommandKind::Instantiate(source),
            Action::Despawn => CommandKind::Despawn,
            Action::Add => CommandKind::Add,
            Action::AddDefault => CommandKind::AddDefault,
            Action::SetArchetype => CommandKind::SetArchetype,
            Action::Remove => CommandKind::Remove,
            Action::Set => CommandKind::Set,
            Action::SetEnabled(is_on) => CommandKind::SetEnabled(is_on),
            Action::SetActive(is_on) => CommandKind::SetActive(is_on),
            Action::Append => CommandKind::Append,
            Action::Custom => CommandKind::Custom,
            Action::Many(change, targets) => {
                reach = match targets {
                    Targets::List(list) => Reach::List(list),
                    Targets::Query(query) => Reach::Query(self.query(query)?),
                    Targets::Members(mask) => Reach::Members(self.query(mask)?),
                    Targets::Holders => Reach::Holders,
                };
                match change {
                    Change::Add => CommandKind::Add,
                    Change::Remove => CommandKind::Remove,
                    Change::Despawn => CommandKind::Despawn,
                    Change::Set => CommandKind::Set,
                    Change::SetEnabled(is_on) => CommandKind::SetEnabled(is_on),
                }
            }
        };
        Ok(CommandImage { kind, target, reach, types, values: each(values, |of| self.value(of))? })
    }

    fn query(&self, record: QueryRecord) -> Result<QueryImage> {
        let need = |(name, need)| match need {
            NeedRecord::All => (name, Need::All),
            NeedRecord::None => (name, Need::None),
            NeedRecord::Absent => (name, Need::Absent),
            NeedRecord::Disabled => (name, Need::Disabled),
            NeedRecord::Present => (name, Need::Present),
            NeedRecord::Any(list) => (name, Need::Any(list as usize)),
        };
        let clauses = record.clauses.into_iter();
        Ok(QueryImage {
            clauses: clauses.map(|needs| needs.into_iter().map(need).collect()).collect(),
            ignore_enabled: record.ignore_enabled,
            written: record.written,
            read: record.read,
            changed: record.changed,
            order_changed: record.order_changed,
            since: record.since,
            shared: each(record.shared, |of| self.value(of))?,
        })
    }

    fn system(&self, record: SystemRecord) -> Result<SystemImage> {
        let filters = each(record.filters, |FilterRecord { query, since, changed, shared }| {
            Ok(FilterImage { query, since, changed, shared: each(shared, |of| self.value(of))? })
        })?;
        Ok(SystemImage {
            name: record.name,
            is_enabled: record.is_enabled,
            is_created: record.is_created,
            is_started: record.is_started,
            last_run: record.last_run,
            entity: record.entity,
            values: each(record.values, |value| self.value(value))?,
            filters,
        })
    }
}

fn each<T, U>(
    from: impl IntoIterator<Item = T>,
    make: impl FnMut(T) -> Result<U>,
) -> Result<Vec<U>> {
    from.into_iter().map(make).collect()
}

fn no_blob(index: u32) -> SaveErrorKind {
    SaveErrorKind::corrupt(format_args!("it has no blob {index}"))
}
