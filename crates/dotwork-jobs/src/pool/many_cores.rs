//! The pool as it behaves on more cores than the machine that tests it may have.

use std::sync::{Arc, Barrier};

use super::Pool;
use crate::container::JobArray;

fn pools() -> [Pool; 3] {
    let sizes: [(_, fn() -> usize); 3] = [(5, || 5), (64, || 64), (12, || 8)];
    sizes.map(|(threads, cores)| Pool::on_cores(threads, cores).unwrap())
}

#[test]
fn invitations_reach_every_thread() {
    for pool in pools() {
        for _ in 0..5 {
            let (all, job) = (Arc::new(Barrier::new(pool.threads())), pool.job());
            let job = job.indices(pool.threads()).batch(1);
            job.schedule_parallel(move |_, ()| _ = all.wait()).complete();
        }
    }
}

#[test]
fn chains_of_parallel_jobs_run_each_index_once_and_in_order() {
    for pool in pools() {
        let mut arrays = [1, 70, 300, 5000].map(|len| JobArray::filled(len, 0));
        for step in 0..40 {
            for array in &mut arrays {
                let job = pool.job().with(array.each_mut()).all_indices().batch(1 + step);
                job.schedule_parallel(move |_, count| {
                    assert_eq!(*count, step);
                    *count += 1;
                });
            }
        }
        assert!(arrays.iter().flat_map(JobArray::get).all(|&count| count == 40));
    }
}
