//! Calling a job's code on a chunk: the forms of that code, and the call with a whole chunk. The
//! loops over entities are in [`super::row_loop`].

use std::cell::UnsafeCell;
use std::marker::PhantomData;

use dotwork_jobs::parts::ArgState;
use dotwork_math::Simd;
use dotwork_math::kernel::{Compiled, Kernel, Outputs};

use crate::query::{QueryChunk, QueryData, Terms};
use crate::storage::{ChunkId, RowMask, Storage};

/// A user's closure, however it may be called.
pub(super) trait JobCode<W: Walk, S: ArgState> {
    /// # Safety
    /// The caller must meet the requirements of [`Walk::walk`]. For an [`Exclusive`], no other call
    /// may be in progress.
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    unsafe fn walk(&self, visit: Visit<'_, W::Terms>, part: S::Part);
}

/// A closure that any number of threads may call.
pub(super) struct Shared<F>(pub F);

/// A closure that one thread calls, chunk after chunk.
pub(super) struct Exclusive<F>(pub UnsafeCell<F>);

/// A reference to a closure. It reaches the compiled loop as a parameter of its own, which tells
/// the compiler that the loop's stores do not change the closure's captures.
pub(super) struct ByRef<'a, F>(&'a F);
pub(super) struct ByMut<'a, F>(&'a mut F);

impl<W: Walk, S: ArgState, F: Fn(W::Of<'_>, S::Item<'_>)> JobCode<W, S> for Shared<F> {
    #[inline(always)]
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    unsafe fn walk(&self, visit: Visit<'_, W::Terms>, part: S::Part) {
        // SAFETY: the caller of `JobCode::walk` meets the requirements of `Walk::walk`.
        unsafe { W::walk::<S, _>(visit, part, ByRef(&self.0)) }
    }
}

impl<W: Walk, S: ArgState, F: FnMut(W::Of<'_>, S::Item<'_>)> JobCode<W, S> for Exclusive<F> {
    #[inline(always)]
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    unsafe fn walk(&self, visit: Visit<'_, W::Terms>, part: S::Part) {
        // SAFETY: the caller of `JobCode::walk` meets the requirements of `Walk::walk`, and makes
        // one call at a time, so nothing else borrows the closure.
        unsafe { W::walk::<S, _>(visit, part, ByMut(&mut *self.0.get())) }
    }
}

/// What a job's closure takes first: an entity's item, or a chunk.
pub(super) trait Unit {
    type Of<'a>;
}

/// Calls the closure directly. Going through `impl Fn for &F` would add a function that is not
/// forced inline.
pub(super) trait Call<U: Unit, S: ArgState> {
    fn call(&mut self, unit: U::Of<'_>, args: S::Item<'_>);

    /// Reborrows the closure. The result has the same type, so that it fits the same compiled loop.
    ///
    /// # Safety
    /// The caller must be done with the result before it uses `self` again.
    #[expect(unsafe_code, reason = "declares what its callers must guarantee")]
    unsafe fn lend(&mut self) -> Self;
}

impl<U: Unit, S: ArgState, F: Fn(U::Of<'_>, S::Item<'_>)> Call<U, S> for ByRef<'_, F> {
    #[inline(always)]
    fn call(&mut self, unit: U::Of<'_>, args: S::Item<'_>) {
        (*self.0)(unit, args);
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "the trait's method is unsafe; this body is not")]
    unsafe fn lend(&mut self) -> Self {
        ByRef(self.0)
    }
}

impl<U: Unit, S: ArgState, F: FnMut(U::Of<'_>, S::Item<'_>)> Call<U, S> for ByMut<'_, F> {
    #[inline(always)]
    fn call(&mut self, unit: U::Of<'_>, args: S::Item<'_>) {
        (*self.0)(unit, args);
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "reborrows for longer than the compiler can check")]
    unsafe fn lend(&mut self) -> Self {
        // SAFETY: the caller is done with the result before it uses the original reference again.
        ByMut(unsafe { &mut *std::ptr::from_mut(self.0) })
    }
}

/// The rows that one call of [`Walk::walk`] covers: one chunk or, for a walk by entity, several
/// that are adjacent in memory.
pub(super) struct Visit<'a, T: Terms> {
    pub cursor: T::Cursor,
    pub len: usize,
    /// The matching rows, unless all match.
    pub mask: Option<&'a RowMask>,
    /// Whether short loops are likely here, so that it pays to inline a second, scalar copy of the
    /// code.
    pub is_often_short: bool,
    pub storage: &'a Storage,
    pub chunk: ChunkId,
    pub index: usize,
    pub since: u64,
    pub simd: Simd,
    /// Whether anything but an item may use the enabled bits and versions that the items do, while
    /// the loop runs.
    pub shares_bits: bool,
}

/// How a job walks a chunk.
pub(super) trait Walk: Unit + Sized {
    type Terms: Terms;
    /// Whether indexed arguments count entities. If not, they count chunks.
    const BY_ENTITY: bool;
    /// Whether the query's filter is likely to pass only a few rows of a chunk.
    const IS_SPARSE: bool = false;

    /// # Safety
    /// The visit's cursor must be open on `len` rows that the query matches, and the caller must
    /// have the access that the terms list. `part` must be open for the matching entities, or for
    /// the chunk.
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    unsafe fn walk<S: ArgState, C: Call<Self, S>>(
        visit: Visit<'_, Self::Terms>,
        part: S::Part,
        code: C,
    );
}

pub(super) struct Chunks<D>(PhantomData<D>);

impl<D: QueryData> Unit for Chunks<D> {
    type Of<'a> = QueryChunk<'a, D>;
}

impl<D: QueryData> Walk for Chunks<D> {
    type Terms = D::Terms;
    const BY_ENTITY: bool = false;

    #[inline(always)]
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    unsafe fn walk<S: ArgState, C: Call<Self, S>>(
        visit: Visit<'_, D::Terms>,
        part: S::Part,
        code: C,
    ) {
        let compiled = Compiled::new(visit.simd, D::Terms::FOOTPRINT.widest);
        // SAFETY: the caller of `walk` has the terms' access to the whole chunk, so nothing else
        // reaches the columns that the kernel registers.
        unsafe { compiled.run(ChunkCall::<D, S> { visit, part }, code) }
    }
}

/// One call with the whole chunk.
struct ChunkCall<'a, D: QueryData, S: ArgState> {
    visit: Visit<'a, D::Terms>,
    part: S::Part,
}

impl<D: QueryData, S: ArgState, C: Call<Chunks<D>, S>> Kernel<C> for ChunkCall<'_, D, S> {
    #[inline(always)]
    fn written(&mut self, outputs: &mut Outputs) {
        D::Terms::written(&mut self.visit.cursor, self.visit.len, outputs);
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    unsafe fn run(self, mut code: C) {
        let Self { visit, mut part } = self;
        let Visit { cursor, mask, index, since, .. } = visit;
        // SAFETY: only `Chunks::walk` makes this kernel, and its caller has the terms' access to
        // the whole chunk and has opened `part` for it.
        unsafe {
            let chunk =
                QueryChunk::new(visit.storage.chunk(visit.chunk), cursor, mask, index, since);
            code.call(chunk, S::item(&mut part, 0));
        }
    }
}
