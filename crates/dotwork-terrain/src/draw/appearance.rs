//! The components of a terrain's entity that its patches copy.

use dotwork_ecs::{Buffer, Component, Entity, Result, World};
use dotwork_graphics::{
    BaseColor, DrawSettings, Emission, Hidden, Look, Metallic, NamedOverride, Roughness, Tint,
};

#[derive(PartialEq)]
pub(super) struct Appearance {
    settings: Option<DrawSettings>,
    color: Option<BaseColor>,
    tint: Option<Tint>,
    emission: Option<Emission>,
    metallic: Option<Metallic>,
    roughness: Option<Roughness>,
    properties: Option<Vec<NamedOverride>>,
}

impl Appearance {
    /// That of an entity, unless it is hidden.
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let is_hidden = world.has::<Hidden>(entity) && world.is_enabled::<Hidden>(entity).ok()?
            || world.try_get::<Look>(entity).is_some_and(|look| look.is_hidden);
        (!is_hidden).then(|| Self {
            settings: world.try_get(entity).copied(),
            color: world.try_get(entity).copied(),
            tint: world.try_get(entity).copied(),
            emission: world.try_get(entity).copied(),
            metallic: world.try_get(entity).copied(),
            roughness: world.try_get(entity).copied(),
            properties: world.try_get::<Buffer<NamedOverride>>(entity).map(|list| list.to_vec()),
        })
    }

    pub fn apply(&self, world: &mut World, entity: Entity) -> Result {
        put(world, entity, self.settings)?;
        put(world, entity, self.color)?;
        put(world, entity, self.tint)?;
        put(world, entity, self.emission)?;
        put(world, entity, self.metallic)?;
        put(world, entity, self.roughness)?;
        let properties = self.properties.as_ref().map(|list| list.iter().copied().collect());
        put::<Buffer<NamedOverride>>(world, entity, properties)
    }
}

/// Gives an entity a component, or takes it away.
fn put<T: Component>(world: &mut World, entity: Entity, value: Option<T>) -> Result {
    match value {
        Some(value) => world.add(entity, value)?,
        None => world.remove::<T>(entity),
    };
    Ok(())
}
