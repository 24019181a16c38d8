//! Whether the changes to a component type are tracked by chunk or by entity.
//!
//! It is a type and not a constant, so that a query's cursor can have fields that take no room, and
//! no time, for a type that is tracked by chunk.

use super::Component;

/// How finely the changes to a component type are tracked.
pub trait Tracking: 'static {
    /// Whether each entity has a change version of its own.
    const BY_ENTITY: bool;

    /// Holds an `A` if the type is tracked by entity, and is empty otherwise.
    type Room<A: Copy>: Room<A>;
}

/// The default: a chunk has one change version for the type.
#[derive(Debug)]
pub struct TrackedByChunk;

/// What `#[component(tracked)]` chooses.
#[derive(Debug)]
pub struct TrackedByEntity;

impl Tracking for TrackedByChunk {
    const BY_ENTITY: bool = false;
    type Room<A: Copy> = ();
}

impl Tracking for TrackedByEntity {
    const BY_ENTITY: bool = true;
    type Room<A: Copy> = Option<A>;
}

/// Either an `Option<A>`, or a `()` that stands for one which is always `None`.
pub trait Room<A>: Copy {
    /// Holds nothing.
    const EMPTY: Self;

    /// Holds what `make` gives. If there is no room for that, `make` is not called.
    fn with(make: impl FnOnce() -> A) -> Self;

    /// What it holds.
    fn get(self) -> Option<A>;

    /// Changes what it holds.
    #[inline(always)]
    fn update(self, change: impl FnOnce(A) -> A) -> Self {
        match self.get() {
            Some(held) => Self::with(|| change(held)),
            None => self,
        }
    }
}

impl<A> Room<A> for () {
    const EMPTY: Self = ();

    #[inline(always)]
    fn with(_: impl FnOnce() -> A) {}

    #[inline(always)]
    fn get(self) -> Option<A> {
        None
    }
}

impl<A: Copy> Room<A> for Option<A> {
    const EMPTY: Self = None;

    #[inline(always)]
    fn with(make: impl FnOnce() -> A) -> Self {
        Some(make())
    }

    #[inline(always)]
    fn get(self) -> Option<A> {
        self
    }
}

/// Holds an `A` if `T` is tracked by entity.
pub(crate) type IfTracked<T, A> = <<T as Component>::Tracking as Tracking>::Room<A>;

/// Whether `T` is tracked by entity.
#[inline(always)]
pub(crate) const fn is_tracked<T: Component>() -> bool {
    T::Tracking::BY_ENTITY
}
