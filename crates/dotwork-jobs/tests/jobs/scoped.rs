use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dotwork_jobs::{JobArray, Pool};

use crate::support::{Gate, panic_of, pools};

#[test]
fn scoped_jobs_borrow_and_end_with_the_scope() {
    for pool in pools() {
        let (table, mut total) = ([3, 5, 7], 0);
        let mut array = JobArray::filled(999, 0);
        pool.scope(|scope| {
            let fill = scope.job().with(array.each_mut()).all_indices();
            fill.schedule_parallel(|i, value| *value = table[i % 3]);
            scope.job().with(array.each()).all_indices().schedule(|_, value| total += value);
        });
        assert_eq!(total, 333 * 15);
    }
}

#[test]
fn a_scope_that_panics_still_waits_for_its_jobs() {
    let (pool, gate, count) = (Pool::new(3), Gate::default(), AtomicUsize::new(0));
    let scope = || {
        pool.scope(|scope| {
            let job = scope.job().after(gate.job(&pool)).indices(100_000);
            job.schedule(|_, ()| _ = count.fetch_add(1, Relaxed));
            let _opens_while_unwinding = OnDrop(|| gate.open());
            panic!("scope");
        })
    };
    assert_eq!(panic_of(scope), "scope");
    assert_eq!(count.load(Relaxed), 100_000);
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

#[test]
fn a_scope_resumes_the_panic_of_a_job_that_nobody_completes() {
    for pool in pools() {
        let scope = || pool.scope(|scope| drop(scope.job().schedule(|()| panic!("job"))));
        assert_eq!(panic_of(scope), "job");
    }
}

#[test]
fn job_03_loops_over_slices_nest() {
    for pool in pools() {
        let mut cells = vec![0; 40 * 250];
        let mut rows: Vec<_> = cells.chunks_mut(250).collect();
        pool.for_each_mut(&mut rows, 1, |y, row| {
            pool.for_each_mut(row, 16, |x, cell| *cell += y * 250 + x);
        });
        pool.for_each_mut(&mut cells[..0], 1, |_, cell| *cell += 1);
        assert!(cells.into_iter().eq(0..40 * 250));
    }
}
