//! What a system's parameters declare that they reach, and where in the signature each one is.
//!
//! The module `conflicts` decides whether the declarations go together.

use std::any::{TypeId, type_name};
use std::fmt::Display;
use std::sync::Arc;

use super::events::Inboxes;
use super::names::SystemId;
use crate::query::QueryCore;
use crate::world::LOCAL_WORLD_HELP;

/// Collects what each parameter of one system declares, and the mistakes that they find.
#[derive(Debug, Default)]
pub struct Access {
    /// `None` for a function that is run once.
    pub(super) system: Option<SystemId>,
    pub(super) is_left_out: bool,
    /// Whether the system is a run condition, which may only read.
    pub(super) is_condition: bool,
    /// Whether the system has a [`Sim`](crate::Sim) parameter.
    pub(super) has_sim: bool,
    /// Whether the current parameter is inside one.
    pub(super) is_in_simulation: bool,
    /// The position of the current parameter.
    position: Vec<PathSegment>,
    pub(super) declarations: Vec<Declaration>,
    /// Those of its readers of events and changes.
    pub(super) inboxes: Inboxes,
    /// The parameters that could not be made, each with the reason.
    pub(super) mistakes: Vec<(Vec<PathSegment>, String)>,
}

/// One step on the way from a system's signature to a parameter that is nested in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PathSegment {
    /// An item of a tuple. A function's parameters are a tuple too.
    Item(usize),
    /// A field of a derived parameter, such as `Targets.enemies`.
    Field(&'static str),
    /// The parts of the custom parameter with this Rust path.
    Parts(&'static str),
    /// A member of a `ParamSet`.
    Member(usize),
    /// A `ParamSet` itself, which looks at the world between the uses of its members.
    Set,
}

/// One thing that one parameter reaches.
#[derive(Debug)]
pub(super) struct Declaration {
    pub position: Vec<PathSegment>,
    /// Whether it is in the simulation that was lent to the system's world, and not in that world.
    pub is_in_simulation: bool,
    pub what: Use,
}

#[derive(Debug)]
pub(super) enum Use {
    Query(QueryUse),
    /// A resource or the struct of another system, which a `RefCell` guards.
    Value {
        key: TypeId,
        type_name: &'static str,
        writes: bool,
    },
    /// A shared borrow of the world that reaches no component.
    SharedWorld,
    WholeWorld,
}

#[derive(Debug)]
pub(super) struct QueryUse {
    pub core: Arc<QueryCore>,
    pub kind: QueryKind,
    /// The Rust type of the parameter.
    pub type_name: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum QueryKind {
    Query,
    Single,
    Lookup,
}

impl Access {
    pub(super) fn new(system: Option<SystemId>, is_left_out: bool) -> Self {
        Self { system, is_left_out, ..Self::default() }
    }

    /// Begins a parameter that is made of others. Each of those is then named before it is made.
    pub fn begin_parts(&mut self) {
        self.position.push(PathSegment::Item(0));
    }

    /// Begins a `ParamSet`. Even one of locals borrows the world, each time that it lends a member.
    pub(super) fn begin_set(&mut self) {
        self.position.push(PathSegment::Set);
        self.share_world();
    }

    /// Ends a parameter that is made of others.
    pub fn end_parts(&mut self) {
        self.position.pop();
    }

    /// Names the next part as a field of a struct.
    pub fn field(&mut self, name: &'static str) -> &mut Self {
        self.next_part(PathSegment::Field(name))
    }

    pub(super) fn item(&mut self, index: usize) -> &mut Self {
        self.next_part(PathSegment::Item(index))
    }

    pub(super) fn member(&mut self, index: usize) -> &mut Self {
        self.next_part(PathSegment::Member(index))
    }

    pub(super) fn parts_of(&mut self, type_name: &'static str) -> &mut Self {
        self.next_part(PathSegment::Parts(type_name))
    }

    fn next_part(&mut self, segment: PathSegment) -> &mut Self {
        *self.position.last_mut().expect("a parameter with parts has begun") = segment;
        self
    }

    pub(super) fn declare(&mut self, what: Use) {
        let (position, is_in_simulation) = (self.position.clone(), self.is_in_simulation);
        self.declarations.push(Declaration { position, is_in_simulation, what });
    }

    /// Declares a resource or another system of the type `T`. `Key` tells those two apart.
    pub(super) fn value<Key: 'static, T>(&mut self, writes: bool) {
        self.declare(Use::Value { key: TypeId::of::<Key>(), type_name: type_name::<T>(), writes });
    }

    pub(super) fn share_world(&mut self) {
        self.declare(Use::SharedWorld);
    }

    pub(super) fn whole_world(&mut self) {
        self.declare(Use::WholeWorld);
    }

    /// Records why the current parameter cannot be made.
    pub(super) fn refuse<T>(&mut self, reason: impl Display) -> Option<T> {
        self.mistakes.push((self.position.clone(), reason.to_string()));
        None
    }

    /// Refuses the current parameter, which can change the world, if it is inside a `Sim` or belongs
    /// to a run condition.
    pub(super) fn refuse_in_simulation(&mut self, name: &str) -> Option<()> {
        if self.is_condition && !self.is_in_simulation {
            return self.refuse(format_args!(
                "a run condition only reads, so it cannot take `{name}`; take that in a system"
            ));
        } else if !self.is_in_simulation {
            return Some(());
        }
        self.refuse(format_args!(
            "`Sim` cannot hold `{name}`, because it must not change the simulation\n{LOCAL_WORLD_HELP}"
        ))
    }

    /// What is declared in the lent simulation or, with `false`, in the system's own world.
    pub(super) fn uses(&self, is_in_simulation: bool) -> impl Iterator<Item = &Use> {
        let all = self.declarations.iter();
        all.filter(move |it| it.is_in_simulation == is_in_simulation).map(|it| &it.what)
    }

    /// The queries, singletons and lookups among the [`uses`](Self::uses).
    pub(super) fn queries(&self, is_in_simulation: bool) -> impl Iterator<Item = &QueryUse> {
        self.uses(is_in_simulation).filter_map(|what| match what {
            Use::Query(query) => Some(query),
            _ => None,
        })
    }
}
