//! How a baked world says which entities stream together.

use dotwork_ecs::Component;
use dotwork_math::Aabb;

/// The number of the section that an entity is baked into. Without it, an entity is in section 0.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[component(shared)]
pub struct Section(pub u32);

/// Marks the entity whose components describe its [`Section`]. A section has at most one.
///
/// When the scene is streamed, this entity becomes the section entity. It is there before the
/// section's content, so its references hold only while their targets are loaded.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SectionMetadata;

/// The box around a section's content, in world space. Every section entity has one.
///
/// It is worked out when the scene is written, unless the [`SectionMetadata`] entity gives it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct SectionBounds(pub Aabb);

/// The box around what an entity draws, in its own space.
///
/// Where the mesh reaches beyond it, as after a swap, a renderer goes by the box around both.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct LocalBounds(pub Aabb);
