//! Resources and singletons as the arguments of jobs.

use dotwork_describe::Describe;
use dotwork_ecs::*;

use crate::support::*;

#[derive(Describe, Clone, Debug, Default, PartialEq)]
struct Total(usize);
#[derive(Component, Clone, Debug, Default, PartialEq)]
struct Tally(usize);

/// The sum of `A` over a crowd.
fn sum(count: usize) -> usize {
    (0..count).sum()
}

fn add_up(mut all: Query<&A>, total: ResMut<Total>) {
    all.job().with(&mut total.for_jobs()).schedule(|a, total| total.0 += a.0);
}

fn hand_out(mut all: Query<&mut B>, total: Res<Total>) {
    all.job().with(&total).schedule_parallel(|b, total| b.0 = total.0);
}

#[test]
fn job_13_jobs_that_take_a_resource_run_in_the_order_of_their_systems() -> Result {
    for (mut world, entities) in crowds() {
        world.insert_resource(Total(0));
        world.add_system(add_up)?;
        world.add_system(hand_out)?;
        // This must wait for the job of `hand_out`, which is being held back to be fused.
        world.add_system(|mut total: ResMut<Total>| total.0 = 1)?;
        world.update(0.1);
        world.update(0.1);
        assert_eq!(values::<B>(&mut world), vec![B(1 + sum(entities.len())); entities.len()]);
    }
    Ok(())
}

#[test]
fn job_13_jobs_that_take_a_singleton_run_in_the_order_of_their_systems() -> Result {
    fn add_up(mut all: Query<&A>, tally: Single<&mut Tally>) {
        all.job().with(&mut tally.for_jobs()).schedule(|a, tally| tally.0 += a.0);
    }
    fn hand_out(mut all: Query<&mut B>, tally: Single<&Tally>) {
        all.job().with(&tally).schedule_parallel(|b, tally| b.0 = tally.0);
    }
    fn reset(mut tallies: Query<&mut Tally>) {
        tallies.schedule_parallel(|tally| tally.0 = 1);
    }
    for (mut world, entities) in crowds() {
        world.spawn_singleton(Tally(0))?;
        world.add_systems_in(groups::Simulation, (add_up, hand_out, reset))?;
        world.update(0.1);
        world.update(0.1);
        assert_eq!(values::<B>(&mut world), vec![B(1 + sum(entities.len())); entities.len()]);
    }
    Ok(())
}

#[test]
fn job_13_one_system_can_chain_jobs_of_each_kind_through_a_resource() -> Result {
    fn chain(mut all: Query<(&A, &mut B)>, jobs: Jobs, total: ResMut<Total>) {
        let mut total = total.for_jobs();
        all.job().with(&mut total).schedule(|(a, _), total| total.0 += a.0);
        all.job().with(&total).schedule_parallel(|(_, b), total| b.0 = total.0);
        jobs.with(&mut total).schedule(|total| total.0 *= 2);
        jobs.pool().job().with(&mut total).indices(3).schedule(|at, total| total.0 += at);
    }
    for (mut world, entities) in crowds() {
        world.insert_resource(Total(0));
        world.run(chain)?;
        let sum = sum(entities.len());
        assert_eq!(values::<B>(&mut world), vec![B(sum); entities.len()]);
        assert_eq!(world.resource(), Ok(&Total(2 * sum + 3)));
    }
    Ok(())
}

#[test]
fn job_13_readers_of_a_resource_do_not_wait_for_each_other() -> Result {
    let (mut world, _) = crowd(2, MANY);
    world.insert_resource(Total(4));
    let gate = Gate::default();
    let of_job = gate.clone();
    world.add_system(move |jobs: Jobs, total: Res<Total>| {
        let gate = of_job.clone();
        jobs.with(&total).schedule(move |_| gate.pass());
    })?;
    world.add_system(move |_: Res<Total>| gate.open())?;
    world.update(0.1);
    Ok(())
}

/// A world in which a job has yet to finish raising `Total` from 0 to `MANY`, with a snapshot of it
/// from before that job.
fn with_unfinished_writer() -> Result<(World, Snapshot)> {
    let (mut world, _) = crowd(2, MANY);
    world.insert_resource(Total(0));
    let gate = Gate::default();
    let of_job = gate.clone();
    let count = move |jobs: Jobs, total: ResMut<Total>| {
        let gate = of_job.clone();
        jobs.with(&mut total.for_jobs()).schedule(move |total| {
            gate.pass();
            for _ in 0..MANY / 100 {
                std::thread::yield_now();
                total.0 += 100;
            }
        });
    };
    let system = world.add_system(count.manual())?;
    let before = world.snapshot()?;
    world.update_system(system)?;
    gate.open();
    Ok((world, before))
}

#[test]
fn job_14_each_use_of_a_resource_waits_for_the_job_that_writes_it() -> Result {
    let uses: [fn(&mut World) -> Result<usize>; 5] = [
        |world| Ok(world.resource::<Total>()?.0),
        |world| Ok(world.resource_mut::<Total>()?.0),
        |world| Ok(world.remove_resource::<Total>()?.0),
        |world| Ok(world.with_resource(|_, total: &mut Total| total.0)?),
        |world| {
            let mut seen = 0;
            world.run(|total: Res<Total>| seen = total.0).map(|()| seen)
        },
    ];
    for read in uses {
        assert_eq!(read(&mut with_unfinished_writer()?.0)?, MANY);
    }
    Ok(())
}

#[test]
fn job_14_a_snapshot_a_restore_and_the_hash_wait_for_the_job_that_writes_a_resource() -> Result {
    let (mut world, before) = with_unfinished_writer()?;
    let after = world.snapshot()?;
    world.restore(&before)?;
    world.restore(&after)?;
    assert_eq!(world.resource(), Ok(&Total(MANY)));
    assert_eq!(with_unfinished_writer()?.0.state_hash()?, world.state_hash()?);

    let (mut world, before) = with_unfinished_writer()?;
    world.restore(&before)?;
    world.complete_jobs();
    assert_eq!(world.resource(), Ok(&Total(0)));
    Ok(())
}

#[test]
fn job_14_a_resource_stays_as_it_is_until_the_jobs_that_read_it_have_ended() -> Result {
    let changes: [fn(&mut World, &Snapshot) -> Result; 5] = [
        |world, _| Ok(world.resource_mut::<Total>().map(|total| total.0 = 0)?),
        |world, _| Ok(world.remove_resource::<Total>().map(drop)?),
        |world, _| {
            world.insert_resource(Total(0));
            Ok(())
        },
        |world, _| Ok(world.with_resource(|_, total: &mut Total| total.0 = 0)?),
        |world, before| Ok(world.restore(before)?),
    ];
    for change in changes {
        let ((mut world, _), log) = (crowd(2, MANY), Log::default());
        let seen = log.clone();
        let read = world.add_system(move |mut all: Query<&A>, total: Res<Total>| {
            let seen = seen.clone();
            all.job().with(&total).schedule_parallel(move |a, total| {
                if a.0 == MANY - 1 {
                    std::thread::yield_now();
                    seen.push(total.0);
                }
            });
        })?;
        world.insert_resource(Total(0));
        let before = world.snapshot()?;
        world.insert_resource(Total(7));
        world.update_system(read)?;
        change(&mut world, &before)?;
        assert_eq!(log.take(), "7");
    }
    Ok(())
}

#[test]
fn job_13_a_singleton_whose_reference_was_replaced_is_refused() -> Result {
    let (mut world, _) = crowd(2, MANY);
    world.spawn_singleton(Tally(0))?;
    let message = panic_of(|| {
        world.run(|jobs: Jobs, mut tally: Single<&Tally>| {
            *tally = &Tally(1);
            jobs.with(&tally).schedule(|_| {});
        })
    });
    assert_mentions(message, &["`Single` whose reference was replaced"]);
    Ok(())
}

#[test]
fn job_13_the_panic_of_a_job_leaves_its_resource_usable() -> Result {
    let (mut world, _) = crowd(2, MANY);
    world.insert_resource(Total(0));
    assert!(panics(|| {
        world.run(|jobs: Jobs, total: ResMut<Total>| {
            jobs.with(&mut total.for_jobs()).schedule(|_| blow_up());
        })
    }));
    world.run(add_up)?;
    assert_eq!(world.resource(), Ok(&Total(sum(MANY))));
    Ok(())
}
