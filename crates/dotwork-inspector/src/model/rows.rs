//! Entities as the rows of a list.

use std::ops::Range;

use dotwork_assets::Name;
use dotwork_ecs::observe::{ArchetypeKey, ArchetypeRef};
use dotwork_ecs::{Disabled, Entity, Prefab, World};
use dotwork_transform::{Child, Children};

/// What a list shows of one entity.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntityRow {
    /// Its handle.
    pub entity: Entity,
    /// Its [`Name`].
    pub name: Option<String>,
    /// In an [`EntityTree`](super::EntityTree), how many ancestors it has. Elsewhere it is 0.
    pub depth: usize,
    /// How many children it has.
    pub children: usize,
    /// Whether the rows of its children follow.
    pub is_expanded: bool,
    /// Whether it exists, if only as a remnant.
    pub is_alive: bool,
    /// Whether it is a [`Prefab`].
    pub is_prefab: bool,
    /// Whether it is [`Disabled`].
    pub is_disabled: bool,
    /// Whether it was destroyed, and only its cleanup components remain.
    pub is_remnant: bool,
}

impl EntityRow {
    /// The row of an entity, which need not exist.
    pub fn of(world: &World, entity: Entity) -> Self {
        Self {
            entity,
            name: world.try_get::<Name>(entity).map(|name| name.as_str().into()),
            depth: 0,
            children: children(world, entity).len(),
            is_expanded: false,
            is_alive: world.contains(entity),
            is_prefab: world.has::<Prefab>(entity),
            is_disabled: world.has::<Disabled>(entity),
            is_remnant: world.archetype_of(entity).is_ok_and(ArchetypeRef::is_remnant),
        }
    }

    /// Its name, or else such as "Entity 12v1".
    pub fn label(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("Entity {}", self.entity))
    }
}

/// The rows with these numbers, of all the entities of `archetypes` in order.
pub fn entity_rows(
    world: &World,
    archetypes: &[ArchetypeKey],
    range: Range<usize>,
) -> Vec<EntityRow> {
    let archetypes = archetypes.iter().filter_map(|&key| world.archetype(key));
    entities(archetypes, range).into_iter().map(|entity| EntityRow::of(world, entity)).collect()
}

pub(super) fn entities<'w>(
    archetypes: impl Iterator<Item = ArchetypeRef<'w>>,
    range: Range<usize>,
) -> Vec<Entity> {
    let (mut found, mut first) = (Vec::new(), 0);
    for archetype in archetypes {
        let own = range.start.saturating_sub(first)..range.end.saturating_sub(first);
        if !own.is_empty() {
            found.extend(archetype.entities(own));
        }
        first += archetype.entity_count();
    }
    found
}

pub(super) fn children(world: &World, entity: Entity) -> &[Child] {
    world.try_get::<Children>(entity).map_or(&[], |children| children)
}
