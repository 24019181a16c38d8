//! Systems and jobs that fail.

use std::hash::{Hash, Hasher};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dotwork_ecs::*;

use crate::support::*;

#[test]
fn sys_11_an_error_is_reported_and_stops_nothing() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.add_system((|| Err(Failure::new("no fuel"))).named("engine"))?;
    world.add_system(log.system("next"))?;
    world.update(0.01);
    world.update(0.01);
    assert_eq!(log.take(), "next next");
    assert_eq!(reports(&mut world), ["the system `engine` failed: no fuel"; 2]);
    Ok(())
}

#[test]
fn sys_11_a_panic_names_its_system_and_the_next_frame_runs() -> Result {
    fn brittle(mut runs: Local<u32>) {
        *runs += 1;
        assert!(*runs > 1, "boom");
    }
    let (mut world, log) = (world_on(1), Log::default());
    world.add_system(brittle.in_group(groups::FixedStep))?;
    world.add_system(log.system("next"))?;
    assert_eq!(panic_of(|| world.update(0.25)), "the system `brittle` panicked: boom");
    assert_eq!(world.time().elapsed(), 0.25);
    world.update(0.01);
    assert_eq!(log.take(), "next");
    Ok(())
}

fn explode_at(index: usize) {
    assert!(index != 70, "boom");
}

/// Checks that the panic of the job of `culprit` has its name, and not that of a system that waits.
fn check_blame(culprit: fn(Query<&mut A>, Jobs, Commands), words: &[&str]) {
    for (mut world, entities) in crowds() {
        let system = move |all: Query<&mut A>, jobs: Jobs, commands: Commands| {
            culprit(all, jobs, commands);
        };
        let culprit = world.add_system(system.named("culprit")).unwrap();
        let fused = |mut all: Query<(&A, &mut B)>| _ = all.schedule_parallel(|(a, b)| b.0 = a.0);
        world.add_system(fused.named("bystander")).unwrap();
        world.add_system((|world: &mut World| _ = world.spawn(())).named("bystander")).unwrap();

        let message = panic_of(|| world.update(0.01));
        assert_mentions(&message, &[&["`culprit`", "boom"], words].concat());
        assert!(!message.contains("bystander"), "{message}");

        world.remove_system(culprit).unwrap();
        world.update(0.01);
        world.check_invariants();
        assert_eq!(world.get::<B>(entities[99]), Ok(&B(99)));
    }
}

#[test]
fn sys_11_a_panicking_entity_job_names_its_system() {
    check_blame(|mut all, _, _| _ = all.schedule_parallel(|a| explode_at(a.0)), &[]);
    check_blame(|mut all, _, _| all.for_each(|a| explode_at(a.0)), &[]);
    check_blame(
        |mut all, _, _| _ = all.job().label("dig").schedule(|a| explode_at(a.0)),
        &["`dig`"],
    );
}

#[test]
fn sys_11_a_panicking_chunk_job_names_its_system() {
    fn explode(chunk: QueryChunk<&mut A>) {
        chunk.columns.iter().for_each(|a| explode_at(a.0));
    }
    check_blame(|mut all, _, _| _ = all.job().chunks().schedule_parallel(explode), &[]);
    check_blame(|mut all, _, _| _ = all.job().chunks().label("dig").schedule(explode), &["`dig`"]);
}

#[test]
fn sys_11_a_panicking_index_job_names_its_system() {
    check_blame(|_, jobs, _| _ = jobs.with(()).schedule(|()| explode_at(70)), &[]);
    check_blame(
        |all, jobs, mut commands| {
            let job = jobs.with(commands.writer()).label("dig").indices(all.count());
            job.schedule_parallel(|index, _| explode_at(index));
        },
        &["`dig`"],
    );
}

#[test]
fn a_panicking_job_loses_no_commands_of_other_systems() -> Result {
    let (mut world, _) = crowd(2, MANY);
    let early = world.add_system(|mut commands: Commands| _ = commands.spawn(Tag))?;
    let culprit = world.add_system(|mut all: Query<&A>, mut commands: Commands| {
        all.job().with(commands.writer()).schedule_parallel(|a, _| explode_at(a.0));
    })?;
    assert_mentions(panic_of(|| world.update(0.01)), &["boom"]);
    world.remove_system(early)?;
    world.remove_system(culprit)?;
    world.update(0.01);
    assert_eq!(world.query::<&Tag>().count(), 1);
    Ok(())
}

#[test]
fn a_system_that_is_run_once_leaves_nothing_behind_when_its_job_panics() {
    for (mut world, _) in crowds() {
        let system = |mut all: Query<&A>, mut commands: Commands| {
            commands.spawn(Tag);
            all.schedule_parallel(|a| explode_at(a.0));
        };
        assert_mentions(panic_of(|| world.run(system)), &["boom"]);
        assert_eq!(world.query::<&Tag>().count(), 1);
        world.run(|| {}).unwrap();
        assert_eq!(world.query::<&Tag>().count(), 1);
    }
}

#[test]
fn dropping_a_world_reports_a_panic_that_nobody_waited_for() {
    let (mut world, _) = crowd(2, MANY);
    world.query::<&A>().job().label("dig").schedule_parallel(|a| explode_at(a.0));
    assert_eq!(panic_of(|| drop(world)), "the job `dig` panicked: boom");
}

/// The payload of a panic, which panics again when it is dropped.
struct Shrapnel;

impl Drop for Shrapnel {
    fn drop(&mut self) {
        panic::resume_unwind(Box::new("shrapnel"));
    }
}

#[test]
fn a_job_whose_panic_cannot_be_dropped_leaves_nothing_to_later_jobs() -> Result {
    #[derive(Component, Clone, Default)]
    #[component(shared)]
    struct Touchy(u8);
    impl PartialEq for Touchy {
        fn eq(&self, _: &Self) -> bool {
            panic::resume_unwind(Box::new(Shrapnel))
        }
    }
    impl Eq for Touchy {}
    impl Hash for Touchy {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }

    let (mut world, entities) = crowd(2, MANY);
    world.spawn((A(0), Touchy(0)));
    // An earlier job keeps this one from running at once. It compares as it counts its entities.
    world.query::<&mut A>().schedule_parallel(|a| a.0 += 1);
    let mut touchy = world.query_filtered::<&A, With<Touchy>>();
    touchy.filter_shared(Touchy(0))?;
    touchy.job().with(DenseIndex).schedule_parallel(|_, _| {});
    let complete = || panic::catch_unwind(AssertUnwindSafe(|| world.complete_jobs())).err();
    let panics = std::iter::from_fn(complete).count();

    for _ in 0..4 {
        world.query::<&mut B>().schedule_parallel(|b| b.0 += 1).complete();
    }
    assert_eq!(world.get::<B>(entities[0]), Ok(&B(4)));
    assert_eq!(panics, 1);
    Ok(())
}

#[test]
fn dropping_a_world_waits_for_the_jobs_of_its_hooks_whatever_panics() -> Result {
    struct Sweeper(Arc<AtomicUsize>);
    impl System for Sweeper {
        type Params = ();

        fn update(&mut self, (): ()) -> Result {
            Ok(())
        }

        fn destroy(&mut self, world: &mut World) {
            let seen = self.0.clone();
            world.query::<&A>().schedule_parallel(move |_| _ = seen.fetch_add(1, Relaxed));
        }
    }
    impl Drop for Sweeper {
        fn drop(&mut self) {
            panic::resume_unwind(Box::new(Shrapnel));
        }
    }

    let (seen, (mut world, _)) = (Arc::new(AtomicUsize::new(0)), crowd(2, MANY));
    world.add_system(Sweeper(seen.clone()))?;
    world.create_systems()?;
    world.query::<&A>().schedule_parallel(|a| explode_at(a.0));
    let message = panic_of(|| drop(world));
    assert_eq!(seen.load(Relaxed), MANY);
    assert_mentions(message, &["boom"]);
    Ok(())
}
