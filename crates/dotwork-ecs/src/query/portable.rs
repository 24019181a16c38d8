//! The query of a command as data, and back.

use super::changes::ChangeFilter;
use super::description::{Clause, Options, Pattern};
use super::{Description, Filters, PreparedQuery, QueryCore, Usage};
use crate::component::Info;
use crate::image::{FilterImage, KnownTypes, QueryImage};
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
        let clauses = pattern.clauses.iter().map(|clause| {
            clause.needs.iter().map(|&(info, need)| (info.name().to_owned(), need)).collect()
        });
        Ok(QueryImage {
            clauses: clauses.collect(),
            ignore_enabled: pattern.clauses[0].options.ignore_enabled,
            written: sorted_names(&pattern.written, Vec::new()),
            read: sorted_names(&pattern.read, Vec::new()),
            changed: sorted_names(&changes[0].types, set.changed),
            order_changed: changes[0].order,
            since: set.since,
            shared: set.shared,
        })
    }

    pub fn import(image: &QueryImage, known: &KnownTypes) -> Result<Self, Error> {
        let types = |names: &[String]| {
            names.iter().map(|name| known.named(name)).collect::<Result<Vec<_>, _>>()
        };
        let clauses = image.clauses.iter().map(|needs| {
            let needs = needs.iter().map(|(name, need)| Ok((known.named(name)?, *need)));
            let options = Options {
                ignore_enabled: image.ignore_enabled,
                write_groups: true,
                ..Options::default()
            };
            Ok(Clause { needs: needs.collect::<Result<_, Error>>()?, options, ..Clause::default() })
        });
        let pattern = Pattern {
            terms: Vec::new(),
            clauses: clauses.collect::<Result<_, Error>>()?,
            has_mixed_changes: false,
            written: types(&image.written)?,
            read: types(&image.read)?,
        };
        let changed = types(&image.changed)?;
        let needed = pattern.clauses.iter().flat_map(|clause| &clause.needs).map(|need| need.0);
        let mut tested: Vec<_> = needed.chain(changed.iter().copied()).collect();
        crate::sorting::sort_by_key(&mut tested, |info| info.id);
        tested.dedup();
        let description = Description {
            pattern,
            usage: tested.into_iter().map(|info| (info, Usage::Test)).collect(),
            terms: Vec::new(),
            changes: vec![ChangeFilter { types: changed, order: image.order_changed }],
        };
        let (mut filters, shared) = (Filters::declared(&description), image.shared.clone());
        let set = FilterImage { since: image.since, shared, ..FilterImage::default() };
        filters.import(&set, &description, known)?;
        Ok(Self { description, filters, world: None })
    }
}

/// Adds to `names`. A query's own order of types may differ between processes.
fn sorted_names(types: &[&'static Info], mut names: Vec<String>) -> Vec<String> {
    names.extend(types.iter().map(|info| info.name().to_owned()));
    crate::sorting::sort_by(&mut names, Ord::cmp);
    names
}
