//! All that there is to one entity.

use dotwork_describe::{Shape, Value};
use dotwork_ecs::observe::{ArchetypeKey, systems_of};
use dotwork_ecs::{ComponentType, Entity, Error, SystemId, World};

use super::{ComponentKind, EntityRow};

/// One entity's components, and the systems that match it.
///
/// Change it with [`World::set_value`] and [`World::set_enabled_by_type`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EntityView {
    /// Its name and state.
    pub row: EntityRow,
    /// Its archetype.
    pub archetype: ArchetypeKey,
    /// By name.
    pub components: Vec<ComponentView>,
    /// Those with a query that matches its archetype, in the order that they run.
    pub systems: Vec<(SystemId, &'static str)>,
}

/// One component of one entity.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComponentView {
    /// Its type.
    pub component: ComponentType,
    /// How it is stored.
    pub kind: ComponentKind,
    /// Its enabled bit, if it has one.
    pub enabled: Option<bool>,
    /// What it holds.
    pub contents: Contents,
    /// Why [`World::set_value`] would refuse it, if it would.
    pub read_only: Option<String>,
}

/// What a component holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Contents {
    /// Its fields. One with no description is a [`Value::Opaque`].
    Value(Value),
    /// A buffer, whose elements [`World::buffer_values`] gives a page at a time.
    Buffer {
        /// How many elements it has.
        len: usize,
    },
    /// A value that is too deep or too large to describe, with the error.
    Unreadable(String),
}

impl EntityView {
    /// Reads an entity, after waiting for the jobs that write its types.
    ///
    /// # Errors
    /// If it does not exist.
    pub fn of(world: &World, entity: Entity) -> Result<Self, Error> {
        let archetype = world.archetype_of(entity)?;
        let components = archetype.types().map(|of| ComponentView::of(world, entity, of));
        Ok(Self {
            row: EntityRow::of(world, entity),
            archetype: archetype.key(),
            components: components.collect::<Result<_, _>>()?,
            systems: systems_of(world, entity),
        })
    }
}

impl ComponentView {
    fn of(world: &World, entity: Entity, component: ComponentType) -> Result<Self, Error> {
        let contents = match component.is_buffer() {
            true => world.buffer_len(entity, component).map(|len| Contents::Buffer { len }),
            false => world.value(entity, component).map(Contents::Value),
        };
        let is_enabled = world.is_enabled_by_type(entity, component)?;
        Ok(Self {
            component,
            kind: ComponentKind::of(component),
            enabled: component.is_enableable().then_some(is_enabled),
            contents: contents.unwrap_or_else(|error| Contents::Unreadable(error.to_string())),
            read_only: why_read_only(&component.shape()),
        })
    }
}

/// Why a value of this shape cannot be rebuilt from its described parts, if that is so.
pub(crate) fn why_read_only(shape: &Shape) -> Option<String> {
    if let Some(name) = opaque_part(shape) {
        return Some(format!("it holds a `{name}`, which has no description"));
    }
    let field = shape.skipped_field()?;
    Some(format!("`{field}` is marked `skip`, and an edit would reset it"))
}

fn opaque_part(shape: &Shape) -> Option<&str> {
    match shape {
        Shape::Opaque(name) => Some(name),
        _ => shape.parts().find_map(opaque_part),
    }
}
