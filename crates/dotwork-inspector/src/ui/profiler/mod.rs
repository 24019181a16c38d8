//! One frame's timeline, a strip of recent frames to choose it from, and its waits.

mod timeline;

use std::collections::VecDeque;

use egui::{Label, Rect, RichText, Role, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use self::timeline::Timeline;
use super::context::PanelContext;
use super::theme::{self, ROW};
use super::widgets;
use crate::model::{FrameProfile, Profiler};

/// While the world runs, a frame stays on show for this many seconds, so that it can be read.
const SECONDS_SHOWN: f64 = 0.5;
/// More waits than this are counted and not listed. A search finds them.
const MOST_WAITS: usize = 50;

#[derive(Default)]
pub(super) struct ProfilerPanel {
    pub search: String,
    frame: Option<u64>,
    shown_since: f64,
    timeline: Timeline,
}

impl ProfilerPanel {
    /// Freezes the profiler on a frame, if it has that frame.
    pub fn choose(&mut self, profiler: &mut Profiler, frame: u64) -> bool {
        let is_kept = profiler.frames().iter().any(|kept| kept.frame == frame);
        if is_kept {
            (self.frame, profiler.is_frozen) = (Some(frame), true);
        }
        is_kept
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let (now, profiler) = (ui.input(|input| input.time), &mut cx.probe.profiler);
        let is_due = cx.probe.history.is_paused() || now - self.shown_since > SECONDS_SHOWN;
        if !profiler.is_frozen && (is_due || self.frame.is_none()) {
            (self.frame, self.shown_since) = (Some(cx.world.time().tick()), now);
        }
        let frames = profiler.frames();
        let chosen = frames.iter().rfind(|profile| Some(profile.frame) == self.frame);
        let Some(profile) = chosen.or(frames.back()).cloned() else {
            profiler.is_frozen = false;
            return widgets::note(ui, "No frame has run since the inspector opened.");
        };

        ui.horizontal(|ui| {
            ui.allocate_ui(vec2(170.0, ROW), |ui| {
                widgets::search_box(ui, &mut self.search, "Search spans")
            });
            ui.checkbox(&mut profiler.is_frozen, "Freeze");
            let title = format!("Frame {}: {}", profile.frame, widgets::duration(profile.duration));
            ui.add_sized(vec2(150.0, ROW), Label::new(title));
            if let Some(frame) = frame_bars(ui, profiler.frames(), profile.frame) {
                self.choose(profiler, frame);
            }
        });
        let room = ui.available_rect_before_wrap();
        let (left, right) =
            room.split_left_right_at_x(room.right() - (room.width() * 0.3).min(320.0));
        let mut part = |name, rect| ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect));
        let (mut left, mut right) =
            (part("timeline", left), part("waits", right.shrink2(vec2(6.0, 0.0))));
        if self.timeline.show(&mut left, cx, &profile, &self.search) {
            self.choose(&mut cx.probe.profiler, profile.frame);
        }
        waits(&mut right, cx, &profile, &self.search);
    }
}

/// A bar for each recent frame. It gives the one that is being pressed.
fn frame_bars(ui: &mut Ui, frames: &VecDeque<FrameProfile>, shown: u64) -> Option<u64> {
    let size = vec2(ui.available_width().max(40.0), ROW + 4.0);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Recent frames"));
    ui.painter().rect_filled(rect, 2.0, theme::BAR);
    let longest = frames.iter().map(|frame| frame.duration.as_secs_f32()).fold(1e-9, f32::max);
    let width = (rect.width() / frames.len() as f32).min(8.0);
    for (index, frame) in frames.iter().enumerate() {
        let height = (rect.height() * frame.duration.as_secs_f32() / longest).max(2.0);
        let corner = rect.left_bottom() + vec2(index as f32 * width, -height);
        let color =
            if frame.frame == shown { theme::OUTLINE } else { theme::ACCENT.gamma_multiply(0.6) };
        ui.painter().rect_filled(
            Rect::from_min_size(corner, vec2((width - 1.0).max(1.0), height)),
            0.0,
            color,
        );
    }
    let under = |at: egui::Pos2| frames.get(((at.x - rect.left()) / width) as usize);
    let pressed = response.interact_pointer_pos().and_then(under);
    if let Some(frame) = response.hover_pos().and_then(under) {
        let text = format!("Frame {}: {}", frame.frame, widgets::duration(frame.duration));
        response.on_hover_text_at_pointer(text);
    }
    pressed.map(|frame| frame.frame)
}

fn waits(ui: &mut Ui, cx: &mut PanelContext<'_>, profile: &FrameProfile, search: &str) {
    let total = widgets::duration(profile.waits.iter().map(|wait| wait.duration).sum());
    let title = match profile.waits.len() {
        0 => return widgets::note(ui, "The main thread did not wait for any job in this frame."),
        waits => {
            format!("{} on the main thread, {total}", widgets::counted(waits, "wait", "waits"))
        }
    };
    widgets::cut(ui, RichText::new(title).strong());
    let mut waits: Vec<_> = profile.waits.iter().map(|wait| (wait, wait.to_string())).collect();
    waits.retain(|(_, sentence)| widgets::matches(sentence, search));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for (wait, sentence) in waits.iter().take(MOST_WAITS) {
            ui.separator();
            ui.horizontal(|ui| {
                ui.colored_label(theme::ERROR, widgets::duration(wait.duration));
                wait.system.iter().for_each(|system| cx.system_link(ui, system));
            });
            ui.label(widgets::sentence(sentence, theme::WEAK));
        }
        if waits.len() > MOST_WAITS {
            widgets::note(ui, format!("and {} more", waits.len() - MOST_WAITS));
        }
    });
}
