//! Tuples of job arguments, and `()` for none.

use std::ops::Range;

use dotwork_math::kernel::Outputs;

use crate::arg::{ArgState, JobArg, ParallelArg};
use crate::fence::{Fence, Mode};
use crate::pool::FirstPanic;

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it reaches nothing.
unsafe impl JobArg for () {
    type State = ();

    fn declare(&self, _: &mut dyn FnMut(&Fence, Mode)) {}

    fn state(&mut self) {}
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it reaches nothing.
unsafe impl ParallelArg for () {}

#[expect(unsafe_code, reason = "passes the argument protocol on to each member")]
impl ArgState for () {
    type Part = ();
    type Item<'a> = ();

    const KEYED: bool = false;

    #[inline(always)]
    unsafe fn open(&self, _: usize, _: Range<usize>) {}

    #[inline(always)]
    unsafe fn item((): &mut (), _: usize) {}
}

const fn largest(mut sizes: &[usize]) -> usize {
    let mut largest = 0;
    while let [first, rest @ ..] = sizes {
        if *first > largest {
            largest = *first;
        }
        sizes = rest;
    }
    largest
}

macro_rules! tuple {
    ($($A:ident $i:tt),+) => {
        #[expect(unsafe_code, reason = "implements an unsafe trait")]
        // SAFETY: it declares what each member declares, and reaches only what they reach.
        unsafe impl<$($A: JobArg),+> JobArg for ($($A,)+) {
            type State = ($($A::State,)+);

            #[inline]
            fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
                $(self.$i.declare(visit);)+
            }

            #[inline]
            fn state(&mut self) -> Self::State {
                ($(self.$i.state(),)+)
            }
        }

        #[expect(unsafe_code, reason = "implements an unsafe trait")]
        // SAFETY: each member keeps its own parts apart. The contract of `JobArg` forbids two
        // arguments that conflict to exist at once, so members cannot conflict with each other.
        unsafe impl<$($A: ParallelArg),+> ParallelArg for ($($A,)+) {}

        #[expect(unsafe_code, reason = "passes the argument protocol on to each member")]
        impl<$($A: ArgState),+> ArgState for ($($A,)+) {
            type Part = ($($A::Part,)+);
            type Item<'a> = ($($A::Item<'a>,)+);

            const INDEXED: bool = $($A::INDEXED)||+;
            const WIDEST: usize = largest(&[$($A::WIDEST),+]);
            const KEYED: bool = $($A::KEYED)||+;

            #[inline]
            unsafe fn longest(&self) -> usize {
                // SAFETY: the caller ensures that nothing is writing what the tuple declared, which
                // includes what each member declared.
                largest(&[$(unsafe { self.$i.longest() }),+])
            }

            #[inline]
            unsafe fn begin(&mut self, parts: usize, len: usize) {
                let (mut begun, mut first) = (0, FirstPanic::default());
                first.catch(|| {$(
                    // SAFETY: the caller keeps the call order of `ArgState` and holds the fences of
                    // all members. Each member gets the same calls as the tuple.
                    unsafe { self.$i.begin(parts, len) };
                    begun += 1;
                )+});
                if begun < [$($i),+].len() {
                    $(if (0..begun).contains(&$i) {
                        // SAFETY: this member's `begin` returned, and no part was opened.
                        first.catch(|| unsafe { self.$i.finish() });
                    })+
                }
                first.resume();
            }

            #[inline(always)]
            unsafe fn open(&self, part: usize, indices: Range<usize>) -> Self::Part {
                // SAFETY: the caller keeps the call order of `ArgState` and holds the fences of all
                // members. Each member gets the same calls as the tuple.
                unsafe { ($(self.$i.open(part, indices.clone()),)+) }
            }

            #[inline(always)]
            fn written(part: &mut Self::Part, outputs: &mut Outputs) {
                $($A::written(&mut part.$i, outputs);)+
            }

            #[inline(always)]
            unsafe fn item(part: &mut Self::Part, offset: usize) -> Self::Item<'_> {
                // SAFETY: the tuple is `INDEXED` if any member is, so the caller's bound holds.
                unsafe { ($($A::item(&mut part.$i, offset),)+) }
            }

            #[inline]
            unsafe fn finish(&mut self) {
                let mut first = FirstPanic::default();
                $(
                    // SAFETY: the caller keeps the call order of `ArgState` and holds the fences of
                    // all members. Each member gets the same calls as the tuple.
                    first.catch(|| unsafe { self.$i.finish() });
                )+
                first.resume();
            }
        }
    };
}

tuple!(A 0);
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
tuple!(A 0, B 1, C 2, D 3, E 4);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
