//! A lane for each thread, with its spans stacked by depth.

use dotwork_ecs::observe::owner_of_job;
use egui::{
    Align2, Color32, Painter, Rangef, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, pos2, vec2,
};

use crate::model::{FrameProfile, Lane, Span, SpanKind};
use crate::ui::context::{Link, PanelContext};
use crate::ui::{theme, widgets};

const NAMES_WIDTH: f32 = 64.0;
const LEVEL: f32 = 17.0;
const MOST_ZOOM: f64 = 1e5;
const KINDS: [SpanKind; 6] = [
    SpanKind::System,
    SpanKind::Job,
    SpanKind::FusedRun,
    SpanKind::Playback,
    SpanKind::Wait,
    SpanKind::Marker,
];

/// The part of the frame that is in sight, in shares of the frame.
pub(super) struct Timeline {
    start: f64,
    length: f64,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { start: 0.0, length: 1.0 }
    }
}

/// From seconds into the frame to places on the screen.
#[derive(Clone, Copy)]
struct Axis {
    across: Rangef,
    start: f64,
    length: f64,
}

impl Axis {
    fn x(self, seconds: f64) -> f32 {
        self.across.min + ((seconds - self.start) / self.length) as f32 * self.across.span()
    }
}

impl Timeline {
    /// Draws the lanes, and says whether the user zoomed, panned or clicked, which freezes the profiler.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        profile: &FrameProfile,
        search: &str,
    ) -> bool {
        let room = ui.available_rect_before_wrap();
        let (room, footer) = room.split_top_bottom_at_y(room.bottom() - 16.0);
        legend(&ui.painter_at(footer), footer);
        let plot =
            Rect::from_x_y_ranges(room.left() + NAMES_WIDTH..=room.right() - 12.0, room.y_range());
        let total = profile.duration.as_secs_f64().max(1e-9);
        let axis =
            Axis { across: plot.x_range(), start: self.start * total, length: self.length * total };
        let (ruler, _) = ui.allocate_exact_size(vec2(room.width(), 15.0), Sense::hover());
        ticks(&ui.painter_at(ruler), ruler, axis);

        let mut is_held = false;
        let lanes = ScrollArea::vertical().max_height(room.height() - 18.0).auto_shrink(false);
        lanes.show(ui, |ui| {
            for lane in &profile.threads {
                let (response, span) = self::lane(ui, lane, axis, search);
                is_held |= self.zoom_and_pan(ui, &response, axis.across) || response.clicked();
                let Some(span) = span else { continue };
                if response.clicked() {
                    follow(cx, profile, span);
                }
                response.on_hover_ui_at_pointer(|ui| describe(ui, profile, span));
            }
        });
        is_held
    }

    /// The wheel zooms, a drag pans, and a double click shows the whole frame.
    fn zoom_and_pan(&mut self, ui: &Ui, response: &egui::Response, across: Rangef) -> bool {
        let before = (self.start, self.length);
        if let Some(pointer) = response.hover_pos().filter(|pointer| across.contains(pointer.x)) {
            let wheel = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y));
            let at = f64::from((pointer.x - across.min) / across.span());
            let length =
                (self.length * f64::from(-wheel * 0.006).exp()).clamp(1.0 / MOST_ZOOM, 1.0);
            (self.start, self.length) = (self.start + at * (self.length - length), length);
        }
        self.start -= f64::from(response.drag_delta().x / across.span().max(1.0)) * self.length;
        self.start = self.start.clamp(0.0, 1.0 - self.length);
        if response.double_clicked() {
            *self = Self::default();
        }
        before != (self.start, self.length)
    }
}

/// It gives the span under the pointer.
fn lane<'a>(
    ui: &mut Ui,
    lane: &'a Lane,
    axis: Axis,
    search: &str,
) -> (egui::Response, Option<&'a Span>) {
    let levels = lane.spans.iter().map(|span| span.depth + 1).max().unwrap_or(1);
    let size = vec2(ui.available_width(), levels as f32 * LEVEL + 1.0);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    response
        .widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Thread {}", lane.name)));
    let names = ui.painter_at(rect.with_max_x(axis.across.min - 4.0));
    names.text(
        rect.min + vec2(0.0, 2.0),
        Align2::LEFT_TOP,
        lane.name.trim_start_matches("dotwork "),
        theme::small_font(),
        theme::WEAK,
    );
    let plot = Rect::from_x_y_ranges(axis.across, rect.y_range());
    let painter = ui.painter_at(plot);
    painter.rect_filled(plot, 0.0, theme::BAR);

    // Of the spans that share a pixel, only the first is drawn.
    let (mut drawn_to, mut hovered) = (vec![f32::MIN; levels], None);
    for span in &lane.spans {
        let [left, right] =
            [span.start, span.start + span.duration].map(|at| axis.x(at.as_secs_f64()));
        let (level, is_wanted) = (span.depth, widgets::matches(&span.name, search));
        let is_hidden = right < drawn_to[level] && (search.is_empty() || !is_wanted);
        if right < plot.left() || left > plot.right() || is_hidden {
            continue;
        }
        let (left, top) = (left.max(plot.left()), plot.top() + 1.0 + level as f32 * LEVEL);
        let right = (right.min(plot.right()) - 0.5).max(left + 1.0);
        drawn_to[level] = right;
        let rect = Rect::from_min_max(pos2(left, top), pos2(right, top + LEVEL - 1.0));
        let fill = look(span.kind).1;
        painter.rect_filled(rect, 1.0, if is_wanted { fill } else { theme::LINE });
        if rect.width() > 26.0 {
            let mut text = egui::text::LayoutJob::simple_singleline(
                title(span),
                theme::small_font(),
                Color32::WHITE,
            );
            text.wrap = egui::text::TextWrapping::truncate_at_width(rect.width() - 5.0);
            painter.galley(rect.min + vec2(3.0, 2.0), painter.layout_job(text), Color32::WHITE);
        }
        if response
            .hover_pos()
            .is_some_and(|pointer| rect.expand2(vec2(1.0, 0.0)).contains(pointer))
        {
            hovered = Some(span);
        }
    }
    if lane.dropped > 0 {
        let text = format!("{} later spans are left out", widgets::count(lane.dropped));
        painter.text(
            plot.right_bottom(),
            Align2::RIGHT_BOTTOM,
            text,
            theme::small_font(),
            theme::WARNING,
        );
    }
    (response, hovered)
}

fn look(kind: SpanKind) -> (&'static str, Color32) {
    match kind {
        SpanKind::System => ("system", Color32::from_rgb(0x35, 0x66, 0x9c)),
        SpanKind::Job => ("job", Color32::from_rgb(0x2f, 0x7d, 0x4f)),
        SpanKind::FusedRun => ("fused run", Color32::from_rgb(0x1f, 0x7f, 0x86)),
        SpanKind::Playback => ("playback", Color32::from_rgb(0x9c, 0x6b, 0x1c)),
        SpanKind::Wait => ("wait", Color32::from_rgb(0xb0, 0x40, 0x3c)),
        SpanKind::Marker => ("marker", Color32::from_rgb(0x6f, 0x54, 0xa3)),
    }
}

fn title(span: &Span) -> String {
    match (span.kind, span.count) {
        (SpanKind::Playback, Some(count)) => {
            format!("{}: {}", span.name, widgets::counted(count as usize, "command", "commands"))
        }
        (_, Some(count)) => format!("{} ({})", span.name, widgets::count(count)),
        (_, None) => span.name.to_string(),
    }
}

fn describe(ui: &mut Ui, profile: &FrameProfile, span: &Span) {
    ui.set_max_width(360.0);
    ui.strong(title(span));
    let [length, start] = [span.duration, span.start].map(widgets::duration);
    ui.label(format!("A {} of {length}, from {start}", look(span.kind).0));
    if let Some(wait) = span.wait.and_then(|index| profile.waits.get(index)) {
        ui.label(widgets::sentence(&wait.to_string(), theme::WEAK));
    }
}

/// Selects the system behind a span: that which waited, or scheduled the first of its jobs.
fn follow(cx: &mut PanelContext<'_>, profile: &FrameProfile, span: &Span) {
    let name = match span.kind {
        SpanKind::System | SpanKind::Playback => Some(&span.name[..]),
        SpanKind::Job | SpanKind::FusedRun => {
            span.jobs().next().map(|job| owner_of_job(cx.world, job).unwrap_or(job))
        }
        SpanKind::Wait => span.wait.and_then(|index| profile.waits[index].system.as_deref()),
        SpanKind::Marker => None,
    };
    if let Some(name) = name {
        cx.go(Link::SystemNamed(name.into()));
    }
}

fn ticks(painter: &Painter, ruler: Rect, axis: Axis) {
    let least = axis.length * 80.0 / f64::from(axis.across.span().max(80.0));
    let power = 10f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|by| by * power).into_iter().find(|&step| step >= least);
    let step = step.unwrap_or(10.0 * power);
    for index in (axis.start / step).ceil() as u64..=((axis.start + axis.length) / step) as u64 {
        let (seconds, font) = (index as f64 * step, theme::small_font());
        let (per_second, unit) = if step < 1e-3 { (1e6, "µs") } else { (1e3, "ms") };
        let text = format!("{} {unit}", (seconds * per_second * 1e3).round() / 1e3);
        let x = axis.x(seconds);
        painter.vline(x, ruler.y_range(), (1.0, theme::LINE));
        if x + 50.0 < ruler.right() {
            painter.text(pos2(x + 3.0, ruler.top()), Align2::LEFT_TOP, text, font, theme::WEAK);
        }
    }
}

fn legend(painter: &Painter, rect: Rect) {
    let mut at = pos2(rect.left() + NAMES_WIDTH, rect.center().y + 2.0);
    let write =
        |at, text| painter.text(at, Align2::LEFT_CENTER, text, theme::small_font(), theme::WEAK);
    for (name, color) in KINDS.map(look) {
        painter.rect_filled(
            Rect::from_center_size(at + vec2(4.0, 0.0), vec2(8.0, 8.0)),
            1.0,
            color,
        );
        at.x = write(at + vec2(12.0, 0.0), name).right() + 10.0;
    }
    write(at + vec2(10.0, 0.0), "Scroll to zoom, drag to pan");
}
