//! How often a group runs in a frame.

use std::any::Any;

use dotwork_describe::{AnyValue, Describe};

use crate::world::{Captured, TOLERANCE, Time};

const SHORTEST_STEP: f64 = 0.0001;
const LONGEST_STEP: f64 = 10.0;

/// What a [`Rate`] decides by.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RateContext {
    /// The time outside the group, less the time for which the group was switched off.
    pub time: Time,
    /// The elapsed time at which this update began. A rate that has never ticked counts from here.
    pub start: f64,
    /// The world's cap on the time of a frame, times any [scale](crate::TimeScale) above 1.
    pub max_delta: f64,
    /// How often the group has run in this update so far.
    pub ticks: u32,
}

/// Decides how often a group or system runs in each update, and at what time.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_describe::Describe;
/// #[derive(Describe, Clone)]
/// struct Twice;
///
/// impl Rate for Twice {
///     fn next_tick(&mut self, context: RateContext) -> Option<Time> {
///         (context.ticks < 2).then_some(context.time)
///     }
/// }
///
/// let mut world = World::new();
/// world.add_system((|world: &mut World| _ = world.spawn(())).rate(Twice))?;
/// world.update(0.1);
/// assert_eq!(world.entity_count(), 2);
/// # Ok::<(), Error>(())
/// ```
pub trait Rate: Captured {
    /// The time for one more run, or `None` to end this update. It is asked until it says `None`.
    fn next_tick(&mut self, context: RateContext) -> Option<Time>;
}

/// A [`Rate`] of any type.
pub(crate) trait AnyRate: AnyValue {
    fn next_tick(&mut self, context: RateContext) -> Option<Time>;
    fn boxed_rate(&self) -> Box<dyn AnyRate>;
}

impl<R: Rate> AnyRate for R {
    fn next_tick(&mut self, context: RateContext) -> Option<Time> {
        Rate::next_tick(self, context)
    }

    fn boxed_rate(&self) -> Box<dyn AnyRate> {
        Box::new(self.clone())
    }
}

/// The newest tick of a rate, if it is one of the library's and has ticked.
pub(crate) fn last_tick(rate: &dyn AnyRate) -> Option<Time> {
    let rate: &dyn Any = rate;
    let fixed = rate.downcast_ref::<FixedRate>().and_then(|rate| rate.last);
    fixed.or_else(|| rate.downcast_ref::<VariableRate>()?.last)
}

/// Makes a new rate continue from the last tick of the one that it replaces, if they have the same
/// type.
pub(super) fn carry_progress(old: &dyn AnyRate, new: &mut dyn Any) {
    if (old as &dyn Any).type_id() != (*new).type_id() {
        return;
    }
    if let Some(new) = new.downcast_mut::<FixedRate>() {
        new.last = new.last.or(last_tick(old));
    } else if let Some(new) = new.downcast_mut::<VariableRate>() {
        new.last = new.last.or(last_tick(old));
    }
}

/// Runs first at the start of its first update, and then once for each whole step that has passed.
///
/// So in a new world a first update of one step has two ticks, at 0 and at the step, and `n` such
/// updates `n + 1`.
///
/// In one frame its time advances by at most the world's cap, or one step if that is more. What
/// is left is made up for in later frames.
#[derive(Describe, Clone, Debug, PartialEq)]
pub struct FixedRate {
    step: f64,
    last: Option<Time>,
    /// Its time when this update began.
    frame_start: f64,
}

impl FixedRate {
    /// A rate with this step in seconds, clamped to between 0.0001 and 10.
    ///
    /// # Panics
    /// If it is not a number.
    #[track_caller]
    pub fn new(step: f64) -> Self {
        let mut rate = Self::default();
        rate.set_step(step);
        rate
    }

    /// The step in seconds.
    pub fn step(&self) -> f64 {
        self.step
    }

    /// Changes the step, which then counts from the last tick.
    ///
    /// # Panics
    /// If it is not a number.
    #[track_caller]
    pub fn set_step(&mut self, step: f64) {
        assert!(!step.is_nan(), "a fixed step must be a number");
        self.step = step.clamp(SHORTEST_STEP, LONGEST_STEP);
    }

    pub(super) fn last_tick(&self) -> Option<Time> {
        self.last
    }

    /// The latest time that a tick of this update may have.
    fn limit(&self, context: RateContext) -> f64 {
        context.time.elapsed().min(self.frame_start + context.max_delta.max(self.step))
    }

    /// Skips the remaining ticks of an update. The resulting time has exactly the bits that taking
    /// each tick would give.
    ///
    /// Between two powers of two, every addition of the step after the first rounds the same way.
    /// So three real ticks show the rounded step, and one exact multiplication covers the rest of
    /// that range.
    pub(super) fn skip_due_ticks(&mut self, context: RateContext) {
        while let [Some(first), Some(second), Some(third)] =
            [(); 3].map(|()| Rate::next_tick(self, context))
        {
            let power_of_two = f64::from_bits(first.elapsed().to_bits() & f64::INFINITY.to_bits());
            let stride = third.elapsed() - second.elapsed();
            let room = self.limit(context).min(2.0 * power_of_two) - third.elapsed();
            let count = (room / stride).floor() - 1.0;
            if first.elapsed() > 0.0 && count > 0.0 {
                let time = Time::new(third.elapsed() + count * stride, self.step);
                self.last = Some(time.with_tick(third.tick().wrapping_add(count as u64)));
            }
        }
    }
}

/// Sixty ticks a second.
impl Default for FixedRate {
    fn default() -> Self {
        Self { step: 1.0 / 60.0, last: None, frame_start: 0.0 }
    }
}

impl Rate for FixedRate {
    fn next_tick(&mut self, context: RateContext) -> Option<Time> {
        if context.ticks == 0 {
            // A rate from a damaged save may hold any step, and its update must still end.
            self.step = self.step.clamp(SHORTEST_STEP, LONGEST_STEP);
            self.frame_start = self.last.map_or(context.start, Time::elapsed);
        }
        let (at, tick) = self.last.map_or((context.start, 1), |last| {
            (last.elapsed() + self.step, last.tick().wrapping_add(1))
        });
        let limit = self.limit(context);
        let is_due = self.last.is_none_or(|last| last.elapsed() < at && at <= limit + TOLERANCE);
        is_due.then(|| *self.last.insert(Time::new(at, self.step).with_tick(tick)))
    }
}

/// Runs on its first update, and then whenever an interval has passed, at most once a frame. Its
/// delta is the time since it last ran, less any for which it was switched off.
#[derive(Describe, Clone, Debug, PartialEq)]
pub struct VariableRate {
    interval: f64,
    last: Option<Time>,
}

impl VariableRate {
    /// A rate with this interval in seconds.
    ///
    /// # Panics
    /// If it is not a number.
    #[track_caller]
    pub fn new(interval: f64) -> Self {
        assert!(!interval.is_nan(), "the interval of a rate must be a number");
        Self { interval, last: None }
    }

    /// The interval in seconds.
    pub fn interval(&self) -> f64 {
        self.interval
    }
}

/// An interval of 66 ms.
impl Default for VariableRate {
    fn default() -> Self {
        Self::new(0.066)
    }
}

impl Rate for VariableRate {
    fn next_tick(&mut self, RateContext { time, ticks, .. }: RateContext) -> Option<Time> {
        let (delta, tick) = match self.last {
            Some(last) => (time.elapsed() - last.elapsed(), last.tick().wrapping_add(1)),
            None => (f64::from(time.delta()), 1),
        };
        let is_due = ticks == 0 && (self.last.is_none() || delta + TOLERANCE >= self.interval);
        is_due.then(|| *self.last.insert(Time::new(time.elapsed(), delta).with_tick(tick)))
    }
}
