//! The contract between a job and its declared arguments.
//!
//! A job is split into *parts*: fixed ranges of indices, or chunks. Parts never depend on the
//! thread count, so whatever is kept for each part and merged in part order is repeatable.

use std::ops::Range;

use dotwork_math::kernel::Outputs;

use crate::fence::{Fence, Mode};

/// Something that a job declares it will use: a view of a container, or a tuple of such views. The
/// ECS adds lookups, resources, singletons and command writers.
///
/// An argument lives on the scheduling thread, and only until the job is scheduled. It names the
/// [`Fence`]s of its data and makes an [`ArgState`], which goes with the job.
///
/// ```
/// use std::ops::Range;
///
/// use dotwork_jobs::parts::{ArgState, Fence, JobArg, Mode, ParallelArg};
/// use dotwork_jobs::{JobArray, Pool};
///
/// /// Gives the job's code the number of its batch.
/// struct BatchNumber;
///
/// // SAFETY: its items reach no shared data, so there is no fence to declare.
/// unsafe impl JobArg for BatchNumber {
///     type State = Self;
///
///     fn declare(&self, _: &mut dyn FnMut(&Fence, Mode)) {}
///
///     fn state(&mut self) -> Self {
///         Self
///     }
/// }
///
/// // SAFETY: each item is a copy of a number.
/// unsafe impl ParallelArg for BatchNumber {}
///
/// impl ArgState for BatchNumber {
///     type Part = usize;
///     type Item<'a> = usize;
///
///     unsafe fn open(&self, part: usize, _: Range<usize>) -> usize {
///         part
///     }
///
///     unsafe fn item(part: &mut usize, _: usize) -> usize {
///         *part
///     }
/// }
///
/// let (pool, mut numbers) = (Pool::new(2), JobArray::filled(5, 0));
/// let job = pool.job().with((numbers.each_mut(), BatchNumber)).all_indices().batch(2);
/// job.schedule_parallel(|_, (number, batch)| *number = batch);
/// assert_eq!(numbers.get(), [0, 0, 1, 1, 2]);
/// ```
///
/// # Safety
/// - The state's constants and methods must behave as [`ArgState`] describes.
/// - `declare` must name every fence that guards what the state's items reach, with [`Mode::Write`]
///   if they can change it. It must name the same fences at each call, and they must stay in place
///   for as long as the argument exists.
/// - While the argument exists, no conflicting reference to the data or conflicting argument may
///   exist, on any thread. Borrowing the data's owner, exclusively to write, ensures this.
/// - Whoever reaches the data outside a job must first [wait](Fence::wait) on its fence.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument of a job",
    note = "pass a view such as `array.read()` or `list.appender()`, and capture plain values with `move`",
    note = "pass `&res` to read a `Res` or a `Single<&T>`, and `&mut res.for_jobs()` to write a `ResMut` or a `Single<&mut T>`"
)]
#[expect(unsafe_code, reason = "declares the contract that makes shared access sound")]
pub unsafe trait JobArg {
    /// What the job keeps while it waits and runs.
    type State: ArgState;

    /// Names the fences that the job must follow and then be recorded in.
    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode));

    /// Makes the job's state. Called once, on the scheduling thread.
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
#[expect(unsafe_code, reason = "declares the contract that makes shared access sound")]
pub unsafe trait ParallelArg: JobArg {}

/// What the closure of a job receives for the argument `A`.
pub type ArgItem<'a, A> = <<A as JobArg>::State as ArgState>::Item<'a>;

/// The side of a [`JobArg`] that goes with the job.
///
/// # Call order
/// The job calls `begin`; then `open` at most once for each part, and `item` on each open part; and
/// then, when all parts have been dropped, `finish`. After a panic it still calls `finish`,
/// provided that `begin` returned. Throughout, the job *holds* the declared fences: every earlier
/// job that conflicts with it has ended, and no later one has started.
#[expect(unsafe_code, reason = "declares the contract that makes shared access sound")]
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
    /// Whether the state keeps something for each part, or otherwise cares where a part ends. If
    /// not, the job may open several consecutive parts as one, under the number of the first.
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
    /// The caller must keep the [call order](ArgState#call-order), and hold the fences.
    unsafe fn begin(&mut self, _parts: usize, _len: usize) {}

    /// Opens a part.
    ///
    /// # Safety
    /// The caller must keep the [call order](ArgState#call-order), and hold the fences. `part` must
    /// be less than `parts`, and `indices` must lie in `0..len` and overlap no other part's. Only a
    /// [`ParallelArg`] may have two parts open at once. `self` must not move while a part is open.
    unsafe fn open(&self, part: usize, indices: Range<usize>) -> Self::Part;

    /// Registers the array that the part writes by index, if any, so that the loop can be
    /// vectorised. The array must be one that
    /// [`Compiled::run`](dotwork_math::kernel::Compiled::run) accepts.
    #[inline(always)]
    fn written(_part: &mut Self::Part, _outputs: &mut Outputs) {}

    /// The item for the part's index number `offset`, counted from the start of the part.
    ///
    /// # Safety
    /// `part` must come from `open`, in a job that has not finished. If `INDEXED` is true, `offset`
    /// must be less than the number of the part's indices.
    unsafe fn item(part: &mut Self::Part, offset: usize) -> Self::Item<'_>;

    /// Merges what the parts made, in part order.
    ///
    /// # Safety
    /// The caller must keep the [call order](ArgState#call-order), and hold the fences.
    unsafe fn finish(&mut self) {}
}
