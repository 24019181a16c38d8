//! The query terms that follow an entity's links, and read a component of the entity that they find.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::{ptr, slice};

use dotwork_describe::Entity;

use super::description::{Term, Usage};
use super::terms::{ColumnSource, No, QueryData, StorageRef, Terms, Versions, term};
use crate::component::kind::assert_not_split;
use crate::component::{Component, Links, Relationship, info_of};
use crate::storage::{Chunk, Finder};
use crate::world::ancestors;

macro_rules! related_terms {
    ($($(#[$doc:meta])* $name:ident, $climbs:literal;)*) => {$(
        $(#[$doc])*
        ///
        /// It matches every entity, and sees a `T` that is switched off too. It may read the `T` of
        /// any entity, so nothing else in its query or system may write that type. For a chunk it
        /// gives a [`RelatedColumn`]. As a field of a derived struct, it dereferences to the `Option`.
        pub struct $name<'a, R, T>(Option<&'a T>, PhantomData<fn() -> R>);

        impl<R: Relationship, T: Component> QueryData for $name<'_, R, T> {
            type Terms = Related<R, T, $climbs>;
        }

        impl<'a, R, T> From<Option<&'a T>> for $name<'a, R, T> {
            #[inline(always)]
            fn from(value: Option<&'a T>) -> Self {
                Self(value, PhantomData)
            }
        }

        impl<'a, R, T> Deref for $name<'a, R, T> {
            type Target = Option<&'a T>;

            #[inline(always)]
            fn deref(&self) -> &Option<&'a T> {
                &self.0
            }
        }

        impl<R, T: fmt::Debug> fmt::Debug for $name<'_, R, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

related_terms! {
    /// A query term that gives an `Option<&T>`: the `T` of the entity that this one's link `R` names.
    /// Of several targets, it is the first that has one.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # #[derive(Component)] struct Heading(f32);
    /// # #[derive(Component)] struct Wind(f32);
    /// #[derive(Component)]
    /// #[component(relationship)]
    /// struct SailsOn(Entity);
    ///
    /// fn drift(mut ships: Query<(&mut Heading, OfTarget<SailsOn, Wind>)>) {
    ///     ships.schedule_parallel(|(heading, wind)| heading.0 += wind.map_or(0.0, |wind| wind.0));
    /// }
    ///
    /// let mut world = World::new();
    /// let sea = world.spawn(Wind(2.0));
    /// let ship = world.spawn((Heading(1.0), SailsOn(sea)));
    /// world.run(drift)?;
    /// assert_eq!(world.get::<Heading>(ship)?.0, 3.0);
    /// # Ok::<(), Failure>(())
    /// ```
    OfTarget, false;

    /// A query term that gives an `Option<&T>`: the `T` of the first of the entity's
    /// [ancestors](crate::World::ancestors) by `R` that has one. It takes a step for each that has not.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # #[derive(Component)] struct Flag(char);
    /// #[derive(Component)]
    /// #[component(relationship)]
    /// struct Obeys(Entity);
    ///
    /// let mut world = World::new();
    /// let general = world.spawn(Flag('N'));
    /// let captain = world.spawn(Obeys(general));
    /// let private = world.spawn(Obeys(captain));
    /// let flags = world.query::<OfAncestor<Obeys, Flag>>();
    /// assert_eq!(flags.get(private)?.map(|flag| flag.0), Some('N'));
    /// assert!(flags.get(general)?.is_none());
    /// # Ok::<(), Error>(())
    /// ```
    OfAncestor, true;
}

/// Finds the `T` of related entities. Whoever has one may read every entity's `T` for `'a`, and its
/// links too if it climbs.
struct Search<'a, R, T> {
    values: Finder<'a>,
    /// Finds the links of targets, if the search goes on to their own targets.
    links: Option<Finder<'a>>,
    /// Invariant, because the finders are for exactly these types.
    marker: PhantomData<fn(R, T) -> (R, T)>,
}

impl<R, T> Clone for Search<'_, R, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<R, T> Copy for Search<'_, R, T> {}

#[expect(unsafe_code, reason = "turns raw columns into references")]
impl<'a, R: Relationship, T: Component> Search<'a, R, T> {
    #[inline(always)]
    fn value_of(&self, entity: Entity) -> Option<&'a T> {
        // SAFETY: the row holds a `T`, which is not split, and which the search may read for `'a`.
        Some(unsafe { self.values.find::<T>(entity)?.as_ref() })
    }

    #[inline(always)]
    fn links_of(&self, entity: Entity) -> Option<&'a R::Links> {
        // SAFETY: the row holds links, which are not split. A search that has a finder for them may
        // read them for `'a`.
        Some(unsafe { self.links?.find::<R::Links>(entity)?.as_ref() })
    }

    /// The value for `source`, which has the links `own`.
    #[inline(always)]
    fn find(&self, source: Entity, own: &R::Links, climbs: bool) -> Option<&'a T> {
        if !climbs {
            return own.links().iter().find_map(|link| self.value_of(link.target()));
        } else if R::Links::IS_MANY {
            let mut above = ancestors(source, |entity| self.links_of(entity), |_| true);
            return above.find_map(|ancestor| self.value_of(ancestor));
        }
        // A chain needs no set of the entities seen. The walk remembers one of them, and moves that
        // mark on after twice as many steps each time, so in a loop it soon comes back to it.
        let (mut links, mut mark, mut steps) = (own, source, 1_u64);
        loop {
            let target = links.links().first()?.target();
            if target == source || target == mark {
                return None;
            } else if let Some(value) = self.value_of(target) {
                return Some(value);
            } else if steps.is_power_of_two() {
                mark = target;
            }
            (links, steps) = (self.links_of(target)?, steps + 1);
        }
    }
}

/// What [`OfTarget`] and [`OfAncestor`] give for a chunk.
pub struct RelatedColumn<'a, R: Relationship, T> {
    len: usize,
    /// The handles and links of the chunk's entities, if they have links.
    linked: Option<(&'a [Entity], &'a [R::Links], Search<'a, R, T>)>,
}

impl<'a, R: Relationship, T: Component> RelatedColumn<'a, R, T> {
    /// What the term gives for the entity in a row.
    ///
    /// # Panics
    /// If the chunk has no such row.
    #[inline]
    #[track_caller]
    pub fn get(&self, row: usize) -> Option<&'a T> {
        assert!(row < self.len, "row {row} is out of range for a chunk of {}", self.len);
        let (entities, links, search) = self.linked.as_ref()?;
        search.find(entities[row], &links[row], search.links.is_some())
    }

    /// What it gives for each row, in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<&'a T>> {
        (0..self.len).map(|row| self.get(row))
    }
}

impl<R: Relationship, T> fmt::Debug for RelatedColumn<'_, R, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RelatedColumn").field("len", &self.len).finish_non_exhaustive()
    }
}

/// The terms of [`OfAncestor`] if it `CLIMBS`, and otherwise those of [`OfTarget`].
pub struct Related<R, T, const CLIMBS: bool>(PhantomData<(R, T)>);

/// A row of a chunk that has links.
pub struct RelatedCursor<R: Relationship, T> {
    entity: *const Entity,
    links: *const R::Links,
    /// It really borrows the storage only for as long as the chunk stays.
    search: Search<'static, R, T>,
}

impl<R: Relationship, T> Clone for RelatedCursor<R, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Relationship, T> Copy for RelatedCursor<R, T> {}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items read the row's own links, any entity's `T` and, if it climbs, any entity's links.
// `list` declares all three, and only the first takes a column.
unsafe impl<R: Relationship, T: Component, const CLIMBS: bool> Terms for Related<R, T, CLIMBS> {
    type Item<'a> = Option<&'a T>;
    type Columns<'a> = RelatedColumn<'a, R, T>;
    type Cursor = Option<RelatedCursor<R, T>>;
    type Writes = No;
    type Reading = Self;
    type Copies = ();
    type IfSplit<A, B> = B;
    const UNUSED: Self::Cursor = None;

    fn list(terms: &mut Vec<Term>) {
        const { assert_not_split::<T>() };
        let links = Term { need: None, ..term::<R::Links>(Usage::Read) };
        terms.push(links);
        terms.push(Term { need: None, is_remote: true, ..term::<T>(Usage::Read) });
        terms.extend(CLIMBS.then_some(Term { is_remote: true, ..links }));
    }

    fn is_in<'a>(_: impl ColumnSource<'a>) -> bool {
        true
    }

    #[inline(always)]
    fn open<'a>(from: impl ColumnSource<'a>, _: Versions, storage: StorageRef<'_>) -> Self::Cursor {
        let links = from.column::<R::Links>()?.1.cast_const().cast();
        // SAFETY: only the lifetime changes. The finders are used only for items, whose callers have
        // access to the chunk, and so keep its storage from changing.
        let storage = unsafe { &*ptr::from_ref(storage.0) };
        let search = Search {
            values: storage.finder(info_of::<T>()),
            links: CLIMBS.then(|| storage.finder(info_of::<R::Links>())),
            marker: PhantomData,
        };
        Some(RelatedCursor { entity: from.entities(), links, search })
    }

    #[inline(always)]
    unsafe fn after(cursor: Self::Cursor, rows: usize) -> Self::Cursor {
        let RelatedCursor { entity, links, search } = cursor?;
        // SAFETY: the caller of `after` guarantees that the chunk has this many more rows.
        Some(unsafe { RelatedCursor { entity: entity.add(rows), links: links.add(rows), search } })
    }

    #[inline(always)]
    fn leads_into(cursor: Self::Cursor, len: usize, next: &Chunk) -> bool {
        cursor.is_none_or(|RelatedCursor { entity, links, .. }| {
            let next_links = ColumnSource::column::<R::Links>(next).map(|it| it.1.cast_const());
            entity.wrapping_add(len) == next.handles()
                && next_links == Some(links.wrapping_add(len).cast())
        })
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a> {
        let RelatedCursor { entity, links, search } = cursor?;
        // SAFETY: the caller of `item` guarantees that the row exists. For `'a` it has the access that
        // `list` declares, which is what a search needs.
        unsafe { Search::<'a, R, T>::find(&search, *entity.add(row), &*links.add(row), CLIMBS) }
    }

    #[inline(always)]
    unsafe fn columns<'a>(cursor: Self::Cursor, len: usize) -> Self::Columns<'a> {
        // SAFETY: the caller of `columns` guarantees that the chunk has `len` rows. For `'a` it has the
        // access that `list` declares, which is what a search needs.
        let linked = cursor.map(|RelatedCursor { entity, links, search }| unsafe {
            (slice::from_raw_parts(entity, len), slice::from_raw_parts(links, len), search)
        });
        RelatedColumn { len, linked }
    }
}
