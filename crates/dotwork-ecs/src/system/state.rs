//! What a system keeps between updates, which snapshots copy.

use std::fmt;

use dotwork_describe::{AnyValue, Entity};

use super::params::QueryState;
use crate::world::Captured;

/// The part of a struct system that snapshots hold. See [`System::state`](crate::System::state).
pub struct State<'a>(pub(crate) Declared<'a>);

pub(crate) enum Declared<'a> {
    Unknown,
    Nothing,
    Value(&'a mut dyn AnyValue),
}

impl<'a> State<'a> {
    /// For a system whose fields are all settings that never change, or caches.
    pub const NONE: Self = Self(Declared::Nothing);

    /// This value: a field, or the whole system. It must have the same type each time.
    pub fn of(value: &'a mut impl Captured) -> Self {
        Self(Declared::Value(value))
    }
}

impl fmt::Debug for State<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State").finish_non_exhaustive()
    }
}

/// One thing that a system keeps between updates.
pub enum Piece<'a> {
    /// It comes before the others, if the system is a struct.
    Fields(State<'a>),
    Local(&'a mut dyn AnyValue),
    Query(&'a mut QueryState),
    /// What a [`SystemEntity`](crate::SystemEntity) gives.
    Entity(&'a mut Entity),
}
