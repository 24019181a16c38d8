//! The query of a command as data, and back.

use super::changes::ChangeFilter;
use super::description::{Clause, Options, Pattern, take_changes};
use super::{Description, Filters, PreparedQuery, QueryCore, Usage};
use crate::component::Info;
use crate::image::{AlternativeImage, FilterImage, Identity, KnownTypes, QueryImage};
use crate::world::WorldId;
use crate::{Error, World};

/// All that decides what a query matches, with no hold on a world.
#[derive(Clone)]
pub(crate) struct LooseQuery {
    description: Description,
    filters: Filters,
    /// The only world that it works in. One from an image works in any.
    pub world: Option<WorldId>,
}

impl LooseQuery {
    pub fn of(query: &PreparedQuery) -> Self {
        let (description, filters) = (query.core.description.clone(), query.filters.clone());
        Self { description, filters, world: Some(query.core.world) }
    }

    pub fn prepare(self, world: &World) -> PreparedQuery {
        PreparedQuery::new(QueryCore::new(world, self.description), self.filters)
    }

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
        });
        Ok(QueryImage {
            alternatives: alternatives.collect(),
            written: sorted_names(&pattern.written, Vec::new()),
            read: sorted_names(&pattern.read, Vec::new()),
            since: set.since,
            shared: set.shared,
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
                options: Options {
                    ignore_enabled: alternative.ignore_enabled,
                    write_groups: !alternative.ignore_write_groups,
                    ..Options::default()
                },
                changes: ChangeFilter {
                    types: types(&alternative.changed)?,
                    order: alternative.order_changed,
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
        crate::sorting::sort_by_key(&mut tested, |info| info.id);
        tested.dedup();
        let description = Description {
            pattern,
            usage: tested.into_iter().map(|info| (info, Usage::Test)).collect(),
            terms: Vec::new(),
            changes,
        };
        let (mut filters, shared) = (Filters::declared(&description), image.shared.clone());
        let set = FilterImage { since: image.since, shared, ..FilterImage::default() };
        filters.import(&set, &description, known)?;
        Ok(Self { description, filters, world: None })
    }
}

/// Adds to `names`. A query's own order of types may differ between processes.
fn sorted_names(types: &[&'static Info], mut names: Vec<Identity>) -> Vec<Identity> {
    names.extend(types.iter().map(|info| Identity::of(info)));
    crate::sorting::sort_by(&mut names, Ord::cmp);
    names.dedup();
    names
}
