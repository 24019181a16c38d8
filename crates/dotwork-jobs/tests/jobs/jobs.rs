use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Barrier};
use std::thread;

use dotwork_jobs::parts::{EachMutView, EachView, WriteView};
use dotwork_jobs::{IndexJob, Job, JobArray, JobCell, JobHandle, JobList, Pool};
use dotwork_math::{Simd, SimdLevel, simd};

use crate::support::{Gate, numbers, panic_of, pools};

#[test]
fn job_01_a_job_follows_every_handle_that_it_is_given() {
    let (pool, first, second) = (Pool::new(4), Gate::default(), Gate::default());
    let earlier = [first.job(&pool), second.job(&pool)];
    let seen = earlier.clone();
    let job = pool.job().after(&earlier[0]).after(&earlier[1]).indices(1);
    let job = job.schedule(move |_, ()| assert!(seen.iter().all(JobHandle::is_complete)));
    second.open();
    earlier[1].complete();
    assert!(!job.is_complete());
    first.open();
    job.complete();
}

#[test]
fn job_03_each_index_runs_once_in_every_way() {
    for pool in pools() {
        for (len, batch) in [(0, 1), (1, 1), (63, 64), (65, 64), (1000, 7), (9, usize::MAX)] {
            let (mut visits, mut order) = (JobArray::filled(len + 1, 0), JobList::new());
            let job = || pool.job().indices(len).batch(batch);
            job().with(visits.each_mut()).schedule_parallel(|i, visits| *visits += i + 1);
            job().with((visits.each_mut(), order.write())).schedule(|i, (visits, order)| {
                *visits += i + 1;
                order.push(i);
            });
            job().with(visits.each_mut()).run(|i, visits| *visits += i + 1);
            let expected: Vec<_> = (0..len).map(|i| 3 * (i + 1)).chain([0]).collect();
            assert_eq!(visits.get(), expected);
            assert!(order.get().iter().copied().eq(0..len));
        }
    }
}

#[test]
fn job_03_a_parallel_job_uses_more_than_one_thread() {
    let both = Barrier::new(2);
    let pool = Pool::new(2);
    pool.job().indices(2).batch(1).schedule_parallel(move |_, ()| _ = both.wait()).complete();
}

#[test]
fn job_03_run_waits_then_stays_on_the_caller_and_returns() {
    for pool in pools() {
        let mut cell = JobCell::new(20);
        pool.job().with(cell.write()).schedule(|value| *value += 1);
        let result = pool.job().with(cell.read()).run(|value| (value * 2, thread::current().id()));
        assert_eq!(result, (42, thread::current().id()));
    }
}

#[test]
fn a_small_job_runs_at_once_only_if_nothing_blocks_it() {
    let (pool, gate) = (Pool::new(2), Gate::default());
    let mut threads = JobArray::filled(64, None);
    let mut note = |after: JobHandle| {
        let job = pool.job().after(after).with(threads.each_mut()).all_indices();
        job.schedule_parallel(|_, seen| *seen = Some(thread::current().id()))
    };
    let blocker = gate.job(&pool);
    assert!(note(JobHandle::default()).is_complete());
    assert!(!note(blocker).is_complete());
    gate.open();
    assert!(threads.get().iter().all(Option::is_some));
}

#[test]
fn job_04_readers_overlap() {
    let (pool, array) = (Pool::new(3), JobArray::filled(1, 5));
    let all = Arc::new(Barrier::new(3));
    for all in [all.clone(), all.clone()] {
        pool.job().with(array.read()).schedule(move |_| _ = all.wait());
    }
    assert_eq!(array.get(), [5]);
    all.wait();
}

#[test]
fn job_04_a_writer_follows_readers_with_no_handle() {
    let (pool, gate) = (Pool::new(4), Gate::default());
    let (mut source, mut copy) = (JobCell::new(1), JobCell::new(0));
    let reader = pool.job().after(gate.job(&pool)).with((source.read(), copy.write()));
    reader.schedule(|(source, copy)| *copy = *source);
    let writer = pool.job().with(source.write()).schedule(|source| *source = 2);
    assert!(!writer.is_complete() && !source.is_ready());
    gate.open();
    assert_eq!((*source.get(), *copy.get()), (2, 1));
}

#[test]
fn job_04_random_jobs_give_the_serial_result() {
    let step = |to: &mut u64, from: u64| *to = to.wrapping_mul(31).wrapping_add(from);
    for (seed, pool) in (0..8).flat_map(|seed| pools().map(move |pool| (seed, pool))) {
        let mut next = numbers(seed);
        let mut model: Vec<Vec<u64>> = (0..4).map(|a| (a..a + 300).collect()).collect();
        let mut arrays: Vec<_> = model.iter().cloned().map(JobArray::from).collect();
        for _ in 0..150 {
            let (from, shift) = (next(4), next(300));
            let to = (from + 1 + next(3)) % 4;
            let [source, target] = arrays.get_disjoint_mut([from, to]).unwrap();
            let code = move |i: usize, (source, target): (&[u64], &mut u64)| {
                step(target, source[(i + shift) % 300]);
            };
            let job = pool.job().with((source.read(), target.each_mut())).all_indices();
            match next(8) {
                0 => job.run(code),
                1 => drop(job.schedule(code)),
                _ => drop(job.batch(1 + next(400)).schedule_parallel(code)),
            }
            let [source, target] = model.get_disjoint_mut([from, to]).unwrap();
            target.iter_mut().enumerate().for_each(|(i, target)| code(i, (source, target)));
            match next(20) {
                0 => assert_eq!(arrays[to].get(), model[to]),
                1 => (arrays[from].get_mut()[shift], model[from][shift]) = (7, 7),
                _ => {}
            }
        }
        assert!(arrays.iter().map(JobArray::get).eq(&model));
    }
}

#[test]
fn job_05_indices_past_an_array_are_refused_before_any_call() {
    for pool in pools() {
        let (long, mut short) = (JobArray::filled(200, 1), JobArray::filled(100, 0));
        let job = pool.job().label("copy").with((long.each(), short.each_mut())).all_indices();
        let job = job.schedule_parallel(|_, (from, to)| *to = *from);
        let message = panic_of(|| job.complete());
        let start = "job `copy` panicked: a job over 200 indices took `each_mut()` of a \
                     `JobArray<i32>` with only 100 elements";
        assert!(message.starts_with(start), "{message}");
        assert_eq!(short.get(), [0; 100]);
        let past_end = || pool.job().with(long.each()).indices(201).run(|_, _| {});
        assert!(panic_of(past_end).contains("201 indices took `each()`"));
    }
}

#[test]
fn a_batch_of_nothing_is_refused() {
    let pool = Pool::new(1);
    assert!(panic_of(|| pool.job().indices(1).batch(0)).contains("0 indices"));
    assert!(panic_of(|| pool.for_each_mut(&mut [1], 0, |_, _| {})).contains("0 indices"));
}

#[test]
fn job_11_a_length_can_come_from_a_list_that_is_not_filled_yet() {
    let (pool, gate, mut list) = (Pool::new(3), Gate::default(), JobList::new());
    pool.job().after(gate.job(&pool)).with(list.write()).schedule(|list| list.extend(0..500));
    pool.job().with(list.each_mut()).all_indices().schedule_parallel(|i, value| *value += i);
    gate.open();
    assert!(list.get().iter().copied().eq((0..500).map(|i| 2 * i)));
}

#[test]
fn job_11_a_dropped_container_lasts_until_its_jobs_end() {
    let (pool, gate, token) = (Pool::new(3), Gate::default(), Arc::new(AtomicUsize::new(0)));
    let array = JobArray::filled(300, token.clone());
    let job = pool.job().after(gate.job(&pool)).with(array.each()).all_indices();
    let job = job.schedule_parallel(|_, token| _ = token.fetch_add(1, Relaxed));
    drop(array);
    assert_eq!(Arc::strong_count(&token), 301);
    gate.open();
    job.complete();
    assert_eq!((token.load(Relaxed), Arc::strong_count(&token)), (300, 1));
}

#[test]
fn a_panic_reaches_whoever_uses_the_container_next() {
    for pool in pools() {
        for len in [1, 1000] {
            let (mut list, mut count) = (JobList::new(), JobCell::new(0));
            let job = pool.job().label("fill").with(list.appender()).indices(len);
            job.schedule_parallel(move |i, list| {
                list.push(i.to_string());
                assert!(i != len / 2, "no room");
            });
            pool.job().with((list.read(), count.write())).schedule(|(_, count)| *count = 1);
            assert_eq!(panic_of(|| *count.get()), "job `fill` panicked: no room");
            assert_eq!(*count.get(), 1);
            list.get_mut().clear();
            pool.job().with(list.appender()).schedule(|list| list.push("again".to_owned()));
            assert_eq!(list.get(), ["again"]);
        }
    }
}

#[derive(Clone, Copy)]
struct Integrate {
    dt: f32,
}

#[simd]
impl IndexJob<(EachView<'_, JobArray<f32>>, EachMutView<'_, JobArray<f32>>)> for Integrate {
    fn execute(&self, _: usize, (speed, place): (&f32, &mut f32)) {
        *place += speed * self.dt;
    }
}

struct Divide(u32);

impl Job<WriteView<'_, JobCell<u32>>> for Divide {
    fn execute(self, value: &mut u32) {
        *value /= self.0;
    }
}

#[test]
fn a_struct_is_a_reusable_job_at_every_simd_level() {
    let speeds: JobArray<_> = (0..1001).map(|i| i as f32 / 7.0).collect();
    let expected: Vec<_> = speeds.get().iter().map(|v| v * 0.1 + v * 0.1 + v * 0.1).collect();
    for simd in SimdLevel::all().filter_map(|level| Simd::exactly(level).ok()) {
        let (pool, step) = (Pool::new(2).with_simd(simd), Integrate { dt: 0.1 });
        assert_eq!(pool.simd(), simd);
        let mut places = JobArray::filled(1001, 0.0);
        let job = || pool.job().indices(1001);
        job().with((speeds.each(), places.each_mut())).using(step).schedule_parallel();
        job().with((speeds.each(), places.each_mut())).using(step).schedule();
        job().with((speeds.each(), places.each_mut())).using(step).run();
        assert_eq!(places.get(), expected);
    }
}

#[test]
fn a_struct_is_labelled_with_its_type() {
    let (pool, mut cell) = (Pool::new(2), JobCell::new(12));
    pool.job().with(cell.write()).using(Divide(2)).schedule();
    pool.job().with(cell.write()).using(Divide(3)).run();
    assert_eq!(*cell.get(), 2);
    let job = pool.job().with(cell.write()).using(Divide(0)).schedule();
    assert!(panic_of(|| job.complete()).contains("Divide` panicked: attempt to divide by zero"));
}
