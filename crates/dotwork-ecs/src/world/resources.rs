//! Resources: one value of any type per world, for systems on the main thread.
//!
//! They are for what is no part of the simulation's state, such as a window or a sound device.

use std::any::{Any, TypeId};
use std::cell::{Ref, RefCell, RefMut};
use std::ops::{Deref, DerefMut};
use std::thread::{self, ThreadId};

use crate::system::short_name;
use crate::{Error, HashMap, World};

#[derive(Default)]
pub(super) struct Resources(HashMap<TypeId, Resource>);

struct Resource {
    /// Only `take` and `drop` leave it empty.
    value: RefCell<Option<Box<dyn Any>>>,
    /// The only thread that may touch a value that is not `Send`.
    home: Option<ThreadId>,
}

impl Resource {
    fn is_here(&self) -> bool {
        self.home.is_none_or(|home| home == thread::current().id())
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        if !self.is_here() {
            // Its destructor could race with the thread that it belongs to.
            std::mem::forget(self.value.get_mut().take());
        }
    }
}

/// A borrowed resource. As a system's parameter it is an error if there is none; an
/// `Option<Res<T>>` is not.
#[derive(Debug)]
pub struct Res<'w, T>(Ref<'w, T>);

/// A resource that is borrowed for writing. See [`Res`].
#[derive(Debug)]
pub struct ResMut<'w, T>(RefMut<'w, T>);

impl<T> Deref for Res<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Deref for ResMut<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for ResMut<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

fn refusal<T>(reason: &'static str) -> Error {
    Error::Resource { name: short_name::<T>(), reason }
}

const IN_USE: &str = "is borrowed already";

impl World {
    /// Stores a resource, in place of any of its type.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// struct Log(Vec<String>);
    ///
    /// let mut world = World::new();
    /// world.insert_resource(Log(Vec::new()));
    /// world.run(|mut log: ResMut<Log>| log.0.push("hello".into()))?;
    /// assert_eq!(world.resource::<Log>()?.0, ["hello"]);
    /// # Ok::<(), Failure>(())
    /// ```
    pub fn insert_resource<T: Send + 'static>(&mut self, value: T) {
        self.store_resource(value, None);
    }

    /// Stores a resource that need not be `Send`. Only the calling thread can reach it, and it is
    /// leaked if another thread drops the world.
    pub fn insert_local_resource<T: 'static>(&mut self, value: T) {
        self.store_resource(value, Some(thread::current().id()));
    }

    fn store_resource<T: 'static>(&mut self, value: T, home: Option<ThreadId>) {
        let resource = Resource { value: RefCell::new(Some(Box::new(value))), home };
        self.resources.0.insert(TypeId::of::<T>(), resource);
    }

    /// Whether the world has a resource of this type.
    pub fn has_resource<T: 'static>(&self) -> bool {
        self.resources.0.contains_key(&TypeId::of::<T>())
    }

    /// Borrows a resource.
    pub fn resource<T: 'static>(&self) -> Result<Res<'_, T>, Error> {
        let value = self.find_resource::<T>()?.try_borrow().map_err(|_| refusal::<T>(IN_USE))?;
        let value = Ref::filter_map(value, |value| value.as_ref()?.downcast_ref());
        Ok(Res(value.unwrap_or_else(|_| unreachable!("a resource is stored under its type"))))
    }

    /// Borrows a resource for writing.
    pub fn resource_mut<T: 'static>(&self) -> Result<ResMut<'_, T>, Error> {
        let value =
            self.find_resource::<T>()?.try_borrow_mut().map_err(|_| refusal::<T>(IN_USE))?;
        let value = RefMut::filter_map(value, |value| value.as_mut()?.downcast_mut());
        Ok(ResMut(value.unwrap_or_else(|_| unreachable!("a resource is stored under its type"))))
    }

    /// Takes a resource out of the world.
    pub fn remove_resource<T: 'static>(&mut self) -> Result<T, Error> {
        self.find_resource::<T>()?;
        let resource = self.resources.0.remove(&TypeId::of::<T>());
        let value = resource.and_then(|mut found| found.value.get_mut().take()?.downcast().ok());
        Ok(*value.expect("a resource is stored under its type"))
    }

    fn find_resource<T: 'static>(&self) -> Result<&RefCell<Option<Box<dyn Any>>>, Error> {
        match self.resources.0.get(&TypeId::of::<T>()) {
            Some(resource) if resource.is_here() => Ok(&resource.value),
            Some(_) => Err(refusal::<T>("belongs to the thread that inserted it")),
            None => Err(refusal::<T>("does not exist; insert it first")),
        }
    }
}
