//! Converting the saved state of systems to and from an [`Image`].

use dotwork_describe::{AnyValue, Encoder, Entity, Migration, Unclaimed};

use super::image::{FilterImage, Image, SystemImage, ValueImage};
use super::known_types::{KnownTypes, invalid, numbered, quoted};
use super::systems::{SavedSystem, SavedSystems};
use crate::component::Encoded;
use crate::error::Error;
use crate::query::{FilterHistory, Filters};
use crate::system::groups::ROOTS;
use crate::system::{AnyRate, FixedRate, Origin, Pacing, Rate, VariableRate};
use crate::util::{HashMap, HashSet, rust_name, sort_by_key};

const RATE: &str = "rate";
/// The names that a system's rate and its pacing have among its values.
pub(crate) const RATE_VALUES: [&str; 2] = [RATE, "pacing"];

impl Origin {
    fn export(self, name: String) -> SystemImage {
        let signature = rust_name(self.signature);
        let Self { path, is_late, was_moved, .. } = self;
        SystemImage {
            name,
            path: path.into(),
            signature,
            is_late,
            was_moved,
            ..SystemImage::default()
        }
    }
}

impl ValueImage {
    /// If it is one of the library's own rates, that rate.
    fn built_in_rate(&self) -> Option<Box<dyn AnyRate>> {
        fn read<R: Rate>(image: &ValueImage) -> Option<Box<dyn AnyRate>> {
            let (shape, mut out) = (R::shape(), Encoder::new());
            if image.shape.to_string() != shape.to_string() {
                return None;
            }
            // A rate holds a `Time`, which has gained fields since the first saves.
            let migration = Migration::new(&image.shape, &shape, Unclaimed::Refuse).ok()?;
            migration.convert(&mut image.value.decoder(), &mut out).ok()?;
            Some(Box::new(R::decode(&mut Encoded::of(out).ok()?.decoder()).ok()?))
        }
        read::<FixedRate>(self).or_else(|| read::<VariableRate>(self))
    }
}

impl SystemImage {
    /// Whether an import can give its rate to a system that has another kind of rate, or none.
    /// A game can change the kind at any time, with `set_rate`.
    pub fn brings_its_rate(&self) -> bool {
        self.built_in_rate().is_some()
    }

    fn built_in_rate(&self) -> Option<Box<dyn AnyRate>> {
        self.values.iter().find(|value| value.name == RATE)?.built_in_rate()
    }
}

impl SavedSystem {
    /// The names of the rate, if there is one, and of the values.
    fn value_names(&self) -> Vec<String> {
        let role = |index| if index == 0 && self.has_state { "state" } else { "local" };
        let of_rate = self.rate.iter().flat_map(|_| RATE_VALUES);
        numbered(of_rate.chain((0..self.values.len()).map(role)))
    }

    fn export(&self, name: String, is_outline: bool) -> Result<SystemImage, Error> {
        let rate = self.rate.as_deref().map(|rate| [rate as &dyn AnyValue, &self.pacing]);
        let values = rate.into_iter().flatten().chain(self.values.iter().map(|value| &**value));
        let values = values.zip(self.value_names()).map(|(value, role)| {
            ValueImage::of(value, &role, &format_args!("`{role}` of the system `{name}`"))
        });
        let mut filters = Vec::new();
        for (index, query) in (0..).zip(&self.queries) {
            let filter = query.filters.export(index, &query.core.description)?;
            filters.extend(filter.map(|of| FilterImage { usage: query.history.usage.get(), ..of }));
        }
        Ok(SystemImage {
            group: self.group.into(),
            is_enabled: self.is_enabled,
            is_created: self.is_created,
            is_started: self.is_started,
            last_run: self.last_run,
            entity: self.entity,
            values: values
                .chain(self.inboxes.export(&name, is_outline))
                .collect::<Result<_, _>>()?,
            queries: self.queries.iter().map(|of| of.core.description.to_string()).collect(),
            filters,
            ..self.origin.export(name.clone())
        })
    }

    fn import(&mut self, image: &SystemImage, what: &str, known: &KnownTypes) -> Result<(), Error> {
        (self.is_enabled, self.is_created) = (image.is_enabled, image.is_created);
        (self.is_started, self.last_run) = (image.is_started, image.last_run);
        (self.entity, self.given_entity) = (image.entity, image.entity.unwrap_or(Entity::NULL));
        (self.origin.is_late, self.origin.was_moved) = (image.is_late, image.was_moved);

        let built_in_rate = image.built_in_rate();
        let has_read_rate = built_in_rate.is_some();
        self.rate = built_in_rate.or(self.rate.take());
        let names = self.value_names();
        // A save of format 1 has no pacing, and that of the game in progress would not fit the
        // loaded rate.
        self.pacing = Pacing::default();
        let rate =
            self.rate.as_deref_mut().map(|rate| [rate as &mut dyn AnyValue, &mut self.pacing]);
        let values =
            rate.into_iter().flatten().chain(self.values.iter_mut().map(|value| &mut **value));
        let mut unread: Vec<_> = names.into_iter().zip(values).collect();
        self.inboxes.import(image, what)?;
        for value in image.values.iter().filter(|value| !value.is_unread()) {
            let what = format!("{} of {what}", quoted(&value.name));
            let at = unread.iter().position(|(name, _)| *name == value.name);
            let at =
                at.ok_or_else(|| invalid(format!("{what} is repeated, or not in this world")))?;
            let own = unread.swap_remove(at).1;
            if value.name != RATE || !has_read_rate {
                own.assign(&*value.read(own.value_type(), &what)?);
            }
        }

        for query in &mut self.queries {
            query.filters = Filters::declared(&query.core.description);
            query.history = FilterHistory::default();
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
            query.history = FilterHistory::import(filter, known)?;
        }
        Ok(())
    }
}

impl SavedSystems {
    fn names(&self) -> Vec<String> {
        numbered(self.living.iter().map(|system| system.name))
    }

    /// An outline also has the inboxes that are empty.
    pub fn export(&self, is_outline: bool) -> Result<Vec<SystemImage>, Error> {
        let mut images = Vec::new();
        for (system, name) in self.living.iter().zip(self.names()) {
            images.push((system.index, system.export(name, is_outline)?));
        }
        images.extend(self.removed.iter().map(|of| {
            (of.index, SystemImage { is_removed: true, ..of.origin.export(of.name.into()) })
        }));
        sort_by_key(&mut images, |image| image.0);
        Ok(images.into_iter().map(|image| image.1).collect())
    }

    /// Gives the indices of the systems that the image has removed. It switches them off.
    pub fn import(&mut self, image: &Image, known: &KnownTypes) -> Result<Vec<usize>, Error> {
        let mut unread: HashMap<_, _> = self.names().into_iter().zip(&mut self.living).collect();
        let (mut entities, mut removed) = (HashSet::default(), Vec::new());
        for system in image.systems.iter().filter(|system| !system.is_removed) {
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
        for system in image.systems.iter().filter(|system| system.is_removed) {
            let Some(own) = unread.remove(&system.name) else { continue };
            if ROOTS.contains(&own.index) {
                return Err(invalid(format!("it has removed the root group `{}`", own.name)));
            }
            (own.is_enabled, own.is_started, own.entity) = (false, false, None);
            own.origin.is_late = false;
            own.inboxes.clear();
            removed.push(own.index);
        }
        // The image does not mention these systems. Their versions and entities belong to the state
        // that is being replaced, so they are reset.
        for (_, system) in unread {
            (system.last_run, system.entity, system.given_entity) = (0, None, Entity::NULL);
            system.queries.iter_mut().for_each(|query| query.filters.since = None);
            system.inboxes.clear();
        }
        Ok(removed)
    }
}
