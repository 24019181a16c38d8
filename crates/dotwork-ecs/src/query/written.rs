//! The query term `DidWrite`, for caches that learn of new entities from the change log.

use std::marker::PhantomData;

use super::description::{Term, Usage};
use super::terms::{ColumnSource, No, QueryData, StorageRef, Terms, Versions, term};
use crate::component::Component;

/// Like [`DidChange`](crate::DidChange), but it is not made true by entities that were spawned or
/// instantiated with a `T`, in this chunk or in one that they came from.
///
/// It is for a cache that a [`ChangeLog`](crate::ChangeLog) tells of those entities one by one, so
/// that a new entity does not cost it a whole chunk. It may be true with no write, such as after a
/// restore, so use it only to save work.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Mass(f32);
/// let mut world = World::new();
/// world.spawn(Mass(1.0));
/// assert!(world.query::<(DidChange<Mass>, DidWrite<Mass>)>().iter().all(|(changed, written)| {
///     changed.get() && !written.get()
/// }));
/// ```
#[derive(Debug)]
pub struct DidWrite<T>(bool, PhantomData<T>);

impl<T> DidWrite<T> {
    /// The answer.
    #[inline(always)]
    pub fn get(&self) -> bool {
        self.0
    }
}

impl<T: Component> QueryData for DidWrite<T> {
    type Terms = Self;
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: `open` reads only the versions of `T`, which `list` declares as tested.
unsafe impl<T: Component> Terms for DidWrite<T> {
    type Item<'a> = Self;
    type Columns<'a> = Self;
    type Cursor = bool;
    type Writes = No;
    type Reading = Self;
    type Copies = ();
    type IfSplit<A, B> = B;
    const UNUSED: bool = false;

    fn list(terms: &mut Vec<Term>) {
        terms.push(Term { need: None, ..term::<T>(Usage::Test) });
    }

    fn is_in<'a>(_: impl ColumnSource<'a>) -> bool {
        true
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, versions: Versions, _: StorageRef<'_>) -> bool {
        from.column::<T>().is_some_and(|(column, _)| column.was_written_after(versions.since))
    }

    #[inline(always)]
    unsafe fn after(is_written: bool, _: usize) -> bool {
        is_written
    }

    #[inline(always)]
    unsafe fn item<'a>(is_written: bool, _: usize) -> Self::Item<'a> {
        Self(is_written, PhantomData)
    }

    #[inline(always)]
    unsafe fn columns<'a>(is_written: bool, _: usize) -> Self::Columns<'a> {
        Self(is_written, PhantomData)
    }
}
