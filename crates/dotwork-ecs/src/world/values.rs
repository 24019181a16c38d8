//! Reading and writing the components of one entity.

use dotwork_describe::Entity;
use dotwork_jobs::parts::Mode;

use super::World;
use crate::component::kind::{Writable, assert_not_split, storage_kind_of};
use crate::component::{Component, Info, StorageKind, info_of, is_tracked};
use crate::error::Error;
use crate::storage::{Column, Event, ValuePtr};

impl World {
    /// Whether the entity exists, even if it was destroyed and only its cleanup components remain.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.storage().entities.locate(entity).is_some()
    }

    /// Whether the entity exists and has a `T`, switched on or not.
    #[inline]
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.storage().find_value(entity, info_of::<T>()).is_some()
    }

    /// The entity's `T`. For a split component, use [`get_copy`](Self::get_copy).
    ///
    /// # Errors
    /// If the entity is gone, or has no `T`.
    #[inline(always)]
    pub fn get<T: Component>(&self, entity: Entity) -> Result<&T, Error> {
        const { assert_not_split::<T>() };
        self.value_ref(entity).ok_or_else(|| self.storage().lookup_error(entity, info_of::<T>()))
    }

    /// The entity's `T`, if it exists and has one.
    #[inline(always)]
    pub fn try_get<T: Component>(&self, entity: Entity) -> Option<&T> {
        const { assert_not_split::<T>() };
        self.value_ref(entity)
    }

    /// A copy of the entity's `T`. This is how a split component is read.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// #[derive(Component, Clone, Copy)]
    /// #[component(split)]
    /// struct Health { now: u32, most: u32 }
    ///
    /// let mut world = World::new();
    /// let orc = world.spawn(Health { now: 3, most: 9 });
    /// let health = world.get_copy::<Health>(orc)?;
    /// world.set(orc, Health { now: health.most, ..health })?;
    /// assert_eq!(world.get_copy::<Health>(orc)?.now, 9);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    #[inline(always)]
    pub fn get_copy<T: Component + Copy>(&self, entity: Entity) -> Result<T, Error> {
        self.try_get_copy(entity).ok_or_else(|| self.storage().lookup_error(entity, info_of::<T>()))
    }

    /// A copy of the entity's `T`, if it exists and has one.
    #[inline(always)]
    #[expect(unsafe_code, reason = "reads raw columns")]
    pub fn try_get_copy<T: Component + Copy>(&self, entity: Entity) -> Option<T> {
        // SAFETY: the row holds a `T` that no job writes.
        self.place_to_read(entity).map(|place| unsafe { place.read() })
    }

    /// The entity's `T`, for writing. Stamps it as changed.
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    #[inline(always)]
    pub fn get_mut<T>(&mut self, entity: Entity) -> Result<&mut T, Error>
    where
        T: Component<Kind: Writable>,
    {
        const { assert_not_split::<T>() };
        self.value_mut(entity)
    }

    /// Replaces the entity's `T`. A new shared value moves the entity to another chunk.
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    #[inline]
    #[expect(unsafe_code, reason = "turns raw columns into references")]
    pub fn set<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), Error> {
        if storage_kind_of::<T>() == StorageKind::Shared || is_related::<T>() {
            self.wait_for_value(entity, info_of::<T>(), Mode::Read)?;
            return self.add(entity, value).map(drop);
        }
        let place = self.place_to_write::<T>(entity)?;
        let storage = self.storage();
        if let Some((chunk, _)) = storage.find(entity)
            && storage.is_watched(chunk.archetype)
            && storage_kind_of::<T>() == StorageKind::Row
        {
            storage.record_set(entity, chunk.archetype, info_of::<T>());
        }
        // SAFETY: `place_to_write` gives a row's `T` after waiting for every job that uses it, and
        // `self` is borrowed exclusively.
        unsafe { place.set(value) };
        Ok(())
    }

    /// Whether the entity's `T` is switched on. A type that is not enableable always is.
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    #[inline]
    pub fn is_enabled<T: Component>(&self, entity: Entity) -> Result<bool, Error> {
        let (column, row) = self.wait_for_value(entity, info_of::<T>(), Mode::Read)?;
        Ok(column.is_enabled(row))
    }

    /// Switches the entity's `T` on or off. This is no structural change, and keeps the value.
    ///
    /// # Errors
    /// As for [`get`](Self::get), or if `T` is not enableable.
    #[inline(always)]
    pub fn set_enabled<T: Component>(
        &mut self,
        entity: Entity,
        enabled: bool,
    ) -> Result<(), Error> {
        self.switch(entity, info_of::<T>(), enabled)
    }

    /// The column and row of a component that no job uses.
    #[inline(always)]
    pub(crate) fn column_of(
        &self,
        entity: Entity,
        info: &'static Info,
    ) -> Result<(&Column, usize), Error> {
        self.wait_for_value(entity, info, Mode::Write)
    }

    #[inline(always)]
    pub(crate) fn switch(
        &mut self,
        entity: Entity,
        info: &'static Info,
        enabled: bool,
    ) -> Result<(), Error> {
        self.resources.borrow_period.end_period();
        let (column, row) = self.column_of(entity, info)?;
        let not_enableable = || Error::NotEnableable { component: info.public() };
        column.disabled.as_ref().ok_or_else(not_enableable)?.set(row, !enabled);
        column.stamp_row(row, self.version);
        self.storage().note(entity, Event::Switched(info, enabled));
        Ok(())
    }

    /// Like `get_mut`, for a caller that has checked that `T` is not split.
    #[inline(always)]
    #[expect(unsafe_code, reason = "turns raw columns into references")]
    pub(crate) fn value_mut<T>(&mut self, entity: Entity) -> Result<&mut T, Error>
    where
        T: Component<Kind: Writable>,
    {
        // SAFETY: the row holds a `T` that no job uses, and `self` is borrowed exclusively.
        self.place_to_write::<T>(entity).map(|place| unsafe { &mut *place.as_ptr() })
    }

    /// Like `try_get`, for a caller that has checked that `T` is not split.
    #[inline(always)]
    #[expect(unsafe_code, reason = "turns raw columns into references")]
    pub(crate) fn value_ref<T: Component>(&self, entity: Entity) -> Option<&T> {
        // SAFETY: the row holds a `T` that no job writes, and scheduling one takes `&mut self`.
        Some(unsafe { self.place_to_read::<T>(entity)?.as_ref() })
    }

    #[inline(always)]
    fn place_to_read<T: Component>(&self, entity: Entity) -> Option<ValuePtr<T>> {
        let (storage, info) = (self.storage(), info_of::<T>());
        self.jobs.wait_for_type(info, Mode::Read);
        storage.finder(info).find(entity)
    }

    #[inline(always)]
    fn place_to_write<T: Component>(&mut self, entity: Entity) -> Result<ValuePtr<T>, Error> {
        self.resources.borrow_period.end_period();
        let (column, row) = self.wait_for_value(entity, info_of::<T>(), Mode::Write)?;
        let (place, version) = (column.value(row), self.version);
        column.stamp(version);
        if is_tracked::<T>() {
            column.mark_row(row, version);
        }
        if self.storage().listener.is_some() || T::HAS_ENTITIES && column.info.is_links() {
            self.note_write(entity, column.info);
        }
        Ok(place)
    }

    /// Tells the journal and the relationships of a write in place.
    #[cold]
    #[inline(never)]
    pub(crate) fn note_write(&self, entity: Entity, info: &'static Info) {
        self.storage().note(entity, Event::Written(info));
        if info.is_links() {
            self.storage().note_link_access(self.version);
        }
    }

    /// The column and row of a component, after waiting until this thread can use it in `mode`.
    #[inline(always)]
    pub(crate) fn wait_for_value(
        &self,
        entity: Entity,
        info: &'static Info,
        mode: Mode,
    ) -> Result<(&Column, usize), Error> {
        self.jobs.wait_for_type(info, mode);
        self.storage()
            .find_value(entity, info)
            .ok_or_else(|| self.storage().lookup_error(entity, info))
    }
}

/// Whether `T` holds links or a reverse list, so that replacing it is a structural change.
#[inline(always)]
fn is_related<T: Component>() -> bool {
    T::HAS_ENTITIES && (info_of::<T>().is_links() || info_of::<T>().is_sources())
}
