//! What a world is doing just now: which system runs, and whether the game has begun.

use std::panic::{self, AssertUnwindSafe};

use super::World;

/// Ends each refusal of a change by a left-out system, or by one that reads the simulation.
pub(crate) const LOCAL_WORLD_HELP: &str = "help: what differs between players belongs in the local \
    world (`App::local_system`), and `Look`, `Tint` and `DrawnMatrix` change how a simulated entity \
    is drawn; see the manual page local-world";

/// The system whose code is running.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Running {
    pub name: Option<&'static str>,
    /// What is newer than this version counts as changed.
    pub since: u64,
    pub fence: Option<usize>,
    /// Whether one of its parameters changes enabled bits or versions that another one tests. Its
    /// jobs are then ordered more strictly, so that results repeat.
    pub shares_bits: bool,
    pub is_one_off: bool,
    /// Also set for whatever a left-out system runs.
    pub is_left_out: bool,
}

/// What tells the program's set-up, which every run repeats, from what happens during one run.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stage {
    /// Whether a snapshot has been taken, or an image loaded.
    pub was_captured: bool,
    pub is_in_plugin: bool,
    pub is_in_create_hook: bool,
    /// Runs the observers, once the world has had any. Commands cannot name that later module.
    pub after_playback: Option<fn(&mut World)>,
}

/// What first inserted a type of resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inserter {
    /// The program's set-up or a `create` hook, which every run has.
    SetUp,
    Plugin,
    /// The game, once it was running.
    Play,
}

impl World {
    /// The name of the system whose code is running, or `None` between updates.
    pub fn running_system(&self) -> Option<&'static str> {
        self.running.name
    }

    /// Who is inserting a resource that is inserted now.
    pub(crate) fn inserter(&self) -> Inserter {
        let Stage { was_captured, is_in_plugin, is_in_create_hook, .. } = self.stage;
        if is_in_plugin {
            Inserter::Plugin
        } else if (was_captured || self.time().tick() > 0) && !is_in_create_hook {
            Inserter::Play
        } else {
            Inserter::SetUp
        }
    }

    /// Runs `work` and then `restore`, even if `work` panics.
    #[inline(always)]
    pub(crate) fn finally<R>(
        &mut self,
        work: impl FnOnce(&mut Self) -> R,
        restore: impl FnOnce(&mut Self),
    ) -> R {
        let id = self.id;
        let result = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
        if self.id == id {
            restore(self);
        }
        let result = result.unwrap_or_else(|payload| panic::resume_unwind(payload));
        assert!(self.id == id, "a system must not replace the world that runs it");
        result
    }
}
