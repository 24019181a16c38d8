//! Saying where and when a system runs, before it is added.

use std::any::{TypeId, type_name};
use std::fmt;
use std::marker::PhantomData;

use super::access::Access;
use super::body::{Body, Checked, OfFunction, OfStruct, System, SystemCode};
use super::condition::Condition;
use super::function::{SharedFunction, SystemFunction};
use super::groups::Simulation;
use super::guards::{Moment, StateTest};
use super::names::{SystemKey, SystemLabel};
use super::origin::Origin;
use super::points::QueueId;
use super::rate::{AnyRate, Rate};
use super::signature::Signature;
use super::states::StateValue;
use crate::error::Error;
use crate::query::{Description, Filter, IncludeSystems};
use crate::util::short_name;
use crate::world::World;

/// A group of systems, named by a unit struct. Add it like a system, and then add its members.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(Group)]
/// struct Thinking;
///
/// fn plan() {}
/// fn act() {}
///
/// let mut world = World::new();
/// world.add_system(Thinking.rate(VariableRate::new(0.5)))?;
/// world.add_system(act.in_group(Thinking).after(plan))?;
/// world.add_system(plan.in_group(Thinking))?;
/// let members = world.system_info(Thinking)?.members;
/// assert_eq!(world.system_info(members[0])?.name, "plan");
/// # Ok::<(), Error>(())
/// ```
pub trait Group: 'static {}

type MakeBody =
    Box<dyn FnOnce(&str, &mut World, &mut Access) -> Result<Box<dyn Body + Send>, Error> + Send>;

pub(super) enum ConfigKind {
    Code(MakeBody),
    Group,
    Playback(fn(&mut World) -> QueueId),
}

/// Where a system goes among its siblings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Placement {
    pub is_first: bool,
    pub is_last: bool,
    /// Among systems that no constraint orders, a lower rank runs first. Equal ranks run as they
    /// were added.
    pub rank: i8,
    pub before: Vec<SystemKey>,
    pub after: Vec<SystemKey>,
}

/// A system with its options. The methods of [`SystemOptions`] make and extend it.
#[must_use = "add it to a world with `add_system`"]
pub struct SystemConfig {
    pub(super) name: &'static str,
    pub(super) type_id: TypeId,
    pub(super) origin: Origin,
    pub(super) kind: ConfigKind,
    /// `None` for a system that is updated by hand.
    pub(super) group: Option<SystemKey>,
    pub(super) placement: Placement,
    pub(super) creation: Placement,
    pub(super) is_enabled: bool,
    pub(super) requirements: Vec<fn() -> Result<Description, Error>>,
    pub(super) needs_a_match: bool,
    pub(super) is_left_out: bool,
    pub(super) rate: Option<Box<dyn AnyRate>>,
    pub(super) states: Vec<StateTest>,
    pub(super) conditions: Vec<SystemConfig>,
    pub(super) runner: Option<fn(&mut World, usize)>,
}

impl SystemConfig {
    pub(super) fn default_group() -> SystemKey {
        SystemKey::of::<Simulation>()
    }

    pub(super) fn new<T: 'static>(kind: ConfigKind) -> Self {
        Self {
            name: short_name::<T>(),
            type_id: TypeId::of::<T>(),
            origin: Origin::of::<T>(),
            kind,
            group: Some(Self::default_group()),
            placement: Placement::default(),
            creation: Placement::default(),
            is_enabled: true,
            requirements: Vec::new(),
            needs_a_match: false,
            is_left_out: false,
            rate: None,
            states: Vec::new(),
            conditions: Vec::new(),
            runner: None,
        }
    }

    fn code<T: 'static>(code: impl SystemCode + Send + 'static, signature: &'static str) -> Self {
        let mut config = Self::new::<T>(ConfigKind::Code(Box::new(|name, world, access| {
            Ok(Box::new(Checked::new(code, name, world, access)?))
        })));
        config.origin.signature = signature;
        config
    }

    pub(crate) fn playback<P: 'static>(queue: fn(&mut World) -> QueueId) -> Self {
        Self::new::<P>(ConfigKind::Playback(queue))
    }

    pub(super) fn ranked(mut self, rank: i8) -> Self {
        self.placement.rank = rank;
        self
    }
}

impl fmt::Debug for SystemConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SystemConfig({})", self.name)
    }
}

macro_rules! options {
    ($($(#[$doc:meta])* fn $name:ident[$($generics:tt)*]($($arg:ident: $type:ty)?) => |$config:ident| $change:expr;)*) => {$(
        $(#[$doc])*
        fn $name<$($generics)*>(self, $($arg: $type)?) -> SystemConfig
        where
            Self: IntoSystem<Marker>,
        {
            let mut $config = self.into_config();
            $change;
            $config
        }
    )*};
}

/// What can be added to a world: a function, a [`System`], a [`Group`], or one of those with options.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "a system is a `Send + 'static` function whose parameters are all `SystemParam`s, such \
            as `Query<&mut T>`, `Commands` or `Time`, and that returns `()` or `Result`",
    note = "a closure must not change what it captures: keep its state in a `Local`",
    note = "a unit struct names a group if it has `#[derive(Group)]`",
    note = "a tuple of systems is added with `systems_in` or `add_systems_in`"
)]
pub trait IntoSystem<Marker>: Signature<Marker> + Sized {
    /// The system with its options so far.
    fn into_config(self) -> SystemConfig;
}

impl<M, S: Signature<M>> SystemOptions<M> for S {}

/// Says where and when a system runs, as in `steer.after(plan)`.
// This is separate from `IntoSystem` so that a function with a wrong parameter still has these
// methods, and the compiler's error names the parameter.
pub trait SystemOptions<Marker>: Signature<Marker> + Sized {
    options! {
        /// Puts it into a group that was added earlier, in place of [`Simulation`](crate::groups::Simulation).
        fn in_group[M](group: impl SystemLabel<M>) => |config| config.group = Some(group.system_key());
        /// Puts it into no group, for [`World::update_system`] to run.
        fn manual[]() => |config| config.group = None;
        /// Runs it before a sibling.
        fn before[M](sibling: impl SystemLabel<M>) => |config| config.placement.before.push(sibling.system_key());
        /// Runs it after a sibling.
        fn after[M](sibling: impl SystemLabel<M>) => |config| config.placement.after.push(sibling.system_key());
        /// Runs it before all siblings that are not first too.
        fn first[]() => |config| config.placement.is_first = true;
        /// Runs it after all siblings that are not last too.
        fn last[]() => |config| config.placement.is_last = true;
        /// Runs it after the siblings that are added later too, unless a constraint says otherwise.
        fn trailing[]() => |config| config.placement.rank = 1;
        /// Creates it before another system of any group, if neither has been created yet.
        fn create_before[M](other: impl SystemLabel<M>) => |config| config.creation.before.push(other.system_key());
        /// Creates it after another system of any group, if neither has been created yet.
        fn create_after[M](other: impl SystemLabel<M>) => |config| config.creation.after.push(other.system_key());
        /// Adds it switched off. See [`World::set_system_enabled`].
        fn disabled[]() => |config| config.is_enabled = false;
        /// Makes it, or a group with its members, no part of the simulation: for drawing and sound.
        /// Snapshots and the hash leave it out, [`World::replay`] skips it, and it sees a restore as a
        /// change to everything. It may write only what is left out too, and make no structural change.
        fn left_out[]() => |config| config.is_left_out = true;
        /// Names it in messages, traces and saves, in place of its function or type.
        fn named[](name: &'static str) => |config| config.name = name;
        /// Updates it only while some entity passes `F` by its archetype, as in
        /// `require::<With<Player>>()`. All requirements must be met; use [`Or`](crate::Or) for any.
        fn require[F: Filter]() => |config| config.requirements.push(Description::of::<(), (F, IncludeSystems)>);
        /// Updates it only while one of its queries matches an entity by its archetype. A
        /// [`require`](Self::require) overrides this.
        fn only_when_matched[]() => |config| config.needs_a_match = true;
        /// Skips it, or a group with its members, at each turn at which a condition is false. The
        /// condition is a [`Timer`](crate::Timer), or a function of read-only parameters that returns
        /// `bool`. Of several, all are run and all must be true. A skipped system does not stop.
        ///
        /// ```
        /// # use dotwork_ecs::*;
        /// # #[derive(Component)] struct Enemy;
        /// fn too_few(enemies: Query<(), With<Enemy>>) -> bool {
        ///     enemies.count() < 3
        /// }
        ///
        /// fn reinforce(mut commands: Commands) {
        ///     commands.spawn(Enemy);
        /// }
        ///
        /// let mut world = World::new();
        /// world.add_system(reinforce.run_if(too_few).run_if(Timer::repeating(0.5)))?;
        /// (0..4).for_each(|_| world.update(0.25));
        /// assert_eq!(world.entity_count(), 2);
        /// (0..40).for_each(|_| world.update(0.25));
        /// assert_eq!(world.entity_count(), 3);
        /// # Ok::<(), Error>(())
        /// ```
        fn run_if[M](condition: impl Condition<M>) => |config| config.conditions.push(condition.into_condition());
        /// Updates it only while a [state](World::add_state) has this value, and stops it when that is
        /// left. Of several values of one state any will do, and each state that is named must agree.
        fn in_state[S: StateValue](value: S) => |config| config.states.push(StateTest::new(Moment::While, value));
        /// Runs it each time that a [state](World::add_state) enters this value, in place of in a group.
        /// Its plain [`Commands`](crate::Commands) are played as soon as it returns.
        fn on_enter[S: StateValue](value: S) => |config| config.states.push(StateTest::new(Moment::Enter, value));
        /// Runs it each time that a state leaves this value. It is otherwise like [`on_enter`](Self::on_enter).
        fn on_exit[S: StateValue](value: S) => |config| config.states.push(StateTest::new(Moment::Exit, value));
        /// Has a rate decide how often it runs in each update, in place of once.
        /// Plain [`Commands`](crate::Commands) are then played after each run.
        fn rate[](rate: impl Rate) => |config| config.rate = Some(Box::new(rate));
    }
}

impl IntoSystem<()> for SystemConfig {
    fn into_config(self) -> SystemConfig {
        self
    }
}

impl<G: Group> IntoSystem<(G,)> for G {
    fn into_config(self) -> SystemConfig {
        SystemConfig::new::<G>(ConfigKind::Group)
    }
}

impl<S: System> IntoSystem<[S; 1]> for S {
    fn into_config(self) -> SystemConfig {
        SystemConfig::code::<S>(OfStruct(self), type_name::<S::Params>())
    }
}

impl<M: 'static, F: SystemFunction<M> + SharedFunction<M> + Send + 'static> IntoSystem<fn(M)>
    for F
{
    fn into_config(self) -> SystemConfig {
        SystemConfig::code::<F>(OfFunction(self, PhantomData), type_name::<M>())
    }
}
