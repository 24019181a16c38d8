//! What a system's parameters can reach, so that the world can bring it up to date before each run.

use std::any::TypeId;

use super::access::{Access, Use};
use crate::component::Info;

/// A summary of what a system's parameters can access in one world.
#[derive(Clone)]
pub(crate) struct AccessSummary {
    /// `None` for a function that is run once.
    pub(super) system: Option<usize>,
    pub(super) is_whole_world: bool,
    /// The keys of its resources and peers.
    pub(super) values: Vec<TypeId>,
    components: Vec<&'static Info>,
}

impl AccessSummary {
    /// What was declared in the lent simulation or, with `false`, in the system's own world.
    pub(super) fn of(access: &Access, is_in_simulation: bool) -> Self {
        let system = access.system.map(|id| id.index);
        let mut summary =
            Self { system, is_whole_world: false, values: Vec::new(), components: Vec::new() };
        for what in access.uses(is_in_simulation) {
            match what {
                Use::Query(query) => {
                    summary
                        .components
                        .extend(query.core.description.usage.iter().map(|used| used.0));
                }
                Use::Value { key, .. } => summary.values.push(*key),
                Use::WholeWorld => summary.is_whole_world = true,
                Use::SharedWorld => {}
            }
        }
        summary
    }

    pub(super) fn includes(&self, component: &'static Info) -> bool {
        self.is_whole_world || self.components.contains(&component)
    }
}
