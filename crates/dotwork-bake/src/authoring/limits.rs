//! The limits that turn an absurd or runaway input into a quick refusal.

/// The largest scene, prefab, model, buffer or image file, in bytes.
pub const FILE_BYTES: u64 = 1 << 30;

/// The most objects in a scene, counting those of every placed and embedded prefab or model.
pub const OBJECTS: usize = 8_000_000;

/// The longest chain of objects from a root to a leaf.
pub const HIERARCHY_DEPTH: usize = 100_000;

/// The longest chain of files that place one another.
pub const PREFAB_NESTING: usize = 64;

/// The most lists and tables inside one another in one value.
pub const VALUE_NESTING: usize = 64;

/// The most errors, and the most warnings, that one read lists.
pub const PROBLEMS: usize = 1_000;

/// The newest `format` of scene file that this version reads.
pub const FORMAT: u32 = 1;
