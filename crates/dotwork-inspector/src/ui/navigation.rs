//! What is selected, which panels are in front, and the way back.

use std::fmt;
use std::str::FromStr;

use dotwork_ecs::{ComponentType, Entity, SystemId};

use crate::model::ArchetypeKey;

/// The most selections that Back remembers.
const MOST_STEPS: usize = 100;

/// A tab of the [`Inspector`](super::Inspector). It parses from its title, in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Panel {
    /// The hierarchy, on the left.
    Entities,
    /// The selected entity, system, component type or archetype, on the right.
    Inspector,
    /// The selected entity's source object, on the right.
    #[cfg(feature = "bake")]
    Authoring,
    /// The systems in run order, at the bottom.
    Systems,
    /// The component types, at the bottom.
    Components,
    /// The archetypes, at the bottom.
    Archetypes,
    /// A frame's timeline, at the bottom.
    Profiler,
    /// Who changed what, at the bottom.
    Journal,
}

impl Panel {
    pub(super) const LEFT: &[Self] = &[Self::Entities];
    pub(super) const RIGHT: &[Self] = &[
        Self::Inspector,
        #[cfg(feature = "bake")]
        Self::Authoring,
    ];
    pub(super) const BOTTOM: &[Self] =
        &[Self::Systems, Self::Components, Self::Archetypes, Self::Profiler, Self::Journal];
}

impl fmt::Display for Panel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl FromStr for Panel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let all = [Self::LEFT, Self::RIGHT, Self::BOTTOM].concat();
        let names: Vec<_> = all.iter().map(|panel| panel.to_string().to_lowercase()).collect();
        let found = names.iter().position(|name| name.eq_ignore_ascii_case(text));
        found.map(|at| all[at]).ok_or_else(|| format!("the panels are {}", names.join(", ")))
    }
}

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

pub(super) struct Navigation {
    pub right: Panel,
    pub bottom: Panel,
    /// The last entity that was selected. It stays outlined while something else is shown.
    pub entity: Option<Entity>,
    /// Whether the selection changed in the last frame, so that lists should scroll to it.
    pub is_fresh: bool,
    steps: Vec<Selection>,
    /// How many of the steps lead up to the selection.
    taken: usize,
}

impl Default for Navigation {
    fn default() -> Self {
        let (right, bottom, steps) = (Panel::Inspector, Panel::Systems, Vec::new());
        Self { right, bottom, entity: None, is_fresh: false, steps, taken: 0 }
    }
}

impl Navigation {
    pub fn selection(&self) -> Option<&Selection> {
        self.steps[..self.taken].last()
    }

    pub fn bring_forward(&mut self, panel: Panel) {
        if Panel::RIGHT.contains(&panel) {
            self.right = panel;
        } else if Panel::BOTTOM.contains(&panel) {
            self.bottom = panel;
        }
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
            _ => self.right = Panel::Inspector,
        }
    }
}
