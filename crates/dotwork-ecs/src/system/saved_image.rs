//! The [saved](super::saved) state of systems as part of an [`Image`], and back.

use super::pacing::Pacing;
use super::saved::{SavedSystem, SavedSystems};
use crate::image::{Image, KnownTypes, SystemImage, invalid, numbered, quoted};
use crate::query::Filters;
use crate::snapshot::Capture;
use crate::{Entity, Error, HashMap, HashSet};

/// The name of a system's rate among its values.
pub(crate) const RATE: &str = "rate";

impl SavedSystem {
    /// The names of the rate, if there is one, and of the values.
    fn value_names(&self) -> Vec<String> {
        let role = |index| if index == 0 && self.has_state { "state" } else { "local" };
        let of_rate = self.rate.iter().flat_map(|_| [RATE, "pacing"]);
        numbered(of_rate.chain((0..self.values.len()).map(role)))
    }

    fn export(&self, name: String) -> Result<SystemImage, Error> {
        let rate = self.rate.as_deref().map(|rate| [rate as &dyn Capture, &self.pacing]);
        let values = rate.into_iter().flatten().chain(self.values.iter().map(|value| &**value));
        let values = values.zip(self.value_names()).map(|(value, role)| {
            value.export(&role, &format_args!("`{role}` of the system `{name}`"))
        });
        let filters = (0..).zip(&self.queries).filter_map(|(index, query)| {
            query.filters.export(index, &query.core.description).transpose()
        });
        Ok(SystemImage {
            is_enabled: self.is_enabled,
            is_created: self.is_created,
            is_started: self.is_started,
            last_run: self.last_run,
            entity: self.entity,
            values: values.collect::<Result<_, _>>()?,
            filters: filters.collect::<Result<_, _>>()?,
            name,
        })
    }

    fn import(&mut self, image: &SystemImage, what: &str, known: &KnownTypes) -> Result<(), Error> {
        (self.is_enabled, self.is_created) = (image.is_enabled, image.is_created);
        (self.is_started, self.last_run) = (image.is_started, image.last_run);
        (self.entity, self.given_entity) = (image.entity, image.entity.unwrap_or(Entity::NULL));

        let names = self.value_names();
        // A save of format 1 has none, and that of the game in progress would not fit its rate.
        self.pacing = Pacing::default();
        let rate =
            self.rate.as_deref_mut().map(|rate| [rate as &mut dyn Capture, &mut self.pacing]);
        let values =
            rate.into_iter().flatten().chain(self.values.iter_mut().map(|value| &mut **value));
        let mut unread: Vec<_> = names.into_iter().zip(values).collect();
        for value in &image.values {
            let what = format!("{} of {what}", quoted(&value.name));
            let at = unread.iter().position(|(name, _)| *name == value.name);
            let at =
                at.ok_or_else(|| invalid(format!("{what} is repeated, or not in this world")))?;
            value.read_into(unread.swap_remove(at).1, &what)?;
        }

        for query in &mut self.queries {
            query.filters = Filters::declared(&query.core.description);
        }
        for filter in &image.filters {
            let query = self.queries.get_mut(filter.query as usize);
            let query =
                query.ok_or_else(|| invalid(format!("{what} has no query {}", filter.query)))?;
            query.filters.import(filter, &query.core.description, known).map_err(|error| {
                match error {
                    Error::Image { .. } => error,
                    error => invalid(format!("in a filter of {what}, {error}")),
                }
            })?;
        }
        Ok(())
    }
}

impl SavedSystems {
    fn names(&self) -> Vec<String> {
        numbered(self.0.iter().map(|system| system.name))
    }

    pub fn export(&self) -> Result<Vec<SystemImage>, Error> {
        self.0.iter().zip(self.names()).map(|(system, name)| system.export(name)).collect()
    }

    pub fn import(&mut self, image: &Image, known: &KnownTypes) -> Result<(), Error> {
        let mut unread: HashMap<_, _> = self.names().into_iter().zip(&mut self.0).collect();
        let mut entities = HashSet::default();
        for system in &image.systems {
            let what = format!("the system {}", quoted(&system.name));
            let own = unread.remove(&system.name);
            let own =
                own.ok_or_else(|| invalid(format!("{what} is repeated, or not in this world")))?;
            if system.last_run > image.version {
                return Err(invalid(format!("{what} has a later version than the world")));
            } else if system.is_started && !system.is_created {
                return Err(invalid(format!("{what} started before it was created")));
            } else if system.entity.is_some_and(|entity| !entities.insert(entity)) {
                return Err(invalid(format!("{what} has the entity of another")));
            }
            own.import(system, &what, known)?;
        }
        // What these have seen, and their entities, belong to the state that is being replaced.
        for (_, system) in unread {
            (system.last_run, system.entity, system.given_entity) = (0, None, Entity::NULL);
            system.queries.iter_mut().for_each(|query| query.filters.since = None);
        }
        Ok(())
    }
}
