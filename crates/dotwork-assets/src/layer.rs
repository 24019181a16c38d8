//! What a layer adds to every load.

use dotwork_ecs::image::Image;
use dotwork_ecs::{ComponentType, Entity, World};
use dotwork_transform::LocalTransform;

/// What a layer adds to every load. It is submitted with `inventory`.
#[derive(Debug)]
pub struct StoredLayer {
    /// Layers take their turns in the order of their names.
    pub name: &'static str,
    /// Its component types.
    pub types: fn() -> Vec<ComponentType>,
    /// Upgrades a world that was read from a file of format 1.
    pub upgrade_world: fn(&mut World),
    /// What goes before the transform of each child of an entity that is upgraded without them.
    pub child_correction: fn(&World, Entity) -> Option<LocalTransform>,
    /// Upgrades the waiting commands in a save of format 1.
    pub upgrade_commands: fn(&mut Image, &mut Vec<ComponentType>),
}

inventory::collect!(StoredLayer);

impl StoredLayer {
    /// All of the program's, sorted by name.
    pub fn all() -> Vec<&'static Self> {
        let mut all: Vec<_> = inventory::iter::<Self>.into_iter().collect();
        all.sort_by_key(|layer| layer.name);
        all
    }
}
