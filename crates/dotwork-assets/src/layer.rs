//! What a layer adds to every load.

use dotwork_ecs::image::Image;
use dotwork_ecs::{ComponentType, Entity, World};
use dotwork_transform::LocalTransform;

use crate::migration::rules::Migrations;

/// The stored types of a layer and their migrations, for every load in a program that has the layer.
///
/// With this, a layer's types can change and a game need do nothing. Submit it outside any function:
///
/// ```
/// # use dotwork_assets::*;
/// # use dotwork_describe::Describe;
/// # use dotwork_ecs::Component;
/// #[derive(Component, Clone)]
/// struct Volume { decibels: f32 }
///
/// #[derive(Describe)]
/// #[describe(name = "Volume")]
/// struct OldVolume { is_loud: bool }
///
/// fn migrations() -> Migrations {
///     let convert = |old: OldVolume| Ok(Volume { decibels: if old.is_loud { 0.0 } else { -20.0 } });
///     Migrations::new().convert(convert)
/// }
///
/// inventory::submit!(StoredLayer::new("audio").with_migrations(migrations));
/// # fn main() { assert!(StoredLayer::all().iter().any(|layer| layer.name == "audio")); }
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct StoredLayer {
    /// Layers are applied in the order of their names.
    pub name: &'static str,
    /// The component types that [`ComponentTypes::new`](crate::ComponentTypes::new) starts with.
    pub types: fn() -> Vec<ComponentType>,
    /// Its [standing migrations](crate::ComponentTypes::with_migrations).
    pub migrations: fn() -> Migrations,
    /// What it does to files of format 1.
    pub format_1: Option<Format1Upgrade>,
}

/// How a layer corrects the data of format 1 whose meaning has changed, though its types have not.
#[derive(Clone, Copy, Debug)]
pub struct Format1Upgrade {
    /// Corrects the entities that were read from a file.
    pub world: fn(&mut World),
    /// The transform that undoes an entity's correction, for its children in other sections.
    pub child_correction: fn(&World, Entity) -> Option<LocalTransform>,
    /// Corrects the waiting commands of a save, and adds the types that this brings in.
    pub commands: fn(&mut Image, &mut Vec<ComponentType>),
}

inventory::collect!(StoredLayer);

impl StoredLayer {
    /// A layer that adds nothing yet.
    pub const fn new(name: &'static str) -> Self {
        Self { name, types: Vec::new, migrations: Migrations::new, format_1: None }
    }

    /// Sets its [`types`](Self::types).
    #[must_use]
    pub const fn with_types(self, types: fn() -> Vec<ComponentType>) -> Self {
        Self { types, ..self }
    }

    /// Sets its [`migrations`](Self::migrations).
    #[must_use]
    pub const fn with_migrations(self, migrations: fn() -> Migrations) -> Self {
        Self { migrations, ..self }
    }

    /// Sets what it does to files of format 1.
    #[must_use]
    pub const fn with_format_1(self, upgrade: Format1Upgrade) -> Self {
        Self { format_1: Some(upgrade), ..self }
    }

    /// All of the program's layers, sorted by name.
    pub fn all() -> Vec<&'static Self> {
        let mut all: Vec<_> = inventory::iter::<Self>.into_iter().collect();
        all.sort_by_key(|layer| layer.name);
        all
    }
}

impl Format1Upgrade {
    /// Those of all layers, in their order.
    pub fn all() -> impl Iterator<Item = Self> {
        StoredLayer::all().into_iter().filter_map(|layer| layer.format_1)
    }
}
