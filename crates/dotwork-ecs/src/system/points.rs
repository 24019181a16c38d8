//! The places in a frame where systems' commands are played, and the buffers that wait for them.

use std::any::{TypeId, type_name};
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use dotwork_jobs::profile::{self, Category};

use super::access::Access;
use super::config::SystemConfig;
use super::groups::{EndFixedStep, EndSimulation, EndVariableStep, FixedStep, VariableStep};
use super::param::{SystemParam, WorldRef};
use crate::commands::{CommandBuffer, CommandWriter, CommandsView, Tag};
use crate::error::Error;
use crate::util::{HashMap, LateField, short_name};
use crate::world::{LOCAL_WORLD_HELP, QueuesField, Report, World};

/// A place in the frame where commands are played. The built-in ones are in [`groups`](crate::groups).
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(PlaybackPoint)]
/// struct AfterSpawning;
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
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a playback point",
    note = "add `#[derive(PlaybackPoint)]` to it"
)]
pub trait PlaybackPoint: 'static {}

/// The argument of [`Commands`]: a [`PlaybackPoint`], or `()` for the default. Only this crate
/// implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a playback point",
    note = "name a point such as `groups::BeginSimulation`, or add `#[derive(PlaybackPoint)]` to a \
            unit struct and add the system `playback::<{Self}>()`"
)]
pub trait PlayedAt: 'static {
    #[doc(hidden)]
    type NamedPoint: PlaybackPoint;
    /// Whether, inside a tick of a rate, the commands play at the end of that tick instead.
    #[doc(hidden)]
    const ENDS_TICK: bool;
}

#[diagnostic::do_not_recommend]
impl<P: PlaybackPoint> PlayedAt for P {
    type NamedPoint = P;
    const ENDS_TICK: bool = false;
}

impl PlayedAt for () {
    type NamedPoint = EndSimulation;
    const ENDS_TICK: bool = true;
}

/// The system that plays the commands recorded for `P`, in the order that their systems ran.
pub fn playback<P: PlaybackPoint>() -> SystemConfig {
    SystemConfig::playback::<P>(|world| world.queues.of::<P>())
}

/// Records commands in a system. They are played at the point `P`.
///
/// With no `P` they are played at the end of the simulation group or, inside a group or system that
/// has a [rate](crate::Rate), at the end of the tick. So a system never runs again before they have.
///
/// It dereferences to a [`CommandWriter`], which has the commands.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Health(u32);
/// fn bury(living: Query<(Entity, &Health)>, mut commands: Commands) {
///     for (entity, health) in &living {
///         if health.0 == 0 {
///             commands.despawn(entity);
///         }
///     }
/// }
///
/// let mut world = World::new();
/// let (dead, alive) = (world.spawn(Health(0)), world.spawn(Health(9)));
/// world.add_system(bury)?;
/// world.update(0.1);
/// assert!(!world.contains(dead) && world.contains(alive));
/// # Ok::<(), Error>(())
/// ```
pub struct Commands<'w, P: PlayedAt = ()> {
    buffer: &'w mut CommandBuffer,
    world: &'w World,
    point: PhantomData<P>,
}

impl<P: PlayedAt> Commands<'_, P> {
    /// The argument that lets a job record. The job gets a `&mut CommandWriter`.
    ///
    /// Its commands play after those recorded so far, in the order of a serial run of the job.
    #[inline]
    pub fn writer(&mut self) -> CommandsView<'_> {
        CommandsView { buffer: self.buffer, world: Some(self.world) }
    }
}

impl<P: PlayedAt> std::fmt::Debug for Commands<'_, P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Commands").field(&self.buffer.current).finish()
    }
}

impl<P: PlayedAt> Deref for Commands<'_, P> {
    type Target = CommandWriter;

    fn deref(&self) -> &CommandWriter {
        &self.buffer.current
    }
}

impl<P: PlayedAt> DerefMut for Commands<'_, P> {
    #[inline]
    fn deref_mut(&mut self) -> &mut CommandWriter {
        &mut self.buffer.current
    }
}

#[expect(unsafe_code, reason = "borrows the world")]
// SAFETY: it declares a shared borrow of the world, and reaches no component.
unsafe impl<P: PlayedAt> SystemParam for Commands<'_, P> {
    type ParamState = (CommandBuffer, QueueId);
    type Item<'w> = Commands<'w, P>;

    fn init_param(world: &mut World, access: &mut Access) -> Option<Self::ParamState> {
        access.refuse_in_simulation("Commands")?;
        if access.is_left_out {
            let reason = "a left-out system cannot record `Commands`";
            return access.refuse(format_args!("{reason}\n{LOCAL_WORLD_HELP}"));
        }
        access.share_world();
        Some((world.queues.empty_buffer(), world.queues.of::<P::NamedPoint>()))
    }

    #[inline]
    unsafe fn get_param<'w>(
        (buffer, _): &'w mut Self::ParamState,
        world: WorldRef<'w>,
    ) -> Result<Commands<'w, P>, Error> {
        // SAFETY: `init_param` declared a shared borrow of the world.
        let world = unsafe { world.shared() };
        if buffer.is_unused() && !world.running.is_left_out {
            buffer.retag(world.queues.next_tag());
        }
        buffer.current.system = world.running.name;
        Ok(Commands { buffer, world, point: PhantomData })
    }

    #[inline]
    fn finish_param((buffer, queue): &mut Self::ParamState, world: &mut World) {
        if buffer.is_unused() {
            // The buffer stays for the next update, which must not inherit a key.
            buffer.current.sort_key(0);
        } else {
            let full = std::mem::replace(buffer, world.queues.empty_buffer());
            let queue = match world.queues.end_of_tick {
                _ if world.running.is_one_off => QueueId::ONE_OFF,
                Some(end_of_tick) if P::ENDS_TICK => end_of_tick,
                _ => *queue,
            };
            world.enqueue(queue, full, true);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueueId(pub(crate) usize);

impl QueueId {
    /// The commands of a system that is run once, and plays them itself.
    pub(crate) const ONE_OFF: Self = Self(0);
}

pub(crate) struct Queue {
    pub name: &'static str,
    /// The Rust path of its playback point, by which a save tells apart points with the same name.
    pub path: &'static str,
    /// The buffers in playback order, each with whether it belongs to the world and so can be
    /// reused.
    pub waiting: Vec<(CommandBuffer, bool)>,
    /// The systems that play this queue.
    players: Vec<usize>,
    had_player: bool,
    /// Whether the queue needs no playback system, because what records into it also plays it.
    is_self_played: bool,
    /// Whether the current lack of a playback system has been reported.
    is_reported: bool,
}

pub(crate) struct Queues {
    pub queues: Vec<Queue>,
    by_point: HashMap<TypeId, QueueId>,
    pub spare: Vec<CommandBuffer>,
    /// Where plain commands go while a tick of a rate is running.
    pub end_of_tick: Option<QueueId>,
    pub buffers_begun: Cell<u64>,
    /// An empty list, whose memory each restore reuses.
    pub staged: Vec<CommandBuffer>,
}

impl LateField for QueuesField {
    type Type = Queues;
}

impl Default for Queues {
    fn default() -> Self {
        let mut queues = Self {
            queues: Vec::new(),
            by_point: HashMap::default(),
            spare: Vec::new(),
            end_of_tick: None,
            buffers_begun: Cell::new(0),
            staged: Vec::new(),
        };
        queues.find(TypeId::of::<()>(), || ("commands", ""));
        queues.queues[QueueId::ONE_OFF.0].is_self_played = true;
        queues
    }
}

impl Queues {
    fn of<P: PlaybackPoint>(&mut self) -> QueueId {
        self.find(TypeId::of::<P>(), || (short_name::<P>(), type_name::<P>()))
    }

    /// The queue for the plain commands in the ticks of a system or group.
    pub fn of_ticks(&mut self, system: TypeId, name: &'static str) -> QueueId {
        if system == TypeId::of::<FixedStep>() {
            return self.of::<EndFixedStep>();
        } else if system == TypeId::of::<VariableStep>() {
            return self.of::<EndVariableStep>();
        }
        let id = self.find(system, || (name, ""));
        let queue = &mut self.queues[id.0];
        queue.is_self_played = !queue.had_player;
        id
    }

    pub fn is_played_by_tick(&self, queue: QueueId) -> bool {
        self.queues[queue.0].is_self_played
    }

    fn find(
        &mut self,
        point: TypeId,
        names: impl FnOnce() -> (&'static str, &'static str),
    ) -> QueueId {
        *self.by_point.entry(point).or_insert_with(|| {
            let (name, path) = names();
            self.queues.push(Queue {
                name,
                path,
                waiting: Vec::new(),
                players: Vec::new(),
                had_player: false,
                is_self_played: false,
                is_reported: false,
            });
            QueueId(self.queues.len() - 1)
        })
    }

    pub fn add_player(&mut self, queue: QueueId, system: usize) {
        self.queues[queue.0].players.push(system);
        self.queues[queue.0].had_player = true;
    }

    pub fn remove_player(&mut self, queue: QueueId, system: usize) {
        self.queues[queue.0].players.retain(|&player| player != system);
    }

    #[inline]
    pub fn is_empty(&self, queue: QueueId) -> bool {
        self.queues[queue.0].waiting.is_empty()
    }

    /// A tag for the next buffer. It depends only on a counter that snapshots hold, so a restore
    /// brings back the same placeholders.
    #[inline]
    fn next_tag(&self) -> Tag {
        self.buffers_begun.set(self.buffers_begun.get().wrapping_add(1));
        Tag::new(self.buffers_begun.get(), true)
    }

    pub(crate) fn empty_buffer(&mut self) -> CommandBuffer {
        self.spare.pop().unwrap_or_else(CommandBuffer::of_world)
    }

    pub fn trim(&mut self) {
        self.spare = Vec::new();
    }
}

impl World {
    /// Has the playback system of `P` play a buffer at its next update.
    ///
    /// # Panics
    /// In a left-out system.
    pub fn defer<P: PlaybackPoint>(&mut self, buffer: CommandBuffer) {
        self.check_not_left_out();
        self.install_groups();
        let queue = self.queues.of::<P>();
        self.enqueue(queue, buffer, false);
    }

    fn enqueue(&mut self, queue: QueueId, buffer: CommandBuffer, is_own: bool) {
        let queue = &mut self.queues.queues[queue.0];
        queue.waiting.push((buffer, is_own));
        let is_played = queue.is_self_played
            || queue.players.iter().any(|&player| self.systems.is_switched_on(player));
        if !std::mem::replace(&mut queue.is_reported, !is_played) && !is_played {
            let system = queue.name;
            let message = if !queue.had_player {
                format!("was never added, so its commands wait; add `playback::<{system}>()`")
            } else {
                format!(
                    "was removed or switched off, so its commands pile up; switch it and its \
                     groups on, or add `playback::<{system}>()` again"
                )
            };
            self.report(Report::Warning { system, message });
        }
    }

    /// Plays and recycles the buffers that wait in a queue. If a job has panicked, they all stay in
    /// the queue. If a value's `Drop` or `Clone` panics, the remaining ones are dropped.
    pub(crate) fn play_queue(&mut self, id: QueueId) -> Result<(), Error> {
        let span = profile::span(Category::Playback, self.queues.queues[id.0].name);
        self.complete_jobs();
        self.update_links();
        let mut waiting = std::mem::take(&mut self.queues.queues[id.0].waiting);
        let (mut count, mut result, mut failures) = (0, Ok(()), Vec::new());
        self.during_playback(|world| {
            for (mut buffer, is_own) in waiting.drain(..) {
                match buffer.play_counted(world, &mut failures) {
                    Ok(commands) => count += commands as u64,
                    Err(error) => result = Err(error),
                }
                if is_own {
                    buffer.recycle();
                    world.queues.spare.push(buffer);
                }
            }
        });
        // A custom command may have deferred a buffer, which waits for the next run.
        waiting.append(&mut self.queues.queues[id.0].waiting);
        self.queues.queues[id.0].waiting = waiting;
        drop(span.count(count));
        failures.into_iter().for_each(|failure| self.report(failure));
        result
    }
}
