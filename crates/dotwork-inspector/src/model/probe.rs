//! What has to watch a world as it runs.

use dotwork_assets::Name;
use dotwork_ecs::World;
use dotwork_ecs::observe::Journal;

use super::{History, Profiler};

const JOURNAL_ENTRIES: usize = 16_384;

/// The profiler, history and journal of one world. See the [module](super) for an example.
#[derive(Debug)]
#[non_exhaustive]
pub struct Probe {
    /// Recent frames to go back to, and the pause switch.
    pub history: History,
    /// Where the time of recent frames went.
    pub profiler: Profiler,
}

impl Probe {
    /// Starts to watch a world, with its journal on.
    pub fn attach(world: &mut World) -> Self {
        let probe = Self { history: History::default(), profiler: Profiler::default() };
        probe.set_journaling(world, true);
        probe
    }

    /// Stops watching, so that the world pays for nothing.
    pub fn detach(self, world: &mut World) {
        world.stop_journal();
    }

    /// Starts the journal, or drops it.
    pub fn set_journaling(&self, world: &mut World, is_on: bool) {
        if !is_on {
            world.stop_journal();
        } else if !world.is_journaling() {
            world.start_journal(Journal::new(JOURNAL_ENTRIES).naming(Name::as_str));
        }
    }

    /// Updates the world under watch, unless the history is paused. Says whether it did.
    pub fn update(&mut self, world: &mut World, seconds: f64) -> bool {
        let is_due = self.history.take_turn();
        if is_due {
            self.before_update(world, seconds);
            world.update(seconds);
            self.after_update(world);
        }
        is_due
    }

    /// For a loop that updates the world itself, once [`History::take_turn`] has allowed it: call
    /// this last thing before the update.
    pub fn before_update(&mut self, world: &mut World, seconds: f64) {
        self.history.before_update(world, seconds);
        self.profiler.before_update();
    }

    /// Call this first thing after the update.
    pub fn after_update(&mut self, world: &mut World) {
        self.profiler.after_update(world);
        self.history.after_update(world);
    }
}
