//! Copying a query's entities or values to an array, and back.

use dotwork_describe::Entity;
use dotwork_jobs::parts::Mode;

use super::description::Usage;
use super::filter::Filter;
use super::lending::with_item;
use super::terms::{Lent, QueryData, StorageRef, Terms};
use super::view::Query;
use crate::component::{Component, info_of, kind};
use crate::error::Error;

impl<D: QueryData, F: Filter> Query<'_, D, F> {
    /// The matching entities, in iteration order.
    pub fn entities(&self) -> Vec<Entity> {
        let mut entities = Vec::with_capacity(self.count());
        for selected in self.ready(Mode::Read).chunks() {
            match selected.mask {
                None => entities.extend_from_slice(selected.chunk.entities()),
                Some(_) => entities.extend(selected.entities()),
            }
        }
        entities
    }

    /// A copy of each matching entity's `T`, in iteration order. To give the copies to a job,
    /// collect them into a `JobArray`.
    ///
    /// # Errors
    /// If `T` is not among the query's data, or is optional there.
    #[expect(unsafe_code, reason = "reads and writes raw columns")]
    pub fn gather<T: Component + Clone>(&self) -> Result<Vec<T>, Error> {
        self.check_term::<T>(Usage::Read, "is not among the data that it reads")?;
        let mut values = Vec::with_capacity(self.count());
        for selected in self.ready(Mode::Read).chunks() {
            let cursor =
                <&T>::open(selected.chunk, self.versions(), StorageRef(self.world.storage()));
            // SAFETY: the selector gave the row, `check_term` found that the query may read `T`,
            // and `&self` shows that no item of the query is writing it.
            let value = |row| unsafe { with_item::<&T, _>(cursor, row, T::clone) };
            match selected.mask {
                None => values.extend((0..selected.chunk.len()).map(value)),
                Some(mask) => values.extend(mask.iter().map(value)),
            }
        }
        Ok(values)
    }

    /// Writes one value to each matching entity, in iteration order.
    ///
    /// # Errors
    /// If the query does not write `T` of every entity, or there is not one value for each.
    #[expect(unsafe_code, reason = "reads and writes raw columns")]
    pub fn scatter<T>(&mut self, values: &[T]) -> Result<(), Error>
    where
        T: Component<Kind: kind::PerEntity> + Clone,
    {
        self.check_term::<T>(Usage::Write, "is not among the data that it writes")?;
        let (component, entities) = (info_of::<T>().public(), self.count());
        if values.len() != entities {
            return Err(Error::WrongLength { component, values: values.len(), entities });
        }
        let mut values = values.iter();
        for selected in self.ready(Mode::Write).chunks() {
            let cursor =
                <&mut T>::open(selected.chunk, self.versions(), StorageRef(self.world.storage()));
            let rows = Lent::Chunk(selected.chunk.len(), selected.mask.as_ref());
            // SAFETY: the selector gave the rows, and the exclusively borrowed query may write `T`.
            unsafe { <&mut T>::mark_lent(cursor, rows) };
            for (row, value) in selected.rows().iter().zip(&mut values) {
                // SAFETY: the row exists, and the exclusively borrowed query may write `T`.
                unsafe { with_item::<&mut T, _>(cursor, row, |own| own.clone_from(value)) };
            }
        }
        Ok(())
    }

    fn check_term<T: Component>(&self, usage: Usage, reason: &str) -> Result<(), Error> {
        let (description, info) = (&self.core.description, info_of::<T>());
        let reason = match description.borrows(info, usage) {
            true if description.requires(info) => return Ok(()),
            true => "is optional, so not every entity has one",
            false => reason,
        };
        Err(Error::InvalidQuery { component: info.public(), reason: reason.into() })
    }
}
