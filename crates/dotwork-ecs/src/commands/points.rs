//! The places in a frame where systems' commands are played, and the buffers that wait for them.

#![expect(unsafe_code, reason = "implements a system parameter")]

use std::any::TypeId;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use dotwork_jobs::profile::{self, Category};

use super::placeholder::Tag;
use super::{CommandBuffer, CommandWriter, CommandsView};
use crate::groups::EndSimulation;
use crate::system::{Access, WorldRef, short_name};
use crate::{Entity, Error, Report, SystemConfig, SystemParam, World};

/// A place in the frame where commands are played. The built-in ones are in [`groups`](crate::groups).
///
/// ```
/// # use dotwork_ecs::*;
/// struct AfterSpawning;
/// impl PlaybackPoint for AfterSpawning {}
///
/// fn spawn(mut commands: Commands<AfterSpawning>) {
///     commands.spawn(());
/// }
///
/// let mut world = World::new();
/// world.add_system(spawn)?;
/// world.add_system(playback::<AfterSpawning>())?;
/// world.add_system(|all: Query<Entity>| assert_eq!(all.count(), 1))?;
/// world.update(0.1);
/// # Ok::<(), Error>(())
/// ```
pub trait PlaybackPoint: 'static {}

/// The system that plays the commands recorded for `P`, in the order that their systems ran.
pub fn playback<P: PlaybackPoint>() -> SystemConfig {
    SystemConfig::playback::<P>(|world| world.queues.of::<P>())
}

/// Records commands in a system. They are played at the point `P`: unless said otherwise, at the
/// end of the simulation group.
///
/// It dereferences to a [`CommandWriter`], which has the commands.
pub struct Commands<'w, P: PlaybackPoint = EndSimulation> {
    buffer: &'w mut CommandBuffer,
    world: &'w World,
    point: PhantomData<P>,
}

impl<P: PlaybackPoint> Commands<'_, P> {
    /// The argument that lets a job record. The job gets a `&mut CommandWriter`.
    ///
    /// Its commands play after those recorded so far, in the order of a serial run of the job.
    #[inline]
    pub fn writer(&mut self) -> CommandsView<'_> {
        CommandsView { buffer: self.buffer, world: Some(self.world) }
    }
}

impl<P: PlaybackPoint> Deref for Commands<'_, P> {
    type Target = CommandWriter;

    fn deref(&self) -> &CommandWriter {
        &self.buffer.current
    }
}

impl<P: PlaybackPoint> DerefMut for Commands<'_, P> {
    #[inline]
    fn deref_mut(&mut self) -> &mut CommandWriter {
        &mut self.buffer.current
    }
}

// SAFETY: it reaches no component.
unsafe impl<P: PlaybackPoint> SystemParam for Commands<'_, P> {
    type State = (CommandBuffer, QueueId);
    type Item<'w> = Commands<'w, P>;

    fn init(world: &mut World, access: &mut Access) -> Result<Self::State, Error> {
        if access.is_left_out {
            let reason = "a left-out system cannot record `Commands`".into();
            return Err(Error::Refused { reason });
        }
        access.share_world();
        Ok((world.queues.empty_buffer(), world.queues.of::<P>()))
    }

    #[inline]
    unsafe fn get<'w>(
        (buffer, _): &'w mut Self::State,
        world: WorldRef<'w>,
    ) -> Result<Commands<'w, P>, Error> {
        // SAFETY: `init` declared that it shares the world.
        let world = unsafe { world.shared() };
        if buffer.is_unused() && !world.running.is_left_out {
            buffer.retag(world.queues.next_tag());
        }
        buffer.current.system = world.running.name;
        Ok(Commands { buffer, world, point: PhantomData })
    }

    #[inline]
    fn finish((buffer, queue): &mut Self::State, world: &mut World) {
        if buffer.is_unused() {
            // The buffer stays for the next update, which must not inherit a key.
            buffer.current.sort_key(0);
        } else {
            let full = std::mem::replace(buffer, world.queues.empty_buffer());
            world.enqueue(
                if world.running.is_one_off { QueueId::ONE_OFF } else { *queue },
                full,
                true,
            );
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueueId(pub(super) usize);

impl QueueId {
    /// The commands of a system that is run once, and plays them itself.
    pub(crate) const ONE_OFF: Self = Self(0);
}

pub(super) struct Queue {
    point: TypeId,
    pub name: &'static str,
    /// In order, each with whether it is the world's own, and so is used again.
    pub waiting: Vec<(CommandBuffer, bool)>,
    /// Whether a system plays it, or the lack of one was reported.
    is_attended: bool,
}

pub(crate) struct Queues {
    pub(super) queues: Vec<Queue>,
    pub(super) spare: Vec<CommandBuffer>,
    pub(super) buffers_begun: Cell<u64>,
    /// Memory for a restore.
    pub(super) staged: Vec<CommandBuffer>,
    /// Memory for the player.
    pub(super) spawned: Vec<Entity>,
}

impl Default for Queues {
    fn default() -> Self {
        let mut queues = Self {
            queues: Vec::new(),
            spare: Vec::new(),
            buffers_begun: Cell::new(0),
            staged: Vec::new(),
            spawned: Vec::new(),
        };
        queues.find(TypeId::of::<()>(), || "commands");
        queues.attend(QueueId::ONE_OFF);
        queues
    }
}

impl Queues {
    fn of<P: PlaybackPoint>(&mut self) -> QueueId {
        self.find(TypeId::of::<P>(), short_name::<P>)
    }

    fn find(&mut self, point: TypeId, name: fn() -> &'static str) -> QueueId {
        QueueId(self.queues.iter().position(|queue| queue.point == point).unwrap_or_else(|| {
            self.queues.push(Queue {
                point,
                name: name(),
                waiting: Vec::new(),
                is_attended: false,
            });
            self.queues.len() - 1
        }))
    }

    pub fn attend(&mut self, queue: QueueId) {
        self.queues[queue.0].is_attended = true;
    }

    #[inline]
    pub fn is_empty(&self, queue: QueueId) -> bool {
        self.queues[queue.0].waiting.is_empty()
    }

    /// Tags follow from this count alone, so a restore brings back the same placeholders.
    #[inline]
    fn next_tag(&self) -> Tag {
        self.buffers_begun.set(self.buffers_begun.get().wrapping_add(1));
        Tag::new(self.buffers_begun.get(), true)
    }

    pub(super) fn empty_buffer(&mut self) -> CommandBuffer {
        self.spare.pop().unwrap_or_else(CommandBuffer::of_world)
    }

    pub fn trim(&mut self) {
        (self.spare, self.spawned) = (Vec::new(), Vec::new());
    }
}

impl World {
    /// Has the playback system of `P` play a buffer at its next update.
    pub fn defer<P: PlaybackPoint>(&mut self, buffer: CommandBuffer) {
        self.check_not_left_out();
        self.install_groups();
        let queue = self.queues.of::<P>();
        self.enqueue(queue, buffer, false);
    }

    fn enqueue(&mut self, queue: QueueId, buffer: CommandBuffer, is_own: bool) {
        let queue = &mut self.queues.queues[queue.0];
        queue.waiting.push((buffer, is_own));
        if !std::mem::replace(&mut queue.is_attended, true) {
            let (system, point) = (queue.name, queue.name);
            let message =
                format!("was never added, so its commands wait; add `playback::<{point}>()`");
            self.report(Report::Warning { system, message });
        }
    }

    /// Plays and recycles the buffers that wait in a queue. After the panic of a job they all go on
    /// waiting. That of a value's `Drop` or `Clone` drops those that are left.
    pub(crate) fn play_queue(&mut self, id: QueueId) -> Result<(), Error> {
        let span = profile::span(Category::Playback, self.queues.queues[id.0].name);
        self.complete_jobs();
        let mut waiting = std::mem::take(&mut self.queues.queues[id.0].waiting);
        let (mut count, mut result, mut failures) = (0, Ok(()), Vec::new());
        for (mut buffer, is_own) in waiting.drain(..) {
            match buffer.play_counted(self, &mut failures) {
                Ok(commands) => count += commands as u64,
                Err(error) => result = Err(error),
            }
            if is_own {
                buffer.recycle();
                self.queues.spare.push(buffer);
            }
        }
        // A custom command may have deferred a buffer, which waits for the next run.
        waiting.append(&mut self.queues.queues[id.0].waiting);
        self.queues.queues[id.0].waiting = waiting;
        drop(span.count(count));
        failures.into_iter().for_each(|failure| self.report(failure));
        result
    }
}
