//! Finding the filter that would keep a query apart from another, for the error about their conflict.

use super::description::{Clause, Description, Need};
use crate::component::{Disabled, Info, OfSystem, Prefab, info_of};

/// A change to the filter of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FilterEdit {
    /// Rules out the archetypes that have the type.
    Exclude(&'static Info),
    /// The same, for a query that has `Without` of an enableable type, which passes disabled ones.
    ExcludeWhenDisabledToo(&'static Info),
    /// Rules out the archetypes that lack the type.
    Require(&'static Info),
}

impl FilterEdit {
    pub fn info(self) -> &'static Info {
        match self {
            Self::Exclude(info) | Self::ExcludeWhenDisabledToo(info) | Self::Require(info) => info,
        }
    }
}

/// Where to look for a type that tells two queries apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strategy {
    /// Exclude a type that the other query's filter requires.
    ExcludeFiltered,
    /// Require a type that the other query's filter excludes.
    RequireExcluded,
    /// Exclude any type that the other query requires, its data included.
    ExcludeAny,
}

impl Strategy {
    /// The one that is likeliest to be what the user meant comes first.
    pub const ALL: [Self; 3] = [Self::ExcludeFiltered, Self::RequireExcluded, Self::ExcludeAny];
}

impl Description {
    /// Edits of this query's filter after which it is valid and [disjoint](Self::is_disjoint) from
    /// `other`, if the strategy finds such edits among those that are allowed.
    pub fn edits_to_avoid(
        &self,
        other: &Self,
        strategy: Strategy,
        is_allowed: &dyn Fn(FilterEdit) -> bool,
    ) -> Option<Vec<FilterEdit>> {
        let edit_for = |info: &'static Info| {
            let edit = match strategy {
                Strategy::ExcludeFiltered if other.has_term(info) => None,
                Strategy::ExcludeFiltered | Strategy::ExcludeAny => self.exclusion(info),
                Strategy::RequireExcluded => self.requirement(info),
            };
            edit.filter(|&edit| is_allowed(edit))
        };
        let mut edits = Vec::new();
        for clause in other.pattern.clauses.iter().filter(|clause| self.overlaps(clause)) {
            // An edit for every type of any one list rules the clause out.
            let types = clause.needs.iter().map(|need| need.0);
            let lists: Vec<Vec<_>> = if strategy == Strategy::RequireExcluded {
                types.filter(|info| clause.excludes(info)).map(|info| vec![info]).collect()
            } else {
                let required = types.filter(|info| clause.requires(info));
                required.map(|info| vec![info]).chain(clause.any_lists()).collect()
            };
            let found: Vec<_> = lists.into_iter().find_map(|list| {
                let open = list
                    .into_iter()
                    .filter(|info| strategy == Strategy::RequireExcluded || !self.excludes(info));
                open.map(edit_for).collect()
            })?;
            for edit in found {
                if !edits.contains(&edit) {
                    edits.push(edit);
                }
            }
        }
        Some(edits)
    }

    /// Whether some archetype can match both this query and the clause.
    fn overlaps(&self, clause: &Clause) -> bool {
        self.pattern.clauses.iter().any(|own| !own.rules_out(clause) && !clause.rules_out(own))
    }

    fn excludes(&self, info: &Info) -> bool {
        self.pattern.clauses.iter().all(|clause| clause.excludes(info))
    }

    fn has_term(&self, info: &Info) -> bool {
        self.terms.iter().any(|term| term.info == info)
    }

    fn mentions(&self, info: &Info) -> bool {
        self.types().any(|own| own == info)
    }

    fn exclusion(&self, info: &'static Info) -> Option<FilterEdit> {
        let is_without = |clause: &Clause| clause.need_of(info) == Some(Need::None);
        if !self.mentions(info) {
            Some(FilterEdit::Exclude(info))
        } else if !self.has_term(info) && self.pattern.clauses.iter().all(is_without) {
            Some(FilterEdit::ExcludeWhenDisabledToo(info))
        } else {
            None
        }
    }

    fn requirement(&self, info: &'static Info) -> Option<FilterEdit> {
        // Every query excludes these unless it says otherwise, so they show no intent.
        let implied = [info_of::<Prefab>(), info_of::<Disabled>(), info_of::<OfSystem>()];
        (!self.mentions(info) && !implied.contains(&info)).then_some(FilterEdit::Require(info))
    }
}
