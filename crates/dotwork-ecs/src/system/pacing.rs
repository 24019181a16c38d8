//! What a system or group with a rate keeps between its turns, beside the rate itself.
//!
//! A *turn* is one update by the group around it, in which the rate may give any number of ticks.
//! A rate gets no turn while it, or a group around it, is switched off or lacks a requirement.

use dotwork_describe::Describe;

use super::tick_events::Unread;
use crate::world::Time;

/// Snapshots and saves hold this. The state hash does not, since input need not be alike on peers.
#[derive(Describe, Clone, Debug, Default)]
pub(crate) struct Pacing {
    /// The enclosing group's time at the last turn.
    last_turn: Option<Time>,
    /// The seconds that passed in the enclosing group while the rate had no turn.
    lag: f64,
    pub unread: Unread,
}

impl Pacing {
    /// The time that the rate was shown at its last turn.
    pub fn last_turn_time(&self) -> Option<Time> {
        self.last_turn.map(|outer| outer.earlier_by(self.lag))
    }

    /// Begins a turn, and gives the time to show to the rate: `outer`, less all pauses so far.
    ///
    /// `last_tick` is the rate's newest tick, if that is known.
    pub fn begin_turn(&mut self, outer: Time, was_running: bool, last_tick: Option<Time>) -> Time {
        match self.last_turn.replace(outer) {
            Some(last) => {
                let has_missed_turns = !was_running || outer.tick() > last.tick().saturating_add(1);
                // `World::set_time` can turn the clock back, which must not stall the rate.
                if has_missed_turns || outer.elapsed() < last.elapsed() {
                    self.lag += outer.start() - last.elapsed();
                }
            }
            // A save of format 1 knows only when the rate last ticked.
            None => {
                if let Some(tick) = last_tick.filter(|_| !was_running) {
                    self.lag = outer.start() - tick.elapsed();
                }
            }
        }
        if !self.lag.is_finite() {
            self.lag = 0.0;
        }
        outer.earlier_by(self.lag)
    }
}
