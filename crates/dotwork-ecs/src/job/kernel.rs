//! The loops that call a job's code on a chunk's rows, compiled for each SIMD level.

use std::cell::UnsafeCell;
use std::marker::PhantomData;

use dotwork_jobs::parts::ArgState;
use dotwork_math::Simd;
use dotwork_math::kernel::{Compiled, Kernel, Outputs};

use crate::query::{QueryChunk, QueryData, Terms, assert_per_entity};
use crate::storage::{ChunkId, RowMask, Storage};

/// Shorter stretches of rows gain less from wide vectors than the call to their loop costs.
const SHORT: usize = 24;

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

    /// Reborrows the closure.
    fn lend(&mut self) -> impl Call<U, S>;
}

impl<U: Unit, S: ArgState, F: Fn(U::Of<'_>, S::Item<'_>)> Call<U, S> for ByRef<'_, F> {
    #[inline(always)]
    fn call(&mut self, unit: U::Of<'_>, args: S::Item<'_>) {
        (*self.0)(unit, args);
    }

    #[inline(always)]
    fn lend(&mut self) -> impl Call<U, S> {
        ByRef(self.0)
    }
}

impl<U: Unit, S: ArgState, F: FnMut(U::Of<'_>, S::Item<'_>)> Call<U, S> for ByMut<'_, F> {
    #[inline(always)]
    fn call(&mut self, unit: U::Of<'_>, args: S::Item<'_>) {
        (*self.0)(unit, args);
    }

    #[inline(always)]
    fn lend(&mut self) -> impl Call<U, S> {
        ByMut(&mut *self.0)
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
}

/// How a job walks a chunk.
pub(super) trait Walk: Unit + Sized {
    type Terms: Terms;
    /// Whether indexed arguments count entities. If not, they count chunks.
    const BY_ENTITY: bool;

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

pub(super) struct Entities<T>(PhantomData<T>);

impl<T: Terms> Unit for Entities<T> {
    type Of<'a> = T::Item<'a>;
}

impl<T: Terms> Walk for Entities<T> {
    type Terms = T;
    const BY_ENTITY: bool = true;

    #[inline(always)]
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    unsafe fn walk<S: ArgState, C: Call<Self, S>>(
        visit: Visit<'_, T>,
        mut part: S::Part,
        mut code: C,
    ) {
        assert_per_entity::<T>();
        let Visit { cursor, len, .. } = visit;
        // SAFETY: the caller of `walk` has the terms' access to these rows, and has opened `part`
        // for them. Each row comes up once, and no item outlives its call.
        unsafe {
            match visit.mask {
                None if visit.is_often_short && len < SHORT => {
                    for row in 0..len {
                        code.call(T::item(cursor, row), S::item(&mut part, row));
                    }
                }
                Some(mask) if mask.has_more_runs_than(len / SHORT) => {
                    scattered::<T, S, C>(cursor, mask, part, code);
                }
                mask => {
                    let mut next = mask.map_or(Some(0..len), |mask| mask.run_from(0));
                    let (mut slot, mut offset) = (Some(part), 0);
                    while let Some((run, part)) = next.zip(slot.take()) {
                        let (cursor, len) = (T::after(cursor, run.start), run.len());
                        let rows = RowLoop::<T, S> { cursor, len, offset, part, slot: &mut slot };
                        Compiled::new(visit.simd, T::WIDEST.max(S::WIDEST)).run(rows, code.lend());
                        (next, offset) =
                            (mask.and_then(|mask| mask.run_from(run.end)), offset + len);
                    }
                }
            }
        }
    }
}

/// Calls the code for each row in `mask`, one at a time. A masked vector loop is no faster, because
/// LLVM cannot mask the fields of a struct.
///
/// # Safety
/// The caller must have the terms' access to the rows in `mask`, and `part` must be open for them.
#[inline(never)]
#[expect(unsafe_code, reason = "hands out each row's references once")]
unsafe fn scattered<T: Terms, S: ArgState, C: Call<Entities<T>, S>>(
    cursor: T::Cursor,
    mask: &RowMask,
    mut part: S::Part,
    mut code: C,
) {
    let mut offset = 0;
    for (first, mut bits) in mask.words() {
        while bits != 0 {
            let row = first + bits.trailing_zeros() as usize;
            // SAFETY: the caller has access to each row in `mask`, and opened `part` for that many
            // items. Each row comes up once.
            unsafe { code.call(T::item(cursor, row), S::item(&mut part, offset)) };
            (bits, offset) = (bits & (bits - 1), offset + 1);
        }
    }
}

/// The loop over consecutive matching rows. It advances its cursor, because with an index LLVM
/// scatters fields through 64-bit lanes, which is a fifth slower.
struct RowLoop<'a, T: Terms, S: ArgState> {
    cursor: T::Cursor,
    len: usize,
    /// How many of the part's items came before.
    offset: usize,
    part: S::Part,
    /// Receives the part when the loop ends. The loop holds the part by value so that it can live
    /// in registers.
    slot: &'a mut Option<S::Part>,
}

impl<T: Terms, S: ArgState, C: Call<Entities<T>, S>> Kernel<C> for RowLoop<'_, T, S> {
    #[inline(always)]
    fn written(&mut self, outputs: &mut Outputs) {
        T::written(&mut self.cursor, self.len, outputs);
        S::written(&mut self.part, outputs);
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    unsafe fn run(self, mut code: C) {
        let Self { mut cursor, len, offset, mut part, slot } = self;
        for row in 0..len {
            // SAFETY: `Entities::walk` made this for `len` rows to which its caller has access. The
            // sum is below the number of the part's items, so it cannot overflow.
            unsafe {
                code.call(T::item(cursor, 0), S::item(&mut part, offset.unchecked_add(row)));
                cursor = T::after(cursor, 1);
            }
        }
        *slot = Some(part);
    }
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
        let compiled = Compiled::new(visit.simd, D::Terms::WIDEST);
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
