//! What jobs and the main thread wait for, and what they do not.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dotwork_ecs::*;
use dotwork_jobs::{JobCell, JobHandle};

use crate::support::*;

#[test]
fn job_01_a_query_job_follows_the_handles_that_it_is_given() {
    for count in SIZES {
        let ((mut world, _), gate, log) = (crowd(3, count), Gate::default(), Log::default());
        let (held, first, second) = (gate.clone(), log.clone(), log.clone());
        let earlier = world.pool().job().schedule(move |()| {
            held.pass();
            first.push("earlier");
        });
        let mut all = world.query::<&A>();
        let job = all.job().after(JobHandle::default()).after(&earlier);
        let handle = job
            .schedule(move |a| {
                if a.0 == 0 {
                    second.push("later")
                }
            })
            .handle();
        assert!(!handle.is_complete());
        gate.open();
        handle.complete();
        handle.complete();
        assert_eq!(log.take(), "earlier later");
    }
}

#[test]
fn job_03_each_entity_is_visited_once_however_the_job_runs() {
    for (mut world, entities) in crowds().chain([crowd(2, 0)]) {
        let mut all = world.query::<(&A, &mut B)>();
        all.for_each(|(_, b)| b.0 += 1);
        all.schedule_parallel(|(_, b)| b.0 += 10);
        let mut next = 0;
        all.schedule(move |(a, b)| {
            b.0 += if a.0 == next { 100 } else { 0 };
            next += 1;
        });
        let chunks = all.job().chunks();
        chunks.schedule_parallel(|chunk| chunk.columns.1.iter_mut().for_each(|b| b.0 += 1000));
        assert_eq!(values::<B>(&mut world), vec![B(1111); entities.len()]);
    }
}

#[test]
fn job_04_readers_overlap() {
    let ((mut world, _), gate) = (crowd(2, MANY), Gate::default());
    let (waits, opens) = (gate.clone(), gate);
    let mut all = world.query::<&A>();
    all.schedule(move |_| waits.pass());
    all.schedule(move |_| opens.open()).complete();
    world.complete_jobs();
}

#[test]
fn job_05_a_serial_job_writes_through_a_lookup() -> Result {
    for (mut world, entities) in crowds() {
        let total = entities[0];
        world.run(move |mut all: Query<&A>, mut sums: Lookup<&mut B>| {
            let job = all.job().with(sums.write());
            job.schedule(move |a, mut sums| sums.get_mut(total).unwrap().0 += a.0);
        })?;
        assert_eq!(world.get::<B>(total)?.0, (0..entities.len()).sum());
    }
    Ok(())
}

#[test]
fn job_06_readers_follow_the_writer_and_the_next_writer_follows_them() -> Result {
    fn write(mut all: Query<&mut A>) {
        all.schedule_parallel(|a| a.0 += 1);
    }
    for (mut world, entities) in crowds() {
        let last = entities[entities.len() - 1];
        world.add_system(write)?;
        world.add_system(|mut all: Query<(&A, &mut B)>| _ = all.schedule(|(a, b)| b.0 = a.0))?;
        world.add_system(move |mut all: Query<&mut C>, a: Lookup<&A>| {
            all.job().with(a.read()).schedule_parallel(move |c, a| c.0 = a.get(last).unwrap().0);
        })?;
        world.add_system(write)?;
        world.update(0.01);
        for (at, (a, b, c)) in world.query::<(&A, &B, &C)>().iter().enumerate() {
            assert_eq!((a.0, b.0, c.0), (at + 2, at + 1, entities.len()));
        }
    }
    Ok(())
}

#[test]
fn job_07_jobs_outlive_an_update_but_not_the_next_one_or_their_system() -> Result {
    for by_index in [false, true] {
        let ((mut world, _), gate) = (crowd(2, MANY), Gate::default());
        let (done, log) = (Arc::new(AtomicUsize::new(0)), Log::default());
        let (held, count, seen) = (gate.clone(), done.clone(), log.clone());
        let system = world.add_system(move |mut all: Query<&A>, jobs: Jobs| {
            seen.push(count.load(Relaxed) / MANY);
            let (held, count) = (held.clone(), count.clone());
            let step = move || {
                held.pass();
                count.fetch_add(1, Relaxed);
            };
            match by_index {
                true => _ = jobs.with(()).indices(MANY).schedule_parallel(move |_, ()| step()),
                false => _ = all.schedule_parallel(move |_| step()),
            }
        })?;
        world.update_system(system)?;
        assert_eq!(done.load(Relaxed), 0);
        gate.open();
        world.update_system(system)?;
        world.remove_system(system)?;
        assert_eq!((log.take(), done.load(Relaxed)), ("0 1".into(), 2 * MANY));
    }
    Ok(())
}

#[test]
fn job_08_the_main_thread_waits_for_writers_and_to_write_for_readers() -> Result {
    let (mut world, entities) = crowd(2, MANY);
    let last = entities[MANY - 1];
    world.query::<&mut A>().schedule_parallel(|a| a.0 += 1);
    assert_eq!(world.get::<A>(last)?.0, MANY);
    world.query::<(&A, &mut B)>().schedule_parallel(|(a, b)| b.0 = a.0);
    world.set(last, A(0))?;
    assert_eq!(world.get::<B>(last)?.0, MANY);
    world.query::<&mut C>().schedule_parallel(|c| c.0 = 1);
    let new = world.spawn((A(0), B(0), C(0), Lit));
    assert_eq!((world.get::<C>(last)?.0, world.get::<C>(new)?.0), (1, 0));
    Ok(())
}

#[test]
fn job_08_unrelated_jobs_keep_running() -> Result {
    let ((mut world, entities), gate) = (crowd(2, MANY), Gate::default());
    let held = gate.clone();
    let handle = world.query::<(&A, &mut B)>().schedule(move |_| held.pass()).handle();
    assert_eq!(world.get::<A>(entities[5])?.0, 5);
    world.query::<(&A, &mut C)>().schedule_parallel(|(a, c)| c.0 = a.0);
    assert_eq!(world.get::<C>(entities[5])?.0, 5);
    world.set_enabled::<Lit>(entities[5], false)?;
    assert!(!handle.is_complete());
    gate.open();
    Ok(())
}

#[test]
fn job_09_a_query_follows_the_writers_of_the_bits_that_it_tests() {
    fn after_dimming<F: Filter>() -> usize {
        let (mut world, _) = crowd(2, MANY);
        let mut lamps = world.query::<(&A, EnabledMut<Lit>)>();
        lamps.schedule_parallel(|(a, mut lit)| lit.set(a.0 < 10));
        world.query_filtered::<&mut B, F>().schedule(|b| b.0 = 1).complete();
        values::<B>(&mut world).iter().map(|b| b.0).sum()
    }
    assert_eq!(after_dimming::<With<Lit>>(), 10);
    assert_eq!(after_dimming::<AnyOf<(Lit, Tag)>>(), 10);
    assert_eq!(after_dimming::<Without<Lit>>(), MANY - 10);
    assert_eq!(after_dimming::<WithDisabled<Lit>>(), MANY - 10);
}

#[test]
fn job_09_a_query_follows_the_writers_of_the_versions_that_it_tests() -> Result {
    let ((mut world, _), log) = (crowd(2, MANY), Log::default());
    world.add_system(|mut all: Query<Mut<A>>| {
        all.schedule_parallel(|mut a| {
            if a.0 == 0 {
                *a = A(0)
            }
        });
    })?;
    let seen = log.clone();
    world.add_system(move |changed: Query<(), Changed<A>>| seen.push(changed.count()))?;
    world.update(0.01);
    world.update(0.01);
    assert_eq!(log.take(), format!("{MANY} {CHUNK_ROWS}"));
    Ok(())
}

#[test]
fn an_index_job_is_ordered_among_held_jobs_by_its_lookups() -> Result {
    for (mut world, entities) in crowds() {
        let last = entities[entities.len() - 1];
        world.add_system(|mut all: Query<&mut B>| _ = all.schedule_parallel(|b| b.0 = 3))?;
        world.add_system(move |jobs: Jobs, mut b: Lookup<&mut B>| {
            jobs.with(b.write()).schedule(move |mut b| b.get_mut(last).unwrap().0 *= 5);
        })?;
        world.add_system(|mut all: Query<&mut B>| _ = all.schedule_parallel(|b| b.0 += 1))?;
        world.update(0.01);
        assert_eq!(world.get::<B>(last)?.0, 16);
    }
    Ok(())
}

#[test]
fn a_job_whose_lookup_sees_its_own_switches_runs_in_order() -> Result {
    // Each lamp copies the one before it, so only a run in order takes the dark to the end.
    fn spread(mut lamps: Query<(&Link, EnabledMut<Lit>)>, others: Lookup<&Lit>) {
        lamps.job().with(others.read()).schedule_parallel(|(link, mut lit), others| {
            lit.set(others.is_enabled(link.0).unwrap());
        });
    }
    for threads in THREADS {
        let mut world = world_on(threads);
        let mut previous = world.spawn(Lit);
        world.set_enabled::<Lit>(previous, false)?;
        (0..20 * MANY).for_each(|_| previous = world.spawn((Lit, Link(previous))));
        world.run(spread)?;
        assert_eq!(world.query::<&Lit>().count(), 0);
    }
    Ok(())
}

#[test]
fn a_job_scheduled_inside_a_loop_over_its_bits_acts_at_once_at_any_size() -> Result {
    for (mut world, _) in crowds() {
        world.run(|lit: Query<Enabled<Lit>>, mut switches: Query<EnabledMut<Lit>>| {
            let mut bits = lit.iter();
            assert!(bits.next().unwrap().get());
            switches.schedule_parallel(|mut lit| lit.set(false));
            assert!(bits.all(|bit| !bit.get()));
        })?;
    }
    Ok(())
}

#[test]
fn an_index_job_scheduled_inside_a_loop_over_its_bits_acts_at_once() -> Result {
    for (mut world, entities) in crowds() {
        world.run(|lit: Query<Enabled<Lit>>, mut switches: Lookup<&mut Lit>, jobs: Jobs| {
            let (mut bits, second) = (lit.iter(), entities[1]);
            assert!(bits.next().unwrap().get());
            let job = jobs.with(switches.write());
            job.schedule(move |mut switches| switches.set_enabled(second, false).unwrap());
            assert!(!bits.next().unwrap().get());
        })?;
    }
    Ok(())
}

#[test]
fn a_world_can_be_swapped_sent_or_dropped_while_its_jobs_wait() {
    let ((mut world, _), mut other, mut sum) = (crowd(2, MANY), world_on(1), JobCell::new(0));
    world.query::<&mut B>().schedule_parallel(|b| b.0 = 2);
    std::mem::swap(&mut world, &mut other);
    let add = move || {
        let mut all = other.query::<&B>();
        all.job().with(sum.reduce(0, |a, b| a + b)).schedule_parallel(|b, sum| *sum += b.0);
        drop(other);
        *sum.get()
    };
    assert_eq!(std::thread::spawn(add).join().unwrap(), 2 * MANY);
}
