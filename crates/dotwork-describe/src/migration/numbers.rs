//! Widening numbers without loss.

use crate::shape::Primitive;
use crate::value::Value;

/// Turns a number into one of a wider type.
pub(super) type Widen = fn(&mut Value);

impl Primitive {
    /// How many bytes a value takes, both in memory and when it is encoded.
    pub fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::Char | Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
            Self::U128 | Self::I128 => 16,
        }
    }
}

/// Rust has `From` for exactly the lossless conversions, so the compiler checks this table.
macro_rules! widenings {
    ($($old:ident => $($new:ident)*;)*) => {
        /// What turns an `old` into a `new`, if that loses nothing.
        pub(super) fn widening(old: Primitive, new: Primitive) -> Option<Widen> {
            match (old, new) {
                $($((Primitive::$old, Primitive::$new) => Some(|value| {
                    if let Value::$old(number) = *value {
                        *value = Value::$new(number.into());
                    }
                }),)*)*
                _ => None,
            }
        }
    };
}

widenings! {
    U8 => U16 U32 U64 U128 I16 I32 I64 I128 F32 F64;
    U16 => U32 U64 U128 I32 I64 I128 F32 F64;
    U32 => U64 U128 I64 I128 F64;
    U64 => U128 I128;
    I8 => I16 I32 I64 I128 F32 F64;
    I16 => I32 I64 I128 F32 F64;
    I32 => I64 I128 F64;
    I64 => I128;
    F32 => F64;
}
