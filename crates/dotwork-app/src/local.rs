//! The local world, which holds what differs between the machines that run one simulation.
//!
//! Its code always runs through [`RunningApp::in_local`], which lends it the simulation.

use dotwork_ecs::parts::{Signature, SystemFunction, SystemLabel, SystemList};
use dotwork_ecs::{Failure, IntoSystem, Plugin, Result, StateValue, World};

use crate::builder::{App, task};
use crate::reports::checked;
use crate::requests::Requests;
use crate::running::RunningApp;
use crate::stage::Stage;

/// The local world holds what differs between players, such as a camera, a HUD or sounds. It is
/// updated once for each frame that is shown, after the simulation. It is in no snapshot, save or hash.
impl App {
    /// Adds a system or a group to the local world. The system reads the simulation through a
    /// `Sim` parameter.
    #[expect(clippy::implied_bounds_in_impls, reason = "`Signature` makes errors name their cause")]
    pub fn local_system<M>(self, system: impl Signature<M> + IntoSystem<M>) -> Self {
        self.change_local(|local| Ok(local.add_system(system).map(drop)?))
    }

    /// Adds an observer to the local world. See [`World::add_observer`].
    #[expect(clippy::implied_bounds_in_impls, reason = "`Signature` makes errors name their cause")]
    pub fn local_observer<M>(self, system: impl Signature<M> + IntoSystem<M>) -> Self {
        self.change_local(|local| Ok(local.add_observer(system).map(drop)?))
    }

    /// Adds a tuple of systems to a group of the local world, in order.
    #[expect(clippy::implied_bounds_in_impls, reason = "`Signature` makes errors name their cause")]
    pub fn local_systems_in<G, M>(
        self,
        group: impl SystemLabel<G>,
        systems: impl Signature<M> + SystemList<M>,
    ) -> Self {
        self.change_local(|local| Ok(local.add_systems_in(group, systems)?))
    }

    /// Adds a state that only the local world has, such as which of this player's menus is open.
    pub fn local_state<S: StateValue>(self, initial: S) -> Self {
        self.change_local(|local| Ok(local.add_state(initial)?))
    }

    /// Adds a plugin of the local world: a function that takes it and returns a `Result`.
    pub fn local_plugin(self, plugin: impl Plugin) -> Self {
        self.change_local(|local| local.add_plugin(plugin))
    }

    /// Stores a resource in the local world, in place of any of its type.
    pub fn local_resource<T: Send + 'static>(mut self, value: T) -> Self {
        self.app.local.insert_left_out_resource(value);
        self
    }

    /// Runs a system function once in the local world, when the simulation is ready for its first
    /// frame. A restart does not run it again. Several run in the order that they were added.
    pub fn local_setup<M>(
        mut self,
        system: impl Signature<fn(M)> + SystemFunction<M> + 'static,
    ) -> Self {
        self.app.local_setup.push(task(system));
        self
    }

    fn change_local(self, change: impl FnOnce(&mut World) -> Result) -> Self {
        self.change(|app| app.local.with_simulation(&mut app.world, change))
    }
}

impl RunningApp {
    /// The local world.
    pub fn local(&self) -> &World {
        &self.local
    }

    /// The local world, to query or change between frames.
    pub fn local_mut(&mut self) -> &mut World {
        &mut self.local
    }

    /// The simulation's world and the local world, in that order.
    pub fn worlds_mut(&mut self) -> (&mut World, &mut World) {
        (&mut self.world, &mut self.local)
    }

    /// Runs `work` on the local world, and lends it the simulation meanwhile. So `work` can add and
    /// run systems that have a `Sim` parameter.
    ///
    /// # Errors
    /// If `work` fails or panics, or a system or a command fails in it.
    pub fn in_local(&mut self, work: impl FnOnce(&mut World) -> Result) -> Result {
        checked(&mut self.local, |local| local.with_simulation(&mut self.world, work))
    }

    /// Updates the local world once, and adds `seconds` to its time. This is the second half of a
    /// [`tick`](Self::tick).
    ///
    /// # Errors
    /// If a local system, a command or a hook fails. The app can go on to the next frame.
    pub fn update_local(&mut self, seconds: f64) -> Result {
        self.reach(Stage::BeforeLocalUpdate)?;
        self.local.set_max_delta(seconds.max(self.local.max_delta()));
        let outcome = self.in_local(|local| {
            local.update(seconds);
            Ok(())
        });
        let frame = self.world.time().tick();
        let blame =
            |error| Failure::new(format_args!("in the local world after frame {frame}, {error}"));
        Requests::forget_outcomes(&mut self.local);
        outcome.map_err(blame).and(self.reach(Stage::AfterLocalUpdate))?;
        self.carry_out_requests()
    }

    pub(crate) fn set_up_local(&mut self) -> Result {
        std::mem::take(&mut self.local_setup).into_iter().try_for_each(|task| self.in_local(task))
    }
}
