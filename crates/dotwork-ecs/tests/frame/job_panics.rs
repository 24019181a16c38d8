//! A panic in each chunk of a job, and panics that come in pairs.

use std::panic;
use std::sync::Arc;

use dotwork_ecs::*;
use dotwork_jobs::JobCell;

use crate::support::*;

#[test]
fn sys_11_a_panic_in_any_chunk_of_any_fused_job_harms_no_other_job() -> Result {
    for (threads, is_fused) in [(1, true), (1, false), (3, true), (3, false)] {
        let (mut world, _) = crowd(threads, MANY);
        world.set_fusion(is_fused);
        let edges = (0..MANY).step_by(CHUNK_ROWS).chain([CHUNK_ROWS - 1, MANY - 1]);
        for (row, culprit) in edges.flat_map(|row| [0, 1, 2].map(|culprit| (row, culprit))) {
            let captured = Arc::new(());
            world.query::<&mut B>().for_each(|b| b.0 = 0);
            let system = |mut all: Query<(&A, &mut B)>, mut commands: Commands| {
                for job in 0..3 {
                    let (captured, launch) = (captured.clone(), all.job().with(commands.writer()));
                    launch.schedule_parallel(move |(a, b), commands| {
                        let _owned = &captured;
                        if job != culprit {
                            b.0 += 1;
                        } else if a.0 == row {
                            commands.spawn(Tag);
                            blow_up();
                        }
                    });
                }
            };
            assert_mentions(panic_of(|| world.run(system)), &["boom"]);
            world.check_invariants();
            assert!(world.query::<&B>().iter().all(|b| b.0 == 2));
            assert_eq!(world.query::<&Tag>().count(), 1);
            world.despawn_all(world.select::<With<Tag>>())?;
            assert_eq!(Arc::strong_count(&captured), 1);
        }
    }
    Ok(())
}

/// The payload of a panic, which panics again when it is dropped.
struct Shrapnel;

impl Drop for Shrapnel {
    fn drop(&mut self) {
        blow_up();
    }
}

#[test]
fn sys_11_a_panic_that_cannot_be_dropped_does_not_abort() {
    fn throw() {
        panic::resume_unwind(Box::new(Shrapnel))
    }
    for (mut world, _) in crowds() {
        assert_mentions(panic_of(|| world.run(throw)), &["`throw`"]);
        let in_job = |mut all: Query<&A>| _ = all.job().label("dig").schedule(|_| throw());
        assert_mentions(panic_of(|| world.run(in_job)), &["`dig`"]);
        world.update(0.01);
    }
}

#[test]
fn sys_11_a_job_and_its_reduction_may_both_panic() {
    for (mut world, _) in crowds() {
        let mut sum = JobCell::new(0);
        assert!(panics(|| {
            let mut all = world.query::<&A>();
            let job = all.job().with(sum.reduce(0, |_, _| blow_up()));
            job.run(|a, _| assert!(a.0 != 99, "boom"));
        }));
        world.check_invariants();
    }
}

#[test]
fn sys_11_a_panic_in_any_system_of_a_frame_loses_no_earlier_job_or_command() -> Result {
    const SYSTEMS: usize = 4;
    #[derive(Component)]
    struct Parcel(Arc<()>);

    for (threads, culprit) in THREADS.into_iter().flat_map(|n| (0..SYSTEMS).map(move |at| (n, at)))
    {
        let ((mut world, _), parcels) = (crowd(threads, MANY), Arc::new(()));
        let system = |at: usize| {
            let parcel = Arc::downgrade(&parcels);
            move |time: Time, mut all: Query<&mut B>, mut commands: Commands| {
                all.schedule_parallel(|b| b.0 += 1);
                commands.spawn(Parcel(parcel.upgrade().unwrap()));
                if (time.tick(), at) == (1, culprit) {
                    blow_up();
                }
            }
        };
        for at in 0..SYSTEMS {
            world.add_system(system(at))?;
        }
        assert_mentions(panic_of(|| world.update(0.01)), &["boom"]);
        world.check_invariants();
        world.update(0.01);
        let runs = culprit + 1 + SYSTEMS;
        assert!(world.query::<&B>().iter().all(|b| b.0 == runs));
        assert_eq!(
            (world.query::<&Parcel>().count(), Arc::strong_count(&parcels)),
            (runs, runs + 1)
        );
        drop(world);
        assert_eq!(Arc::strong_count(&parcels), 1);
    }
    Ok(())
}
