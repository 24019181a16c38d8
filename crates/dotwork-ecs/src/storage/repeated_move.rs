//! A short cut for recording the same move of one entity after another.
//!
//! A loop that adds or removes a component asks the [change log](super::log) the same question for
//! each entity. So from the second such move in a row, the queues that want it are remembered.

use smallvec::SmallVec;

use super::archetype::ArchetypeId;
use super::entities::Location;
use super::log::{Changes, QueueId};
use super::{NewValues, Storage};
use crate::component::Info;

/// The last move that was recorded. The log forgets it whenever its queues change.
#[derive(Default)]
pub(super) struct LastMove {
    archetypes: Option<(ArchetypeId, ArchetypeId)>,
    /// Whether it has been repeated, and the lists below are made.
    is_known: bool,
    /// The queues that list the entity.
    queues: SmallVec<[QueueId; 4]>,
    /// Those of them that keep old values, each with the type.
    keepers: SmallVec<[(&'static Info, QueueId); 2]>,
}

impl Storage {
    /// Does what `prepare_change` does, for one entity. Returns whether it took the short cut, in
    /// which case `record_repeated_move` must take the place of `record_change`.
    #[inline(never)]
    #[expect(unsafe_code, reason = "clones values out of raw columns")]
    pub(super) fn prepare_move(
        &mut self,
        at: Location,
        (from, to): (ArchetypeId, ArchetypeId),
        values: impl NewValues,
    ) -> bool {
        let (rows, old) = (at.row()..at.row() + 1, &self.archetypes[from.0 as usize]);
        // What a replaced value does depends on more than the two archetypes.
        let replaces = values.clone().any(|value| old.has(value.0));
        let last = &mut self.log.get_mut().last_move;
        if replaces || last.archetypes != Some((from, to)) {
            (last.archetypes, last.is_known) = (Some((from, to)), false);
        } else if last.is_known || self.learn_move(from, to) {
            self.close_gaps_before_loss(at.chunk(), rows.clone(), Some(to));
            let (log, chunk) = (self.log.get_mut(), &self.chunks[at.chunk().0 as usize]);
            assert!(rows.end <= chunk.len(), "only rows that exist change");
            for &(info, queue) in &log.last_move.keepers {
                let column = chunk.column(info).expect("the archetype has its watched types");
                // SAFETY: the row exists, and a structural change has waited for all jobs.
                unsafe { log.queues[queue.0].old_values().append_clones(column, rows.clone()) };
            }
            return true;
        }
        self.prepare_change(at.chunk(), rows, to, values);
        false
    }

    /// Lists the entity, which is now at `at`, in the queues that want its move.
    #[inline(never)]
    pub(super) fn record_repeated_move(&mut self, at: Location) {
        let (log, population) = (self.log.get_mut(), self.entities.len());
        let entity = self.chunks[at.chunk().0 as usize].entities()[at.row()];
        for queue in &log.last_move.queues {
            log.has_link_changes |= log.queues[queue.0].push(&[entity], population);
        }
    }

    /// Finds the queues that want a move. Returns false if they are not all that must hear of it.
    #[inline(never)]
    fn learn_move(&mut self, from: ArchetypeId, to: ArchetypeId) -> bool {
        let is_tracked = |of| self.archetype(of).has_tracked_rows.get();
        if from == to || self.listener.is_some() || is_tracked(from) || is_tracked(to) {
            return false;
        }
        let mut log = self.log.borrow_mut();
        let mut last =
            LastMove { archetypes: Some((from, to)), is_known: true, ..LastMove::default() };
        for (info, queue) in log.wanting(from, self.change_of(from, to, std::iter::empty())) {
            last.queues.push(queue);
            last.keepers.extend(log.queues[queue.0].keeps_values().then_some((info, queue)));
        }
        let gain =
            |info| if self.archetype(from).has(info) { Changes::default() } else { Changes::ADDED };
        last.queues.extend(log.wanting(to, gain).map(|wanting| wanting.1));
        log.last_move = last;
        true
    }
}
