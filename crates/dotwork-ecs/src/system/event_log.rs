//! Events that entities receive in buffers, and that each system reads exactly once.
//!
//! A log keeps what was sent, with the world's version at the time. Just before a system that may
//! read the buffers, they are filled with what was sent since its last run. That filling changes no
//! version, so change filters see only the sending.
//!
//! A left-out system must not affect the simulation, and a restore forgets when it last ran. So its
//! unread events wait in a queue of its own outside the log, and after it has run the buffers are
//! put back as they were.

use std::mem;
use std::sync::Arc;

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Entity, Shape};
use dotwork_jobs::parts::Mode;

use super::readers::{Events, Reader, Undo};
use crate::component::{Buffer, BufferElement, ComponentType, info_of};
use crate::world::World;

/// How many seconds an event waits for a system that seldom runs.
const LONGEST_WAIT: f64 = 60.0;

/// Events for entities that have a [`Buffer<T>`]. A system finds there what was sent since it last
/// ran, whatever its group and rate. Between updates, the buffers hold what the last one sent.
///
/// Keep it in a resource, and tell the world where with [`World::add_event_log`]. Snapshots and saves
/// hold it. The state hash covers only the buffers. An event waits at most a minute for a system,
/// and does not wait for one that is stopped.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(BufferElement, Clone, Copy)]
/// struct Ping;
///
/// fn ping(world: &mut World) -> Result {
///     let mail = world.query::<&Buffer<Ping>>().entities().into_iter().map(|to| (to, Ping)).collect();
///     Ok(world.with_resource(|world, log: &mut EventLog<Ping>| log.send(world, mail))?)
/// }
///
/// let mut world = World::new();
/// world.insert_resource(EventLog::<Ping>::default());
/// world.add_event_log(|log: &mut EventLog<Ping>| log);
/// world.add_system(ping.in_group(groups::FixedStep))?;
/// let radar = world.spawn(Buffer::<Ping>::new());
/// world.update(0.04);
/// assert_eq!(world.get::<Buffer<Ping>>(radar)?.len(), 3);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone, Debug)]
pub struct EventLog<T>(Log<T>);

#[derive(Describe, Clone, Debug)]
#[describe(name = "EventLog")]
struct Log<T> {
    /// The oldest is first.
    batches: Vec<Batch<T>>,
    /// The entities whose buffers hold events from the last filling.
    shown: Vec<Entity>,
    /// The world's version at that time.
    shown_at: u64,
    /// Entities whose buffers hold events that have yet to enter the log.
    adopted: Vec<Entity>,
}

/// The events of one call of `send`.
#[derive(Describe, Clone, Debug)]
struct Batch<T> {
    version: u64,
    /// The sender's elapsed time.
    time: f64,
    events: Vec<(Entity, T)>,
}

/// What each left-out system has yet to read, by its index. It is a left-out resource.
struct ReaderQueues<T>(Vec<(usize, Vec<Batch<T>>)>);

impl<T> Default for EventLog<T> {
    fn default() -> Self {
        Self::from_buffers(Vec::new())
    }
}

impl<T> EventLog<T> {
    /// A log that takes the present contents of these entities' buffers as sent when they were
    /// written. It is for a save from before the buffers had a log.
    pub fn from_buffers(entities: Vec<Entity>) -> Self {
        Self(Log { batches: Vec::new(), shown: Vec::new(), shown_at: 0, adopted: entities })
    }
}

impl<T: BufferElement + Copy> EventLog<T> {
    /// Sends each event to its entity, if that has a buffer. Call it once in each run of the sending
    /// system, with or without events, since it also drops those that all systems have read.
    pub fn send(&mut self, world: &mut World, events: Vec<(Entity, T)>) {
        let log = &mut self.0;
        log.adopt(world);
        let (version, time) = (world.version, world.time().elapsed());
        let is_fresh = |batch: &Batch<T>| (time - batch.time).abs() <= LONGEST_WAIT;
        let batch = Batch { version, time, events };

        let (mut queues, mut oldest) = (take_queues(world), world.version_before_update());
        let mut kept = Vec::new();
        for Reader { system, since, is_left_out } in world.readers_of(info_of::<Buffer<T>>()) {
            if !is_left_out {
                oldest = oldest.min(since);
            } else if let Some(at) = queues.iter().position(|queue| queue.0 == system) {
                kept.push(queues.swap_remove(at));
            }
        }
        for (_, queue) in &mut kept {
            queue.retain(is_fresh);
            if !batch.events.is_empty() && !world.systems.is_replaying {
                queue.push(batch.clone());
            }
        }
        put_queues(world, kept);

        // Marks the buffers as changed, both those that get events and those that lose the previous
        // ones.
        let last = log.batches.last().map_or(&[][..], |last| &last.events);
        for &(entity, _) in last.iter().chain(&batch.events) {
            _ = world.get_mut::<Buffer<T>>(entity);
        }
        log.batches.retain(|old| old.version > oldest && is_fresh(old));
        log.batches.push(batch);
        log.fill(world, log.batches.len() - 1, true);
    }
}

impl<T: BufferElement + Copy> Log<T> {
    fn adopt(&mut self, world: &World) {
        let buffer = ComponentType::of::<Buffer<T>>();
        for entity in mem::take(&mut self.adopted) {
            let Some(held) = world.try_get::<Buffer<T>>(entity) else { continue };
            let written = world.chunk_of(entity).ok().and_then(|of| of.change_version(buffer));
            let events = held.iter().map(|&event| (entity, event)).collect();
            let (version, time) = (written.unwrap_or(0), world.time().elapsed());
            self.batches.push(Batch { version, time, events });
            self.shown.push(entity);
        }
        self.batches.sort_by_key(|batch| batch.version);
    }

    /// The index of the first batch that was sent after this version.
    fn first_after(&self, version: u64) -> usize {
        self.batches.partition_point(|batch| batch.version <= version)
    }

    /// Empties the buffers, and fills them with the batches from `first` on.
    fn fill(&mut self, world: &mut World, first: usize, is_thorough: bool) {
        if is_thorough || !self.shown.is_empty() {
            self.shown.extend(self.copies(world));
            self.shown_at = world.version;
        }
        for entity in self.shown.drain(..) {
            buffer_without_stamp::<T>(world, entity).into_iter().for_each(Buffer::clear);
        }
        for &(entity, event) in self.batches[first..].iter().flat_map(|batch| &batch.events) {
            if let Some(buffer) = buffer_without_stamp(world, entity) {
                self.shown.extend(buffer.is_empty().then_some(entity));
                buffer.push(event);
            }
        }
    }

    /// The entities with events in their buffers, in the chunks that gained entities since the last
    /// filling. An instance starts with a copy of its source's events, which must be cleared too.
    fn copies(&self, world: &mut World) -> Vec<Entity> {
        let firsts: Vec<_> =
            world.query::<&Buffer<T>>().chunks().map(|chunk| chunk.entities[0]).collect();
        let chunks = firsts.into_iter().filter_map(|first| world.chunk_of(first).ok());
        let mut holders = Vec::new();
        for chunk in chunks.filter(|chunk| chunk.order_version() >= self.shown_at) {
            let rows = chunk.entities().iter().zip(chunk.get::<Buffer<T>>().unwrap_or_default());
            holders.extend(rows.filter(|row| !row.1.is_empty()).map(|row| *row.0));
        }
        holders
    }

    /// Fills the buffers from the queue of a left-out system. One that has no queue yet gets this
    /// update's events.
    fn fill_from_queue(&self, world: &mut World, system: usize, since: u64) -> Option<Undo> {
        let mut queues = take_queues(world);
        let unread = match queues.iter_mut().find(|queue| queue.0 == system) {
            Some((_, queue)) => mem::take(queue),
            None => {
                queues.push((system, Vec::new()));
                self.batches[self.first_after(since)..].to_vec()
            }
        };
        put_queues(world, queues);
        if self.shown.is_empty() && unread.is_empty() {
            return None;
        }

        let events = || unread.iter().flat_map(|batch| &batch.events);
        let mut touched = self.copies(world);
        touched.extend(self.shown.iter().copied().chain(events().map(|event| event.0)));
        touched.sort();
        touched.dedup();
        let mut set_aside =
            |entity| Some((entity, mem::take(buffer_without_stamp::<T>(world, entity)?)));
        let before: Vec<_> = touched.into_iter().filter_map(&mut set_aside).collect();
        for &(entity, event) in events() {
            buffer_without_stamp(world, entity).into_iter().for_each(|buffer| buffer.push(event));
        }
        Some(Box::new(move |world| {
            for (entity, old) in before {
                if let Some(buffer) = buffer_without_stamp(world, entity) {
                    *buffer = old;
                }
            }
        }))
    }
}

fn take_queues<T: 'static>(world: &mut World) -> Vec<(usize, Vec<Batch<T>>)> {
    world.resource_mut::<ReaderQueues<T>>().map(|all| mem::take(&mut all.0)).unwrap_or_default()
}

fn put_queues<T: 'static>(world: &mut World, queues: Vec<(usize, Vec<Batch<T>>)>) {
    if let Ok(all) = world.resource_mut::<ReaderQueues<T>>() {
        all.0 = queues;
    }
}

/// An entity's buffer, for a write that snapshots notice and change filters do not.
#[expect(unsafe_code, reason = "writes a component without changing its version")]
fn buffer_without_stamp<T: BufferElement>(
    world: &mut World,
    entity: Entity,
) -> Option<&mut Buffer<T>> {
    let info = info_of::<Buffer<T>>();
    world.jobs.wait_for_type(info, Mode::Write);
    let (column, row) = world.storage().find_value(entity, info)?;
    column.stamp(column.version());
    // SAFETY: the row holds a `Buffer<T>`, the jobs that use that type have ended, and the world is
    // borrowed exclusively for as long as the result.
    Some(unsafe { &mut *column.at(row).cast() })
}

impl World {
    /// Has the [`EventLog`] that `find` finds in the resource `R` fill its buffers for each system.
    /// While there is no such resource, the buffers stay as they are.
    pub fn add_event_log<R: 'static, T: BufferElement + Copy>(
        &mut self,
        find: fn(&mut R) -> &mut EventLog<T>,
    ) {
        let fill = move |world: &mut World, reader: Option<Reader>| {
            let mut log = world.edit_resource(|held| mem::take(find(held)))?.0;
            let undo = match reader {
                Some(Reader { system, since, is_left_out: true }) => {
                    log.fill_from_queue(world, system, since)
                }
                _ => {
                    log.adopt(world);
                    let since = reader.map_or(world.version_before_update(), |it| it.since);
                    log.fill(world, log.first_after(since), false);
                    None
                }
            };
            world.edit_resource(|held| *find(held) = EventLog(log));
            undo
        };
        self.insert_left_out_resource(ReaderQueues::<T>(Vec::new()));
        let events = Events { buffer: info_of::<Buffer<T>>(), fill: Arc::new(fill) };
        self.systems.event_logs.events.push(events);
    }
}

impl<T: Describe> Describe for EventLog<T> {
    const HAS_ENTITIES: bool = true;
    const HAS_INTERIOR_MUTABILITY: bool = false;

    fn shape() -> Shape {
        Log::<T>::shape()
    }

    /// The log holds versions, which depend on every system that ran. So, like change versions, it
    /// stays out of the hash.
    fn encode(&self, out: &mut Encoder) {
        if !out.is_hashing() {
            self.0.encode(out);
        }
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        Log::decode(input).map(Self)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.0.map_entities(map);
    }
}
