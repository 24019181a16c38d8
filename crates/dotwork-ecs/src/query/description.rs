//! What a query asks for, validated and normalised.

use std::fmt;

use super::changes::ChangeFilter;
use super::filter::Filter;
use super::terms::{QueryData, Terms};
use crate::component::{Disabled, Info, OfSystem, Prefab, info_of};
use crate::error::Error;
use crate::util::sort_by_key;

type Types = Vec<&'static Info>;

/// The remedy for a type that is written on one entity and read on others.
pub(crate) const READ_A_COPY: &str =
    "look up a copy of the value, as \"Reading a neighbour\" on the manual page queries shows";

/// What a clause of a query asks of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// It is present and enabled.
    All,
    /// It is absent or disabled.
    None,
    /// It is not in the archetype.
    Absent,
    /// It is present and switched off.
    Disabled,
    /// It is present, whatever its bit.
    Present,
    /// At least one of the clause's types that have this same number is present and enabled.
    Any(usize),
}

impl Need {
    fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::None => "none",
            Self::Absent => "absent",
            Self::Disabled => "disabled",
            Self::Present => "present",
            Self::Any(_) => "any",
        }
    }

    fn is_in_archetype(self) -> bool {
        matches!(self, Self::All | Self::Disabled | Self::Present)
    }
}

/// What is done with a type's data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// Looks at enabled bits or versions only.
    Test,
    Read,
    Toggle,
    Write,
}

/// One term of a query's data.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub(crate) info: &'static Info,
    pub(crate) usage: Usage,
    /// What the term asks for unless a filter says more. `None` if it is optional.
    pub(crate) need: Option<Need>,
    pub(crate) needs_bit: bool,
    /// Whether it reads the type on any entity, and not on the one that is visited.
    pub(crate) is_remote: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct QueryOptions {
    pub prefabs: bool,
    pub disabled: bool,
    pub systems: bool,
    pub ignore_enabled: bool,
    pub write_groups: bool,
}

impl QueryOptions {
    pub(super) fn add(&mut self, other: Self) {
        self.prefabs |= other.prefabs;
        self.disabled |= other.disabled;
        self.systems |= other.systems;
        self.ignore_enabled |= other.ignore_enabled;
        self.write_groups |= other.write_groups;
    }
}

/// One alternative of a query. An entity matches the query if it matches any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clause {
    pub needs: Vec<(&'static Info, Need)>,
    pub options: QueryOptions,
    /// The clause's change filter. Its types are required unless something else mentions them. A
    /// [`Description`] moves it out, so that queries which differ only in this can share a matcher.
    pub changes: ChangeFilter,
}

impl Clause {
    pub(super) fn need_of(&self, info: &Info) -> Option<Need> {
        self.needs.iter().find(|need| need.0 == info).map(|need| need.1)
    }

    pub(super) fn requires(&self, info: &Info) -> bool {
        self.need_of(info).is_some_and(Need::is_in_archetype)
    }

    /// Whether no archetype with this type can match.
    pub(super) fn excludes(&self, info: &Info) -> bool {
        match self.need_of(info) {
            Some(Need::Absent) => true,
            Some(Need::None) => !info.enableable,
            _ => false,
        }
    }

    /// The type lists of the clause's `AnyOf` filters. The types of one list are adjacent in
    /// `needs`.
    pub(super) fn any_lists(&self) -> impl Iterator<Item = Types> + '_ {
        let runs = self.needs.chunk_by(|left, right| left.1 == right.1);
        let lists = runs.filter(|run| matches!(run[0].1, Need::Any(_)));
        lists.map(|list| list.iter().map(|need| need.0).collect())
    }

    pub(super) fn rules_out(&self, other: &Self) -> bool {
        other.needs.iter().any(|&(info, need)| need.is_in_archetype() && self.excludes(info))
            || other.any_lists().any(|list| list.iter().all(|info| self.excludes(info)))
    }

    fn complete(&mut self, terms: &[Term]) -> Result<(), Error> {
        for (at, &(info, need)) in self.needs.iter().enumerate() {
            if let Some(&(_, other)) = self.needs[..at].iter().find(|o| o.0 == info && o.1 != need)
            {
                return Err(in_two_clauses(info, other, need));
            }
            if need == Need::Disabled && !info.enableable {
                return Err(Error::NotEnableable { component: info.public() });
            }
        }
        // A reference requires the type to be enabled, which is stricter than a term for its bit,
        // so references are added first.
        for wanted in [Need::All, Need::Present] {
            for term in terms.iter().filter(|term| term.need == Some(wanted)) {
                match self.need_of(term.info) {
                    None => self.needs.push((term.info, wanted)),
                    Some(need) if need.is_in_archetype() => {}
                    Some(need) => return Err(in_two_clauses(term.info, wanted, need)),
                }
            }
        }
        for &info in self.changes.types.iter().chain(&self.changes.added) {
            if self.need_of(info).is_none() && terms.iter().all(|term| term.info != info) {
                self.needs.push((info, Need::All));
            }
        }
        let hidden = [
            (info_of::<Prefab>(), self.options.prefabs),
            (info_of::<Disabled>(), self.options.disabled),
            (info_of::<OfSystem>(), self.options.systems),
        ];
        for (marker, is_included) in hidden {
            if !is_included && self.need_of(marker).is_none() {
                self.needs.push((marker, Need::Absent));
            }
        }
        Ok(())
    }
}

fn in_two_clauses(info: &'static Info, first: Need, second: Need) -> Error {
    let reason = format!("is in two clauses, `{}` and `{}`", first.name(), second.name());
    Error::InvalidQuery { component: info.public(), reason }
}

/// A query while its filters are being applied.
#[derive(Clone, Debug)]
pub struct Draft {
    pub(super) clauses: Vec<Clause>,
    /// The options that apply to every clause, in addition to its own.
    pub(super) options: QueryOptions,
}

impl Default for Draft {
    fn default() -> Self {
        Self { clauses: vec![Clause::default()], options: QueryOptions::default() }
    }
}

impl Draft {
    pub(super) fn require(&mut self, need: Need, types: impl Iterator<Item = &'static Info>) {
        let types: Types = types.collect();
        for clause in &mut self.clauses {
            let need = if let Need::Any(_) = need { Need::Any(clause.needs.len()) } else { need };
            clause.needs.extend(types.iter().map(|&info| (info, need)));
        }
    }

    pub(super) fn watch(&mut self, types: impl Iterator<Item = &'static Info>) {
        for info in types {
            self.clauses.iter_mut().for_each(|clause| clause.changes.watch(info));
        }
    }

    pub(super) fn require_added(&mut self, types: impl Iterator<Item = &'static Info>) {
        for info in types {
            self.clauses.iter_mut().for_each(|clause| clause.changes.require_added(info));
        }
    }

    pub(super) fn finish<D: QueryData>(self) -> Result<Description, Error> {
        let mut terms = Vec::new();
        D::Terms::list(&mut terms);
        Description::new(self, terms)
    }
}

/// Takes the change filter out of each clause. If they are all the same, it gives just one.
pub(crate) fn take_changes(clauses: &mut [Clause]) -> Vec<ChangeFilter> {
    let mut changes: Vec<_> =
        clauses.iter_mut().map(|clause| std::mem::take(&mut clause.changes)).collect();
    if changes.iter().all(|filter| *filter == changes[0]) {
        changes.resize_with(1, ChangeFilter::default);
    }
    changes
}

/// All that decides which archetypes, rows and columns are visited. Queries with equal patterns
/// share a matcher.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pattern {
    pub clauses: Vec<Clause>,
    /// Whether the clauses have different change filters.
    pub has_mixed_changes: bool,
    /// The type of each term, in order.
    pub terms: Types,
    /// With write groups on: the types that are written, and those only read.
    pub written: Types,
    pub read: Types,
}

#[derive(Clone, Debug)]
pub(crate) struct Description {
    pub pattern: Pattern,
    /// Each type that is used at all, once, with its strongest use.
    pub usage: Vec<(&'static Info, Usage)>,
    /// Those that reach the visited entity.
    pub terms: Vec<Term>,
    /// The types that are read on any entity, whatever the query matches.
    pub remote: Types,
    /// The change filter of each clause, or just one if they all have the same.
    pub changes: Vec<ChangeFilter>,
}

impl Description {
    pub fn of<D: QueryData, F: Filter>() -> Result<Self, Error> {
        let mut draft = Draft::default();
        F::apply(&mut draft);
        draft.finish::<D>()
    }

    fn new(mut draft: Draft, mut terms: Vec<Term>) -> Result<Self, Error> {
        let remote: Types = terms.extract_if(.., |term| term.is_remote).map(|it| it.info).collect();
        for (at, term) in terms.iter().enumerate() {
            if term.needs_bit && !term.info.enableable {
                return Err(Error::NotEnableable { component: term.info.public() });
            }
            let aliases = |other: &Term| {
                let uses = (term.usage.min(other.usage), term.usage.max(other.usage));
                other.info == term.info
                    && matches!(uses, (Usage::Read | Usage::Write, Usage::Write))
            };
            if terms[..at].iter().any(aliases) {
                let reason = "is borrowed twice, once for writing; name it once".into();
                return Err(Error::InvalidQuery { component: term.info.public(), reason });
            }
            if term.usage == Usage::Write && remote.contains(&term.info) {
                let reason = format!(
                    "is written, and also read on other entities by `OfTarget` or `OfAncestor`\n\
                     help: {READ_A_COPY}"
                );
                return Err(Error::InvalidQuery { component: term.info.public(), reason });
            }
        }
        for clause in &mut draft.clauses {
            clause.options.add(draft.options);
            clause.complete(&terms)?;
        }
        let changes = take_changes(&mut draft.clauses);

        let testing = draft.clauses.iter().filter(|clause| !clause.options.ignore_enabled);
        let bits = testing.flat_map(|clause| &clause.needs).filter(|(info, need)| {
            info.enableable && !matches!(need, Need::Absent | Need::Present)
        });
        let watched = changes.iter().flat_map(|filter| filter.types.iter().copied());
        let tests = bits.map(|need| need.0).chain(watched);
        let mut usage: Vec<_> = terms.iter().map(|term| (term.info, term.usage)).collect();
        usage.extend(tests.map(|info| (info, Usage::Test)));
        sort_by_key(&mut usage, |&(info, usage)| (info.id, std::cmp::Reverse(usage)));
        usage.dedup_by_key(|usage| usage.0);

        let obeys_groups = draft.clauses.iter().any(|clause| clause.options.write_groups);
        let grouped = |wanted: Usage| {
            let types = usage.iter().filter(|usage| obeys_groups && usage.1 == wanted);
            types.map(|usage| usage.0).collect()
        };
        let (written, mut read): (Types, Types) = (grouped(Usage::Write), grouped(Usage::Read));
        if !written.is_empty() {
            // A type that is only asked for counts as read, and an optional one as mentioned.
            let asked = draft.clauses.iter().flat_map(|clause| &clause.needs);
            read.extend(asked.filter(|need| need.1 == Need::All).map(|need| need.0));
            read.retain(|info| !written.contains(info));
        }
        for &info in &remote {
            match usage.iter_mut().find(|usage| usage.0 == info) {
                Some(usage) => usage.1 = usage.1.max(Usage::Read),
                None => usage.push((info, Usage::Read)),
            }
        }
        let pattern = Pattern {
            clauses: draft.clauses,
            has_mixed_changes: changes.len() > 1,
            terms: terms.iter().map(|term| term.info).collect(),
            written,
            read,
        };
        Ok(Self { pattern, usage, terms, remote, changes })
    }

    /// Whether two terms switch the same type, so that each must see at once what the other does.
    pub fn switches_twice(&self) -> bool {
        let switches = self.terms.iter().filter(|term| term.usage == Usage::Toggle);
        let mut numbered = switches.clone().enumerate();
        numbered.any(|(at, term)| switches.clone().take(at).any(|other| other.info == term.info))
    }

    /// Each type in the query's data or filters, perhaps more than once.
    pub fn types(&self) -> impl Iterator<Item = &'static Info> + '_ {
        let needs = self.pattern.clauses.iter().flat_map(|clause| &clause.needs);
        needs.map(|need| need.0).chain(self.usage.iter().map(|usage| usage.0))
    }

    /// Whether every matching entity has the type.
    pub fn requires(&self, info: &Info) -> bool {
        self.pattern.clauses.iter().all(|clause| clause.requires(info))
    }

    pub fn usage_of(&self, info: &Info) -> Option<Usage> {
        self.usage.iter().find(|usage| usage.0 == info).map(|usage| usage.1)
    }

    /// Whether a term borrows the type's values at least as strongly as `usage`.
    pub fn borrows(&self, info: &Info, usage: Usage) -> bool {
        let covers = |term: &Term| term.usage == usage || term.usage == Usage::Write;
        self.terms.iter().any(|term| term.info == info && covers(term))
    }

    /// Whether it may test the bits of types that it does not name.
    pub fn uses_write_groups(&self) -> bool {
        !self.pattern.written.is_empty()
    }

    /// Whether no archetype can match both. Enabled bits and change filters do not count, because
    /// they change at run time.
    pub fn is_disjoint(&self, other: &Self) -> bool {
        let others = &other.pattern.clauses;
        (self.pattern.clauses.iter())
            .all(|own| others.iter().all(|other| own.rules_out(other) || other.rules_out(own)))
    }

    /// An enableable type that the query requires, if there is one.
    pub fn enableable_requirement(&self) -> Option<&'static Info> {
        let mut needs = self.pattern.clauses.iter().flat_map(|clause| &clause.needs);
        needs.find(|(info, need)| info.enableable && need.is_in_archetype()).map(|need| need.0)
    }
}

/// Such as `(Position, Velocity, none Frozen)`.
impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hidden = [info_of::<Prefab>(), info_of::<Disabled>(), info_of::<OfSystem>()];
        let clauses = self.pattern.clauses.iter().map(|clause| {
            let needs = clause.needs.iter().filter_map(|&(info, need)| match need {
                Need::All => Some(info.name().to_owned()),
                Need::Absent if hidden.contains(&info) => None,
                _ => Some(format!("{} {}", need.name(), info.name())),
            });
            format!("({})", needs.collect::<Vec<_>>().join(", "))
        });
        f.write_str(&clauses.collect::<Vec<_>>().join(" or "))
    }
}
