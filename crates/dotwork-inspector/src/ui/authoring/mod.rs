//! The scene's source objects beside what they were baked to, with live edits and saving.

mod object;
mod objects;

use std::path::Path;

use dotwork_bake::{ObjectId, Patch};
use dotwork_ecs::{Entity, World};
use dotwork_editor::LiveBake;
use dotwork_editor::edit::{Edit, EditError, FieldPath, SourceObject};
use dotwork_graphics::DebugLines;
use egui::{Button, Key, Label, Modifiers, RichText, ScrollArea, TextEdit, Ui};

use self::objects::ObjectList;
use super::context::{Link, PanelContext};
use super::panels::{Dock, Panel};
use super::{theme, widgets};

#[derive(Default)]
pub(super) struct AuthoringPanel {
    list: ObjectList,
    chosen: Option<ObjectId>,
    /// The entity that was selected in the last frame. A new selection chooses its object.
    followed: Option<Entity>,
    /// The chosen object, and the revision at which it was read.
    shown: Option<(u64, SourceObject)>,
    /// A new value that waits for the user to name a file in it.
    draft: Option<(FieldPath, String)>,
    /// Why the last save was refused, if that was for a newer file.
    conflict: Option<String>,
}

/// What the user asked of an object in this frame.
enum Request {
    Edit(Edit),
    Choose(ObjectId),
}

impl AuthoringPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        // It is taken out, because the rest of `cx` is needed beside it.
        let Some(scene) = cx.scene.take() else {
            return widgets::note(ui, "This world has no scene file.");
        };
        match scene.open() {
            Ok(live) => self.show_scene(ui, cx, live),
            Err(reason) => widgets::note(ui, reason.to_string()),
        }
        cx.scene = Some(scene);
    }

    /// Those of the chosen object, while this panel is in front.
    pub fn gizmos(&mut self, cx: &mut PanelContext<'_>, lines: &mut DebugLines) {
        let live = cx.scene.as_mut().and_then(|scene| scene.opened());
        let front = cx.navigation.tabs.front(Dock::Right);
        if let (Some(live), Some(id), Panel::Authoring) = (live, self.chosen, front) {
            live.draw_gizmos(id, lines);
        }
    }

    fn show_scene(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, live: &mut LiveBake) {
        let is_new_selection = self.followed != cx.selected();
        if is_new_selection {
            self.followed = cx.selected();
            (self.chosen, self.draft) = (self.followed.and_then(|at| live.object_of(at)), None);
        }
        self.save_bar(ui, cx, live);
        let clicked = self.list.show(ui, live, self.chosen, is_new_selection);
        ui.separator();

        let is_current = |(revision, object): &(u64, SourceObject)| {
            (*revision, Some(object.id)) == (live.revision(), self.chosen)
        };
        let read = || Some((live.revision(), live.object(self.chosen?)?));
        let shown = self.shown.take().filter(is_current).or_else(read);
        let mut request = clicked.map(Request::Choose);
        if let Some((_, object)) = &shown {
            request = request.or(self.draft_box(ui).map(Request::Edit));
            let area = ScrollArea::vertical().id_salt(object.id).auto_shrink(false);
            let asked = area.show(ui, |ui| object::show(ui, cx, live, object)).inner;
            request = request.or(asked);
        } else if self.followed.is_some() && self.chosen.is_none() {
            let text = "The selected entity was made while the game ran, so it has no source \
                        object. If it is an instance, choose its prefab above.";
            widgets::note(ui, text);
        } else {
            widgets::note(ui, "Choose an object above, or click on it in the scene.");
        }
        self.shown = shown;
        match (request, self.chosen) {
            (Some(Request::Choose(id)), _) => self.choose(cx, live, id),
            (Some(Request::Edit(edit)), Some(id)) => self.edit(cx, live, id, edit),
            _ => {}
        }
    }

    fn choose(&mut self, cx: &mut PanelContext<'_>, live: &LiveBake, id: ObjectId) {
        (self.chosen, self.draft) = (Some(id), None);
        self.shown = live.object(id).map(|object| (live.revision(), object));
        if let Some(baked) = self.shown.as_ref().and_then(|shown| shown.1.entities.first()) {
            cx.go(Link::Entity(baked.entity));
        } else {
            (cx.navigation.entity, self.followed) = (None, None);
        }
    }

    fn edit(&mut self, cx: &mut PanelContext<'_>, live: &mut LiveBake, id: ObjectId, edit: Edit) {
        let path = edit.path().clone();
        // A drag passes through refused values, whose errors should not outlast it.
        *cx.error = None;
        rebake(cx, |world| match live.edit(world, id, edit) {
            Err(EditError::Incomplete { template }) => {
                self.draft = Some((path, template));
                Ok(Patch::default())
            }
            outcome => outcome.inspect(|_| self.draft = None),
        });
    }

    fn draft_box(&mut self, ui: &mut Ui) -> Option<Edit> {
        let (path, text) = self.draft.as_mut()?;
        widgets::note(ui, format!("{path} needs a file. Type its path between the quotes."));
        let editor = TextEdit::singleline(text).code_editor().desired_width(f32::INFINITY);
        let response = widgets::named(ui.add(editor), format!("New {path}"));
        let is_entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let buttons = |ui: &mut Ui| ["Apply", "Cancel"].map(|text| ui.button(text).clicked());
        let [is_applied, is_cancelled] = ui.horizontal(buttons).inner;
        let edit = (is_entered || is_applied).then(|| Edit::Write(path.clone(), text.clone()));
        self.draft.take_if(|_| is_cancelled);
        ui.separator();
        edit
    }

    fn save_bar(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, live: &mut LiveBake) {
        let unsaved: Vec<_> = live.unsaved().map(file_name).collect();
        let has_edits = !unsaved.is_empty();
        let state = match has_edits {
            true => RichText::new(format!("Unsaved: {}", unsaved.join(", "))).color(theme::WARNING),
            false => RichText::new("No unsaved edits").weak(),
        };
        let mut saves = has_edits && ui.input_mut(|it| it.consume_key(Modifiers::COMMAND, Key::S));
        let mut reverts = false;
        let buttons = |ui: &mut Ui| {
            let save = ui.add_enabled(has_edits, Button::new("Save"));
            saves |= save.on_hover_text("Write the edits to their files (Ctrl+S)").clicked();
            let (text, hint) = match has_edits {
                true => ("Revert", "Drop the unsaved edits, and read the files again"),
                false => ("Reload", "Read the files again"),
            };
            reverts = ui.button(text).on_hover_text(hint).clicked();
        };
        widgets::split_line(ui, buttons, |ui| _ = widgets::cut(ui, state));

        self.conflict.take_if(|_| !has_edits);
        if let Some(conflict) = &self.conflict {
            ui.add(Label::new(RichText::new(conflict).color(theme::ERROR)).wrap());
            if ui.button("Reapply my edits to the new file").clicked() {
                rebake(cx, |world| live.reapply(world).inspect(|_| self.conflict = None));
            }
        }
        if reverts {
            rebake(cx, |world| live.revert(world));
        }
        match saves.then(|| live.save()) {
            Some(Err(EditError::ChangedOnDisk(path))) => {
                let name = file_name(&path);
                self.conflict = Some(format!("Not saved: {name} has changed on disk."));
            }
            Some(Err(error)) => cx.fail(error),
            _ => {}
        }
    }
}

/// Patches the world, if that is allowed. The history is then dropped: its frames were baked from
/// the old scene, so their entities would not match the source objects.
fn rebake(cx: &mut PanelContext<'_>, patch: impl FnOnce(&mut World) -> Result<Patch, EditError>) {
    let mut touched = 0;
    cx.change(|world| patch(world).map(|it| touched = it.created + it.changed + it.destroyed));
    if touched > 0 {
        cx.probe.history.forget();
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
