//! A panic in each kind of user code, at each call: it is reported, and nothing is dropped twice.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;

use dotwork_jobs::{JobArray, JobCell, JobList, JobMap, JobMultiMap, JobQueue, Pool, Scratch};

use crate::support::{panic_of, pools};

const LEN: usize = 9;

/// Knows which items are alive, and makes one call of user code panic.
#[derive(Default)]
struct Ledger {
    calls: AtomicUsize,
    fails_at: Option<usize>,
    made: AtomicUsize,
    alive: Mutex<HashSet<usize>>,
    dropped_twice: AtomicUsize,
}

impl Ledger {
    fn call(&self) {
        // A second panic while unwinding aborts, here as anywhere.
        if !thread::panicking() && Some(self.calls.fetch_add(1, Relaxed)) == self.fails_at {
            panic::resume_unwind(Box::new("injected"));
        }
    }

    fn item(self: &Arc<Self>, key: usize) -> Item {
        let id = self.made.fetch_add(1, Relaxed);
        self.alive.lock().unwrap().insert(id);
        Item { ledger: self.clone(), id, key }
    }

    fn items<C: FromIterator<Item>>(self: &Arc<Self>) -> C {
        (0..LEN).map(|key| self.item(key * 5 % 7)).collect()
    }
}

struct Item {
    ledger: Arc<Ledger>,
    id: usize,
    key: usize,
}

impl Item {
    fn key(&self) -> usize {
        self.ledger.call();
        self.key
    }
}

impl Clone for Item {
    fn clone(&self) -> Self {
        self.ledger.item(self.key())
    }
}

impl Drop for Item {
    fn drop(&mut self) {
        if !self.ledger.alive.lock().unwrap().remove(&self.id) {
            self.ledger.dropped_twice.fetch_add(1, Relaxed);
        }
        self.ledger.call();
    }
}

impl Hash for Item {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key
    }
}

impl Eq for Item {}

/// Runs `program` once for each call of user code that it makes, with a panic in that call.
fn inject(program: impl Fn(&Pool, &Arc<Ledger>)) {
    for pool in pools() {
        for fails_at in 0.. {
            let ledger = Arc::new(Ledger { fails_at: Some(fails_at), ..Ledger::default() });
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| program(&pool, &ledger)));
            let place = format!("call {fails_at} on {} threads", pool.threads());
            assert_eq!(outcome.is_err(), ledger.calls.load(Relaxed) > fails_at, "{place}");
            assert_eq!(ledger.dropped_twice.load(Relaxed), 0, "{place}");
            if outcome.is_ok() {
                assert!(fails_at >= LEN && ledger.alive.lock().unwrap().is_empty(), "{place}");
                break;
            }
        }
    }
}

#[test]
fn a_job_its_captures_and_its_elements_may_panic_at_each_call() {
    for way in ["run", "serial", "parallel"] {
        inject(|pool, ledger| {
            let (mut array, captured) = (ledger.items::<JobArray<_>>(), ledger.item(0));
            let job = pool.job().label(way).with(array.each_mut()).all_indices().batch(2);
            let replace = move |_, item: &mut Item| *item = captured.clone();
            match way {
                "run" => job.run(replace),
                "serial" => job.schedule(replace).complete(),
                _ => job.schedule_parallel(replace).complete(),
            }
        });
    }
    inject(|pool, ledger| {
        pool.for_each_mut(&mut ledger.items::<Vec<_>>(), 2, |_, item| *item = item.clone());
    });
}

#[test]
fn a_reduction_may_panic_in_each_clone_step_and_combination() {
    inject(|pool, ledger| {
        let (mut first, mut second) = (JobCell::new(ledger.item(0)), JobCell::new(ledger.item(0)));
        let larger = |a: Item, b: Item| if a.key() > b.key { a } else { b };
        let both = (first.reduce(ledger.item(0), larger), second.reduce(ledger.item(0), larger));
        let job = pool.job().with(both).indices(LEN).batch(2);
        job.schedule_parallel(|index, (a, b)| (a.key, b.key) = (index, a.key())).complete();
        assert_eq!(first.get().key, LEN - 1);
    });
}

#[test]
fn appending_may_panic_in_each_hash_comparison_and_drop() {
    inject(|pool, ledger| {
        let (mut map, mut groups) = (JobMap::new(), JobMultiMap::new());
        let (mut list, mut queue) = (JobList::new(), JobQueue::new());
        let (source, mut failure) = (ledger.items::<JobArray<_>>(), None);
        // The second round shows that the containers and their buffers are still fit for use.
        for _ in 0..2 {
            let all = (map.appender(), groups.appender(), list.appender(), queue.appender());
            let job = pool.job().with((source.each(), all)).all_indices().batch(4);
            let job = job.schedule_parallel(|index, (item, (map, groups, list, queue))| {
                map.insert(item.clone(), item.clone());
                groups.insert(item.clone(), index);
                list.push(index);
                queue.push(index);
            });
            failure = failure.or(panic::catch_unwind(AssertUnwindSafe(|| job.complete())).err());
        }
        let grouped: usize = groups.get().iter().map(|(_, values)| values.len()).sum();
        assert_eq!((groups.get().len(), map.get().len()), (grouped, 7));
        assert!(list.get().len() >= LEN && list.get().iter().eq(queue.get()));
        if let Some(payload) = failure {
            panic::resume_unwind(payload);
        }
    });
}

#[test]
fn scratch_memory_may_panic_in_each_clone_and_drop() {
    inject(|_, ledger| {
        let scratch = Scratch::new();
        for _ in 0..2 {
            drop(scratch.array(LEN, ledger.item(0)));
            scratch.advance();
        }
        (0..3).for_each(|_| scratch.advance());
    });
}

#[test]
fn a_sort_loses_nothing_if_its_comparison_panics_or_lies() {
    let (pool, len) = (Pool::new(2), 8200);
    let sort = |compare: &(dyn Fn(usize, &usize, &usize) -> Ordering + Sync)| {
        // Four runs in order, so that sorting is quick and still has merging to do.
        let mut values: Vec<_> = (0..len).map(|i| i % 2050 * 4 + i / 2050).collect();
        let calls = AtomicUsize::new(0);
        let counted = |a: &_, b: &_| compare(calls.fetch_add(1, Relaxed), a, b);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| pool.sort_by(&mut values, counted)));
        values.sort();
        assert!(values.into_iter().eq(0..len));
        outcome.ok().map(|()| calls.into_inner())
    };
    let calls = sort(&|_, a, b| a.cmp(b)).unwrap();
    for fails_at in (0..calls).step_by(calls / 40) {
        let compare = |call, a: &usize, b: &usize| {
            if call == fails_at { panic::resume_unwind(Box::new(())) } else { a.cmp(b) }
        };
        assert_eq!(sort(&compare), None);
    }
    sort(&|call, _, _| (call % 3).cmp(&1));
}

#[test]
fn a_key_whose_hash_and_equality_lie_keeps_a_map_whole() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    struct Fickle;
    impl Hash for Fickle {
        fn hash<H: Hasher>(&self, state: &mut H) {
            (CALLS.fetch_add(1, Relaxed) % 5).hash(state);
        }
    }
    impl PartialEq for Fickle {
        fn eq(&self, _: &Self) -> bool {
            CALLS.fetch_add(1, Relaxed).is_multiple_of(7)
        }
    }
    impl Eq for Fickle {}

    let (pool, mut groups) = (Pool::new(2), JobMultiMap::new());
    let job = pool.job().with(groups.appender()).indices(500);
    job.schedule_parallel(|index, groups| groups.insert(Fickle, index));
    let mut values: Vec<_> = (0..9).flat_map(|_| groups.get_mut().remove(&Fickle)).collect();
    assert_eq!(groups.get().len(), 500 - values.len());
    values.extend(groups.get().iter().flat_map(|(_, values)| values));
    values.sort();
    assert!(values.into_iter().eq(0..500));
}

struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("dropped");
    }
}

#[test]
fn a_second_panic_from_a_payload_or_a_capture_aborts_nothing() {
    for pool in pools() {
        for len in [1, 200] {
            let job = pool.job().owner("owner").indices(len);
            let job = job.schedule_parallel(|_, ()| panic::panic_any(Bomb));
            assert_eq!(panic_of(|| job.complete()), "a job of `owner` panicked: (no message)");

            let bomb = Bomb;
            let job = pool.job().indices(len).schedule_parallel(move |_, ()| {
                let _captured = &bomb;
                panic!("first");
            });
            assert_eq!(panic_of(|| job.complete()), "first");
        }
    }
}
