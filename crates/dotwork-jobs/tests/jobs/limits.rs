//! Sizes, counts and types at their extremes.

use std::mem;

use dotwork_jobs::parts::JobArg;
use dotwork_jobs::{JobArray, JobCell, JobList, Pool, Scratch};

use crate::support::{Gate, panic_of, pools};

#[test]
fn a_thread_count_out_of_range_is_refused() {
    for threads in [0, Pool::MAX_THREADS + 1, usize::MAX] {
        let message = Pool::try_new(threads).unwrap_err().to_string();
        assert!(message.starts_with(&format!("a pool cannot have {threads} threads")), "{message}");
        assert_eq!(panic_of(|| Pool::new(threads)), message);
    }
}

#[test]
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn a_thread_that_cannot_start_is_an_error_and_the_shared_pool_does_without() {
    use std::env;
    use std::process::Command;

    let (variable, impossible) = ("RUST_MIN_STACK", (1_u64 << 60).to_string());
    if env::var(variable).as_ref() != Ok(&impossible) {
        let mut again = Command::new(env::current_exe().unwrap());
        again.args(["a_thread_that_cannot_start", "--test-threads=1"]).env(variable, impossible);
        let printed = String::from_utf8(again.output().unwrap().stdout).unwrap();
        return assert!(printed.contains("ok. 1 passed"), "{printed}");
    }
    let message = Pool::try_new(4).unwrap_err().to_string();
    assert!(message.starts_with("could not start worker 1 of a pool of 4 threads: "), "{message}");
    let mut numbers = [0; 3];
    Pool::shared().for_each_mut(&mut numbers, 1, |index, number| *number = index);
    assert_eq!((Pool::shared().threads(), numbers), (1, [0, 1, 2]));
}

#[test]
fn too_many_batches_to_keep_are_refused_before_any_call() {
    for pool in pools() {
        let (mut list, mut sum) = (JobList::from(vec![7]), JobCell::new(7));
        for len in [(1 << 24) + 1, usize::MAX] {
            let job = || pool.job().indices(len).batch(1);
            let append = || job().with(list.appender()).schedule_parallel(|i, list| list.push(i));
            let appended = panic_of(|| { append }().complete());
            let reduced = panic_of(|| job().with(sum.reduce(0, usize::max)).run(|_, _| {}));
            assert_eq!(appended, reduced);
            assert!(appended.contains("cannot have over 16777216 batches"), "{appended}");
        }
        assert_eq!((list.get(), *sum.get()), (&[7][..], 7));
    }
}

#[test]
fn the_longest_job_is_cut_up_without_overflow() {
    for pool in pools() {
        for batch in [1, 3, usize::MAX / 2, usize::MAX] {
            let job = || pool.job().indices(usize::MAX).batch(batch);
            let stopped = job().schedule_parallel(|_, ()| panic!("started"));
            assert_eq!(panic_of(|| stopped.complete()), "started");
            let short = JobArray::filled(1, 0);
            let refused = panic_of(|| job().with(short.each()).run(|_, _| {}));
            assert!(refused.contains("with only 1 elements"), "{refused}");
        }
    }
}

#[test]
fn elements_may_be_empty_over_aligned_or_large() {
    #[derive(Clone, Copy)]
    #[repr(align(4096))]
    struct Page(usize);

    for pool in pools() {
        let (mut units, mut pages) = (JobArray::filled(99, ()), JobArray::filled(99, Page(0)));
        let (mut found, mut last) = (JobList::new(), JobCell::new(Page(0)));
        let later = last.reduce(Page(0), |_, later| later);
        let job = pool.job().with((units.each_mut(), pages.each_mut(), found.appender(), later));
        job.all_indices().batch(7).schedule_parallel(|index, ((), page, found, last)| {
            assert!([&raw const *page, &raw const *last].iter().all(|at| at.is_aligned()));
            (page.0, last.0) = (index, index);
            found.push(());
        });
        assert!(pages.get().iter().map(|page| page.0).eq(0..99));
        assert_eq!((found.get().len(), last.get().0), (99, 98));
    }
}

#[test]
fn forgetting_a_handle_a_view_or_a_builder_frees_nothing_early() {
    let (pool, gate, scratch) = (Pool::new(3), Gate::default(), Scratch::new());
    let mut array = scratch.array(500, 0);
    mem::forget(pool.job().with(array.each_mut()).all_indices());
    mem::forget(array.write().state());
    let job = pool.job().after(gate.job(&pool)).with(array.each_mut()).all_indices();
    mem::forget(job.schedule_parallel(|_, value| *value += 1));
    let mut seen = 0;
    pool.scope(|scope| {
        let job = scope.job().with(array.each()).all_indices();
        mem::forget(job.schedule(|_, value| seen += value));
        // Its jobs still hold it, so it must not be lent again.
        drop(array);
        assert_eq!(scratch.array(500, 9).get()[0], 9);
        gate.open();
    });
    assert_eq!(seen, 500);
}
