//! The indices that entity handles can have.

use dotwork_describe::Entity;

/// Indices from here up are placeholders of command buffers.
pub(crate) const MAX_ENTITIES: u32 = 1 << 31;

#[inline]
pub(crate) fn is_placeholder(entity: Entity) -> bool {
    entity.index() >= MAX_ENTITIES
}
