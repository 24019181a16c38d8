//! The toolbar: pausing, stepping and scrubbing the simulation, and the choice of world and debug views.

use dotwork_ecs::World;
use dotwork_graphics::DebugLines;
use dotwork_local::DebugViews;
use egui::{Button, DragValue, Rect, Response, Shape, Slider, Stroke, Ui, vec2};

use super::context::PanelContext;
use super::theme;
use super::widgets::{self, named};

#[derive(Default)]
pub(super) struct Toolbar {
    pub game_has_clicks: bool,
    pub shows_local: bool,
}

#[derive(Clone, Copy)]
enum Icon {
    Play,
    Pause,
    Forward,
    Back,
}

impl Toolbar {
    /// `cx` holds the simulation, whichever world the panels show.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, local: Option<&mut World>) {
        let right = |ui: &mut Ui| {
            ui.selectable_value(&mut self.game_has_clicks, true, "Game")
                .on_hover_text("The left button goes to the game");
            ui.selectable_value(&mut self.game_has_clicks, false, "Select")
                .on_hover_text("A click in the scene selects an entity");
            ui.weak("Clicks:");
            ui.separator();
            if let Some(local) = local {
                ui.selectable_value(&mut self.shows_local, true, "Local")
                    .on_hover_text("Show what only this player has, such as the camera");
                ui.selectable_value(&mut self.shows_local, false, "Simulation")
                    .on_hover_text("Show the world that all players share");
                ui.weak("World:");
                ui.separator();
                if let Ok(views) = local.resource_mut::<DebugViews>() {
                    debug_views(ui, views);
                }
            }
        };
        widgets::split_line(ui, right, |ui| time(ui, cx));
    }
}

/// A menu with a check box for each debug view, if the app has any.
fn debug_views(ui: &mut Ui, views: &mut DebugViews) {
    if views.switches().next().is_some() {
        ui.menu_button("Show", |ui| {
            views.switches().for_each(|(name, is_shown)| _ = ui.checkbox(is_shown, name));
        });
        ui.separator();
    }
}

fn time(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let history = &mut cx.probe.history;
    let (frames, now, is_paused) = (history.frames(), cx.world.time().tick(), history.is_paused());
    let earlier = frames.iter().copied().rfind(|&frame| frame < now);

    let back = |ui: &mut Ui| icon_button(ui, Icon::Back, "Step back", false).clicked();
    let goes_back = ui.add_enabled_ui(earlier.is_some(), back).inner;
    let mut wanted = earlier.filter(|_| goes_back);
    let (icon, name) = if is_paused { (Icon::Play, "Resume") } else { (Icon::Pause, "Pause") };
    if icon_button(ui, icon, name, is_paused).clicked() {
        history.set_paused(!is_paused);
    }
    if icon_button(ui, Icon::Forward, "Step", false).clicked() {
        history.step();
    }
    ui.separator();

    let first = frames.first().map_or(now, |&first| first.min(now));
    let last = frames.last().map_or(now, |&last| last.max(now));
    let mut frame = now;
    ui.weak("Frame");
    ui.add_enabled_ui(first < last, |ui| {
        let number = DragValue::new(&mut frame).range(first..=last).update_while_editing(false);
        let number = named(ui.add_sized(vec2(58.0, 18.0), number), "Frame number");
        // The range would move under the pointer otherwise.
        if number.gained_focus() || number.drag_started() {
            history.set_paused(true);
        }
        let seconds = egui::Label::new(format!("{:.2} s", cx.world.time().elapsed()));
        ui.add_sized(vec2(58.0, 18.0), seconds);
        ui.weak(first.to_string());
        ui.spacing_mut().slider_width = (ui.available_width() - 50.0).max(40.0);
        let slider = Slider::new(&mut frame, first..=last).show_value(false).smart_aim(false);
        let slider = named(ui.add(slider), "Timeline");
        // A slider misses a press and a release that fall within one slow frame.
        let is_quick = ui.input(|it| it.pointer.primary_pressed() && it.pointer.primary_released());
        if let Some(pointer) = slider.hover_pos().filter(|_| is_quick) {
            let share = egui::remap_clamp(pointer.x, slider.rect.x_range().shrink(7.0), 0.0..=1.0);
            frame = first + (share * (last - first) as f32).round() as u64;
        }
        ui.weak(last.to_string());
    });
    if frame != now {
        wanted = frames.iter().copied().min_by_key(|kept| kept.abs_diff(frame));
    }
    if let Some(frame) = wanted.filter(|&frame| frame != now) {
        if let Err(error) = history.seek(cx.world, frame) {
            cx.fail(error);
        }
        // They were drawn for another frame.
        cx.world.resource_mut::<DebugLines>().iter_mut().for_each(|lines| lines.clear());
    }
}

fn icon_button(ui: &mut Ui, icon: Icon, name: &str, is_on: bool) -> Response {
    let response = ui.add(Button::new("").min_size(vec2(30.0, 20.0)).selected(is_on));
    let (center, painter) = (response.rect.center(), ui.painter());
    let bar = |x: f32| {
        let rect = Rect::from_center_size(center + vec2(x, 0.0), vec2(2.5, 10.0));
        painter.rect_filled(rect, 0.0, theme::TEXT);
    };
    let triangle = |base: f32, tip: f32| {
        let side = 5.0_f32.copysign(tip - base);
        let corners = [vec2(base, -side), vec2(tip, 0.0), vec2(base, side)].map(|by| center + by);
        painter.add(Shape::convex_polygon(corners.into(), theme::TEXT, Stroke::NONE));
    };
    match icon {
        Icon::Play => triangle(-4.0, 5.0),
        Icon::Pause => [-2.5, 2.5].into_iter().for_each(bar),
        Icon::Forward | Icon::Back => {
            let way = if matches!(icon, Icon::Forward) { 1.0 } else { -1.0 };
            triangle(-5.0 * way, 3.0 * way);
            bar(4.0 * way);
        }
    }
    named(response, name).on_hover_text(name)
}
