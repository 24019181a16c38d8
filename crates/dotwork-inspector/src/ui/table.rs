//! Rows with columns.

use std::cmp::Ordering;

use egui::{Align, AsIdSalt, Rect, Response, Sense, Ui, WidgetText, vec2};

use super::list::{self, BAR_WIDTH};
use super::theme::{self, ROW};
use super::widgets::{self, Arrow};

const GAP: f32 = 10.0;

#[derive(Clone, Copy)]
pub(super) struct Column {
    title: &'static str,
    width: f32,
    /// Its share of the room that the columns leave over.
    stretch: f32,
    align: Align,
}

impl Column {
    pub const fn wide(title: &'static str, stretch: f32) -> Self {
        Self { title, width: 0.0, stretch, align: Align::Min }
    }

    pub const fn text(title: &'static str, width: f32) -> Self {
        Self { title, width, stretch: 0.0, align: Align::Min }
    }

    pub const fn number(title: &'static str, width: f32) -> Self {
        Self { title, width, stretch: 0.0, align: Align::Max }
    }
}

/// The column that a table is sorted by.
#[derive(Clone, Copy, Default)]
pub(super) struct Sort {
    pub column: usize,
    pub is_descending: bool,
}

impl Sort {
    pub fn directed(self, order: Ordering) -> Ordering {
        if self.is_descending { order.reverse() } else { order }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Table(pub &'static [Column]);

impl Table {
    /// The titles, for a list below them. With `sort`, a click on one sorts by it.
    pub fn header(self, ui: &mut Ui, mut sort: Option<&mut Sort>) {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
        ui.painter().hline(rect.x_range(), rect.bottom(), (1.0, theme::LINE));
        let rect = rect.with_max_x(rect.right() - BAR_WIDTH).shrink2(vec2(4.0, 0.0));
        let mut strip = list::strip(ui, self.0[0].title, rect, Align::Min);
        let mut cells = Cells::new(&mut strip, self);
        for (index, column) in self.0.iter().enumerate() {
            cells.add(|ui| {
                let title = egui::Label::new(egui::RichText::new(column.title).weak());
                let Some(sort) = &mut sort else { return drop(ui.add(title)) };
                if ui.add(title.sense(Sense::click())).clicked() {
                    let is_descending = match sort.column == index {
                        true => !sort.is_descending,
                        false => column.align == Align::Max,
                    };
                    **sort = Sort { column: index, is_descending };
                }
                if sort.column == index {
                    let (rect, _) = ui.allocate_exact_size(vec2(6.0, ROW), Sense::hover());
                    let arrow = if sort.is_descending { Arrow::Down } else { Arrow::Up };
                    widgets::paint_arrow(ui, rect.center(), arrow, theme::WEAK);
                }
            });
        }
    }

    pub fn row(
        self,
        ui: &mut Ui,
        salt: impl AsIdSalt,
        is_selected: bool,
        cells: impl FnOnce(&mut Cells<'_>),
    ) -> Response {
        list::row(ui, salt, is_selected, |ui| cells(&mut Cells::new(ui, self)))
    }
}

/// The cells of one row, to be filled from the left.
pub(super) struct Cells<'a> {
    ui: &'a mut Ui,
    columns: std::slice::Iter<'static, Column>,
    left: f32,
    /// The width of one unit of stretch.
    unit: f32,
}

impl<'a> Cells<'a> {
    fn new(ui: &'a mut Ui, Table(columns): Table) -> Self {
        let fixed = columns.iter().map(|column| column.width + GAP).sum::<f32>() - GAP;
        let stretch: f32 = columns.iter().map(|column| column.stretch).sum();
        let unit = (ui.max_rect().width() - fixed).max(100.0) / stretch.max(1.0);
        Self { left: ui.max_rect().left(), ui, columns: columns.iter(), unit }
    }

    pub fn add(&mut self, contents: impl FnOnce(&mut Ui)) {
        let column = self.columns.next().expect("a row has one cell for each column");
        let right = self.left + column.width + column.stretch * self.unit;
        let rect = Rect::from_x_y_ranges(self.left..=right, self.ui.max_rect().y_range());
        self.left = right + GAP;
        contents(&mut list::strip(self.ui, self.columns.len(), rect, column.align));
    }

    pub fn text(&mut self, text: impl Into<WidgetText>) {
        self.add(|ui| _ = widgets::cut(ui, text));
    }
}
