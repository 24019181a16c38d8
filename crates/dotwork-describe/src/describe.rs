//! The trait that everything else in this crate reads.

use std::borrow::Cow;

use crate::decoder::Decoder;
use crate::encoder::Encoder;
use crate::entity::Entity;
use crate::error::DecodeError;
use crate::plain::Plain;
use crate::shape::Shape;
use crate::type_name::short_type_name;

/// How many boxes and collections may enclose a value in encoded data.
///
/// The limit keeps corrupt input from overflowing the stack. [`Encoder::finish`] refuses deeper
/// values too, so that nothing is written that cannot be read. Hashing has no limit.
pub const MAX_DEPTH: u32 = 128;

/// A type whose fields the library can see: to hash, save, show and remap them.
///
/// Derive it. Implement it by hand to stand in for a foreign type, by delegating to a described
/// one. A wrong implementation gives wrong data, errors or panics, never undefined behaviour.
///
/// ```
/// use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Entity, Shape};
/// use std::net::Ipv4Addr;
///
/// struct Address(Ipv4Addr);
///
/// impl Describe for Address {
///     const HAS_ENTITIES: bool = false;
///     fn shape() -> Shape {
///         <[u8; 4]>::shape()
///     }
///     fn encode(&self, out: &mut Encoder) {
///         self.0.octets().encode(out);
///     }
///     fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
///         Ok(Self(<[u8; 4]>::decode(input)?.into()))
///     }
///     fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
/// }
///
/// let mut out = Encoder::new();
/// Address(Ipv4Addr::LOCALHOST).encode(&mut out);
/// assert_eq!(out.finish().unwrap(), [127, 0, 0, 1]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no description",
    note = "add `#[derive(Describe)]` to it, or wrap it in a type that implements `Describe`"
)]
pub trait Describe: Sized + 'static {
    /// Whether a value may hold an [`Entity`]. If not, [`map_entities`](Self::map_entities) does
    /// nothing and need not be called.
    ///
    /// It errs towards `true` for types that contain each other, and under more than three levels
    /// of boxes and collections.
    const HAS_ENTITIES: bool;

    /// Whether what [`encode`](Self::encode) writes may change while a value is not borrowed
    /// mutably, as it can behind a lock or an atomic. If not, a world keeps the value's hash until
    /// it is written. Set it to `false` in an implementation by hand to gain that.
    ///
    /// What is written through [`Encoder::value`], [`values`](Encoder::values) or
    /// [`list`](Encoder::list) answers for itself, and need not be counted here.
    const HAS_INTERIOR_MUTABILITY: bool = true;

    /// The layout of what [`encode`](Self::encode) writes. It is built anew on each call.
    fn shape() -> Shape;

    /// Appends this value to `out`.
    fn encode(&self, out: &mut Encoder);

    /// Reads what [`encode`](Self::encode) wrote.
    ///
    /// # Errors
    /// If the bytes are no value of this type, or a field is opaque.
    fn decode(input: &mut Decoder) -> Result<Self, DecodeError>;

    /// Replaces each entity in this value, null ones too, in an order that depends on the value
    /// alone. Of keys in a map or set that become equal, the first in encoded order stays.
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity);

    /// The name in files and messages, such as `Health` or `Timer<Respawn>`. It has no module
    /// path, so it survives moving the type.
    fn stable_name() -> Cow<'static, str> {
        short_type_name::<Self>().into()
    }

    // `HAS_ENTITIES` as seen from inside one, two and three boxes or collections. A constant cannot
    // depend on itself, so each container reads its contents' next constant, and the last is `true`.
    #[doc(hidden)]
    const HAS_ENTITIES_1: bool = Self::HAS_ENTITIES;
    #[doc(hidden)]
    const HAS_ENTITIES_2: bool = Self::HAS_ENTITIES;
    #[doc(hidden)]
    const HAS_ENTITIES_3: bool = Self::HAS_ENTITIES;

    /// Fails to compile if a field with no description holds an entity.
    #[doc(hidden)]
    const FIELDS_CHECKED: () = ();

    /// The encoded size, if it is the same for all values. A type that sets it must also implement
    /// [`write_fixed`](Self::write_fixed) and [`read_fixed`](Self::read_fixed).
    ///
    /// It only adds speed: with constant offsets and no growing buffer, a loop over a column
    /// compiles to plain copies.
    const FIXED_SIZE: Option<usize> = None;

    /// Where the floats are in an encoding of a fixed size. It makes hashing faster.
    #[doc(hidden)]
    const PLAIN: Option<Plain<Self>> = None;

    /// Fills `out`, which is [`FIXED_SIZE`](Self::FIXED_SIZE) long, as [`encode`](Self::encode)
    /// would. `HASHING` has the meaning of [`Encoder::is_hashing`].
    fn write_fixed<const HASHING: bool>(&self, _out: &mut [u8]) {}

    /// Reads [`FIXED_SIZE`](Self::FIXED_SIZE) bytes. If they are no value it returns `None`, and
    /// the caller asks [`decode`](Self::decode) for the reason.
    fn read_fixed(_bytes: &[u8]) -> Option<Self> {
        None
    }
}
