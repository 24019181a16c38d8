//! The layouts of the standard and math types that a blob's fields may have.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::sync::{Arc, Weak};

use dotwork_describe::{Primitive, short_type_name};
use dotwork_math::{Aabb, Affine3, Mat3, Quat};
use dotwork_math::{IVec2, IVec3, IVec4, UVec2, UVec3, UVec4, Vec2, Vec3};

use super::layout::{Layout, Records};

/// A type whose stored form the library knows.
pub trait LaidOut {
    /// Whether rkyv would store it wrongly.
    const IS_UNSTORABLE: bool = false;
    /// Fails to compile if one of a blob type's fields is unstorable.
    const FIELDS_STORABLE: () = ();

    /// Its stored form.
    fn layout(records: &mut Records) -> Layout;
}

/// Finds the items of [`LaidOut`] for a type that has them, and else those of [`Foreign`].
#[derive(Debug)]
pub struct Probe<T>(PhantomData<T>);

impl<T: LaidOut> Probe<T> {
    /// As in [`LaidOut`].
    pub const IS_UNSTORABLE: bool = T::IS_UNSTORABLE;

    /// As in [`LaidOut`].
    pub fn layout(records: &mut Records) -> Layout {
        T::layout(records)
    }
}

/// A type that only rkyv knows. It is identified by its name.
pub trait Foreign<T> {
    /// As in [`LaidOut`].
    const IS_UNSTORABLE: bool = false;

    /// As in [`LaidOut`].
    fn layout(_: &mut Records) -> Layout {
        Layout::Foreign(short_type_name::<T>(), Vec::new())
    }
}

impl<T> Foreign<T> for Probe<T> {}

/// Implements [`LaidOut`]. Within `$layout`, each type parameter names its own layout.
macro_rules! laid_out {
    ($($type:ty $(where $($part:ident),+)? => $layout:expr;)*) => {$(
        impl $(<$($part: LaidOut),+>)? LaidOut for $type {
            const IS_UNSTORABLE: bool = false $($(|| $part::IS_UNSTORABLE)+)?;

            #[allow(non_snake_case, reason = "the variables are named after type parameters")]
            fn layout(_records: &mut Records) -> Layout {
                $($(let $part = <$part>::layout(_records);)+)?
                $layout
            }
        }
    )*};
}

macro_rules! primitives {
    ($($type:ident $name:ident)*) => { laid_out!($($type => Layout::Primitive(Primitive::$name);)*); };
}

primitives!(bool Bool char Char u8 U8 u16 U16 u32 U32 u64 U64 u128 U128);
primitives!(i8 I8 i16 I16 i32 I32 i64 I64 i128 I128 f32 F32 f64 F64);

/// A math type is stored as an array of its numbers.
macro_rules! math {
    ($($name:ident: $($type:ident $len:literal),*;)*) => {
        laid_out!($($($type => Layout::Array(Layout::Primitive(Primitive::$name).into(), $len);)*)*);
    };
}

math! {
    F32: Vec2 2, Vec3 3, Quat 4, Mat3 9, Affine3 12, Aabb 6;
    I32: IVec2 2, IVec3 3, IVec4 4;
    U32: UVec2 2, UVec3 3, UVec4 4;
}

fn slice(is_shared: bool, element: Layout) -> Layout {
    Layout::Slice { is_shared, element: element.into() }
}

laid_out! {
    String => Layout::String;
    Box<str> => slice(false, Layout::Primitive(Primitive::U8));
    Arc<str> => slice(true, Layout::Primitive(Primitive::U8));
    Box<T> where T => Layout::Link { is_shared: false, target: T.into() };
    Arc<T> where T => Layout::Link { is_shared: true, target: T.into() };
    Box<[T]> where T => slice(false, T);
    Arc<[T]> where T => slice(true, T);
    Option<T> where T => Layout::Option(T.into());
    Vec<T> where T => slice(false, T);
    VecDeque<T> where T => slice(false, T);
    BTreeSet<T> where T => Layout::BTree(T.into(), Layout::Tuple(Vec::new()).into());
    BTreeMap<K, V> where K, V => Layout::BTree(K.into(), V.into());
    // It counts as foreign because its target does not survive being copied out of the blob.
    Weak<T> where T => T.within("Weak");
}

macro_rules! tuples {
    () => { laid_out!(() => Layout::Tuple(Vec::new());); };
    ($first:ident $($rest:ident)*) => {
        laid_out! {
            ($first, $($rest,)*) where $first $(, $rest)* => Layout::Tuple(vec![$first $(, $rest)*]);
        }
        tuples!($($rest)*);
    };
}

tuples!(T12 T11 T10 T9 T8 T7 T6 T5 T4 T3 T2 T1);

impl<T: LaidOut, const N: usize> LaidOut for [T; N] {
    const IS_UNSTORABLE: bool = T::IS_UNSTORABLE;

    fn layout(records: &mut Records) -> Layout {
        Layout::Array(T::layout(records).into(), N as u32)
    }
}

macro_rules! unstorable {
    ($($type:ty $(where $($part:ident),+)?;)*) => {$(
        impl $(<$($part),+>)? LaidOut for $type {
            const IS_UNSTORABLE: bool = true;

            fn layout(records: &mut Records) -> Layout {
                <Probe<Self> as Foreign<Self>>::layout(records)
            }
        }
    )*};
}

unstorable! {
    usize;
    isize;
    HashSet<T, S> where T, S;
    HashMap<K, V, S> where K, V, S;
}
