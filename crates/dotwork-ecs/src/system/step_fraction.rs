//! How far the time has gone between two fixed steps.

use std::any::Any;

use super::access::Access;
use super::groups::FixedStep;
use super::names::SystemKey;
use super::param::{SystemParam, WorldRef};
use super::rate::FixedRate;
use crate::error::Error;
use crate::world::World;

/// A parameter that tells how much of a step has passed since the last tick of [`FixedStep`]. It is
/// for the systems after that group, to blend between the results of its last two ticks.
///
/// ```
/// # use dotwork_ecs::*;
/// let mut world = World::new();
/// world.set_rate(groups::FixedStep, FixedRate::new(0.1))?;
/// world.update(0.125);
/// world.run(|step: StepFraction| assert_eq!(step.get(), 0.25))?;
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepFraction {
    /// The seconds since the last tick.
    overstep: f64,
    step: f64,
    /// How many seconds the group's clock goes on in one real second.
    speed: f64,
}

impl StepFraction {
    /// The fraction, from 0 to 1. It stays as it is during a pause. It is 1 before the first tick,
    /// and if the group has no [`FixedRate`].
    #[inline]
    pub fn get(self) -> f32 {
        self.after(0.0)
    }

    /// The fraction after this many more real seconds at the present speed, for a picture that is
    /// drawn between two updates.
    #[inline]
    pub fn after(self, seconds: f64) -> f32 {
        ((self.overstep + seconds * self.speed) / self.step).clamp(0.0, 1.0) as f32
    }

    fn of(world: &World) -> Option<Self> {
        let node = world.systems.node(world.systems.find(world.id, SystemKey::of::<FixedStep>())?);
        let rate = (node.rate.as_deref()? as &dyn Any).downcast_ref::<FixedRate>()?;
        let (turn, now) = (node.pacing.last_turn_time()?, world.time());
        let overstep = turn.elapsed() - rate.last_tick()?.elapsed();
        // A group that had no turn in this update is switched off or held back.
        let is_moving = turn.tick() == now.tick() && now.delta() > 0.0;
        let speed = if is_moving { f64::from(now.delta() / now.unscaled().delta()) } else { 0.0 };
        Some(Self { overstep, step: rate.step(), speed }).filter(|it| it.get().is_finite())
    }
}

#[expect(unsafe_code, reason = "borrows the world")]
// SAFETY: it declares a shared borrow of the world, and reaches no component.
unsafe impl SystemParam for StepFraction {
    type ParamState = ();
    type Item<'w> = Self;

    fn init_param(_: &mut World, access: &mut Access) -> Option<()> {
        access.share_world();
        Some(())
    }

    unsafe fn get_param((): &mut (), world: WorldRef<'_>) -> Result<Self, Error> {
        // SAFETY: `init_param` declared a shared borrow of the world.
        let world = unsafe { world.shared() };
        Ok(Self::of(world).unwrap_or(Self { overstep: 1.0, step: 1.0, speed: 0.0 }))
    }
}
