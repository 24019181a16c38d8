//! Events, the readers of changes, and observers. One mechanism carries them all.
//!
//! - A *topic* is what can be read: one type of event, or one kind of change to one component.
//! - A *batch* is a list of events that never changes once it is written, so readers share it.
//! - Each reader has an *inbox* with the batches that it has yet to read. An inbox is part of its
//!   system's state, so snapshots, saves and the hash hold it.
//! - Each topic has a *channel*, which puts new batches into the inboxes of its readers. What the
//!   world's own thread sends, and what the storage logs, waits there until a *flush* makes a batch
//!   of it.
//!
//! A snapshot flushes, so no result may depend on where one batch ends and the next begins.

mod batch;
mod buffers;
mod changes;
mod channel;
mod feed;
mod filling;
mod inbox;
mod list;
mod observers;
mod outbox;
mod read_args;
mod reader;
mod table;
mod travel;
mod trigger;
mod writer;

pub use changes::{EntityOnly, OnAdd, OnDestroy, OnRemove, OnSet, WithValue};
pub(super) use feed::AfterRun;
pub(crate) use inbox::AnyInbox;
pub use list::{EventIter, Events};
pub use read_args::EachEvent;
pub use reader::{EventReader, Subscription};
pub(crate) use table::{EventTable, Inboxes};
pub use travel::Travel;
pub use trigger::{On, Trigger, Triggered};
pub use writer::{EventSink, EventWriter, EventsView};

use crate::world::Captured;

/// How many events may wait for one reader, unless their type says otherwise.
const DEFAULT_BACKLOG: usize = 1 << 20;

/// A message between systems. Send it to all readers with an [`EventWriter`] or
/// [`World::send`](crate::World::send), or aim it at an entity with
/// [`World::trigger`](crate::World::trigger).
///
/// The derive also describes the type, and takes the options `#[event(backlog = N)]` and
/// `#[event(travels = Relationship)]`. For a type that is described already, such as a component,
/// write `impl Event for Type {}`.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(Event, Clone)]
/// struct Goal(u32);
///
/// fn keep_score(goals: EventReader<Goal>, mut score: ResMut<u32>) {
///     *score += goals.iter().map(|goal| goal.0).sum::<u32>();
/// }
///
/// let mut world = World::new();
/// world.insert_resource(0_u32);
/// world.add_system(keep_score)?;
/// world.send(Goal(3));
/// (0..5).for_each(|_| world.update(0.1));
/// assert_eq!(*world.resource::<u32>()?, 3);
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    note = "add `#[derive(Event, Clone)]` to it"
)]
pub trait Event: Captured + Sync {
    /// How many events may wait for one reader through a whole update. Past that, the oldest are
    /// dropped until half as many are left, and the world reports a warning.
    const BACKLOG: usize = DEFAULT_BACKLOG;

    /// The relationship along which it goes on, after the observers of its target have seen it.
    const TRAVELS: Option<Travel> = None;
}
