use std::sync::Arc;

use dotwork_jobs::{JobArray, JobCell, JobList, JobMap, JobMultiMap, JobQueue, Pool, Scratch};

use crate::support::{Gate, numbers, panic_of, pools};

#[test]
fn job_05_parallel_appends_land_in_index_order() {
    let made = |i: usize| (0..i % 4).map(move |n| (i, n));
    let expected: Vec<_> = [(9, 9)].into_iter().chain((0..5000).flat_map(made)).collect();
    for pool in pools() {
        let (mut list, mut queue) = (JobList::from(vec![(9, 9)]), JobQueue::from_iter([(9, 9)]));
        for batch in [3, 64, 5000] {
            let job = pool.job().with((list.appender(), queue.appender())).indices(5000);
            job.batch(batch).schedule_parallel(move |i, (list, queue)| {
                list.extend(made(i));
                made(i).for_each(|entry| queue.push(entry));
            });
            assert_eq!(list.get(), expected);
            assert_eq!(*queue.get(), expected);
            list.get_mut().truncate(1);
            pool.job().with(queue.write()).schedule(|queue| queue.truncate(1));
        }
    }
}

#[test]
fn job_05_maps_fill_as_if_by_one_thread() {
    let key = |i: usize| i * 37 % 101;
    for pool in pools() {
        let (mut last, mut all) = (JobMap::new(), JobMultiMap::new());
        let job = pool.job().with((last.appender(), all.appender())).indices(1010).batch(8);
        job.schedule_parallel(move |i, (last, all)| {
            last.insert(key(i), i);
            all.insert(key(i), i);
        });
        assert!(last.get().iter().map(|(k, v)| (*k, *v)).eq((0..101).map(|i| (key(i), i + 909))));
        assert_eq!((all.get().len(), all.get().iter().len()), (1010, 101));
        for (first, (&found, values)) in all.get().iter().enumerate() {
            assert_eq!(found, key(first));
            assert!(values.iter().copied().eq((first..1010).step_by(101)));
        }
    }
}

#[test]
fn a_multi_map_looks_up_removes_and_clears() {
    let entries = [("a", 1), ("b", 2), ("a", 3)].map(|(key, value)| (key.to_owned(), value));
    let mut map = JobMultiMap::from_iter(entries);
    assert_eq!(format!("{map:?}"), r#"JobMultiMap({"a": [1, 3], "b": [2]})"#);
    let map = map.get_mut();
    map.get_mut("a")[0] = 5;
    assert_eq!((map.get("a"), map.get("c")), (&[5, 3][..], &[][..]));
    assert_eq!((map.remove("a"), map.remove("a"), map.len()), (vec![5, 3], vec![], 1));
    map.clear();
    assert!(map.is_empty());
    map.insert("c".to_owned(), 7);
    assert_eq!((map.get("b"), map.get("c")), (&[][..], &[7][..]));
}

#[test]
fn a_float_sum_has_the_same_bits_on_any_number_of_threads() {
    let mut next = numbers(1);
    let values: JobArray<_> = (0..50_000).map(|_| next(1 << 20) as f32 / 977.0).collect();
    let by_batch: f32 = values.get().chunks(100).map(|batch| batch.iter().sum::<f32>()).sum();
    assert_ne!(by_batch, values.get().iter().sum::<f32>(), "the grouping must matter here");
    for pool in pools() {
        let mut sums = [JobCell::new(-1.0), JobCell::new(-1.0)];
        let [parallel, serial] =
            sums.each_mut().map(|sum| (values.each(), sum.reduce(0.0_f32, |a, b| a + b)));
        let job = || pool.job().indices(50_000).batch(100);
        job().with(parallel).schedule_parallel(|_, (value, sum)| *sum += value);
        job().with(serial).run(|_, (value, sum)| *sum += value);
        assert_eq!(sums.map(|sum| sum.get().to_bits()), [by_batch.to_bits(); 2]);
    }
}

#[test]
fn a_reduction_keeps_order_and_of_nothing_is_the_identity() {
    for (len, pool) in [0, 300].into_iter().flat_map(|len| pools().map(move |pool| (len, pool))) {
        let mut text = JobCell::new("old".to_owned());
        let job = pool.job().with(text.reduce(String::new(), |a, b| a + &b)).indices(len).batch(4);
        job.schedule_parallel(|i, text| *text += &i.to_string());
        assert_eq!(*text.get(), (0..len).map(|i| i.to_string()).collect::<String>());
    }
}

#[test]
fn sorting_is_stable_on_any_number_of_threads() {
    let mut next = numbers(2);
    for (len, keys) in [(0, 1), (100, 9), (8193, 1), (12_300, 50), (33_001, 1 << 20)] {
        let mut values: Vec<_> = (0..len).map(|i| (next(keys), i)).collect();
        if len == 12_300 {
            values.sort_by_key(|value| std::cmp::Reverse(value.0));
        }
        let mut expected = values.clone();
        expected.sort_by_key(|value| value.0);
        for pool in pools() {
            let mut list = JobList::from(values.clone());
            list.schedule_sort_by(&pool, |a, b| a.0.cmp(&b.0));
            assert!(list.get() == expected, "{len} elements on {} threads", pool.threads());
        }
    }
}

#[test]
fn a_panic_while_sorting_loses_no_element() {
    let mut values: Vec<_> = (0..10_000).rev().map(Box::new).collect();
    let sort = || {
        Pool::new(2).sort_by(&mut values, |a, b| {
            assert_eq!(**a / 5000, **b / 5000, "across runs");
            a.cmp(b)
        });
    };
    assert!(panic_of(sort).contains("across runs"));
    values.sort();
    assert!(values.into_iter().eq((0..10_000).map(Box::new)));
}

#[test]
fn job_12_scratch_stays_valid_while_later_frames_take_more() {
    let (pool, gate, scratch) = (Pool::new(2), Gate::default(), Scratch::new());
    let (held, in_job) = (scratch.array(100, 1), scratch.array(100, 2));
    let job = pool.job().after(gate.job(&pool)).with(in_job.read());
    let job = job.schedule(|values| assert_eq!(values, [2; 100]));
    drop(in_job);
    for frame in 3..9 {
        scratch.advance();
        assert_eq!(scratch.array(100, frame).get(), [frame; 100]);
        assert_eq!(held.get(), [1; 100]);
    }
    gate.open();
    job.complete();
}

#[test]
fn job_12_scratch_is_reused_empty_and_needs_no_freeing() {
    let (scratch, token) = (Scratch::new(), Arc::new(()));
    let fill = || {
        let mut list: JobList<_> = scratch.empty();
        assert!(list.get().is_empty());
        let room = list.get_mut().capacity();
        list.get_mut().resize(1000, token.clone());
        room
    };
    assert_eq!(fill(), 0);
    scratch.advance();
    assert!(fill() >= 1000);
    (0..3).for_each(|_| scratch.advance());
    assert_eq!((Arc::strong_count(&token), fill()), (1, 0));
}
