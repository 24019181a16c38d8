//! The tree of groups and systems, in run order.

use dotwork_ecs::SystemId;
use egui::{RichText, Ui};

use super::context::{Link, PanelContext};
use super::list::List;
use super::navigation::Selection;
use super::table::{Column, Table};
use super::theme;
use super::widgets::{self, named};
use crate::model::{self, SystemKind, SystemView};

const TABLE: Table = Table(&[
    Column::wide("System", 1.0),
    Column::number("Entities", 66.0),
    Column::number("Main thread", 76.0),
    Column::number("Jobs", 66.0),
    Column::text("", 4.0),
    Column::wide("State", 1.0),
]);

#[derive(Default)]
pub(super) struct SystemsPanel {
    search: String,
    folded: Vec<SystemId>,
    shows_playback: bool,
}

impl SystemsPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let right = |ui: &mut Ui| _ = ui.checkbox(&mut self.shows_playback, "Playback points");
        widgets::split_line(ui, right, |ui| {
            widgets::search_box(ui, &mut self.search, "Search systems by name or component");
        });
        let mut all = model::systems(cx.world);
        if !self.shows_playback {
            // A group that holds nothing else goes with them.
            all.retain(|it| {
                it.kind != SystemKind::Playback || cx.is_showing(Selection::System(it.id))
            });
            let groups: Vec<_> = all.iter().filter_map(|system| system.group).collect();
            all.retain(|it| it.kind != SystemKind::Group || groups.contains(&it.id));
        }
        let shown = self.shown(&all);
        let selected = shown.iter().position(|system| cx.is_showing(Selection::System(system.id)));
        TABLE.header(ui, None);
        let list = List::new(ui, "systems", shown.len());
        list.reveal(selected.filter(|_| cx.navigation.is_fresh)).show(ui, |ui, range| {
            range.for_each(|index| self.row(ui, cx, index, shown[index]));
        });
    }

    /// The matches of a search with the groups around them, or else all that is not folded away.
    fn shown<'a>(&self, all: &'a [SystemView]) -> Vec<&'a SystemView> {
        let mut shown = Vec::new();
        if self.search.trim().is_empty() {
            let mut deepest = usize::MAX;
            for system in all {
                if system.depth <= deepest {
                    deepest =
                        if self.folded.contains(&system.id) { system.depth } else { usize::MAX };
                    shown.push(system);
                }
            }
            return shown;
        }
        let mut depth_of_next = 0;
        for system in all.iter().rev() {
            let queries = system.queries.iter().map(|query| &query.text[..]);
            let text = queries.chain([system.name]).collect::<Vec<_>>().join(" ");
            if system.depth < depth_of_next || widgets::matches(&text, &self.search) {
                depth_of_next = system.depth;
                shown.push(system);
            }
        }
        shown.reverse();
        shown
    }

    fn row(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, index: usize, system: &SystemView) {
        let is_selected = cx.is_showing(Selection::System(system.id));
        let response = TABLE.row(ui, index, is_selected, |cells| {
            cells.add(|ui| {
                let is_group = system.kind == SystemKind::Group;
                let is_open = !self.folded.contains(&system.id);
                if widgets::branch(ui, system.depth, is_group.then_some(is_open), system.name) {
                    self.folded.retain(|&id| id != system.id);
                    self.folded.extend(is_open.then_some(system.id));
                }
                switch(ui, cx, system, "");
                let name = RichText::new(system.name);
                widgets::cut(
                    ui,
                    match (system.idle.is_some(), is_group) {
                        (true, _) => name.weak(),
                        (false, true) => name.strong(),
                        (false, false) => name,
                    },
                );
            });
            let has_queries = !system.queries.is_empty();
            cells.text(if has_queries { widgets::count(system.entities) } else { String::new() });
            let time = cx.probe.profiler.time_of(system.name);
            for time in [time.main, time.jobs] {
                cells.text(if time.is_zero() { String::new() } else { widgets::duration(time) });
            }
            cells.add(|_| {});
            cells.text(match (&system.failure, &system.idle) {
                (Some(failure), _) => widgets::sentence(failure, theme::ERROR),
                (None, Some(idle)) => widgets::sentence(&idle.to_string(), theme::WARNING),
                (None, None) => "".into(),
            });
        });
        if response.clicked() {
            cx.go(Link::System(system.id));
        }
    }
}

/// The box that switches a system on and off.
pub(super) fn switch(ui: &mut Ui, cx: &mut PanelContext<'_>, system: &SystemView, text: &str) {
    let mut is_on = system.is_enabled;
    let response = ui.checkbox(&mut is_on, text);
    let response =
        if text.is_empty() { named(response, format!("Run {}", system.name)) } else { response };
    if response.changed() {
        cx.change(|world| world.set_system_enabled(system.id, is_on));
    }
}
