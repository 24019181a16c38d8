//! Bringing a resource that follows from components up to date before it is lent.

use std::any::{Any, TypeId};
use std::cell::Cell;

use super::World;
use super::resources::Res;

pub(crate) struct Refresher {
    resource: TypeId,
    /// The key under which a system's `Access` declares the resource.
    parameter: TypeId,
    refresh: Box<dyn Fn(&World) + Send>,
}

/// Counts the periods during which the world stays borrowed. A resource is refreshed at most once
/// in each, so a refresh never writes one that is being read.
///
/// A period ends only through an exclusive borrow, which shows that all references from it are gone.
/// Each of the world's methods that could put a resource out of date ends one.
#[derive(Default)]
pub(crate) struct BorrowPeriod {
    period: Cell<u64>,
    /// A flag is cheaper to set than the period is to count, on paths such as `World::get_mut`.
    has_ended: Cell<bool>,
}

impl BorrowPeriod {
    #[inline(always)]
    pub fn end_period(&mut self) {
        self.has_ended.set(true);
    }

    pub(super) fn period(&self) -> u64 {
        self.period.update(|period| period + u64::from(self.has_ended.take()));
        self.period.get()
    }
}

impl World {
    /// Calls `refresh` whenever the resource `T` is about to be lent to a system, or borrowed with
    /// [`resource`](Self::resource). It is for an index of components, which must not be seen out
    /// of date.
    ///
    /// Left-out systems cause calls too. So `refresh` must write only what the resource's description
    /// leaves out, and no answer may depend on how often it was called.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// struct Census(usize);
    ///
    /// let mut world = World::new();
    /// world.insert_left_out_resource(Census(0));
    /// world.refresh_on_borrow(|world, census: &mut Census| census.0 = world.entity_count());
    /// world.spawn(());
    /// assert_eq!(world.resource::<Census>()?.0, 1);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn refresh_on_borrow<T: Any>(&mut self, refresh: fn(&World, &mut T)) {
        self.resources.borrow_period.end_period();
        self.resources.refreshers.push(Refresher {
            resource: TypeId::of::<T>(),
            parameter: TypeId::of::<Res<'static, T>>(),
            refresh: Box::new(move |world| _ = world.edit_unless_lent(|held| refresh(world, held))),
        });
    }

    /// No parameter of a system may be alive, since the refresher may read any component.
    #[inline]
    pub(super) fn refresh_resource<T: Any>(&self) {
        let all = self.resources.refreshers.iter();
        all.filter(|of| of.resource == TypeId::of::<T>()).for_each(|of| (of.refresh)(self));
    }

    /// Refreshes the resources of a system with these parameters, none of which may be alive yet.
    #[inline]
    pub(crate) fn refresh_resources(&mut self, parameters: &[TypeId]) {
        let all = self.resources.refreshers.iter();
        all.filter(|of| parameters.contains(&of.parameter)).for_each(|of| (of.refresh)(self));
    }
}
