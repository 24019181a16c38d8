//! The part of an app that needs the inspector's panels.

use super::{Options, RunningApp};
use crate::input::Input;
use crate::inspector::{Inspector, SceneArea, Subject, egui};

const HAS_PEERS: &str = "A rollback session can be looked at, but not edited or rewound";

impl RunningApp {
    /// The app's inspector, open or closed.
    pub fn inspector_mut(&mut self) -> &mut Inspector {
        &mut self.inspector
    }

    /// Opens or closes the inspector, as F12 does in a window. While it is open, screenshots show
    /// it and each [`step`](Self::step) is recorded.
    pub fn set_inspecting(&mut self, is_open: bool) {
        if !is_open {
            self.inspector.close(&mut self.world);
        } else if !self.inspector.is_open() {
            let history = &mut self.inspector.open(&mut self.world).history;
            history.replay_resource::<Input>();
            history.set_enabled(self.driver.is_none());
        }
    }

    /// Shows the inspector, if it is open, in an egui of your own, such as that of a test.
    pub fn show_inspector(&mut self, ui: &mut egui::Ui) -> SceneArea {
        let mut subject = Subject::new(&mut self.world);
        subject.read_only = self.driver.is_some().then_some(HAS_PEERS);
        #[cfg(feature = "bake")]
        {
            subject.scene = Some(&mut self.scene);
        }
        self.inspector.show(ui, subject)
    }

    /// Does what `--inspect` and `--select` ask.
    pub(super) fn start_inspecting(&mut self, options: &Options) {
        let Some(panels) = &options.inspect else { return };
        self.set_inspecting(true);
        panels.iter().for_each(|&panel| self.inspector.bring_forward(panel));
        options.select.iter().for_each(|name| self.inspector.select_named(name));
    }
}
