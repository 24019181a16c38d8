//! Relationships: components that link an entity to a target, and the reverse lists of those links.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Entity, Shape};

use super::buffer::{Buffer, BufferElement};
use super::definition::Definition;
use super::registry::{TypeSlot, info_of};
use super::{Component, kind};

/// A *link* from an entity, its *source*, to a *target*. The world lists each target's sources in its
/// component [`Sources`], in the order that they were linked.
///
/// Derive it, with `#[component(relationship)]` for one target or `#[buffer(relationship)]` for a
/// [`Buffer`] of them. The type may carry other data too.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(Component)]
/// #[component(relationship(despawn_source))]
/// struct HeldBy { owner: Entity, slot: u8 }
///
/// let mut world = World::new();
/// let knight = world.spawn(());
/// let sword = world.spawn(HeldBy { owner: knight, slot: 0 });
/// assert!(world.sources::<HeldBy>(knight).eq([sword]));
///
/// world.despawn(knight);
/// assert!(!world.contains(sword));
/// ```
///
/// The options of `relationship(...)`:
///
/// | Option | Effect |
/// |---|---|
/// | `despawn_source` | When a target is destroyed, so is its source. Without it, the link is removed |
/// | `acyclic` | A link that would make an entity its own ancestor is refused |
/// | `target = field` | Names the target, where the type has several fields of the type `Entity` |
/// | `sources = Type` | Makes the reverse list a buffer of your own [element](SourceElement) |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a relationship",
    note = "add `#[component(relationship)]` to a component that has an `Entity`, or \
            `#[buffer(relationship)]` to a buffer's element"
)]
pub trait Relationship: Describe + Send + Sync {
    /// The component that holds an entity's links: this type, or a [`Buffer`] of it.
    type Links: Links<Of = Self>;
    /// The element of the reverse list.
    type Source: SourceElement<Of = Self>;

    /// Whether loops are refused.
    const IS_ACYCLIC: bool;
    /// Whether a source is destroyed with its target.
    const DESPAWNS_SOURCE: bool;

    /// The entity that the link leads to.
    fn target(&self) -> Entity;

    /// A static that caches the registration of the default reverse list.
    #[doc(hidden)]
    fn sources_slot() -> Option<&'static TypeSlot<Buffer<Source<Self>>>> {
        None
    }
}

/// A component that holds an entity's links: a [`Relationship`], or a [`Buffer`] of one.
pub trait Links: Component<Kind = kind::Plain> {
    /// The relationship.
    type Of: Relationship<Links = Self>;

    /// Whether it can hold more than one link.
    const IS_MANY: bool = false;

    /// The links.
    fn links(&self) -> &[Self::Of];

    /// Drops the links to `target`, if this is a buffer.
    #[doc(hidden)]
    fn unlink(&mut self, _target: Entity) {}
}

impl<R: Relationship<Links = Self> + BufferElement> Links for Buffer<R> {
    type Of = R;
    const IS_MANY: bool = true;

    #[inline(always)]
    fn links(&self) -> &[R] {
        self
    }

    fn unlink(&mut self, target: Entity) {
        self.retain(|link| link.target() != target);
    }
}

/// The element of a reverse list: [`Source`], or a struct around an `Entity` that has
/// `#[derive(BufferElement)]` and `#[buffer(sources_of = Relationship)]`.
pub trait SourceElement: BufferElement + Copy {
    /// The relationship.
    type Of: Relationship<Source = Self>;

    /// The element for a source.
    fn new(source: Entity) -> Self;

    /// The source.
    fn entity(self) -> Entity;
}

/// The entities that are linked to this one by `R`. The world adds the list with its first source,
/// and removes it with the last. You may reorder it, and must not change it otherwise.
pub type Sources<R> = Buffer<<R as Relationship>::Source>;

/// A member of [`Sources`].
pub struct Source<R>(pub Entity, PhantomData<fn() -> R>);

impl<R: Relationship<Source = Self>> SourceElement for Source<R> {
    type Of = R;

    #[inline(always)]
    fn new(source: Entity) -> Self {
        Self(source, PhantomData)
    }

    #[inline(always)]
    fn entity(self) -> Entity {
        self.0
    }
}

impl<R: Relationship> BufferElement for Source<R> {
    type Inline = [Self; 4];
    type Tracking = super::TrackedByChunk;

    fn definition() -> Definition<Buffer<Self>> {
        // A definition is made once and kept for good, so leaking a name loses nothing.
        let aliases = info_of::<R::Links>().options.aliases.iter();
        let aliases = aliases.map(|alias| &*format!("Source<{alias}>").leak());
        let definition = Definition::buffer(Self::stable_name(), Some(Self::clone));
        aliases.fold(definition.sources_of::<R>(), Definition::alias)
    }

    #[inline]
    fn type_slot() -> Option<&'static TypeSlot<Buffer<Self>>> {
        R::sources_slot()
    }
}

/// The same as a bare `Entity`.
impl<R: Relationship> Describe for Source<R> {
    const HAS_ENTITIES: bool = true;
    const HAS_INTERIOR_MUTABILITY: bool = false;

    fn shape() -> Shape {
        Entity::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        self.0.encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        Entity::decode(input).map(|source| Self(source, PhantomData))
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.0.map_entities(map);
    }

    fn stable_name() -> Cow<'static, str> {
        format!("Source<{}>", R::stable_name()).into()
    }
}

impl<R> Clone for Source<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Source<R> {}

impl<R> PartialEq for Source<R> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<R> Eq for Source<R> {}

impl<R> fmt::Debug for Source<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.0).finish()
    }
}

impl<T: Links> Definition<T> {
    /// Makes the type hold the links of its relationship.
    pub fn relationship(self) -> Self {
        self.related::<T::Of>()
    }
}

impl<T: 'static> Definition<T> {
    /// Makes the type the reverse list of `R`.
    pub fn sources_of<R: Relationship>(self) -> Self {
        self.related::<R>()
    }
}
