//! The real pool under loom, which tries the interleavings and weak orderings of small programs:
//!
//! `RUSTFLAGS="--cfg loom" cargo test -p dotwork-jobs --lib --release --target-dir target/loom`
//!
//! A lost wake-up shows as a deadlock, and a missing ordering as a race on a cell.

use std::ops::Range;
use std::sync::Arc;

use loom::cell::UnsafeCell;
use loom::sync::mpsc;

use super::{Pool, Work};
use crate::fence::{Fence, Mode};
use crate::handle::JobHandle;
use crate::sync::Mutex;

fn check(preemptions: usize, program: impl Fn() + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    // `LOOM_MAX_PREEMPTIONS` asks for a deeper search.
    model.preemption_bound.get_or_insert(preemptions);
    model.max_branches = 10_000;
    model.check(program);
}

#[derive(Clone, Default)]
struct Counter(Arc<UnsafeCell<usize>>);

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: loom fails the test on any access that races, before it happens.
unsafe impl Send for Counter {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: loom fails the test on any access that races, before it happens.
unsafe impl Sync for Counter {}

impl Counter {
    #[expect(unsafe_code, reason = "loom watches unsynchronised cells")]
    fn add(&self) {
        // SAFETY: loom checks the access.
        self.0.with_mut(|count| unsafe { *count += 1 });
    }

    #[expect(unsafe_code, reason = "loom watches unsynchronised cells")]
    fn get(&self) -> usize {
        // SAFETY: loom checks the access.
        self.0.with(|count| unsafe { *count })
    }
}

struct Parts<R, F>(usize, R, F);

impl<R, F> Work for Parts<R, F>
where
    R: Fn(usize) + Send + Sync + 'static,
    F: Fn() + Send + Sync + 'static,
{
    fn begin(&self) -> usize {
        self.0
    }

    fn run(&self, parts: Range<usize>) {
        parts.for_each(&self.1);
    }

    fn finish(&self) {
        self.2();
    }

    fn label(&self) -> &str {
        ""
    }
}

fn once(pool: &Pool, after: &[JobHandle], code: impl Fn() + Send + Sync + 'static) -> JobHandle {
    pool.submit(Arc::new(Parts(1, move |_| code(), || {})), after)
}

fn add(pool: &Pool, after: &[JobHandle], counter: &Counter) -> JobHandle {
    let counter = counter.clone();
    once(pool, after, move || counter.add())
}

#[test]
fn a_worker_wakes_for_every_job() {
    check(4, || {
        let (pool, (sender, receiver)) = (Pool::new(2), mpsc::channel());
        for _ in 0..2 {
            let sender = Mutex::new(sender.clone());
            once(&pool, &[], move || sender.lock().unwrap().send(()).unwrap());
            receiver.recv().unwrap();
        }
    });
}

fn two_jobs_meet(pool: &Pool) {
    let (first, second) = mpsc::channel();
    let (first, second) = (Mutex::new(first), Mutex::new(second));
    // The worker that takes this one is stuck until the other worker runs the next.
    once(pool, &[], move || second.lock().unwrap().recv().unwrap());
    let (done, finished) = mpsc::channel();
    let done = Mutex::new(done);
    once(pool, &[], move || {
        first.lock().unwrap().send(()).unwrap();
        done.lock().unwrap().send(()).unwrap();
    });
    finished.recv().unwrap();
}

#[test]
fn two_jobs_get_two_workers() {
    check(2, || two_jobs_meet(&Pool::new(3)));
}

#[test]
fn a_worker_without_a_core_takes_a_job_that_is_left_waiting() {
    check(2, || two_jobs_meet(&Pool::on_cores(3, || 2).unwrap()));
}

#[test]
fn a_job_that_its_waiter_starts_still_gets_a_worker() {
    check(3, || {
        let (pool, (first, second)) = (Pool::new(2), mpsc::channel());
        let (first, second) = (Mutex::new(first), Mutex::new(second));
        // The waiter's own part comes first, and is stuck until another thread runs the second.
        let meet = move |part| match part {
            0 => second.lock().unwrap().recv().unwrap(),
            _ => first.lock().unwrap().send(()).unwrap(),
        };
        pool.submit(Arc::new(Parts(2, meet, || {})), &[]).complete();
    });
}

#[test]
fn a_chain_runs_in_order_and_wakes_its_waiter() {
    check(3, || {
        let (pool, counter) = (Pool::new(2), Counter::default());
        add(&pool, &[add(&pool, &[], &counter)], &counter).complete();
        assert_eq!(counter.get(), 2);
    });
}

#[test]
fn a_job_follows_a_combination_across_pools() {
    check(1, || {
        let (pools, counters) =
            ([Pool::new(2), Pool::new(2)], [(); 2].map(|()| Counter::default()));
        let both = JobHandle::combine([0, 1].map(|i| add(&pools[i], &[], &counters[i])));
        let sum = move || assert_eq!(counters[0].get() + counters[1].get(), 2);
        once(&pools[0], &[both], sum).complete();
    });
}

#[test]
fn each_part_runs_once_before_the_job_finishes() {
    check(3, || {
        let (pool, finished) = (Pool::new(2), Counter::default());
        let parts = [(); 3].map(|()| Counter::default());
        let (seen, finish) = (parts.clone(), finished.clone());
        let check_parts = move || {
            assert_eq!(seen.each_ref().map(Counter::get), [1; 3]);
            finish.add();
        };
        let work = Arc::new(Parts(3, move |part: usize| parts[part].add(), check_parts));
        pool.submit(work.clone(), &[]).complete();
        assert_eq!((finished.get(), Arc::strong_count(&work)), (1, 1));
    });
}

#[test]
fn dropping_the_pool_finishes_a_chain() {
    check(3, || {
        let (pool, counter) = (Pool::new(2), Counter::default());
        add(&pool, &[add(&pool, &[], &counter)], &counter);
        drop(pool);
        assert_eq!(counter.get(), 2);
    });
}

#[test]
#[expect(unsafe_code, reason = "loom watches unsynchronised cells")]
fn a_fence_publishes_its_writer_to_every_thread() {
    check(2, || {
        let (pool, counter, fence) = (Pool::new(2), Counter::default(), Arc::new(Fence::default()));
        // SAFETY: this is the fence's first job.
        unsafe { fence.record(Mode::Write, &add(&pool, &[], &counter)) };
        let read = move || {
            fence.wait(Mode::Read);
            assert_eq!(counter.get(), 1);
        };
        let other = loom::thread::spawn(read.clone());
        read();
        other.join().unwrap();
    });
}
