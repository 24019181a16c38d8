//! Frame pacing: when a window's next frame runs.
//!
//! The display sets the pace where it can. But presenting does not wait on every system, and a
//! hidden window may never be asked to draw, so there is also a clock.

use std::time::{Duration, Instant};

/// The time between frames that are not drawn, and between drawn ones if the refresh rate is
/// unknown.
const DEFAULT_INTERVAL: Duration = Duration::from_micros(16_667);
/// If a redraw request gets no answer for this long, frames go on without being drawn.
const REDRAW_TIMEOUT: Duration = Duration::from_millis(100);
/// After an event, the window does not rest for this long, so that all effects of the event are
/// shown.
const ACTIVE_AFTER_EVENT: Duration = Duration::from_millis(250);
const MAX_REST: Duration = Duration::from_secs(3600);

/// What to do when there are no more events.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NextAction {
    /// Sleep until then, or until an event.
    Wait(Instant),
    /// Request a redraw from the window system, and wait for it until then.
    RequestRedraw(Instant),
    /// Run a frame without drawing it.
    RunWithoutDrawing,
}

#[derive(Debug)]
pub(super) struct FramePacer {
    /// The least time between two drawn frames.
    interval: Duration,
    last_frame: Option<Instant>,
    due: Instant,
    awaits_redraw: bool,
    last_event: Instant,
}

impl FramePacer {
    pub fn new(now: Instant) -> Self {
        Self {
            interval: DEFAULT_INTERVAL,
            last_frame: None,
            due: now,
            awaits_redraw: false,
            last_event: now,
        }
    }

    pub fn set_refresh_rate(&mut self, millihertz: Option<u32>) {
        // Aim slightly faster than the refresh rate, so that vsync sets the pace and not this
        // timer.
        let interval = |rate| Duration::from_secs_f64(0.9e3 / f64::from(rate));
        self.interval =
            millihertz.filter(|&rate| rate >= 20_000).map_or(DEFAULT_INTERVAL, interval);
    }

    pub fn next(&mut self, now: Instant, is_visible: impl FnOnce() -> bool) -> NextAction {
        if now < self.due {
            return NextAction::Wait(self.due);
        }
        let is_visible = is_visible();
        if is_visible && !self.awaits_redraw {
            (self.awaits_redraw, self.due) = (true, now + REDRAW_TIMEOUT);
            NextAction::RequestRedraw(self.due)
        } else {
            self.awaits_redraw &= is_visible;
            NextAction::RunWithoutDrawing
        }
    }

    /// Delays the next frame, since the picture will stay as it is for this long.
    pub fn rest(&mut self, now: Instant, length: Duration) {
        let end = now + length.min(MAX_REST);
        if end > self.due && now >= self.last_event + ACTIVE_AFTER_EVENT {
            // The time at rest does not count towards the next frame's duration.
            (self.due, self.last_frame, self.awaits_redraw) = (end, None, false);
        }
    }

    /// Notes an event, which ends a rest.
    pub fn wake(&mut self, now: Instant) {
        self.last_event = now;
        if self.last_frame.is_none() && !self.awaits_redraw {
            self.due = self.due.min(now);
        }
    }

    /// Notes that a frame begins, and gives the time since the last one did.
    pub fn begin_frame(&mut self, now: Instant, is_drawn: bool) -> Option<Duration> {
        self.awaits_redraw &= !is_drawn;
        self.due = now + if is_drawn { self.interval } else { DEFAULT_INTERVAL };
        self.last_frame.replace(now).map(|last| now - last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frames that run in one second, seen and unseen, if each takes no time.
    fn frames_in_a_second(pacer: &mut FramePacer, is_visible: bool, answers: bool) -> (u32, u32) {
        let (start, mut counts) = (pacer.due, (0, 0));
        let mut now = start;
        for _ in 0..1000 {
            match pacer.next(now, || is_visible) {
                _ if now >= start + Duration::from_secs(1) => return counts,
                NextAction::RequestRedraw(_) if answers => {
                    pacer.begin_frame(now, true);
                    counts.0 += 1;
                }
                NextAction::Wait(until) | NextAction::RequestRedraw(until) => now = until,
                NextAction::RunWithoutDrawing => {
                    pacer.begin_frame(now, false);
                    counts.1 += 1;
                }
            }
        }
        panic!("the loop spins");
    }

    #[test]
    fn frames_go_on_without_spinning_whatever_the_window_does() {
        let new = || FramePacer::new(Instant::now());
        assert_eq!(frames_in_a_second(&mut new(), true, true), (60, 0));
        assert_eq!(frames_in_a_second(&mut new(), false, true), (0, 60));
        assert_eq!(frames_in_a_second(&mut new(), true, false), (0, 54));

        let mut fast = new();
        fast.set_refresh_rate(Some(144_000));
        assert_eq!(frames_in_a_second(&mut fast, true, true), (160, 0));
    }

    #[test]
    fn a_still_picture_is_not_drawn_again_until_an_event() {
        let mut pacer = FramePacer::new(Instant::now());
        pacer.rest(pacer.due, Duration::MAX);
        assert_eq!(frames_in_a_second(&mut pacer, true, true), (60, 0), "it has just opened");

        let (now, minute) = (pacer.due, Duration::from_secs(60));
        pacer.rest(now, Duration::MAX);
        assert!(matches!(pacer.next(now + minute, || true), NextAction::Wait(_)));
        pacer.wake(now + minute);
        assert!(matches!(pacer.next(now + minute, || true), NextAction::RequestRedraw(_)));
        assert_eq!(pacer.begin_frame(now + minute, true), None);
    }

    #[test]
    fn a_window_that_was_hidden_is_asked_to_draw_again() {
        let mut pacer = FramePacer::new(Instant::now());
        frames_in_a_second(&mut pacer, true, false);
        frames_in_a_second(&mut pacer, false, false);
        assert_eq!(frames_in_a_second(&mut pacer, true, true), (60, 0));
    }
}
