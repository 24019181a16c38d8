//! How systems are named, in messages and by each other.

use std::any::{TypeId, type_name};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use super::{Group, SystemFunction};
use crate::HashMap;
use crate::world::WorldId;

/// One system of one world, as [`World::add_system`](crate::World::add_system) gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SystemId {
    pub(super) world: WorldId,
    pub(super) index: usize,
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
    fn key(self) -> SystemKey;
}

impl SystemLabel<()> for SystemKey {
    fn key(self) -> SystemKey {
        self
    }
}

impl SystemLabel<()> for SystemId {
    fn key(self) -> SystemKey {
        SystemKey(Key::Id(self))
    }
}

impl<G: Group> SystemLabel<(G,)> for G {
    fn key(self) -> SystemKey {
        SystemKey::of::<G>()
    }
}

impl<M, F: SystemFunction<M> + 'static> SystemLabel<fn(M)> for F {
    fn key(self) -> SystemKey {
        SystemKey::of::<F>()
    }
}

/// A type's name without module paths, such as `Timer<Respawn>` or `main::{{closure}}`.
pub(crate) fn short_name<T: ?Sized>() -> &'static str {
    shorten(type_name::<T>())
}

fn shorten(full: &'static str) -> &'static str {
    static KNOWN: LazyLock<Mutex<HashMap<&str, &str>>> = LazyLock::new(Mutex::default);
    if full.chars().all(is_in_path) {
        return last_names(full, 1);
    }
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(full).or_insert_with(|| path_tail(full, 1).leak())
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || "_:{}".contains(c)
}

/// The name of a type, with only the last `count` parts of each path in it.
pub(crate) fn path_tail(full: &str, count: usize) -> String {
    full.split_inclusive(|c| !is_in_path(c)).map(|path| last_names(path, count)).collect()
}

/// A closure keeps the name of the function that it is in.
fn last_names(path: &str, count: usize) -> &str {
    let named = &path[..path.find("::{{").unwrap_or(path.len())];
    let cut = named.rmatch_indices("::").nth(count.saturating_sub(1));
    cut.map_or(path, |(at, _)| &path[at + 2..])
}
