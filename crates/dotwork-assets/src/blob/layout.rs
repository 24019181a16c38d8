//! How a blob type is laid out in memory.
//!
//! A type's shape leaves out what encoding does not care about: boxes, kinds of list, skipped fields
//! and discriminants. A blob is read in place, so all of those matter. Files hold a hash of what is
//! written here, so none of these words may change.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use dotwork_describe::derive_support::short_type_name;
use dotwork_math::{Aabb, Affine3, Mat3, Quat};
use dotwork_math::{IVec2, IVec3, IVec4, UVec2, UVec3, UVec4, Vec2, Vec3};
use twox_hash::XxHash3_64;

use super::BlobContent;

/// What a stored blob must match to be read as a type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Identity {
    /// The fingerprint of the type's shape.
    pub fingerprint: u64,
    /// The hash of its [`Layout`].
    pub layout: u64,
    /// Whether a value that is copied out of a blob is sure to give the same bytes again.
    pub is_repeatable: bool,
}

impl Identity {
    /// Remembered, since describing a type takes far longer than making a small blob of it.
    pub fn of<T: BlobContent>() -> Self {
        static KNOWN: Mutex<BTreeMap<TypeId, Identity>> = Mutex::new(BTreeMap::new());
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&identity) = known().get(&TypeId::of::<T>()) {
            return identity;
        }
        let mut layout = Layout { bytes: Vec::new(), seen: Vec::new(), is_repeatable: true };
        T::layout(&mut layout);
        let identity = Self {
            fingerprint: T::shape().fingerprint(),
            layout: XxHash3_64::oneshot(&layout.bytes),
            is_repeatable: layout.is_repeatable,
        };
        known().insert(TypeId::of::<T>(), identity);
        identity
    }
}

/// An account of a type's stored form, which differs for any two forms.
#[derive(Debug)]
pub struct Layout {
    bytes: Vec<u8>,
    /// The blob types that were met, in order.
    seen: Vec<TypeId>,
    is_repeatable: bool,
}

impl Layout {
    /// Adds a number.
    pub fn number(&mut self, number: u64) {
        self.bytes.extend(number.to_le_bytes());
    }

    /// Adds a name.
    pub fn word(&mut self, word: &str) {
        self.number(word.len() as u64);
        self.bytes.extend(word.bytes());
    }

    /// Adds the name of something whose workings are unknown.
    pub fn foreign(&mut self, name: &str) {
        self.is_repeatable = false;
        self.word(name);
    }

    /// Adds a blob type, whose fields `fields` adds. A type may hold itself, so from its second
    /// mention on it is only referred to.
    pub fn blob_type<T: BlobContent>(&mut self, fields: fn(&mut Self)) {
        if let Some(index) = self.seen.iter().position(|&id| id == TypeId::of::<T>()) {
            self.word("again");
            return self.number(index as u64);
        }
        self.seen.push(TypeId::of::<T>());
        self.word("blob");
        self.number(T::shape().fingerprint());
        self.number(size_of::<T::Archived>() as u64);
        self.number(align_of::<T::Archived>() as u64);
        fields(self);
    }
}

/// A type whose stored form the library knows.
pub trait LaidOut {
    /// Whether rkyv would store it wrongly.
    const IS_UNSTORABLE: bool = false;
    /// Fails to compile if one of a blob type's fields is unstorable.
    const FIELDS_CHECKED: () = ();

    /// Adds its stored form.
    fn lay_out(out: &mut Layout);
}

/// Finds the items of [`LaidOut`] for a type that has them, and else those of [`Foreign`].
#[derive(Debug)]
pub struct Probe<T>(PhantomData<T>);

impl<T: LaidOut> Probe<T> {
    /// As in [`LaidOut`].
    pub const IS_UNSTORABLE: bool = T::IS_UNSTORABLE;

    /// As in [`LaidOut`].
    pub fn lay_out(out: &mut Layout) {
        T::lay_out(out);
    }
}

/// A type that only rkyv knows. It goes by its name.
pub trait Foreign<T> {
    /// As in [`LaidOut`].
    const IS_UNSTORABLE: bool = false;

    /// As in [`LaidOut`].
    fn lay_out(out: &mut Layout) {
        out.foreign(&short_type_name::<T>());
    }
}

impl<T> Foreign<T> for Probe<T> {}

/// Implements [`LaidOut`] as a word, and then the layouts of the type's parameters.
macro_rules! laid_out {
    ($($word:expr => $type:ty $(where $($part:ident),+)?;)*) => {$(
        impl $(<$($part: LaidOut),+>)? LaidOut for $type {
            const IS_UNSTORABLE: bool = false $($(|| $part::IS_UNSTORABLE)+)?;

            fn lay_out(out: &mut Layout) {
                out.word($word);
                $($($part::lay_out(out);)+)?
            }
        }
    )*};
}

macro_rules! by_name {
    ($($type:ident)*) => { laid_out!($(stringify!($type) => $type;)*); };
}

by_name!(bool char u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64 String);
by_name!(Vec2 Vec3 Quat Mat3 Affine3 Aabb IVec2 IVec3 IVec4 UVec2 UVec3 UVec4);

laid_out! {
    "Box<str>" => Box<str>;
    "Arc<str>" => Arc<str>;
    "Box" => Box<T> where T;
    "Arc" => Arc<T> where T;
    "Box<[]>" => Box<[T]> where T;
    "Arc<[]>" => Arc<[T]> where T;
    "Option" => Option<T> where T;
    "Vec" => Vec<T> where T;
    "VecDeque" => VecDeque<T> where T;
    "BTreeSet" => BTreeSet<T> where T;
    "BTreeMap" => BTreeMap<K, V> where K, V;
}

macro_rules! tuples {
    () => { laid_out!("()" => ();); };
    ($first:ident $($rest:ident)*) => {
        laid_out!(stringify!($first) => ($first, $($rest,)*) where $first $(, $rest)*;);
        tuples!($($rest)*);
    };
}

// Each length goes by the name of its first parameter.
tuples!(T12 T11 T10 T9 T8 T7 T6 T5 T4 T3 T2 T1);

impl<T: LaidOut, const N: usize> LaidOut for [T; N] {
    const IS_UNSTORABLE: bool = T::IS_UNSTORABLE;

    fn lay_out(out: &mut Layout) {
        out.word("[]");
        out.number(N as u64);
        T::lay_out(out);
    }
}

impl<T: LaidOut> LaidOut for Weak<T> {
    const IS_UNSTORABLE: bool = T::IS_UNSTORABLE;

    fn lay_out(out: &mut Layout) {
        // Its target does not survive copying out, unless the blob also owns it.
        out.foreign("Weak");
        T::lay_out(out);
    }
}

macro_rules! unstorable {
    ($($type:ty $(where $($part:ident),+)?;)*) => {$(
        impl $(<$($part),+>)? LaidOut for $type {
            const IS_UNSTORABLE: bool = true;

            fn lay_out(_: &mut Layout) {}
        }
    )*};
}

unstorable! {
    usize;
    isize;
    HashSet<T, S> where T, S;
    HashMap<K, V, S> where K, V, S;
}
