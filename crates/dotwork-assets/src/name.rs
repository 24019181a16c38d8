//! The name of an object.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Entity, Shape};
use dotwork_ecs::Component;

/// What an entity's object is called in its scene. Clones share the text.
///
/// ```
/// # use dotwork_assets::Name;
/// let mut world = dotwork_ecs::World::new();
/// let house = world.spawn(Name::new("House"));
/// assert_eq!(world.get::<Name>(house).unwrap().as_str(), "House");
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[component(own_description)]
pub struct Name(Arc<str>);

impl Name {
    /// A name with this text.
    pub fn new(text: impl Into<Arc<str>>) -> Self {
        Self(text.into())
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Plain text, with no struct around it.
impl Describe for Name {
    const HAS_ENTITIES: bool = false;
    const HAS_INTERIOR_MUTABILITY: bool = false;

    fn shape() -> Shape {
        Shape::String
    }

    fn encode(&self, out: &mut Encoder) {
        self.0.encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        Describe::decode(input).map(Self)
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}
