//! The first frame of a scene file, which says what the others hold.
//!
//! These types are encoded as they stand, so a change to one of them is a new format.

use std::collections::HashMap;
use std::ops::Range;

use dotwork_describe::{Decoder, Describe, Entity};
use dotwork_ecs::ComponentType;
use dotwork_math::Aabb;

use super::Result;
use super::frames::{BAKED_FORMAT_VERSION, FRAME_HEADER_BYTES, Format, Frames, HEADER_BYTES};
use crate::{ComponentTypes, PrefabRef, SceneErrorKind};

pub(super) const FORMAT: Format = Format { magic: b"DOTWSCEN", version: BAKED_FORMAT_VERSION };

#[derive(Describe, Default)]
pub(super) struct Directory {
    /// The writer's own.
    pub fingerprint: u64,
    /// The place of a prefab's root. It is null in a scene.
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
}

#[derive(Describe, PartialEq)]
pub(super) struct TypeRecord {
    name: String,
    kind: Kind,
    capacity: u16,
    shape: u64,
}

#[derive(Describe, PartialEq)]
enum Kind {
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

#[derive(Describe)]
pub(super) struct BlobRecord {
    pub fingerprint: u64,
    pub len: u64,
    #[describe(skip)]
    pub offset: u64,
}

#[derive(Describe)]
pub(super) struct FrameRecord {
    pub len: u64,
    /// What the frame's blob references index, as indices into the file's blobs.
    pub blobs: Vec<u32>,
    #[describe(skip)]
    pub offset: u64,
}

impl TypeRecord {
    pub fn of(component: ComponentType) -> Self {
        let kind = match component {
            _ if component.is_shared() => Kind::Shared,
            _ if component.is_per_chunk() => Kind::PerChunk,
            _ if component.is_enableable() => Kind::Enableable,
            _ => Kind::Plain,
        };
        let maker = dotwork_ecs::columns::ChunkMaker::new(&[component]);
        let capacity = maker.map_or(0, |maker| maker.capacity() as u16);
        Self {
            name: component.name().into(),
            kind,
            capacity,
            shape: component.shape().fingerprint(),
        }
    }
}

impl Directory {
    /// Reads it, and checks that its frames fill the rest of the file exactly.
    pub fn read(frames: &Frames) -> Result<Self> {
        let (len, mut buffer) = (frames.payload_len(HEADER_BYTES)?, Vec::new());
        let mut input = Decoder::new(frames.read(HEADER_BYTES, len, &mut buffer)?);
        let mut directory = Self::decode(&mut input)?;
        input.finish()?;

        let mut end = HEADER_BYTES + FRAME_HEADER_BYTES + len;
        let blobs = directory.blobs.iter_mut().map(|blob| (&mut blob.offset, blob.len));
        let others = directory.groups.iter_mut().flatten().map(|it| (&mut it.offset, it.len));
        for (offset, len) in blobs.chain(others) {
            *offset = end;
            end = end.saturating_add(FRAME_HEADER_BYTES).saturating_add(len);
        }
        let sections = &directory.sections;
        let how = match frames.len() {
            len if len < end => return Err(SceneErrorKind::Truncated),
            len if len > end => "bytes follow the last frame",
            _ if sections.first().is_none_or(|first| first.number != 0) => "it has no section 0",
            _ if !sections.is_sorted_by(|a, b| a.number < b.number) => "sections are out of order",
            _ if directory.groups.len() != sections.len() + 1 => {
                "the groups do not fit the sections"
            }
            _ if !directory.types.is_sorted_by(|a, b| a.name < b.name) => "types are out of order",
            _ => return Ok(directory),
        };
        Err(SceneErrorKind::corrupt(how))
    }

    pub fn all_groups(&self) -> Range<usize> {
        0..self.groups.len()
    }

    /// The program's type for each of the file's.
    pub fn resolve_types(&self, known: &ComponentTypes) -> Result<Vec<ComponentType>> {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        known.iter().for_each(|of| by_name.entry(of.name()).or_default().push(of));
        let resolve = |record: &TypeRecord| {
            let name = || record.name.clone();
            let named =
                by_name.get(&*record.name).ok_or_else(|| SceneErrorKind::UnknownType(name()))?;
            let mut alike = named.iter().filter(|&&of| TypeRecord::of(of) == *record);
            match (alike.next(), alike.next()) {
                (Some(&only), None) => Ok(only),
                (Some(&first), Some(_)) => Err(namesakes(first)),
                (None, _) => Err(SceneErrorKind::ChangedType(name())),
            }
        };
        self.types.iter().map(resolve).collect()
    }
}

pub(super) fn namesakes(component: ComponentType) -> SceneErrorKind {
    SceneErrorKind::Refused(format!(
        "two component types are named `{component}`, and a file cannot tell them apart\n\
         help: rename one, or give it `#[describe(name = \"..\")]`"
    ))
}
