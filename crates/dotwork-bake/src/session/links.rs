//! The links of relationships that bakers add.

use std::panic::{self, AssertUnwindSafe};

use dotwork_ecs::{Error, Failure, Report};

use super::BakeSession;
use crate::authoring::scene::AuthoringScene;
use crate::error::BakeError;

impl BakeSession {
    /// Runs `work` inside `World::defer_links`. A target may be destroyed before the baker that
    /// links to it runs again, and must not take that baker's entity with it.
    pub(super) fn deferring_links<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let mut world = std::mem::take(&mut self.world);
        let result = world.defer_links(|lent| {
            std::mem::swap(lent, &mut self.world);
            let result = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
            std::mem::swap(lent, &mut self.world);
            result
        });
        self.world = world;
        result.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    /// Fails if the world had to remove a link that closed a forbidden loop. The bakers of its object
    /// then run again in the next pass.
    pub(super) fn refuse_loops(&mut self, scene: &AuthoringScene) -> Result<(), BakeError> {
        self.world.update_links();
        let mut result = Ok(());
        for report in self.world.take_reports() {
            let Report::Link { error: Error::Loop { source, target, component }, .. } = report
            else {
                continue;
            };
            let [from, to] = [source, target].map(|entity| {
                self.records.in_order().position(|record| record.entities().any(|it| it == entity))
            });
            if let Some(slot) = from.map(|index| self.records.order[index]) {
                self.records[slot].runs.iter_mut().for_each(|run| run.input = None);
                self.failed.push(slot);
            }
            let [from, to] = [from, to].map(|at| at.map_or("", |index| &scene.objects[index].name));
            result = result.and(Err(BakeError::Output(Failure::new(format_args!(
                "the `{component}` from the object `{from}` to `{to}` closes a loop, which that \
                 relationship forbids\nhelp: remove one of the links in the loop"
            )))));
        }
        result
    }
}
