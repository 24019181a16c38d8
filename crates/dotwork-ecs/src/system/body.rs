//! A system's code together with the state of its parameters, with their types erased.

use std::any::Any;
use std::marker::PhantomData;

use super::access::Access;
use super::conflicts;
use super::events::{AfterRun, Inboxes};
use super::function::SystemFunction;
use super::param::{SystemParam, WorldRef};
use super::simulation::SimulationReader;
use super::state::{Declared, State, StatePart};
use super::summary::AccessSummary;
use crate::error::{Error, Result};
use crate::world::World;

/// A system written as a struct, for when it needs hooks or state that others can reach.
///
/// The hooks run as `create`, then any number of periods of `start`, updates and `stop`, and then
/// `destroy`.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Enemy;
/// #[derive(Default)]
/// struct Census { peak: usize }
///
/// impl System for Census {
///     type Params = Query<'static, (), With<Enemy>>;
///
///     fn create(&mut self, world: &mut World) -> Result {
///         world.spawn(Enemy);
///         Ok(())
///     }
///
///     fn state(&mut self) -> State<'_> {
///         State::of(&mut self.peak)
///     }
///
///     fn update(&mut self, enemies: Params<Self>) -> Result {
///         self.peak = self.peak.max(enemies.count());
///         Ok(())
///     }
/// }
///
/// let mut world = World::new();
/// world.add_system(Census::default())?;
/// world.update(0.1);
/// assert_eq!(world.system_mut::<Census>()?.peak, 1);
/// # Ok::<(), Error>(())
/// ```
#[expect(unused_variables, reason = "the names document the hooks")]
pub trait System: Send + 'static {
    /// A [`SystemParam`], or a tuple of them. Write `'static` for each lifetime.
    type Params: SystemParam;

    /// Runs once for each update of the system's group. An error is reported, and stops nothing.
    fn update(&mut self, params: Params<'_, Self>) -> Result;

    /// What snapshots, saves and the hash hold of the struct. They refuse a system that has fields
    /// and does not say, unless it is [left out](crate::SystemOptions::left_out).
    fn state(&mut self) -> State<'_> {
        if size_of_val(self) == 0 { State::NONE } else { State(Declared::Unknown) }
    }

    /// Runs once, before any other hook. After an error the system is removed.
    fn create(&mut self, world: &mut World) -> Result {
        Ok(())
    }

    /// Runs before the first update, and before the first one after each `stop`. An error is
    /// reported, the update is skipped, and this is tried again at the next one.
    fn start(&mut self, world: &mut World) -> Result {
        Ok(())
    }

    /// Runs when a started system is disabled, lacks a requirement or is about to be destroyed.
    /// An error is reported, and the system stops all the same.
    fn stop(&mut self, world: &mut World) -> Result {
        Ok(())
    }

    /// Runs when the system is removed or its world is dropped.
    fn destroy(&mut self, world: &mut World) {}
}

/// The parameters of the system `S`, for one update.
pub type Params<'w, S> = <<S as System>::Params as SystemParam>::Item<'w>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hook {
    Create,
    Start,
    Stop,
    Destroy,
}

/// The code of a function or of a struct.
pub(super) trait SystemCode {
    type Params: SystemParam;

    fn call(&mut self, params: <Self::Params as SystemParam>::Item<'_>) -> Result;

    fn hook(&mut self, _hook: Hook, _world: &mut World) -> Result {
        Ok(())
    }

    fn as_any(&mut self) -> Option<&mut dyn Any> {
        None
    }

    fn state(&mut self) -> State<'_> {
        State::NONE
    }
}

pub(crate) struct OfFunction<F, M>(pub F, pub PhantomData<fn() -> M>);

impl<M, F: SystemFunction<M>> SystemCode for OfFunction<F, M> {
    type Params = F::FunctionParams;

    #[inline(always)]
    fn call(&mut self, params: <F::FunctionParams as SystemParam>::Item<'_>) -> Result {
        self.0.call_with_params(params)
    }
}

/// A function that its caller keeps, for [`World::run_mut`].
pub(super) struct OfBorrowed<'a, F, M>(pub &'a mut F, pub PhantomData<fn() -> M>);

impl<M, F: SystemFunction<M>> SystemCode for OfBorrowed<'_, F, M> {
    type Params = F::FunctionParams;

    fn call(&mut self, params: <F::FunctionParams as SystemParam>::Item<'_>) -> Result {
        self.0.call_with_params(params)
    }
}

pub(super) struct OfStruct<S>(pub S);

impl<S: System> SystemCode for OfStruct<S> {
    type Params = S::Params;

    #[inline(always)]
    fn call(&mut self, params: Params<'_, S>) -> Result {
        self.0.update(params)
    }

    fn hook(&mut self, hook: Hook, world: &mut World) -> Result {
        match hook {
            Hook::Create => self.0.create(world)?,
            Hook::Start => self.0.start(world)?,
            Hook::Stop => self.0.stop(world)?,
            Hook::Destroy => self.0.destroy(world),
        }
        Ok(())
    }

    fn as_any(&mut self) -> Option<&mut dyn Any> {
        Some(&mut self.0)
    }

    fn state(&mut self) -> State<'_> {
        self.0.state()
    }
}

pub(crate) trait Body {
    fn update(&mut self, world: &mut World) -> Result;
    /// Whether the last update failed before its code was called.
    fn lacked_params(&self) -> bool;
    fn summary(&self) -> &AccessSummary;
    /// Is called after each update, even one that panicked.
    fn finish(&mut self, world: &mut World);
    fn hook(&mut self, hook: Hook, world: &mut World) -> Result;
    fn as_any(&mut self) -> Option<&mut dyn Any>;
    fn visit_state(&mut self, visit: &mut dyn FnMut(StatePart<'_>));
}

/// A system's code, with parameters that are known not to conflict.
pub(crate) struct Checked<C: SystemCode> {
    code: C,
    params: <C::Params as SystemParam>::ParamState,
    /// See [`conflicts::SharedBits`].
    shares_bits: bool,
    lacked_params: bool,
    summary: AccessSummary,
    inboxes: Inboxes,
    /// Empty between updates.
    after_run: Vec<AfterRun>,
    simulation: Option<Box<SimulationReader>>,
}

impl<C: SystemCode> Checked<C> {
    pub fn new(code: C, name: &str, world: &mut World, access: &mut Access) -> Result<Self, Error> {
        let params = C::Params::init_param(world, access);
        let shared_bits = conflicts::check(name, access)?;
        let (summary, inboxes) = (AccessSummary::of(access, false), world.connect_inboxes(access));
        world.connect_to_feeds(&summary);
        Ok(Self {
            code,
            params: params.expect("a parameter that cannot be made records a mistake"),
            shares_bits: shared_bits.in_own_world,
            lacked_params: false,
            summary,
            inboxes,
            after_run: Vec::new(),
            simulation: SimulationReader::new(access, shared_bits.in_simulation),
        })
    }
}

impl<C: SystemCode> Body for Checked<C> {
    #[expect(unsafe_code, reason = "makes the parameters")]
    fn update(&mut self, world: &mut World) -> Result {
        world.running.shares_bits = self.shares_bits;
        world.refresh_resources(&self.summary.values);
        if let Some(system) = self.summary.system {
            world.fill_buffers(system, &mut self.after_run);
        }
        if let Some(reader) = &mut self.simulation {
            reader.begin(world);
        }
        if !self.inboxes.is_empty() {
            self.inboxes.open(world);
        }
        // SAFETY: `new` made the state for this world and found no conflict among the parameters.
        // The world is borrowed exclusively, so nothing but they can use it.
        let params = unsafe { C::Params::get_param(&mut self.params, WorldRef::new(world)) };
        self.lacked_params = params.is_err();
        let result = self.code.call(params?);
        if let Some(reader) = &mut self.simulation {
            reader.note_run(world);
        }
        result
    }

    fn lacked_params(&self) -> bool {
        self.lacked_params
    }

    fn summary(&self) -> &AccessSummary {
        &self.summary
    }

    fn finish(&mut self, world: &mut World) {
        C::Params::finish_param(&mut self.params, world);
        if !self.inboxes.is_empty() {
            self.inboxes.close(world, !self.lacked_params);
        }
        if let Some(reader) = &mut self.simulation {
            reader.end(world, !self.lacked_params);
        }
        while let Some(end) = self.after_run.pop() {
            end(world, !self.lacked_params);
        }
    }

    fn hook(&mut self, hook: Hook, world: &mut World) -> Result {
        if let (Hook::Stop, Some(reader)) = (hook, &mut self.simulation) {
            reader.stop();
        }
        self.code.hook(hook, world)
    }

    fn as_any(&mut self) -> Option<&mut dyn Any> {
        self.code.as_any()
    }

    fn visit_state(&mut self, visit: &mut dyn FnMut(StatePart<'_>)) {
        visit(StatePart::Fields(self.code.state()));
        C::Params::visit_param_state(&mut self.params, visit);
    }
}
