//! Runs of spawns, which a loop records as one [`Command`] so that only their values take memory.
//!
//! The spawns of a run have one bundle type, one line of source and consecutive placeholders. Their
//! values are an array in the writer's arena, and none needs dropping.

use std::alloc::Layout;
use std::mem::needs_drop;
use std::panic::Location;
use std::{ptr, slice};

use dotwork_describe::Entity;

use super::command::{ActionOn, Command, Components};
use super::placeholder::placeholder_after;
use super::writer::CommandWriter;
use crate::bundle::Bundle;
use crate::storage::{Edge, Storage};

/// A run has room for twice as many values as the one before it, up to about this many bytes.
const MOST_BYTES: usize = 64 * 1024;

#[expect(unsafe_code, reason = "keeps values of any type in one arena")]
impl CommandWriter {
    /// Like `create` for a spawn, but it joins a run where it can.
    #[inline(always)]
    #[track_caller]
    pub(super) fn push_spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        let (action, location) = (ActionOn::<Components<B>>::SPAWN, Location::caller());
        let target = self.next_placeholder();
        let is_alike =
            |last: &Command| ptr::eq(last.location, location) && ptr::eq(last.action, &action.0);
        if const { needs_drop::<B>() } || !self.commands.last().is_some_and(is_alike) {
            self.run_room = 0;
            self.push(action, target, Components(bundle));
            return target;
        }
        if self.run_room == 0 {
            self.start_run(target, Layout::new::<B>());
        }
        self.run_room -= 1;
        // SAFETY: there is a last command, which spawns `B`s. `run_room` is above 0 only if
        // `start_run` made that command, with memory for that many more values.
        unsafe {
            let run = self.commands.last_mut().unwrap_unchecked();
            run.value.unwrap_unchecked().cast::<B>().add(run.count as usize).write(bundle);
            run.count += 1;
        }
        target
    }

    /// Appends an empty run that is like the last command, for values of the layout `value`.
    #[inline(never)]
    fn start_run(&mut self, target: Entity, value: Layout) {
        let last = self.commands.last().expect("a run follows a spawn");
        let room = (2 * last.count as usize).min(MOST_BYTES.div_ceil(value.size().max(1)));
        let all = Layout::from_size_align(room * value.size(), value.align());
        let values = self.memory.alloc_layout(all.expect("it is little more than one value"));
        self.commands.push(Command { target, value: Some(values), count: 0, ..*last });
        self.run_room = room as u32;
    }
}

#[expect(unsafe_code, reason = "owns values whose types are erased")]
impl Command {
    /// The single command at `index` in a run. It shares its value with the run.
    fn nth(&self, index: u32) -> Self {
        if index == 0 {
            return Self { count: 1, ..*self };
        }
        // SAFETY: `push_spawn` has written an array of `count` values, and `index` is below that.
        let value = self.value.map(|first| unsafe { first.add(index as usize * self.action.size) });
        Self { target: placeholder_after(self.target, index), value, count: 1, ..*self }
    }

    /// Each command that it stands for. They share their values with it, so they may only be read,
    /// unless it has given those away.
    pub(super) fn singles(&self) -> impl Iterator<Item = Self> {
        (0..self.count).map(|index| self.nth(index))
    }

    /// Has `play` play each command of a run. Unless it `keeps` its values, they are given away.
    pub(super) fn play_each(&mut self, keeps: bool, mut play: impl FnMut(&mut Self)) {
        let run = Self { ..*self };
        self.value = self.value.filter(|_| keeps);
        run.singles().for_each(|mut single| play(&mut single));
    }
}

/// Spawns the bundles of several commands that have the same bundle type, given that type's edge.
pub(super) type SpawnAll = unsafe fn(&mut Storage, Edge, &mut [Command], &mut Vec<Entity>);

/// # Safety
/// Each command must hold `B`s, and `edge` must be that of adding a `B` to the empty archetype.
#[expect(unsafe_code, reason = "owns values whose types are erased")]
pub(super) unsafe fn spawn_all<B: Bundle>(
    storage: &mut Storage,
    edge: Edge,
    commands: &mut [Command],
    out: &mut Vec<Entity>,
) {
    let later = commands.iter().map(|command| command.count as usize).sum();
    let commands = commands.iter_mut();
    let bundles = Bundles { commands, later, next: ptr::null::<B>(), in_run: 0 };
    // SAFETY: the caller guarantees that the edge is that of `B`.
    unsafe { storage.spawn_batch(edge, bundles, out) };
}

/// Takes the values out of commands that all hold `B`s.
struct Bundles<'a, B> {
    commands: slice::IterMut<'a, Command>,
    /// How many values `commands` has.
    later: usize,
    /// The first of the `in_run` values that are left of the last command.
    next: *const B,
    in_run: usize,
}

impl<B> Iterator for Bundles<'_, B> {
    type Item = B;

    #[inline(always)]
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    fn next(&mut self) -> Option<B> {
        if self.in_run == 0 {
            let command = self.commands.next()?;
            (self.next, self.in_run) =
                (command.take_value().as_ptr().cast(), command.count as usize);
            self.later -= self.in_run;
        }
        // SAFETY: the caller of `spawn_all` guarantees that the values are `B`s. `take_value` has
        // ended their command's ownership, and each is read once.
        let bundle = unsafe { self.next.read() };
        (self.next, self.in_run) = (self.next.wrapping_add(1), self.in_run - 1);
        Some(bundle)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.in_run + self.later, Some(self.in_run + self.later))
    }
}
