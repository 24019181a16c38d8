//! A world's time.

use dotwork_describe::Describe;

use super::World;
use super::time_scale::TimeScale;

/// Sums of frame times are off by rounding, which must not delay a tick or a timer by a whole frame.
pub(crate) const TOLERANCE: f64 = 1e-9;

/// The time of one update. As a system's parameter, it is that of the system's group.
///
/// ```
/// # use dotwork_ecs::*;
/// let mut world = World::new();
/// world.update(0.25);
/// world.update(0.125);
/// let time = world.time();
/// assert_eq!((time.tick(), time.elapsed(), time.delta()), (2, 0.375, 0.125));
/// ```
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq)]
pub struct Time {
    elapsed: f64,
    delta: f64,
    tick: u64,
    /// What must be added to `elapsed` and to `delta` to undo pauses and scaling.
    unscaled_offsets: [f64; 2],
    is_paused: bool,
}

impl Time {
    /// The time `elapsed`, which is `delta` seconds after the update before. Its tick is 0.
    pub const fn new(elapsed: f64, delta: f64) -> Self {
        Self { elapsed, delta, tick: 0, unscaled_offsets: [0.0; 2], is_paused: false }
    }

    /// The same time with another [`tick`](Self::tick).
    #[must_use]
    pub const fn with_tick(self, tick: u64) -> Self {
        Self { tick, ..self }
    }

    /// The elapsed time before this update.
    pub(crate) fn start(self) -> f64 {
        self.elapsed - self.delta
    }

    pub(crate) fn earlier_by(self, seconds: f64) -> Self {
        Self { elapsed: self.elapsed - seconds, ..self }
    }

    pub(crate) fn is_finite(self) -> bool {
        let unscaled = self.unscaled();
        [self.elapsed, self.delta, unscaled.elapsed, unscaled.delta].iter().all(|it| it.is_finite())
    }

    #[inline]
    pub(crate) const fn exact_delta(self) -> f64 {
        self.delta
    }

    /// How many times faster than real time this update is, or 1 if it is not faster.
    pub(crate) fn speed_up(self) -> f64 {
        if self.unscaled_offsets[1] < 0.0 { self.delta / self.unscaled().delta } else { 1.0 }
    }

    /// This time as it would be with no [`TimeScale`], for menus and cameras. The ticks of a rate
    /// have only scaled time, so inside one this changes nothing.
    #[inline]
    #[must_use]
    pub const fn unscaled(self) -> Self {
        let [elapsed, delta] = self.unscaled_offsets;
        Self::new(self.elapsed + elapsed, self.delta + delta).with_tick(self.tick)
    }

    /// Whether a [`TimeScale`] has stopped the time in this update.
    #[inline]
    pub const fn is_paused(self) -> bool {
        self.is_paused
    }

    /// Seconds since the world began, this update included. Inside a group with a rate, it leaves
    /// out the time for which that group was switched off.
    #[inline]
    pub const fn elapsed(self) -> f64 {
        self.elapsed
    }

    /// Seconds since the update before. They are 0 during a pause.
    #[inline]
    pub const fn delta(self) -> f32 {
        self.delta as f32
    }

    /// The number of this update of the world or of the rate group, from 1. It suits the tick of
    /// a random stream.
    #[inline]
    pub const fn tick(self) -> u64 {
        self.tick
    }
}

#[derive(Debug)]
pub(crate) struct Clock {
    pub now: Time,
    pub max_delta: f64,
    pub pushed: Vec<Time>,
}

impl Default for Clock {
    fn default() -> Self {
        Self { now: Time::default(), max_delta: 1.0 / 3.0, pushed: Vec::new() }
    }
}

impl Clock {
    pub fn copy_from(&mut self, other: &Self) {
        (self.now, self.max_delta) = (other.now, other.max_delta);
        self.pushed.clone_from(&other.pushed);
    }

    fn advance(&mut self, seconds: f64, factor: f64) {
        let Time { elapsed, tick, unscaled_offsets: [elapsed_offset, _], .. } = self.now;
        let unscaled = seconds.min(self.max_delta);
        let delta = unscaled * factor;
        self.now = Time {
            elapsed: elapsed + delta,
            delta,
            tick: tick.wrapping_add(1),
            unscaled_offsets: [elapsed_offset + (unscaled - delta), unscaled - delta],
            is_paused: factor == 0.0,
        };
    }
}

impl World {
    /// Begins a frame that took `seconds` of real time.
    pub(crate) fn advance_time(&mut self, seconds: f64) {
        let factor = self.borrow_resource::<TimeScale>().map_or(1.0, |scale| scale.factor());
        self.clock.advance(seconds, factor);
    }

    /// The time that systems see now.
    pub fn time(&self) -> Time {
        self.clock.now
    }

    /// Sets the time. The next update counts on from it.
    pub fn set_time(&mut self, time: Time) {
        self.clock.now = time;
    }

    /// Sets the time until the matching [`pop_time`](Self::pop_time).
    pub fn push_time(&mut self, time: Time) {
        self.clock.pushed.push(std::mem::replace(&mut self.clock.now, time));
    }

    /// Goes back to the time before the last push, and gives the one that it leaves. With nothing
    /// pushed, it does nothing.
    pub fn pop_time(&mut self) -> Option<Time> {
        self.clock.pushed.pop().map(|outer| std::mem::replace(&mut self.clock.now, outer))
    }

    /// The most seconds that one update adds, before a [`TimeScale`] multiplies them.
    pub fn max_delta(&self) -> f64 {
        self.clock.max_delta
    }

    /// Caps the seconds that one update adds, so that a stall does not make everything jump. The
    /// cap is 1/3 s at first.
    ///
    /// # Panics
    /// Unless `seconds` is above zero.
    #[track_caller]
    pub fn set_max_delta(&mut self, seconds: f64) {
        assert!(seconds > 0.0, "the cap on a frame's time must be above 0 seconds, not {seconds}");
        self.clock.max_delta = seconds;
    }
}
