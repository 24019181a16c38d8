//! What bakers ask of an entity's transform.

/// How an entity's transform is used at run time. The entity gets the components that any of the
/// requests for it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TransformUsage {
    /// The entity is needed, but not its transform.
    None,
    /// It needs a world matrix, and moves only if an ancestor does.
    Renderable,
    /// It moves, so needs a local transform too.
    Dynamic,
    /// It needs a world matrix, and has no parent even under a dynamic ancestor.
    WorldSpace,
    /// Cancels all other requests. Bakers give the entity whatever transform data it needs.
    Manual,
}

/// How many requests of each kind an entity has. They are counted so that one can be undone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct UsageCounts([u32; 5]);

impl UsageCounts {
    pub(crate) fn add(&mut self, usage: TransformUsage) {
        self.0[usage as usize] += 1;
    }

    pub(crate) fn remove(&mut self, usage: TransformUsage) {
        self.0[usage as usize] -= 1;
    }

    pub(crate) fn has(self, usage: TransformUsage) -> bool {
        self.0[usage as usize] > 0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == [0; 5]
    }
}
