//! Choosing among the compiled loops of one job by timing them.
//!
//! Which loop is fastest depends on the user's code, the data and the CPU. All give the same bits,
//! so each thread now and then times each of them on its real work, and keeps to the best.

use std::cell::RefCell;
use std::time::Instant;

use dotwork_math::SimdLevel;

/// A loop over fewer rows than this is too short to time.
const SHORTEST_TIMED: usize = 24;
/// Loops over fewer rows than this are tuned apart from longer ones, because entering a loop is much
/// of their cost.
const SHORTEST_LONG: usize = 192;
/// How many calls in a row each variant gets in a trial, so that its code is in the caches.
const STREAK: u8 = 3;
/// How many streaks each variant gets in a trial. Its best call counts.
const ROUNDS: u8 = 2;
/// How many calls go untimed after the first trial, which ran on cold caches. The number is
/// multiplied by [`REST_GROWTH`] after each trial, up to [`LONGEST_REST`].
const FIRST_REST: u16 = 64;
const REST_GROWTH: u16 = 4;
const LONGEST_REST: u16 = 16384;
/// How many loops a thread can tune. Any more keep to their first variant.
const CAPACITY: usize = 1024;
/// How many entries of the table are searched for a loop's own.
const PROBES: usize = 8;

/// One compiled form of a job's loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variant {
    /// On references into the chunk, with the instructions that the program was built for.
    InPlace,
    Copies(SimdLevel),
    Tiles(SimdLevel),
}

/// The variants, in the order of their bits in a [`Variants`]. The first that a loop has serves for
/// the calls that are not timed, so those that cost least to enter come first.
const ALL: [Variant; 6] = [
    Variant::Copies(SimdLevel::Avx2),
    Variant::Copies(SimdLevel::Avx512),
    Variant::Copies(SimdLevel::Baseline),
    Variant::InPlace,
    Variant::Tiles(SimdLevel::Avx2),
    Variant::Tiles(SimdLevel::Avx512),
];

/// The index of [`Variant::InPlace`] in [`ALL`].
const IN_PLACE: usize = 3;

/// A set of variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variants(u8);

impl Variants {
    /// The variants for which `is_available` holds, or [`Variant::InPlace`] if there are none.
    #[inline]
    pub fn such_that(is_available: impl Fn(Variant) -> bool) -> Self {
        let bits = (0..ALL.len()).fold(0, |bits, at| bits | u8::from(is_available(ALL[at])) << at);
        Self(if bits == 0 { 1 << IN_PLACE } else { bits })
    }

    /// The variant to use for a loop that is not timed.
    #[inline]
    pub fn first(self) -> Variant {
        ALL[self.0.trailing_zeros() as usize]
    }

    fn indices(self) -> impl Iterator<Item = usize> + Clone {
        (0..ALL.len()).filter(move |at| self.0 >> at & 1 == 1)
    }
}

/// What one thread knows about one loop.
#[derive(Clone, Copy, Debug)]
struct Tuning {
    /// The index of the variant that won the last trial.
    best: u8,
    /// How many calls the current trial has timed.
    timed: u8,
    /// How many calls remain before the next trial.
    resting: u16,
    next_rest: u16,
    /// Each variant's least nanoseconds per row in the current trial.
    costs: [f32; ALL.len()],
}

impl Tuning {
    const NEW: Self = Self {
        best: 0,
        timed: 0,
        resting: 0,
        next_rest: FIRST_REST,
        costs: [f32::INFINITY; ALL.len()],
    };

    /// The index of the variant that the trial times next.
    #[cold]
    fn on_trial(&self, variants: Variants) -> usize {
        variants
            .indices()
            .cycle()
            .nth(usize::from(self.timed / STREAK))
            .expect("a set is never empty")
    }

    fn record(&mut self, variants: Variants, cost: f32) {
        let least = &mut self.costs[self.on_trial(variants)];
        *least = least.min(cost);
        self.timed += 1;
        if self.timed >= STREAK * ROUNDS * variants.0.count_ones() as u8 {
            let best = variants.indices().min_by(|&a, &b| self.costs[a].total_cmp(&self.costs[b]));
            let next_rest = self.next_rest.saturating_mul(REST_GROWTH).min(LONGEST_REST);
            let (best, resting) = (best.expect("a set is never empty") as u8, self.next_rest);
            *self = Self { best, resting, next_rest, ..Self::NEW };
        }
    }
}

/// A loop's key and its variants, or `None` in a free entry.
type Key = Option<(usize, Variants)>;

thread_local! {
    /// An open-addressed table, whose entries are never removed.
    static TUNINGS: RefCell<[(Key, Tuning); CAPACITY]> = const { RefCell::new([(None, Tuning::NEW); CAPACITY]) };
}

/// The variant for one call of a loop, which may be on trial.
#[must_use = "a trial moves on only when it is finished"]
pub(super) struct Choice {
    pub variant: Variant,
    /// The loop's entry in the table, and when the call began.
    trial: Option<(u16, Instant)>,
}

impl Choice {
    /// Chooses for a call over `rows` rows of the loop that `key` stands for.
    #[inline(always)]
    pub fn new(key: usize, variants: Variants, rows: usize) -> Self {
        if rows < SHORTEST_TIMED || variants.0.is_power_of_two() {
            return Self { variant: variants.first(), trial: None };
        }
        let (variant, trial) = choose(key << 1 | usize::from(rows < SHORTEST_LONG), variants);
        Self { variant: ALL[usize::from(variant)], trial: trial.map(|at| (at, Instant::now())) }
    }

    /// Ends the call, which covered `rows` rows.
    #[inline]
    pub fn finish(self, rows: usize) {
        if let Some((at, start)) = self.trial {
            record(at, start.elapsed().as_nanos() as f32 / rows as f32);
        }
    }
}

/// The index of the variant for a loop's next call and, if that call is to be timed, the loop's entry.
#[inline(never)]
fn choose(key: usize, variants: Variants) -> (u8, Option<u16>) {
    let home = (key as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CAPACITY.ilog2());
    // Unlike `with`, `try_with` is inlined. It cannot fail, since the table has no destructor.
    let choice = TUNINGS.try_with(
        #[inline(always)]
        |tunings| {
            let tunings = &mut *tunings.borrow_mut();
            let mut entries = (0..PROBES).map(|probe| (home as usize + probe) % CAPACITY);
            let at = entries
                .find(|&at| *tunings[at].0.get_or_insert((key, variants)) == (key, variants))?;
            let tuning = &mut tunings[at].1;
            Some(match tuning.resting {
                0 => (tuning.on_trial(variants) as u8, Some(at as u16)),
                _ => {
                    tuning.resting -= 1;
                    (tuning.best, None)
                }
            })
        },
    );
    choice.ok().flatten().unwrap_or((variants.0.trailing_zeros() as u8, None))
}

fn record(at: u16, cost: f32) {
    TUNINGS.with_borrow_mut(|tunings| {
        if let (Some((_, variants)), tuning) = &mut tunings[usize::from(at)] {
            tuning.record(*variants, cost);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trial_times_each_variant_and_keeps_the_one_with_the_best_call() {
        let variants = Variants::such_that(|variant| variant != Variant::Copies(SimdLevel::Avx512));
        let mut tuning = Tuning::NEW;
        for (winner, rest) in [(3, FIRST_REST), (5, FIRST_REST * REST_GROWTH)] {
            let mut calls = [0; ALL.len()];
            while tuning.resting == 0 {
                let at = tuning.on_trial(variants);
                calls[at] += 1;
                // The winner is interrupted in all of its calls but one.
                let cost = if at != winner {
                    2.0
                } else if calls[at] == 2 {
                    1.0
                } else {
                    50.0
                };
                tuning.record(variants, cost);
            }
            assert_eq!(calls, [6, 0, 6, 6, 6, 6]);
            assert_eq!((usize::from(tuning.best), tuning.resting), (winner, rest));
            tuning.resting = 0;
        }
    }
}
