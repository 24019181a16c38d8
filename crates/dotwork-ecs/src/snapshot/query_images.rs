//! The query of a command as data, and back.

use std::cell::Cell;

use dotwork_describe::Encoder;

use super::image::{AlternativeImage, FilterImage, Identity, QueryImage, ValueImage};
use super::known_types::KnownTypes;
use crate::component::Info;
use crate::error::Error;
use crate::query::{
    ChangeFilter, Clause, Description, DetachedQuery, FilterHistory, Filters, Pattern,
    QueryOptions, Setting, Settings, Usage, take_changes,
};
use crate::util::{sort_by, sort_by_key};

impl DetachedQuery {
    pub fn export(&self) -> Result<QueryImage, Error> {
        let Description { pattern, changes, .. } = &self.description;
        let set = self.filters.export(0, &self.description)?.unwrap_or_default();
        let has_groups = !pattern.written.is_empty() || !pattern.read.is_empty();
        // There is one change filter for each clause, or one for all.
        let alternatives = pattern.clauses.iter().zip(changes.iter().cycle());
        let alternatives = alternatives.map(|(clause, changes)| AlternativeImage {
            needs: clause.needs.iter().map(|&(info, need)| (Identity::of(info), need)).collect(),
            ignore_enabled: clause.options.ignore_enabled,
            ignore_write_groups: has_groups && !clause.options.write_groups,
            changed: sorted_names(&changes.types, set.changed.clone()),
            order_changed: changes.order,
            added: sorted_names(&changes.added, Vec::new()),
        });
        Ok(QueryImage {
            alternatives: alternatives.collect(),
            written: sorted_names(&pattern.written, Vec::new()),
            read: sorted_names(&pattern.read, Vec::new()),
            since: set.since,
            shared: set.shared,
            targets: set.targets,
        })
    }

    pub fn import(image: &QueryImage, known: &KnownTypes) -> Result<Self, Error> {
        let types = |names: &[Identity]| {
            names.iter().map(|name| known.named(name)).collect::<Result<Vec<_>, _>>()
        };
        let mut clauses = Vec::new();
        for alternative in &image.alternatives {
            let needs =
                alternative.needs.iter().map(|(name, need)| Ok((known.named(name)?, *need)));
            clauses.push(Clause {
                needs: needs.collect::<Result<_, Error>>()?,
                options: QueryOptions {
                    ignore_enabled: alternative.ignore_enabled,
                    write_groups: !alternative.ignore_write_groups,
                    ..QueryOptions::default()
                },
                changes: ChangeFilter {
                    types: types(&alternative.changed)?,
                    order: alternative.order_changed,
                    added: types(&alternative.added)?,
                },
            });
        }
        let changes = take_changes(&mut clauses);
        let pattern = Pattern {
            terms: Vec::new(),
            clauses,
            has_mixed_changes: changes.len() > 1,
            written: types(&image.written)?,
            read: types(&image.read)?,
        };
        let changed = changes.iter().flat_map(|filter| filter.types.iter().copied());
        let needed = pattern.clauses.iter().flat_map(|clause| &clause.needs).map(|need| need.0);
        let mut tested: Vec<_> = needed.chain(changed).collect();
        sort_by_key(&mut tested, |info| info.id);
        tested.dedup();
        let description = Description {
            pattern,
            usage: tested.into_iter().map(|info| (info, Usage::Test)).collect(),
            terms: Vec::new(),
            remote: Vec::new(),
            changes,
        };
        let (mut filters, shared) = (Filters::declared(&description), image.shared.clone());
        let targets = image.targets.clone();
        let set = FilterImage { since: image.since, shared, targets, ..FilterImage::default() };
        filters.import(&set, &description, known)?;
        Ok(Self { description, filters, world: None })
    }
}

/// Adds to `names`. A query's own order of types may differ between processes.
pub(super) fn sorted_names(types: &[&'static Info], mut names: Vec<Identity>) -> Vec<Identity> {
    names.extend(types.iter().map(|info| Identity::of(info)));
    sort_by(&mut names, Ord::cmp);
    names.dedup();
    names
}

impl Filters {
    /// What was set beyond the query's type, if anything was.
    pub fn export(&self, query: u32, of: &Description) -> Result<Option<FilterImage>, Error> {
        let mut image = FilterImage { query, since: self.since, ..FilterImage::default() };
        if let Some(tests) = &self.tests {
            let is_declared = |info| of.changes.iter().all(|filter| filter.types.contains(info));
            let added = tests.also_watched.iter().filter(|info| !is_declared(info));
            image.changed.extend(added.map(|info| Identity::of(info)));
            for value in &tests.shared {
                let mut out = Encoder::new();
                value.encode(&mut out);
                image.shared.push(ValueImage::of_component(value.info, out)?);
            }
        }
        image.targets.extend(self.targets().iter().map(|&(links, to)| (Identity::of(links), to)));
        let is_set = image.since.is_some()
            || !image.changed.is_empty()
            || !image.shared.is_empty()
            || !image.targets.is_empty();
        Ok(is_set.then_some(image))
    }

    pub fn import(
        &mut self,
        image: &FilterImage,
        of: &Description,
        known: &KnownTypes,
    ) -> Result<(), Error> {
        self.since = image.since;
        image.changed.iter().try_for_each(|name| self.add_changed(of, known.named(name)?))?;
        for (name, target) in &image.targets {
            let links = known.named(name)?;
            if !links.is_links() {
                let reason = "cannot be filtered on by target, as it is no relationship".into();
                return Err(Error::InvalidQuery { component: links.public(), reason });
            }
            self.set_target(links, *target);
        }
        let mut shared = image.shared.iter();
        shared
            .try_for_each(|value| self.set_shared_value(of, known.component(value)?.into_shared()))
    }
}

impl FilterHistory {
    pub fn import(image: &FilterImage, known: &KnownTypes) -> Result<Self, Error> {
        let shared = image.shared.iter().map(|of| known.named(&of.identity()).map(Setting::Shared));
        let changed = image.changed.iter().map(|name| known.named(name).map(Setting::Changed));
        let targets = image.targets.iter().map(|of| known.named(&of.0).map(Setting::Target));
        let all =
            shared.chain(changed).chain(targets).chain(image.since.map(|_| Ok(Setting::Since)));
        let inherited = all.collect::<Result<_, _>>()?;
        Ok(Self { inherited, fresh: Settings::new(), usage: Cell::new(image.usage) })
    }
}
