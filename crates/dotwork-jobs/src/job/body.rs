//! The three kinds of job (single, serial and parallel), and the loop over indices.

use std::cell::{Cell, UnsafeCell};
use std::ops::Range;

use dotwork_math::Simd;
use dotwork_math::kernel::{Compiled, Kernel, Outputs};

use super::Indices;
use crate::arg::ArgState;

/// The most parts of a job that keeps something for each. More would exhaust memory and abort.
const MOST_KEYED_PARTS: usize = 1 << 24;

/// A job's code and arguments.
///
/// # Call order
/// The caller calls `begin`; then `run` at most once for each part; and then, if `begin` returned,
/// `finish`. Throughout, the job holds the fences of its arguments.
#[expect(unsafe_code, reason = "drives the argument protocol of `crate::arg`")]
pub(super) trait Body {
    /// Returns the number of parts.
    ///
    /// # Safety
    /// The caller must keep the trait's call order, and hold the fences.
    unsafe fn begin(&mut self) -> usize;

    /// # Safety
    /// The caller must keep the trait's call order, and hold the fences.
    unsafe fn run(&self, parts: Range<usize>);

    /// # Safety
    /// The caller must keep the trait's call order, and hold the fences.
    unsafe fn finish(&mut self);
}

/// A job that calls its code once. It has one part.
pub(super) struct Once<S, F> {
    state: S,
    code: Cell<Option<F>>,
}

impl<S: ArgState, F: FnOnce(S::Item<'_>)> Once<S, F> {
    pub(super) fn new(state: S, code: F) -> Self {
        const {
            assert!(
                !S::INDEXED,
                "a job without indices cannot take `each()` or `each_mut()`\n\
                 help: add `.indices(n)` or `.all_indices()`, or use `read()` or `write()`"
            );
        }
        Self { state, code: Cell::new(Some(code)) }
    }
}

#[expect(unsafe_code, reason = "drives the argument protocol of `crate::arg`")]
impl<S: ArgState, F: FnOnce(S::Item<'_>)> Body for Once<S, F> {
    unsafe fn begin(&mut self) -> usize {
        // SAFETY: the caller holds the fences and calls this first, as `ArgState::begin` needs.
        unsafe { self.state.begin(1, 0) };
        1
    }

    unsafe fn run(&self, _: Range<usize>) {
        if let Some(code) = self.code.take() {
            // SAFETY: this is the only part, and `new` saw that the state needs no index.
            unsafe { code(S::item(&mut self.state.open(0, 0..0), 0)) };
        }
    }

    unsafe fn finish(&mut self) {
        // SAFETY: the caller holds the fences and calls this last. `run` has dropped every part.
        unsafe { self.state.finish() }
    }
}

/// `0..len` batches into parts of `batch` indices.
#[derive(Clone, Copy)]
pub(super) struct Batches {
    pub(super) len: usize,
    pub(super) batch: usize,
}

impl Batches {
    /// The default `batch` suits cheap indices, and makes at most 1024 parts.
    pub(super) fn new(len: usize, batch: Option<usize>) -> Self {
        let batch = batch.unwrap_or_else(|| len.div_ceil(1024).next_power_of_two().max(64));
        Self { len, batch }
    }

    pub(super) fn parts(self) -> usize {
        self.len.div_ceil(self.batch)
    }

    fn refuse_too_many_parts(self) {
        assert!(
            self.parts() <= MOST_KEYED_PARTS,
            "a job that appends, reduces or records commands cannot have over {MOST_KEYED_PARTS} \
             batches, and {} indices make {}\nhelp: give a `batch` of at least {}, or none",
            self.len,
            self.parts(),
            self.len.div_ceil(MOST_KEYED_PARTS),
        );
    }

    pub(super) fn indices(self, parts: Range<usize>) -> Range<usize> {
        parts.start * self.batch..parts.end.saturating_mul(self.batch).min(self.len)
    }
}

/// The arguments of an index job, and the indices that it visits.
pub(super) struct IndexedArgs<S> {
    state: S,
    indices: Indices,
    /// Set by `begin`.
    batches: Batches,
    simd: Simd,
}

impl<S: ArgState> IndexedArgs<S> {
    pub(super) fn new(state: S, indices: Indices, simd: Simd) -> Self {
        Self { state, indices, batches: Batches::new(0, None), simd }
    }

    /// # Safety
    /// Nothing may be writing the data that the arguments declared.
    #[expect(unsafe_code, reason = "drives the argument protocol of `crate::arg`")]
    pub(super) unsafe fn batches(&self) -> Batches {
        // SAFETY: the caller ensures that nothing is writing the arguments' data.
        let len = self.indices.len.unwrap_or_else(|| unsafe { self.state.longest() });
        Batches::new(len, self.indices.batch)
    }

    /// # Safety
    /// The job must hold its fences, and call this once, before any part is opened.
    #[expect(unsafe_code, reason = "drives the argument protocol of `crate::arg`")]
    unsafe fn begin(&mut self) {
        // SAFETY: the job holds its fences, so nothing else is writing the arguments' data.
        self.batches = unsafe { self.batches() };
        if S::KEYED {
            self.batches.refuse_too_many_parts();
        }
        // SAFETY: the caller holds the job's fences, and calls this once and first.
        unsafe { self.state.begin(self.batches.parts(), self.batches.len) }
    }

    /// Opens `parts` in turn and hands each to `run`.
    ///
    /// # Safety
    /// The job must have begun and must hold its fences. No part may be given twice. Two calls may
    /// overlap only if the arguments are parallel.
    #[inline]
    #[expect(unsafe_code, reason = "drives the argument protocol of `crate::arg`")]
    unsafe fn open(&self, parts: Range<usize>, mut run: impl FnMut(Loop<S>)) {
        let step = if S::KEYED { 1 } else { parts.len().max(1) };
        for first in parts.step_by(step) {
            let indices = self.batches.indices(first..first + step);
            // SAFETY: the caller gives each part once, and `Batches` makes parts that are disjoint
            // and lie in `0..len`.
            run(Loop { part: unsafe { self.state.open(first, indices.clone()) }, indices });
        }
    }
}

/// An index job that keeps its order. The pool sees one part.
pub(super) struct Serial<S, F> {
    pub(super) args: IndexedArgs<S>,
    pub(super) code: UnsafeCell<F>,
}

#[expect(unsafe_code, reason = "drives the argument protocol of `crate::arg`")]
impl<S: ArgState, F: FnMut(usize, S::Item<'_>)> Body for Serial<S, F> {
    unsafe fn begin(&mut self) -> usize {
        // SAFETY: the caller holds the fences and calls this first, as `IndexedArgs::begin` needs.
        unsafe { self.args.begin() };
        1
    }

    unsafe fn run(&self, _: Range<usize>) {
        // SAFETY: the one part runs once, so nothing else reaches the code.
        let code = unsafe { &mut *self.code.get() };
        // SAFETY: the job has begun, and its parts are opened once each and one at a time. Each
        // part registers only arrays that no other part has.
        unsafe {
            self.args.open(0..self.args.batches.parts(), |part| {
                Compiled::<_, &mut F>::new(self.args.simd, S::WIDEST).run(part, &mut *code);
            });
        }
    }

    unsafe fn finish(&mut self) {
        // SAFETY: the caller holds the fences and calls this last. `run` has dropped every part.
        unsafe { self.args.state.finish() }
    }
}

/// An index job whose parts may run at once. `S` must be the state of a `ParallelArg`.
pub(super) struct Parallel<S, F> {
    pub(super) args: IndexedArgs<S>,
    pub(super) code: F,
}

#[expect(unsafe_code, reason = "drives the argument protocol of `crate::arg`")]
impl<S: ArgState, F: Fn(usize, S::Item<'_>)> Body for Parallel<S, F> {
    unsafe fn begin(&mut self) -> usize {
        // SAFETY: the caller holds the fences and calls this first, as `IndexedArgs::begin` needs.
        unsafe { self.args.begin() };
        self.args.batches.parts()
    }

    unsafe fn run(&self, parts: Range<usize>) {
        let compiled = Compiled::<Loop<S>, &F>::new(self.args.simd, S::WIDEST);
        // SAFETY: the caller gives each part once, and a `ParallelArg` keeps parts apart.
        unsafe { self.args.open(parts, |part| compiled.run(part, &self.code)) }
    }

    unsafe fn finish(&mut self) {
        // SAFETY: the caller holds the fences and calls this last. `run` has dropped every part.
        unsafe { self.args.state.finish() }
    }
}

/// An open part and the indices that it was opened for.
struct Loop<S: ArgState> {
    part: S::Part,
    indices: Range<usize>,
}

// The closure is called through its own type. Calling it through the reference's `Fn` would add a
// function that is not inlined, and the loop would not be vectorised.
macro_rules! kernel {
    ($Fn:ident, $($borrow:tt)+) => {
        #[expect(unsafe_code, reason = "drives the argument protocol of `crate::arg`")]
        impl<S: ArgState, F: $Fn(usize, S::Item<'_>)> Kernel<$($borrow)+ F> for Loop<S> {
            #[inline(always)]
            fn written(&mut self, outputs: &mut Outputs) {
                S::written(&mut self.part, outputs);
            }

            #[inline(always)]
            unsafe fn run(mut self, code: $($borrow)+ F) {
                let Range { start, end } = self.indices;
                for offset in 0..end - start {
                    // SAFETY: `offset` is below the number of the part's indices.
                    (*code)(start + offset, unsafe { S::item(&mut self.part, offset) });
                }
            }
        }
    };
}

kernel!(Fn, &);
kernel!(FnMut, &mut);
