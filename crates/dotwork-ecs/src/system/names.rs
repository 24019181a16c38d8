//! How systems are named, in messages and by each other.

use std::any::TypeId;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::config::Group;
use super::function::SystemFunction;
use crate::util::short_name;
use crate::world::WorldId;

/// One system of one world, as [`World::add_system`](crate::World::add_system) gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SystemId {
    pub(crate) world: WorldId,
    pub(crate) index: usize,
}

impl Hash for SystemId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

/// Names a system that is not at hand as a value: one written as a struct, or a playback system.
#[derive(Clone, Copy)]
pub struct SystemKey(pub(super) Key);

#[derive(Clone, Copy)]
pub(super) enum Key {
    Type(TypeId, fn() -> &'static str),
    Id(SystemId),
}

impl SystemKey {
    /// The system of the type `S`, or the playback system of the point `S`.
    pub fn of<S: 'static>() -> Self {
        Self(Key::Type(TypeId::of::<S>(), short_name::<S>))
    }
}

/// What a key says, in a form that can be compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity {
    Type(TypeId),
    Id(SystemId),
}

impl SystemKey {
    /// A key for looking things up, which is never shown.
    pub(super) fn of_type(type_id: TypeId) -> Self {
        Self(Key::Type(type_id, || ""))
    }

    fn identity(self) -> Identity {
        match self.0 {
            Key::Type(type_id, _) => Identity::Type(type_id),
            Key::Id(id) => Identity::Id(id),
        }
    }
}

impl PartialEq for SystemKey {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for SystemKey {}

impl Hash for SystemKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Display for SystemKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Key::Type(_, name) => f.write_str(name()),
            Key::Id(id) => write!(f, "#{}", id.index),
        }
    }
}

impl fmt::Debug for SystemKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What names a system: its function, a [`Group`], a [`SystemId`] or a [`SystemKey`].
///
/// If a function was added more than once, a constraint on it holds for each instance, and
/// anything else finds the first. Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name a system",
    note = "pass the system's function, a unit struct with `#[derive(Group)]`, a `SystemId` or `SystemKey::of::<S>()`"
)]
pub trait SystemLabel<Marker> {
    #[doc(hidden)]
    fn system_key(self) -> SystemKey;
}

impl SystemLabel<()> for SystemKey {
    fn system_key(self) -> SystemKey {
        self
    }
}

impl SystemLabel<()> for SystemId {
    fn system_key(self) -> SystemKey {
        SystemKey(Key::Id(self))
    }
}

impl<G: Group> SystemLabel<(G,)> for G {
    fn system_key(self) -> SystemKey {
        SystemKey::of::<G>()
    }
}

impl<M, F: SystemFunction<M> + 'static> SystemLabel<fn(M)> for F {
    fn system_key(self) -> SystemKey {
        SystemKey::of::<F>()
    }
}
