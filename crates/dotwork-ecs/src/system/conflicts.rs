//! Deciding whether a system's parameters can be held at once, and saying how to mend each conflict.

use super::access::{Access, Declaration, PathSegment, QueryKind, QueryUse, Use};
use crate::component::Info;
use crate::error::Error;
use crate::query::{Description, FilterEdit, READ_A_COPY, Strategy, Usage};
use crate::util::rust_name;
use crate::world::LOCAL_WORLD_HELP;

/// Whether one parameter of a system changes enabled bits or versions that another one tests.
///
/// That is no data race, since both are atomic. But results repeat only if the two never overlap in
/// time, so the jobs of such a system are ordered more strictly.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SharedBits {
    pub in_own_world: bool,
    pub in_simulation: bool,
}

/// Checks every parameter, and every pair of them.
///
/// # Errors
/// One error that lists all that is wrong with the parameters of the system `name`.
pub(super) fn check(name: &str, access: &Access) -> Result<SharedBits, Error> {
    let mut checker = Checker::default();
    for (position, reason) in &access.mistakes {
        checker.problems.push(format!("has a mistake in {}: {reason}", locate(position)));
    }
    for (at, first) in access.declarations.iter().enumerate() {
        if access.is_left_out || first.is_in_simulation {
            checker.check_writes_are_left_out(first);
        }
        for second in &access.declarations[at + 1..] {
            if first.is_in_simulation == second.is_in_simulation && !take_turns(first, second) {
                checker.check_pair(first, second);
            }
        }
    }
    let errors =
        checker.problems.into_iter().map(|reason| Error::System { name: name.into(), reason });
    combine(errors).map_or(Ok(checker.shared_bits), Err)
}

/// Joins errors about systems into one, in which each begins a line. It drops repetitions.
pub(super) fn combine(errors: impl IntoIterator<Item = Error>) -> Option<Error> {
    let mut errors: Vec<_> = errors.into_iter().collect();
    errors.dedup();
    errors.into_iter().reduce(|all, next| match all {
        Error::System { name, reason } => {
            Error::System { name, reason: format!("{reason}\n{next}") }
        }
        other => Error::Refused { reason: format!("{other}\n{next}") },
    })
}

/// Whether two declarations are in different members of one `ParamSet`.
fn take_turns(first: &Declaration, second: &Declaration) -> bool {
    let mut segments = first.position.iter().zip(&second.position);
    matches!(
        segments.find(|(own, other)| own != other),
        Some((PathSegment::Set | PathSegment::Member(_), _))
    )
}

#[derive(Default)]
struct Checker<'a> {
    /// Each goes on from "the system `name`".
    problems: Vec<String>,
    shared_bits: SharedBits,
    /// What has been suggested for each position, which later suggestions must not contradict.
    suggested: Vec<(&'a [PathSegment], FilterEdit)>,
}

impl<'a> Checker<'a> {
    fn check_writes_are_left_out(&mut self, declaration: &Declaration) {
        let Use::Query(query) = &declaration.what else { return };
        let written = query.core.description.usage.iter().filter(|used| used.1 >= Usage::Toggle);
        let names = type_names(written.map(|used| used.0).filter(|info| !info.options.left_out));
        if !names.is_empty() {
            let cause = if declaration.is_in_simulation {
                "only reads the simulation"
            } else {
                "is left out"
            };
            self.problems.push(format!(
                "{cause}, so it cannot write {names} in {}; mark each such type `left_out`\n\
                 {LOCAL_WORLD_HELP}",
                locate(&declaration.position),
            ));
        }
    }

    fn check_pair(&mut self, first: &'a Declaration, second: &'a Declaration) {
        let both = || format!("{} and {}", locate(&first.position), locate(&second.position));
        match (&first.what, &second.what) {
            (Use::WholeWorld, _) | (_, Use::WholeWorld) => self.problems.push(format!(
                "takes `&mut World` beside another borrow of the world, in {}\n\
                 help: use the world for both, or put the two in a `ParamSet`",
                both()
            )),
            (Use::Value { key, type_name, writes }, Use::Value { key: other, writes: too, .. })
                if key == other && (*writes || *too) =>
            {
                self.problems.push(format!(
                    "takes `{}` twice, at least once for writing, in {}\n\
                     help: take it once, or put the two in a `ParamSet`",
                    rust_name(type_name),
                    both()
                ));
            }
            (Use::Query(own), Use::Query(other)) => {
                let sides = [(&first.position[..], own), (&second.position[..], other)];
                let shares_bits = self.check_queries(sides);
                match first.is_in_simulation {
                    true => self.shared_bits.in_simulation |= shares_bits,
                    false => self.shared_bits.in_own_world |= shares_bits,
                }
            }
            _ => {}
        }
    }

    /// Records a conflict between two queries. Returns whether they [share bits](SharedBits).
    fn check_queries(&mut self, sides: [Side<'a>; 2]) -> bool {
        let [first, second] = sides.map(|(_, query)| &query.core.description);
        let describe = |(position, query): Side<'_>| {
            format!("{} (`{}`)", locate(position), rust_name(query.type_name))
        };
        for [reader, writer] in [sides, [sides[1], sides[0]]] {
            let remote = reader.1.core.description.remote.iter().copied();
            let written =
                remote.filter(|info| writer.1.core.description.borrows(info, Usage::Write));
            let names = type_names(written);
            if !names.is_empty() {
                self.problems.push(format!(
                    "reads {names} of any related entity through {}, and writes it through {}\n\
                     help: no filter keeps those apart, so put the two in a `ParamSet`, or {READ_A_COPY}",
                    describe(reader),
                    describe(writer)
                ));
                return false;
            }
        }
        if first.is_disjoint(second) {
            return false;
        }
        let aliases = |writer: &Description, reader: &Description, info| {
            writer.borrows(info, Usage::Write) && reader.borrows(info, Usage::Read)
        };
        let types = first.usage.iter().map(|used| used.0);
        let names =
            type_names(types.filter(|it| aliases(first, second, it) || aliases(second, first, it)));
        if !names.is_empty() {
            let [first, second] = sides.map(describe);
            let remedy = self.suggest_filter(sides);
            let has_lookup = sides.iter().any(|(_, query)| query.kind == QueryKind::Lookup);
            let hint = if has_lookup { format!(", or {READ_A_COPY}") } else { String::new() };
            self.problems.push(format!(
                "can reach {names} of one entity through both {first} and {second}, and at least \
                 one of them writes\n\
                 help: if no entity has to be in both, {remedy}; otherwise put the two in a \
                 `ParamSet`{hint}"
            ));
        }
        changes_bits_of(first, second) || changes_bits_of(second, first)
    }

    /// Says which change to one query's filter keeps the two apart.
    fn suggest_filter(&mut self, [first, second]: [Side<'a>; 2]) -> String {
        // A query inside a derived or custom parameter may belong to another crate.
        let is_nested = |(position, _): Side<'_>| {
            position
                .iter()
                .any(|segment| matches!(segment, PathSegment::Field(_) | PathSegment::Parts(_)))
        };
        let mut choices = [(second, first), (first, second)];
        if is_nested(second) && !is_nested(first) {
            choices.reverse();
        }
        for strategy in Strategy::ALL {
            for ((position, query), (_, other)) in choices {
                let is_allowed = |edit: FilterEdit| {
                    let mut earlier = self.suggested.iter().filter(|it| it.0 == position);
                    // A singleton cannot require an enableable type.
                    let is_refused = query.kind == QueryKind::Single
                        && matches!(edit, FilterEdit::Require(info) if info.enableable);
                    !(is_refused || earlier.any(|it| it.1.info() == edit.info() && it.1 != edit))
                };
                let (own, other) = (&query.core.description, &other.core.description);
                if let Some(edits) = own.edits_to_avoid(other, strategy, &is_allowed) {
                    self.suggested.extend(edits.iter().map(|&edit| (position, edit)));
                    let place = locate(position);
                    let edits: Vec<_> =
                        edits.iter().map(|edit| describe_edit(*edit, &place)).collect();
                    return edits.join(" and ");
                }
            }
        }
        format!(
            "give the entities of one a tag component, and add `With<Tag>` to {} and `Without<Tag>` to {}",
            locate(first.0),
            locate(second.0)
        )
    }
}

/// One of two queries that are compared, with its position.
type Side<'a> = (&'a [PathSegment], &'a QueryUse);

/// Whether `writer` changes enabled bits or versions that `reader` may test.
fn changes_bits_of(writer: &Description, reader: &Description) -> bool {
    let mut written = writer.usage.iter().filter(|used| used.1 >= Usage::Toggle).map(|used| used.0);
    written.any(|info| {
        reader.usage_of(info).is_some() || info.enableable && reader.uses_write_groups()
    })
}

fn describe_edit(edit: FilterEdit, place: &str) -> String {
    let name = rust_name(edit.info().type_name);
    // `With` and `Without` test the bit of an enableable type, which can change at any time.
    match (edit, edit.info().enableable) {
        (FilterEdit::Exclude(_), false) => format!("add `Without<{name}>` to {place}"),
        (FilterEdit::Exclude(_), true) => format!("add `Absent<{name}>` to {place}"),
        (FilterEdit::Require(_), false) => format!("add `With<{name}>` to {place}"),
        (FilterEdit::Require(_), true) => format!("add `WithPresent<{name}>` to {place}"),
        (FilterEdit::ExcludeWhenDisabledToo(_), _) => {
            format!("change `Without<{name}>` to `Absent<{name}>` in {place}")
        }
    }
}

/// A position in words, such as "the field `Targets.enemies` of the second parameter".
fn locate(position: &[PathSegment]) -> String {
    const ORDINALS: [&str; 12] = [
        "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth",
        "tenth", "eleventh", "twelfth",
    ];
    let segments =
        position.iter().enumerate().rev().filter_map(|(depth, segment)| match *segment {
            PathSegment::Item(index) if depth == 0 => {
                Some(format!("the {} parameter", ORDINALS[index]))
            }
            PathSegment::Item(index) => Some(format!("the {} item", ORDINALS[index])),
            PathSegment::Field(name) => Some(format!("the field `{name}`")),
            PathSegment::Parts(type_name) => Some(format!("`{}::Parts`", rust_name(type_name))),
            PathSegment::Member(index) => Some(format!("the member `p{index}`")),
            PathSegment::Set => None,
        });
    // The `Params` of a struct need not be a tuple.
    let root = (!matches!(position, [PathSegment::Item(_), ..])).then(|| "its `Params`".to_owned());
    segments.chain(root).collect::<Vec<_>>().join(" of ")
}

/// The types in backticks and in alphabetical order, with "and" between them.
fn type_names(types: impl Iterator<Item = &'static Info>) -> String {
    let names = types.map(|info| format!("`{}`", rust_name(info.type_name)));
    Vec::from_iter(std::collections::BTreeSet::from_iter(names)).join(" and ")
}
