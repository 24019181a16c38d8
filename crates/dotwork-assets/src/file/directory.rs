//! The frames of a scene file that say what the others hold: the directory, and its appendix.
//!
//! These types are encoded as they stand, so a change to one of them is a new format.

use std::ops::Range;

use dotwork_describe::{Decoder, Describe, Entity, Shape};
use dotwork_ecs::ComponentType;
use dotwork_ecs::columns::ChunkMaker;
use dotwork_math::Aabb;

use super::frames::{BAKED_FORMAT_VERSION, FRAME_HEADER_BYTES, Format, Frames, HEADER_BYTES};
use super::{Result, prefab_files};
use crate::blob::table::BlobTypes;
use crate::error::SceneErrorKind;
use crate::prefab::PrefabRef;

pub(super) const FORMAT: Format = Format { magic: b"DOTWSCEN", version: BAKED_FORMAT_VERSION };

#[derive(Describe, Clone, Default)]
pub(super) struct Directory {
    /// A number that the writer chose, such as a hash of its bakers' versions.
    pub fingerprint: u64,
    /// The stored handle of a prefab's root. It is null in a scene.
    pub root: Entity,
    pub prefabs: Vec<PrefabRef>,
    pub types: Vec<TypeRecord>,
    /// Each is a list of indices into `types`.
    pub archetypes: Vec<Vec<u32>>,
    pub sections: Vec<SectionRecord>,
    pub blobs: Vec<BlobRecord>,
    /// One for each section, and then one for the metadata entities. Each is a frame of shared
    /// values and then frames of chunks, or no frames at all.
    pub groups: Vec<Vec<FrameRecord>>,
    /// It has a frame of its own, after the groups. It is empty in a file of format 1.
    #[describe(skip)]
    pub appendix: Appendix,
}

/// What format 2 adds to the directory.
#[derive(Describe, Clone, Default)]
pub(super) struct Appendix {
    /// For each of the types, its Rust path, which chooses among types of one name.
    pub type_paths: Vec<String>,
    /// For each of the prefabs, the hash in the name of its file.
    pub prefab_hashes: Vec<u64>,
    /// The groups that an entity of another group refers into, rising.
    pub referred_to: Vec<u32>,
    /// For each metadata entity, the number of its section.
    pub described_sections: Vec<u32>,
    /// A frame for each large shared value, which all groups refer to.
    pub pool: Vec<FrameRecord>,
    /// For each of the types, its shape, from which a later version of the program migrates it.
    pub shapes: Vec<Shape>,
    pub blob_types: BlobTypes,
}

/// In a group's list of shared values, this bit marks an index into the pool.
pub(super) const POOLED: u32 = 1 << 31;

#[derive(Describe, Clone, PartialEq)]
pub(super) struct TypeRecord {
    pub name: String,
    pub kind: Kind,
    /// The most entities in one of its chunks.
    pub capacity: u16,
    /// The fingerprint of its shape.
    pub shape: u64,
}

#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Plain,
    Enableable,
    Shared,
    PerChunk,
}

#[derive(Describe, Clone, Copy)]
pub(crate) struct SectionRecord {
    pub number: u32,
    pub bounds: Aabb,
}

#[derive(Describe, Clone)]
pub(super) struct BlobRecord {
    pub fingerprint: u64,
    pub len: u64,
    #[describe(skip)]
    pub offset: u64,
}

#[derive(Describe, Clone)]
pub(super) struct FrameRecord {
    pub len: u64,
    /// What the frame's blob references index, as indices into the file's blobs.
    pub blobs: Vec<u32>,
    #[describe(skip)]
    pub offset: u64,
}

impl Kind {
    pub fn of(component: ComponentType) -> Self {
        match component {
            _ if component.is_shared() => Self::Shared,
            _ if component.is_per_chunk() => Self::PerChunk,
            _ if component.is_enableable() => Self::Enableable,
            _ => Self::Plain,
        }
    }

    pub fn is_per_entity(self) -> bool {
        matches!(self, Self::Plain | Self::Enableable)
    }
}

impl TypeRecord {
    pub fn of(component: ComponentType) -> Self {
        let (name, kind) = (component.name().into(), Kind::of(component));
        let capacity = ChunkMaker::new(&[component]).map_or(0, |maker| maker.capacity() as u16);
        Self { name, kind, capacity, shape: component.shape().fingerprint() }
    }
}

impl Directory {
    /// Reads it, and checks that its frames fill the rest of the file exactly.
    pub fn read(frames: &Frames) -> Result<Self> {
        let (mut directory, end) = read_frame::<Self>(frames, HEADER_BYTES)?;
        let blobs = directory.blobs.iter_mut().map(|blob| (&mut blob.offset, blob.len));
        let others = directory.groups.iter_mut().flatten().map(|it| (&mut it.offset, it.len));
        let mut end = lay_out(end, blobs.chain(others));
        if frames.version() > 1 {
            (directory.appendix, end) = read_frame(frames, end)?;
            end =
                lay_out(end, directory.appendix.pool.iter_mut().map(|it| (&mut it.offset, it.len)));
        } else {
            let hashes = directory.prefabs.iter().map(prefab_files::format_1_hash);
            directory.appendix.prefab_hashes = hashes.collect();
            directory.appendix.referred_to = (0..directory.groups.len() as u32).collect();
        }
        let (sections, appendix) = (&directory.sections, &directory.appendix);
        let how = match frames.len() {
            len if len < end => return Err(SceneErrorKind::Truncated),
            len if len > end => "bytes follow the last frame",
            _ if sections.first().is_none_or(|first| first.number != 0) => "it has no section 0",
            _ if !sections.is_sorted_by(|a, b| a.number < b.number) => "sections are out of order",
            _ if directory.groups.len() != sections.len() + 1 => {
                "the groups do not match the sections"
            }
            _ if !directory.types.is_sorted_by(|a, b| a.name <= b.name) => "types are out of order",
            _ if appendix.prefab_hashes.len() != directory.prefabs.len() => {
                "the hashes do not match the prefabs"
            }
            _ => return Ok(directory),
        };
        Err(SceneErrorKind::corrupt(how))
    }

    pub fn all_groups(&self) -> Range<usize> {
        0..self.groups.len()
    }
}

/// The value that fills the frame at `offset`, and the offset of the next frame.
fn read_frame<T: Describe>(frames: &Frames, offset: u64) -> Result<(T, u64)> {
    let (len, mut buffer) = (frames.payload_len(offset)?, Vec::new());
    let mut input = Decoder::new(frames.read(offset, len, &mut buffer)?);
    let value = T::decode(&mut input)?;
    input.finish()?;
    Ok((value, offset + FRAME_HEADER_BYTES + len))
}

/// Gives frames of these lengths their offsets from `start` on, and returns where they end.
fn lay_out<'a>(start: u64, frames: impl Iterator<Item = (&'a mut u64, u64)>) -> u64 {
    frames.fold(start, |end, (offset, len)| {
        *offset = end;
        end.saturating_add(FRAME_HEADER_BYTES).saturating_add(len)
    })
}
