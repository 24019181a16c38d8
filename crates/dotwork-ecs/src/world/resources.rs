//! Resources: one value of any type per world.
//!
//! A job can take a resource as an argument, and then points into its box. So nothing may read,
//! write or drop a resource's value before it has called `wait_for_resource`, or completed all jobs.
//!
//! [`World::resource`] gives out references that the `RefCell` does not count. So only two functions
//! write a value through `&World`: `edit_unless_lent`, which checks that no such reference can be
//! alive, and `borrow_resource_mut`, whose caller promises it.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::ops::{Deref, DerefMut};
use std::thread::{self, ThreadId};
use std::{fmt, mem};

use dotwork_describe::{AnyValue, ValueType};
use dotwork_jobs::parts::Mode;

use super::World;
use super::captured::Captured;
use super::refresh::{BorrowPeriod, Refresher};
use super::running::Inserter;
use super::time::Time;
use crate::error::Error;
use crate::util::{HashMap, short_name};

#[derive(Default)]
pub(crate) struct Resources {
    pub(crate) all: HashMap<TypeId, Resource>,
    /// Those that snapshots hold, sorted by stable name and then by Rust path.
    pub(crate) captured: Vec<((Cow<'static, str>, &'static str), TypeId)>,
    /// The type of every such resource that the world has ever had, in the order of first
    /// insertion.
    pub(crate) types: Vec<ResourceType>,
    pub(crate) refreshers: Vec<Refresher>,
    pub(crate) borrow_period: BorrowPeriod,
}

/// A type of resource that the world has had at some time, and that snapshots hold.
#[derive(Clone, Copy)]
pub(crate) struct ResourceType {
    pub of: ValueType,
    pub inserter: Inserter,
    /// False after a restore to a moment before it first appeared.
    pub has_appeared: bool,
}

impl Resources {
    pub(crate) fn note_type(&mut self, of: ValueType, inserter: Inserter) {
        match self.types.iter_mut().find(|known| known.of.id == of.id) {
            Some(known) => known.has_appeared = true,
            None => self.types.push(ResourceType { of, inserter, has_appeared: true }),
        }
    }

    pub(crate) fn insert(&mut self, key: TypeId, value: ResourceValue, home: Option<ThreadId>) {
        let of = if let ResourceValue::Captured(value) = &value {
            Some(value.value_type())
        } else {
            None
        };
        let name = of.map(|of| ((of.name)(), of.path));
        let _old = self.remove(key);
        if let Some(name) = name {
            let at = self.captured.partition_point(|other| other.0 <= name);
            self.captured.insert(at, (name, key));
        }
        let (value, (lent_in, hash)) = (RefCell::new(value), Default::default());
        self.all.insert(key, Resource { value, hash, lent_in, home });
    }

    pub(crate) fn remove(&mut self, key: TypeId) -> Option<Resource> {
        self.borrow_period.end_period();
        self.captured.retain(|other| other.1 != key);
        self.all.remove(&key)
    }
}

pub(crate) enum ResourceValue {
    Captured(Box<dyn AnyValue>),
    LeftOut(Box<dyn Any>),
}

impl ResourceValue {
    fn get<T: 'static>(&self) -> Option<&T> {
        match self {
            Self::Captured(value) => (&**value as &dyn Any).downcast_ref(),
            Self::LeftOut(value) => value.downcast_ref(),
        }
    }

    fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        match self {
            Self::Captured(value) => (&mut **value as &mut dyn Any).downcast_mut(),
            Self::LeftOut(value) => value.downcast_mut(),
        }
    }
}

pub(crate) struct Resource {
    pub value: RefCell<ResourceValue>,
    /// Its part of the state hash, if that is known. Whatever lends the value mutably clears this.
    pub hash: Cell<Option<u64>>,
    /// The last [period](BorrowPeriod) in which [`World::resource`] gave out a plain reference to
    /// it.
    lent_in: Cell<Option<u64>>,
    /// The only thread that may touch a value that is not `Send`.
    home: Option<ThreadId>,
}

#[expect(unsafe_code, reason = "a value that is not `Send` travels without being touched")]
// SAFETY: a value that is not `Send` has a `home`, and no other thread uses or drops it.
unsafe impl Send for Resource {}

impl Resource {
    fn is_here(&self) -> bool {
        self.home.is_none_or(|home| home == thread::current().id())
    }

    fn take(&mut self) -> Box<dyn Any> {
        // This avoids `RefCell::replace`, which panics after a forgotten borrow: unwinding would
        // then drop the value on whichever thread this is.
        match mem::replace(self.value.get_mut(), ResourceValue::LeftOut(Box::new(()))) {
            ResourceValue::Captured(value) => value,
            ResourceValue::LeftOut(value) => value,
        }
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        if !self.is_here() {
            // Its destructor could race with the thread that it belongs to.
            mem::forget(self.take());
        }
    }
}

/// A parameter that reads a resource. The system fails if there is none, unless it takes an
/// `Option<Res<T>>`.
///
/// A job reads it through the argument `&res`. See [`ForJobs`](crate::ForJobs) for an example.
pub struct Res<'w, T> {
    guard: Ref<'w, T>,
    pub(crate) key: ResourceKey<'w>,
}

/// A parameter that writes a resource. See [`Res`].
///
/// To let a job write it, call [`for_jobs`](Self::for_jobs).
pub struct ResMut<'w, T> {
    pub(crate) guard: RefMut<'w, T>,
    /// The resource's [`hash`](Resource::hash), which is cleared only if it is really written.
    pub(crate) hash: &'w Cell<Option<u64>>,
    pub(crate) key: ResourceKey<'w>,
}

/// Which resource a borrow is of. The `T` of a [`Res`] cannot tell, since it may be coerced to a
/// supertype, which has another `TypeId`.
#[derive(Clone, Copy)]
pub(crate) struct ResourceKey<'w> {
    pub world: &'w World,
    pub id: TypeId,
}

impl<T: fmt::Debug> fmt::Debug for Res<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Res").field(&self.guard).finish()
    }
}

impl<T: fmt::Debug> fmt::Debug for ResMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ResMut").field(&self.guard).finish()
    }
}

impl<T> Deref for Res<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> Deref for ResMut<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for ResMut<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.hash.set(None);
        &mut self.guard
    }
}

fn refusal<T>(reason: &'static str) -> Error {
    Error::Resource { name: short_name::<T>(), reason }
}

const IN_USE: &str = "is borrowed already";

impl World {
    /// Stores a resource, in place of any of its type. It is part of snapshots, saves and the hash.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # use dotwork_describe::Describe;
    /// #[derive(Describe, Clone)]
    /// struct Log(Vec<String>);
    ///
    /// let mut world = World::new();
    /// world.insert_resource(Log(Vec::new()));
    /// world.run(|mut log: ResMut<Log>| log.0.push("hello".into()))?;
    /// assert_eq!(world.resource::<Log>()?.0, ["hello"]);
    /// # Ok::<(), Failure>(())
    /// ```
    pub fn insert_resource<T: Captured>(&mut self, value: T) {
        self.jobs.wait_for_resource(TypeId::of::<T>(), Mode::Write);
        let inserter = self.inserter();
        self.resources.note_type(ValueType::of::<T>(), inserter);
        self.resources.insert(TypeId::of::<T>(), ResourceValue::Captured(Box::new(value)), None);
    }

    /// Stores a resource that is no part of the simulation's state, such as a sound device or this
    /// frame's input. Snapshots, saves and the hash leave it out, and a restore leaves it alone.
    pub fn insert_left_out_resource<T: Send + 'static>(&mut self, value: T) {
        self.store_resource(value, None);
    }

    /// Stores a left-out resource that need not be `Send`. Only the calling thread can reach it,
    /// and it is leaked if another thread drops the world.
    pub fn insert_local_resource<T: 'static>(&mut self, value: T) {
        self.store_resource(value, Some(thread::current().id()));
    }

    fn store_resource<T: 'static>(&mut self, value: T, home: Option<ThreadId>) {
        self.jobs.wait_for_resource(TypeId::of::<T>(), Mode::Write);
        self.resources.insert(TypeId::of::<T>(), ResourceValue::LeftOut(Box::new(value)), home);
    }

    /// Whether the world has a resource of this type.
    pub fn has_resource<T: 'static>(&self) -> bool {
        self.resources.all.contains_key(&TypeId::of::<T>())
    }

    /// A resource, for reading.
    ///
    /// # Errors
    /// If there is none, or it belongs to another thread.
    #[expect(unsafe_code, reason = "returns a reference that needs no guard")]
    pub fn resource<T: 'static>(&self) -> Result<&T, Error> {
        let resource = self.find_resource::<T>(Mode::Read)?;
        let period = Some(self.resources.borrow_period.period());
        if resource.lent_in.get() != period {
            self.refresh_resource::<T>();
        }
        // SAFETY: the reference borrows the world, so nothing holds it exclusively while it lives.
        // That leaves `edit_unless_lent`, which `lent_in` keeps away until this period ends.
        let value = unsafe { resource.value.try_borrow_unguarded() };
        let value = value.map_err(|_| refusal::<T>(IN_USE))?;
        resource.lent_in.set(period);
        Ok(value.get().expect("a resource is stored under its type"))
    }

    /// A resource, for writing.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// struct Tickets(u32);
    ///
    /// let mut world = World::new();
    /// world.insert_left_out_resource(Tickets(0));
    /// let tickets = world.resource_mut::<Tickets>()?;
    /// tickets.0 += 1;
    /// world.spawn(());
    /// assert_eq!(world.resource::<Tickets>()?.0, 1);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`resource`](Self::resource), or if a left-out system asks for one that is not left out.
    #[expect(unsafe_code, reason = "uses the checks of the parameter `ResMut`")]
    pub fn resource_mut<T: 'static>(&mut self) -> Result<&mut T, Error> {
        self.resources.borrow_period.end_period();
        // SAFETY: `&mut self` shows that no reference from `resource` is alive.
        unsafe { self.borrow_resource_mut::<T>() }?.hash.set(None);
        let resource = self.resources.all.get_mut(&TypeId::of::<T>());
        let value = resource.and_then(|found| found.value.get_mut().get_mut());
        Ok(value.expect("it was just borrowed"))
    }

    /// Borrows without a refresh, which could read what another parameter is writing.
    pub(crate) fn borrow_resource<T: 'static>(&self) -> Result<Res<'_, T>, Error> {
        let value = &self.find_resource::<T>(Mode::Read)?.value;
        let guard = Ref::filter_map(
            value.try_borrow().map_err(|_| refusal::<T>(IN_USE))?,
            ResourceValue::get,
        );
        let guard = guard.unwrap_or_else(|_| unreachable!("a resource is stored under its type"));
        Ok(Res { guard, key: ResourceKey { world: self, id: TypeId::of::<T>() } })
    }

    /// Borrows for writing, without a refresh.
    ///
    /// # Safety
    /// No reference that [`resource`](Self::resource) gave to this resource may be alive.
    #[expect(unsafe_code, reason = "the `RefCell` does not count every reference")]
    pub(crate) unsafe fn borrow_resource_mut<T: 'static>(&self) -> Result<ResMut<'_, T>, Error> {
        let Resource { value, hash, .. } = self.find_resource::<T>(Mode::Write)?;
        let value = value.try_borrow_mut().map_err(|_| refusal::<T>(IN_USE))?;
        if self.running.is_left_out && matches!(*value, ResourceValue::Captured(_)) {
            return Err(refusal::<T>(
                "is part of the simulation, so a left-out system only reads it",
            ));
        }
        let guard = RefMut::filter_map(value, ResourceValue::get_mut);
        let guard = guard.unwrap_or_else(|_| unreachable!("a resource is stored under its type"));
        Ok(ResMut { guard, hash, key: ResourceKey { world: self, id: TypeId::of::<T>() } })
    }

    /// Lends a resource together with the world, which lacks it meanwhile. It is put back even
    /// after a panic, in place of any that `work` inserted.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// struct Roster(Vec<Entity>);
    ///
    /// let mut world = World::new();
    /// world.insert_left_out_resource(Roster(Vec::new()));
    /// world.with_resource(|world, roster: &mut Roster| roster.0.push(world.spawn(())))?;
    /// assert_eq!(world.resource::<Roster>()?.0.len(), 1);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`resource_mut`](Self::resource_mut).
    pub fn with_resource<T: 'static, R>(
        &mut self,
        work: impl FnOnce(&mut World, &mut T) -> R,
    ) -> Result<R, Error> {
        self.resource_mut::<T>()?;
        let key = TypeId::of::<T>();
        let lent = self.resources.remove(key).expect("it was just borrowed");
        Ok(self.finally(
            |world| {
                let mut value = lent.value.borrow_mut();
                work(world, value.get_mut().expect("a resource is stored under its type"))
            },
            |world| {
                let value = lent.value.replace(ResourceValue::LeftOut(Box::new(())));
                // A job may be using a resource that `work` inserted, and the wait may raise a panic.
                world.finally(
                    |world| world.jobs.wait_for_resource(key, Mode::Write),
                    |world| world.resources.insert(key, value, lent.home),
                );
            },
        ))
    }

    /// Takes a resource out of the world.
    ///
    /// # Errors
    /// If there is none, or it belongs to another thread.
    pub fn remove_resource<T: 'static>(&mut self) -> Result<T, Error> {
        self.find_resource::<T>(Mode::Write)?;
        let resource = self.resources.remove(TypeId::of::<T>());
        let value = resource.and_then(|mut found| found.take().downcast().ok());
        Ok(*value.expect("a resource is stored under its type"))
    }

    /// Edits a resource with no refresh, even while a left-out system runs. It does nothing if the
    /// resource is borrowed, or if a reference from `resource` may be alive.
    pub(super) fn edit_unless_lent<T: 'static, R>(
        &self,
        edit: impl FnOnce(&mut T) -> R,
    ) -> Option<R> {
        // The check follows the wait, during which this thread may run the user's jobs.
        let resource = self.find_resource::<T>(Mode::Write).ok()?;
        if resource.lent_in.get() == Some(self.resources.borrow_period.period()) {
            return None;
        }
        resource.hash.set(None);
        resource.value.try_borrow_mut().ok()?.get_mut().map(edit)
    }

    /// Finds a resource, and waits for the jobs that conflict with using it in `mode`.
    fn find_resource<T: 'static>(&self, mode: Mode) -> Result<&Resource, Error> {
        self.jobs.wait_for_resource(TypeId::of::<T>(), mode);
        match self.resources.all.get(&TypeId::of::<T>()) {
            Some(resource) if resource.is_here() => Ok(resource),
            Some(_) => Err(refusal::<T>("belongs to the thread that inserted it")),
            None if TypeId::of::<T>() == TypeId::of::<Time>() => {
                Err(refusal::<T>("is a parameter of its own; write `time: Time`"))
            }
            None => Err(refusal::<T>("does not exist; insert it first")),
        }
    }
}
