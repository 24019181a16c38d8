//! The arithmetic of world matrices. Every way of computing one uses these functions, so they all
//! round alike.

use dotwork_math::glam::Vec4;
use dotwork_math::{Affine3, Vec3};

use crate::{LocalTransform, PostTransform};

/// An affine matrix with a SIMD register for each column, in one cache line.
///
/// Left to itself, the compiler packs columns of three floats with shuffles that cost more than
/// the arithmetic.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct SimdAffine([Vec4; 4]);

impl SimdAffine {
    #[inline(always)]
    pub fn new(matrix: &Affine3) -> Self {
        let (linear, translation) = (&matrix.matrix3, matrix.translation.extend(0.0));
        Self([
            linear.x_axis.extend(0.0),
            linear.y_axis.extend(0.0),
            linear.z_axis.extend(0.0),
            translation,
        ])
    }

    #[inline(always)]
    pub fn to_affine(self) -> Affine3 {
        let [x, y, z, translation] = self.0;
        Affine3::from_cols(x.truncate(), y.truncate(), z.truncate(), translation.truncate())
    }

    /// The same as assigning `to_affine`. Stores that overlap need fewer shuffles.
    #[inline(always)]
    pub fn store(self, out: &mut Affine3) {
        let [x, y, z, translation] = self.0;
        let linear: &mut [f32; 9] = out.matrix3.as_mut();
        x.write_to_slice(&mut linear[0..]);
        y.write_to_slice(&mut linear[3..]);
        (out.matrix3.z_axis, out.translation) = (z.truncate(), translation.truncate());
    }

    #[inline(always)]
    pub fn times(&self, inner: &Affine3) -> Self {
        let (linear, translation) =
            (&inner.matrix3, self.transform_vector(inner.translation) + self.0[3]);
        Self([
            self.transform_vector(linear.x_axis),
            self.transform_vector(linear.y_axis),
            self.transform_vector(linear.z_axis),
            translation,
        ])
    }

    #[inline(always)]
    fn transform_vector(&self, vector: Vec3) -> Vec4 {
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }

    #[inline(always)]
    pub fn has_same_bits(&self, other: &Self) -> bool {
        has_same_bits(&self.to_affine(), &other.to_affine())
    }
}

/// Unlike `==`, this tells the two zeros apart and lets a NaN equal itself.
#[inline(always)]
pub(super) fn has_same_bits(left: &Affine3, right: &Affine3) -> bool {
    let bits = |column: Vec3| [column.x.to_bits(), column.y.to_bits(), column.z.to_bits()];
    // The translation is the likeliest column to differ, so it is compared first.
    bits(left.translation) == bits(right.translation)
        && bits(left.matrix3.x_axis) == bits(right.matrix3.x_axis)
        && bits(left.matrix3.y_axis) == bits(right.matrix3.y_axis)
        && bits(left.matrix3.z_axis) == bits(right.matrix3.z_axis)
}

/// The matrix from an entity's own space to its parent's.
#[inline(always)]
pub(crate) fn local_matrix(local: &LocalTransform, post: Option<&PostTransform>) -> Affine3 {
    match post {
        Some(post) => product(&local.to_matrix(), &post.0),
        None => local.to_matrix(),
    }
}

/// `outer * inner`.
#[inline(always)]
pub(crate) fn product(outer: &Affine3, inner: &Affine3) -> Affine3 {
    SimdAffine::new(outer).times(inner).to_affine()
}
