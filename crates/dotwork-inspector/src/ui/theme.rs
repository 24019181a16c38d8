//! Colours and sizes.

use egui::{Color32, CornerRadius, FontId, Stroke, Style, TextStyle, Visuals, vec2};

/// The height of a row, in every list.
pub(super) const ROW: f32 = 20.0;

pub(super) const PANEL: Color32 = Color32::from_rgb(0x25, 0x27, 0x2b);
/// Behind the toolbar and the tabs.
pub(super) const BAR: Color32 = Color32::from_rgb(0x1a, 0x1b, 0x1e);
pub(super) const HEADER: Color32 = Color32::from_rgb(0x32, 0x35, 0x3b);
pub(super) const HOVERED: Color32 = Color32::from_rgb(0x30, 0x33, 0x39);
pub(super) const SELECTED: Color32 = Color32::from_rgb(0x26, 0x46, 0x6d);
pub(super) const LINE: Color32 = Color32::from_rgb(0x3d, 0x40, 0x47);

pub(super) const TEXT: Color32 = Color32::from_rgb(0xd6, 0xd9, 0xde);
pub(super) const WEAK: Color32 = Color32::from_rgb(0x93, 0x99, 0xa3);
pub(super) const ACCENT: Color32 = Color32::from_rgb(0x78, 0xb4, 0xf8);
pub(super) const GOOD: Color32 = Color32::from_rgb(0x7c, 0xc8, 0x8a);
pub(super) const WARNING: Color32 = Color32::from_rgb(0xf0, 0xb0, 0x50);
pub(super) const ERROR: Color32 = Color32::from_rgb(0xf4, 0x80, 0x78);
/// Around the selected entity, in the scene.
pub(super) const OUTLINE: Color32 = Color32::from_rgb(0xff, 0x94, 0x1a);

pub(super) fn font() -> FontId {
    FontId::proportional(13.0)
}

pub(super) fn small_font() -> FontId {
    FontId::proportional(11.0)
}

/// Gives the style to `ui` and to its context, whose popups and tooltips take it from there.
pub(super) fn apply(ui: &mut egui::Ui) {
    if ui.visuals().panel_fill != PANEL {
        ui.ctx().set_theme(egui::Theme::Dark);
        ui.ctx().set_style_of(egui::Theme::Dark, style());
        ui.set_style(style());
    }
}

fn style() -> Style {
    let mut style = Style { visuals: visuals(), animation_time: 0.0, ..Style::default() };
    style.text_styles.extend([
        (TextStyle::Body, font()),
        (TextStyle::Button, font()),
        (TextStyle::Small, small_font()),
        (TextStyle::Heading, FontId::proportional(16.0)),
        (TextStyle::Monospace, FontId::monospace(11.5)),
    ]);
    // Text that could be selected would take the clicks of the row behind it.
    style.interaction.selectable_labels = false;
    style.spacing.item_spacing = vec2(6.0, 3.0);
    style.spacing.button_padding = vec2(5.0, 1.0);
    style.spacing.interact_size = vec2(32.0, ROW - 2.0);
    style.spacing.indent = 12.0;
    style.spacing.scroll = egui::style::ScrollStyle::solid();
    // Rows scroll through fixed places, which egui would take for a mistake.
    #[cfg(debug_assertions)]
    {
        style.debug.warn_if_rect_changes_id = false;
        style.debug.show_unaligned = false;
    }
    style
}

fn visuals() -> Visuals {
    let mut visuals = Visuals {
        panel_fill: PANEL,
        window_fill: BAR,
        extreme_bg_color: BAR,
        hyperlink_color: ACCENT,
        weak_text_color: Some(WEAK),
        warn_fg_color: WARNING,
        error_fg_color: ERROR,
        slider_trailing_fill: true,
        ..Visuals::dark()
    };
    visuals.selection.bg_fill = SELECTED;
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = LINE;
    (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) = (LINE, HEADER);
    for plain in [&mut widgets.noninteractive, &mut widgets.inactive] {
        plain.fg_stroke.color = TEXT;
        plain.corner_radius = CornerRadius::same(3);
    }
    visuals
}

/// The frame of the toolbar and of the status bar.
pub(super) fn bar() -> egui::Frame {
    egui::Frame::new().fill(BAR).inner_margin(egui::Margin::symmetric(8, 4))
}
