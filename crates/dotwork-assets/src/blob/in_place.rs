//! Numbers and math types that a blob holds as themselves, so that reading needs no conversion.

use std::ops::Deref;
use std::{fmt, slice};

use dotwork_math::{Aabb, Affine3, Mat3, Quat};
use dotwork_math::{IVec2, IVec3, IVec4, UVec2, UVec3, UVec4, Vec2, Vec3};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::Fallible;
use rkyv::ser::{Allocator, Writer};
use rkyv::traits::{CopyOptimization, NoUndef};
use rkyv::vec::{ArchivedVec, VecResolver};
use rkyv::with::{ArchiveWith, DeserializeWith, SerializeWith};
use rkyv::{Archive, Place, Portable, Serialize};

#[cfg(target_endian = "big")]
compile_error!("blobs are little-endian and read in place");

/// A type that is stored exactly as it is in memory.
///
/// # Safety
/// The type has no padding, accepts any bits, and has one layout on all little-endian targets.
#[expect(unsafe_code, reason = "its implementers promise a layout")]
pub unsafe trait Plain: Copy + 'static {}

macro_rules! plain {
    ($($type:ty: $size:literal),*) => {$(
        const _: () = assert!(size_of::<$type>() == $size && align_of::<$type>() <= 4);
        // SAFETY: each listed type is a number or a `repr(C)` struct of numbers, so any bits are valid.
        // The assertion above shows that the sizes of its fields add up to its own, so it has no padding.
        #[expect(unsafe_code, reason = "promises a layout")]
        unsafe impl Plain for $type {}
    )*};
}

plain!(u8: 1, i8: 1, u16: 2, i16: 2, u32: 4, i32: 4, f32: 4);
plain!(Vec2: 8, Vec3: 12, Quat: 16, Mat3: 36, Affine3: 48, Aabb: 24);
plain!(IVec2: 8, IVec3: 12, IVec4: 16, UVec2: 8, UVec3: 12, UVec4: 16);

// SAFETY: `T: Plain` covers the elements, and the language puts nothing between or around them.
#[expect(unsafe_code, reason = "promises a layout")]
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

/// A math value inside a blob. It dereferences to the value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct InPlace<T>(T);

// SAFETY: `Portable` needs one layout on all targets, which `Plain` promises, and no interior
// mutability, which `Copy` rules out.
#[expect(unsafe_code, reason = "passes a promise on to rkyv")]
unsafe impl<T: Plain> Portable for InPlace<T> {}
// SAFETY: `NoUndef` needs all bytes to be initialised, and `Plain` promises that there is no padding.
#[expect(unsafe_code, reason = "passes a promise on to rkyv")]
unsafe impl<T: Plain> NoUndef for InPlace<T> {}
// SAFETY: `check_bytes` may accept only valid values, and `Plain` promises that any bits are one.
#[expect(unsafe_code, reason = "passes a promise on to rkyv")]
unsafe impl<T: Plain, C: Fallible + ?Sized> CheckBytes<C> for InPlace<T> {
    unsafe fn check_bytes(_: *const Self, _: &mut C) -> Result<(), C::Error> {
        Ok(())
    }
}

impl<T> Deref for InPlace<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Plain> Archive for InPlace<T> {
    // SAFETY: rkyv may copy the bytes if they are the stored form and have no padding. The type is its
    // own `Archived`, and `Plain` promises the rest.
    #[expect(unsafe_code, reason = "passes a promise on to rkyv")]
    const COPY_OPTIMIZATION: CopyOptimization<Self> = unsafe { CopyOptimization::enable() };
    type Archived = Self;
    type Resolver = ();

    fn resolve(&self, (): (), out: Place<Self>) {
        out.write(*self);
    }
}

impl<T: Plain, S: Fallible + ?Sized> Serialize<S> for InPlace<T> {
    fn serialize(&self, _: &mut S) -> Result<(), S::Error> {
        Ok(())
    }
}

/// A `Vec` of numbers or math values inside a blob. It dereferences to a slice of them.
#[derive(Portable, CheckBytes)]
#[bytecheck(crate = rkyv::bytecheck)]
#[repr(transparent)]
pub struct BlobArray<T>(ArchivedVec<InPlace<T>>);

impl<T> Deref for BlobArray<T> {
    type Target = [T];

    #[inline]
    #[expect(unsafe_code, reason = "casts a slice of a transparent wrapper")]
    fn deref(&self) -> &[T] {
        let values = self.0.as_slice();
        // SAFETY: `InPlace<T>` is `repr(transparent)`, so `values` is a valid slice of as many `T`s.
        unsafe { slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
    }
}

impl<T: fmt::Debug> fmt::Debug for BlobArray<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// Stores a field as an [`InPlace`].
#[derive(Debug)]
pub struct AsInPlace;

impl<T: Plain> ArchiveWith<T> for AsInPlace {
    type Archived = InPlace<T>;
    type Resolver = ();

    fn resolve_with(field: &T, (): (), out: Place<InPlace<T>>) {
        out.write(InPlace(*field));
    }
}

impl<T: Plain, S: Fallible + ?Sized> SerializeWith<T, S> for AsInPlace {
    fn serialize_with(_: &T, _: &mut S) -> Result<(), S::Error> {
        Ok(())
    }
}

impl<T: Plain, D: Fallible + ?Sized> DeserializeWith<InPlace<T>, T, D> for AsInPlace {
    fn deserialize_with(field: &InPlace<T>, _: &mut D) -> Result<T, D::Error> {
        Ok(field.0)
    }
}

/// Stores a field as a [`BlobArray`].
#[derive(Debug)]
pub struct AsArray;

impl<T: Plain> ArchiveWith<Vec<T>> for AsArray {
    type Archived = BlobArray<T>;
    type Resolver = VecResolver;

    #[expect(unsafe_code, reason = "casts to the inside of a transparent wrapper")]
    fn resolve_with(field: &Vec<T>, resolver: VecResolver, out: Place<BlobArray<T>>) {
        // SAFETY: the cast needs both types to have one layout, and `BlobArray` is `repr(transparent)`.
        let out = unsafe { out.cast_unchecked::<ArchivedVec<InPlace<T>>>() };
        ArchivedVec::resolve_from_len(field.len(), resolver, out);
    }
}

impl<T: Plain, S: Fallible + Allocator + Writer + ?Sized> SerializeWith<Vec<T>, S> for AsArray {
    #[expect(unsafe_code, reason = "casts to a slice of a transparent wrapper")]
    fn serialize_with(field: &Vec<T>, serializer: &mut S) -> Result<VecResolver, S::Error> {
        // SAFETY: `InPlace<T>` is `repr(transparent)`, so `field` is a valid slice of as many of those.
        let values = unsafe { slice::from_raw_parts(field.as_ptr().cast(), field.len()) };
        ArchivedVec::<InPlace<T>>::serialize_from_slice::<InPlace<T>, S>(values, serializer)
    }
}

impl<T: Plain, D: Fallible + ?Sized> DeserializeWith<BlobArray<T>, Vec<T>, D> for AsArray {
    fn deserialize_with(field: &BlobArray<T>, _: &mut D) -> Result<Vec<T>, D::Error> {
        Ok(field.to_vec())
    }
}
