//! What a system's parameters reach, and whether they can be held at once.

use std::any::TypeId;
use std::sync::Arc;

use super::names::SystemId;
use super::readers::Reach;
use crate::query::{Description, QueryCore, Usage};
use crate::util::short_name;

/// Collects what each parameter of one system declares.
#[derive(Debug, Default)]
pub struct Access {
    /// `None` for a system that is run once.
    pub(crate) system: Option<SystemId>,
    pub(crate) is_left_out: bool,
    uses: Vec<Declared>,
    /// The parameter in hand. The members of a set share one number.
    group: usize,
    /// Tells the members of a set apart.
    member: usize,
    is_in_set: bool,
}

#[derive(Debug)]
struct Declared {
    group: usize,
    member: usize,
    what: Use,
}

#[derive(Debug)]
enum Use {
    /// With whether it counts among the queries that a system can wait for.
    Query(Arc<QueryCore>, bool),
    Value {
        key: TypeId,
        name: &'static str,
        writes: bool,
    },
    SharedWorld,
    WholeWorld,
}

impl Access {
    pub(crate) fn of(system: Option<SystemId>) -> Self {
        Self { system, ..Self::default() }
    }

    fn declare(&mut self, what: Use) {
        self.group += usize::from(!self.is_in_set);
        self.uses.push(Declared { group: self.group, member: self.member, what });
    }

    pub(crate) fn query(&mut self, core: &Arc<QueryCore>) {
        self.declare(Use::Query(core.clone(), true));
    }

    pub(crate) fn lookup(&mut self, core: &Arc<QueryCore>) {
        self.declare(Use::Query(core.clone(), false));
    }

    /// A resource or another system, which `Key` stands for.
    pub(crate) fn value<Key: 'static, T>(&mut self, writes: bool) {
        self.declare(Use::Value { key: TypeId::of::<Key>(), name: short_name::<T>(), writes });
    }

    pub(crate) fn share_world(&mut self) {
        self.declare(Use::SharedWorld);
    }

    pub(crate) fn whole_world(&mut self) {
        self.declare(Use::WholeWorld);
    }

    /// Starts a member of a set, which may conflict with the set's other members.
    pub(crate) fn begin_member(&mut self, is_first: bool) {
        self.group += usize::from(is_first);
        self.member += 1;
        self.is_in_set = true;
    }

    pub(super) fn reach(&self) -> Reach {
        let uses = || self.uses.iter().map(|declared| &declared.what);
        let key = |what: &Use| if let Use::Value { key, .. } = what { Some(*key) } else { None };
        Reach {
            system: self.system.map(|id| id.index),
            is_whole_world: uses().any(|what| matches!(what, Use::WholeWorld)),
            values: uses().filter_map(key).collect(),
        }
    }

    pub(crate) fn is_in_set(&self) -> bool {
        self.is_in_set
    }

    pub(crate) fn end_set(&mut self) {
        self.is_in_set = false;
    }

    pub(super) fn queries(&self) -> impl Iterator<Item = &Arc<QueryCore>> {
        self.uses.iter().filter_map(|declared| match &declared.what {
            Use::Query(core, true) => Some(core),
            _ => None,
        })
    }

    /// Each with whether it is a query.
    pub(super) fn queries_and_lookups(&self) -> Vec<(Arc<QueryCore>, bool)> {
        let all = self.uses.iter().filter_map(|declared| match &declared.what {
            Use::Query(core, is_query) => Some((core.clone(), *is_query)),
            _ => None,
        });
        all.collect()
    }

    /// Says why the parameters conflict, or else whether they are *entangled*: one changes bits or
    /// versions that another looks at. That is no race, but the order of the two must be fixed.
    pub(super) fn check(&self) -> Result<bool, String> {
        let mut is_entangled = false;
        for (at, first) in self.uses.iter().enumerate() {
            if let (true, Use::Query(core, _)) = (self.is_left_out, &first.what) {
                check_left_out(&core.description)?;
            }
            let at_once =
                |other: &&Declared| other.group != first.group || other.member == first.member;
            for second in self.uses[at + 1..].iter().filter(at_once) {
                is_entangled |= compare(&first.what, &second.what)?;
            }
        }
        Ok(is_entangled)
    }
}

fn check_left_out(query: &Description) -> Result<(), String> {
    let mut written = query.usage.iter().filter(|used| used.1 >= Usage::Toggle).map(|used| used.0);
    written.find(|info| !info.options.left_out).map_or(Ok(()), |info| {
        Err(format!("is left out, so it cannot write `{info:?}`; mark that type `left_out` too"))
    })
}

fn compare(first: &Use, second: &Use) -> Result<bool, String> {
    match (first, second) {
        (Use::WholeWorld, _) | (_, Use::WholeWorld) => Err(
            "takes `&mut World` and another parameter that borrows the world; use the world for both".into(),
        ),
        (Use::Value { key, name, writes }, Use::Value { key: other, writes: too, .. })
            if key == other && (*writes || *too) =>
        {
            Err(format!("takes `{name}` twice, at least once for writing; take it once"))
        }
        (Use::Query(first, _), Use::Query(second, _)) => {
            compare_queries(&first.description, &second.description)
        }
        _ => Ok(false),
    }
}

fn compare_queries(first: &Description, second: &Description) -> Result<bool, String> {
    if first.is_disjoint(second) {
        return Ok(false);
    }
    let switches =
        |of: &Description| of.usage.iter().any(|used| used.0.enableable && used.1 >= Usage::Toggle);
    let mut is_entangled = first.uses_write_groups() && switches(second)
        || second.uses_write_groups() && switches(first);
    for &(info, usage) in &first.usage {
        let Some(other) = second.usage_of(info) else { continue };
        let clashes = |a: &Description, b: &Description| {
            a.borrows(info, Usage::Write) && b.borrows(info, Usage::Read)
        };
        if clashes(first, second) || clashes(second, first) {
            return Err(format!(
                "has two parameters that reach `{}` of the same entities, at least one for writing: \
                 {first} and {second}; keep them apart with `With` and `Without`, or put them in a `ParamSet`",
                info.name()
            ));
        }
        is_entangled |= usage.max(other) >= Usage::Toggle;
    }
    Ok(is_entangled)
}
