use std::ops::Range;
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use dotwork_jobs::parts::Work;
use dotwork_jobs::{BorrowedThread, JobHandle, Pool};

use crate::support::{Gate, numbers, panic_of, pools, submit};

fn counter() -> (Arc<AtomicUsize>, impl Fn(Range<usize>) + Clone) {
    let count = Arc::new(AtomicUsize::new(0));
    (count.clone(), move |parts: Range<usize>| _ = count.fetch_add(parts.len(), Relaxed))
}

#[test]
fn job_01_the_default_handle_and_an_empty_combination_are_complete() {
    assert!(JobHandle::default().is_complete());
    assert!(JobHandle::combine(Vec::<JobHandle>::new()).is_complete());
}

#[test]
fn job_01_a_combination_ends_with_its_last_member() {
    let (pool, first, second) = (Pool::new(3), Gate::default(), Gate::default());
    let members = [first.job(&pool), second.job(&pool)];
    let both = JobHandle::combine(&members);
    first.open();
    members[0].complete();
    assert!(!both.is_complete());
    second.open();
    both.complete();
    assert!(members[1].is_complete());
}

#[test]
fn job_01_random_graphs_across_pools_keep_their_order() {
    let pools: Vec<_> = [2, 7, 3].into_iter().map(Pool::new).chain([Pool::new(1)]).collect();
    for seed in 0..40 {
        let mut next = numbers(seed);
        let sizes: Arc<Vec<_>> = Arc::new((0..100).map(|_| 1 + next(2) * next(300)).collect());
        let ran: Arc<Vec<_>> = Arc::new(sizes.iter().map(|_| AtomicUsize::new(0)).collect());
        let mut handles: Vec<JobHandle> = Vec::new();
        for job in 0..sizes.len() {
            let earlier: Vec<_> = (0..next(4).min(job)).map(|_| next(job)).collect();
            let mut after: Vec<_> = earlier.iter().map(|&i| handles[i].clone()).collect();
            if next(2) == 0 {
                after = vec![JobHandle::combine(after)];
            }
            let (ran, sizes) = (ran.clone(), sizes.clone());
            let pool = &pools[next(1 + seed as usize % 4)];
            handles.push(submit(pool, sizes[job], &after, move |parts| {
                assert!(earlier.iter().all(|&i| ran[i].load(Relaxed) == sizes[i]));
                ran[job].fetch_add(parts.len(), Relaxed);
            }));
        }
        JobHandle::combine(handles).complete();
        assert_eq!(ran.iter().map(|ran| ran.load(Relaxed)).collect::<Vec<_>>(), *sizes);
    }
}

#[test]
fn job_02_completing_waits_for_a_long_chain_and_twice_is_harmless() {
    let (pool, gate, (count, add)) = (Pool::new(2), Gate::default(), counter());
    let mut last = gate.job(&pool);
    for _ in 0..100_000 {
        last = submit(&pool, 1, &[last], add.clone());
    }
    // Combinations end one another directly, which is where recursion would bite.
    for _ in 0..100_000 {
        last = JobHandle::combine([&last, &last]);
    }
    assert_eq!(count.load(Relaxed), 0);
    gate.open();
    last.complete();
    last.complete();
    assert_eq!(count.load(Relaxed), 100_000);
}

#[test]
fn job_02_a_waiter_runs_what_it_needs_and_nothing_else() {
    let (pool, gate, (count, add)) = (Pool::new(2), Gate::default(), counter());
    let unrelated = [gate.job(&pool), gate.job(&pool)];
    let first = submit(&pool, 50, &[], add.clone());
    submit(&pool, 50, &[first], add).complete();
    assert_eq!(count.load(Relaxed), 100);
    assert!(!unrelated.iter().any(JobHandle::is_complete));
    gate.open();
}

#[test]
fn job_03_the_largest_number_of_parts_is_covered() {
    let (count, add) = counter();
    submit(&Pool::new(3), usize::MAX, &[], add).complete();
    assert_eq!(count.load(Relaxed), usize::MAX);
}

#[test]
fn every_worker_takes_a_job_though_nobody_waits() {
    let pool = Pool::new(8);
    for _ in 0..20 {
        let all = Arc::new(Barrier::new(8));
        let meet = |all: Arc<Barrier>| submit(&pool, 1, &[], move |_| _ = all.wait());
        let jobs: Vec<_> = (0..7).map(|_| meet(all.clone())).collect();
        assert!(!jobs.iter().any(JobHandle::is_complete));
        all.wait();
    }
}

#[test]
fn job_03_every_thread_joins_a_job_whose_batches_block() {
    // Many rounds on two threads, where the waiter and the worker race to start each job.
    for (threads, rounds) in [(2, 300), (6, 3)] {
        let pool = Pool::new(threads);
        for _ in 0..rounds {
            let (arrived, all) = (AtomicUsize::new(0), Gate::default());
            let meet = move |_| {
                if arrived.fetch_add(1, Relaxed) + 1 == threads {
                    all.open();
                }
                all.pass();
            };
            submit(&pool, threads, &[], meet).complete();
        }
    }
}

#[test]
fn a_pool_of_one_runs_each_job_at_once_on_the_caller() {
    let caller = thread::current().id();
    let job = submit(&Pool::new(1), 9, &[], move |_| assert_eq!(thread::current().id(), caller));
    assert!(job.is_complete());
    job.complete();
}

#[derive(Default)]
struct Fails {
    at: &'static str,
    finished: AtomicUsize,
}

impl Work for Fails {
    fn begin(&self) -> usize {
        assert!(self.at != "begin", "begin");
        100
    }

    fn run(&self, parts: Range<usize>) {
        assert!(self.at != "run" || !parts.contains(&70), "run");
    }

    fn finish(&self) {
        self.finished.fetch_add(1, Relaxed);
        assert!(self.at != "finish", "finish");
    }

    fn label(&self) -> &str {
        "fails"
    }
}

#[test]
fn a_panic_reaches_the_first_to_complete_and_stops_nothing_else() {
    for pool in pools() {
        for at in ["begin", "run", "finish"] {
            let (count, add) = counter();
            let mut work = Arc::new(Fails { at, ..Fails::default() });
            let failed = pool.submit(work.clone(), &[]);
            let dependent = submit(&pool, 10, slice::from_ref(&failed), add);
            assert_eq!(panic_of(|| dependent.complete()), at);
            failed.complete();
            dependent.complete();
            assert_eq!(count.load(Relaxed), 10);
            let work = Arc::get_mut(&mut work).expect("the pool has let go");
            assert_eq!(*work.finished.get_mut(), usize::from(at != "begin"));
        }
    }
}

#[test]
fn the_pool_lets_go_of_work_before_it_reads_complete() {
    for pool in pools() {
        let mut work = Arc::new(Fails::default());
        for round in 1..500 {
            let job = pool.submit(work.clone(), &[]);
            while round % 50 == 0 && !job.is_complete() {
                thread::yield_now();
            }
            job.complete();
            assert_eq!(*Arc::get_mut(&mut work).unwrap().finished.get_mut(), round);
        }
    }
}

#[test]
fn dropping_the_pool_finishes_its_jobs() {
    for pool in pools() {
        let (count, add) = counter();
        (0..200).fold(JobHandle::default(), |last, _| submit(&pool, 5, &[last], add.clone()));
        drop(pool);
        assert_eq!(count.load(Relaxed), 1000);
    }
}

#[test]
fn a_job_may_drop_the_last_handle_to_its_pool() {
    let (pool, gate, (count, add)) = (Pool::new(3), Gate::default(), counter());
    let kept = Mutex::new(Some(pool.clone()));
    let dropper = submit(&pool, 1, &[gate.job(&pool)], move |_| drop(kept.lock().unwrap().take()));
    let last = submit(&pool, 40, &[dropper], add);
    drop(pool);
    gate.open();
    last.complete();
    assert_eq!(count.load(Relaxed), 40);
}

#[test]
fn job_20_borrowed_threads_run_side_by_side_and_then_go_back() {
    let pool = Pool::new(4);
    // Whether a worker comes in time depends on the machine's load, so this asks until one does.
    let borrow = || pool.borrow_threads(3, &[]);
    let threads = std::iter::repeat_with(borrow).find(|threads| !threads.is_empty()).unwrap();
    let barrier = Arc::new(Barrier::new(threads.len() + 1));
    let meet = |thread: BorrowedThread| {
        let barrier = Arc::clone(&barrier);
        thread.run(move || _ = barrier.wait())
    };
    let tasks: Vec<_> = threads.into_iter().map(meet).collect();
    barrier.wait();
    JobHandle::combine(tasks).complete();

    drop(borrow());
    let (send, receive) = std::sync::mpsc::channel();
    submit(&pool, 1, &[], move |_| send.send(thread::current().id()).unwrap());
    assert_ne!(receive.recv().unwrap(), thread::current().id());
}

#[test]
fn job_20_a_busy_worker_is_not_lent_and_its_serial_job_is_not_awaited() {
    let (pool, started, gate) = (Pool::new(2), Gate::default(), Gate::default());
    let (has_started, held) = (started.clone(), gate.clone());
    let job = submit(&pool, 1, &[], move |_| {
        has_started.open();
        held.pass();
    });
    started.pass();
    assert!(pool.borrow_threads(1, slice::from_ref(&job)).is_empty());
    gate.open();
    job.complete();
    assert!(Pool::new(1).borrow_threads(1, &[]).is_empty());
}
