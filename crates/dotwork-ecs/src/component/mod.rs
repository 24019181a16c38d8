//! Component types: their traits, their kinds and what the library records about them.

mod buffer;
mod builtin;
mod definition;
mod encoded;
mod handles;
mod info;
pub mod kind;
mod per_chunk;
mod registry;
mod relation;
mod relationship;
mod required;
mod split;
mod split_types;
mod tracking;
mod transposer;

pub use buffer::{Buffer, BufferElement};
pub(crate) use builtin::Remnant;
pub use builtin::{Disabled, Linked, LinkedGroup, OfSystem, OmitLinkedGroup, Prefab, Static};
pub(crate) use definition::MAX_SHARED;
pub use definition::{CHUNK_ROWS, Definition, Fieldless, IsCopy, PlainData, SharedValue};
use dotwork_describe::Describe;
pub use encoded::Encoded;
pub(crate) use handles::{MAX_ENTITIES, is_placeholder};
pub use info::ComponentType;
pub(crate) use info::{EntityMapper, Info, StorageKind};
pub use per_chunk::PerChunk;
pub use registry::TypeSlot;
pub(crate) use registry::info_of;
pub(crate) use relation::{LinkRules, LinkTargets, Relation, Role, SourceList};
pub use relationship::{Links, Relationship, Source, SourceElement, Sources};
pub(crate) use required::{Required, required_by};
pub use split::{Split, Whole};
pub(crate) use tracking::{IfTracked, Room, is_tracked};
pub use tracking::{TrackedByChunk, TrackedByEntity, Tracking};
pub(crate) use transposer::Transposer;

/// Data that an entity can have. Derive it: an implementation by hand is not supported.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(Component, Clone, Copy, Default)]
/// struct Health(f32);
///
/// /// A tag: no fields, no storage.
/// #[derive(Component)]
/// #[component(enableable)]
/// struct Stunned;
///
/// /// One value per chunk, stored once per world.
/// #[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
/// #[component(shared)]
/// struct Team(u8);
///
/// let mut world = World::new();
/// let orc = world.spawn((Health(10.0), Stunned, Team(2)));
/// assert_eq!(world.get::<Team>(orc)?.0, 2);
/// # Ok::<(), Error>(())
/// ```
///
/// The derive registers the type for loads; a generic one needs [`register_type!`](crate::register_type).
///
/// The options of `#[component(...)]`:
///
/// | Option | Effect |
/// |---|---|
/// | `enableable` | Each entity has a bit that hides the component from queries |
/// | `shared` | Entities are grouped into chunks by value. Needs `Clone + Default + Eq + Hash` |
/// | `split` | Is stored as a column per field: see [`Split`]. Needs `Copy` |
/// | `relationship` | Links the entity to a target: see [`Relationship`] |
/// | `tracked` | [`Changed`](crate::Changed) is exact by entity, and not by chunk |
/// | `cleanup` | Survives the entity's destruction, until it is removed |
/// | `require(A, B)` | An entity that gains it also gets the default of each of these that it lacks |
/// | `chunk_rows = N` | Chunks with this type hold at most `N` entities |
/// | `write_group = T` | Joins the write group of `T` |
/// | `left_out` | Its values are in no hash or save, and left-out systems may write them |
/// | `mark = "text"` | A label that a layer on top can [ask for](ComponentType::has_mark). Repeatable |
/// | `baking_only`, `temporary` | Short for the marks of those names, which the baker reads |
/// | `own_description` | The derive leaves `Describe` for you to implement |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Component)]` to it, or wrap a foreign type in a struct that has it"
)]
pub trait Component: Describe + Send + Sync {
    /// Where the values live: one of the types in [`kind`].
    type Kind: kind::Kind<Self>;

    /// Whether each entity has an enabled bit for this type.
    const ENABLEABLE: bool = false;

    /// Whether changes are tracked by chunk or by entity.
    #[doc(hidden)]
    type Tracking: Tracking;

    /// Whether a loop may lend a copy of a value in place of the value.
    #[doc(hidden)]
    const PLAIN_DATA: Option<PlainData<Self>> = None;

    /// The type's name and abilities. Called once per process.
    #[doc(hidden)]
    fn definition() -> Definition<Self>;

    /// A static that caches the type's registration. Generic types cannot have one.
    #[doc(hidden)]
    #[inline]
    fn type_slot() -> Option<&'static TypeSlot<Self>> {
        None
    }
}
