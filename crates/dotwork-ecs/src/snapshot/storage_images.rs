//! Converting a saved storage to an [`Image`], and back. An image may be damaged in any way, so the
//! import checks all of it.

use std::sync::Arc;

use dotwork_describe::Encoder;

use super::image::{ArchetypeImage, ChunkImage, ColumnImage, Image, Stored, TypeImage};
use super::known_types::{KnownTypes, invalid, quoted};
use super::query_images::sorted_names;
use crate::component::{CHUNK_ROWS, Encoded, Info, MAX_SHARED, Remnant, StorageKind, info_of};
use crate::error::Error;
use crate::storage::{
    ChunkId, DisabledRows, Location, MAX_CHUNKS, OwnedValues, SavedArchetype, SavedChunk,
    SavedColumn, SavedEntities, SavedHandles, SavedStorage, SharedValue, SharedValues, Storage,
    TrackedRows,
};
use crate::util::{HashMap, sort_by, sort_by_key};

/// Gives each distinct shared value its place in an image.
#[derive(Default)]
struct SharedExport<'a> {
    indices: HashMap<&'a SharedValue, u32>,
    values: Vec<Encoded>,
}

impl<'a> SharedExport<'a> {
    fn index_of(&mut self, value: &'a SharedValue) -> Result<u32, Error> {
        let next = self.values.len() as u32;
        let index = *self.indices.entry(value).or_insert(next);
        if index == next {
            self.values.push(encoded(value.info, |out| value.encode(out))?);
        }
        Ok(index)
    }
}

/// Reads each of an image's shared values once.
struct SharedImport<'a> {
    image: &'a [Encoded],
    stored: &'a SharedValues,
    read: HashMap<u32, Arc<SharedValue>>,
}

impl SharedImport<'_> {
    fn get(&mut self, index: Option<u32>, info: &'static Info) -> Result<Arc<SharedValue>, Error> {
        let lacking = || invalid(format!("a chunk has no shared value of `{}`", info.name()));
        let index = index.ok_or_else(lacking)?;
        if let Some(value) = self.read.get(&index) {
            return (value.info == info).then(|| value.clone()).ok_or_else(lacking);
        }
        let value = decoded(info, self.image.get(index as usize).ok_or_else(lacking)?, 1)?;
        // With the world's own copy, the restore has no values to compare for each chunk.
        let value = value.into_shared();
        let value = self.stored.find(&value).cloned().unwrap_or_else(|| Arc::new(value));
        Ok(self.read.entry(index).or_insert(value).clone())
    }
}

pub(super) fn encoded(
    info: &'static Info,
    write: impl FnOnce(&mut Encoder),
) -> Result<Encoded, Error> {
    let mut out = Encoder::new();
    write(&mut out);
    Encoded::of(out)
        .map_err(|error| Error::Opaque { component: info.public(), reason: error.to_string() })
}

fn decoded(info: &'static Info, values: &Encoded, count: usize) -> Result<OwnedValues, Error> {
    OwnedValues::decode(info, values, count)
        .map_err(|error| invalid(format!("in a column of `{}`, {error}", info.name())))
}

impl SavedChunk {
    fn types(&self) -> impl Iterator<Item = &'static Info> + '_ {
        self.columns.iter().map(|column| column.values.info)
    }

    fn export<'a>(&'a self, shared: &mut SharedExport<'a>) -> Result<ChunkImage, Error> {
        let rows = self.types().map(|info| info.options.chunk_rows).min().unwrap_or(CHUNK_ROWS);
        let columns = self.columns.iter().filter(|column| !column.values.info.is_hidden());
        Ok(ChunkImage {
            entities: self.entities.to_vec(),
            order_version: self.order_version,
            open_rank: if self.entities.len() < rows { self.open_position } else { 0 },
            columns: columns
                .map(|column| column.export(self.entities.len(), shared))
                .collect::<Result<_, _>>()?,
        })
    }

    /// `types` are in the order of the image's columns.
    fn import(
        image: &ChunkImage,
        types: &[&'static Info],
        now: u64,
        shared: &mut SharedImport,
    ) -> Result<Self, Error> {
        let most = types.iter().map(|info| info.options.chunk_rows).min().unwrap_or(CHUNK_ROWS);
        let rows = image.entities.len();
        if !(1..=most).contains(&rows) {
            return Err(invalid(format!(
                "a chunk of {types:?} has {rows} entities, not 1 to {most}"
            )));
        } else if image.columns.len() != types.len() {
            return Err(invalid(format!(
                "a chunk of {types:?} has {} columns",
                image.columns.len()
            )));
        } else if image
            .columns
            .iter()
            .map(|of| of.version)
            .chain([image.order_version])
            .any(|at| at > now)
        {
            return Err(invalid(format!(
                "a chunk of {types:?} has a later version than the world"
            )));
        }
        let columns = image.columns.iter().zip(types);
        let columns = columns.map(|(column, info)| {
            let tracked = TrackedRows::import(column, info, image)?;
            Ok(SavedColumn { tracked, ..SavedColumn::import(column, info, rows, shared)? })
        });
        Ok(Self {
            open_position: image.open_rank,
            order_version: image.order_version,
            entities: SavedHandles::of(&image.entities),
            columns: columns.collect::<Result<_, Error>>()?,
            ..Self::unused()
        })
    }
}

impl SavedColumn {
    fn export<'a>(
        &'a self,
        rows: usize,
        shared: &mut SharedExport<'a>,
    ) -> Result<ColumnImage, Error> {
        let info = self.values.info;
        let mut image = ColumnImage { version: self.version, ..ColumnImage::default() };
        match &self.shared {
            Some(value) => image.shared = Some(shared.index_of(value)?),
            None if info.public().stored() == Stored::LeftOut => {}
            None => image.values = encoded(info, |out| self.values.encode(out))?,
        }
        let disabled = self.disabled.iter().flat_map(|rows| rows.iter());
        image.disabled.extend(disabled.map(|row| row as u16));
        self.tracked.iter().for_each(|tracked| tracked.export(rows, &mut image));
        Ok(image)
    }

    fn import(
        image: &ColumnImage,
        info: &'static Info,
        rows: usize,
        shared: &mut SharedImport,
    ) -> Result<Self, Error> {
        let (mut column, name) = (Self { version: image.version, ..Self::new(info) }, info.name());
        let component = info.public();
        match component.stored() {
            Stored::LeftOut if info.has_default => {}
            Stored::LeftOut => return Err(Error::NoDefault { component }),
            _ if !info.can_clone => return Err(Error::NotClone { entity: None, component }),
            Stored::Shared => column.shared = Some(shared.get(image.shared, info)?),
            Stored::PerEntity => column.values = decoded(info, &image.values, rows)?,
            Stored::PerChunk => column.values = decoded(info, &image.values, 1)?,
        }
        let bits = DisabledRows::default();
        for row in image.disabled.iter().copied().map(usize::from) {
            if row >= rows || !info.enableable {
                return Err(invalid(format!("row {row} of `{name}` has no enabled bit")));
            }
            bits.set(row, true);
        }
        column.disabled.iter_mut().for_each(|rows| **rows = bits.load());
        Ok(column)
    }
}

impl SavedStorage {
    fn occupied(&self) -> Vec<Vec<&SavedChunk>> {
        let lists = self.archetypes.iter().filter(|of| !of.chunks.is_empty());
        let mut lists: Vec<Vec<_>> = lists
            .map(|of| of.chunks.iter().map(|id| &self.chunks[id.0 as usize]).collect())
            .collect();
        sort_by(&mut lists, |left, right| left[0].types().cmp(right[0].types()));
        lists
    }

    /// Refuses left-out types that an import could give no value.
    pub fn check_defaults(&self) -> Result<(), Error> {
        let lists = self.occupied();
        let mut types = lists.iter().flat_map(|chunks| chunks[0].types());
        match types.find(|info| info.options.left_out && !info.has_default) {
            Some(info) => Err(Error::NoDefault { component: info.public() }),
            None => Ok(()),
        }
    }

    pub fn export(&self, image: &mut Image) -> Result<(), Error> {
        image.links_written_since = self.links_written_since;
        let (mut index_of, mut shared) = (HashMap::default(), SharedExport::default());
        for chunks in self.occupied() {
            let types = chunks[0].types().filter(|info| !info.is_hidden()).map(|info| {
                *index_of.entry(info).or_insert_with(|| {
                    image.types.push(TypeImage::of(info.public()));
                    image.types.len() as u32 - 1
                })
            });
            image.archetypes.push(ArchetypeImage {
                types: types.collect(),
                is_remnant: chunks[0].types().any(Info::is_hidden),
                chunks: chunks
                    .iter()
                    .map(|chunk| chunk.export(&mut shared))
                    .collect::<Result<_, _>>()?,
            });
        }
        image.shared = shared.values;
        image.recorded_additions = sorted_names(&self.recorded_additions, Vec::new());
        (image.free, image.retired) = self.entities.unused_slots();
        Ok(())
    }
}

impl Storage {
    /// A consistent copy to restore. `types` has the type of each of the image's own.
    pub fn import(
        &mut self,
        image: &Image,
        types: &[&'static Info],
        known: &KnownTypes,
    ) -> Result<SavedStorage, Error> {
        let (mut chunks, read) = (Vec::new(), HashMap::default());
        let mut shared = SharedImport { image: &image.shared, stored: &self.shared, read };
        for archetype in &image.archetypes {
            let types = archetype_types(archetype, types)?;
            for chunk in &archetype.chunks {
                let mut chunk = SavedChunk::import(chunk, &types, image.version, &mut shared)?;
                if archetype.is_remnant {
                    let mut tag = SavedColumn::new(info_of::<Remnant>());
                    tag.version = chunk.order_version;
                    chunk.columns.push(tag);
                }
                sort_by_key(&mut chunk.columns, |column| column.values.info);
                chunks.push(chunk);
            }
        }
        if chunks.len() > MAX_CHUNKS {
            return Err(invalid(format!("it has more than {MAX_CHUNKS} chunks")));
        }
        let live = (0..).map(ChunkId).zip(&chunks).flat_map(|(id, chunk)| {
            chunk
                .entities
                .iter()
                .enumerate()
                .map(move |(row, &entity)| (entity, Location::new(id, row)))
        });
        let entities =
            SavedEntities::assemble(live, &image.free, &image.retired).map_err(invalid)?;

        // An image may list one set of types twice, such as after a type was dropped from it.
        let mut archetypes = Vec::new();
        for (id, chunk) in (0..).map(ChunkId).zip(&mut chunks) {
            chunk.archetype = self.archetype_of(chunk.types())?;
            archetypes.resize_with(self.archetypes.len(), SavedArchetype::default);
            let archetype = &mut archetypes[chunk.archetype.0 as usize];
            archetype.chunks.push(id);
            archetype.order_version = archetype.order_version.max(chunk.order_version);
        }
        // Versions of additions that were not kept up to date would soon be wrong.
        let columns = chunks.iter().flat_map(|chunk| &chunk.columns);
        let with_additions = columns.filter(|it| it.tracked.iter().any(|of| of.added.is_some()));
        let listed = image.recorded_additions.iter().filter_map(|name| known.named(name).ok());
        let recorded_additions = listed.chain(with_additions.map(|it| it.values.info)).collect();
        Ok(SavedStorage {
            entities,
            chunks,
            archetypes,
            recorded_additions,
            ..SavedStorage::default()
        })
    }
}

fn archetype_types(
    archetype: &ArchetypeImage,
    all: &[&'static Info],
) -> Result<Vec<&'static Info>, Error> {
    let mut types = Vec::new();
    for &index in &archetype.types {
        let unlisted = || invalid(format!("an archetype has the type {index} of {}", all.len()));
        let info = *all.get(index as usize).ok_or_else(unlisted)?;
        if types.contains(&info) {
            return Err(invalid(format!("an archetype has {} twice", quoted(info.name()))));
        }
        types.push(info);
    }
    if types.iter().filter(|info| info.kind == StorageKind::Shared).count() > MAX_SHARED {
        Err(invalid(format!("an archetype has more than {MAX_SHARED} shared types")))
    } else if archetype.is_remnant && !types.iter().any(|info| info.options.cleanup) {
        Err(invalid(format!("destroyed entities of {types:?} have no cleanup component")))
    } else {
        Ok(types)
    }
}
