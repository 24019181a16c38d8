//! A command buffer: the writers of the main thread and of jobs, in the order that they play.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dotwork_describe::Entity;
use dotwork_jobs::parts::{Fence, Mode};
use dotwork_jobs::profile::{self, Category};

use super::command::Command;
use super::job_arg::CommandsView;
use super::placeholder::{Created, Tag};
use super::player::{CommandPlayer, keyed_runs};
use super::writer::CommandWriter;
use crate::error::Error;
use crate::world::{Report, World};

/// How often a [`CommandBuffer`](crate::CommandBuffer) can still be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plays {
    /// It has had its one playback.
    Never,
    /// It waits for its one playback.
    Once,
    /// It is replayable.
    Repeatedly,
}

/// The writers of one job, in the order of its parts, or one writer of the buffer's own thread.
/// A job takes them out while it runs.
#[derive(Default)]
pub(super) struct Section(Mutex<Vec<CommandWriter>>);

impl Section {
    pub fn writers(&self) -> MutexGuard<'_, Vec<CommandWriter>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Commands that you play yourself. Systems use [`Commands`](crate::Commands) instead.
///
/// It dereferences to a [`CommandWriter`], which has the commands. Recording after playback panics,
/// until the buffer is [cleared](Self::clear).
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Follows(Entity);
/// let mut commands = CommandBuffer::new();
/// let leader = commands.spawn(());
/// let dog = commands.spawn(Follows(leader));
///
/// let mut world = World::new();
/// commands.play(&mut world)?;
/// assert_eq!(world.get::<Follows>(commands.resolve(dog)?)?.0, commands.resolve(leader)?);
/// # Ok::<(), Error>(())
/// ```
pub struct CommandBuffer {
    /// What this thread has recorded since the last job.
    pub(crate) current: CommandWriter,
    /// The first `sealed` sections are in use. The rest are empty, and are kept to reuse their
    /// memory.
    sections: Vec<Arc<Section>>,
    sealed: usize,
    /// Each job that records into the buffer claims this for reading. The buffers of systems do not
    /// use it, because the world waits for all jobs before it plays them.
    pub(super) fence: Fence,
    tag: Tag,
    is_replayable: bool,
    was_played: bool,
    is_half_cleared: bool,
    created: Created,
}

impl CommandBuffer {
    /// An empty buffer for one playback.
    pub fn new() -> Self {
        Self::tagged(fresh_tag())
    }

    /// An empty buffer that can be played many times, into any world. Each playback clones the
    /// recorded values, and creates entities of its own.
    pub fn replayable() -> Self {
        Self { is_replayable: true, ..Self::new() }
    }

    /// A buffer for systems, which gets its tag when one takes it.
    pub(crate) fn of_world() -> Self {
        Self::tagged(Tag::new(0, true))
    }

    fn tagged(tag: Tag) -> Self {
        let mut current = CommandWriter::new();
        current.begin(tag.section(0), None);
        Self {
            current,
            sections: Vec::new(),
            sealed: 0,
            fence: Fence::default(),
            tag,
            is_replayable: false,
            was_played: false,
            is_half_cleared: false,
            created: Created::default(),
        }
    }

    /// The argument that lets a job record into this buffer. The job gets a `&mut CommandWriter`.
    ///
    /// Its commands play after those recorded so far, in the order of a serial run of the job.
    ///
    /// # Panics
    /// If the buffer was played, and not cleared since.
    #[track_caller]
    pub fn writer(&mut self) -> CommandsView<'_> {
        self.check_unplayed();
        CommandsView { buffer: self, world: None }
    }

    /// Waits for the world's jobs and for those that record into the buffer, and then makes its
    /// changes.
    ///
    /// A command that fails is skipped, and goes to the world's [`ErrorPolicy`](crate::ErrorPolicy).
    /// One for an entity that has been destroyed is skipped with no report.
    ///
    /// # Errors
    /// If it was played before, and is not [replayable](Self::replayable).
    pub fn play(&mut self, world: &mut World) -> Result<(), Error> {
        let (span, mut failures) = (profile::span(Category::Playback, "commands"), Vec::new());
        let count = world.during_playback(|world| self.play_counted(world, &mut failures))?;
        drop(span.count(count as u64));
        failures.into_iter().for_each(|failure| world.report(failure));
        world.stage.after_playback.into_iter().for_each(|run_observers| run_observers(world));
        Ok(())
    }

    /// Plays the buffer, and returns the number of commands.
    pub(crate) fn play_counted(
        &mut self,
        world: &mut World,
        failures: &mut Vec<Report>,
    ) -> Result<usize, Error> {
        if self.plays() == Plays::Never {
            return Err(Error::PlayedTwice);
        }
        self.fence.wait(Mode::Write);
        // If a job has panicked, that must be resumed now and not between two commands.
        world.complete_jobs();
        self.was_played = true;
        let sealed = &self.sections[..self.sealed];
        let of_sections = sealed.iter().flat_map(|section| {
            let (writers, mut at) = (section.writers(), 0..);
            std::iter::from_fn(move || Some(writers.get(at.next()?)?.handed_out()))
        });
        self.created.reset(of_sections.chain([self.current.handed_out()]));

        // Commands see the links as they are, and leave the reverse lists right for what follows.
        world.update_links();
        let count = world.with_list_gaps(true, |world| {
            let (created, keeps) = (&mut self.created, self.is_replayable);
            let mut player = CommandPlayer::new(world, created, keeps, failures);
            sealed.iter().for_each(|section| player.play_section(&mut section.writers()));
            player.play_section(std::slice::from_mut(&mut self.current));
            player.finish()
        });
        world.update_links();
        Ok(count)
    }

    /// The entity that a placeholder became in the latest playback. A real handle stays as it is.
    ///
    /// # Errors
    /// If the placeholder is of another buffer, or no entity was created for it.
    pub fn resolve(&self, entity: Entity) -> Result<Entity, Error> {
        self.created.resolve(entity).ok_or(Error::Placeholder { entity })
    }

    /// Waits for the buffer's jobs and drops its commands, so that it can record again.
    pub fn clear(&mut self) {
        self.reset(fresh_tag());
    }

    /// Empties it for a system to take.
    pub(crate) fn recycle(&mut self) {
        self.is_replayable = false;
        self.reset(Tag::new(0, true));
    }

    /// Gives an unused buffer the numbers of its placeholders.
    #[inline]
    pub(crate) fn retag(&mut self, tag: Tag) {
        self.tag = tag;
        self.current.begin(tag.section(0), None);
    }

    /// Waits for the jobs that record into `other`, and becomes a copy of it.
    pub(crate) fn copy_from(&mut self, other: &Self) -> Result<(), Error> {
        other.fence.wait(Mode::Write);
        self.reset(other.tag);
        self.sections.resize_with(self.sections.len().max(other.sealed), Arc::default);
        self.sealed = other.sealed;
        for (copy, section) in self.sections.iter().zip(&other.sections[..other.sealed]) {
            let (mut copies, writers) = (copy.writers(), section.writers());
            copies.resize_with(writers.len(), CommandWriter::new);
            copies
                .iter_mut()
                .zip(&*writers)
                .try_for_each(|(copy, writer)| copy.copy_from(writer))?;
        }
        (self.is_replayable, self.was_played) =
            (other.plays() == Plays::Repeatedly, other.was_played);
        self.current.copy_from(&other.current)
    }

    /// How often it can still be played.
    pub fn plays(&self) -> Plays {
        match (self.is_replayable && !self.is_half_cleared, self.was_played) {
            (true, _) => Plays::Repeatedly,
            (false, false) => Plays::Once,
            (false, true) => Plays::Never,
        }
    }

    pub(crate) fn set_plays(&mut self, plays: Plays) {
        (self.is_replayable, self.was_played) = (plays == Plays::Repeatedly, plays == Plays::Never);
    }

    /// Waits for its jobs, and visits each command that it would play, in that order.
    pub(crate) fn each_command(&self, mut visit: impl FnMut(&Command)) {
        if self.plays() == Plays::Never {
            return;
        }
        self.fence.wait(Mode::Write);
        let mut visit_section = |writers: &[CommandWriter]| {
            let mut runs: Vec<_> = writers.iter().enumerate().flat_map(keyed_runs).collect();
            crate::util::sort_by_key(&mut runs, |run| run.0);
            let commands = runs.into_iter().flat_map(|(_, part, run)| &writers[part].commands[run]);
            commands.flat_map(Command::singles).for_each(|command| visit(&command));
        };
        self.sections[..self.sealed].iter().for_each(|section| visit_section(&section.writers()));
        visit_section(std::slice::from_ref(&self.current));
    }

    fn reset(&mut self, tag: Tag) {
        self.fence.wait(Mode::Write);
        // If a value's `Drop` panics, the half-cleared buffer can be neither played nor added to.
        (self.was_played, self.is_half_cleared) = (true, true);
        for section in &self.sections[..self.sealed] {
            section.writers().iter_mut().for_each(CommandWriter::clear);
        }
        self.current.clear();
        self.created.reset(std::iter::empty());
        self.current.begin(tag.section(0), None);
        (self.sealed, self.tag, self.was_played, self.is_half_cleared) = (0, tag, false, false);
    }

    #[inline]
    pub(crate) fn is_unused(&self) -> bool {
        self.sealed == 0 && self.current.commands.is_empty()
    }

    /// Appends a section for a job after all that is recorded so far. Returns it with the numbers
    /// for its placeholders.
    pub(super) fn open_section(&mut self) -> (Arc<Section>, std::ops::Range<u64>) {
        self.sections.resize_with(self.sections.len().max(self.sealed + 2), Arc::default);
        let system = self.current.system;
        let mut own = self.sections[self.sealed].writers();
        own.resize_with(1, CommandWriter::new);
        std::mem::swap(&mut own[0], &mut self.current);
        self.sealed += 2;
        self.current.begin(self.tag.section(self.sealed), system);
        (self.sections[self.sealed - 1].clone(), self.tag.section(self.sealed - 1))
    }

    #[inline]
    #[track_caller]
    fn check_unplayed(&self) {
        assert!(
            !self.was_played,
            "cannot record into a command buffer that was played; clear it first"
        );
    }
}

fn fresh_tag() -> Tag {
    static BUFFERS: AtomicU64 = AtomicU64::new(0);
    Tag::new(BUFFERS.fetch_add(1, Relaxed), false)
}

impl Default for CommandBuffer {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for CommandBuffer {
    type Target = CommandWriter;

    fn deref(&self) -> &CommandWriter {
        &self.current
    }
}

impl DerefMut for CommandBuffer {
    #[inline]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut CommandWriter {
        self.check_unplayed();
        &mut self.current
    }
}

impl fmt::Debug for CommandBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CommandBuffer")
            .field("was_played", &self.was_played)
            .finish_non_exhaustive()
    }
}
