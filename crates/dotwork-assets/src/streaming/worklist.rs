//! Lists of the scenes and sections that have work to do. With them, the cost of an update depends on
//! the loads under way, and not on the number of scenes and sections.
//!
//! A worklist never changes a result. The change log says which requests have come or gone, and an
//! update visits its entries in the same order as a walk over everything would.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use dotwork_ecs::{ChangeLog, Entity, World};

use super::components::{BlockingLoad, RequestLoad, Scene};
use super::requests::AutoLoad;
use super::scenes::{Instance, SectionSlot};
use super::state::StreamingState;
use super::task::Progress;

/// Data that is derived from the state and the world. A clone is empty, and is worked out again.
pub(super) struct Cache<T>(pub Option<T>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self(None)
    }
}

/// The positions of the state's instances. These maps are never iterated.
#[derive(Default)]
pub(super) struct Index {
    pub by_entity: HashMap<Entity, usize>,
    /// The latest instance of each file that was not requested as a separate copy.
    pub by_path: HashMap<Arc<Path>, usize>,
}

impl Index {
    pub fn of(instances: &[Instance]) -> Self {
        let mut index = Self::default();
        instances.iter().enumerate().for_each(|(at, scene)| index.add(at, scene));
        index
    }

    pub fn add(&mut self, at: usize, scene: &Instance) {
        self.by_entity.insert(scene.entity, at);
        if !scene.options.is_new_instance {
            self.by_path.insert(scene.path.key.clone(), at);
        }
    }
}

/// The instances that have something to do, by position.
#[derive(Default)]
pub(super) struct SceneWorklist {
    /// Those that each update must visit. They include each one with a load under way.
    pub due: BTreeSet<usize>,
    pub waiting_headers: BTreeSet<usize>,
    waiting_sections: BTreeSet<usize>,
}

/// Lists the scene entities that come or go, and the entities whose requests do.
pub(super) type RequestLog = ChangeLog<(Scene, RequestLoad, BlockingLoad)>;

impl StreamingState {
    /// Has the next update visit each instance that the game has changed the requests of.
    pub fn follow_requests(&mut self, log: &mut RequestLog, world: &World) {
        let changed = log.read(world);
        self.worklist.0 = self.worklist.0.take().and_then(|mut worklist| {
            for &entity in changed? {
                // Anything but a section may be a scene that is gone, and then all are visited.
                let (at, _) = self.find_section(entity, world)?;
                self.instances[at].worklist.0 = None;
                worklist.due.insert(at);
            }
            Some(worklist)
        });
    }
}

impl SceneWorklist {
    /// Puts an instance in the right lists once it has just been updated.
    pub fn note(&mut self, at: usize, scene: &Instance) {
        let sections = scene.worklist.0.as_ref();
        let is_due = match scene.header {
            Progress::Loading(_) => true,
            Progress::Loaded(()) => {
                scene.options.auto_load == AutoLoad::ByDistance
                    || sections.is_none_or(|sections| !sections.due.is_empty())
            }
            Progress::Idle | Progress::Failed(_) => false,
        };
        let can_start = sections.is_some_and(|it| it.next_waiting(0, &scene.sections).is_some());
        put(&mut self.due, at, is_due);
        put(&mut self.waiting_headers, at, matches!(scene.header, Progress::Idle));
        put(&mut self.waiting_sections, at, can_start);
    }

    /// The first instance from `from` on that can act, given what there is room to start.
    pub fn next(
        &self,
        from: usize,
        can_start_header: bool,
        can_start_section: bool,
    ) -> Option<usize> {
        let sets = [
            Some(&self.due),
            can_start_header.then_some(&self.waiting_headers),
            can_start_section.then_some(&self.waiting_sections),
        ];
        sets.into_iter().flatten().filter_map(|set| first(set, from)).min()
    }
}

/// The sections of one instance, by position.
#[derive(Default)]
pub(super) struct SectionWorklist {
    /// Those that are loading, or whose requests are blocking ones.
    pub due: BTreeSet<usize>,
    /// The other requests that have not started.
    pub waiting: BTreeSet<usize>,
    pub loaded: usize,
    pub first_failed: Option<usize>,
}

impl SectionWorklist {
    pub fn of(sections: &[SectionSlot], world: &World) -> Self {
        let mut worklist = Self::default();
        sections.iter().enumerate().for_each(|(at, section)| worklist.note(at, section, world));
        worklist
    }

    /// Puts a section in the right lists. It must not be counted as loaded yet.
    pub fn note(&mut self, at: usize, section: &SectionSlot, world: &World) {
        let is_waiting =
            matches!(section.progress, Progress::Idle) && world.has::<RequestLoad>(section.entity);
        let is_blocking = is_waiting && world.has::<BlockingLoad>(section.entity);
        put(&mut self.due, at, is_blocking || section.progress.is_loading());
        put(&mut self.waiting, at, is_waiting && !is_blocking);
        self.loaded += usize::from(section.merged().is_some());
        if let Progress::Failed(_) = section.progress {
            self.first_failed = Some(self.first_failed.map_or(at, |first| first.min(at)));
        }
    }

    /// The first section from `from` on that can act, given whether there is room to start one.
    pub fn next(&self, from: usize, has_room: bool, sections: &[SectionSlot]) -> Option<usize> {
        let waiting = self.next_waiting(from, sections).filter(|_| has_room);
        first(&self.due, from).into_iter().chain(waiting).min()
    }

    /// All the others wait for section 0.
    fn next_waiting(&self, from: usize, sections: &[SectionSlot]) -> Option<usize> {
        first(&self.waiting, from).filter(|&at| at == 0 || sections[0].merged().is_some())
    }
}

fn put(set: &mut BTreeSet<usize>, at: usize, is_member: bool) {
    _ = if is_member { set.insert(at) } else { set.remove(&at) };
}

fn first(set: &BTreeSet<usize>, from: usize) -> Option<usize> {
    set.range(from..).next().copied()
}
