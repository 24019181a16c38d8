//! The loops that call a job's code for each entity, and the choice among them.
//!
//! A job has a loop for each [shape](crate::query::Shape) that may suit its types, and each SIMD
//! level at which that shape may pay. [`super::tuner`] picks among them at run time.
//!
//! To *stage* rows is to copy them into a loop's scratch memory, and back afterwards. A *stretch* is
//! as many rows as that memory holds.

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use dotwork_jobs::parts::ArgState;
use dotwork_math::kernel::{Compiled, Kernel, Outputs};
use dotwork_math::{Simd, SimdLevel};

use super::kernel::{Call, Unit, Visit, Walk};
use super::tuner::{Choice, Variant, Variants};
use crate::component::CHUNK_ROWS;
use crate::query::{
    Copies, Filter, InPlace, Loan, Scratch, ScratchRow, Shape, Terms, Tiles, assert_per_entity,
    with_item,
};
use crate::storage::RowMask;
use crate::util::{Direction, bit_bytes};

/// Shorter stretches of rows gain less from wide vectors than the call to their loop costs.
const SHORT: usize = 24;
/// If fewer than one row in this many match, a loop that visits only those is sure to be fastest.
const SPARSE: usize = 16;

/// With AVX2, the compiler can vectorise a loop over values up to this size where they lie.
const WIDEST_SHUFFLED: usize = 32;

/// Whether the CPU may have vector levels above the baseline.
const HAS_LEVELS: bool = cfg!(target_arch = "x86_64");

const ALLOWED: &str = "a `Simd` allows only levels that the CPU has";

/// A walk by entity over the terms `T`, in a query with the filter `F`.
pub(super) struct Entities<T, F>(PhantomData<(T, F)>);

impl<T: Terms, F> Unit for Entities<T, F> {
    type Of<'a> = T::Item<'a>;
}

impl<T: Terms, F: Filter> Walk for Entities<T, F> {
    type Terms = T;
    const BY_ENTITY: bool = true;
    const IS_SPARSE: bool = F::IS_SPARSE;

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
        // for them. Each row comes up once.
        unsafe {
            if visit.mask.is_none() && visit.is_often_short && len < SHORT {
                for row in 0..len {
                    with_item::<T, ()>(
                        cursor,
                        row,
                        #[inline(always)]
                        |item| code.call(item, S::item(&mut part, row)),
                    );
                }
            } else if let Some(mask) = visit.mask.filter(|mask| F::IS_SPARSE && mask.is_sparse()) {
                scattered::<T, F, S, C>(cursor, mask, part, code);
            } else {
                let Visit { mask, simd, shares_bits, .. } = visit;
                let (part, filter) = (Some(part), PhantomData);
                Loops::<T, F, S> { cursor, simd, shares_bits, part, offset: 0, filter }
                    .run(len, mask, code);
            }
        }
    }
}

/// Takes the rows of one visit through the loops that suit them.
///
/// Each unsafe method must be called within a [`Walk::walk`] of the visit, and for rows that have
/// not come up yet.
struct Loops<T: Terms, F, S: ArgState> {
    cursor: T::Cursor,
    simd: Simd,
    shares_bits: bool,
    /// It is taken while a loop runs, which holds it by value so that it can live in registers.
    part: Option<S::Part>,
    /// How many of the part's items have been used.
    offset: usize,
    filter: PhantomData<F>,
}

#[expect(unsafe_code, reason = "hands out each row's references once")]
impl<T: Terms, F: Filter, S: ArgState> Loops<T, F, S> {
    /// Whether the loop over tiles tests a byte for each row, and skips those that do not match. It
    /// cannot if arguments go by index, because they count only the rows that match.
    const MASKS: bool = (T::FOOTPRINT.may_skip_rows || F::MAY_SKIP_ROWS) && !S::INDEXED;
    /// Each loop adds to the time of a build, so a job gets only those that may win.
    const HAS_TILES: bool =
        HAS_LEVELS && (T::FOOTPRINT.tile_bytes > 0 || Self::MASKS) && T::FOOTPRINT.fits::<Tiles>();
    /// AVX-512 has such good shuffles that it needs no tile for small values.
    const HAS_AVX512_TILES: bool = Self::HAS_TILES && (T::FOOTPRINT.has_wide_tile || Self::MASKS);
    /// Whether tiles are the likely winner, because a value is too wide to be copied.
    const PREFERS_TILES: bool = Self::HAS_TILES && T::FOOTPRINT.has_wide_tile && !Self::HAS_FLAGS;
    const HAS_COPIES: bool = T::FOOTPRINT.fits::<Copies>()
        && (!Self::PREFERS_TILES || T::FOOTPRINT.widest <= WIDEST_SHUFFLED);
    /// Whether a term tests or sets an enabled bit or a write mark, which a loop keeps as a byte.
    const HAS_FLAGS: bool = T::FOOTPRINT.flag_bytes > 0;

    /// # Safety
    /// See [`Loops`]. `len` and `mask` must be the visit's.
    #[inline(never)]
    unsafe fn run<C: Call<Entities<T, F>, S>>(
        &mut self,
        len: usize,
        mask: Option<&RowMask>,
        mut code: C,
    ) {
        // Flag bytes are unpacked from whole words, so their loops cannot start at any row.
        let gaps = mask.filter(|mask| {
            Self::HAS_FLAGS || mask.has_only_short_runs() || mask.has_more_runs_than(len / SHORT)
        });
        let runs = mask.filter(|_| gaps.is_none());
        let mut next = runs.map_or(Some(0..len), |mask| mask.run_from(0));
        while let Some(rows) = next {
            next = runs.and_then(|mask| mask.run_from(rows.end));
            // SAFETY: the caller is within a walk, each run of rows comes up once, and the code is
            // lent for one call.
            unsafe { self.choose_and_run(rows, gaps, code.lend()) };
        }
    }

    /// Visits those of `rows` that are in `mask`, or all of them.
    ///
    /// # Safety
    /// See [`Loops`]. The rows must all match, or be the whole chunk with its mask.
    #[inline(always)]
    unsafe fn choose_and_run<C: Call<Entities<T, F>, S>>(
        &mut self,
        rows: Range<usize>,
        mask: Option<&RowMask>,
        code: C,
    ) {
        let (simd, len) = (self.simd, rows.len());
        let can_stage = !(Self::HAS_FLAGS && self.shares_bits);
        let is_dense = |mask: &RowMask| Self::MASKS && mask.len() * SPARSE >= len;
        let can_tile = can_stage && mask.map_or(T::FOOTPRINT.tile_bytes > 0, is_dense);
        let can_copy = Self::HAS_COPIES && can_stage && mask.is_none();
        let variants = Variants::such_that(|variant| match variant {
            Variant::InPlace => {
                !can_copy || Self::PREFERS_TILES || HAS_LEVELS && simd.allows(SimdLevel::Baseline)
            }
            Variant::Copies(SimdLevel::Baseline) => can_copy && !HAS_LEVELS,
            Variant::Copies(SimdLevel::Avx512) if Self::PREFERS_TILES => false,
            Variant::Copies(level) => can_copy && simd.allows(level),
            Variant::Tiles(SimdLevel::Avx512) => {
                Self::HAS_AVX512_TILES && can_tile && simd.allows(SimdLevel::Avx512)
            }
            Variant::Tiles(level) => Self::HAS_TILES && can_tile && simd.allows(level),
        });
        // Each job has its own copy of `scattered`, whose address tells it from other jobs. A job's
        // calls with a mask are tuned apart from those without.
        let key = (scattered::<T, F, S, C> as *const ()).addr() + usize::from(mask.is_some());
        let choice = Choice::new(key, variants, len);
        // SAFETY: the caller is within a walk. `variants` has only shapes whose scratch memory fits,
        // which skip the rows that `mask` lacks, and which may stage the enabled bits.
        unsafe {
            match (choice.variant, mask) {
                (Variant::Tiles(level), _) if const { Self::HAS_TILES } => {
                    let compiled = match level {
                        SimdLevel::Avx512 if const { Self::HAS_AVX512_TILES } => Compiled::avx512(),
                        _ => Compiled::avx2(),
                    };
                    self.staged::<Tiles, C>(compiled.expect(ALLOWED), rows, mask, code);
                }
                (Variant::Copies(level), _) if const { Self::HAS_COPIES } => {
                    let compiled = match level {
                        _ if const { !HAS_LEVELS } => Compiled::baseline(),
                        SimdLevel::Avx512 if const { !Self::PREFERS_TILES } => {
                            Compiled::avx512().expect(ALLOWED)
                        }
                        _ => Compiled::avx2().expect(ALLOWED),
                    };
                    if const { Self::HAS_FLAGS } {
                        self.staged::<Copies, C>(compiled, rows, None, code);
                    } else {
                        self.call(&compiled, rows, Stage::NONE, code);
                    }
                }
                (_, None) => {
                    self.call::<InPlace, C>(&Compiled::baseline(), rows, Stage::NONE, code)
                }
                (_, Some(mask)) => {
                    let part = self.part.take().expect("a loop gives the part back");
                    scattered::<T, F, S, C>(self.cursor, mask, part, code);
                }
            }
        }
        choice.finish(len);
    }

    /// Runs a loop over the rows in stretches that fit in its scratch memory.
    ///
    /// # Safety
    /// As for `choose_and_run`. The shape's scratch memory must fit, and it must be allowed to stage
    /// the enabled bits.
    #[inline(never)]
    unsafe fn staged<H: Shape, C: Call<Entities<T, F>, S>>(
        &mut self,
        compiled: Compiled<RowLoop<T, F, S, H>, C>,
        rows: Range<usize>,
        mask: Option<&RowMask>,
        mut code: C,
    ) {
        /// Writes back the rows that the loop has reached, also after a panic.
        struct Staged<'a, T: Terms, H: Shape>(
            T::Cursor,
            &'a Cell<usize>,
            ScratchRow,
            PhantomData<H>,
        );
        impl<T: Terms, H: Shape> Drop for Staged<'_, T, H> {
            fn drop(&mut self) {
                // SAFETY: a `Staged` is made from the arguments with which the rows were just staged,
                // and the loop has taken back as many as it has reached.
                unsafe { T::stage::<H>(self.0, self.1.get(), self.2, Direction::FromScratch) }
            }
        }

        let mut memory = MaybeUninit::<Scratch<H>>::uninit();
        let scratch = ScratchRow::first(&mut memory);
        let mut matches = [MaybeUninit::uninit(); CHUNK_ROWS / 64];
        for first in rows.clone().step_by(T::FOOTPRINT.stretch::<H>()) {
            let len = T::FOOTPRINT.stretch::<H>().min(rows.end - first);
            if const { H::TILES && Self::MASKS } {
                let all = &[u64::MAX; CHUNK_ROWS / 64][..];
                let words = mask.map_or(all, |mask| &mask.as_words()[first / 64..]);
                bit_bytes::unpack(&words[..len.div_ceil(64)], &mut matches);
            }
            // SAFETY: the caller has access to the rows, and guarantees that the scratch memory has
            // room. With flag bytes the rows are a whole chunk, so each stretch starts at a multiple
            // of 64. The code is lent for one call.
            unsafe {
                let cursor = T::after(self.cursor, first);
                T::stage::<H>(cursor, len, scratch, Direction::ToScratch);
                let reached = Cell::new(len);
                let _staged = Staged::<T, H>(cursor, &reached, scratch, PhantomData);
                let stage =
                    Stage { scratch, matches: matches.as_ptr().cast(), reached: reached.as_ptr() };
                self.call(&compiled, first..first + len, stage, code.lend());
            }
        }
    }

    /// # Safety
    /// See [`Loops`]. `stage` must hold the rows, staged for the shape.
    #[inline(always)]
    unsafe fn call<H: Shape, C: Call<Entities<T, F>, S>>(
        &mut self,
        compiled: &Compiled<RowLoop<T, F, S, H>, C>,
        rows: Range<usize>,
        stage: Stage,
        code: C,
    ) {
        let (len, offset) = (rows.len(), self.offset);
        let part = self.part.take().expect("a loop gives the part back");
        self.offset += len;
        // SAFETY: the caller has access to the rows, so nothing else reaches the columns that the
        // kernel registers. `self.part` outlives the call.
        unsafe {
            let (cursor, slot) = (T::after(self.cursor, rows.start), &raw mut self.part);
            compiled
                .run(RowLoop { cursor, len, offset, stage, part, slot, marker: PhantomData }, code);
        }
    }
}

/// Calls the code for each row in `mask`, one at a time.
///
/// # Safety
/// The caller must have the terms' access to the rows in `mask`, and `part` must be open for them.
#[inline(never)]
#[expect(unsafe_code, reason = "hands out each row's references once")]
unsafe fn scattered<T: Terms, F: Filter, S: ArgState, C: Call<Entities<T, F>, S>>(
    cursor: T::Cursor,
    mask: &RowMask,
    mut part: S::Part,
    mut code: C,
) {
    let mut offset = 0;
    mask.for_each(
        F::IS_SPARSE,
        #[inline(always)]
        |first, bit| {
            // SAFETY: the caller has access to each row in `mask`, and opened `part` for that many
            // items. Each row comes up once.
            unsafe {
                with_item::<T, ()>(
                    T::after(cursor, first),
                    bit,
                    #[inline(always)]
                    |item| code.call(item, S::item(&mut part, offset)),
                );
            }
            offset += 1;
        },
    );
}

/// What has been prepared for one call of a loop.
#[derive(Clone, Copy)]
struct Stage {
    scratch: ScratchRow,
    /// If the loop skips rows, a byte for each, which is 0 if it does not match.
    matches: *const u8,
    /// If a loop over a tile panics, it writes here how many rows it has reached.
    reached: *mut usize,
}

impl Stage {
    const NONE: Self = Self {
        scratch: ScratchRow::NONE,
        matches: std::ptr::null(),
        reached: std::ptr::null_mut(),
    };
}

/// Is dropped only if the user's code panics on this row.
struct Unwinding<H: Shape>(*mut usize, usize, PhantomData<H>);

impl<H: Shape> Drop for Unwinding<H> {
    #[inline(always)]
    #[expect(unsafe_code, reason = "writes through a pointer in a `Stage`")]
    fn drop(&mut self) {
        if H::TILES {
            // SAFETY: `Loops::staged` runs every loop over a tile, and passes a place that outlives it.
            unsafe { *self.0 = self.1 + 1 };
        }
    }
}

/// The loop of the shape `H` over consecutive rows.
struct RowLoop<T: Terms, F, S: ArgState, H> {
    cursor: T::Cursor,
    len: usize,
    /// How many of the part's items came before.
    offset: usize,
    stage: Stage,
    part: S::Part,
    /// Receives the part when the loop ends.
    slot: *mut Option<S::Part>,
    marker: PhantomData<(F, H)>,
}

impl<T: Terms, F: Filter, S: ArgState, H: Shape> RowLoop<T, F, S, H> {
    const SKIPS_ROWS: bool = H::TILES && Loops::<T, F, S>::MASKS;
    /// Whether it covers at most one stretch. Knowing that, the compiler sees that columns which are
    /// that many rows apart do not overlap.
    const IS_BOUNDED: bool = H::TILES || T::FOOTPRINT.ends_with_chunk();
}

impl<T, F, S, H, C> Kernel<C> for RowLoop<T, F, S, H>
where
    T: Terms,
    F: Filter,
    S: ArgState,
    H: Shape,
    C: Call<Entities<T, F>, S>,
{
    #[inline(always)]
    fn written(&mut self, outputs: &mut Outputs) {
        self.stage.scratch.register::<T, H>(outputs);
        T::written(&mut self.cursor, self.len, outputs);
        S::written(&mut self.part, outputs);
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "hands out each row's references once")]
    unsafe fn run(self, mut code: C) {
        let Self { mut cursor, len, offset, stage, mut part, slot, .. } = self;
        let len = if Self::IS_BOUNDED { len.min(T::FOOTPRINT.stretch::<H>()) } else { len };
        for row in 0..len {
            let mut copies = MaybeUninit::uninit();
            // SAFETY: `Loops::call` made this for `len` staged rows to which its caller has access.
            // The sum is below the number of the part's items, so it cannot overflow.
            unsafe {
                let mut loan = Loan::<T, H>::new(cursor, stage.scratch.at(row), &mut copies);
                if !Self::SKIPS_ROWS || *stage.matches.add(row) != 0 {
                    let unwinding = Unwinding::<H>(stage.reached, row, PhantomData);
                    code.call(loan.item(), S::item(&mut part, offset.unchecked_add(row)));
                    std::mem::forget(unwinding);
                }
                loan.end();
                cursor = T::after(cursor, 1);
            }
        }
        // SAFETY: `Loops::call` passed a place that outlives this call.
        unsafe { *slot = Some(part) };
    }
}
