//! Where a system came from. A save uses this to find the same one in another run.

use std::any::{TypeId, type_name};

use super::table::Node;
use crate::world::World;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Origin {
    /// The Rust path of its function or type.
    pub path: &'static str,
    /// The types of its parameters and, for a function, of its result.
    pub signature: &'static str,
    /// Whether it was added once the game was running, so that a new run starts without it.
    pub is_late: bool,
    /// Whether it joined or left a group once the game was running.
    pub was_moved: bool,
}

impl Origin {
    pub fn of<T>() -> Self {
        Self { path: type_name::<T>(), ..Self::default() }
    }
}

/// A system that a new run starts with, and that this run has removed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Removed {
    pub index: usize,
    pub name: &'static str,
    pub type_id: TypeId,
    pub origin: Origin,
}

impl World {
    /// Records whether a new system was added after the game began. One that was removed and is
    /// added again does not count as late.
    pub(super) fn note_added(&mut self, node: &mut Node) {
        let removed = &mut self.systems.removed;
        let earlier =
            removed.iter().position(|of| (of.type_id, of.name) == (node.type_id, node.name));
        node.origin.is_late = earlier.map(|at| removed.remove(at)).is_none() && self.is_under_way();
    }

    pub(super) fn note_moved(&mut self, index: usize) {
        let is_under_way = self.is_under_way();
        self.systems.node_mut(index).origin.was_moved |= is_under_way;
        self.refresh_listeners();
    }

    /// Whether the game has begun, so that a change to the systems is not part of the set-up that
    /// every run repeats.
    fn is_under_way(&self) -> bool {
        self.time().tick() > 0 && !self.stage.is_in_create_hook
    }

    pub(crate) fn note_removed(&mut self, index: usize) {
        let &Node { name, type_id, origin, is_left_out, .. } = self.systems.node(index);
        if !is_left_out && !origin.is_late && self.time().tick() > 0 {
            self.systems.removed.push(Removed { index, name, type_id, origin });
        }
    }
}
