//! Changing a state: its exit systems, the entities that go with it, and its enter systems.
//!
//! Each state adds these to the start of `Simulation`, after `BeginSimulation`. The commands that
//! waited for that point have then been played, so the entities that they spawn go with the others.
//!
//! ```text
//! StateChange<S>       runs its members only when there is a change to make
//!   OnExit<S>          the exit systems
//!   switch_state<S>    destroys the entities of the old value, and stores the new one
//!   OnEnter<S>         the enter systems
//! ```

use std::any::TypeId;
use std::marker::PhantomData;

use dotwork_describe::Entity;

use super::config::{Group, IntoSystem, SystemConfig, SystemOptions};
use super::guards::Moment;
use super::names::{SystemKey, SystemLabel};
use super::param_set::ParamSet;
use super::states::{CurrentState, DespawnOnExit, NextState, StateValue};
use super::table::Node;
use crate::error::{Error, Result};
use crate::query::{IncludeDisabled, Query};
use crate::world::World;

struct StateChange<S>(PhantomData<S>);
pub(super) struct OnExit<S>(PhantomData<S>);
pub(super) struct OnEnter<S>(PhantomData<S>);

impl<S: 'static> Group for StateChange<S> {}
impl<S: 'static> Group for OnExit<S> {}
impl<S: 'static> Group for OnEnter<S> {}

/// A group whose members `runner` updates.
fn run_by(group: impl Group, runner: fn(&mut World, usize)) -> SystemConfig {
    let mut config = group.into_config();
    config.runner = Some(runner);
    config
}

impl World {
    pub(super) fn add_transitions<S: StateValue>(&mut self) -> Result<(), Error> {
        // It has the rank of `BeginSimulation`, which was added earlier and so runs before it.
        let change = run_by(StateChange::<S>(PhantomData), change_if_due::<S>).first().ranked(-3);
        let change = self.add_system(change)?;
        let exit = run_by(OnExit::<S>(PhantomData), run_and_play);
        let enter = run_by(OnEnter::<S>(PhantomData), run_and_play);
        // The queues are made now, so that worlds with the same systems number their queues alike.
        for group in [&exit, &enter] {
            self.queues.of_ticks(group.type_id, group.name);
        }
        self.add_systems_in(change, (exit, switch_state::<S>, enter))
    }

    /// How many times a value of the state has been entered, if the world has the state.
    fn entries<S: StateValue>(&self) -> Option<u64> {
        self.borrow_resource::<CurrentState<S>>().ok().map(|current| current.entries)
    }

    /// Updates a member of a state's group. It is stopped afterwards, since it has no next turn.
    fn run_once(&mut self, system: SystemKey) {
        if let Some(index) = self.systems.find(self.id, system) {
            self.update_node(index);
            self.stop(index);
        }
    }
}

fn change_if_due<S: StateValue>(world: &mut World, _: usize) {
    let Some(entries) = world.entries::<S>() else { return };
    let (is_first_due, is_change_due) = match world.borrow_resource::<NextState<S>>() {
        Ok(next) => (entries == 0, next.0.is_some()),
        Err(_) => (false, is_behind_simulation::<S>(world)),
    };
    // The first value is entered even if another has been asked for, so that its entities go.
    for _ in 0..u8::from(is_first_due) + u8::from(is_change_due) {
        change::<S>(world);
    }
}

fn is_behind_simulation<S: StateValue>(world: &World) -> bool {
    let own = world.borrow_resource::<CurrentState<S>>().ok();
    own.zip(world.simulation_state::<S>()).is_some_and(|(own, followed)| {
        followed.entries > 0 && (followed.entries != own.entries || followed.value != own.value)
    })
}

fn change<S: StateValue>(world: &mut World) {
    world.create_or_report();
    let has_entered = world.entries::<S>().is_some_and(|entries| entries > 0);
    if has_entered {
        world.run_once(SystemKey::of::<OnExit<S>>());
    }
    world.run_once(switch_state::<S>.system_key());
    stop_systems_of_old_value::<S>(world);
    world.run_once(SystemKey::of::<OnEnter<S>>());
}

/// A system that runs in both the old and the new value goes on, unless the two are the same.
fn stop_systems_of_old_value<S: StateValue>(world: &mut World) {
    let current = world.borrow_resource::<CurrentState<S>>();
    let is_restart = current.is_ok_and(|it| it.previous.as_ref() == Some(&it.value));
    let must_stop = |node: &Node| {
        let tests = node.guards.iter().flat_map(|guards| &guards.states);
        let is_own = (TypeId::of::<S>(), Moment::While);
        let mut tests = tests.filter(|test| (test.state, test.moment) == is_own).peekable();
        let is_skipped = node.is_left_out && world.is_replaying();
        tests.peek().is_some() && !is_skipped && (is_restart || !tests.any(|it| (it.holds)(world)))
    };
    let stopped = world.systems.iter().filter(|(_, node)| must_stop(node)).map(|(index, _)| index);
    Vec::from_iter(stopped).into_iter().for_each(|index| world.stop(index));
}

/// Updates each member of a group, and plays its plain commands before the next one runs.
fn run_and_play(world: &mut World, group: usize) {
    let node = world.systems.node(group);
    let queue = world.queues.of_ticks(node.type_id, node.name);
    let outer_queue = world.queues.end_of_tick.replace(queue);
    world.finally(
        |world| {
            for &member in world.order_of(group).iter() {
                // Commands are played after a panic too, or they would wait for the next change.
                world.finally(
                    |world| {
                        if world.systems.get(member).is_some_and(|it| it.parent == Some(group)) {
                            world.then_complete_jobs(|world| world.update_node(member));
                        }
                    },
                    |world| world.end_tick(group, queue),
                );
            }
        },
        |world| world.queues.end_of_tick = outer_queue,
    );
}

/// The entities that go with a value of `S`. As a parameter, it also lets saves find the component.
type Scoped<'w, S> = Query<'w, (Entity, &'static DespawnOnExit<S>), IncludeDisabled>;

fn switch_state<S: StateValue>(mut parameters: ParamSet<(Scoped<'_, S>, &mut World)>) -> Result {
    let world = parameters.p1()?;
    let CurrentState { value: old, entries, .. } = world.resource::<CurrentState<S>>()?.clone();
    let new = match world.resource::<NextState<S>>().ok() {
        Some(_) if entries == 0 => Some((old.clone(), 1)),
        Some(next) => next.0.clone().map(|value| (value, entries.saturating_add(1))),
        None => world.simulation_state::<S>().map(|it| (it.value.clone(), it.entries)),
    };
    let Some((value, new_entries)) = new else { return Ok(()) };
    if entries > 0 {
        let scoped = parameters.p0()?;
        let leaving = scoped.iter().filter(|(_, scope)| scope.0 == old).map(|(entity, _)| entity);
        let mut leaving = Vec::from_iter(leaving);
        drop(scoped);
        let world = parameters.p1()?;
        world.resource_mut::<NextState<S>>().into_iter().for_each(|next| next.0 = None);
        world.add_dependents(&mut leaving);
        world.despawn_all(leaving)?;
        // Observers that run only in the old value hear of those entities too.
        world.run_observers();
    }
    let previous = (entries > 0).then_some(old);
    let world = parameters.p1()?;
    *world.resource_mut()? = CurrentState { value, previous, entries: new_entries };
    world.refresh_listeners();
    Ok(())
}
