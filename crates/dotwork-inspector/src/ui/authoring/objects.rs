//! The list of a scene's objects, with its search.

use dotwork_bake::{Object, ObjectId};
use dotwork_editor::LiveBake;
use egui::{RichText, Role, Ui, WidgetInfo, vec2};

use crate::ui::list::{self, List};
use crate::ui::theme::{self, ROW};
use crate::ui::widgets;

const MOST_ROWS: f32 = 6.0;
/// Deeper objects are indented no further.
const MOST_LEVELS: usize = 8;

#[derive(Default)]
pub(super) struct ObjectList {
    search: String,
    /// The indices that the search found, and the revision of the scene that it looked in.
    found: Option<(u64, Vec<usize>)>,
}

impl ObjectList {
    /// It gives the object that was clicked. With `reveals` it scrolls to the chosen one.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        live: &LiveBake,
        chosen: Option<ObjectId>,
        reveals: bool,
    ) -> Option<ObjectId> {
        let objects = live.scene().objects();
        let is_typed = widgets::search_box(ui, &mut self.search, "Search objects").changed();
        self.found.take_if(|found| is_typed || found.0 != live.revision());
        if self.found.is_none() && !self.search.is_empty() {
            let fits = |&index: &usize| {
                let text = format!("{} {}", objects[index].name, type_names(&objects[index]));
                widgets::matches(&text, &self.search)
            };
            self.found = Some((live.revision(), (0..objects.len()).filter(fits).collect()));
        }
        let found = self.found.as_ref().map(|found| &found.1);
        let rows = found.map_or(objects.len(), Vec::len);
        if rows == 0 {
            widgets::note(ui, "No object has that name or component.");
            return None;
        }
        let index = chosen.filter(|_| reveals).and_then(|id| live.scene().index_of(id));
        let revealed =
            index.and_then(|at| found.map_or(Some(at), |all| all.binary_search(&at).ok()));

        let mut clicked = None;
        let size = vec2(ui.available_width(), (rows as f32).min(MOST_ROWS) * ROW);
        ui.allocate_ui(size, |ui| {
            List::new(ui, "objects", rows).reveal(revealed).show(ui, |ui, range| {
                for object in range.map(|row| &objects[found.map_or(row, |found| found[row])]) {
                    let above = std::iter::successors(object.parent, |&at| objects[at].parent);
                    let depth = if found.is_some() { 0 } else { above.take(MOST_LEVELS).count() };
                    let is_chosen = chosen == Some(object.id);
                    let response = list::row(ui, object.id, is_chosen, |ui| row(ui, object, depth));
                    let name = || format!("Object {}", object.name);
                    response.widget_info(|| {
                        WidgetInfo::selected(Role::Button, true, is_chosen, name())
                    });
                    if response.clicked() {
                        clicked = Some(object.id);
                    }
                }
            });
        });
        clicked
    }
}

fn row(ui: &mut Ui, object: &Object, depth: usize) {
    ui.add_space(depth as f32 * widgets::FOLD_WIDTH);
    let color = match object {
        Object { is_active: false, .. } => theme::WEAK,
        Object { prefab_root: Some(_), .. } => theme::GOOD,
        _ => theme::TEXT,
    };
    widgets::cut(ui, RichText::new(&*object.name).color(color));
    let prefab =
        if object.prefab_root.is_some() && object.parent.is_none() { "prefab  " } else { "" };
    let types = RichText::new(format!("{prefab}{}", type_names(object))).small().weak();
    widgets::split_line(ui, |ui| _ = widgets::cut(ui, types), |_| {});
}

fn type_names(object: &Object) -> String {
    object.components.iter().map(|component| component.name()).collect::<Vec<_>>().join(", ")
}
