//! The contract between a job and its declared arguments.
//!
//! A job is split into *parts*: fixed ranges of indices, or chunks. Parts never depend on the
//! thread count, so whatever is keyed by part and merged in part order is repeatable.
#![expect(unsafe_code, reason = "declares the contract that makes shared access sound")]

use std::ops::Range;

use dotwork_math::kernel::Lanes;

use crate::{Fence, Mode};

/// Something that a job declares it will use: a view of a container, or a tuple of such views.
///
/// Only dotwork implements it.
///
/// # Safety
/// The state's constants and methods must do as `ArgState` describes. `declare` must name every
/// fence that guards what the state's items reach, to write if they can change it, and name the
/// same ones each time it is called.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument of a job",
    note = "pass a view such as `array.read()` or `list.appender()`, and capture plain values with `move`"
)]
pub unsafe trait JobArg {
    /// What the job keeps while it waits and runs.
    #[doc(hidden)]
    type State: ArgState;

    /// Names the fences that the job must follow and then be recorded in.
    #[doc(hidden)]
    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode));

    /// Makes the job's state. Called once, on the scheduling thread.
    #[doc(hidden)]
    fn state(&mut self) -> Self::State;
}

/// An argument whose parts may be open on several threads at once.
///
/// # Safety
/// Items of different parts must never reach the same memory, unless both only read it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used by a parallel job",
    note = "a parallel job may read, write its own index, or append; use a serial job to write anywhere"
)]
pub unsafe trait ParallelArg: JobArg {}

/// What the closure of a job receives for the argument `A`.
pub type ArgItem<'a, A> = <<A as JobArg>::State as ArgState>::Item<'a>;

/// The running side of a [`JobArg`].
///
/// The job calls `begin`; then `open` at most once per part, and `item` on each open part; then,
/// when all parts have been dropped, `finish`. All of it happens while the job holds the declared
/// fences. After a panic `finish` is still called, provided that `begin` returned.
pub trait ArgState: Send + Sync + 'static {
    /// The cursor of one part. Dropping it closes the part.
    type Part;
    /// What one call of the closure receives.
    type Item<'a>;

    /// Whether items depend on the index. If not, the job may pass `0` as the length to `begin`
    /// and an empty range to `open`, and so need not count its items beforehand.
    const INDEXED: bool = false;
    /// The size in bytes of the widest element walked by index, which guides the SIMD level.
    const WIDEST: usize = 0;
    /// Whether it matters where one part ends and the next begins. If not, the job may open a run
    /// of consecutive parts as one, under the number of the first.
    const KEYED: bool = true;

    /// The length of the longest array that is walked by index.
    ///
    /// # Safety
    /// No job or thread may be writing what the argument declared.
    unsafe fn longest(&self) -> usize {
        0
    }

    /// Prepares for `parts` parts and `len` indices. Panics if the argument cannot serve them.
    ///
    /// # Safety
    /// The protocol above.
    unsafe fn begin(&mut self, _parts: usize, _len: usize) {}

    /// Opens a part.
    ///
    /// # Safety
    /// The protocol above; `part < parts`; `indices` lies in `0..len` and overlaps no other
    /// part's. Only a [`ParallelArg`] may have two parts open at once. `self` must not move while
    /// a part is open.
    unsafe fn open(&self, part: usize, indices: Range<usize>) -> Self::Part;

    /// Routes the array that the part writes by index, if any. See [`Lanes::route`].
    #[inline(always)]
    fn written(_part: &mut Self::Part, _lanes: &mut Lanes) {}

    /// The item for the part's index number `offset`, counted from the start of the part.
    ///
    /// # Safety
    /// If `INDEXED`, `offset` is less than the number of the part's indices.
    unsafe fn item(part: &mut Self::Part, offset: usize) -> Self::Item<'_>;

    /// Merges what the parts made, in part order.
    ///
    /// # Safety
    /// The protocol above.
    unsafe fn finish(&mut self) {}
}
