//! Turning a world into the bytes of a scene file.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use dotwork_describe::{BlobData, Decoder, Describe, Encoder, Entity};
use dotwork_ecs::columns::LooseColumn;
use dotwork_ecs::{ChunkRef, ComponentType, Prefab, World};
use dotwork_math::Aabb;
use dotwork_transform::LocalToWorld;

use super::chunks::write_chunk;
use super::directory::{
    BlobRecord, Directory, FORMAT, FrameRecord, SectionRecord, TypeRecord, namesakes,
};
use super::{Numbering, Result, frames};
use crate::blob::RawBlob;
use crate::graphics::LocalBounds;
use crate::{PrefabRef, SceneErrorKind, Section, SectionBounds, SectionMetadata};

/// A frame of chunks ends once it is this long, so that a reader finds it still in cache.
const FRAME_BYTES: usize = 128 << 10;

/// A world's frames, and the directory that goes before them.
pub(super) struct Encoded {
    directory: Directory,
    frames: Vec<Vec<u8>>,
    blobs: Vec<Arc<RawBlob>>,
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
        if let Some(pair) = types.windows(2).find(|pair| pair[0].name() == pair[1].name()) {
            return Err(namesakes(pair[0]));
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
        let directory = Directory {
            fingerprint,
            root: numbering.get(root.unwrap_or_default()),
            types: types.iter().copied().map(TypeRecord::of).collect(),
            sections,
            ..Directory::default()
        };
        let out = Self { directory, frames: Vec::new(), blobs: Vec::new(), types };
        let (archetypes, blobs) = Default::default();
        let mut writer = Writer { out, numbering, archetypes, blobs };
        for chunks in &groups {
            writer.group(chunks).map_err(|error| blame(chunks).unwrap_or(error))?;
        }
        Ok(writer.out)
    }

    pub fn set_prefabs(&mut self, prefabs: Vec<PrefabRef>) {
        self.directory.prefabs = prefabs;
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Encoder::new();
        self.directory.encode(&mut out);
        let directory = out.finish().expect("a directory is shallow and fully described");
        let blobs = self.blobs.iter().map(|blob| blob.bytes());
        let payloads = [&directory[..]].into_iter().chain(blobs);
        frames::assemble(FORMAT, payloads.chain(self.frames.iter().map(Vec::as_slice)))
    }
}

/// The sections, and the chunks of each, followed by those of the metadata entities.
fn into_groups<'w>(chunks: &[ChunkRef<'w>]) -> Result<(Vec<SectionRecord>, Vec<Vec<Ordered<'w>>>)> {
    let mut sections = BTreeMap::from([(0, Vec::new())]);
    let (mut metadata, mut given_bounds) = (Vec::new(), HashMap::new());
    for (order, &chunk) in (0..).zip(chunks) {
        let number = chunk.get::<Section>().map_or(0, |section| section.0);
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
    /// Indices into the directory's lists. No order comes from these maps.
    archetypes: HashMap<Vec<u32>, u32>,
    blobs: HashMap<u64, Vec<u32>>,
}

impl Writer {
    fn group(&mut self, chunks: &[Ordered]) -> Result<()> {
        let (mut shared, mut shared_indices) = (Encoder::new(), HashMap::new());
        let mut frames: Vec<Encoder> = Vec::new();
        for &(order, chunk) in chunks {
            if frames.last().is_none_or(|frame| frame.position() >= FRAME_BYTES) {
                frames.push(Encoder::new());
            }
            let out = frames.last_mut().expect("one was just made");
            (self.archetype(chunk), order).encode(out);
            write_chunk(chunk, out, |component, out| {
                if component.is_shared() {
                    let (value, mut alone) = (self.renumbered(chunk, component)?, Encoder::new());
                    value.encode(&mut alone);
                    let (next, of) = (shared_indices.len() as u32, self.type_index(component));
                    let index =
                        shared_indices.entry((of, self.finish(alone)?)).or_insert_with(|| {
                            of.encode(&mut shared);
                            value.encode(&mut shared);
                            next
                        });
                    index.encode(out);
                } else if component.has_entities() {
                    self.renumbered(chunk, component)?.encode(out);
                } else {
                    chunk.encode(component, out).map_err(refused)?;
                }
                Ok(())
            })?;
        }
        let mut records = Vec::new();
        for frame in (!chunks.is_empty()).then_some(shared).into_iter().chain(frames) {
            let (bytes, blobs) = self.finish(frame)?;
            records.push(FrameRecord { len: bytes.len() as u64, blobs, offset: 0 });
            self.out.frames.push(bytes);
        }
        self.out.directory.groups.push(records);
        Ok(())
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

    /// A copy of a column, with places for its references.
    fn renumbered(&self, chunk: ChunkRef, component: ComponentType) -> Result<LooseColumn> {
        let mut copy = copy_of(chunk, component)?;
        copy.map_entities(&mut |entity| self.numbering.get(entity));
        Ok(copy)
    }

    /// The bytes, and the file's index for each blob that they refer to.
    fn finish(&mut self, encoder: Encoder) -> Result<(Vec<u8>, Vec<u32>)> {
        let blobs = encoder.blobs().iter().map(|blob| Ok(self.blob_index(raw(blob)?)));
        let blobs = blobs.collect::<Result<_>>()?;
        Ok((encoder.finish().map_err(refused)?, blobs))
    }

    fn blob_index(&mut self, blob: Arc<RawBlob>) -> u32 {
        let (alike, stored) = (self.blobs.entry(blob.content_hash()).or_default(), &self.out.blobs);
        if let Some(&index) = alike.iter().find(|&&at| stored[at as usize].has_contents_of(&blob)) {
            return index;
        }
        let (index, len) = (stored.len() as u32, blob.bytes().len() as u64);
        alike.push(index);
        self.out.directory.blobs.push(BlobRecord {
            fingerprint: blob.fingerprint(),
            len,
            offset: 0,
        });
        self.out.blobs.push(blob);
        index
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

/// Finds the type that cannot be written. An encoder only tells that one could not.
fn blame(chunks: &[Ordered]) -> Option<SceneErrorKind> {
    let mut columns =
        chunks.iter().flat_map(|&(_, chunk)| chunk.types().map(move |of| (chunk, of)));
    columns.find_map(|(chunk, component)| {
        let reason = copy_of(chunk, component).err()?.to_string();
        Some(SceneErrorKind::NoStoredForm { component: component.name().into(), reason })
    })
}

fn raw(blob: &Arc<dyn BlobData>) -> Result<Arc<RawBlob>> {
    (blob.clone() as Arc<dyn Any + Send + Sync>)
        .downcast()
        .map_err(|_| refused("it refers to shared data that is not a `Blob`"))
}

fn refused(reason: impl ToString) -> SceneErrorKind {
    SceneErrorKind::Refused(reason.to_string())
}
