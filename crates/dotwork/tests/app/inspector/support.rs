//! An app under its inspector, driven as a person would drive it.

use dotwork::inspector::SceneArea;
use dotwork::inspector::egui::{self, Event, Key, Modifiers};
use dotwork::prelude::*;
use dotwork::{Options, RunningApp};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};

/// The panels are laid out after each action. The world goes on only in [`frames`](Self::frames).
pub struct Editor {
    pub harness: Harness<'static, RunningApp>,
    area: std::rc::Rc<std::cell::Cell<Option<SceneArea>>>,
}

impl Editor {
    pub fn open(app: App) -> Self {
        Self::over(app.start(&Options::default()).unwrap())
    }

    pub fn over(mut app: RunningApp) -> Self {
        app.set_inspecting(true);
        let area = std::rc::Rc::new(std::cell::Cell::new(None::<SceneArea>));
        let shown = area.clone();
        let show = move |ui: &mut egui::Ui, app: &mut RunningApp| {
            shown.set(Some(app.show_inspector(ui)));
        };
        // Small steps of time would make two clicks a double one.
        let builder = Harness::builder().with_size([1400.0, 1000.0]).with_step_dt(0.25);
        Self { harness: builder.build_ui_state(show, app), area }
    }

    pub fn app(&mut self) -> &mut RunningApp {
        self.harness.state_mut()
    }

    pub fn world(&mut self) -> &mut World {
        self.app().world_mut()
    }

    pub fn hash(&mut self) -> u64 {
        self.world().state_hash().unwrap()
    }

    pub fn tick(&mut self) -> u64 {
        self.world().time().tick()
    }

    /// Frames as a window has them: the panels, and then an update unless time is paused.
    pub fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.harness.step();
            if self.app().inspector_mut().take_turn() {
                self.app().step(1).unwrap();
            }
        }
        self.harness.step();
    }

    pub fn settle(&mut self) {
        self.harness.run_steps(2);
    }

    /// The first widget with this name or text.
    #[track_caller]
    pub fn widget<'a>(&'a self, label: &'a str) -> Node<'a> {
        let found = self.harness.query_all_by_label(label).next();
        found.unwrap_or_else(|| panic!("no `{label}` among {:#?}", self.texts()))
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    pub fn assert_shows(&self, text: &str) {
        assert!(self.shows(text), "no `{text}` among {:#?}", self.texts());
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.widget(label).click();
        self.settle();
    }

    /// Clicks a link, though a plain label may have the same text.
    #[track_caller]
    pub fn follow(&mut self, text: &str) {
        let link = self.harness.query_all_by_role_and_label(egui::Role::Link, text).next();
        link.unwrap_or_else(|| panic!("no link `{text}` among {:#?}", self.texts())).click();
        self.settle();
    }

    /// Clicks a widget this share of the way from its left edge to its right.
    #[track_caller]
    pub fn click_along(&mut self, label: &str, share: f32) {
        self.click_at(self.widget(label).rect().lerp_inside([share, 0.5]));
    }

    pub fn click_at(&mut self, at: egui::Pos2) {
        self.harness.hover_at(at);
        self.harness.drag_at(at);
        self.harness.drop_at(at);
        self.settle();
    }

    /// Clicks a box, types over what it holds, and presses Enter.
    #[track_caller]
    pub fn enter(&mut self, label: &str, text: &str) {
        let mut named = self.harness.query_all_by_label(label);
        let found = named.find(|node| node.accesskit_node().role() != egui::Role::Label);
        found.unwrap_or_else(|| panic!("no box `{label}` among {:#?}", self.texts())).click();
        drop(named);
        self.settle();
        // One frame takes them all, since each costs much in a debug build.
        let events = &mut self.harness.input_mut().events;
        events.extend(stroke(Modifiers::COMMAND, Key::A));
        events.extend(stroke(Modifiers::NONE, Key::Backspace));
        events.push(Event::Text(text.into()));
        self.harness.step();
        self.harness.input_mut().events.extend(stroke(Modifiers::NONE, Key::Enter));
        self.settle();
    }

    pub fn scene(&self) -> SceneArea {
        self.area.get().unwrap()
    }

    /// The name or text of every widget.
    pub fn texts(&self) -> Vec<String> {
        let nodes = self.harness.query_all_by(|node| node.role() != egui::Role::TextRun);
        let text = |node: Node<'_>| node.accesskit_node().label().or_else(|| node.value());
        nodes.filter_map(text).collect()
    }
}

fn stroke(modifiers: Modifiers, key: Key) -> [Event; 2] {
    [true, false].map(|pressed| Event::Key {
        key,
        physical_key: None,
        pressed,
        repeat: false,
        modifiers,
    })
}
