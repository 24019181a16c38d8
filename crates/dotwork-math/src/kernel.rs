//! Loops that are compiled once for each SIMD level. Jobs are built on these; use them to write a
//! kind of job of your own. For a plain loop, [`Simd::run`] is enough.
//!
//! LLVM vectorises a loop only if it knows that the loop's stores alias nothing else, and only a
//! `&mut` *parameter* of a function that is not inlined tells it so. A [`Kernel`] therefore
//! registers the arrays that it writes, and each is passed to the compiled loop as a slice parameter
//! of its own. Arrays that are only read need no such help. In this way one function for each level
//! serves any nesting of tuples and structs.
//!
//! ```
//! use dotwork_math::Simd;
//! use dotwork_math::kernel::{Compiled, Kernel, Outputs};
//!
//! /// Visits the `len` values at `first`, which the caller must be allowed to write.
//! struct Each {
//!     first: *mut f32,
//!     len: usize,
//! }
//!
//! impl<F: Fn(&mut f32)> Kernel<&F> for Each {
//!     #[inline(always)]
//!     fn written(&mut self, outputs: &mut Outputs) {
//!         outputs.register(&mut self.first, self.len);
//!     }
//!
//!     #[inline(always)]
//!     unsafe fn run(self, code: &F) {
//!         for index in 0..self.len {
//!             // SAFETY: the caller may write the first `len` values.
//!             (*code)(unsafe { &mut *self.first.add(index) });
//!         }
//!     }
//! }
//!
//! let mut values = [1.5; 100];
//! let each = Each { first: values.as_mut_ptr(), len: values.len() };
//! // SAFETY: `each` covers exactly `values`, which nothing else uses during the call.
//! unsafe { Compiled::new(Simd::auto(), size_of::<f32>()).run(each, &|x: &mut f32| *x *= 2.0) };
//! assert_eq!(values, [3.0; 100]);
//! ```

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use crate::simd::Simd;
#[cfg(any(target_arch = "x86_64", doc))]
use crate::simd::SimdLevel;

/// Written arrays past this many are still correct, but get no aliasing hint.
const MAX_OUTPUTS: usize = 6;

type Output<'a> = &'a mut [MaybeUninit<u8>];
type Entry<K, C> =
    unsafe fn(K, C, Output<'_>, Output<'_>, Output<'_>, Output<'_>, Output<'_>, Output<'_>);

/// A loop over arrays that calls `Code`, which is a reference to the user's closure.
///
/// Mark both methods `#[inline(always)]`.
#[expect(unsafe_code, reason = "calls functions compiled for CPU features found at run time")]
pub trait Kernel<Code> {
    /// Passes each array that the loop writes to [`Outputs::register`], in the same order every time.
    fn written(&mut self, outputs: &mut Outputs);

    /// Runs the loop.
    ///
    /// # Safety
    /// The implementing type says what its pointers must be valid for. The caller ensures that.
    unsafe fn run(self, code: Code);
}

/// The arrays that a kernel writes, on their way into its compiled loop.
#[derive(Debug)]
pub struct Outputs {
    slots: [*mut [MaybeUninit<u8>]; MAX_OUTPUTS],
    next: usize,
    is_in_loop: bool,
}

impl Outputs {
    /// Registers the `len` values at `array` as written.
    ///
    /// This is called twice for each run: once before the compiled loop, to collect the array, and
    /// once inside, to replace `array` with an equal pointer that is known to alias nothing.
    #[inline(always)]
    pub fn register<T>(&mut self, array: &mut *mut T, len: usize) {
        if let Some(slot) = self.slots.get_mut(self.next) {
            if self.is_in_loop {
                *array = slot.cast();
            } else {
                *slot = ptr::slice_from_raw_parts_mut(array.cast(), len * size_of::<T>());
            }
        }
        self.next += 1;
    }
}

/// A [`Kernel`]'s loop, compiled for one SIMD level that this CPU has.
#[derive(Debug)]
pub struct Compiled<K, Code>(Entry<K, Code>);

impl<K: Kernel<Code>, Code> Compiled<K, Code> {
    /// Picks the loop for `simd`, given the size in bytes of the widest element that it touches.
    #[inline]
    pub fn new(simd: Simd, widest: usize) -> Self {
        let entry: Entry<K, Code> = match simd.level_for(widest) {
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Avx512 => avx512,
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Avx2 => avx2,
            _ => baseline,
        };
        // Inlining the loop would lose what its parameters say about aliasing.
        Self(black_box(entry))
    }

    /// The loop for [`SimdLevel::Baseline`]. Unlike `new`, this and the next two have the kernel
    /// compiled for one level only.
    #[inline]
    pub fn baseline() -> Self {
        Self(black_box(baseline))
    }

    /// The loop for [`SimdLevel::Avx2`], if this CPU has that level.
    #[inline]
    pub fn avx2() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if SimdLevel::Avx2.is_supported() {
            return Some(Self(black_box(avx2)));
        }
        None
    }

    /// The loop for [`SimdLevel::Avx512`], if this CPU has that level.
    #[inline]
    pub fn avx512() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if SimdLevel::Avx512.is_supported() {
            return Some(Self(black_box(avx512)));
        }
        None
    }

    /// Runs the loop.
    ///
    /// # Safety
    /// The caller must meet the requirements of the kernel's own [`Kernel::run`]. Each array that
    /// the kernel registers must be non-null, valid for its length, and reached through no other
    /// pointer until this returns.
    #[inline(always)]
    #[expect(unsafe_code, reason = "calls functions compiled for CPU features found at run time")]
    pub unsafe fn run(&self, mut kernel: K, code: Code) {
        let empty = ptr::slice_from_raw_parts_mut(NonNull::dangling().as_ptr(), 0);
        let mut outputs = Outputs { slots: [empty; MAX_OUTPUTS], next: 0, is_in_loop: false };
        kernel.written(&mut outputs);
        let [a, b, c, d, e, f] = outputs.slots;
        // SAFETY: each constructor picks a function for a level that the CPU has.
        // The caller guarantees that the registered arrays are valid and unaliased, and that
        // the kernel may run. The slots that no array took are empty slices.
        unsafe { (self.0)(kernel, code, &mut *a, &mut *b, &mut *c, &mut *d, &mut *e, &mut *f) }
    }
}

macro_rules! entry {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        #[expect(clippy::too_many_arguments, reason = "only a parameter can promise no aliasing")]
        #[expect(unsafe_code, reason = "calls functions compiled for CPU features found at run time")]
        unsafe fn $name<K: Kernel<Code>, Code>(
            kernel: K,
            code: Code,
            a: Output<'_>,
            b: Output<'_>,
            c: Output<'_>,
            d: Output<'_>,
            e: Output<'_>,
            f: Output<'_>,
        ) {
            // A local copy lives in registers; the parameter lives in the caller's memory.
            let mut kernel = kernel;
            kernel.written(&mut Outputs { slots: [a, b, c, d, e, f], next: 0, is_in_loop: true });
            // SAFETY: only `Compiled::run` calls this, and its caller meets the kernel's
            // requirements.
            unsafe { kernel.run(code) }
        }
    };
}

// `SimdLevel::is_supported` must test for exactly these features.
entry!(baseline);
entry!(
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
    avx2
);
entry!(
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
    #[target_feature(enable = "avx512f,avx512vl,avx512dq,avx512bw")]
    avx512
);

impl Simd {
    /// Calls `code` from a function compiled for [`Simd::level`].
    ///
    /// Only what is inlined into that function gains from it, which `#[simd]` sees to.
    #[inline]
    #[expect(unsafe_code, reason = "enters a compiled loop")]
    pub fn run<R>(self, code: impl FnOnce() -> R) -> R {
        let mut result = None;
        // SAFETY: `Call` has no requirements, and registers no arrays.
        unsafe { Compiled::new(self, 0).run(Call(&mut result), code) };
        result.expect("`Call` stores a result before it returns")
    }
}

/// The kernel of [`Simd::run`]: calls the closure once and keeps its result.
struct Call<'a, R>(&'a mut Option<R>);

#[expect(unsafe_code, reason = "the trait's method is unsafe; this body is not")]
impl<R, F: FnOnce() -> R> Kernel<F> for Call<'_, R> {
    #[inline(always)]
    fn written(&mut self, _: &mut Outputs) {}

    #[inline(always)]
    unsafe fn run(self, code: F) {
        *self.0 = Some(code());
    }
}
