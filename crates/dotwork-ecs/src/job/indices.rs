//! Job arguments that say where in its query an entity is.

use std::ops::Range;

use dotwork_jobs::parts::{ArgState, Fence, JobArg, Mode, ParallelArg};

/// A job argument that gives the index of the entity's chunk among all chunks of the query's
/// archetypes, whatever the filters.
#[derive(Clone, Copy, Debug)]
pub struct ChunkIndex;

/// A job argument that numbers the matching entities `0..N` in iteration order.
///
/// The entities are counted before the job starts, so it is not fused with others.
#[derive(Clone, Copy, Debug)]
pub struct DenseIndex;

macro_rules! index {
    ($name:ident, $indexed:literal, |$part:pat_param, $indices:pat_param| $first:expr) => {
        #[expect(unsafe_code, reason = "implements an unsafe trait")]
        // SAFETY: its items are plain numbers, so there is no fence to declare.
        unsafe impl JobArg for $name {
            type State = Self;

            fn declare(&self, _: &mut dyn FnMut(&Fence, Mode)) {}

            fn state(&mut self) -> Self {
                Self
            }
        }

        #[expect(unsafe_code, reason = "implements an unsafe trait")]
        // SAFETY: its items are plain numbers, so threads share no memory through them.
        unsafe impl ParallelArg for $name {}

        #[expect(unsafe_code, reason = "implements the contract of job arguments")]
        impl ArgState for $name {
            type Part = usize;
            type Item<'a> = usize;
            const INDEXED: bool = $indexed;

            #[inline(always)]
            unsafe fn open(&self, $part: usize, $indices: Range<usize>) -> usize {
                $first
            }

            #[inline(always)]
            unsafe fn item(first: &mut usize, offset: usize) -> usize {
                if $indexed { *first + offset } else { *first }
            }
        }
    };
}

index!(ChunkIndex, false, |part, _| part);
index!(DenseIndex, true, |_, indices| indices.start);
