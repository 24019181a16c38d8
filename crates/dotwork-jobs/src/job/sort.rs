//! A stable parallel sort: sort a run per core, then merge runs in pairs.
//!
//! A large merge is split into independent smaller ones by a rotation, so every step works in place
//! on a slice of its own. There is only one stable order, so the splits leave no trace in it.

use std::cmp::Ordering;

use crate::pool::Pool;

/// A shorter run is not worth a thread.
const SHORTEST_RUN: usize = 4096;

impl Pool {
    /// Sorts `slice` in parallel and waits for it. The result is that of [`slice::sort_by`]: equal
    /// elements keep their order, whatever the number of threads.
    ///
    /// `compare` must be a total order, such as [`f32::total_cmp`]. If it is not, or if it panics,
    /// the order is unspecified but no element is lost.
    ///
    /// # Panics
    /// If `compare` panics, and possibly if it is not a total order.
    pub fn sort_by<T: Send>(&self, slice: &mut [T], compare: impl Fn(&T, &T) -> Ordering + Sync) {
        let runs = self.parallelism().next_power_of_two().min(slice.len() / SHORTEST_RUN);
        self.sort_in_runs(slice, runs, compare);
    }

    fn sort_in_runs<T: Send>(
        &self,
        slice: &mut [T],
        runs: usize,
        compare: impl Fn(&T, &T) -> Ordering + Sync,
    ) {
        if runs < 2 {
            return slice.sort_by(compare);
        }
        let shortest = slice.len().div_ceil(runs);
        let mut pieces: Vec<_> = slice.chunks_mut(shortest).collect();
        self.for_each_mut(&mut pieces, 1, |_, run| run.sort_by(&compare));
        let mut run = shortest;
        while run < slice.len() {
            let pairs = slice.chunks_mut(run.saturating_mul(2)).filter(|pair| pair.len() > run);
            let merges = pairs.map(|both| Merge { both, middle: run }).collect();
            self.merge_all(merges, shortest, &compare);
            run = run.saturating_mul(2);
        }
    }

    fn merge_all<T: Send>(
        &self,
        mut merges: Vec<Merge<'_, T>>,
        longest: usize,
        compare: &(impl Fn(&T, &T) -> Ordering + Sync),
    ) {
        while merges.iter().any(|merge| merge.both.len() > longest) {
            let mut halves: Vec<_> = merges.into_iter().map(|merge| (merge, None)).collect();
            self.for_each_mut(&mut halves, 1, |_, (low, high)| *high = Some(low.halve(compare)));
            merges =
                halves.into_iter().flat_map(|(low, high)| [Some(low), high]).flatten().collect();
        }
        // The standard sort finds the two runs and merges them in linear time.
        self.for_each_mut(&mut merges, 1, |_, merge| merge.both.sort_by(compare));
    }
}

/// Two sorted runs that meet at `middle`.
struct Merge<'a, T> {
    both: &'a mut [T],
    middle: usize,
}

impl<T> Merge<'_, T> {
    /// Keeps the merge of the lower half of the elements, and returns that of the upper half.
    fn halve(&mut self, compare: impl Fn(&T, &T) -> Ordering) -> Self {
        let (both, middle) = (std::mem::take(&mut self.both), self.middle);
        let half = both.len() / 2;
        // Finds how many of the lower half come from the left run, which wins ties.
        let (mut from_left, mut most) =
            (half.saturating_sub(both.len() - middle), half.min(middle));
        while from_left < most {
            let probe = from_left.midpoint(most);
            if compare(&both[middle + (half - probe - 1)], &both[probe]).is_lt() {
                most = probe;
            } else {
                from_left = probe + 1;
            }
        }
        both[from_left..middle + (half - from_left)].rotate_left(middle - from_left);
        let (low, high) = both.split_at_mut(half);
        *self = Self { both: low, middle: from_left };
        Self { both: high, middle: middle - from_left }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use crate::pool::Pool;

    /// The public sort makes only as many runs as this machine has cores.
    #[test]
    fn every_number_of_runs_gives_the_stable_order() {
        let pool = Pool::new(2);
        for (len, keys) in [(1, 1), (70, 2), (257, 13), (500, 499)] {
            let values: Vec<_> = (0..len).map(|i| (i * i * 7919_u64 % keys, i)).collect();
            let mut expected = values.clone();
            expected.sort_by_key(|value| value.0);
            for runs in (1..20).chain([64, 128]) {
                let mut sorted = values.clone();
                pool.sort_in_runs(&mut sorted, runs, |a, b| a.0.cmp(&b.0));
                assert_eq!(sorted, expected, "{len} elements in {runs} runs");
            }
        }
    }
}
