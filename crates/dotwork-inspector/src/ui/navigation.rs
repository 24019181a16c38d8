//! What is selected, which panels are in front, and the way back.

use dotwork_ecs::{ComponentType, Entity, SystemId};

use super::panels::{Panel, Tabs};
use crate::model::ArchetypeKey;

/// The most selections that Back remembers.
const MOST_STEPS: usize = 100;

/// What the panel Inspector can show.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Selection {
    Entity(Entity),
    System(SystemId),
    Component(ComponentType),
    Archetype(ArchetypeKey),
}

/// Where a click leads.
#[derive(Clone, Debug)]
pub(super) enum Link {
    Entity(Entity),
    System(SystemId),
    /// The journal and the profiler know a system by its name alone.
    SystemNamed(String),
    Component(ComponentType),
    Archetype(ArchetypeKey),
    /// The entities that a search finds.
    Search(String),
    JournalOfEntity(Entity),
    JournalOfText(String),
    ProfileOfSystem(String),
    ProfileOfFrame(u64),
}

#[derive(Default)]
pub(super) struct Navigation {
    pub tabs: Tabs,
    /// The last entity that was selected. It stays outlined while something else is shown.
    pub entity: Option<Entity>,
    /// Whether the selection changed in the last frame, so that lists should scroll to it.
    pub is_fresh: bool,
    steps: Vec<Selection>,
    /// How many of the steps lead up to the selection. Forward goes through the rest.
    taken: usize,
}

impl Navigation {
    pub fn selection(&self) -> Option<&Selection> {
        self.steps[..self.taken].last()
    }

    /// Forgets all selections, which mean nothing in another world.
    pub fn clear(&mut self) {
        *self = Self { tabs: std::mem::take(&mut self.tabs), ..Self::default() };
    }

    pub fn select(&mut self, selection: Selection) {
        if self.selection() != Some(&selection) {
            self.steps.truncate(self.taken);
            self.steps.drain(..self.taken.saturating_sub(MOST_STEPS));
            self.steps.push(selection);
        }
        self.arrive(self.steps.len());
    }

    pub fn can_go(&self, by: isize) -> bool {
        (1..=self.steps.len()).contains(&self.taken.saturating_add_signed(by))
    }

    pub fn go(&mut self, by: isize) {
        if self.can_go(by) {
            self.arrive(self.taken.saturating_add_signed(by));
        }
    }

    fn arrive(&mut self, taken: usize) {
        (self.taken, self.is_fresh) = (taken, true);
        match self.selection() {
            Some(&Selection::Entity(entity)) => self.entity = Some(entity),
            _ => self.tabs.bring_forward(Panel::Inspector),
        }
    }
}
