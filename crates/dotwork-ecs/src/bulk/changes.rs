//! Changes to many entities at once. Where a query matches a whole chunk, the chunk changes in
//! place and no row moves.

use std::borrow::Cow;

use dotwork_describe::Entity;
use dotwork_jobs::parts::Mode;

use crate::bundle::{Bundle, BundleType, duplicate};
use crate::component::{
    Component, ComponentType, Disabled, Info, LinkedGroup, info_of, is_placeholder, kind,
};
use crate::error::Error;
use crate::query::{PreparedQuery, QueryData, Selector};
use crate::storage::{ArchetypeId, ChunkId, NewValues, OwnedValues, Storage};
use crate::util::HashMap;
use crate::world::{World, locate};

/// The entities that a bulk change applies to: a [`PreparedQuery`], or a list of handles.
#[derive(Clone, Debug)]
pub struct Targets<'a>(pub(crate) TargetKind<'a>);

#[derive(Clone, Debug)]
pub(crate) enum TargetKind<'a> {
    Query(PreparedQuery),
    List(Cow<'a, [Entity]>),
}

impl Targets<'_> {
    pub(crate) fn into_owned(self) -> Targets<'static> {
        Targets(match self.0 {
            TargetKind::Query(query) => TargetKind::Query(query),
            TargetKind::List(list) => TargetKind::List(list.into_owned().into()),
        })
    }

    pub(crate) fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        match &mut self.0 {
            TargetKind::List(list) => list.to_mut().iter_mut().for_each(|it| *it = map(*it)),
            TargetKind::Query(query) => query.filters.map_entities(map),
        }
    }
}

macro_rules! targets_from {
    ($([$($generics:tt)*] $from:ty => |$value:ident| $kind:expr;)*) => {$(
        impl<'a, $($generics)*> From<$from> for Targets<'a> {
            fn from($value: $from) -> Self {
                Self($kind)
            }
        }
    )*};
}

targets_from! {
    [D: QueryData] PreparedQuery<D> => |query| TargetKind::Query(query.untyped());
    [D: QueryData] &'a PreparedQuery<D> => |query| TargetKind::Query(query.untyped());
    [] &'a [Entity] => |list| TargetKind::List(list.into());
    [] &'a Vec<Entity> => |list| TargetKind::List(list.into());
    [] Vec<Entity> => |list| TargetKind::List(list.into());
    [const N: usize] [Entity; N] => |list| TargetKind::List(list.to_vec().into());
}

/// The targets of a change, fixed before it starts.
///
/// Chunks are changed first, since moving single entities releases chunks and makes new ones.
#[derive(Default)]
struct ResolvedTargets {
    chunks: Vec<ChunkId>,
    entities: Vec<Entity>,
}

impl ResolvedTargets {
    /// Pairs each chunk that will change in place with its new archetype. The entities of the other
    /// chunks are added to `entities`, to be moved one by one.
    fn find_archetypes(
        &mut self,
        storage: &mut Storage,
        mut target: impl FnMut(&mut Storage, ArchetypeId) -> Result<ArchetypeId, Error>,
    ) -> Result<Vec<(ChunkId, ArchetypeId)>, Error> {
        let mut in_place = Vec::with_capacity(self.chunks.len());
        for &id in &self.chunks {
            let to = target(storage, storage.chunk(id).archetype)?;
            match storage.changes_in_place(id, to) {
                true => in_place.push((id, to)),
                false => self.entities.extend_from_slice(storage.chunk(id).entities()),
            }
        }
        Ok(in_place)
    }
}

impl World {
    /// Gives each target a clone of a component, or of a tuple of them, as [`add`](Self::add) does.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # #[derive(Component)] struct Wet;
    /// # #[derive(Component)] struct Frozen;
    /// let mut world = World::new();
    /// let puddles = world.spawn_batch((0..1000).map(|_| Wet));
    /// world.add_all(world.select::<With<Wet>>(), Frozen)?;
    /// world.despawn_all(&puddles[..400])?;
    /// assert_eq!(world.query_filtered::<(), With<Frozen>>().count(), 600);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `add` on any target, or if a component is not `Clone` or the query is of another
    /// world.
    #[expect(unsafe_code, reason = "hands values over to the storage")]
    pub fn add_all<'a, B: Bundle>(
        &mut self,
        targets: impl Into<Targets<'a>>,
        bundle: B,
    ) -> Result<(), Error> {
        let mut resolved = self.resolve_targets(targets.into())?;
        let (storage, of) = (self.storage_mut(), BundleType::of::<B>());
        let parts = storage.after_add(ArchetypeId::EMPTY, of)?.parts;
        parts.check_clone()?;
        let in_place = resolved
            .find_archetypes(storage, |storage, from| Ok(storage.after_add(from, of)?.to))?;
        for &entity in &resolved.entities {
            let gone = |_| Error::gone(entity, parts.types().next().map(Info::public));
            storage.after_add(locate(storage, entity).map_err(gone)?.1, of)?;
        }
        let values = parts.values((&raw const bundle).cast_mut().cast());
        // SAFETY: the values are the bundle's, whose types are distinct, and each chunk is paired
        // with its archetype and those types.
        unsafe { self.change_chunks(&in_place, &resolved.entities, values)? };
        // Many of them may leave the same reverse list, which is then passed over only once.
        self.with_list_gaps(true, |world| {
            for entity in resolved.entities {
                // A link to a dead target may have destroyed an earlier entity, and this one with it.
                if !parts.has_links || world.contains(entity) {
                    world.add(entity, duplicate(&bundle)?)?;
                }
            }
            Ok(())
        })
    }

    /// The first half of [`add_all`](Self::add_all), for types that are chosen at run time. It
    /// changes the whole chunks, and returns the entities that remain to be changed.
    ///
    /// # Safety
    /// `values` must hold one value each, of distinct types that can be cloned.
    #[expect(unsafe_code, reason = "hands values over to the storage")]
    pub(crate) unsafe fn add_to_chunks(
        &mut self,
        targets: Targets<'_>,
        values: &[OwnedValues],
    ) -> Result<Vec<Entity>, Error> {
        let mut resolved = self.resolve_targets(targets)?;
        let (storage, types) = (self.storage_mut(), values.iter().map(|value| value.info));
        storage.widened(ArchetypeId::EMPTY, types.clone())?;
        let widen = |storage: &mut Storage, from| {
            storage.widened_with_required(from, types.clone()).map(|(to, _)| to)
        };
        let in_place = resolved.find_archetypes(storage, widen)?;
        for &entity in &resolved.entities {
            let gone = |_| Error::gone(entity, types.clone().next().map(Info::public));
            widen(storage, locate(storage, entity).map_err(gone)?.1)?;
        }
        let values = values.iter().map(|of| (of.info, of.data()));
        // SAFETY: the caller passes valid values of distinct types, and each chunk is paired with its
        // archetype and those types.
        unsafe { self.change_chunks(&in_place, &resolved.entities, values)? };
        Ok(resolved.entities)
    }

    /// Gives each chunk its new archetype and clones of `values`, unless a link among those would
    /// close a loop for one of their entities or of `others`.
    ///
    /// # Safety
    /// `values` must be valid and of distinct types. Each archetype must have the types of its chunk
    /// and those of the values, with what the new ones require, and no other.
    #[expect(unsafe_code, reason = "hands values over to the storage")]
    unsafe fn change_chunks(
        &mut self,
        chunks: &[(ChunkId, ArchetypeId)],
        others: &[Entity],
        values: impl NewValues,
    ) -> Result<(), Error> {
        self.restructure_many(|storage| {
            if values.clone().any(|value| value.0.is_links()) {
                let in_chunks = chunks.iter().flat_map(|&(id, _)| storage.chunk(id).entities());
                for entity in Vec::from_iter(in_chunks.chain(others).copied()) {
                    // SAFETY: the caller passes valid values.
                    unsafe { storage.check_loops(entity, values.clone())? };
                }
            }
            let types = values.clone().map(|value| value.0);
            let may_require = types.clone().any(|info| !info.options.required.is_empty());
            for &(id, to) in chunks {
                let from = storage.chunk(id).archetype;
                let required = match may_require {
                    true => storage.widened_with_required(from, types.clone())?.1,
                    false => Vec::new(),
                };
                // SAFETY: the caller guarantees that the values, and the types that they require,
                // cover what the chunk lacks of `to`.
                unsafe { storage.change_chunk_with(id, to, values.clone(), &required) };
            }
            Ok(())
        })
    }

    /// Hides an entity and its [`LinkedGroup`] from queries with the [`Disabled`] tag, or shows
    /// them again. If the entity itself is in that state already, nothing changes.
    ///
    /// # Errors
    /// If the entity is gone.
    pub fn set_active(&mut self, entity: Entity, is_active: bool) -> Result<(), Error> {
        locate(self.storage(), entity)?;
        if self.has::<Disabled>(entity) != is_active {
            return Ok(());
        }
        let members = self.living_group(entity);
        match is_active {
            true => self.remove_all::<Disabled>(members),
            false => self.add_all(members, Disabled),
        }
    }

    /// Gives every entity in the chunk of `entity` the shared value, in place.
    ///
    /// # Errors
    /// If the entity is gone, or has no `T`.
    #[expect(unsafe_code, reason = "hands values over to the storage")]
    pub fn set_chunk_shared<T>(&mut self, entity: Entity, value: T) -> Result<(), Error>
    where
        T: Component<Kind = kind::Shared>,
    {
        self.get::<T>(entity)?;
        self.restructure(|storage| {
            let (at, archetype) = locate(storage, entity)?;
            let value = (info_of::<T>(), (&raw const value).cast_mut().cast());
            // SAFETY: the archetype stays, and has the value's type.
            unsafe { storage.change_chunk(at.chunk(), archetype, [value].into_iter()) };
            Ok(())
        })
    }

    /// Takes a type, or a tuple of types, from each target.
    ///
    /// # Errors
    /// If a target is a placeholder, or the query is of another world.
    pub fn remove_all<'a, B: Bundle>(
        &mut self,
        targets: impl Into<Targets<'a>>,
    ) -> Result<(), Error> {
        self.narrow_all(targets.into(), &mut |storage, from| {
            storage.after_remove(from, BundleType::of::<B>())
        })
    }

    /// Takes the types that `is_removed` accepts from each target. Reverse lists stay.
    ///
    /// # Errors
    /// As for [`remove_all`](Self::remove_all).
    pub fn remove_types<'a>(
        &mut self,
        targets: impl Into<Targets<'a>>,
        is_removed: impl Fn(ComponentType) -> bool,
    ) -> Result<(), Error> {
        self.remove_where(targets.into(), |info| !info.is_sources() && is_removed(info.public()))
    }

    /// Like `remove_types`, but it takes reverse lists too.
    pub(crate) fn remove_where(
        &mut self,
        targets: Targets<'_>,
        is_removed: impl Fn(&'static Info) -> bool,
    ) -> Result<(), Error> {
        // The answers are cached, which also guards against a closure that answers differently each
        // time.
        let mut known = HashMap::default();
        self.narrow_all(targets, &mut |storage, from| {
            let keep = |info: &'static Info| info.is_hidden() || !is_removed(info);
            *known.entry(from).or_insert_with(|| storage.narrowed(from, keep))
        })
    }

    /// `narrowed` must give an archetype with some of the types of its argument.
    #[expect(unsafe_code, reason = "hands values over to the storage")]
    fn narrow_all(
        &mut self,
        targets: Targets<'_>,
        narrowed: &mut dyn FnMut(&mut Storage, ArchetypeId) -> ArchetypeId,
    ) -> Result<(), Error> {
        let mut resolved = self.resolve_targets(targets)?;
        self.restructure_many(|storage| {
            for (id, to) in
                resolved.find_archetypes(storage, |storage, from| Ok(narrowed(storage, from)))?
            {
                // SAFETY: both callers of `narrow_all` pass a `narrowed` that only removes types.
                unsafe { storage.narrow_chunk(id, to) };
            }
            for entity in resolved.entities {
                if let Ok((at, from)) = locate(storage, entity) {
                    let to = narrowed(storage, from);
                    // SAFETY: both callers of `narrow_all` pass a `narrowed` that only removes
                    // types.
                    unsafe { storage.narrow(at, to) };
                }
            }
            Ok(())
        })
    }

    /// Destroys each target. A query must also match all that the linked groups of its entities list.
    ///
    /// # Errors
    /// As for [`remove_all`](Self::remove_all), or if the query misses a member of a group.
    pub fn despawn_all<'a>(&mut self, targets: impl Into<Targets<'a>>) -> Result<(), Error> {
        let targets = targets.into();
        let TargetKind::Query(query) = &targets.0 else {
            let entities = self.resolve_targets(targets)?.entities;
            self.restructure_many(|storage| {
                storage.prefetch_rows(&entities);
                for entity in entities {
                    _ = storage.erase_if_simple(entity) || storage.destroy_with_group(entity);
                }
            });
            return Ok(());
        };
        self.check_groups_are_matched(self.selector_after_jobs(query)?)?;
        let resolved = self.resolve_targets(targets)?;
        self.restructure_many(|storage| {
            resolved.chunks.into_iter().for_each(|id| storage.destroy_chunk(id));
            resolved.entities.into_iter().for_each(|entity| _ = storage.destroy(entity));
        });
        Ok(())
    }

    fn check_groups_are_matched(&self, selector: Selector<'_>) -> Result<(), Error> {
        let storage = selector.storage;
        let owners = selector.chunks().filter(|at| storage.archetype(at.chunk.archetype).has_group);
        for owner in owners.flat_map(|at| at.entities()) {
            let mut members = self.get::<LinkedGroup>(owner)?.iter().map(|member| member.0);
            let is_missed = |&member: &_| {
                storage.source_archetype(member).is_ok() && selector.find(member).is_err()
            };
            if let Some(member) = members.find(is_missed) {
                return Err(Error::GroupMemberMissed { owner, member });
            }
        }
        Ok(())
    }

    /// Switches `T` on or off for each target. A query reaches every entity that passes its
    /// filters, whatever its bits, and skips chunks that have no `T`.
    ///
    /// # Errors
    /// If `T` is not enableable, a listed entity has none, or the query is of another world.
    pub fn set_enabled_all<'a, T: Component>(
        &mut self,
        targets: impl Into<Targets<'a>>,
        enabled: bool,
    ) -> Result<(), Error> {
        self.switch_all(targets.into(), info_of::<T>(), enabled)
    }

    pub(crate) fn switch_all(
        &mut self,
        targets: Targets<'_>,
        info: &'static Info,
        enabled: bool,
    ) -> Result<(), Error> {
        if !info.enableable {
            return Err(Error::NotEnableable { component: info.public() });
        }
        match targets.0 {
            TargetKind::List(list) => {
                list.iter().try_for_each(|&entity| self.column_of(entity, info).map(drop))?;
                list.iter().try_for_each(|&entity| self.switch(entity, info, enabled))
            }
            TargetKind::Query(query) => {
                query.core.check_world(self)?;
                self.resources.borrow_period.end_period();
                query.core.wait(self, Mode::Read);
                self.jobs.wait_for_type(info, Mode::Write);
                let selector = query.core.selector(self, query.filters.prepare(self));
                let mut singly = Vec::new();
                for (found, chunks) in selector.archetypes() {
                    let holders = selector.passing(chunks).filter(|it| it.1.column(info).is_some());
                    for (id, chunk) in holders {
                        match selector.rows_whatever_their_bits(found, chunk) {
                            None => self.storage().enable_chunk(id, info, enabled, self.version),
                            Some(rows) => singly.extend(rows.iter().map(|at| chunk.entities()[at])),
                        }
                    }
                }
                singly.into_iter().try_for_each(|entity| self.switch(entity, info, enabled))
            }
        }
    }

    /// What a query selects once all jobs have ended.
    pub(super) fn selector_after_jobs<'a, D>(
        &'a self,
        query: &'a PreparedQuery<D>,
    ) -> Result<Selector<'a>, Error> {
        query.core.check_world(self)?;
        self.complete_jobs();
        Ok(query.core.selector(self, query.filters.prepare(self)))
    }

    fn resolve_targets(&self, targets: Targets<'_>) -> Result<ResolvedTargets, Error> {
        let mut resolved = ResolvedTargets::default();
        match targets.0 {
            TargetKind::List(list) => match list.iter().find(|&&entity| is_placeholder(entity)) {
                Some(&entity) => return Err(Error::Placeholder { entity }),
                None => resolved.entities = list.into_owned(),
            },
            TargetKind::Query(query) => {
                for selected in self.selector_after_jobs(&query)?.chunks() {
                    match selected.mask {
                        None => resolved.chunks.push(selected.id),
                        Some(_) => resolved.entities.extend(selected.entities()),
                    }
                }
            }
        }
        Ok(resolved)
    }
}
