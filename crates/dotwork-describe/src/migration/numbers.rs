//! Widening numbers without loss.

use crate::shape::Primitive;
use crate::value::Value;

/// Rust has `From` for exactly the lossless conversions, so the compiler checks this table.
macro_rules! widenings {
    ($($old:ident => $($new:ident)*;)*) => {
        /// What turns an `old` into a `new`, if that loses nothing.
        pub(super) fn widening(old: Primitive, new: Primitive) -> Option<fn(&mut Value)> {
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
