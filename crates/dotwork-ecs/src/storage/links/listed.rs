//! The targets under which each source is listed.
//!
//! This says what a link was after it has been removed or overwritten. It follows from the reverse
//! lists, so a snapshot does not hold it.

use std::slice;

use dotwork_describe::Entity;

use crate::component::LinkTargets;
use crate::storage::column_index::LOOKAHEAD;
use crate::storage::pages::prefetch_line;
use crate::util::HashMap;

/// Both forms go by the index of the source's handle.
pub(super) enum Listed {
    /// Null stands for no target.
    One(Vec<Entity>),
    /// Each list is sorted, so that no order depends on history. The map is never iterated.
    Many(HashMap<u32, LinkTargets>),
}

impl Listed {
    pub fn new(is_many: bool) -> Self {
        if is_many { Self::Many(HashMap::default()) } else { Self::One(Vec::new()) }
    }

    /// The targets, sorted.
    #[inline]
    pub fn get(&self, source: Entity) -> &[Entity] {
        match self {
            Self::One(all) => {
                let target = all.get(source.index() as usize).filter(|target| !target.is_null());
                target.map_or(&[], slice::from_ref)
            }
            Self::Many(all) => all.get(&source.index()).map_or(&[], |targets| targets),
        }
    }

    #[inline]
    pub fn contains(&self, source: Entity, target: Entity) -> bool {
        self.get(source).binary_search(&target).is_ok()
    }

    /// Starts to load the entries of the first few sources.
    #[inline]
    pub fn prefetch(&self, sources: &[Entity]) {
        if let Self::One(all) = self {
            for source in sources.iter().take(LOOKAHEAD) {
                prefetch_line(all.as_ptr().wrapping_add(source.index() as usize));
            }
        }
    }

    /// `source` must exist, so that its index is no larger than the table of entities.
    #[inline]
    pub fn insert(&mut self, source: Entity, target: Entity) {
        match self {
            Self::One(all) => {
                let index = source.index() as usize;
                if index >= all.len() {
                    all.resize((index + 1).next_multiple_of(256), Entity::NULL);
                }
                all[index] = target;
            }
            Self::Many(all) => {
                let targets = all.entry(source.index()).or_default();
                if let Err(at) = targets.binary_search(&target) {
                    targets.insert(at, target);
                }
            }
        }
    }

    /// Returns whether the source was listed under the target.
    #[inline]
    pub fn remove(&mut self, source: Entity, target: Entity) -> bool {
        let Ok(at) = self.get(source).binary_search(&target) else { return false };
        match self {
            Self::One(all) => all[source.index() as usize] = Entity::NULL,
            Self::Many(all) => match all.get_mut(&source.index()).filter(|it| it.len() > 1) {
                Some(targets) => _ = targets.remove(at),
                None => _ = all.remove(&source.index()),
            },
        }
        true
    }

    pub fn trim(&mut self) {
        match self {
            Self::One(all) => {
                all.truncate(all.iter().rposition(|it| !it.is_null()).map_or(0, |last| last + 1));
                all.shrink_to_fit();
            }
            Self::Many(all) => all.shrink_to_fit(),
        }
    }
}
