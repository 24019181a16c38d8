//! Running a system or a group as often as its rate says.

use std::any::Any;

use super::rate::{FixedRate, RateContext, last_tick};
use super::table::{Node, NodeKind};
use super::tick_events::Unread;
use crate::world::World;

/// After this many ticks in one update, a fixed group is checked for whether its ticks do anything.
const LONG_BACKLOG: u32 = 32;

impl World {
    #[inline(never)]
    pub(super) fn tick_at_rate(&mut self, index: usize, was_running: bool) {
        let (outer, node) = (self.clock.now, self.systems.node_mut(index));
        let last_tick = node.rate.as_deref().and_then(last_tick);
        let time = node.pacing.begin_turn(outer, was_running, last_tick);
        if outer.is_paused() {
            // It collects no input either, or its first tick afterwards would see a menu's clicks.
            node.was_not_due = true;
            return;
        }
        let max_delta = self.clock.max_delta * outer.speed_up();
        // The world's first update begins at 0, even if the time was set before it.
        let is_first = self.queues.end_of_tick.is_none() && outer.tick() <= 1 && !was_running;
        let start = if is_first { 0.0 } else { time.start().max(0.0) };
        self.with_unread(index, Unread::collect);
        for ticks in 0.. {
            let context = RateContext { time, start, max_delta, ticks };
            if ticks == LONG_BACKLOG {
                self.skip_idle_ticks(index, context);
            }
            let node = self.systems.node_mut(index);
            let rate = node.rate.as_mut().filter(|_| node.is_enabled && !node.is_removal_pending);
            let Some(time) = rate.and_then(|rate| rate.next_tick(context)) else {
                node.was_not_due = ticks == 0;
                break;
            };
            self.with_unread(index, Unread::begin_tick);
            self.clock.now = time;
            let node = self.systems.node(index);
            let queue = self.queues.of_ticks(node.type_id, node.name);
            let outer_queue = self.queues.end_of_tick.replace(queue);
            self.finally(
                |world| {
                    world.tick(index);
                    world.end_tick(index, queue);
                },
                |world| {
                    (world.clock.now, world.queues.end_of_tick) = (outer, outer_queue);
                    Unread::end_tick(world);
                },
            );
        }
    }

    fn with_unread(&mut self, index: usize, work: fn(&mut Unread, &mut Self)) {
        let mut unread = std::mem::take(&mut self.systems.node_mut(index).pacing.unread);
        work(&mut unread, self);
        self.systems.node_mut(index).pacing.unread = unread;
    }

    /// Skips the remaining ticks of a fixed group in which nothing would run.
    #[cold]
    fn skip_idle_ticks(&mut self, index: usize, context: RateContext) {
        let is_idle = |member: &Node| match member.kind {
            _ if !self.should_be_running(member) => !member.is_started,
            NodeKind::Playback(queue) => member.rate.is_none() && self.queues.is_empty(queue),
            NodeKind::Code | NodeKind::Group => false,
        };
        let group = self.systems.node(index);
        if group.kind == NodeKind::Group
            && group.is_enabled
            && self.systems.uncreated.is_empty()
            && group.members.iter().all(|member| is_idle(self.systems.node(member)))
            && let Some(rate) = self.systems.node_mut(index).rate.as_deref_mut()
            && let Some(rate) = (rate as &mut dyn Any).downcast_mut::<FixedRate>()
        {
            rate.skip_due_ticks(context);
        }
    }
}
