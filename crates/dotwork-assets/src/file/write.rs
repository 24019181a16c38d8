//! Turning a world into the bytes of a scene file.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use dotwork_describe::{BlobData, Decoder, Describe, Encoder, Entity};
use dotwork_ecs::columns::LooseColumn;
use dotwork_ecs::{ChunkRef, ComponentType, Prefab, World};
use dotwork_math::Aabb;
use dotwork_transform::LocalToWorld;

use super::chunks::write_chunk;
use super::directory::{
    Appendix, BlobRecord, Directory, FORMAT, FrameRecord, POOLED, SectionRecord, TypeRecord,
};
use super::frames::ChunkFrames;
use super::numbering::{Numbering, group_and_number};
use super::stored_types::ambiguous_name;
use super::{Result, frames};
use crate::blob::raw::RawBlob;
use crate::blob::table::BlobTable;
use crate::error::SceneErrorKind;
use crate::prefab::PrefabRef;
use crate::section::{LocalBounds, Section, SectionBounds, SectionMetadata};

/// A shared value of this length, such as a table of meshes, is stored once for all sections.
const POOLED_BYTES: usize = 1 << 10;

/// A world's frames, and the directory that goes before them.
pub(super) struct Encoded {
    directory: Directory,
    frames: Vec<Vec<u8>>,
    pool: Vec<Vec<u8>>,
    blobs: BlobTable,
    pub types: Vec<ComponentType>,
}

/// A chunk and its position in the world's order.
type Ordered<'w> = (u32, ChunkRef<'w>);

impl Encoded {
    /// `root` is that of a prefab.
    pub fn new(world: &World, fingerprint: u64, root: Option<Entity>) -> Result<Self> {
        let chunks: Vec<_> = world.chunks().filter(|chunk| !chunk.is_remnant()).collect();
        let types: BTreeSet<_> = chunks.iter().flat_map(|chunk| chunk.types()).collect();
        let types = Vec::from_iter(types);
        if let Some(pair) = types
            .windows(2)
            .find(|pair| (pair[0].name(), pair[0].path()) == (pair[1].name(), pair[1].path()))
        {
            return Err(ambiguous_name(pair[0].name()));
        }
        let (sections, groups) = into_groups(&chunks)?;
        let mut numbering = Numbering::default();
        for (group, chunks) in groups.iter().enumerate() {
            chunks.iter().for_each(|&(_, chunk)| numbering.add(group, chunk));
        }
        if let Some(root) = root.filter(|&root| numbering.get(root).is_null()) {
            let why = format!("the prefab's root {root} is not an entity of its world");
            return Err(SceneErrorKind::Refused(why));
        }
        let metadata = groups.last().into_iter().flatten();
        let described_sections = metadata.map(|&(_, chunk)| section_of(chunk)).collect();
        let type_paths = types.iter().map(|of| of.path().into()).collect();
        let shapes = types.iter().map(|of| of.shape()).collect();
        let directory = Directory {
            appendix: Appendix { type_paths, described_sections, shapes, ..Appendix::default() },
            fingerprint,
            root: numbering.get(root.unwrap_or_default()),
            types: types.iter().copied().map(TypeRecord::of).collect(),
            sections,
            ..Directory::default()
        };
        let out = Self {
            directory,
            frames: Vec::new(),
            pool: Vec::new(),
            blobs: BlobTable::default(),
            types,
        };
        let (referred_to, archetypes, shared, pooled) = Default::default();
        let mut writer = Writer { out, numbering, referred_to, archetypes, shared, pooled };
        for chunks in &groups {
            writer.group(chunks).map_err(|error| find_unwritable(chunks).unwrap_or(error))?;
        }
        let Self { directory, blobs, .. } = &mut writer.out;
        directory.blobs.extend(blobs.blobs().iter().map(|blob| BlobRecord {
            fingerprint: blob.fingerprint(),
            len: blob.bytes().len() as u64,
            offset: 0,
        }));
        directory.appendix.blob_types = blobs.types();
        directory.appendix.referred_to.extend(writer.referred_to);
        // The shapes are the only part of the directory that could be nested too deeply to encode.
        encoded(&directory.appendix)?;
        Ok(writer.out)
    }

    /// The file of a scene that has these prefabs, each with the hash of its own file.
    pub fn to_bytes(&self, prefabs: impl IntoIterator<Item = (PrefabRef, u64)>) -> Vec<u8> {
        let mut directory = self.directory.clone();
        (directory.prefabs, directory.appendix.prefab_hashes) = prefabs.into_iter().unzip();
        let [appendix, directory] = [encoded(&directory.appendix), encoded(&directory)]
            .map(|bytes| bytes.expect("`new` has checked that it can be encoded"));
        let blobs = self.blobs.blobs().iter().map(|blob| blob.bytes());
        let rest = self.frames.iter().chain([&appendix]).chain(&self.pool).map(Vec::as_slice);
        frames::assemble(FORMAT, [&directory[..]].into_iter().chain(blobs).chain(rest))
    }
}

fn encoded(value: &impl Describe) -> Result<Vec<u8>> {
    let mut out = Encoder::new();
    value.encode(&mut out);
    out.finish().map_err(refused)
}

fn section_of(chunk: ChunkRef) -> u32 {
    chunk.get::<Section>().map_or(0, |section| section.0)
}

/// The sections, and the chunks of each, followed by those of the metadata entities.
fn into_groups<'w>(chunks: &[ChunkRef<'w>]) -> Result<(Vec<SectionRecord>, Vec<Vec<Ordered<'w>>>)> {
    let mut sections = BTreeMap::from([(0, Vec::new())]);
    let (mut metadata, mut given_bounds) = (Vec::new(), HashMap::new());
    for (order, &chunk) in (0..).zip(chunks) {
        let number = section_of(chunk);
        let content = sections.entry(number).or_default();
        if chunk.get::<SectionMetadata>().is_none() {
            content.push((order, chunk));
            continue;
        }
        let bounds = chunk.get::<SectionBounds>().map(|bounds| bounds[0].0);
        if given_bounds.insert(number, bounds).is_some() || chunk.entities().len() > 1 {
            return Err(SceneErrorKind::Refused(format!(
                "section {number} has more than one entity with `SectionMetadata`\n\
                 help: put all of a section's metadata on one entity"
            )));
        }
        metadata.push((order, chunk));
    }
    let records = sections.iter().map(|(&number, content)| {
        let given = given_bounds.get(&number).copied().flatten();
        SectionRecord { number, bounds: given.unwrap_or_else(|| bounds_of(content)) }
    });
    Ok((records.collect(), sections.into_values().chain([metadata]).collect()))
}

/// The box around what the chunks draw, and around the positions of their other entities.
fn bounds_of(chunks: &[Ordered]) -> Aabb {
    let mut total = Aabb::EMPTY;
    for (_, chunk) in chunks.iter().filter(|(_, chunk)| chunk.get::<Prefab>().is_none()) {
        let drawn = chunk.get::<LocalBounds>().unwrap_or_default();
        for (row, matrix) in chunk.get::<LocalToWorld>().unwrap_or_default().iter().enumerate() {
            total = match drawn.get(row).filter(|local| !local.0.is_empty()) {
                Some(local) => total.union(local.0.transformed(&matrix.0)),
                None => total.including(matrix.0.translation),
            };
        }
    }
    total
}

struct Writer {
    out: Encoded,
    numbering: Numbering,
    referred_to: BTreeSet<u32>,
    /// Indices into the directory's list. This map and those below are never iterated.
    archetypes: HashMap<Vec<u32>, u32>,
    /// The pool's index for each id of a shared value, and for each encoding.
    shared: HashMap<Option<usize>, u32>,
    pooled: HashMap<Stored, u32>,
}

/// Bytes, and the file's index for each blob that they refer to.
type Stored = (Vec<u8>, Vec<u32>);

/// The first frame of a group.
#[derive(Default)]
struct SharedValues {
    frame: Encoder,
    /// The index of each entry. This map is never iterated.
    indices: HashMap<Stored, u32>,
}

impl Writer {
    fn group(&mut self, chunks: &[Ordered]) -> Result<()> {
        let mut shared = SharedValues::default();
        let mut frames = ChunkFrames::default();
        for &(order, chunk) in chunks {
            let out = frames.next_chunk();
            (self.archetype(chunk), order).encode(out);
            write_chunk(chunk, out, |component, out| {
                if component.is_shared() {
                    self.shared_index(chunk, component, &mut shared)?.encode(out);
                } else if component.has_entities() {
                    self.renumbered(chunk, component)?.encode(out);
                } else {
                    chunk.encode(component, out).map_err(refused)?;
                }
                Ok(())
            })?;
        }
        let mut records = Vec::new();
        for frame in (!chunks.is_empty()).then_some(shared.frame).into_iter().chain(frames.finish())
        {
            let (bytes, blobs) = self.finish(frame)?;
            records.push(FrameRecord { len: bytes.len() as u64, blobs, offset: 0 });
            self.out.frames.push(bytes);
        }
        self.out.directory.groups.push(records);
        Ok(())
    }

    /// The index of a chunk's shared value among those of its group, to which it is added if new.
    fn shared_index(
        &mut self,
        chunk: ChunkRef,
        component: ComponentType,
        group: &mut SharedValues,
    ) -> Result<u32> {
        let (id, next) = (chunk.shared_id(component), group.indices.len() as u32);
        let pooled = match self.shared.get(&id) {
            Some(&pooled) => pooled,
            None => {
                let (of, value) = (self.type_index(component), self.renumbered(chunk, component)?);
                let write = |out: &mut Encoder| {
                    of.encode(out);
                    value.encode(out);
                };
                let mut alone = Encoder::new();
                write(&mut alone);
                let stored = self.finish(alone)?;
                if stored.0.len() < POOLED_BYTES {
                    return Ok(*group.indices.entry(stored).or_insert_with(|| {
                        write(&mut group.frame);
                        next
                    }));
                }
                let pooled = self.pool_index(stored);
                *self.shared.entry(id).or_insert(pooled)
            }
        };
        let mark = POOLED | pooled;
        Ok(*group.indices.entry((mark.to_le_bytes().into(), Vec::new())).or_insert_with(|| {
            mark.encode(&mut group.frame);
            next
        }))
    }

    fn pool_index(&mut self, stored: Stored) -> u32 {
        *self.pooled.entry(stored).or_insert_with_key(|(bytes, blobs)| {
            let record = FrameRecord { len: bytes.len() as u64, blobs: blobs.clone(), offset: 0 };
            self.out.directory.appendix.pool.push(record);
            self.out.pool.push(bytes.clone());
            self.out.pool.len() as u32 - 1
        })
    }

    fn type_index(&self, component: ComponentType) -> u32 {
        self.out.types.partition_point(|&other| other < component) as u32
    }

    fn archetype(&mut self, chunk: ChunkRef) -> u32 {
        let types = chunk.types().map(|component| self.type_index(component)).collect();
        let listed = &mut self.out.directory.archetypes;
        *self.archetypes.entry(types).or_insert_with_key(|types| {
            listed.push(types.clone());
            listed.len() as u32 - 1
        })
    }

    /// A copy of a column, with stored handles for its references.
    fn renumbered(&mut self, chunk: ChunkRef, component: ComponentType) -> Result<LooseColumn> {
        let mut copy = copy_of(chunk, component)?;
        // A shared value may go to the pool, where it serves other groups too.
        let own = Some(self.out.directory.groups.len()).filter(|_| !component.is_shared());
        copy.map_entities(&mut |entity| {
            let stored = self.numbering.get(entity);
            let group = group_and_number(stored)
                .map(|(group, _)| group)
                // A reverse list loses its entries of other groups unless those load with it.
                .filter(|&group| Some(group) != own && !component.is_reverse_list());
            self.referred_to.extend(group.map(|group| group as u32));
            stored
        });
        Ok(copy)
    }

    fn finish(&mut self, encoder: Encoder) -> Result<Stored> {
        let blobs = encoder.blobs().iter().map(|blob| Ok(self.out.blobs.insert(raw(blob)?)));
        let blobs = blobs.collect::<Result<_>>()?;
        Ok((encoder.finish().map_err(refused)?, blobs))
    }
}

/// Copies through the stored form, which serves types that cannot be cloned too.
fn copy_of(chunk: ChunkRef, component: ComponentType) -> Result<LooseColumn> {
    let mut out = Encoder::new();
    chunk.encode(component, &mut out).map_err(refused)?;
    let blobs = out.blobs().to_vec();
    blobs.iter().try_for_each(|blob| raw(blob).map(drop))?;
    let bytes = out.finish().map_err(refused)?;
    let input = &mut Decoder::new(&bytes).with_blobs(&blobs);
    LooseColumn::decode(component, chunk.entities().len(), input).map_err(refused)
}

/// Finds the type that cannot be written, which an encoder's error does not name.
fn find_unwritable(chunks: &[Ordered]) -> Option<SceneErrorKind> {
    let mut columns =
        chunks.iter().flat_map(|&(_, chunk)| chunk.types().map(move |of| (chunk, of)));
    columns.find_map(|(chunk, component)| {
        let reason = copy_of(chunk, component).err()?.to_string();
        Some(SceneErrorKind::NoStoredForm { component: component.name().into(), reason })
    })
}

fn raw(blob: &Arc<dyn BlobData>) -> Result<Arc<RawBlob>> {
    RawBlob::downcast(blob).ok_or_else(|| refused("it refers to shared data that is not a `Blob`"))
}

fn refused(reason: impl ToString) -> SceneErrorKind {
    SceneErrorKind::Refused(reason.to_string())
}
