//! One stream of commands, and the memory of their values.

use std::fmt;
use std::ops::Range;
use std::panic::Location;
use std::ptr::NonNull;

use bumpalo::Bump;
use dotwork_describe::Entity;

use super::command::{ActionOn, Command, Payload};
use super::placeholder::{MAX_SECTIONS, placeholder_of};
use crate::error::Error;

/// A writer frees its memory after using little of it this many times in a row.
const MOST_SLACK_USES: u8 = 64;

/// Records commands. A [`CommandBuffer`](crate::CommandBuffer) and [`Commands`](crate::Commands)
/// dereference to one, and a job gets one for the argument `commands.writer()`.
///
/// Each command has the effect, at playback, of the [`World`](crate::World) method of its name. One
/// that fails is skipped, and reported with the line that recorded it. One for an entity that
/// has been destroyed by then is skipped with no report.
pub struct CommandWriter {
    pub(crate) commands: Vec<Command>,
    /// Each change of the sort key, with the index of the first command that it holds for.
    pub(super) keys: Vec<(usize, u64)>,
    pub(crate) system: Option<&'static str>,
    key: u64,
    first_number: u64,
    /// The placeholders that are left.
    numbers: Range<u64>,
    needs_drop: bool,
    pub(super) memory: Bump,
    /// If the last command is a spawn, how many more values its [run](super::runs) has room for.
    pub(super) run_room: u32,
    /// How many times in a row it was cleared while using little of its memory.
    slack_uses: u8,
}

impl CommandWriter {
    pub(crate) fn new() -> Self {
        Self {
            commands: Vec::new(),
            keys: Vec::new(),
            system: None,
            key: 0,
            first_number: 0,
            numbers: 0..0,
            needs_drop: false,
            memory: Bump::new(),
            run_room: 0,
            slack_uses: 0,
        }
    }

    /// Prepares an empty writer for recording.
    #[inline]
    pub(super) fn begin(&mut self, numbers: Range<u64>, system: Option<&'static str>) {
        (self.first_number, self.numbers, self.system) = (numbers.start, numbers, system);
    }

    /// The placeholders that it has given.
    pub(super) fn handed_out(&self) -> Range<u64> {
        self.first_number..self.numbers.start
    }

    /// Drops all values, and keeps the memory.
    #[inline]
    pub(crate) fn clear(&mut self) {
        let (bytes, unused) = (self.memory.allocated_bytes(), self.memory.chunk_capacity());
        let is_slack = self.commands.capacity() > 4 * self.commands.len().max(4)
            || bytes > 4 * bytes.saturating_sub(unused).max(1024);
        self.slack_uses = if is_slack { self.slack_uses.saturating_add(1) } else { 0 };
        if !self.commands.is_empty() {
            self.drop_values();
            self.commands.clear();
            self.memory.reset();
        }
        // Writers pass from system to system, so without this each would end up with room for the
        // largest burst of any system.
        if self.slack_uses == MOST_SLACK_USES {
            (self.commands, self.memory) = (Vec::new(), Bump::new());
        }
        self.keys.clear();
        (self.key, self.run_room, self.first_number, self.numbers) = (0, 0, 0, 0..0);
    }

    fn drop_values(&mut self) {
        if self.needs_drop {
            self.commands.iter_mut().for_each(Command::drop_value);
            self.needs_drop = false;
        }
    }

    /// Sets the key of the commands that follow, until the job's code returns. A job's commands
    /// play in ascending order of their keys, which start at 0, and then in recorded order.
    #[inline]
    pub fn sort_key(&mut self, key: u64) -> &mut Self {
        if key != self.key {
            (self.key, self.run_room) = (key, 0);
            self.keys.pop_if(|last| last.0 == self.commands.len());
            self.keys.push((self.commands.len(), key));
        }
        self
    }

    #[inline(always)]
    #[track_caller]
    #[expect(unsafe_code, reason = "keeps values of any type in one arena")]
    pub(crate) fn push<V: Payload>(
        &mut self,
        action: &'static ActionOn<V>,
        target: Entity,
        value: V,
    ) -> NonNull<V> {
        let value = self.keep(value);
        // SAFETY: the arena never drops the value, and is reset only after the commands are gone.
        self.commands.push(unsafe { Command::new(action, target, value, Location::caller()) });
        value
    }

    /// Stores the value of the command that is pushed next.
    #[inline(always)]
    pub(super) fn keep<V>(&mut self, value: V) -> NonNull<V> {
        self.needs_drop |= std::mem::needs_drop::<V>();
        NonNull::from(self.memory.alloc(value))
    }

    /// Makes an empty writer a copy of another.
    pub(super) fn copy_from(&mut self, other: &Self) -> Result<(), Error> {
        // A run is copied as single commands, which moves the indices of the later keys.
        let mut keys = other.keys.iter().peekable();
        for index in 0..=other.commands.len() {
            while let Some(&(_, key)) = keys.next_if(|key| key.0 == index) {
                self.keys.push((self.commands.len(), key));
            }
            let mut singles = other.commands.get(index).into_iter().flat_map(Command::singles);
            singles.try_for_each(|command| command.copy_to(self))?;
        }
        (self.system, self.key, self.first_number) = (other.system, other.key, other.first_number);
        self.numbers = other.numbers.clone();
        Ok(())
    }

    /// Like `push`, and lends the value until the next command.
    #[track_caller]
    #[expect(unsafe_code, reason = "keeps values of any type in one arena")]
    pub(super) fn stage<V: Payload>(
        &mut self,
        action: &'static ActionOn<V>,
        target: Entity,
        value: V,
    ) -> &mut V {
        // SAFETY: nothing reaches the command's value while the writer is borrowed.
        unsafe { self.push(action, target, value).as_mut() }
    }

    /// Records a command that creates an entity, and gives its placeholder.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn create<V: Payload>(&mut self, action: &'static ActionOn<V>, value: V) -> Entity {
        let placeholder = self.next_placeholder();
        self.push(action, placeholder, value);
        placeholder
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn next_placeholder(&mut self) -> Entity {
        let Some(number) = self.numbers.next() else { out_of_placeholders() };
        placeholder_of(number)
    }
}

#[cold]
#[track_caller]
fn out_of_placeholders() -> ! {
    panic!(
        "the command buffer is out of placeholders: a job has 2^32, split evenly among its chunks \
         or batches, and a buffer has none after {} jobs; use another buffer",
        MAX_SECTIONS / 2
    )
}

impl Drop for CommandWriter {
    fn drop(&mut self) {
        self.drop_values();
    }
}

impl fmt::Debug for CommandWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(
                self.commands.iter().flat_map(Command::singles).map(|command| command.action.name),
            )
            .finish()
    }
}
