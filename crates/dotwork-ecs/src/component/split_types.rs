//! [`Split`] for the types of the standard library, of glam and of the math crate.

use std::marker::PhantomData;
use std::num::{NonZero, Saturating, Wrapping};
use std::time::Duration;

use dotwork_describe::Entity;
use dotwork_macros::split_foreign;
use dotwork_math::{Aabb, Affine3, Mat3, Quat, Random, glam};
use dotwork_math::{IVec2, IVec3, IVec4, UVec2, UVec3, UVec4, Vec2, Vec3};

/// Keeps each of these types in one column.
macro_rules! whole {
    ($($type:ty),*) => {$(
        const _: () = {
            type Leaf = $type;
            split_foreign!(pub struct Leaf;);
        };
    )*};
}

whole!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool, char);
whole!(NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<u128>, NonZero<usize>);
whole!(NonZero<i8>, NonZero<i16>, NonZero<i32>, NonZero<i64>, NonZero<i128>, NonZero<isize>);
whole!((), Duration, Entity, Random);
// These are vector registers already.
whole!(glam::Vec3A, glam::Vec4, glam::Quat, glam::Mat2, glam::Mat3A, glam::Mat4, glam::Affine3A);

type Array<T, const N: usize> = [T; N];
type Pair<A, B> = (A, B);
type Triple<A, B, C> = (A, B, C);

split_foreign!(
    pub struct Array<T, const N: usize>;
);
split_foreign!(
    pub struct Pair<A, B>;
);
split_foreign!(
    pub struct Triple<A, B, C>;
);
split_foreign!(
    pub struct Option<T>;
);
split_foreign!(
    pub struct PhantomData<T: ?Sized>;
);
split_foreign!(
    pub struct Saturating<T>;
);
split_foreign!(
    pub struct Wrapping<T>;
);

/// Gives each of these public fields its own columns.
macro_rules! by_field {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
        split_foreign!(pub struct $name { $(pub $field: $type),* });
    )*};
}

by_field! {
    Vec2 { x: f32, y: f32 }
    Vec3 { x: f32, y: f32, z: f32 }
    IVec2 { x: i32, y: i32 }
    IVec3 { x: i32, y: i32, z: i32 }
    IVec4 { x: i32, y: i32, z: i32, w: i32 }
    UVec2 { x: u32, y: u32 }
    UVec3 { x: u32, y: u32, z: u32 }
    UVec4 { x: u32, y: u32, z: u32, w: u32 }
    Quat { x: f32, y: f32, z: f32, w: f32 }
    Mat3 { x_axis: Vec3, y_axis: Vec3, z_axis: Vec3 }
    Affine3 { matrix3: Mat3, translation: Vec3 }
    Aabb { min: Vec3, max: Vec3 }
}
