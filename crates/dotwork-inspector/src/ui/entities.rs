//! The hierarchy, or the results of a search.

use egui::Ui;

use super::context::{self, PanelContext};
use super::list::List;
use super::widgets;
use crate::model::{EntityTree, Search};

#[derive(Default)]
pub(super) struct EntitiesPanel {
    hierarchy: EntityTree,
    text: String,
    search: Option<Search>,
    /// The entity that the tree was last unfolded for.
    revealed: Option<dotwork_ecs::Entity>,
}

impl EntitiesPanel {
    pub fn search_for(&mut self, text: String) {
        self.search = (!text.trim().is_empty()).then(|| Search::new(&text));
        (self.text, self.revealed) = (text, None);
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let help = "Each word must be part of the entity's name or of a component's.\n\
                    c:Health looks at components only, and 12v1 is a handle.";
        let search_box = widgets::search_box(ui, &mut self.text, "Search entities");
        let mut restarts = search_box.on_hover_text(help).changed();
        match &mut self.search {
            Some(search) => restarts |= results(ui, cx, search),
            None => self.tree(ui, cx),
        }
        if restarts {
            let text = std::mem::take(&mut self.text);
            self.search_for(text);
        }
    }

    fn tree(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let selected = cx.selected();
        let is_new = std::mem::replace(&mut self.revealed, selected) != selected;
        let revealed =
            selected.filter(|_| is_new).and_then(|it| self.hierarchy.reveal(cx.world, it));
        let rows = self.hierarchy.len(cx.world);
        if rows == 0 {
            return widgets::note(ui, "The world has no entities.");
        }
        List::new(ui, "tree", rows).reveal(revealed).show(ui, |ui, range| {
            for row in self.hierarchy.rows(cx.world, range) {
                cx.entity_row(ui, &row, |ui| {
                    let is_open = (row.children > 0).then_some(row.is_expanded);
                    if widgets::branch(ui, row.depth, is_open, &context::title(&row)) {
                        self.hierarchy.set_expanded(row.entity, !row.is_expanded);
                    }
                });
            }
        });
    }
}

/// It says whether to search again.
fn results(ui: &mut Ui, cx: &mut PanelContext<'_>, search: &mut Search) -> bool {
    search.advance(cx.world);
    let (found, mut again) = (widgets::counted(search.len(), "match", "matches"), false);
    let status = match search.is_done() {
        true => found,
        false => {
            ui.ctx().request_repaint();
            format!("{found} in {:.0}%", search.progress() * 100.0)
        }
    };
    widgets::split_line(ui, |ui| again = ui.button("Refresh").clicked(), |ui| _ = ui.weak(status));
    List::new(ui, "results", search.len()).show(ui, |ui, range| {
        search.rows(cx.world, range).iter().for_each(|row| cx.entity_row(ui, row, |_| {}));
    });
    again
}
