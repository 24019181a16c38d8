//! Companion objects: a host engine's objects that follow entities.
//!
//! The objects need not be `Send`, so they stay in a resource of the world's thread, and an entity
//! has only a key. A copy of the entity has the same key, which is how it is known to need a clone.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dotwork_ecs::groups::Presentation;
use dotwork_ecs::{
    Cache, ChangeLog, Component, DidChange, Disabled, Entity, Error, Failure, Mut, Prefab, Result,
    SystemOptions, World,
};
use dotwork_math::Affine3;

use crate::LocalToWorld;
use crate::links::Everything;

/// An object of a host engine that can be tied to an entity. Dropping it releases it.
///
/// It need not be `Send`: it is only used on the thread that added [`companion_plugin`].
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_math::{Affine3, Vec3};
/// # use dotwork_transform::*;
/// #[derive(Clone, Default)]
/// struct Speaker { at: Vec3 }
///
/// impl HostObject for Speaker {
///     fn duplicate(&self) -> Self { self.clone() }
///     fn set_world_matrix(&mut self, matrix: &Affine3) { self.at = matrix.translation }
/// }
///
/// let mut world = World::new();
/// world.add_plugin(transform_plugin)?;
/// world.add_plugin(companion_plugin::<Speaker>)?;
/// let radio = world.spawn((LocalTransform::from_position(Vec3::Y), LocalToWorld::default()));
/// Companions::attach(&mut world, radio, Speaker::default())?;
/// let copy = world.instantiate(radio)?;
/// world.update(0.1);
/// assert_eq!(world.resource::<Companions<Speaker>>()?.get(copy).unwrap().at, Vec3::Y);
/// # Ok::<(), Failure>(())
/// ```
pub trait HostObject: Sized + 'static {
    /// Makes the object of an instance of its entity.
    fn duplicate(&self) -> Self;

    /// Moves it to its entity's [`LocalToWorld`].
    fn set_world_matrix(&mut self, matrix: &Affine3);

    /// Is told whether its entity is active, which means neither a prefab nor disabled. It is
    /// called once at first, and then on each change.
    #[expect(unused_variables, reason = "the name documents the hook")]
    fn set_active(&mut self, is_active: bool) {}
}

/// Marks an entity that has a companion of the type `T`. Removing it releases the object.
#[derive(Component)]
#[component(left_out)]
pub struct Companion<T: 'static> {
    /// Unique in the process, so that an entity from another world cannot claim an object here.
    #[describe(skip)]
    key: u64,
    #[describe(skip)]
    of: PhantomData<fn() -> T>,
}

impl<T> Companion<T> {
    fn new() -> Self {
        static KEYS: AtomicU64 = AtomicU64::new(1);
        Self { key: KEYS.fetch_add(1, Relaxed), of: PhantomData }
    }
}

/// The key of no object, which is what a loaded entity has.
impl<T> Default for Companion<T> {
    fn default() -> Self {
        Self { key: 0, of: PhantomData }
    }
}

impl<T> Clone for Companion<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Companion<T> {}

impl<T> fmt::Debug for Companion<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Companion").finish_non_exhaustive()
    }
}

/// The resource that holds a world's companions of one type. See [`HostObject`] for an example.
#[derive(Debug)]
pub struct Companions<T> {
    /// By key, which is the order in which they were made.
    entries: BTreeMap<u64, Entry<T>>,
    keys: HashMap<Entity, u64>,
    /// The keys whose owners may have lost them since the last update.
    doubtful: Vec<u64>,
}

#[derive(Debug)]
struct Entry<T> {
    object: T,
    owner: Entity,
    /// What the object was last told.
    is_active: Option<bool>,
}

impl<T: HostObject> Companions<T> {
    /// Ties an object to an entity. Any that it had before is released at the next update.
    ///
    /// # Errors
    /// If the entity is gone, or [`companion_plugin`] was not added on this thread.
    pub fn attach(world: &mut World, entity: Entity, object: T) -> Result<(), Error> {
        world.resource::<Self>()?;
        if world.chunk_of(entity)?.is_remnant() {
            return Err(Error::Remnant { entity });
        }
        let companion = Companion::<T>::new();
        world.add(entity, companion)?;
        world.resource_mut::<Self>()?.insert(companion, entity, object);
        Ok(())
    }

    /// The object of an entity. An instance gets its own at the next update.
    pub fn get(&self, entity: Entity) -> Option<&T> {
        self.entries.get(self.keys.get(&entity)?).map(|entry| &entry.object)
    }

    /// The object of an entity, for writing.
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        self.entries.get_mut(self.keys.get(&entity)?).map(|entry| &mut entry.object)
    }

    fn insert(&mut self, companion: Companion<T>, owner: Entity, object: T) {
        self.doubtful.extend(self.keys.insert(owner, companion.key));
        self.entries.insert(companion.key, Entry { object, owner, is_active: None });
    }

    /// Clones the objects of new instances, and then drops those that no entity has a key for.
    /// `changed` has the entities that may have lost a key, and `None` stands for all. Returns an
    /// entity whose object is missing, if there is one.
    fn sweep(&mut self, world: &mut World, changed: Option<&[Entity]>) -> Option<Entity> {
        type Keys<T> = (DidChange<Companion<T>>, Mut<'static, Companion<T>>);
        let mut lost = None;
        for chunk in world.query_filtered::<Keys<T>, Everything>().chunks_mut() {
            let (is_written, mut companions) = chunk.columns;
            if changed.is_some() && !is_written.get() {
                continue;
            }
            for (row, &entity) in chunk.entities.iter().enumerate() {
                match self.entries.get(&companions[row].key) {
                    Some(entry) if entry.owner == entity => {}
                    Some(original) => {
                        let object = original.object.duplicate();
                        companions[row] = Companion::new();
                        self.insert(companions[row], entity, object);
                    }
                    None => lost = lost.or(Some(entity)),
                }
            }
        }
        match changed {
            Some(changed) => {
                self.doubtful.extend(changed.iter().filter_map(|it| self.keys.get(it)))
            }
            None => self.doubtful.extend(self.entries.keys()),
        }
        self.release_unheld(world);
        lost
    }

    /// Drops the objects of the doubtful keys that their owners no longer have, oldest first.
    fn release_unheld(&mut self, world: &World) {
        self.doubtful.sort_unstable();
        for key in self.doubtful.drain(..) {
            let Some(&Entry { owner, .. }) = self.entries.get(&key) else { continue };
            if world.try_get::<Companion<T>>(owner).is_none_or(|held| held.key != key) {
                if self.keys.get(&owner) == Some(&key) {
                    self.keys.remove(&owner);
                }
                self.entries.remove(&key);
            }
        }
    }

    /// Tells the objects where their entities are, and whether those are active.
    fn follow(&mut self, world: &mut World) {
        type Holders<T> = (
            (DidChange<Companion<T>>, DidChange<LocalToWorld>),
            &'static Companion<T>,
            Option<&'static LocalToWorld>,
            (Option<&'static Prefab>, Option<&'static Disabled>),
        );
        for chunk in world.query_filtered::<Holders<T>, Everything>().chunks() {
            let ((is_attached, has_moved), keys, matrices, (prefab, disabled)) = chunk.columns;
            if !(chunk.order_changed || is_attached.get() || has_moved.get()) {
                continue;
            }
            let is_active = prefab.is_none() && disabled.is_none();
            for (row, companion) in keys.iter().enumerate() {
                let Some(entry) = self.entries.get_mut(&companion.key) else { continue };
                if let Some(matrices) = matrices {
                    entry.object.set_world_matrix(&matrices[row].0);
                }
                if entry.is_active.replace(is_active) != Some(is_active) {
                    entry.object.set_active(is_active);
                }
            }
        }
    }
}

/// Adds the resource [`Companions<T>`], and a system at the start of [`Presentation`] that clones,
/// moves and releases the objects.
pub fn companion_plugin<T: HostObject>(world: &mut World) -> Result {
    world.add_system(follow_entities::<T>.in_group(Presentation).first().left_out())?;
    let (entries, keys, doubtful) = Default::default();
    world.insert_local_resource(Companions::<T> { entries, keys, doubtful });
    Ok(())
}

fn follow_entities<T: HostObject>(
    world: &mut World,
    mut log: Cache<ChangeLog<Companion<T>>>,
) -> Result {
    let lost = world.with_resource(|world, companions: &mut Companions<T>| {
        let changed = log.read(world);
        let mut lost = companions.sweep(world, changed);
        // The counts differ for as long as an entity has no object, however long ago it came.
        let holders = world.query_filtered::<&Companion<T>, Everything>().count_unfiltered();
        if changed.is_some() && (lost.is_some() || holders != companions.entries.len()) {
            lost = companions.sweep(world, None);
        }
        companions.follow(world);
        lost
    })?;
    lost.map_or(Ok(()), |entity| {
        Err(Failure::new(format!(
            "the companion of entity {entity} is not in this world, as objects are not moved, saved \
             or restored; attach a new one, or remove `Companion`"
        )))
    })
}
