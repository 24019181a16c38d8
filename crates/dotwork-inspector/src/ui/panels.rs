//! Which panels there are, and the dock of each.

use std::fmt;

use dotwork_ecs::{Failure, Result};
use egui::Ui;

use super::context::PanelContext;

/// A tab of the [`Inspector`](super::Inspector). It displays as its title.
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
    /// The panel that was [added](super::Inspector::add_panel) with this title.
    Custom(&'static str),
}

impl fmt::Display for Panel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Custom(title) => f.write_str(title),
            built_in => fmt::Debug::fmt(built_in, f),
        }
    }
}

/// A side of the window, which holds panels as tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dock {
    /// Beside the tab Entities.
    Left,
    /// Beside the tab Inspector.
    Right,
    /// Beside the tab Systems.
    Bottom,
}

pub(super) type ShowPanel = Box<dyn FnMut(&mut Ui, &mut PanelContext<'_>)>;

/// All the tabs of an inspector, and which one is in front in each dock.
pub(super) struct Tabs {
    all: Vec<(Panel, Dock, Option<ShowPanel>)>,
    fronts: [Panel; 3],
}

impl Default for Tabs {
    fn default() -> Self {
        let all = vec![
            (Panel::Entities, Dock::Left, None),
            (Panel::Inspector, Dock::Right, None),
            #[cfg(feature = "bake")]
            (Panel::Authoring, Dock::Right, None),
            (Panel::Systems, Dock::Bottom, None),
            (Panel::Components, Dock::Bottom, None),
            (Panel::Archetypes, Dock::Bottom, None),
            (Panel::Profiler, Dock::Bottom, None),
            (Panel::Journal, Dock::Bottom, None),
        ];
        Self { all, fronts: [Panel::Entities, Panel::Inspector, Panel::Systems] }
    }
}

impl Tabs {
    pub fn add(&mut self, title: &'static str, dock: Dock, show: ShowPanel) -> Result {
        if title.is_empty() || title.contains(',') || self.named(title).is_ok() {
            return Err(Failure::new(format_args!(
                "cannot add the inspector panel `{title}`\n\
                 help: give it a title that no other panel has, with no comma in it"
            )));
        }
        self.all.push((Panel::Custom(title), dock, Some(show)));
        Ok(())
    }

    /// The panel with this title, in any case.
    pub fn named(&self, title: &str) -> Result<Panel> {
        let titles: Vec<_> = self.all.iter().map(|tab| tab.0.to_string().to_lowercase()).collect();
        let found = titles.iter().position(|known| *known == title.to_lowercase());
        found.map(|at| self.all[at].0).ok_or_else(|| {
            let titles = titles.join(", ");
            Failure::new(format_args!("the inspector has no panel `{title}`; it has {titles}"))
        })
    }

    pub fn in_dock(&self, dock: Dock) -> Vec<Panel> {
        self.all.iter().filter(|tab| tab.1 == dock).map(|tab| tab.0).collect()
    }

    pub fn front(&self, dock: Dock) -> Panel {
        self.fronts[dock as usize]
    }

    pub fn bring_forward(&mut self, panel: Panel) {
        if let Some(&(_, dock, _)) = self.all.iter().find(|tab| tab.0 == panel) {
            self.fronts[dock as usize] = panel;
        }
    }

    /// Draws a panel that was added. Its function is taken out meanwhile, since `cx` holds the tabs.
    pub fn show_custom(panel: Panel, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let tabs = &mut cx.navigation.tabs.all;
        let Some(at) = tabs.iter().position(|tab| tab.0 == panel) else { return };
        let Some(mut show) = tabs[at].2.take() else { return };
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| show(ui, cx));
        cx.navigation.tabs.all[at].2 = Some(show);
    }
}
