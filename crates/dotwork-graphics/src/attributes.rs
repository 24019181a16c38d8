//! Named lists of vertex data.

use dotwork_assets::blob;
use dotwork_math::{Vec2, Vec3};

/// A type that an attribute can have for each vertex. [`AttributeValues`] lists them.
pub trait AttributeValue: Copy + sealed::Sealed {}

mod sealed {
    use super::{ArchivedAttributeValues, AttributeValues};

    pub trait Sealed: Sized {
        fn wrap(values: Vec<Self>) -> AttributeValues;
        fn slice(stored: &ArchivedAttributeValues) -> Option<&[Self]>;
    }
}

/// The values of one of a submesh's [attributes](crate::Submesh::attributes), one for each vertex.
#[blob]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum AttributeValues {
    /// A number, such as how much the wind bends a vertex.
    Float(Vec<f32>),
    /// A pair, such as further texture coordinates.
    Vec2(Vec<Vec2>),
    /// A vector, such as an offset to a morph target.
    Vec3(Vec<Vec3>),
    /// Four numbers, such as the weights of joints or a second colour.
    Vec4(Vec<[f32; 4]>),
    /// An integer, such as an id.
    U32(Vec<u32>),
    /// Four bytes, such as a packed colour.
    U8x4(Vec<[u8; 4]>),
    /// Four integers, such as the indices of joints.
    U16x4(Vec<[u16; 4]>),
}

impl<T: AttributeValue> From<Vec<T>> for AttributeValues {
    fn from(values: Vec<T>) -> Self {
        T::wrap(values)
    }
}

impl ArchivedAttributeValues {
    /// The values, if they are of this type.
    pub fn as_slice<T: AttributeValue>(&self) -> Option<&[T]> {
        T::slice(self)
    }
}

macro_rules! attribute_values {
    ($($variant:ident $type:ty,)*) => {
        $(
            impl AttributeValue for $type {}

            impl sealed::Sealed for $type {
                fn wrap(values: Vec<Self>) -> AttributeValues {
                    AttributeValues::$variant(values)
                }

                fn slice(stored: &ArchivedAttributeValues) -> Option<&[Self]> {
                    match stored {
                        ArchivedAttributeValues::$variant(values) => Some(values),
                        _ => None,
                    }
                }
            }
        )*

        impl ArchivedAttributeValues {
            /// How many values there are.
            pub fn count(&self) -> usize {
                match self {
                    $(Self::$variant(values) => values.len(),)*
                }
            }
        }
    };
}

attribute_values! {
    Float f32,
    Vec2 Vec2,
    Vec3 Vec3,
    Vec4 [f32; 4],
    U32 u32,
    U8x4 [u8; 4],
    U16x4 [u16; 4],
}
