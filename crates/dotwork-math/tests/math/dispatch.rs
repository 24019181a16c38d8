//! SIMD levels, compiled loops and `#[simd]`.
#![expect(unsafe_code, reason = "builds and runs a kernel")]

use std::panic::catch_unwind;
use std::rc::Rc;

use dotwork_math::kernel::{Compiled, Kernel, Outputs};
use dotwork_math::{Simd, SimdLevel, simd};

use crate::support::levels;

#[test]
fn levels_parse_from_their_names() {
    assert!(SimdLevel::all().map(|level| level.to_string()).eq(["baseline", "avx2", "avx512"]));
    for level in SimdLevel::all() {
        assert_eq!(level.to_string().parse(), Ok(level));
    }
}

#[test]
fn an_unknown_level_is_quoted_beside_the_choices() {
    assert_eq!(
        "sse\n9".parse::<SimdLevel>().unwrap_err().to_string(),
        "`sse\\n9` is not a SIMD level\nhelp: the levels are `baseline`, `avx2` and `avx512`"
    );
}

#[test]
fn exactly_accepts_the_levels_up_to_auto_and_no_others() {
    assert_eq!(Simd::default(), Simd::auto());
    for level in SimdLevel::all() {
        assert_eq!(level.is_supported(), level <= Simd::auto().level());
        match Simd::exactly(level) {
            Ok(simd) => assert!(level.is_supported() && simd.level() == level),
            Err(error) => {
                assert!(!level.is_supported() && error.level == level);
                assert!(error.to_string().contains(&format!("SIMD level `{level}`")));
            }
        }
    }
}

#[test]
fn only_auto_steps_down_for_wide_elements() {
    let auto = Simd::auto();
    assert_eq!(auto.level_for(16), auto.level());
    assert_eq!(auto.level_for(17), auto.level().min(SimdLevel::Avx2));
    assert!(levels().all(|simd| simd.level_for(64) == simd.level()));
}

#[test]
fn run_drops_its_captures_once_and_passes_on_a_result_or_panic() {
    for simd in levels() {
        let shared = Rc::new(());
        let moved = Rc::clone(&shared);
        assert_eq!(simd.run(move || Rc::strong_count(&moved)), 2);
        assert_eq!(Rc::strong_count(&shared), 1);

        let moved = Rc::clone(&shared);
        let panic = catch_unwind(|| simd.run(move || assert_eq!(Rc::strong_count(&moved), 0)));
        assert!(panic.is_err());
        assert_eq!(Rc::strong_count(&shared), 1);
    }
}

/// Calls the code on each element of `N` arrays, with the array's number.
struct Update<T, const N: usize> {
    arrays: [*mut T; N],
    len: usize,
}

impl<T, F: Fn(usize, &mut T), const N: usize> Kernel<&F> for Update<T, N> {
    #[inline(always)]
    fn written(&mut self, outputs: &mut Outputs) {
        for array in &mut self.arrays {
            outputs.register(array, self.len);
        }
    }

    #[inline(always)]
    unsafe fn run(self, code: &F) {
        for row in 0..self.len {
            for (number, array) in self.arrays.into_iter().enumerate() {
                // SAFETY: `update` builds this from distinct vectors of at least `len` elements.
                code(number, unsafe { &mut *array.add(row) });
            }
        }
    }
}

fn update<T, const N: usize>(
    simd: Simd,
    arrays: &mut [Vec<T>; N],
    len: usize,
    code: impl Fn(usize, &mut T),
) {
    let arrays = arrays.each_mut().map(|array| array[..len].as_mut_ptr());
    // SAFETY: each pointer is to `len` elements of its own vector, borrowed until this returns.
    unsafe { Compiled::new(simd, size_of::<T>()).run(Update { arrays, len }, &code) };
}

#[test]
fn a_kernel_writes_its_own_rows_of_each_array_however_many() {
    fn check<const N: usize>(simd: Simd, len: usize) {
        let mut arrays: [Vec<usize>; N] = std::array::from_fn(|_| (0..100).collect());
        update(simd, &mut arrays, len, |number, value| *value += 1000 * (number + 1));
        for (number, array) in arrays.into_iter().enumerate() {
            let expected = (0..100).map(|row| row + usize::from(row < len) * 1000 * (number + 1));
            assert_eq!(array, expected.collect::<Vec<_>>());
        }
    }
    for simd in levels() {
        for len in [0, 1, 15, 16, 17, 99] {
            check::<1>(simd, len);
            check::<6>(simd, len);
            check::<9>(simd, len);
        }
    }
}

#[test]
fn a_kernel_takes_elements_of_no_size() {
    for simd in levels() {
        let calls = std::cell::Cell::new(0);
        update(simd, &mut [vec![(); 5], vec![(); 5]], 5, |_, ()| calls.set(calls.get() + 1));
        assert_eq!(calls.get(), 10);
    }
}

#[test]
fn the_attribute_keeps_the_meaning_of_functions_methods_and_closures() {
    struct Gain(f32);

    #[simd]
    impl Gain {
        fn apply(&self, value: f32) -> f32 {
            self.0 * value
        }

        #[inline(never)]
        fn offset(&self) -> f32 {
            self.0
        }
    }

    #[simd]
    fn amplify<T: Copy + Into<f32>>(simd: Simd, values: &[T], gain: Gain) -> Vec<f32> {
        let bound = |value: T| gain.apply(value.into());
        simd.run(|| values.iter().map(|&value| bound(value) + gain.offset()).collect())
    }

    for simd in levels() {
        assert_eq!(amplify(simd, &[1_u8, 2, 3], Gain(2.0)), [4.0, 6.0, 8.0]);
    }
}
