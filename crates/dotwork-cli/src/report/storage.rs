//! Component types, archetypes and chunks, with the memory that they take.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use dotwork_describe::Value;
use dotwork_ecs::observe::{ArchetypeKey, ArchetypeRef};
use dotwork_ecs::{ChunkRef, ComponentType, Entity, World, sorting};

/// How a component is stored. It may be enableable or a cleanup component as well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ComponentKind {
    /// A value for each entity.
    Plain,
    /// No value at all.
    Tag,
    /// A value for each entity that has a destructor, as one with a `String` does.
    Managed,
    /// A list for each entity.
    Buffer,
    /// One value for all entities of a chunk, by which they are grouped.
    Shared,
    /// A value that belongs to the chunk.
    Chunk,
}

impl ComponentKind {
    /// The kind of a type.
    pub fn of(component: ComponentType) -> Self {
        match component {
            _ if component.is_shared() => Self::Shared,
            _ if component.is_per_chunk() => Self::Chunk,
            _ if component.is_buffer() => Self::Buffer,
            _ if component.needs_drop() => Self::Managed,
            _ if component.size() == 0 => Self::Tag,
            _ => Self::Plain,
        }
    }
}

impl fmt::Display for ComponentKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Plain => "plain",
            Self::Tag => "tag",
            Self::Managed => "managed",
            Self::Buffer => "buffer",
            Self::Shared => "shared",
            Self::Chunk => "chunk",
        })
    }
}

/// One component type of a world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TypeView {
    /// The type.
    pub component: ComponentType,
    /// How it is stored.
    pub kind: ComponentKind,
    /// The bytes of one value.
    pub size: usize,
    /// How many entities have it.
    pub entities: usize,
    /// What its columns take, less what values own on the heap and less shared values.
    pub bytes: usize,
    /// The archetypes with entities that have it.
    pub archetypes: Vec<ArchetypeKey>,
}

/// One archetype that has entities.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ArchetypeView {
    /// Names it to [`chunk_rows`] and to [`World::archetype`].
    pub key: ArchetypeKey,
    /// By name.
    pub types: Vec<ComponentType>,
    /// How many entities it has.
    pub entities: usize,
    /// How many chunks they are in.
    pub chunks: usize,
    /// The most entities that a chunk holds.
    pub rows_per_chunk: usize,
    /// What its columns and handles take, counted as for [`TypeView::bytes`].
    pub bytes: usize,
    /// Whether its entities were destroyed, and only their cleanup components remain.
    pub is_remnant: bool,
}

impl ArchetypeView {
    /// How full its chunks are, from 0 to 1.
    pub fn fill(&self) -> f32 {
        self.entities as f32 / (self.chunks * self.rows_per_chunk).max(1) as f32
    }
}

/// One chunk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChunkView {
    /// How many entities it has.
    pub entities: usize,
    /// The most that it can have.
    pub capacity: usize,
    /// The entity in its first row.
    pub first: Entity,
    /// The values of its shared and chunk components.
    pub shared: Vec<(ComponentType, Value)>,
}

/// The types that an entity has or a query names, by name.
pub fn component_types(world: &World) -> Vec<TypeView> {
    let unused = |component: ComponentType| TypeView {
        component,
        kind: ComponentKind::of(component),
        size: component.size(),
        entities: 0,
        bytes: 0,
        archetypes: Vec::new(),
    };
    let named = world.named_types().into_iter();
    let mut types: HashMap<_, _> = named.map(|component| (component, unused(component))).collect();
    for archetype in world.archetypes() {
        for component in archetype.types() {
            let view = types.entry(component).or_insert_with(|| unused(component));
            view.entities += archetype.entity_count();
            view.bytes += column_bytes(archetype, component);
            view.archetypes.push(archetype.key());
        }
    }
    let mut types: Vec<_> = types.into_values().collect();
    sorting::sort_by_key(&mut types, |view| view.component);
    types
}

/// The archetypes that have entities, in the order that queries visit them.
pub fn archetypes(world: &World) -> Vec<ArchetypeView> {
    let view = |archetype: ArchetypeRef| ArchetypeView {
        key: archetype.key(),
        types: archetype.types().collect(),
        entities: archetype.entity_count(),
        chunks: archetype.chunk_count(),
        rows_per_chunk: archetype.rows_per_chunk(),
        bytes: archetype_bytes(archetype),
        is_remnant: archetype.is_remnant(),
    };
    world.archetypes().into_iter().map(view).collect()
}

/// The chunks of an archetype that have these numbers.
pub fn chunk_rows(world: &World, archetype: ArchetypeKey, range: Range<usize>) -> Vec<ChunkView> {
    let archetype = world.archetype(archetype);
    range.map_while(|index| archetype?.chunk(index)).map(chunk_view).collect()
}

fn chunk_view(chunk: ChunkRef) -> ChunkView {
    let single = chunk.types().filter(|of| of.is_shared() || of.is_per_chunk());
    ChunkView {
        entities: chunk.entities().len(),
        capacity: chunk.capacity(),
        first: chunk.entities()[0],
        shared: single.filter_map(|of| Some((of, chunk.values(of).ok()?.pop()?))).collect(),
    }
}

/// What an archetype's columns and handles take, as in [`ArchetypeView::bytes`].
pub fn archetype_bytes(archetype: ArchetypeRef) -> usize {
    let columns = archetype.types().map(|component| column_bytes(archetype, component));
    archetype.allocated_rows() * size_of::<Entity>() + columns.sum::<usize>()
}

fn column_bytes(archetype: ArchetypeRef, component: ComponentType) -> usize {
    match component.is_per_chunk() {
        true => archetype.chunk_count() * component.size(),
        false => archetype.allocated_rows() * component.bytes_per_entity(),
    }
}
