//! Loops compiled once per SIMD level, for the job system and the ECS to build on. It is not a
//! stable interface.
//!
//! LLVM vectorises a loop only if it knows that the loop's stores alias nothing else, and only a
//! `&mut` *parameter* of a function that is not inlined tells it so. A [`Kernel`] therefore names
//! the arrays that it writes, and each one travels into the compiled loop as a slice parameter of
//! its own. Arrays that are only read need no such help. This serves any nesting of tuples and
//! structs with one function per level.
#![expect(unsafe_code, reason = "calls functions compiled for CPU features found at run time")]

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use crate::Simd;

/// Written arrays past this many are still correct, but get no aliasing hint.
const LANES: usize = 6;

type Lane<'a> = &'a mut [MaybeUninit<u8>];
type Entry<K, C> = unsafe fn(K, C, Lane<'_>, Lane<'_>, Lane<'_>, Lane<'_>, Lane<'_>, Lane<'_>);

/// A loop over arrays that calls `Code`, which is a reference to the user's closure.
///
/// Mark both methods `#[inline(always)]`.
pub trait Kernel<Code> {
    /// Passes each array that the loop writes to [`Lanes::route`], in the same order every time.
    fn written(&mut self, lanes: &mut Lanes);

    /// Runs the loop.
    ///
    /// # Safety
    /// Whatever the implementing type asks of those who build it.
    unsafe fn run(self, code: Code);
}

/// Carries a kernel's written arrays across the call into its compiled loop.
#[derive(Debug)]
pub struct Lanes {
    slots: [*mut [MaybeUninit<u8>]; LANES],
    next: usize,
    inside: bool,
}

impl Lanes {
    /// Names `len` values at `array` as written. Inside the loop's function, `array` is replaced
    /// with an equal pointer that is known to alias nothing.
    #[inline(always)]
    pub fn route<T>(&mut self, array: &mut *mut T, len: usize) {
        if let Some(slot) = self.slots.get_mut(self.next) {
            if self.inside {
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
            crate::SimdLevel::Avx512 => avx512,
            #[cfg(target_arch = "x86_64")]
            crate::SimdLevel::Avx2 => avx2,
            _ => baseline,
        };
        // Inlining the loop would lose what its parameters say about aliasing.
        Self(black_box(entry))
    }

    /// Runs the loop.
    ///
    /// # Safety
    /// As for [`Kernel::run`]. Also, each routed array must be non-null, valid for its length, and
    /// reached through no other pointer until this returns.
    #[inline(always)]
    pub unsafe fn run(&self, mut kernel: K, code: Code) {
        let empty = ptr::slice_from_raw_parts_mut(NonNull::dangling().as_ptr(), 0);
        let mut lanes = Lanes { slots: [empty; LANES], next: 0, inside: false };
        kernel.written(&mut lanes);
        let [a, b, c, d, e, f] = lanes.slots;
        // SAFETY: a `Simd` only names levels that the CPU has. The caller vouches for the routed
        // arrays and for the kernel, and the other lanes are empty.
        unsafe { (self.0)(kernel, code, &mut *a, &mut *b, &mut *c, &mut *d, &mut *e, &mut *f) }
    }
}

macro_rules! entry {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        #[expect(clippy::too_many_arguments, reason = "only a parameter can promise no aliasing")]
        unsafe fn $name<K: Kernel<Code>, Code>(
            kernel: K,
            code: Code,
            a: Lane<'_>,
            b: Lane<'_>,
            c: Lane<'_>,
            d: Lane<'_>,
            e: Lane<'_>,
            f: Lane<'_>,
        ) {
            // A local copy lives in registers; the parameter lives in the caller's memory.
            let mut kernel = kernel;
            kernel.written(&mut Lanes { slots: [a, b, c, d, e, f], next: 0, inside: true });
            // SAFETY: `Compiled::run` passes on its caller's promise.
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
