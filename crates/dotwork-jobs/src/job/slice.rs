//! A parallel loop over a borrowed slice.

use std::ops::Range;

use dotwork_math::Simd;
use dotwork_math::kernel::{Compiled, Kernel, Outputs};

use super::body::{Batches, Body};
use super::builder::checked_batch;
use crate::pool::Pool;

impl Pool {
    /// Calls `code` with each index and element of `slice`, in parallel, and waits for it to end.
    ///
    /// `batch` is the fewest elements worth giving to a thread: thousands if they are cheap, 1 if
    /// they are slow.
    ///
    /// ```
    /// let (mut heights, step) = (vec![0.0; 100_000], 0.5);
    /// dotwork_jobs::Pool::new(2).for_each_mut(&mut heights, 4096, |i, y| *y = i as f32 * step);
    /// assert_eq!(heights[99_998], 49_999.0);
    /// ```
    ///
    /// # Panics
    /// If `batch` is zero, or `code` panics.
    #[track_caller]
    #[expect(unsafe_code, reason = "lends disjoint pieces of one slice to several threads")]
    pub fn for_each_mut<T: Send>(
        &self,
        slice: &mut [T],
        batch: usize,
        code: impl Fn(usize, &mut T) + Sync,
    ) {
        let batches = Batches { len: slice.len(), batch: checked_batch(batch) };
        let body = OverSlice { first: slice.as_mut_ptr(), batches, code: &code, simd: self.simd() };
        self.scope(|scope| {
            // SAFETY: `slice` stays borrowed until the scope has ended. Its elements are `Send`,
            // parts get disjoint pieces of it, and the code is `Sync`.
            unsafe { scope.job().launch.schedule(&(), body, |_| batches.parts() <= 1) };
        });
    }
}

struct OverSlice<'a, T, F> {
    first: *mut T,
    batches: Batches,
    code: &'a F,
    simd: Simd,
}

#[expect(unsafe_code, reason = "lends disjoint pieces of one slice to several threads")]
impl<T, F: Fn(usize, &mut T)> Body for OverSlice<'_, T, F> {
    unsafe fn begin(&mut self) -> usize {
        self.batches.parts()
    }

    unsafe fn run(&self, parts: Range<usize>) {
        let indices = self.batches.indices(parts);
        // SAFETY: the indices lie in the slice, and no other call is given them.
        unsafe {
            let piece = Piece { first: self.first.add(indices.start), indices };
            Compiled::new(self.simd, size_of::<T>()).run(piece, self.code);
        }
    }

    unsafe fn finish(&mut self) {}
}

/// Sole access to the elements at `indices`, which start at `first`.
struct Piece<T> {
    first: *mut T,
    indices: Range<usize>,
}

#[expect(unsafe_code, reason = "lends disjoint pieces of one slice to several threads")]
impl<T, F: Fn(usize, &mut T)> Kernel<&F> for Piece<T> {
    #[inline(always)]
    fn written(&mut self, outputs: &mut Outputs) {
        outputs.register(&mut self.first, self.indices.len());
    }

    #[inline(always)]
    unsafe fn run(self, code: &F) {
        for offset in 0..self.indices.len() {
            // SAFETY: the element is within the piece, and is lent once.
            (*code)(self.indices.start + offset, unsafe { &mut *self.first.add(offset) });
        }
    }
}
