//! The component types that a program can load.

use std::collections::BTreeSet;

use dotwork_ecs::{Bundle, ComponentType, Disabled, LinkedGroup, OmitLinkedGroup, Prefab, Static};

use crate::{Name, RequestPrefab, Section, SectionBounds, SectionMetadata, StreamingFocus};

/// The component types that a load looks among first, for a name in a file.
///
/// It starts with the library's own: names, sections, prefabs, transforms and graphics. A load also
/// finds every type that is not generic, since those register themselves through their derives.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_assets::ComponentTypes;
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
        let of_layers = crate::StoredLayer::all().into_iter().flat_map(|layer| (layer.types)());
        Self(dotwork_transform::transform_types().chain(of_layers).collect())
            .with::<(Prefab, Disabled, Static, LinkedGroup, OmitLinkedGroup)>()
            .with::<(Name, Section, SectionBounds, SectionMetadata, RequestPrefab, StreamingFocus)>(
            )
            .with::<crate::LocalBounds>()
    }

    /// The library's types, with those that an app was given or its systems name.
    pub fn of(app: &dotwork_app::RunningApp) -> Self {
        let mut types = Self::new();
        types.extend(app.stored_types());
        types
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

    /// The types called `name` that `fits` accepts: those here if there are any, and else those that
    /// are registered. The caller refuses a name that leaves several.
    pub fn find(&self, name: &str, fits: impl Fn(ComponentType) -> bool) -> Vec<ComponentType> {
        let matches = |of: &ComponentType| of.name() == name && fits(*of);
        let mut found: Vec<_> = self.iter().filter(matches).collect();
        if found.is_empty() {
            found.extend(dotwork_ecs::registered_components().into_iter().filter(matches));
        }
        found
    }

    /// The library's types and those that were added, sorted by name.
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
