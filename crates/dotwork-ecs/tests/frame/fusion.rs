//! Which jobs fuse, and what else a trace shows.
//!
//! A recording sees all tests that run meanwhile, so each test has names of its own.

use std::collections::BTreeSet;

use dotwork_ecs::*;
use dotwork_jobs::profile::{Category, Recording, Trace};
use dotwork_jobs::{JobHandle, JobList};

use crate::support::*;

fn traced(code: impl FnOnce()) -> Trace {
    let recording = Recording::start();
    code();
    recording.finish()
}

/// The distinct spans whose names start with `prefix`, without it, sorted and joined by commas.
fn spans(trace: &Trace, category: Category, prefix: &str) -> String {
    let events = trace.events().iter().filter(|event| event.category == category);
    let own = events.filter(|event| event.name.starts_with(prefix));
    let names: BTreeSet<_> = own.map(|event| event.name.replace(prefix, "")).collect();
    Vec::from_iter(names).join(", ")
}

fn name(prefix: &str, name: &str) -> &'static str {
    // The list keeps the leak checker quiet.
    static NAMES: std::sync::Mutex<Vec<&str>> = std::sync::Mutex::new(Vec::new());
    let name: &str = format!("{prefix}{name}").leak();
    NAMES.lock().unwrap().push(name);
    name
}

fn increment(mut all: Query<&mut A>) {
    all.schedule_parallel(|a| a.0 += 1);
}

fn copy(mut all: Query<(&A, &mut B), Changed<A>>) {
    all.schedule_parallel(|(a, b)| b.0 = a.0);
}

/// The runs of a frame in which `x` comes between `a`, which writes `A`, and `b`, which reads it.
fn runs_around<M>(prefix: &str, between: impl IntoSystem<M>) -> String {
    let (mut world, entities) = crowd(2, MANY);
    world.insert_left_out_resource(JobList::<usize>::new());
    world.add_system(increment.named(name(prefix, "a"))).unwrap();
    world.add_system(between.named(name(prefix, "x"))).unwrap();
    world.add_system(copy.named(name(prefix, "b"))).unwrap();
    let trace = traced(|| world.update(0.01));
    assert_eq!(world.get::<B>(entities[MANY - 1]), Ok(&B(MANY)));
    spans(&trace, Category::Job, prefix)
}

#[test]
fn jobs_fuse_while_their_conflicts_stay_within_a_chunk() {
    let plain = |mut all: Query<(&A, &mut C)>| _ = all.schedule_parallel(|(a, c)| c.0 = a.0);
    assert_eq!(runs_around("plain:", plain), "a + x + b");
    let chunks = |mut all: Query<&A>| _ = all.job().chunks().schedule_parallel(|_| {});
    assert_eq!(runs_around("chunks:", chunks), "a + x + b");
    let arguments = |mut all: Query<&A>, c: Lookup<&C>, mut commands: Commands| {
        all.job().with((c.read(), commands.writer(), ChunkIndex)).schedule_parallel(|_, _| {});
    };
    assert_eq!(runs_around("arguments:", arguments), "a + x + b");
    let unrelated = |mut all: Query<&mut C>| all.for_each(|c| c.0 = 1);
    assert_eq!(runs_around("unrelated:", unrelated), "a + b");
}

#[test]
fn a_lookup_ends_a_run_with_whose_earlier_or_later_member_it_conflicts() {
    let earlier = |mut all: Query<&C>, a: Lookup<&A>| {
        all.job().with(a.read()).schedule_parallel(|_, _| {});
    };
    assert_eq!(runs_around("earlier:", earlier), "a, x + b");
    let later = |mut all: Query<&C>, b: Lookup<&B>| {
        all.job().with(b.read()).schedule_parallel(|_, _| {});
    };
    assert_eq!(runs_around("later:", later), "a + x, b");
}

#[test]
fn a_container_or_a_handle_makes_a_job_the_last_of_its_run() {
    let container = |mut all: Query<&A>, mut list: ResMut<JobList<usize>>| {
        all.job().with(list.appender()).schedule_parallel(|a, list| list.push(a.0));
    };
    assert_eq!(runs_around("container:", container), "a + x, b");
    let handle = |mut all: Query<&A>| _ = all.schedule_parallel(|_| {}).handle();
    assert_eq!(runs_around("handle:", handle), "a + x, b");
}

#[test]
fn serial_jobs_dependencies_and_dense_indices_run_alone() {
    assert_eq!(runs_around("serial:", |mut all: Query<&A>| _ = all.schedule(|_| {})), "a, b, x");
    let after = |mut all: Query<&A>| {
        all.job().after(JobHandle::default()).schedule_parallel(|_| {});
    };
    assert_eq!(runs_around("after:", after), "a, b, x");
    let dense = |mut all: Query<&A>| _ = all.job().with(DenseIndex).schedule_parallel(|_, _| {});
    assert_eq!(runs_around("dense:", dense), "a, b, x");
}

#[test]
fn a_wait_a_flush_and_the_switch_end_a_run() {
    assert_eq!(runs_around("wait:", |all: Query<&A>| _ = all.iter().count()), "a, b");
    assert_eq!(runs_around("flush:", |jobs: Jobs| jobs.flush()), "a, b");
    assert_eq!(runs_around("structure:", |world: &mut World| _ = world.spawn(())), "a, b");
    let off = |mut set: ParamSet<(&mut World, Query<&A>)>| -> Result {
        set.p0()?.set_fusion(false);
        set.p1()?.schedule_parallel(|_| {});
        Ok(())
    };
    assert_eq!(runs_around("off:", off), "a, b, x");
}

#[test]
fn a_run_ends_with_its_root_group_and_with_no_other() -> Result {
    let (mut world, _) = crowd(2, MANY);
    world.add_system(increment.named("root:a").in_group(groups::Initialization))?;
    world.add_system(increment.named("root:b"))?;
    world.add_system(increment.named("root:c").in_group(groups::LateSimulation))?;
    assert_eq!(spans(&traced(|| world.update(0.01)), Category::Job, "root:"), "a, b + c");
    Ok(())
}

#[test]
fn a_trace_has_systems_jobs_and_playbacks_with_their_counts() -> Result {
    struct TracedPoint;
    impl PlaybackPoint for TracedPoint {}
    fn record(mut all: Query<Entity, With<A>>, jobs: Jobs, mut commands: Commands<TracedPoint>) {
        let job = all.job().label("span:tag").with(commands.writer());
        job.schedule_parallel(|entity, commands| commands.add(entity, Tag));
        jobs.with(commands.writer()).indices(7).schedule_parallel(|_, out| _ = out.spawn(()));
    }
    for (mut world, entities) in crowds() {
        world.add_system(record.named("span:record"))?;
        world.add_system(playback::<TracedPoint>())?;
        let trace = traced(|| world.update(0.01));
        assert_eq!(spans(&trace, Category::System, "span:"), "record");
        assert_eq!(spans(&trace, Category::Job, "span:"), "record, tag");
        let playbacks = trace.events().iter().filter(|event| event.name == "TracedPoint");
        let playbacks: Vec<_> = playbacks.map(|event| (event.category, event.count)).collect();
        assert_eq!(playbacks, [(Category::Playback, Some(entities.len() as u64 + 7))]);
    }
    Ok(())
}

#[test]
fn a_trace_has_the_playback_of_a_buffer_of_ones_own() {
    let mut commands = CommandBuffer::new();
    (0..1234).for_each(|_| _ = commands.spawn(()));
    let trace = traced(|| commands.play(&mut world_on(1)).unwrap());
    let mut playbacks = trace.events().iter().filter(|event| event.category == Category::Playback);
    assert!(playbacks.any(|event| event.count == Some(1234)));
}
