//! A world's time.

use dotwork_describe::Describe;

use super::World;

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
}

impl Time {
    /// The time `elapsed`, which is `delta` seconds after the update before. Its tick is 0.
    pub const fn new(elapsed: f64, delta: f64) -> Self {
        Self { elapsed, delta, tick: 0 }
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
        self.elapsed.is_finite() && self.delta.is_finite()
    }

    /// Seconds since the world began, this update included. Inside a group with a rate, it leaves
    /// out the time for which that group was switched off.
    #[inline]
    pub const fn elapsed(self) -> f64 {
        self.elapsed
    }

    /// Seconds since the update before.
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

    pub fn advance(&mut self, seconds: f64) {
        let delta = seconds.min(self.max_delta);
        self.now =
            Time { elapsed: self.now.elapsed + delta, delta, tick: self.now.tick.wrapping_add(1) };
    }
}

impl World {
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

    /// The most seconds that one update adds.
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
