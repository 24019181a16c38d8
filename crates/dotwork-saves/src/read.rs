//! Reading a save into an image of the types that wrote it.
//!
//! It checks what [`migrate`](crate::migrate) relies on: that indices are in range, and that each chunk has
//! a column for each type. [`World::import`](dotwork_ecs::World::import) checks the rest.

use std::collections::HashSet;
use std::iter::repeat_n;
use std::sync::Arc;

use dotwork_app::SceneName;
use dotwork_assets::container::{BlobTypes, ByteSource, FrameSequence};
use dotwork_assets::migration::Namesake;
use dotwork_describe::{BlobData, Decoder, Describe, Encoder, Entity, Migration, Unclaimed};
use dotwork_ecs::image::{
    AlternativeImage, FilterUse, Identity, Stored, SystemImage, TypeImage, ValueImage,
};
use dotwork_ecs::image::{ArchetypeImage, ChunkImage, ColumnImage, Encoded, FilterImage, Image};
use dotwork_ecs::image::{BufferImage, CommandImage, CommandKind, Need, QueryImage, Reach};
use dotwork_ecs::{CHUNK_ROWS, Time};

use crate::error::{Result, SaveErrorKind};
use crate::records::*;

pub(super) fn read(source: &ByteSource) -> Result<Contents> {
    FrameSequence::read(source, FORMAT, read_frames)
}

fn read_frames(frames: &mut FrameSequence) -> Result<Contents> {
    let format = frames.version();
    let mut input = Decoder::new(frames.next_payload()?);
    let directory = Directory::decode(&mut input)?;
    let mut additions = Additions::default();
    match format {
        1 => additions.systems.resize_with(directory.systems.len(), SystemDetails::default),
        _ => additions = Additions::decode(&mut input)?,
    }
    input.finish()?;
    if additions.systems.len() != directory.systems.len() {
        return Err(SaveErrorKind::corrupt("its two lists of systems differ in length"));
    }

    let blobs = Blobs::read(&directory, &additions.blob_types, frames)?;
    let mut archetypes = read_archetypes(&directory, &blobs, frames)?;
    let mut shared = each(additions.shared, |data| blobs.data(data))?;
    find_shared_values(&directory, format, &mut archetypes, &mut shared)?;

    let stored_times = blobs.value(directory.times)?;
    let mut pushed_times = read_times(&stored_times)?;
    if pushed_times.is_empty() {
        return Err(SaveErrorKind::corrupt("it has no time"));
    }
    let types = directory.types.into_iter().map(|TypeRecord { name, storage, shape }| {
        let storage = match storage {
            Storage::PerEntity => Stored::PerEntity,
            Storage::PerChunk => Stored::PerChunk,
            Storage::Shared => Stored::Shared,
            Storage::LeftOut => Stored::LeftOut,
        };
        let Identity { name, path } = split(&name);
        TypeImage { name, path, shape, storage }
    });
    let image = Image {
        version: directory.change_version,
        time: pushed_times.remove(0),
        pushed_times,
        max_delta: directory.max_delta,
        buffers_begun: directory.buffers_begun,
        links_written_since: additions.links_written_since,
        free: directory.free,
        retired: directory.retired,
        types: types.collect(),
        recorded_additions: identities(additions.recorded_additions),
        archetypes,
        shared,
        systems: each(directory.systems.into_iter().zip(additions.systems), |of| blobs.system(of))?,
        plugin_resources: identities(additions.plugin_resources),
        removed_resources: identities(additions.removed_resources),
        points: additions.points.iter().map(|point| buffer(point, Vec::new())).collect(),
        resources: each(directory.resources, |value| blobs.value(value))?,
        commands: each(directory.commands, |BufferRecord { point, commands }| {
            Ok(buffer(&point, each(commands, |of| blobs.command(of))?))
        })?,
    };
    let namesake = |(name, was_used): (String, bool)| Namesake::new(split(&name), was_used);
    let namesakes = additions.namesakes.into_iter().map(namesake).collect();
    Ok(Contents {
        image,
        version: directory.game_version,
        format,
        namesakes,
        build: additions.build,
        stored_times: Some(stored_times),
        scene: additions.scene.map(|scene| match scene {
            SceneRecord::File(path) => SceneName::File(path.into()),
            SceneRecord::Embedded(name) => SceneName::Embedded(name.into()),
        }),
    })
}

/// `Time` may have gained fields since it was saved.
fn read_times(saved: &ValueImage) -> Result<Vec<Time>> {
    let migration = Migration::new(&saved.shape, &Vec::<Time>::shape(), Unclaimed::Refuse);
    let (mut input, mut out) = (saved.value.decoder(), Encoder::new());
    migration.map_err(SaveErrorKind::corrupt)?.convert(&mut input, &mut out)?;
    input.finish()?;
    Ok(Vec::decode(&mut Encoded::of(out).map_err(SaveErrorKind::corrupt)?.decoder())?)
}

fn buffer(point: &str, commands: Vec<CommandImage>) -> BufferImage {
    let Identity { name, path } = split(point);
    BufferImage { point: name, path, commands }
}

fn identities(names: Vec<String>) -> Vec<Identity> {
    names.iter().map(|name| split(name)).collect()
}

fn link_targets(stored: LinkTargets) -> Vec<(Identity, Entity)> {
    stored.iter().map(|(links, target)| (split(links), *target)).collect()
}

/// Turns the data of each shared column into an index into `shared`. In format 1 it is the value.
fn find_shared_values(
    directory: &Directory,
    format: u32,
    archetypes: &mut [ArchetypeImage],
    shared: &mut Vec<Encoded>,
) -> Result<()> {
    for ArchetypeImage { types, chunks, .. } in archetypes {
        let columns = chunks.iter_mut().flat_map(|chunk| chunk.columns.iter_mut().zip(&*types));
        for (column, _) in columns
            .filter(|(_, of)| matches!(directory.types[**of as usize].storage, Storage::Shared))
        {
            let data = std::mem::take(&mut column.values);
            let index = if format == 1 {
                shared.push(data);
                Some(shared.len() as u32 - 1)
            } else {
                data.bytes.try_into().ok().map(u32::from_le_bytes)
            };
            let index = index.filter(|&index| (index as usize) < shared.len());
            let lacking =
                || SaveErrorKind::corrupt("a chunk has a shared value that is not listed");
            column.shared = Some(index.ok_or_else(lacking)?);
        }
    }
    Ok(())
}

fn read_archetypes(
    directory: &Directory,
    blobs: &Blobs,
    frames: &mut FrameSequence,
) -> Result<Vec<ArchetypeImage>> {
    let total: u64 = directory.archetypes.iter().map(|of| u64::from(of.chunks)).sum();
    let (mut chunks, format) = (Vec::new(), frames.version());
    while (chunks.len() as u64) < total {
        let mut input = Decoder::new(frames.next_payload()?);
        while input.remaining() > 0 {
            let mut chunk = blobs.chunk(ChunkRecord::decode(&mut input)?)?;
            if format > 1 {
                add_row_versions(&mut chunk, Vec::decode(&mut input)?)?;
            }
            chunks.push(chunk);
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

fn add_row_versions(chunk: &mut ChunkImage, records: Vec<RowVersionsRecord>) -> Result<()> {
    let misfit = || SaveErrorKind::corrupt("the versions of a chunk's rows do not fit it");
    let rows = chunk.entities.len();
    let expand = |runs: Vec<(u16, u64)>| {
        let each = runs.into_iter().flat_map(|(count, version)| repeat_n(version, count.into()));
        let each: Vec<_> = each.take(rows + 1).collect();
        if [0, rows].contains(&each.len()) { Ok(each) } else { Err(misfit()) }
    };
    for RowVersionsRecord { column, changed, added } in records {
        let column = chunk.columns.get_mut(column as usize).ok_or_else(misfit)?;
        (column.changed, column.added) = (expand(changed)?, expand(added)?);
    }
    Ok(())
}

/// The file's blobs, which turn the records that refer to them into images.
struct Blobs(Vec<Arc<dyn BlobData>>);

impl Blobs {
    fn read(directory: &Directory, types: &BlobTypes, frames: &mut FrameSequence) -> Result<Self> {
        let mut contents = each(directory.contents.iter().enumerate(), |(index, &fingerprint)| {
            Ok((Arc::new(types.blob(index, fingerprint, frames.next_payload()?)), false))
        })?;
        let blobs = each(&directory.blobs, |&index| {
            let (blob, is_taken) =
                contents.get_mut(index as usize).ok_or_else(|| no_blob(index))?;
            Ok(match std::mem::replace(is_taken, true) {
                false => blob.clone() as Arc<dyn BlobData>,
                true => Arc::new(blob.duplicate()),
            })
        });
        blobs.map(Self)
    }

    fn data(&self, Data { bytes, blobs }: Data) -> Result<Encoded> {
        let blob = |index| self.0.get(index as usize).cloned().ok_or_else(|| no_blob(index));
        Ok(Encoded { bytes, blobs: each(blobs, blob)? })
    }

    fn value(&self, ValueRecord { name, shape, data }: ValueRecord) -> Result<ValueImage> {
        let Identity { name, path } = split(&name);
        Ok(ValueImage { name, path, shape, value: self.data(data)? })
    }

    fn chunk(&self, record: ChunkRecord) -> Result<ChunkImage> {
        let ChunkRecord { entities, order_version, open_rank, columns } = record;
        let rows = entities.len();
        if !(1..=CHUNK_ROWS).contains(&rows) {
            return Err(SaveErrorKind::corrupt(format_args!("a chunk claims {rows} entities")));
        }
        let columns = each(columns, |ColumnRecord { version, disabled, data }| {
            Ok(ColumnImage {
                version,
                disabled,
                values: self.data(data)?,
                ..ColumnImage::default()
            })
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
                    Targets::Query(query) => Reach::Query(self.query(query, None)?),
                    Targets::Members(mask) => Reach::Members(self.query(mask, None)?),
                    Targets::Extended(query, rest) => Reach::Query(self.query(query, Some(rest))?),
                    Targets::ExtendedMembers(mask, rest) => {
                        Reach::Members(self.query(mask, Some(rest))?)
                    }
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
        Ok(CommandImage {
            kind,
            target,
            reach,
            types: identities(types),
            values: each(values, |of| self.value(of))?,
        })
    }

    fn query(&self, record: QueryRecord, additions: Option<QueryAdditions>) -> Result<QueryImage> {
        let need = |(name, need): (String, NeedRecord)| {
            let need = match need {
                NeedRecord::All => Need::All,
                NeedRecord::None => Need::None,
                NeedRecord::Absent => Need::Absent,
                NeedRecord::Disabled => Need::Disabled,
                NeedRecord::Present => Need::Present,
                NeedRecord::Any(list) => Need::Any(list as usize),
            };
            (split(&name), need)
        };
        let QueryRecord { clauses, ignore_enabled, changed, order_changed, .. } = record;
        let common = AlternativeRecord {
            ignore_enabled,
            ignore_write_groups: false,
            changed,
            order_changed,
            added: Vec::new(),
        };
        let (rest, targets) = match additions {
            Some(QueryAdditions { alternatives, targets }) => (alternatives, targets),
            None => (vec![common; clauses.len()], Vec::new()),
        };
        if rest.len() != clauses.len() {
            return Err(SaveErrorKind::corrupt("a query's alternatives do not fit its clauses"));
        }
        let alternatives = clauses.into_iter().zip(rest).map(|(needs, rest)| AlternativeImage {
            needs: needs.into_iter().map(need).collect(),
            ignore_enabled: rest.ignore_enabled,
            ignore_write_groups: rest.ignore_write_groups,
            changed: identities(rest.changed),
            order_changed: rest.order_changed,
            added: identities(rest.added),
        });
        Ok(QueryImage {
            alternatives: alternatives.collect(),
            written: identities(record.written),
            read: identities(record.read),
            since: record.since,
            shared: each(record.shared, |of| self.value(of))?,
            targets: link_targets(targets),
        })
    }

    fn system(&self, (record, details): (SystemRecord, SystemDetails)) -> Result<SystemImage> {
        let (mut usages, mut targets) = (details.usages.into_iter(), details.targets.into_iter());
        let filters = each(record.filters, |FilterRecord { query, since, changed, shared }| {
            let usage = match usages.next() {
                None | Some(Usage::Once) => FilterUse::Once,
                Some(Usage::Renewed) => FilterUse::Renewed,
                Some(Usage::Kept) => FilterUse::Kept,
            };
            let (changed, shared) = (identities(changed), each(shared, |of| self.value(of))?);
            let targets = link_targets(targets.next().unwrap_or_default());
            Ok(FilterImage { query, usage, since, changed, shared, targets })
        })?;
        let Identity { name, path } = split(&record.name);
        Ok(SystemImage {
            name,
            path,
            signature: details.signature,
            group: details.group,
            is_late: details.is_late,
            was_moved: details.was_moved,
            is_removed: details.is_removed,
            queries: details.queries,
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
