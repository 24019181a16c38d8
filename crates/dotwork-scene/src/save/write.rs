//! Turning a world's image into the bytes of a save.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use dotwork_describe::{BlobData, Describe, Encoder};
use dotwork_ecs::Time;
use dotwork_ecs::image::{BufferImage, CommandImage, CommandKind, Need, QueryImage, Reach};
use dotwork_ecs::image::{ChunkImage, Encoded, Image, Stored, SystemImage, ValueImage};

use super::error::quoted;
use super::records::*;
use super::{Result, refused};
use crate::blob::RawBlob;
use crate::file::assemble;

/// A frame of chunks ends once it is this long, so that a reader finds it still in cache.
const FRAME_BYTES: usize = 128 << 10;

pub(super) fn to_bytes(image: &Image, game_version: u32) -> Result<Vec<u8>> {
    let (mut writer, mut frames) = (Writer::default(), Vec::<Encoder>::new());
    for chunk in image.archetypes.iter().flat_map(|archetype| &archetype.chunks) {
        if frames.last().is_none_or(|frame| frame.position() >= FRAME_BYTES) {
            frames.push(Encoder::new());
        }
        writer.chunk(chunk)?.encode(frames.last_mut().expect("one was just made"));
    }
    let mut directory = Encoder::new();
    writer.directory(image, game_version)?.encode(&mut directory);

    let directory = directory.finish().map_err(refused)?;
    let frames: Result<Vec<_>, _> = frames.into_iter().map(Encoder::finish).collect();
    let frames = frames.map_err(refused)?;
    let payloads = [&directory[..]].into_iter().chain(writer.contents.iter().map(|of| of.bytes()));
    Ok(assemble(FORMAT, payloads.chain(frames.iter().map(Vec::as_slice))))
}

/// Numbers blobs in the order of their first use. No order comes from the maps.
#[derive(Default)]
struct Writer {
    contents: Vec<Arc<RawBlob>>,
    contents_by_hash: HashMap<u64, Vec<u32>>,
    blobs: Vec<u32>,
    blobs_by_address: HashMap<usize, u32>,
}

impl Writer {
    fn directory(&mut self, image: &Image, game_version: u32) -> Result<Directory> {
        let types = image.types.iter().map(|of| TypeRecord {
            name: of.name.clone(),
            shape: of.shape.clone(),
            place: match of.storage {
                Stored::PerEntity => Place::PerEntity,
                Stored::PerChunk => Place::PerChunk,
                Stored::Shared => Place::Shared,
                Stored::LeftOut => Place::LeftOut,
            },
        });
        let archetypes = image.archetypes.iter().map(|of| ArchetypeRecord {
            types: of.types.clone(),
            is_remnant: of.is_remnant,
            chunks: of.chunks.len() as u32,
        });
        let mut times = Encoder::new();
        times.list(&[&[image.time], &image.pushed_times]);
        let data = Data { bytes: times.finish().map_err(refused)?, blobs: Vec::new() };
        Ok(Directory {
            game_version,
            change_version: image.version,
            times: ValueRecord { name: "times".into(), shape: Vec::<Time>::shape(), data },
            max_delta: image.max_delta,
            buffers_begun: image.buffers_begun,
            free: image.free.clone(),
            retired: image.retired.clone(),
            types: types.collect(),
            archetypes: archetypes.collect(),
            systems: image.systems.iter().map(|of| self.system(of)).collect::<Result<_>>()?,
            resources: self.values(&image.resources)?,
            commands: image.commands.iter().map(|of| self.buffer(of)).collect::<Result<_>>()?,
            // These come last, when every blob has been met.
            contents: self.contents.iter().map(|blob| blob.fingerprint()).collect(),
            blobs: self.blobs.clone(),
        })
    }

    fn system(&mut self, system: &SystemImage) -> Result<SystemRecord> {
        let values = self.values(&system.values)?;
        let filters = system.filters.iter().map(|filter| {
            let (changed, shared) = (filter.changed.clone(), self.values(&filter.shared)?);
            Ok(FilterRecord { query: filter.query, since: filter.since, changed, shared })
        });
        Ok(SystemRecord {
            name: system.name.clone(),
            is_enabled: system.is_enabled,
            is_created: system.is_created,
            is_started: system.is_started,
            last_run: system.last_run,
            entity: system.entity,
            values,
            filters: filters.collect::<Result<_>>()?,
        })
    }

    fn buffer(&mut self, buffer: &BufferImage) -> Result<BufferRecord> {
        let commands = buffer.commands.iter().map(|of| self.command(of)).collect::<Result<_>>()?;
        Ok(BufferRecord { point: buffer.point.clone(), commands })
    }

    fn command(&mut self, command: &CommandImage) -> Result<CommandRecord> {
        let targets = match &command.reach {
            Reach::Target => None,
            Reach::List(list) => Some(Targets::List(list.clone())),
            Reach::Query(query) => Some(Targets::Query(self.query(query)?)),
            Reach::Members(mask) => Some(Targets::Members(self.query(mask)?)),
            Reach::Holders => Some(Targets::Holders),
        };
        let action = match targets {
            Some(targets) => Action::Many(change(command.kind)?, targets),
            None => action(command.kind),
        };
        let (types, values) = (command.types.clone(), self.values(&command.values)?);
        Ok(CommandRecord { action, target: command.target, types, values })
    }

    fn query(&mut self, query: &QueryImage) -> Result<QueryRecord> {
        let need = |(name, need): &(String, Need)| {
            let need = match *need {
                Need::All => NeedRecord::All,
                Need::None => NeedRecord::None,
                Need::Absent => NeedRecord::Absent,
                Need::Disabled => NeedRecord::Disabled,
                Need::Present => NeedRecord::Present,
                Need::Any(list) => NeedRecord::Any(list as u32),
            };
            (name.clone(), need)
        };
        Ok(QueryRecord {
            clauses: query.clauses.iter().map(|needs| needs.iter().map(need).collect()).collect(),
            ignore_enabled: query.ignore_enabled,
            written: query.written.clone(),
            read: query.read.clone(),
            changed: query.changed.clone(),
            order_changed: query.order_changed,
            since: query.since,
            shared: self.values(&query.shared)?,
        })
    }

    fn values(&mut self, values: &[ValueImage]) -> Result<Vec<ValueRecord>> {
        let record = |ValueImage { name, shape, value }: &ValueImage| {
            let data =
                self.data(value).map_err(|why| refused(format!("{}: {why}", quoted(name))))?;
            Ok(ValueRecord { name: name.clone(), shape: shape.clone(), data })
        };
        values.iter().map(record).collect()
    }

    fn chunk(&mut self, chunk: &ChunkImage) -> Result<ChunkRecord> {
        let columns = chunk.columns.iter().map(|column| {
            let (disabled, data) = (column.disabled.clone(), self.data(&column.values)?);
            Ok(ColumnRecord { version: column.version, disabled, data })
        });
        Ok(ChunkRecord {
            entities: chunk.entities.clone(),
            order_version: chunk.order_version,
            open_rank: chunk.open_rank,
            columns: columns.collect::<Result<_>>()?,
        })
    }

    fn data(&mut self, values: &Encoded) -> Result<Data> {
        let blobs = values.blobs.iter().map(|blob| self.blob(blob)).collect::<Result<_>>()?;
        Ok(Data { bytes: values.bytes.clone(), blobs })
    }

    fn blob(&mut self, blob: &Arc<dyn BlobData>) -> Result<u32> {
        let address = Arc::as_ptr(blob).addr();
        if let Some(&index) = self.blobs_by_address.get(&address) {
            return Ok(index);
        }
        let raw: Arc<RawBlob> = (blob.clone() as Arc<dyn Any + Send + Sync>)
            .downcast()
            .map_err(|_| refused("a value refers to shared data that is not a `Blob`"))?;
        let alike = self.contents_by_hash.entry(raw.content_hash()).or_default();
        let equal =
            alike.iter().copied().find(|&at| self.contents[at as usize].has_contents_of(&raw));
        self.blobs.push(equal.unwrap_or_else(|| {
            alike.push(self.contents.len() as u32);
            self.contents.push(raw);
            self.contents.len() as u32 - 1
        }));
        let index = self.blobs.len() as u32 - 1;
        self.blobs_by_address.insert(address, index);
        Ok(index)
    }
}

fn action(kind: CommandKind) -> Action {
    match kind {
        CommandKind::Spawn => Action::Spawn,
        CommandKind::Instantiate(source) => Action::Instantiate(source),
        CommandKind::Despawn => Action::Despawn,
        CommandKind::Add => Action::Add,
        CommandKind::AddDefault => Action::AddDefault,
        CommandKind::SetArchetype => Action::SetArchetype,
        CommandKind::Remove => Action::Remove,
        CommandKind::Set => Action::Set,
        CommandKind::SetEnabled(is_on) => Action::SetEnabled(is_on),
        CommandKind::SetActive(is_on) => Action::SetActive(is_on),
        CommandKind::Append => Action::Append,
        CommandKind::Custom => Action::Custom,
    }
}

fn change(kind: CommandKind) -> Result<Change> {
    Ok(match kind {
        CommandKind::Add => Change::Add,
        CommandKind::Remove => Change::Remove,
        CommandKind::Despawn => Change::Despawn,
        CommandKind::Set => Change::Set,
        CommandKind::SetEnabled(is_on) => Change::SetEnabled(is_on),
        _ => return Err(refused(format!("a command `{kind:?}` has several targets"))),
    })
}
