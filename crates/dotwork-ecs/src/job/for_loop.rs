//! What `#[simd]` turns a `for` loop over a query into.
//!
//! The macro cannot see types. It calls the hidden methods below on the loop's iterator, and declares
//! methods of the same names that serve all other iterators.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;

use super::builder::Launch;
use super::kernel::Exclusive;
use super::row_loop::Entities;
use crate::query::{
    Filter, Filters, InPlace, Item, Iter, IterSource, Lent, QueryData, ScratchRow, Terms, Yes,
};
use crate::util::Direction;

impl<'a, D: QueryData, F: Filter> Iter<'a, D, F> {
    /// For a loop whose body can be a closure.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __dotwork_as_job(self) -> LoopAsJob<'a, D, F> {
        LoopAsJob(self)
    }
}

impl<'a, D: QueryData, F: Filter> Iter<'a, D, F>
where
    D::Terms: Terms<IfSplit<Yes, ()> = Yes>,
{
    /// For any other loop. Only a query with a split component needs more than its iterator.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __dotwork_lending(self) -> LendingIter<'a, D, F> {
        LendingIter::new(self)
    }
}

/// A loop over a query that runs as `for_each` does.
pub struct LoopAsJob<'a, D: QueryData, F>(Iter<'a, D, F>);

impl<D: QueryData, F: Filter> LoopAsJob<'_, D, F> {
    /// Calls the loop's body for each entity that the iterator has left. `state` holds the local
    /// variables that the body takes by value and gives back, so that they can live in registers.
    #[inline]
    #[expect(unsafe_code, reason = "passes a query's access on to a job")]
    pub fn run<A>(self, state: A, mut body: impl FnMut(A, Item<'_, D>) -> A) -> A {
        let mut result = MaybeUninit::uninit();
        let mut carried = Carried { state: MaybeUninit::new(state), result: &mut result };
        let step = as_job_code::<D>(
            #[inline(always)]
            move |item, ()| {
                let carried = &mut carried;
                // SAFETY: the state is put back below, and after a panic there is no further call.
                let state = unsafe { carried.state.assume_init_read() };
                carried.state.write(body(state, item));
            },
        );
        if let Some((IterSource { world, core, filters, versions }, own_tests)) =
            self.0.unused_source()
        {
            let own = own_tests
                .map(|tests| Filters { tests: Some(tests.clone()), since: Some(versions.since) });
            let launch = Launch::new(world, core, own.as_ref().unwrap_or(filters), versions);
            let code = Exclusive(UnsafeCell::new(step));
            // SAFETY: an iterator is made after waiting for the jobs that conflict with its terms, and
            // has its query's access. It has given out no item, and is consumed.
            unsafe { launch.run_now::<Entities<D::Terms, F>, (), _>((), code) }
        } else {
            let mut step = step;
            LendingIter::new(self.0).call_for_each(&mut step);
        }
        // SAFETY: both branches have dropped the closure, which handed its state over. No call of it
        // panicked, so that state is whole.
        unsafe { result.assume_init() }
    }
}

/// Gives a closure the signature of a job's code.
#[inline(always)]
fn as_job_code<D: QueryData>(code: impl FnMut(Item<'_, D>, ())) -> impl FnMut(Item<'_, D>, ()) {
    code
}

/// The state of a loop, inside its closure. There the compiler knows that nothing else reaches it.
struct Carried<'a, A> {
    state: MaybeUninit<A>,
    result: &'a mut MaybeUninit<A>,
}

impl<A> Drop for Carried<'_, A> {
    #[inline(always)]
    fn drop(&mut self) {
        std::mem::swap(self.result, &mut self.state);
    }
}

/// An iterator whose items borrow it, because they may point at copies that it holds.
pub struct LendingIter<'a, D: QueryData, F> {
    rows: Iter<'a, D, F>,
    copies: MaybeUninit<<D::Terms as Terms>::Copies>,
    /// The row whose copies have yet to be written back.
    lent: Option<<D::Terms as Terms>::Cursor>,
}

#[expect(unsafe_code, reason = "hands out each row's references once")]
impl<'a, D: QueryData, F> LendingIter<'a, D, F> {
    #[inline(always)]
    fn new(rows: Iter<'a, D, F>) -> Self {
        Self { rows, copies: MaybeUninit::uninit(), lent: None }
    }

    /// Writes the last item back, and lends the next.
    #[inline(always)]
    pub fn next(&mut self) -> Option<Item<'_, D>> {
        self.take_back();
        let (cursor, copies) = (self.rows.next_row()?, self.copies.as_mut_ptr());
        // SAFETY: the iterator has access to the row, and gives it once. The item borrows `self`, so it
        // is gone before the copies are used again.
        unsafe {
            D::Terms::copy::<InPlace>(cursor, ScratchRow::NONE, copies, Direction::ToScratch);
            self.lent = Some(cursor);
            D::Terms::mark_lent(cursor, Lent::Row);
            Some(D::Terms::lend::<InPlace>(cursor, copies))
        }
    }

    /// This is seldom needed, so it shares one loop among all bodies.
    #[inline(never)]
    fn call_for_each(&mut self, body: &mut dyn FnMut(Item<'_, D>, ())) {
        while let Some(item) = self.next() {
            body(item, ());
        }
    }

    #[inline(always)]
    fn take_back(&mut self) {
        if let Some(cursor) = self.lent.take() {
            // SAFETY: `next` lent this row with these copies, and `&mut self` shows that the item is gone.
            unsafe {
                D::Terms::copy::<InPlace>(
                    cursor,
                    ScratchRow::NONE,
                    self.copies.as_mut_ptr(),
                    Direction::FromScratch,
                )
            }
        }
    }
}

impl<D: QueryData, F> Drop for LendingIter<'_, D, F> {
    #[inline(always)]
    fn drop(&mut self) {
        self.take_back();
    }
}
