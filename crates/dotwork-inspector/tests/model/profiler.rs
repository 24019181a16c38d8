use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use dotwork_ecs::*;
use dotwork_inspector::model::*;
use dotwork_jobs::profile::{Category, Recording};

use crate::support::*;

fn spans(frame: &FrameProfile, kind: SpanKind) -> Vec<&Span> {
    frame.threads.iter().flat_map(|lane| &lane.spans).filter(|span| span.kind == kind).collect()
}

#[test]
fn ins_07_a_frame_has_systems_fused_runs_and_playback_beside_a_trace() {
    fn age(mut all: Query<&mut Health>) {
        all.job().label("ageing").schedule_parallel(|health| health.points += 1);
    }
    fn breed(mut commands: Commands) {
        (0..3).for_each(|_| _ = commands.spawn(()));
    }
    let (mut world, trace) = (world(), Recording::start());
    world.spawn_batch((0..20_000).map(|_| (Height(0.0), Health { points: 0 })));
    for system in [fall.named("sink"), age.into_config(), breed.into_config()] {
        world.add_system(system).unwrap();
    }
    let mut probe = Probe::attach(&mut world);
    (0..2).for_each(|_| _ = probe.update(&mut world, 0.1));

    let frame = &probe.profiler.frames()[1];
    let names: Vec<_> = spans(frame, SpanKind::System).iter().map(|span| &*span.name).collect();
    assert_eq!((frame.frame, &names[..]), (2, &["sink", "age", "breed"][..]));
    assert!(spans(frame, SpanKind::FusedRun).iter().any(|run| run.jobs().eq(["sink", "ageing"])));
    let playback = spans(frame, SpanKind::Playback)[0];
    assert_eq!((&*playback.name, playback.count, playback.depth), ("EndSimulation", Some(3), 0));
    assert!(probe.profiler.time_of("age").jobs > Duration::ZERO);
    assert_eq!(probe.profiler.time_of("breed").jobs, Duration::ZERO);

    let trace = trace.finish();
    let is_sink = |event: &&dotwork_jobs::profile::Event| {
        event.name == "sink" && event.category == Category::System
    };
    assert_eq!(trace.events().iter().filter(is_sink).count(), 2);
}

/// The job ends only once the main thread helps with it, which that does only in a wait.
#[test]
fn ins_07_a_wait_names_the_system_the_type_and_the_job() {
    let (mut world, is_helped) = (world(), Arc::new(AtomicBool::new(false)));
    let (main, signal) = (std::thread::current().id(), Mutex::new(is_helped.clone()));
    let hold = move |mut things: Query<&mut Height>| {
        let is_helped = signal.lock().unwrap().clone();
        things.job().label("holder").schedule_parallel(move |_| {
            is_helped.fetch_or(std::thread::current().id() == main, Relaxed);
            while !is_helped.load(Relaxed) {
                std::thread::yield_now();
            }
        });
    };
    let bystander = |mut all: Query<&mut Health>| _ = all.schedule_parallel(|_| {});
    world.spawn_batch((0..20_000).map(|_| (Height(0.0), Health { points: 0 })));
    world.add_system(hold).unwrap();
    world.add_system(bystander).unwrap();
    world.add_system((|things: Query<&Height>| _ = things.iter().next()).named("peek")).unwrap();
    let mut probe = Probe::attach(&mut world);
    probe.update(&mut world, 0.1);

    let frame = &probe.profiler.frames()[0];
    assert_eq!(frame.waits[0].to_string(), "`peek` waited to read `Height`, held up by `holder`");
    let span = spans(frame, SpanKind::Wait)[0];
    assert_eq!((span.wait, span.depth, frame.waits.len()), (Some(0), 1, 1));
    assert!(is_helped.load(Relaxed));
}

#[test]
fn ins_07_the_profiler_keeps_a_bounded_number_of_frames_and_spans() {
    let mut world = world();
    let mark = |time: Time| {
        let marks = if time.tick() == 250 { 5000 } else { 0 };
        (0..marks).for_each(|_| drop(dotwork_jobs::profile::marker("busy")));
    };
    world.add_system(mark).unwrap();
    let mut probe = Probe::attach(&mut world);
    (0..250).for_each(|_| _ = probe.update(&mut world, 0.01));
    probe.profiler.is_frozen = true;
    probe.update(&mut world, 0.01);
    let frames = probe.profiler.frames();
    assert_eq!((frames.len(), frames[239].frame), (240, 250));
    assert_eq!((frames[239].threads[0].spans.len(), frames[239].threads[0].dropped), (4096, 905));
}
