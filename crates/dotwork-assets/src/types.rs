//! The component types that a program can load, and the migrations that lead to them.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex};

use dotwork_ecs::{Bundle, ComponentType, Disabled, LinkedGroup, OmitLinkedGroup, Prefab, Static};

use crate::blob::store::BlobStore;
use crate::layer::StoredLayer;
use crate::migration::rules::Migrations;
use crate::name::Name;
use crate::section::{LocalBounds, Section, SectionBounds, SectionMetadata};
use crate::streaming::components::{RequestPrefab, StreamingFocus};

/// The component types that a load looks among first for a name in a file, with their migrations.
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
#[derive(Clone)]
pub struct ComponentTypes {
    types: BTreeSet<ComponentType>,
    migrations: StandingMigrations,
    /// The blobs that loads of baked files have migrated, so that sections and instances share them.
    migrated_blobs: Arc<Mutex<BlobStore>>,
}

/// What makes a program's migrations for each load, on the thread that runs it. It is also the state
/// in which an app keeps them.
#[derive(Clone, Default)]
pub(crate) struct StandingMigrations(pub Vec<Arc<dyn Fn() -> Migrations + Send + Sync>>);

impl ComponentTypes {
    /// The library's own types.
    pub fn new() -> Self {
        let of_layers = StoredLayer::all().into_iter().flat_map(|layer| (layer.types)());
        let types = dotwork_transform::transform_types().chain(of_layers).collect();
        Self { types, migrations: StandingMigrations::default(), migrated_blobs: Arc::default() }
            .with::<(Prefab, Disabled, Static, LinkedGroup, OmitLinkedGroup)>()
            .with::<(Name, Section, SectionBounds, SectionMetadata, RequestPrefab, StreamingFocus)>(
            )
            .with::<LocalBounds>()
    }

    /// The library's types, with those that an app was given or its systems name, and its migrations.
    pub fn of(app: &dotwork_app::RunningApp) -> Self {
        let mut types = Self::new();
        types.extend(app.stored_types());
        types.migrations = app.state::<StandingMigrations>().cloned().unwrap_or_default();
        types
    }

    /// Adds a component, or a tuple of them.
    #[must_use]
    pub fn with<B: Bundle>(mut self) -> Self {
        self.extend(ComponentType::list::<B>());
        self
    }

    /// Adds *standing* migrations: those for every baked scene, section, prefab and save that is loaded
    /// with these types, and for the blobs in them. `migrations` is called for each load.
    ///
    /// They know no version, so they convert or discard only data whose type has changed or is gone.
    /// Their [steps](Migrations::then) run in every load. A load refuses [`Migrations::move_local`] here.
    ///
    /// ```
    /// # use dotwork_assets::*;
    /// # use dotwork_ecs::*;
    /// # mod first { #[derive(dotwork_ecs::Component)] pub struct Gun { pub rate: u8, pub tint: u32 } }
    /// # let mut level = World::new();
    /// # level.spawn(first::Gun { rate: 3, tint: 0 });
    /// # let old_scene = BakedScene::new(&level, 0)?.open()?;
    /// // It was `Gun { rate: u8, tint: u32 }` when the scene was baked.
    /// #[derive(Component)]
    /// struct Gun { rate: f32, #[describe(default = 6)] ammo: u32 }
    ///
    /// let types = ComponentTypes::new().with::<Gun>();
    /// let types = types.with_migrations(|| Migrations::new().discard("Gun.tint"));
    /// let mut world = World::new();
    /// old_scene.load_into(&mut world, &types)?;
    /// assert!(matches!(world.singleton::<Gun>()?, Gun { rate: 3.0, ammo: 6 }));
    /// # Ok::<(), Failure>(())
    /// ```
    #[must_use]
    pub fn with_migrations(
        mut self,
        migrations: impl Fn() -> Migrations + Send + Sync + 'static,
    ) -> Self {
        self.migrations.0.push(Arc::new(migrations));
        Self { migrated_blobs: Arc::default(), ..self }
    }

    /// The standing migrations of the program, and then those of its layers.
    pub(crate) fn migrations(&self) -> impl Iterator<Item = Migrations> {
        let of_layers = StoredLayer::all().into_iter().map(|layer| (layer.migrations)());
        self.migrations.0.iter().map(|make| make()).chain(of_layers)
    }

    pub(crate) fn migrated_blobs(&self) -> &Arc<Mutex<BlobStore>> {
        &self.migrated_blobs
    }

    /// Adds a type that is chosen at run time.
    pub fn insert(&mut self, component: ComponentType) {
        self.types.insert(component);
    }

    /// The library's types and those that were added, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = ComponentType> + '_ {
        self.types.iter().copied()
    }
}

impl fmt::Debug for ComponentTypes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ComponentTypes").field("types", &self.types).finish_non_exhaustive()
    }
}

impl Default for ComponentTypes {
    fn default() -> Self {
        Self::new()
    }
}

impl Extend<ComponentType> for ComponentTypes {
    fn extend<I: IntoIterator<Item = ComponentType>>(&mut self, types: I) {
        self.types.extend(types);
    }
}
