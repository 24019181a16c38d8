//! The inspector as an overlay: egui's input from the window, and its output on the canvas.

use std::time::Duration;

use dotwork_window::winit::event::{ElementState, MouseButton, WindowEvent};
use dotwork_window::winit::keyboard::{KeyCode, PhysicalKey};
use dotwork_window::winit::window::Window;
use egui_winit::State;

use super::RunningAppInspector;
use super::painter::Painter;
use crate::ui::SceneArea;
use dotwork_app::RunningApp;
use dotwork_ecs::Result;
use dotwork_math::vec2;
use dotwork_window::{Canvas, FramePlan, Overlay, Painting};
use egui::epaint::ClippedShape;
use egui::{Order, Pos2, RawInput, Rect, ViewportId};

const KEY: KeyCode = KeyCode::F12;
/// A screenshot has no earlier frame for egui to take its sizes from.
const SCREENSHOT_PASSES: usize = 3;

/// Until the inspector is first opened, this only watches for its key.
#[derive(Default)]
pub(super) struct InspectorOverlay {
    is_toggled: bool,
    gui: Option<Box<Gui>>,
}

#[derive(Default)]
struct Gui {
    context: egui::Context,
    input: Option<State>,
    painter: Painter,
    /// That of the last frame, if the inspector was open in it.
    area: Option<SceneArea>,
    shapes: Vec<ClippedShape>,
    /// The time until egui wants to run again.
    rest: Duration,
    cursor: Option<Pos2>,
    /// A button that went down in the scene keeps the pointer for the game until it comes up.
    game_button: Option<MouseButton>,
}

impl Overlay for InspectorOverlay {
    fn event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        if let WindowEvent::KeyboardInput { event, is_synthetic, .. } = event
            && event.physical_key == PhysicalKey::Code(KEY)
        {
            self.is_toggled ^= event.state.is_pressed() && !event.repeat && !is_synthetic;
            return true;
        }
        self.gui.as_mut().is_some_and(|gui| gui.event(window, event))
    }

    fn plan(
        &mut self,
        app: &mut RunningApp,
        canvas: Canvas<'_>,
        mut plan: FramePlan,
    ) -> Result<FramePlan> {
        if std::mem::take(&mut self.is_toggled) {
            let is_open = app.inspector_mut().is_open();
            app.set_inspecting(!is_open);
        }
        if !app.inspector_mut().is_open() {
            self.gui.iter_mut().for_each(|gui| gui.hide(canvas));
            return Ok(plan);
        }
        let gui = self.gui.get_or_insert_default();
        let passes = if canvas.window.is_some() { 1 } else { SCREENSHOT_PASSES };
        (0..passes).for_each(|_| gui.run(app, canvas));
        let Some(area) = gui.area else { return Ok(plan) };

        let pixels = area.rect * gui.context.pixels_per_point();
        let origin = vec2(pixels.min.x, pixels.min.y).floor().as_uvec2();
        let size = vec2(pixels.max.x, pixels.max.y).ceil().as_uvec2().saturating_sub(origin);
        let steps = canvas.window.is_some() && app.inspector_mut().take_turn();
        let rest = if steps { Duration::ZERO } else { gui.rest };
        (plan.steps, plan.origin, plan.size) = (steps, origin, size);
        (plan.frees_cursor, plan.rest) = (area.is_picking, rest);
        Ok(plan)
    }

    fn paint(&mut self, app: &mut RunningApp, painting: Painting<'_>) -> Result {
        let Some(gui) = &mut self.gui else { return Ok(()) };
        let Some(area) = gui.area else { return Ok(()) };
        let Painting { gpu, renderer, view, canvas, target, .. } = painting;
        let marks = super::with_worlds(app, |inspector, world, local| {
            let ray = area.click.map(|click| view.ray(click * view.size.as_vec2()));
            if let Some(hit) = ray.and_then(|ray| renderer.pick_with_local(world, local, view, ray))
            {
                inspector.show_world(local, hit.is_local);
                inspector.select_shown(hit.entity);
                gui.context.request_repaint();
            }
            let shown = if inspector.local_probe_mut().is_some() { local } else { world };
            // The marks are placed after the update, so that they do not lag behind what moves.
            inspector.marks(shown, view, area.rect).into_iter()
        });
        let marks = marks.map(|shape| ClippedShape::new(area.rect, shape));
        let scale = gui.context.pixels_per_point();
        let meshes = gui.context.tessellate(marks.chain(gui.shapes.drain(..)).collect(), scale);
        gui.painter.paint(gpu, target, canvas.size, scale, &meshes);
        Ok(())
    }

    fn close_device(&mut self) {
        self.gui.iter_mut().for_each(|gui| gui.painter.close_device());
    }
}

impl Gui {
    fn run(&mut self, app: &mut RunningApp, canvas: Canvas<'_>) {
        let mut input = canvas.window.map_or_else(RawInput::default, |window| {
            let (context, scale) = (&self.context, Some(window.scale_factor() as f32));
            let new = || State::new(context.clone(), ViewportId::ROOT, window, scale, None, None);
            self.input.get_or_insert_with(new).take_egui_input(window)
        });
        if canvas.window.is_none() {
            let viewport = input.viewports.entry(ViewportId::ROOT).or_default();
            viewport.native_pixels_per_point = self.context.native_pixels_per_point();
            let size = egui::Vec2::from(canvas.size.as_vec2().to_array());
            let size = size / self.context.pixels_per_point();
            input.screen_rect = Some(Rect::from_min_size(Pos2::ZERO, size));
        }
        // egui may lay a frame out twice, and only the first time has the click.
        let mut click = None;
        let output = self.context.run_ui(input, |ui| {
            let mut area = app.show_inspector(ui);
            click = click.or(area.click);
            area.click = click;
            self.area = Some(area);
        });
        self.shapes = output.shapes;
        let root = output.viewport_output.get(&ViewportId::ROOT);
        self.rest = root.map_or(Duration::ZERO, |root| root.repaint_delay);
        self.painter.update_textures(output.textures_delta);
        if let (Some(input), Some(window)) = (&mut self.input, canvas.window) {
            input.handle_platform_output(window, output.platform_output);
        }
    }

    fn hide(&mut self, canvas: Canvas<'_>) {
        if self.area.take().is_some() {
            // No events are passed on while it is closed, so what is known of the keys would go stale.
            (self.input, self.game_button) = (None, None);
            canvas.window.inspect(|window| {
                window.set_cursor(dotwork_window::winit::window::CursorIcon::Default)
            });
        }
    }

    /// Passes an event to egui, and says whether to keep it from the game.
    fn event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        let Some(area) = self.area else { return false };
        if let WindowEvent::CursorMoved { position, .. } = event {
            let pixels = Pos2::new(position.x as f32, position.y as f32);
            self.cursor = Some(pixels / self.context.pixels_per_point());
        }
        let is_in_scene = self.game_button.is_some() || self.is_over_scene(area);
        let is_typing = self.context.text_edit_focused() || self.context.any_popup_open();
        let is_taken = match *event {
            WindowEvent::KeyboardInput { ref event, .. } => {
                // Tab and Space in a game must not work the panels.
                if is_in_scene && !is_typing && event.state.is_pressed() {
                    return false;
                }
                is_typing
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let is_taken = !is_in_scene || (area.is_picking && button == MouseButton::Left);
                self.game_button = match state {
                    ElementState::Pressed => self.game_button.or((!is_taken).then_some(button)),
                    ElementState::Released => self.game_button.filter(|&held| held != button),
                };
                is_taken
            }
            WindowEvent::CursorMoved { .. } | WindowEvent::MouseWheel { .. } => !is_in_scene,
            _ => false,
        };
        if let Some(input) = &mut self.input {
            _ = input.on_window_event(window, event);
        }
        is_taken
    }

    fn is_over_scene(&self, area: SceneArea) -> bool {
        // The handles that resize the docks reach a little way into the scene.
        let Some(cursor) = self.cursor.filter(|&at| area.rect.shrink(4.0).contains(at)) else {
            return false;
        };
        self.context.dragged_id().is_none()
            && self.context.layer_id_at(cursor).is_none_or(|layer| layer.order == Order::Background)
    }
}
