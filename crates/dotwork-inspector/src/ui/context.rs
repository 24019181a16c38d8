//! What every panel is given.

use std::fmt::Display;

use dotwork_ecs::{ComponentType, Entity, World};
use egui::{RichText, Ui};

pub(super) use super::navigation::Link;
use super::navigation::{Navigation, Selection};
use super::storage::{is_common, type_names};
use super::{theme, widgets};
use crate::model::{EntityRow, Probe};

pub(super) struct Cx<'a> {
    pub world: &'a mut World,
    #[cfg(feature = "bake")]
    pub scene: Option<&'a mut dotwork_editor::edit::EditableScene>,
    pub probe: &'a mut Probe,
    pub navigation: &'a mut Navigation,
    /// Why nothing may be changed, if that is so.
    pub read_only: Option<&'a str>,
    /// It is followed once all panels are drawn.
    pub link: Option<Link>,
    pub error: &'a mut Option<String>,
}

impl Cx<'_> {
    pub fn selected(&self) -> Option<Entity> {
        self.navigation.entity
    }

    pub fn is_showing(&self, selection: Selection) -> bool {
        self.navigation.selection() == Some(&selection)
    }

    pub fn go(&mut self, link: Link) {
        self.link = Some(link);
    }

    /// Shows an error in the status bar, until it is dismissed.
    pub fn fail(&mut self, error: impl Display) {
        *self.error = Some(error.to_string());
    }

    /// Changes the world if that is allowed, and shows the error if it fails.
    pub fn change<T, E: Display>(&mut self, change: impl FnOnce(&mut World) -> Result<T, E>) {
        if let Some(reason) = self.read_only {
            self.fail(reason);
        } else if let Err(error) = change(self.world) {
            self.fail(error);
        }
    }

    pub fn link(&mut self, ui: &mut Ui, text: impl Into<String>, link: impl FnOnce() -> Link) {
        if widgets::link(ui, text).clicked() {
            self.go(link());
        }
    }

    pub fn entity_link(&mut self, ui: &mut Ui, entity: Entity) {
        let row = EntityRow::of(self.world, entity);
        let text = if row.is_alive { title(&row) } else { format!("{entity} (destroyed)") };
        self.link(ui, text, || Link::Entity(entity));
    }

    pub fn component_link(&mut self, ui: &mut Ui, component: ComponentType) {
        self.link(ui, component.name(), || Link::Component(component));
    }

    pub fn system_link(&mut self, ui: &mut Ui, name: &str) {
        self.link(ui, name, || Link::SystemNamed(name.into()));
    }

    /// Links that wrap, after a weak word.
    pub fn component_links(&mut self, ui: &mut Ui, word: &str, types: &[ComponentType]) {
        if !types.is_empty() {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing = egui::vec2(9.0, 0.0);
                if !word.is_empty() {
                    ui.weak(word);
                }
                types.iter().for_each(|&component| self.component_link(ui, component));
            });
        }
    }

    /// A row of a list of entities, which selects its entity. `start` draws what comes before the name.
    pub fn entity_row(&mut self, ui: &mut Ui, row: &EntityRow, start: impl FnOnce(&mut Ui)) {
        let is_selected = self.selected() == Some(row.entity);
        let (color, state) = match row {
            EntityRow { is_alive: false, .. } => (theme::ERROR, "destroyed  "),
            EntityRow { is_remnant: true, .. } => (theme::WARNING, "remnant  "),
            EntityRow { is_prefab: true, .. } => (theme::GOOD, "prefab  "),
            EntityRow { is_disabled: true, .. } => (theme::WEAK, "disabled  "),
            _ => (theme::TEXT, ""),
        };
        let response = super::list::row(ui, row.entity, is_selected, |ui| {
            start(ui);
            let handle = RichText::new(format!("{state}{}", row.entity)).small().weak();
            let name = match &row.name {
                Some(name) => RichText::new(name),
                None => RichText::new(telling_types(self.world, row.entity)).italics(),
            };
            let name = name.color(color);
            widgets::split_line(ui, |ui| _ = ui.label(handle), |ui| _ = widgets::cut(ui, name));
        });
        if response.clicked() {
            self.go(Link::Entity(row.entity));
        }
    }
}

/// An entity's name, or else its handle.
pub(super) fn title(row: &EntityRow) -> String {
    row.name.clone().unwrap_or_else(|| format!("Entity {}", row.entity))
}

/// What an entity with no name goes by.
fn telling_types(world: &World, entity: Entity) -> String {
    let types = world.archetype_of(entity).into_iter().flat_map(|archetype| archetype.types());
    let types: Vec<_> = types.filter(|&component| !is_common(component)).collect();
    if types.is_empty() { "Entity".into() } else { type_names(&types) }
}
