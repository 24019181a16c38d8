//! What every panel is given.

use std::fmt::{self, Display};

use dotwork_describe::{Decoder, Describe, Encoder, Value};
use dotwork_ecs::parts::AsReadOnly;
use dotwork_ecs::{ComponentType, Entity, Failure, Query, QueryData, World};
use egui::{RichText, Ui};

pub(super) use super::navigation::Link;
use super::navigation::{Navigation, Selection};
use super::storage::{is_common, type_names};
use super::{fields, theme, widgets};
use crate::model::entity::why_read_only;
use crate::model::{EntityRow, Probe};

/// What a panel is given each time that it is drawn: the world, the selection, and the widgets of
/// the built-in panels. See [`Inspector::add_panel`](super::Inspector::add_panel).
pub struct PanelContext<'a> {
    pub(super) world: &'a mut World,
    pub(super) is_local: bool,
    #[cfg(feature = "bake")]
    pub(super) scene: Option<&'a mut dotwork_editor::edit::EditableScene>,
    pub(super) probe: &'a mut Probe,
    pub(super) navigation: &'a mut Navigation,
    /// Why nothing may be changed, if that is so.
    pub(super) read_only: Option<&'a str>,
    /// The link that was clicked. It is followed once all panels are drawn.
    pub(super) link: Option<Link>,
    pub(super) error: &'a mut Option<String>,
}

impl fmt::Debug for PanelContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PanelContext").field("is_local", &self.is_local).finish_non_exhaustive()
    }
}

impl PanelContext<'_> {
    /// The world that the inspector shows.
    pub fn world(&self) -> &World {
        self.world
    }

    /// A read-only query of that world.
    pub fn query<D: QueryData>(&mut self) -> Query<'_, AsReadOnly<D>> {
        self.world.query()
    }

    /// Whether it is an app's local world, and not its simulation.
    pub fn is_local(&self) -> bool {
        self.is_local
    }

    /// The entity that was last selected. It may have been destroyed since.
    pub fn selected(&self) -> Option<Entity> {
        self.navigation.entity
    }

    /// Selects an entity, as a click on it does.
    pub fn select(&mut self, entity: Entity) {
        self.go(Link::Entity(entity));
    }

    /// Shows an error in the status bar, until it is dismissed.
    pub fn fail(&mut self, error: impl Display) {
        *self.error = Some(error.to_string());
    }

    /// Changes the world, and tells the history so. If the world is read-only, as in a rollback
    /// session, or `change` fails, the status bar says why.
    pub fn change<T, E: Display>(&mut self, change: impl FnOnce(&mut World) -> Result<T, E>) {
        if let Some(reason) = self.read_only {
            return self.fail(reason);
        }
        match change(self.world) {
            Ok(_) => self.probe.history.note_edit(),
            Err(error) => self.fail(error),
        }
    }

    /// Shows a value with the editors that components have, and says whether it was edited. A type
    /// with an opaque or skipped field is only shown.
    pub fn edit<T: Describe>(&mut self, ui: &mut Ui, name: &str, value: &mut T) -> bool {
        let mut edit = || {
            let (shape, mut shown) = (T::shape(), Value::of(value)?);
            if !fields::show(ui, self, name, &shape, &mut shown) {
                return Ok(false);
            }
            if let Some(reason) = why_read_only(&shape) {
                return Err(Failure::new(format_args!("`{name}` is read-only: {reason}")));
            }
            let mut out = Encoder::new();
            shown.write(&shape, &mut out)?;
            let blobs = out.blobs().to_vec();
            *value = T::decode(&mut Decoder::new(&out.finish()?).with_blobs(&blobs))?;
            Ok(true)
        };
        edit().inspect_err(|error| self.fail(error)).unwrap_or(false)
    }

    pub(super) fn is_showing(&self, selection: Selection) -> bool {
        self.navigation.selection() == Some(&selection)
    }

    pub(super) fn go(&mut self, link: Link) {
        self.link = Some(link);
    }

    pub(super) fn link(
        &mut self,
        ui: &mut Ui,
        text: impl Into<String>,
        link: impl FnOnce() -> Link,
    ) {
        if widgets::link(ui, text).clicked() {
            self.go(link());
        }
    }

    /// Shows an entity's name as a link that selects it.
    pub fn entity_link(&mut self, ui: &mut Ui, entity: Entity) {
        let row = EntityRow::of(self.world, entity);
        let text = if row.is_alive { title(&row) } else { format!("{entity} (destroyed)") };
        self.link(ui, text, || Link::Entity(entity));
    }

    pub(super) fn component_link(&mut self, ui: &mut Ui, component: ComponentType) {
        self.link(ui, component.name(), || Link::Component(component));
    }

    pub(super) fn system_link(&mut self, ui: &mut Ui, name: &str) {
        self.link(ui, name, || Link::SystemNamed(name.into()));
    }

    /// A dim word and then a link to each type, wrapped over as many lines as they need.
    pub(super) fn component_links(&mut self, ui: &mut Ui, word: &str, types: &[ComponentType]) {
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
    pub(super) fn entity_row(&mut self, ui: &mut Ui, row: &EntityRow, start: impl FnOnce(&mut Ui)) {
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
                None => RichText::new(distinctive_types(self.world, row.entity)).italics(),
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

/// The label of an entity with no name: those of its component types that most entities lack.
fn distinctive_types(world: &World, entity: Entity) -> String {
    let types = world.archetype_of(entity).into_iter().flat_map(|archetype| archetype.types());
    let types: Vec<_> = types.filter(|&component| !is_common(component)).collect();
    if types.is_empty() { "Entity".into() } else { type_names(&types) }
}
