//! A program's bakers and baking systems, and the ways to run them.

use std::any::type_name;
use std::fmt;
use std::sync::Arc;

use dotwork_ecs::parts::SystemFunction;
use dotwork_ecs::{Component, ComponentType, Result, World};

use crate::authoring::fingerprint::Digest;
use crate::authoring::loader::AssetLoader;
use crate::authoring::object::{AuthoringComponent, Object};
use crate::authoring::read::{self, Request};
use crate::authoring::registry::{Authoring, AuthoringTypeId, RegisterError, Registry};
use crate::authoring::scene::AuthoringScene;
use crate::authoring::source::SceneSource;
use crate::baker::{Baker, TransformUsage};
use crate::error::BakeError;
use crate::gizmo;
use crate::gizmo::Gizmo;
use crate::session::{BakeSession, Baked};

/// Raised when the library itself bakes a scene to something else than before.
const ENGINE_VERSION: usize = 2;

/// Turns an authoring component into components of entities.
///
/// A baker keeps no state, and learns about the scene only through its [`Baker`]. That is how an
/// edit reruns just the bakers that it affects. [`Baking`] has an example.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no baker",
    note = "write `impl Bake for {Self}`; or, if files should hold it as it is, derive `Component` \
            and `Clone` and register it with `component` in place of `authoring`"
)]
pub trait Bake {
    /// Raise it when `bake` changes, to mark what was baked earlier as stale.
    const VERSION: u32 = 0;

    /// Bakes one component of one object.
    fn bake(&self, baker: &mut Baker) -> Result<()>;
}

/// When a baking system runs. Systems of one phase run in the order that they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Before the pass creates entities and runs bakers.
    PreBaking,
    /// After the bakers, as soon as entities have their transforms.
    Transform,
    /// After that. Most systems belong here.
    Default,
    /// Last.
    PostBaking,
}

#[derive(Clone)]
pub(crate) struct BakerEntry {
    pub(crate) name: &'static str,
    version: u32,
    pub(crate) ty: AuthoringTypeId,
    pub(crate) bake: Arc<dyn Fn(&AuthoringComponent, &mut Baker) -> Result + Send + Sync>,
}

#[derive(Clone)]
pub(crate) struct SystemEntry {
    pub(crate) name: &'static str,
    pub(crate) phase: Phase,
    pub(crate) run: Arc<dyn Fn(&mut World) -> Result + Send + Sync>,
}

/// The authoring types, bakers and baking systems of a program.
///
/// A type that cannot be registered is reported by the first bake.
///
/// ```
/// use dotwork_bake::{Authoring, Bake, Baker, Baking, SceneSource, TransformUsage};
/// use dotwork_ecs::{Component, Result};
///
/// #[derive(Component, Clone, Copy)]
/// struct Spin { radians_per_second: f32 }
///
/// #[derive(Authoring)]
/// struct RotationSpeed { degrees_per_second: f32 }
///
/// impl Bake for RotationSpeed {
///     fn bake(&self, baker: &mut Baker) -> Result<()> {
///         let entity = baker.entity(TransformUsage::Dynamic);
///         baker.add(entity, Spin { radians_per_second: self.degrees_per_second.to_radians() })
///     }
/// }
///
/// let text = "[[object]]\nname = 'Cube'\nRotationSpeed = { degrees_per_second = 180 }";
/// let baking = Baking::new().authoring::<RotationSpeed>();
/// let world = baking.bake(&SceneSource::text("cubes.toml", text))?.world;
/// assert_eq!(world.singleton::<Spin>()?.radians_per_second, std::f32::consts::PI);
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Baking {
    registry: Registry,
    pub(crate) bakers: Vec<BakerEntry>,
    pub(crate) systems: Vec<SystemEntry>,
    pub(crate) gizmos: Vec<Arc<dyn Fn(&Object, &mut Gizmo) + Send + Sync>>,
    components: Vec<ComponentType>,
    version: u32,
    refusal: Option<RegisterError>,
}

impl Baking {
    /// The bakers of models and of the [`builtin`](crate::builtin) types.
    pub fn new() -> Self {
        let (bakers, systems, gizmos, components) = Default::default();
        let registry = Registry::new();
        crate::graphics::install(Self {
            registry,
            bakers,
            systems,
            gizmos,
            components,
            version: 0,
            refusal: None,
        })
        .gizmo(gizmo::light)
    }

    /// Lets scene files use `T`, and bakes it with its own [`Bake`].
    pub fn authoring<T: Authoring + Bake>(self) -> Self {
        self.baker(T::NAME, T::VERSION, T::bake)
    }

    /// As [`authoring`](Self::authoring), for a layer's type whose name a game may use too. If the game
    /// registers a type of that name, before or after, scene files mean the game's.
    pub fn overridable<T: Authoring + Bake>(mut self) -> Self {
        self.registry.register_overridable::<T>();
        self.authoring::<T>()
    }

    /// Lets scene files hold the component `T` as it is. It makes its object dynamic.
    pub fn component<T: Authoring + Component + Clone>(mut self) -> Self {
        self.components.push(ComponentType::of::<T>());
        self.baker(T::NAME, 0, |value: &T, baker| {
            let entity = baker.entity(TransformUsage::Dynamic);
            baker.add(entity, value.clone())
        })
    }

    /// Adds a baker for `T`, beside any others. It replaces one of `T` that has the same name.
    pub fn baker<T: Authoring>(
        mut self,
        name: &'static str,
        version: u32,
        bake: fn(&T, &mut Baker) -> Result<()>,
    ) -> Self {
        match self.registry.register::<T>() {
            Ok(ty) => {
                let bake = Arc::new(move |component: &AuthoringComponent, baker: &mut Baker| {
                    bake(component.get().expect("the scene was read with this registry"), baker)
                });
                self.bakers.retain(|known| (known.name, known.ty) != (name, ty));
                let at = self.bakers.partition_point(|known| known.name <= name);
                self.bakers.insert(at, BakerEntry { name, version, ty, bake });
            }
            Err(error) => _ = self.refusal.get_or_insert(error),
        }
        self
    }

    /// Adds a function that runs on the baking world in every pass, as by [`World::run`]. The
    /// entities that it creates are output, unless they have [`BakingOnlyEntity`](crate::BakingOnlyEntity).
    pub fn system<M, F>(mut self, phase: Phase, system: F) -> Self
    where
        F: SystemFunction<M> + Clone + Send + Sync + 'static,
    {
        let path = type_name::<F>().split('<').next().unwrap_or_default();
        let name = path.rsplit("::").find(|part| !part.starts_with('{')).unwrap_or(path);
        let run = Arc::new(move |world: &mut World| world.run(system.clone()));
        self.systems.push(SystemEntry { name, phase, run });
        self
    }

    /// Has `loader` read the files with its extensions, in place of any earlier loader.
    pub fn loader(mut self, loader: impl AssetLoader) -> Self {
        self.registry.add_loader(loader);
        self
    }

    /// Has an editor draw lines in the scene for each `T` that it shows. Baking is not affected.
    pub fn gizmo<T: Authoring>(mut self, draw: fn(&T, &mut Gizmo)) -> Self {
        self.gizmos.push(Arc::new(move |object: &Object, gizmo: &mut Gizmo| {
            object.get().into_iter().for_each(|value| draw(value, gizmo));
        }));
        self
    }

    /// Sets a version for what bakers' own versions do not cover, such as the baking systems.
    pub fn version(mut self, version: u32) -> Self {
        self.version = version;
        self
    }

    /// The authoring types, such as for their [JSON Schema](Registry::json_schema).
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The types that were given to [`component`](Self::component).
    pub fn component_types(&self) -> impl Iterator<Item = ComponentType> + '_ {
        self.components.iter().copied()
    }

    /// A hash of the names and versions of all bakers, baking systems and loaders, and of the
    /// authoring types' fields and defaults. A baked file that holds another is stale.
    pub fn fingerprint(&self) -> u64 {
        let mut digest = Digest::new();
        digest.count(ENGINE_VERSION).count(self.version as usize).count(self.bakers.len());
        for baker in &self.bakers {
            let ty = &self.registry.types()[baker.ty.index()];
            digest.text(baker.name).text(ty.name()).count(baker.version as usize);
            digest.shape(ty.schema());
        }
        for system in &self.systems {
            digest.text(system.name).count(system.phase as usize);
        }
        self.registry.loaders.digest(&mut digest);
        digest.finish().short()
    }

    /// Reads a scene with these authoring types, for a [`BakeSession`].
    ///
    /// # Errors
    /// If a type could not be registered, or the scene or a file that it uses is wrong.
    pub fn read(&self, source: &SceneSource) -> Result<AuthoringScene, BakeError> {
        self.read_as(source, Request::Scene)
    }

    pub(crate) fn read_as(
        &self,
        source: &SceneSource,
        request: Request<'_>,
    ) -> Result<AuthoringScene, BakeError> {
        match &self.refusal {
            Some(error) => Err(BakeError::Register(error.clone())),
            None => BakeError::catching(|| Ok(read::scene(source, request, &self.registry)?)),
        }
    }

    /// Reads and bakes a scene.
    ///
    /// # Errors
    /// If the scene cannot be read, or a baker or a baking system fails or panics.
    pub fn bake(&self, source: &SceneSource) -> Result<Baked, BakeError> {
        self.bake_as(source, Request::Scene)
    }

    pub(crate) fn bake_as(
        &self,
        source: &SceneSource,
        request: Request<'_>,
    ) -> Result<Baked, BakeError> {
        let scene = self.read_as(source, request)?;
        let mut session = BakeSession::new(self);
        session.update(&scene)?;
        let mut baked = BakeError::catching(|| session.into_output())?;
        (baked.texts, baked.inputs) = (scene.texts.into_values().collect(), scene.inputs);
        Ok(baked)
    }
}

impl Default for Baking {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Baking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bakers: Vec<_> = self.bakers.iter().map(|baker| baker.name).collect();
        let systems: Vec<_> = self.systems.iter().map(|system| system.name).collect();
        f.debug_struct("Baking").field("bakers", &bakers).field("systems", &systems).finish()
    }
}
