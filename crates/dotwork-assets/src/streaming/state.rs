//! The state of streaming that affects the simulation. Snapshots copy it and saves store it.
//!
//! Saves hold the types in it by name, so rename them and their fields only with an alias, or
//! with `#[describe(name)]` to keep the stored name.

use std::borrow::Cow;
use std::path::{self, Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Entity, Shape};
use dotwork_ecs::World;

use super::components::SceneSection;
use super::prefabs::Prefabs;
use super::scenes::{Instance, SectionSlot};
use super::worklist::{Cache, Index, SceneWorklist};
use crate::error::{SceneError, SceneErrorKind};
use crate::sync::lock;

#[derive(Describe, Clone, Default)]
#[describe(name = "StreamingLedger")]
pub(super) struct StreamingState {
    /// In the order of their requests, which is the order that they are updated in.
    pub instances: Vec<Instance>,
    pub prefabs: Prefabs,
    #[describe(skip)]
    pub index: Cache<Index>,
    #[describe(skip)]
    pub worklist: Cache<SceneWorklist>,
}

impl StreamingState {
    pub fn index(&mut self) -> &mut Index {
        self.index.0.get_or_insert_with(|| Index::of(&self.instances))
    }

    /// Where the instance with this scene entity is.
    pub fn position_of(&mut self, scene: Entity) -> Option<usize> {
        self.index().by_entity.get(&scene).copied()
    }

    /// The position of the instance that a section entity belongs to, and the section's slot.
    pub fn find_section(&mut self, entity: Entity, world: &World) -> Option<(usize, &SectionSlot)> {
        let section = world.try_get::<SceneSection>(entity)?;
        let at = self.position_of(section.scene)?;
        let slot = SectionSlot::find(&self.instances[at].sections, section.number)?;
        (slot.entity == entity).then_some((at, slot))
    }
}

/// Describes a type as another, `$stored`, to and from which it converts. It is not hashed.
macro_rules! describe_as {
    ($type:ty, $stored:ty, $store:expr, $load:expr) => {
        impl Describe for $type {
            // This state is never moved to another world.
            const HAS_ENTITIES: bool = false;

            fn stable_name() -> Cow<'static, str> {
                <$stored>::stable_name()
            }

            fn shape() -> Shape {
                <$stored>::shape()
            }

            fn encode(&self, out: &mut Encoder) {
                let store: fn(&Self) -> $stored = $store;
                // Paths differ between machines, and all that a load does shows in the entities.
                if !out.is_hashing() {
                    store(self).encode(out);
                }
            }

            fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
                <$stored>::decode(input).map($load)
            }

            fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
        }
    };
}
pub(super) use describe_as;

/// The resource. The state is behind an `Arc` so that it can be used together with the world.
#[derive(Default)]
pub(super) struct SharedState(pub Arc<Mutex<StreamingState>>);

impl SharedState {
    fn new(state: StreamingState) -> Self {
        Self(Arc::new(Mutex::new(state)))
    }
}

/// A clone copies the state, and does not share it.
impl Clone for SharedState {
    fn clone(&self) -> Self {
        Self::new(lock(&self.0).clone())
    }
}

describe_as!(SharedState, StreamingState, |cell| lock(&cell.0).clone(), Self::new);

/// The path of a file. It is stored as it was given, so a relative one moves with the game.
#[derive(Clone)]
pub(super) struct FilePath {
    pub given: Arc<Path>,
    /// An absolute form of it, which tells whether two paths name one file without asking the disk.
    pub key: Arc<Path>,
}

impl FilePath {
    pub fn new(path: impl AsRef<Path>) -> Self {
        let (path, mut key) = (path.as_ref(), PathBuf::new());
        for part in path::absolute(path).as_deref().unwrap_or(path).components() {
            if part != Component::ParentDir || !key.pop() {
                key.push(part);
            }
        }
        Self { given: path.into(), key: key.into() }
    }
}

describe_as!(FilePath, String, |path| path.given.to_string_lossy().into(), Self::new);

/// Why a load failed. A save keeps the file and the message.
#[derive(Clone)]
pub(super) struct LoadFailure(pub SceneError);

describe_as!(
    LoadFailure,
    (Option<String>, String),
    |Self(error)| {
        (error.path().map(|path| path.to_string_lossy().into()), error.kind().to_string())
    },
    |(path, message)| Self(SceneErrorKind::Refused(message).at(path.as_deref().map(Path::new)))
);
