//! Counting down seconds.

use dotwork_describe::Describe;

use super::time::{TOLERANCE, Time};

/// Counts down, once or again and again. It is plain data for a component, a resource or a
/// [`Local`](crate::Local), and it is also a [run condition](crate::SystemOptions::run_if).
///
/// The default has finished, so it suits a cooldown that is ready at first.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(Component)]
/// struct Hen { laying: Timer, eggs: u32 }
///
/// fn lay(time: Time, mut hens: Query<&mut Hen>) {
///     hens.schedule_parallel(move |hen| hen.eggs += hen.laying.tick(time));
/// }
///
/// let mut world = World::new();
/// let hen = world.spawn(Hen { laying: Timer::repeating(0.1), eggs: 0 });
/// world.add_system(lay)?;
/// world.update(0.25);
/// world.update(0.05);
/// assert_eq!(world.get::<Hen>(hen)?.eggs, 3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub struct Timer {
    duration: f64,
    /// The seconds since it started or last expired. Rounding can leave it just below zero.
    elapsed: f64,
    is_repeating: bool,
    is_finished: bool,
}

impl Timer {
    /// A timer that expires once, after this many seconds.
    ///
    /// # Panics
    /// If `seconds` is negative or not a number.
    #[track_caller]
    pub fn once(seconds: f64) -> Self {
        assert!(seconds >= 0.0, "a timer cannot last {seconds} seconds");
        Self { duration: seconds, elapsed: 0.0, is_repeating: false, is_finished: false }
    }

    /// A timer that expires each time that this many seconds have passed.
    ///
    /// # Panics
    /// Unless `seconds` is above zero.
    #[track_caller]
    pub fn repeating(seconds: f64) -> Self {
        assert!(seconds > 0.0, "a timer cannot repeat every {seconds} seconds");
        Self { is_repeating: true, ..Self::once(seconds) }
    }

    /// Adds the delta of `time`, and says how many times the timer expired in it. A repeating timer
    /// keeps what is left over, so it does not drift.
    #[inline]
    pub fn tick(&mut self, time: Time) -> u32 {
        if self.is_finished {
            return 0;
        }
        self.elapsed += time.exact_delta();
        if self.elapsed + TOLERANCE < self.duration {
            0
        } else if self.is_repeating {
            let expiries = ((self.elapsed + TOLERANCE) / self.duration).floor();
            self.elapsed -= expiries * self.duration;
            expiries as u32
        } else {
            (self.elapsed, self.is_finished) = (self.duration, true);
            1
        }
    }

    /// Whether it has expired and will not again. A repeating timer never finishes.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// The seconds from its start to an expiry.
    #[inline]
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// The seconds until it next expires. They are 0 once it has finished.
    #[inline]
    pub fn remaining(&self) -> f64 {
        (self.duration - self.elapsed.max(0.0)).max(0.0)
    }

    /// How much of its duration has passed, from 0 to 1.
    #[inline]
    pub fn fraction(&self) -> f32 {
        if self.duration > 0.0 {
            (self.elapsed / self.duration).clamp(0.0, 1.0) as f32
        } else {
            1.0
        }
    }

    /// Starts it again, with its whole duration to go.
    #[inline]
    pub fn reset(&mut self) {
        (self.elapsed, self.is_finished) = (0.0, false);
    }
}

impl Default for Timer {
    fn default() -> Self {
        Self { is_finished: true, ..Self::once(0.0) }
    }
}
