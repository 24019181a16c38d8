//! Removing the systems and plugins that a world has gained since some moment.

use super::table::Systems;
use crate::world::World;

/// How many systems, plugins and event logs had been added at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Installed {
    systems: usize,
    plugins: usize,
    event_logs: usize,
}

impl Systems {
    pub fn installed(&self) -> Installed {
        let (plugins, event_logs) = (self.plugins.len(), self.event_logs.events.len());
        Installed { systems: self.added(), plugins, event_logs }
    }
}

impl World {
    /// Removes what was added after `moment`. The systems' `stop` and `destroy` hooks run, and the
    /// plugins can be added again.
    pub(crate) fn uninstall_since(&mut self, moment: Installed) {
        for index in (moment.systems..self.systems.added()).rev() {
            self.destroy_with_members(index);
        }
        self.systems.removed.retain(|removed| removed.index < moment.systems);
        self.systems.plugins.truncate(moment.plugins);
        self.systems.event_logs.events.truncate(moment.event_logs);
    }
}
