//! The three kinds of job (single, serial and parallel), and the loop over indices.
#![expect(unsafe_code, reason = "drives the argument protocol of `crate::arg`")]

use std::cell::{Cell, UnsafeCell};
use std::ops::Range;

use dotwork_math::Simd;
use dotwork_math::kernel::{Compiled, Kernel, Lanes};

use super::Indices;
use crate::arg::ArgState;

/// The most parts of a job that keeps something for each. More would exhaust memory and abort.
const MOST_KEYED_PARTS: usize = 1 << 24;

/// A job's code and arguments.
///
/// The protocol: `begin`; then `run` at most once for each part; then, if `begin` returned,
/// `finish`. All of it happens while the job holds the fences of its arguments.
pub(super) trait Body {
    /// Returns the number of parts.
    ///
    /// # Safety
    /// The protocol above.
    unsafe fn begin(&mut self) -> usize;

    /// # Safety
    /// The protocol above.
    unsafe fn run(&self, parts: Range<usize>);

    /// # Safety
    /// The protocol above.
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

impl<S: ArgState, F: FnOnce(S::Item<'_>)> Body for Once<S, F> {
    unsafe fn begin(&mut self) -> usize {
        // SAFETY: the caller follows the protocol.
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
        // SAFETY: the caller follows the protocol, and `run` has dropped its part.
        unsafe { self.state.finish() }
    }
}

/// `0..len` cut into parts of `batch` indices.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) len: usize,
    pub(super) batch: usize,
}

impl Cut {
    /// Without a `batch`, takes one that suits cheap indices and makes at most 1024 parts.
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

/// The arguments of an index job, and the indices that it walks.
pub(super) struct Walk<S> {
    state: S,
    indices: Indices,
    /// Settled by `begin`.
    cut: Cut,
    simd: Simd,
}

impl<S: ArgState> Walk<S> {
    pub(super) fn new(state: S, indices: Indices, simd: Simd) -> Self {
        Self { state, indices, cut: Cut::new(0, None), simd }
    }

    /// # Safety
    /// As for [`ArgState::longest`].
    pub(super) unsafe fn cut(&self) -> Cut {
        // SAFETY: the caller's promise.
        let len = self.indices.len.unwrap_or_else(|| unsafe { self.state.longest() });
        Cut::new(len, self.indices.batch)
    }

    /// # Safety
    /// As for [`Body::begin`].
    unsafe fn begin(&mut self) {
        // SAFETY: the job holds its fences.
        self.cut = unsafe { self.cut() };
        if S::KEYED {
            self.cut.refuse_too_many_parts();
        }
        // SAFETY: the job holds its fences and follows the protocol.
        unsafe { self.state.begin(self.cut.parts(), self.cut.len) }
    }

    /// Opens `parts` in turn and hands each to `run`.
    ///
    /// # Safety
    /// As for [`ArgState::open`], for each part.
    #[inline]
    unsafe fn open(&self, parts: Range<usize>, mut run: impl FnMut(Loop<S>)) {
        let step = if S::KEYED { 1 } else { parts.len().max(1) };
        for first in parts.step_by(step) {
            let indices = self.cut.indices(first..first + step);
            // SAFETY: the parts of a `Cut` are disjoint and lie in `0..len`.
            run(Loop { part: unsafe { self.state.open(first, indices.clone()) }, indices });
        }
    }
}

/// An index job that keeps its order. The pool sees one part.
pub(super) struct Serial<S, F> {
    pub(super) walk: Walk<S>,
    pub(super) code: UnsafeCell<F>,
}

impl<S: ArgState, F: FnMut(usize, S::Item<'_>)> Body for Serial<S, F> {
    unsafe fn begin(&mut self) -> usize {
        // SAFETY: the caller follows the protocol.
        unsafe { self.walk.begin() };
        1
    }

    unsafe fn run(&self, _: Range<usize>) {
        // SAFETY: the one part runs once, so nothing else reaches the code.
        let code = unsafe { &mut *self.code.get() };
        // SAFETY: parts are open one at a time, and each routes only arrays that are its own.
        unsafe {
            self.walk.open(0..self.walk.cut.parts(), |part| {
                Compiled::<_, &mut F>::new(self.walk.simd, S::WIDEST).run(part, &mut *code);
            });
        }
    }

    unsafe fn finish(&mut self) {
        // SAFETY: the caller follows the protocol, and `run` has dropped its parts.
        unsafe { self.walk.state.finish() }
    }
}

/// An index job whose parts may run at once. `S` must be the state of a `ParallelArg`.
pub(super) struct Parallel<S, F> {
    pub(super) walk: Walk<S>,
    pub(super) code: F,
}

impl<S: ArgState, F: Fn(usize, S::Item<'_>)> Body for Parallel<S, F> {
    unsafe fn begin(&mut self) -> usize {
        // SAFETY: the caller follows the protocol.
        unsafe { self.walk.begin() };
        self.walk.cut.parts()
    }

    unsafe fn run(&self, parts: Range<usize>) {
        let compiled = Compiled::<Loop<S>, &F>::new(self.walk.simd, S::WIDEST);
        // SAFETY: the caller gives each part once, and a `ParallelArg` keeps parts apart.
        unsafe { self.walk.open(parts, |part| compiled.run(part, &self.code)) }
    }

    unsafe fn finish(&mut self) {
        // SAFETY: the caller follows the protocol, and `run` has dropped its parts.
        unsafe { self.walk.state.finish() }
    }
}

/// An open part and the indices that it was opened for.
struct Loop<S: ArgState> {
    part: S::Part,
    indices: Range<usize>,
}

// The code is called through its own type, not the reference's: the forwarding `Fn` of a reference
// would be left out of line, and the loop would not vectorise.
macro_rules! kernel {
    ($Fn:ident, $($borrow:tt)+) => {
        impl<S: ArgState, F: $Fn(usize, S::Item<'_>)> Kernel<$($borrow)+ F> for Loop<S> {
            #[inline(always)]
            fn written(&mut self, lanes: &mut Lanes) {
                S::written(&mut self.part, lanes);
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
