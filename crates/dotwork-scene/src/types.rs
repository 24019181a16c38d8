//! The component types that a program can load.

use std::collections::BTreeSet;

use dotwork_ecs::{Bundle, ComponentType, Disabled, LinkedGroup, OmitLinkedGroup, Prefab, Static};

use crate::{Name, RequestPrefab, Section, SectionBounds, SectionMetadata, StreamingFocus};

/// The component types that a program can load from a file, which knows them only by name.
///
/// It starts with the library's own: names, sections, prefabs, transforms and graphics.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_scene::ComponentTypes;
/// # #[derive(Component, Clone, Default)] struct Health(f32);
/// # #[derive(BufferElement)] struct Waypoint(f32);
/// let types = ComponentTypes::new().with::<(Health, PerChunk<Health>, Buffer<Waypoint>)>();
/// assert!(types.iter().any(|of| of.name() == "Health"));
/// ```
#[derive(Clone, Debug)]
pub struct ComponentTypes(BTreeSet<ComponentType>);

impl ComponentTypes {
    /// The library's own types.
    pub fn new() -> Self {
        Self(dotwork_transform::transform_types().collect())
            .with::<(Prefab, Disabled, Static, LinkedGroup, OmitLinkedGroup)>()
            .with::<(Name, Section, SectionBounds, SectionMetadata, RequestPrefab, StreamingFocus)>(
            )
            .with::<crate::graphics::Components>()
    }

    /// Adds a component, or a tuple of them.
    #[must_use]
    pub fn with<B: Bundle>(mut self) -> Self {
        self.extend(ComponentType::list::<B>());
        self
    }

    /// Adds a type that is chosen at run time.
    pub fn insert(&mut self, component: ComponentType) {
        self.0.insert(component);
    }

    /// The types, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = ComponentType> + '_ {
        self.0.iter().copied()
    }
}

impl Default for ComponentTypes {
    fn default() -> Self {
        Self::new()
    }
}

impl Extend<ComponentType> for ComponentTypes {
    fn extend<I: IntoIterator<Item = ComponentType>>(&mut self, types: I) {
        self.0.extend(types);
    }
}
