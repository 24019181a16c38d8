//! Creating and destroying entities, and adding and removing their components.

use std::mem::ManuallyDrop;

use dotwork_describe::Entity;
use smallvec::SmallVec;

use super::World;
use crate::bundle::{Bundle, BundleType};
use crate::component::{ComponentType, Info, StorageKind, is_placeholder, required_by};
use crate::error::Error;
use crate::storage::{ArchetypeId, Edge, Location, Storage, ValueList};

impl World {
    /// Creates an entity with a component, or a tuple of them.
    ///
    /// # Panics
    /// If the tuple has a type twice, or more than 16 shared types, or if the world is full.
    #[inline]
    #[track_caller]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        match self.try_spawn(bundle) {
            Ok(entity) => entity,
            Err(error) => refuse(error),
        }
    }

    #[inline]
    #[expect(unsafe_code, reason = "hands values over to the storage")]
    pub(crate) fn try_spawn<B: Bundle>(&mut self, bundle: B) -> Result<Entity, Error> {
        // A closure for `restructure` might not be inlined, and would then get a copy of the bundle.
        let storage = self.storage_mut();
        let edge = storage.after_add(ArchetypeId::EMPTY, BundleType::of::<B>())?;
        // SAFETY: the edge is that of adding `B` to the empty archetype.
        let entity = unsafe { storage.spawn_bundle(edge, bundle) };
        storage.finish_change();
        Ok(entity)
    }

    /// Creates an entity for each bundle, much faster than one by one.
    ///
    /// # Panics
    /// As [`spawn`](Self::spawn) does. If the iterator tells of more entities than can fit, that
    /// comes before any is made.
    #[track_caller]
    #[expect(unsafe_code, reason = "hands values over to the storage")]
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity> {
        // The storage may call `next` again after a `None`, and iterators such as `map_while` would
        // then go on.
        let (bundles, mut entities) = (bundles.into_iter().fuse(), Vec::new());
        let edge = match self.storage_mut().after_add(ArchetypeId::EMPTY, BundleType::of::<B>()) {
            Ok(edge) => edge,
            Err(error) => refuse(error),
        };
        // SAFETY: the edge is that of adding `B` to the empty archetype.
        self.restructure_many(|storage| unsafe {
            storage.spawn_batch(edge, bundles, &mut entities)
        });
        entities
    }

    /// Creates `count` entities with the default value of each type.
    ///
    /// # Errors
    /// If a type has no default, more than 16 are shared, or the world has no room.
    #[expect(unsafe_code, reason = "hands values over to the storage")]
    pub fn spawn_default(
        &mut self,
        types: impl IntoIterator<Item = ComponentType>,
        count: usize,
    ) -> Result<Vec<Entity>, Error> {
        self.restructure(|storage| {
            let of = storage.archetype_of(with_required(storage, ArchetypeId::EMPTY, types))?;
            let (mut values, mut entities) = (ValueList::default(), Vec::new());
            storage.reserve_entities([of].into_iter(), count, &mut entities)?;
            for _ in 0..count {
                defaults(storage, ArchetypeId::EMPTY, of, &mut values)?;
                values.hand_over(|all| {
                    // SAFETY: each type that needs a value has its default, which is given up.
                    entities.push(unsafe { storage.spawn(of, all.iter().copied()) })
                });
            }
            Ok(entities)
        })
    }

    /// Destroys an entity, with the members of its [`LinkedGroup`](crate::LinkedGroup). One that
    /// has cleanup components stays, with only those. Returns whether there was anything to destroy.
    ///
    /// # Panics
    /// If the handle is a command buffer's placeholder.
    #[inline]
    #[track_caller]
    pub fn despawn(&mut self, entity: Entity) -> bool {
        self.storage_mut().erase_if_simple(entity) || self.despawn_any(entity)
    }

    #[inline(never)]
    #[track_caller]
    fn despawn_any(&mut self, entity: Entity) -> bool {
        let storage = self.storage_mut();
        if storage.entities.locate(entity).is_none() {
            return nothing_to_do(entity);
        }
        let was_alive = storage.destroy_with_group(entity);
        storage.finish_change();
        was_alive
    }

    /// Gives an entity a component, or a tuple of them, in place of any values that it has. Says
    /// whether any type was new to it.
    ///
    /// # Errors
    /// If the entity is gone, the tuple has a type twice, it would have over 16 shared types, or a
    /// link would close a loop that its relationship forbids.
    #[inline]
    #[expect(unsafe_code, reason = "hands values over to the storage")]
    pub fn add<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<bool, Error> {
        if self.storage().links.written_since.get().is_some()
            && BundleType::of::<B>().parts().has_links
        {
            let values =
                BundleType::of::<B>().parts().values((&raw const bundle).cast_mut().cast());
            // SAFETY: the parts are those of the bundle, which is only read.
            unsafe { self.prepare_loop_check(entity, values) };
        }
        self.restructure(|storage| {
            let first_type = || BundleType::of::<B>().parts().types().next();
            let gone = || Error::gone(entity, first_type().map(|info| info.public()));
            let at = storage.entities.locate(entity).ok_or_else(gone)?;
            let from = storage.chunk(at.chunk()).archetype;
            let edge = storage.after_add(from, BundleType::of::<B>())?;
            if edge.parts.has_links {
                storage.prefetch_rows(&[entity]);
                let values = edge.parts.values((&raw const bundle).cast_mut().cast());
                // SAFETY: the edge's parts are those of the bundle, which is only read.
                unsafe { storage.check_loops(entity, values)? };
            }
            let mut bundle = ManuallyDrop::new(bundle);
            // SAFETY: the edge is that of `B` from the entity's archetype. The bundle is given up.
            unsafe { add_along(storage, at, edge, (&raw mut *bundle).cast()) };
            Ok(edge.to != from)
        })
    }

    /// Gives an entity the default of each type that it lacks. Returns whether it lacked any.
    ///
    /// # Errors
    /// As for [`add`](Self::add), or if a type that it lacks has no default.
    pub fn add_default(
        &mut self,
        entity: Entity,
        types: impl IntoIterator<Item = ComponentType>,
    ) -> Result<bool, Error> {
        self.restructure(|storage| {
            let (at, from) = locate(storage, entity)?;
            let to = storage.widened(from, with_required(storage, from, types))?;
            change_with_defaults(storage, at, from, to).map(|()| to != from)
        })
    }

    /// Takes a type, or a tuple of types, from an entity. Returns whether it had any of them.
    ///
    /// # Panics
    /// If the handle is a command buffer's placeholder.
    #[inline]
    #[track_caller]
    pub fn remove<B: Bundle>(&mut self, entity: Entity) -> bool {
        match self.restructure(|storage| remove(storage, entity, BundleType::of::<B>())) {
            Some(had_any) => had_any,
            None => nothing_to_do(entity),
        }
    }

    /// Gives an entity exactly these types, and what the new ones require. It keeps the values of
    /// those that it has already, and gets the defaults of the others.
    ///
    /// # Errors
    /// As for [`add_default`](Self::add_default), or if it would lose a cleanup component.
    pub fn set_archetype(
        &mut self,
        entity: Entity,
        types: impl IntoIterator<Item = ComponentType>,
    ) -> Result<(), Error> {
        self.restructure(|storage| {
            let (at, from) = locate(storage, entity)?;
            let old = storage.archetype(from).types.clone();
            let hidden = old.iter().copied().filter(|info| info.is_hidden() || info.is_sources());
            let to = storage.archetype_of(with_required(storage, from, types).chain(hidden))?;
            match old.iter().find(|info| info.options.cleanup && !storage.archetype(to).has(info)) {
                Some(lost) => Err(Error::CleanupLost { entity, component: lost.public() }),
                None => change_with_defaults(storage, at, from, to),
            }
        })
    }
}

#[cold]
#[track_caller]
fn refuse(error: Error) -> ! {
    panic!("{error}")
}

/// The result of removing something from a handle that names no entity. That is harmless for a
/// destroyed entity, but always a mistake for a placeholder.
#[cold]
#[track_caller]
pub(super) fn nothing_to_do(entity: Entity) -> bool {
    if is_placeholder(entity) {
        refuse(Error::Placeholder { entity });
    }
    false
}

pub(crate) fn locate(storage: &Storage, entity: Entity) -> Result<(Location, ArchetypeId), Error> {
    let at = storage.entities.locate(entity).ok_or_else(|| Error::gone(entity, None))?;
    Ok((at, storage.chunk(at.chunk()).archetype))
}

/// # Safety
/// `edge` must be that of adding the type of `bundle` to the entity at `at`. The caller must not
/// use or drop the bundle afterwards.
#[expect(unsafe_code, reason = "hands values over to the storage")]
unsafe fn add_along(storage: &mut Storage, at: Location, edge: Edge, bundle: *mut u8) {
    let values = edge.parts.values(bundle);
    if edge.parts.required.is_empty() {
        // SAFETY: the caller passes the bundle's own edge, so its values cover all that the entity
        // lacks of `edge.to`, and gives up the bundle.
        return unsafe { storage.change(at, edge.to, values) };
    }
    // SAFETY: the edge's required types are all that the entity and the bundle lack of `edge.to`.
    // The caller gives up the bundle, and `with_defaults` its values.
    storage.with_defaults(&edge.parts.required, |storage, defaults| unsafe {
        storage.change(at, edge.to, values.chain(defaults.iter().copied()))
    })
}

/// The types, and then all that is required by those of them which `from` lacks.
fn with_required<I: IntoIterator<Item = ComponentType>>(
    storage: &Storage,
    from: ArchetypeId,
    types: I,
) -> impl Iterator<Item = &'static Info> + use<I> {
    let types = SmallVec::<[_; 16]>::from_iter(types.into_iter().map(|component| component.0));
    let new = types.iter().copied().filter(|info| !storage.archetype(from).has(info));
    let required = required_by(new);
    types.into_iter().chain(required.into_iter().map(|required| required.info))
}

#[expect(unsafe_code, reason = "hands values over to the storage")]
fn remove(storage: &mut Storage, entity: Entity, bundle: &BundleType) -> Option<bool> {
    let at = storage.entities.locate(entity)?;
    let from = storage.chunk(at.chunk()).archetype;
    let to = storage.after_remove(from, bundle);
    // SAFETY: `after_remove` gives an archetype with a subset of the entity's types.
    unsafe { storage.narrow(at, to) };
    Some(to != from)
}

/// Makes a value for each type that an entity needs to go from one archetype to another.
fn defaults(
    storage: &Storage,
    from: ArchetypeId,
    to: ArchetypeId,
    values: &mut ValueList,
) -> Result<(), Error> {
    let is_new = |info: &&_| !storage.archetype(from).has(info);
    let types = storage.archetype(to).types.iter().copied().filter(is_new);
    for info in types.filter(|info| info.kind != StorageKind::Chunk) {
        if !info.has_default {
            return Err(Error::NoDefault { component: info.public() });
        }
        values.push_default(info);
    }
    Ok(())
}

#[expect(unsafe_code, reason = "hands values over to the storage")]
fn change_with_defaults(
    storage: &mut Storage,
    at: Location,
    from: ArchetypeId,
    to: ArchetypeId,
) -> Result<(), Error> {
    let mut values = ValueList::default();
    defaults(storage, from, to, &mut values)?;
    let entity = storage.chunk(at.chunk()).entities()[at.row()];
    // SAFETY: there is a default for each new type that needs a value, and it is given up.
    values.hand_over(|values| unsafe { storage.change(at, to, values.iter().copied()) });
    // A new chunk component had no value above, so nothing has stamped it.
    let columns = storage.find(entity).into_iter().flat_map(|(chunk, _)| &chunk.columns);
    let added = columns.filter(|column| !storage.archetype(from).has(column.info));
    added.for_each(|column| column.stamp(storage.now));
    Ok(())
}
