//! Removing the systems and plugins that a world has gained since some moment.

use super::table::Systems;
use crate::world::World;

/// How many systems and plugins had been added at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Installed {
    systems: usize,
    plugins: usize,
}

impl Systems {
    pub fn installed(&self) -> Installed {
        Installed { systems: self.added(), plugins: self.plugins.len() }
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
    }
}
