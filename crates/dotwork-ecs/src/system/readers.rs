//! Work that is done for a system just before it runs: filling [event buffers](super::event_log),
//! and bringing up to date the resources that follow from components.

use std::any::TypeId;
use std::sync::Arc;

use crate::component::Info;
use crate::world::World;

/// What a world does for the readers of certain types.
#[derive(Default)]
pub(crate) struct Services {
    pub(super) events: Vec<Events>,
    /// The version at which the running update began.
    update_start: Option<u64>,
}

/// Puts the buffers back as they were before a left-out system.
pub(super) type Undo = Box<dyn FnOnce(&mut World) + Send>;

pub(super) struct Events {
    pub buffer: &'static Info,
    /// Fills the buffers for a system or, with none, for the code between updates.
    pub show: Arc<dyn Fn(&mut World, Option<Reader>) -> Option<Undo> + Send + Sync>,
}

/// A system that may read a type of buffer.
#[derive(Clone, Copy)]
pub(super) struct Reader {
    pub system: usize,
    /// The version of its last run.
    pub since: u64,
    pub is_left_out: bool,
}

/// What a system's parameters reach, besides queries.
pub(crate) struct Reach {
    /// `None` for a function that is run once.
    pub system: Option<usize>,
    pub is_whole_world: bool,
    pub values: Vec<TypeId>,
}

impl World {
    /// Comes before the parameters of the running system are made.
    #[inline]
    pub(super) fn serve_reader(&mut self, reach: &Reach, undo: &mut Vec<Undo>) {
        self.refresh_resources(&reach.values);

        let Some(system) = reach.system else { return };
        for at in 0..self.systems.services.events.len() {
            let events = &self.systems.services.events[at];
            if self.reads(system, reach, events.buffer) {
                let (since, is_left_out) = (self.running.since, self.running.is_left_out);
                undo.extend(events.show.clone()(self, Some(Reader { system, since, is_left_out })));
            }
        }
    }

    fn reads(&self, system: usize, reach: &Reach, info: &'static Info) -> bool {
        let mut queries = self.systems.node(system).queries.iter();
        reach.is_whole_world || queries.any(|(core, _)| core.description.usage_of(info).is_some())
    }

    /// The started systems that may read a component, apart from those that are running.
    pub(super) fn readers_of(&self, info: &'static Info) -> impl Iterator<Item = Reader> {
        self.systems.iter().filter(|of| of.1.is_started).filter_map(move |(system, node)| {
            let body = node.body.try_borrow().ok()?;
            let reader = Reader { system, since: node.last_run, is_left_out: node.is_left_out };
            self.reads(system, body.as_ref()?.reach(), info).then_some(reader)
        })
    }

    /// What this update has sent is newer than this version.
    pub(super) fn version_before_update(&self) -> u64 {
        self.systems.services.update_start.unwrap_or(self.version)
    }

    /// Runs the groups of one update, and then leaves its events in their buffers.
    pub(super) fn with_events_of_update(&mut self, groups: impl FnOnce(&mut Self)) {
        self.systems.services.update_start = Some(self.version);
        groups(self);
        for at in 0..self.systems.services.events.len() {
            self.systems.services.events[at].show.clone()(self, None);
        }
        self.systems.services.update_start = None;
    }
}
