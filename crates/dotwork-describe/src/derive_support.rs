//! What derived code calls. None of it is a stable interface.

use std::any::TypeId;
use std::borrow::Cow;
use std::cell::RefCell;
use std::marker::PhantomData;

pub use inventory;

use crate::decoder::Decoder;
use crate::describe::Describe;
use crate::encoder::Encoder;
use crate::entity::Entity;
use crate::erased::ValueType;
use crate::error::{DecodeError, DecodeErrorKind};
pub use crate::hidden_entities::{Gate, Select, StaysOnThread, Threads, names_entity};
pub use crate::plain::Plain;
pub use crate::registered::RegisteredValue;
use crate::shape::Shape;
pub use crate::shape_tables::{FieldEntry, RecordEntry, enum_shape, struct_shape};
pub use crate::type_name::short_type_name;

/// Chooses code by the traits that a field's type has. `Probe::<T>::item` finds the inherent item
/// when the bound on its `impl` holds, and else the one in [`Fallback`].
pub struct Probe<T>(PhantomData<T>);

impl<T: Describe> Probe<T> {
    pub const IS_DESCRIBED: bool = true;
    pub const HAS_ENTITIES: bool = T::HAS_ENTITIES;
    pub const HAS_ENTITIES_1: bool = T::HAS_ENTITIES_1;
    pub const HAS_ENTITIES_2: bool = T::HAS_ENTITIES_2;
    pub const HAS_ENTITIES_3: bool = T::HAS_ENTITIES_3;
    pub const HAS_INTERIOR_MUTABILITY: bool = T::HAS_INTERIOR_MUTABILITY;
    pub const FIXED_SIZE: Option<usize> = T::FIXED_SIZE;
    pub const PLAIN: Option<Plain<T>> = T::PLAIN;

    pub fn shape() -> Shape {
        T::shape()
    }

    #[inline]
    pub fn encode(value: &T, out: &mut Encoder) {
        out.value(value);
    }

    /// As `encode`, for a field's default. All fields of one type share this code.
    #[inline(never)]
    pub fn encode_default(value: &T, out: &mut Encoder) {
        value.encode(out);
    }

    #[inline]
    pub fn decode(input: &mut Decoder) -> Result<T, DecodeError> {
        T::decode(input)
    }

    #[inline]
    pub fn map_entities(value: &mut T, map: &mut dyn FnMut(Entity) -> Entity) {
        if T::HAS_ENTITIES {
            value.map_entities(map);
        }
    }

    /// Writes at the front of `out`, and moves `out` on.
    #[inline(always)]
    pub fn write_next<const HASHING: bool>(value: &T, out: &mut &mut [u8]) {
        let (own, rest) = std::mem::take(out).split_at_mut(T::FIXED_SIZE.unwrap_or(0));
        value.write_fixed::<HASHING>(own);
        *out = rest;
    }

    /// Reads from the front of `bytes`, and moves `bytes` on.
    #[inline(always)]
    pub fn read_next(bytes: &mut &[u8]) -> Option<T> {
        T::read_fixed(bytes.split_off(..T::FIXED_SIZE?)?)
    }
}

impl<T: Default> Probe<T> {
    pub const DEFAULT: Option<fn() -> T> = Some(T::default);
}

impl<T: Describe + Clone + Send> Probe<T> {
    pub const VALUE_TYPE: Option<fn() -> ValueType> = Some(ValueType::of::<T>);
}

/// What an opaque field does, and a type with no default.
pub trait Fallback<T> {
    const IS_DESCRIBED: bool = false;
    const HAS_ENTITIES: bool = false;
    const HAS_ENTITIES_1: bool = false;
    const HAS_ENTITIES_2: bool = false;
    const HAS_ENTITIES_3: bool = false;
    const HAS_INTERIOR_MUTABILITY: bool = false;
    const FIXED_SIZE: Option<usize> = None;
    const PLAIN: Option<Plain<T>> = None;
    const DEFAULT: Option<fn() -> T> = None;
    const VALUE_TYPE: Option<fn() -> ValueType> = None;

    fn shape() -> Shape {
        Shape::Opaque(short_type_name::<T>().into())
    }

    fn encode(_: &T, out: &mut Encoder) {
        out.meet_opaque(short_type_name::<T>);
    }

    fn encode_default(value: &T, out: &mut Encoder) {
        Self::encode(value, out);
    }

    fn decode(input: &mut Decoder) -> Result<T, DecodeError> {
        Err(input.error(DecodeErrorKind::Opaque(short_type_name::<T>())))
    }

    fn map_entities(_: &mut T, _: &mut dyn FnMut(Entity) -> Entity) {}

    fn write_next<const HASHING: bool>(_: &T, _: &mut &mut [u8]) {}

    fn read_next(_: &mut &[u8]) -> Option<T> {
        None
    }
}

impl<T> Fallback<T> for Probe<T> {}

/// Required of each field whose written type mentions `Entity`.
#[diagnostic::on_unimplemented(
    message = "the entities in `{Self}` could not be remapped, because it has no description",
    label = "this field would keep stale handles when it is instantiated, moved or loaded",
    note = "use described types such as `Vec`, `Option` or `HashMap`, or derive or implement \
            `Describe` for each part of this one",
    note = "if no handle there belongs to the entity's world, mark the field \
            `#[describe(no_entities)]`"
)]
pub trait EntitiesAreVisible {}

#[diagnostic::do_not_recommend]
impl<T: Describe> EntitiesAreVisible for T {}

#[inline(always)]
pub fn require_visible_entities<T: EntitiesAreVisible>() {}

/// The sum of the sizes, if all are fixed.
pub const fn total_size(mut sizes: &[Option<usize>]) -> Option<usize> {
    let mut total = 0;
    while let [first, rest @ ..] = sizes {
        let Some(size) = first else { return None };
        total += *size;
        sizes = rest;
    }
    Some(total)
}

/// How many bytes say which of `count` variants a value is.
#[inline(always)]
pub const fn tag_size(count: usize) -> usize {
    if count <= 256 { 1 } else { 4 }
}

#[inline(always)]
pub fn write_tag(index: u32, out: &mut [u8]) {
    out.copy_from_slice(&index.to_le_bytes()[..out.len()]);
}

#[inline(always)]
pub fn read_tag(bytes: &[u8]) -> usize {
    let mut tag = [0; 4];
    tag[..bytes.len()].copy_from_slice(bytes);
    u32::from_le_bytes(tag) as usize
}

thread_local! {
    /// The structs and enums whose shapes are being built, outermost first.
    static ENCLOSING: RefCell<Vec<TypeId>> = const { RefCell::new(Vec::new()) };
}

/// The shape of the struct or enum `T`: `build()`, or a reference back if `T` encloses itself.
pub fn named_shape<T: 'static>(build: fn() -> Shape) -> Shape {
    shape_unless_enclosing(TypeId::of::<T>(), build)
}

fn shape_unless_enclosing(id: TypeId, build: fn() -> Shape) -> Shape {
    struct Leave;
    impl Drop for Leave {
        fn drop(&mut self) {
            ENCLOSING.with_borrow_mut(Vec::pop);
        }
    }

    if let Some(up) = ENCLOSING.with_borrow(|types| types.iter().rev().position(|&t| t == id)) {
        return Shape::Recursive(up as u32);
    }
    ENCLOSING.with_borrow_mut(|types| types.push(id));
    let _leave = Leave;
    build()
}

/// `base<first, second>`.
pub fn generic_name(base: &str, arguments: &[Cow<'static, str>]) -> Cow<'static, str> {
    format!("{base}<{}>", arguments.join(", ")).into()
}
