//! A copy of the whole storage in memory, and putting it back.

pub(super) mod memory;
pub(super) mod restore;
pub(super) mod take;
