//! The components that the library itself gives meaning to.

use dotwork_describe::Entity;
use dotwork_macros::{BufferElement, Component};

use super::buffer::Buffer;

/// Marks a template. Queries skip it, and its instances do not have this tag.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prefab;

/// Hides an entity from queries. See [`World::set_active`](crate::World::set_active).
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Disabled;

/// Promises that an entity does not move.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Static;

/// Marks the hidden entity of a system. Queries skip it, but singleton access sees it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OfSystem;

/// A member of a [`LinkedGroup`].
#[derive(BufferElement, Clone, Copy, Debug, PartialEq, Eq)]
#[buffer(inline = 2)]
pub struct Linked(pub Entity);

/// The entities that are instantiated, disabled and destroyed with their owner, which comes first.
pub type LinkedGroup = Buffer<Linked>;

/// On the owner of a [`LinkedGroup`]: its instances get all members, but no group and no marker.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OmitLinkedGroup;

/// Marks a destroyed entity that its cleanup components keep in existence.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct Remnant;
