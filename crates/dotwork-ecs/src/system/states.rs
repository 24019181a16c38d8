//! States: the value of a game's own enum that says which part of the game is running.
//!
//! A state is two ordinary resources, so snapshots, saves and the hash need no code for it, and a
//! restore runs nothing. The module `transitions` changes it.

use std::any::TypeId;
use std::ops::Deref;

use dotwork_describe::{Describe, Entity, Value};
use dotwork_macros::Component;

use super::guards::{Moment, StateTest};
use super::names::SystemKey;
use super::transitions::{OnEnter, OnExit};
use crate::component::{LinkedGroup, Relationship};
use crate::error::Error;
use crate::util::{HashSet, short_name};
use crate::world::{Captured, World};

/// What can be a state: any type that is `Describe`, `Clone` and `PartialEq`. It is usually an enum.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a state",
    note = "add `#[derive(Describe, Clone, PartialEq)]` to it"
)]
pub trait StateValue: Captured + PartialEq + Sync {}

#[diagnostic::do_not_recommend]
impl<S: Captured + PartialEq + Sync> StateValue for S {}

/// The resource that holds the state of the type `S`. It dereferences to the value. To change it, use
/// [`NextState`].
#[derive(Describe, Clone, Debug)]
pub struct CurrentState<S: StateValue> {
    pub(super) value: S,
    pub(super) previous: Option<S>,
    /// How many times a value has been entered. It is 0 until the first update.
    pub(super) entries: u64,
}

impl<S: StateValue> CurrentState<S> {
    /// The value. An exit system still sees the one that is being left.
    pub fn get(&self) -> &S {
        &self.value
    }

    /// The value before the last change, if there has been one.
    pub fn previous(&self) -> Option<&S> {
        self.previous.as_ref()
    }
}

impl<S: StateValue> Deref for CurrentState<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.value
    }
}

/// The resource through which a system asks for another value of the state `S`.
#[derive(Describe, Clone, Debug)]
pub struct NextState<S: StateValue>(pub(super) Option<S>);

impl<S: StateValue> NextState<S> {
    /// Asks for a change at the next start of [`Simulation`](crate::groups::Simulation), in place of
    /// any earlier request. Asking for the current value leaves it and enters it again.
    pub fn set(&mut self, value: S) {
        self.0 = Some(value);
    }

    /// The value that has been asked for. An exit system sees the one that comes next.
    pub fn get(&self) -> Option<&S> {
        self.0.as_ref()
    }
}

/// Has an entity destroyed when its world leaves this value of a state, after the exit systems.
///
/// Its [`LinkedGroup`](crate::LinkedGroup) and its children go with it. A disabled entity goes too. A
/// prefab stays, and passes the component on to its instances.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct DespawnOnExit<S: StateValue>(pub S);

impl StateTest {
    pub(super) fn new<S: StateValue>(moment: Moment, value: S) -> Self {
        let text = Value::of(&value).map(|value| value.to_string().replace('"', ""));
        let wanted = value.clone();
        Self {
            moment,
            state: TypeId::of::<S>(),
            state_name: short_name::<S>(),
            value: text.unwrap_or_else(|_| "a certain value".into()),
            holds: Box::new(move |world| {
                let current = world.borrow_resource::<CurrentState<S>>();
                current.is_ok_and(|current| current.entries > 0 && current.value == value)
            }),
            has_value: Box::new(move |world| {
                world.borrow_resource::<CurrentState<S>>().is_ok_and(|it| it.value == wanted)
            }),
            group: match moment {
                Moment::Exit => SystemKey::of::<OnExit<S>>(),
                Moment::Enter | Moment::While => SystemKey::of::<OnEnter<S>>(),
            },
        }
    }
}

impl World {
    /// Adds a state, with the resources [`CurrentState`] and [`NextState`]. The next update enters
    /// `initial`. A world can have one state of each type.
    ///
    /// ```
    /// # use dotwork_describe::Describe;
    /// # use dotwork_ecs::*;
    /// #[derive(Describe, Clone, PartialEq)]
    /// enum Screen { Menu, Playing }
    ///
    /// fn show_menu(mut commands: Commands) {
    ///     commands.spawn(DespawnOnExit(Screen::Menu));
    /// }
    ///
    /// fn start(mut next: ResMut<NextState<Screen>>) {
    ///     next.set(Screen::Playing);
    /// }
    ///
    /// let mut world = World::new();
    /// world.add_state(Screen::Menu)?;
    /// world.add_system(show_menu.on_enter(Screen::Menu))?;
    /// world.add_system(start.in_state(Screen::Menu))?;
    /// world.update(0.1);
    /// assert_eq!(world.entity_count(), 1);
    /// world.update(0.1);
    /// assert!(*world.resource::<CurrentState<Screen>>()?.get() == Screen::Playing);
    /// assert_eq!(world.entity_count(), 0);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If the world has a state of this type already.
    pub fn add_state<S: StateValue>(&mut self, initial: S) -> Result<(), Error> {
        self.insert_state(initial)?;
        self.insert_resource(NextState::<S>(None));
        Ok(())
    }

    /// Adds a state that follows the one of the [lent simulation](Self::with_simulation).
    ///
    /// In each update, this world changes to the value that the simulation has then, with enter and
    /// exit systems of its own. So it sees the outcome of a rollback or a load as one change, or as
    /// none. It has no [`NextState`].
    ///
    /// # Errors
    /// If no simulation with this state is lent, or this world has the state already.
    pub fn follow_state<S: StateValue>(&mut self) -> Result<(), Error> {
        let initial = self.simulation_state::<S>().ok_or_else(|| {
            let reason = format!(
                "cannot follow the state `{}`: no simulation that has it is lent to this world; add \
                 it there first, and call this inside `World::with_simulation`",
                short_name::<S>()
            );
            Error::Refused { reason }
        })?;
        self.insert_state(initial.value.clone())
    }

    /// Has each entity that [`DespawnOnExit`] destroys take its sources of the relationship `R` with it,
    /// and theirs in turn. The plugin of transforms does this for children.
    pub fn despawn_sources_on_exit<R: Relationship>(&mut self) {
        self.systems.scope_links.push(|world, target, out| out.extend(world.sources::<R>(target)));
    }

    /// Adds to a list all that goes with its entities when their state is left.
    pub(super) fn add_dependents(&self, leaving: &mut Vec<Entity>) {
        let (mut known, mut found) = (HashSet::default(), Vec::new());
        let mut next = 0;
        while let Some(&entity) = leaving.get(next) {
            let members = self.try_get::<LinkedGroup>(entity).into_iter().flatten();
            found.extend(members.map(|member| member.0).filter(|&member| self.contains(member)));
            self.systems.scope_links.iter().for_each(|find| find(self, entity, &mut found));
            // One of the first entities may be listed again, which does no harm.
            leaving.extend(found.drain(..).filter(|&other| other != entity && known.insert(other)));
            next += 1;
        }
    }

    pub(super) fn simulation_state<S: StateValue>(&self) -> Option<&CurrentState<S>> {
        self.systems.simulation.as_ref()?.resource().ok()
    }

    fn insert_state<S: StateValue>(&mut self, value: S) -> Result<(), Error> {
        self.install_groups();
        if self.systems.find(self.id, SystemKey::of::<OnEnter<S>>()).is_some() {
            let reason = format!(
                "the world has the state `{}` already; to change its value, use `NextState::set`",
                short_name::<S>()
            );
            return Err(Error::Refused { reason });
        }
        self.add_transitions::<S>()?;
        self.insert_resource(CurrentState { value, previous: None, entries: 0 });
        Ok(())
    }
}
