//! Vectors, rotations, matrices and the other math types.

use dotwork_math::{Aabb, Affine3, Mat3, Quat, Random, glam};
use dotwork_math::{IVec2, IVec3, IVec4, UVec2, UVec3, UVec4, Vec2, Vec3};

use crate::decoder::Decoder;
use crate::derive_support::{Probe, total_size};
use crate::describe::Describe;
use crate::encoder::Encoder;
use crate::error::DecodeError;
use crate::notes::Hint;
use crate::plain::Plain;
use crate::shape::{Field, Record, Shape, Style};

/// A field's offset. The fields of glam's SIMD types are only reached through `Deref`.
macro_rules! offset {
    (direct $field:ident) => {
        Some(std::mem::offset_of!(Self, $field))
    };
    (deref $field:ident) => {
        None
    };
}

/// Describes a type by its public fields, from which `$build` makes a value.
macro_rules! records {
    ($($type:ty, $offsets:ident, $style:ident $(as $hint:ident)? { $($field:ident: $part:ty),* } => $build:expr;)*) => {$(
        impl Describe for $type {
            no_entities!();
            const FIXED_SIZE: Option<usize> = total_size(&[$(<$part>::FIXED_SIZE),*]);
            #[expect(unsafe_code, reason = "promises how the type is laid out")]
            // SAFETY: each offset that is given is that of the field of this type.
            const PLAIN: Option<Plain<Self>> = unsafe {
                Plain::of_fields(&[$(Plain::field(<$part>::PLAIN, offset!($offsets $field))),*], 1)
            };

            fn shape() -> Shape {
                let fields = vec![$(Field::new(stringify!($field), <$part>::shape())),*];
                Shape::Struct(Record::new(&Self::stable_name(), Style::$style, fields)$(.with_hint(Hint::$hint))?)
            }

            #[inline]
            fn encode(&self, out: &mut Encoder) {
                $(self.$field.encode(out);)*
            }

            #[inline]
            fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
                $(let $field = input.field(stringify!($field), <$part>::decode)?;)*
                Ok($build)
            }

            #[inline(always)]
            fn write_fixed<const HASHING: bool>(&self, mut out: &mut [u8]) {
                $(Probe::<$part>::write_next::<HASHING>(&self.$field, &mut out);)*
            }

            #[inline(always)]
            fn read_fixed(mut bytes: &[u8]) -> Option<Self> {
                $(let $field = Probe::<$part>::read_next(&mut bytes)?;)*
                Some($build)
            }
        }
    )*};
}

records! {
    Vec2, direct, Vector { x: f32, y: f32 } => Self::new(x, y);
    Vec3, direct, Vector { x: f32, y: f32, z: f32 } => Self::new(x, y, z);
    glam::Vec3A, deref, Vector { x: f32, y: f32, z: f32 } => Self::new(x, y, z);
    glam::Vec4, deref, Vector { x: f32, y: f32, z: f32, w: f32 } => Self::new(x, y, z, w);
    IVec2, direct, Vector { x: i32, y: i32 } => Self::new(x, y);
    IVec3, direct, Vector { x: i32, y: i32, z: i32 } => Self::new(x, y, z);
    IVec4, direct, Vector { x: i32, y: i32, z: i32, w: i32 } => Self::new(x, y, z, w);
    UVec2, direct, Vector { x: u32, y: u32 } => Self::new(x, y);
    UVec3, direct, Vector { x: u32, y: u32, z: u32 } => Self::new(x, y, z);
    UVec4, direct, Vector { x: u32, y: u32, z: u32, w: u32 } => Self::new(x, y, z, w);
    Quat, direct, Vector as Rotation { x: f32, y: f32, z: f32, w: f32 } => Self { x, y, z, w };
    glam::Quat, deref, Vector as Rotation { x: f32, y: f32, z: f32, w: f32 } => Self::from_xyzw(x, y, z, w);
    glam::Mat2, deref, Vector { x_axis: Vec2, y_axis: Vec2 } => Self::from_cols(x_axis, y_axis);
    Mat3, direct, Vector { x_axis: Vec3, y_axis: Vec3, z_axis: Vec3 }
        => Self::from_cols(x_axis, y_axis, z_axis);
    glam::Mat4, deref, Vector { x_axis: glam::Vec4, y_axis: glam::Vec4, z_axis: glam::Vec4, w_axis: glam::Vec4 }
        => Self::from_cols(x_axis, y_axis, z_axis, w_axis);
    Affine3, direct, Named { matrix3: Mat3, translation: Vec3 } => Self { matrix3, translation };
    Aabb, direct, Named { min: Vec3, max: Vec3 } => Self { min, max };
}

checked!(
    Random as u64,
    Shape::Struct(Record::new("Random", Style::Tuple, vec![Field::new("0", u64::shape())])),
    "a random stream",
    Random::to_bits,
    |bits| Some(Random::from_bits(bits)),
    {
        integers_only!();
    }
);
