//! Reading one world, the simulation, from the systems of another.
//!
//! [`World::with_simulation`] moves the simulation into the reading world for a while. Before a
//! system with a [`Sim`] parameter runs, its [`SimulationReader`] makes it the simulation's running
//! system too, as one that is left out. All the rules for left-out systems then apply to it there.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::{fmt, mem, panic};

use super::access::Access;
use super::events::{AfterRun, AnyInbox};
use super::param::{SystemParam, WorldRef};
use super::state::StatePart;
use super::summary::AccessSummary;
use crate::error::Error;
use crate::world::{Running, World, WorldId};

const NOT_LENT: &str = "`Sim` reads the simulation from another world, and none is lent to this \
    one; add the system with `App::local_system`, or use it inside `World::with_simulation`";

/// The parameter `P`, taken from the simulation by a system of another world, such as an app's
/// local world. It dereferences to that parameter.
///
/// The simulation sees the system as one that is [left out](crate::SystemOptions::left_out). So `P`
/// may read anything, and may write only left-out components and resources. It cannot hold
/// `Commands`, `&mut World`, `SystemEntity` or `Peer`. Its change filters pass what has changed since
/// this system last ran, and everything after a restore or a load.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Health(u32);
/// #[derive(Component)]
/// struct Bar(u32);
///
/// fn show(health: Sim<Single<&Health>>, mut bar: Single<&mut Bar>) {
///     bar.0 = health.0;
/// }
///
/// let (mut simulation, mut local) = (World::new(), World::new());
/// simulation.spawn(Health(7));
/// local.spawn(Bar(0));
/// local.with_simulation(&mut simulation, |local| local.add_system(show))?;
/// local.with_simulation(&mut simulation, |local| local.update(0.1));
/// assert_eq!(local.singleton::<Bar>()?.0, 7);
/// # Ok::<(), Error>(())
/// ```
pub struct Sim<'w, P: SystemParam>(P::Item<'w>);

impl<'w, P: SystemParam> Sim<'w, P> {
    /// The parameter itself, such as to take a tuple apart or to loop over a query.
    pub fn into_inner(self) -> P::Item<'w> {
        self.0
    }
}

impl<'w, P: SystemParam> Deref for Sim<'w, P> {
    type Target = P::Item<'w>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<P: SystemParam> DerefMut for Sim<'_, P> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<P: SystemParam> fmt::Debug for Sim<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sim").finish_non_exhaustive()
    }
}

/// A world, and how often it has been restored. Versions can be compared only within one epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Epoch {
    world: WorldId,
    restores: u64,
}

impl Epoch {
    fn of(world: &World) -> Self {
        Self { world: world.id, restores: world.systems.restores }
    }
}

#[expect(unsafe_code, reason = "makes a parameter from the lent world")]
// SAFETY: it declares a shared borrow of its own world, which keeps the simulation in place. `P`
// declares what it reaches there, and is checked against the contents of every other `Sim`.
unsafe impl<P: SystemParam> SystemParam for Sim<'_, P> {
    type ParamState = (P::ParamState, Epoch);
    type Item<'w> = Sim<'w, P>;

    fn init_param(world: &mut World, access: &mut Access) -> Option<Self::ParamState> {
        if access.is_in_simulation {
            access.refuse_in_simulation("Sim")?;
        }
        let Some(simulation) = &mut world.systems.simulation else {
            return access.refuse(NOT_LENT);
        };
        access.share_world();
        (access.has_sim, access.is_in_simulation) = (true, true);
        let state = P::init_param(simulation, access);
        access.is_in_simulation = false;
        Some((state?, Epoch::of(simulation)))
    }

    unsafe fn get_param<'w>(
        (state, epoch): &'w mut Self::ParamState,
        world: WorldRef<'w>,
    ) -> Result<Sim<'w, P>, Error> {
        // SAFETY: `init_param` declared a shared borrow of the world.
        let simulation = unsafe { world.shared() }.systems.simulation.as_deref();
        let simulation = simulation.ok_or_else(|| Error::Refused { reason: NOT_LENT.into() })?;
        if *epoch != Epoch::of(simulation) {
            P::visit_param_state(state, &mut |part| {
                if let StatePart::Query(query) | StatePart::FixedQuery(query) = part {
                    query.rebind(simulation);
                }
            });
            *epoch = Epoch::of(simulation);
        }
        // SAFETY: the queries in the state now belong to this simulation. Only `Sim` parameters reach
        // it while its holder is borrowed, and the caller has checked their access against each other.
        unsafe { P::get_param(state, WorldRef::shared_only(simulation)) }.map(Sim)
    }

    fn finish_param((state, _): &mut Self::ParamState, world: &mut World) {
        if let Some(simulation) = &mut world.systems.simulation {
            P::finish_param(state, simulation);
        }
    }

    /// A snapshot of the system's own world holds its locals, and none of the simulation's queries.
    fn visit_param_state((state, _): &mut Self::ParamState, visit: &mut dyn FnMut(StatePart<'_>)) {
        P::visit_param_state(state, &mut |part| {
            if matches!(part, StatePart::Local(_)) {
                visit(part);
            }
        });
    }
}

/// What a system with `Sim` parameters keeps about the simulation, for all of them together.
pub(super) struct SimulationReader {
    summary: AccessSummary,
    shares_bits: bool,
    /// The simulation's version when the system's code last ran.
    last_run: Option<(Epoch, u64)>,
    /// The system's inboxes for the event buffers of a simulation.
    inboxes: Option<(WorldId, Vec<Arc<dyn AnyInbox>>)>,
    /// During an update: what was running in the simulation before it.
    outer: Option<Running>,
    after_run: Vec<AfterRun>,
}

impl SimulationReader {
    /// A reader, if the system has a `Sim` parameter.
    pub fn new(access: &Access, shares_bits: bool) -> Option<Box<Self>> {
        access.has_sim.then(|| {
            Box::new(Self {
                summary: AccessSummary::of(access, true),
                shares_bits,
                last_run: None,
                inboxes: None,
                outer: None,
                after_run: Vec::new(),
            })
        })
    }

    /// Makes the running system of `world` a left-out system of the simulation, until `end`.
    pub fn begin(&mut self, world: &mut World) {
        let Some(simulation) = world.systems.simulation.as_deref_mut() else { return };
        let last_run = self.last_run.filter(|run| run.0 == Epoch::of(simulation));
        let running = Running {
            name: world.running.name,
            since: last_run.map_or(0, |run| run.1),
            shares_bits: self.shares_bits,
            is_left_out: true,
            ..Running::default()
        };
        self.outer = Some(simulation.switch_running(running));
        simulation.jobs.begin_system();
        simulation.refresh_resources(&self.summary.values);
        if self.summary.system.is_some() {
            self.inboxes.take_if(|it| it.0 != simulation.id);
            let (_, inboxes) = self.inboxes.get_or_insert((simulation.id, Vec::new()));
            simulation.fill_buffers_for_guest(&self.summary, inboxes, &mut self.after_run);
        }
    }

    /// Notes that the system's code has run, and so has seen the changes so far.
    pub fn note_run(&mut self, world: &World) {
        // Later writes may be stamped with the present version, so it does not count as seen.
        let simulation = world.systems.simulation.as_deref();
        self.last_run = simulation.map(|it| (Epoch::of(it), it.version - 1));
    }

    pub fn end(&mut self, world: &mut World, was_called: bool) {
        if let Some(simulation) = world.systems.simulation.as_deref_mut()
            && let Some(outer) = self.outer.take()
        {
            simulation.switch_running(outer);
            while let Some(end) = self.after_run.pop() {
                end(simulation, was_called);
            }
        }
    }

    /// The events of buffers do not wait for a system that is stopped.
    pub fn stop(&mut self) {
        self.inboxes = None;
    }
}

impl World {
    /// Lends `simulation` to this world during `work`, so that its systems can take [`Sim`]
    /// parameters. Such a system must be added, and updated or run, while a simulation is lent. It
    /// need not be the same world each time.
    ///
    /// When this returns or panics, the jobs of both worlds have ended.
    ///
    /// # Panics
    /// If `work` or a job does. Also if `work` replaces this world, which takes the simulation with
    /// it.
    pub fn with_simulation<R>(
        &mut self,
        simulation: &mut World,
        work: impl FnOnce(&mut World) -> R,
    ) -> R {
        // It is moved, because a pointer to it could outlive this call in a world that was replaced.
        let mut lent = self.systems.spare_world.take().unwrap_or_default();
        mem::swap(&mut *lent, simulation);
        let outer = self.systems.simulation.replace(lent);
        let result = panic::catch_unwind(panic::AssertUnwindSafe(|| {
            self.finally(
                |world| {
                    world.connect_to_simulation();
                    world.then_complete_jobs(work)
                },
                |world| {
                    let lent = mem::replace(&mut world.systems.simulation, outer);
                    let mut lent = lent.expect("an inner loan puts back the one around it");
                    mem::swap(&mut *lent, simulation);
                    world.systems.spare_world = Some(lent);
                },
            )
        }));
        simulation.then_complete_jobs(|_| result.unwrap_or_else(|it| panic::resume_unwind(it)))
    }

    /// Whether the code that is running belongs to a [left-out](crate::SystemOptions::left_out)
    /// system, which must not change the simulation.
    pub fn is_in_left_out_system(&self) -> bool {
        self.running.is_left_out
    }
}
