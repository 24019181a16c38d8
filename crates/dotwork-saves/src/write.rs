//! Turning a world's image into the bytes of a save.

use std::collections::HashMap;
use std::sync::Arc;

use dotwork_app::SceneName;
use dotwork_assets::container::{BlobTable, BlobTypes, ChunkFrames, Format, RawBlob};
use dotwork_assets::container::{assemble, quoted};
use dotwork_describe::{BlobData, Describe, Encoder, Entity};
use dotwork_ecs::Time;
use dotwork_ecs::image::{BufferImage, CommandImage, CommandKind, Need, QueryImage, Reach};
use dotwork_ecs::image::{
    ChunkImage, Encoded, FilterUse, Identity, Stored, SystemImage, ValueImage,
};

use crate::error::{Result, refused};
use crate::records::*;

/// A save that was read in format 1 is written in it, since it lacks what format 2 adds.
pub(super) fn to_bytes(contents: &Contents) -> Result<Vec<u8>> {
    let Contents { image, format, .. } = contents;
    let (mut writer, mut frames) = (Writer::default(), ChunkFrames::default());
    for chunk in image.archetypes.iter().flat_map(|archetype| &archetype.chunks) {
        let out = frames.next_chunk();
        writer.chunk(chunk, contents)?.encode(out);
        if *format > 1 {
            row_versions(chunk).encode(out);
        }
    }
    let mut directory = Encoder::new();
    let additions = (*format > 1).then(|| writer.additions(contents)).transpose()?;
    writer.directory(contents)?.encode(&mut directory);
    if let Some(additions) = additions {
        // Every blob has been met only now.
        Additions { blob_types: writer.contents.types(), ..additions }.encode(&mut directory);
    }

    let directory = directory.finish().map_err(refused)?;
    let frames: Result<Vec<_>, _> = frames.finish().into_iter().map(Encoder::finish).collect();
    let frames = frames.map_err(refused)?;
    let blobs = writer.contents.blobs().iter().map(|blob| blob.bytes());
    let payloads = [&directory[..]].into_iter().chain(blobs);
    Ok(assemble(
        Format { version: *format, ..FORMAT },
        payloads.chain(frames.iter().map(Vec::as_slice)),
    ))
}

/// Numbers blobs in the order of their first use. The map is never iterated.
#[derive(Default)]
struct Writer {
    contents: BlobTable,
    /// For each blob, the index of its contents.
    blobs: Vec<u32>,
    blobs_by_address: HashMap<usize, u32>,
}

impl Writer {
    fn additions(
        &mut self,
        Contents { image, namesakes, build, scene, .. }: &Contents,
    ) -> Result<Additions> {
        let details = |system: &SystemImage| SystemDetails {
            signature: system.signature.clone(),
            group: system.group.clone(),
            is_late: system.is_late,
            was_moved: system.was_moved,
            is_removed: system.is_removed,
            queries: if system.filters.is_empty() { Vec::new() } else { system.queries.clone() },
            usages: Vec::from_iter(system.filters.iter().map(|filter| match filter.usage {
                FilterUse::Never | FilterUse::Once => Usage::Once,
                FilterUse::Renewed => Usage::Renewed,
                FilterUse::Kept => Usage::Kept,
            })),
            targets: system.filters.iter().map(|filter| link_targets(&filter.targets)).collect(),
        };
        Ok(Additions {
            links_written_since: image.links_written_since,
            shared: image.shared.iter().map(|value| self.data(value)).collect::<Result<_>>()?,
            systems: image.systems.iter().map(details).collect(),
            plugin_resources: names(&image.plugin_resources),
            removed_resources: names(&image.removed_resources),
            points: image.points.iter().map(|of| join(&of.point, &of.path)).collect(),
            namesakes: namesakes.iter().map(|of| (name(&of.identity), of.was_used)).collect(),
            build: *build,
            recorded_additions: names(&image.recorded_additions),
            scene: scene.as_ref().map(scene_record).transpose()?,
            blob_types: BlobTypes::default(),
        })
    }

    fn directory(&mut self, contents: &Contents) -> Result<Directory> {
        let image = &contents.image;
        let types = image.types.iter().map(|of| TypeRecord {
            name: join(&of.name, &of.path),
            shape: of.shape.clone(),
            storage: match of.storage {
                Stored::PerEntity => Storage::PerEntity,
                Stored::PerChunk => Storage::PerChunk,
                Stored::Shared => Storage::Shared,
                Stored::LeftOut => Storage::LeftOut,
            },
        });
        let archetypes = image.archetypes.iter().map(|of| ArchetypeRecord {
            types: of.types.clone(),
            is_remnant: of.is_remnant,
            chunks: of.chunks.len() as u32,
        });
        let mut times = Encoder::new();
        times.list(&[&[image.time], &image.pushed_times]);
        let (shape, bytes) = match &contents.stored_times {
            Some(stored) => (stored.shape.clone(), stored.value.bytes.clone()),
            None => (Vec::<Time>::shape(), times.finish().map_err(refused)?),
        };
        let data = Data { bytes, blobs: Vec::new() };
        Ok(Directory {
            game_version: contents.version,
            change_version: image.version,
            times: ValueRecord { name: "times".into(), shape, data },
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
            contents: self.contents.blobs().iter().map(|blob| blob.fingerprint()).collect(),
            blobs: self.blobs.clone(),
        })
    }

    fn system(&mut self, system: &SystemImage) -> Result<SystemRecord> {
        let values = self.values(&system.values)?;
        let filters = system.filters.iter().map(|filter| {
            let (changed, shared) = (names(&filter.changed), self.values(&filter.shared)?);
            Ok(FilterRecord { query: filter.query, since: filter.since, changed, shared })
        });
        Ok(SystemRecord {
            name: join(&system.name, &system.path),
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
        Ok(BufferRecord { point: join(&buffer.point, &buffer.path), commands })
    }

    fn command(&mut self, command: &CommandImage) -> Result<CommandRecord> {
        let targets = match &command.reach {
            Reach::Target => None,
            Reach::List(list) => Some(Targets::List(list.clone())),
            Reach::Query(query) => Some(match self.query(query)? {
                (query, None) => Targets::Query(query),
                (query, Some(rest)) => Targets::Extended(query, rest),
            }),
            Reach::Members(mask) => Some(match self.query(mask)? {
                (mask, None) => Targets::Members(mask),
                (mask, Some(rest)) => Targets::ExtendedMembers(mask, rest),
            }),
            Reach::Holders => Some(Targets::Holders),
        };
        let action = match targets {
            Some(targets) => Action::Many(change(command.kind)?, targets),
            None => action(command.kind),
        };
        let (types, values) = (names(&command.types), self.values(&command.values)?);
        Ok(CommandRecord { action, target: command.target, types, values })
    }

    /// With additions, unless the record says all.
    fn query(&mut self, query: &QueryImage) -> Result<(QueryRecord, Option<QueryAdditions>)> {
        let need = |(of, need): &(Identity, Need)| {
            let need = match *need {
                Need::All => NeedRecord::All,
                Need::None => NeedRecord::None,
                Need::Absent => NeedRecord::Absent,
                Need::Disabled => NeedRecord::Disabled,
                Need::Present => NeedRecord::Present,
                Need::Any(list) => NeedRecord::Any(list as u32),
            };
            (name(of), need)
        };
        let alternatives = Vec::from_iter(query.alternatives.iter().map(|of| AlternativeRecord {
            ignore_enabled: of.ignore_enabled,
            ignore_write_groups: of.ignore_write_groups,
            changed: names(&of.changed),
            order_changed: of.order_changed,
            added: names(&of.added),
        }));
        let common = alternatives.first().filter(|first| {
            !first.ignore_write_groups
                && first.added.is_empty()
                && alternatives.iter().all(|other| other == *first)
        });
        let record = QueryRecord {
            clauses: query
                .alternatives
                .iter()
                .map(|of| of.needs.iter().map(need).collect())
                .collect(),
            ignore_enabled: common.is_some_and(|of| of.ignore_enabled),
            written: names(&query.written),
            read: names(&query.read),
            changed: common.map(|of| of.changed.clone()).unwrap_or_default(),
            order_changed: common.is_some_and(|of| of.order_changed),
            since: query.since,
            shared: self.values(&query.shared)?,
        };
        let is_mixed = common.is_none() && !alternatives.is_empty();
        let additions = QueryAdditions { alternatives, targets: link_targets(&query.targets) };
        Ok((record, (is_mixed || !query.targets.is_empty()).then_some(additions)))
    }

    fn values(&mut self, values: &[ValueImage]) -> Result<Vec<ValueRecord>> {
        let record = |ValueImage { name, path, shape, value }: &ValueImage| {
            let data =
                self.data(value).map_err(|why| refused(format!("{}: {why}", quoted(name))))?;
            Ok(ValueRecord { name: join(name, path), shape: shape.clone(), data })
        };
        values.iter().map(record).collect()
    }

    fn chunk(&mut self, chunk: &ChunkImage, contents: &Contents) -> Result<ChunkRecord> {
        let columns = chunk.columns.iter().map(|column| {
            let data = match column.shared {
                None => self.data(&column.values)?,
                Some(index) if contents.format == 1 => {
                    self.data(&contents.image.shared[index as usize])?
                }
                Some(index) => Data { bytes: index.to_le_bytes().into(), blobs: Vec::new() },
            };
            Ok(ColumnRecord { version: column.version, disabled: column.disabled.clone(), data })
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
        let raw = RawBlob::downcast(blob);
        let raw =
            raw.ok_or_else(|| refused("a value refers to shared data that is not a `Blob`"))?;
        self.blobs.push(self.contents.insert(raw));
        let index = self.blobs.len() as u32 - 1;
        self.blobs_by_address.insert(address, index);
        Ok(index)
    }
}

fn row_versions(chunk: &ChunkImage) -> Vec<RowVersionsRecord> {
    let runs =
        |each: &[u64]| each.chunk_by(u64::eq).map(|run| (run.len() as u16, run[0])).collect();
    let columns = (0..).zip(&chunk.columns);
    let tracked = columns.filter(|(_, of)| !of.changed.is_empty() || !of.added.is_empty());
    Vec::from_iter(tracked.map(|(column, of)| RowVersionsRecord {
        column,
        changed: runs(&of.changed),
        added: runs(&of.added),
    }))
}

fn scene_record(scene: &SceneName) -> Result<SceneRecord> {
    let path = scene.path();
    let not_text = || refused(format_args!("the path of the scene {path:?} is not valid Unicode"));
    let text = path.to_str().ok_or_else(not_text)?.to_owned();
    Ok(if scene.file().is_some() { SceneRecord::File(text) } else { SceneRecord::Embedded(text) })
}

fn name(of: &Identity) -> String {
    join(&of.name, &of.path)
}

fn names(all: &[Identity]) -> Vec<String> {
    all.iter().map(name).collect()
}

fn link_targets(all: &[(Identity, Entity)]) -> LinkTargets {
    all.iter().map(|(links, target)| (name(links), *target)).collect()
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
