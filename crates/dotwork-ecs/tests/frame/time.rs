//! Time, and the groups that run at a rate.

use dotwork_ecs::groups::*;
use dotwork_ecs::*;

use crate::support::*;

/// A world with a system that logs `elapsed/delta` in `group`.
fn timed(group: impl Group) -> (World, Log) {
    let (mut world, log) = (world_on(1), Log::default());
    world.add_system(clock(&log).in_group(group)).unwrap();
    (world, log)
}

fn clock(log: &Log) -> SystemConfig {
    let log = log.clone();
    (move |time: Time| log.push(format!("{:.3}/{:.3}", time.elapsed(), time.delta()))).into_config()
}

fn frame(world: &mut World, log: &Log, seconds: f64) -> String {
    world.update(seconds);
    log.take()
}

#[test]
fn sys_14_elapsed_sums_the_capped_deltas_of_one_world() {
    let ((mut world, log), other) = (timed(Simulation), World::new());
    assert_eq!(frame(&mut world, &log, 0.25), "0.250/0.250");
    assert_eq!(frame(&mut world, &log, 5.0), "0.583/0.333");
    world.set_max_delta(2.0);
    assert_eq!(frame(&mut world, &log, 5.0), "2.583/2.000");
    assert_eq!((world.max_delta(), other.time().elapsed()), (2.0, 0.0));
    assert_mentions(panic_of(|| world.update(f64::NAN)), &["NaN seconds"]);
}

#[test]
fn sys_14_time_can_be_set_pushed_and_popped() {
    let (mut world, log) = timed(Simulation);
    world.set_time(Time::new(1e9, 0.5));
    assert_eq!(frame(&mut world, &log, 0.001), "1000000000.001/0.001");
    let (outer, inner) = (world.time(), Time::new(3.0, 1.0));
    world.push_time(inner);
    assert_eq!((world.time(), world.pop_time()), (inner, Some(inner)));
    assert_eq!((world.pop_time(), world.time()), (None, outer));
}

#[test]
fn sys_15_a_fixed_group_ticks_at_zero_and_then_once_per_whole_step() {
    let (mut world, log) = timed(FixedStep);
    assert_eq!(frame(&mut world, &log, 0.01), "0.000/0.017");
    assert_eq!(frame(&mut world, &log, 0.005), "");
    assert_eq!(frame(&mut world, &log, 0.02), "0.017/0.017 0.033/0.017");
    assert_eq!((FixedRate::new(0.0).step(), FixedRate::new(99.0).step()), (0.0001, 10.0));
}

#[test]
fn sys_15_frames_of_one_step_tick_once_each() {
    let (mut world, log) = timed(FixedStep);
    frame(&mut world, &log, 0.0);
    assert!((0..2000).all(|_| frame(&mut world, &log, 1.0 / 60.0).matches('/').count() == 1));
}

#[test]
fn sys_16_outer_time_returns_and_a_new_step_counts_from_the_last_tick() -> Result {
    let (mut world, log) = timed(FixedStep);
    world.add_system(clock(&log))?;
    world.rate_mut::<FixedRate, _>(FixedStep)?.set_step(0.1);
    assert_eq!(frame(&mut world, &log, 0.15), "0.000/0.100 0.100/0.100 0.150/0.150");
    world.rate_mut::<FixedRate, _>(FixedStep)?.set_step(0.03);
    assert_eq!(frame(&mut world, &log, 0.02), "0.130/0.030 0.160/0.030 0.170/0.020");
    Ok(())
}

#[test]
fn sys_17_a_backlog_is_worked_off_within_the_cap() -> Result {
    let (mut world, log) = timed(FixedStep);
    world.set_rate(FixedStep, FixedRate::new(0.1))?;
    world.set_max_delta(0.2);
    world.set_time(Time::new(0.5, 0.0));
    assert_eq!(frame(&mut world, &log, 0.0), "0.000/0.100 0.100/0.100 0.200/0.100");
    world.set_max_delta(0.01);
    assert_eq!(frame(&mut world, &log, 0.0), "0.300/0.100");
    world.set_max_delta(0.3);
    assert_eq!(frame(&mut world, &log, 0.0), "0.400/0.100 0.500/0.100");
    assert_eq!(frame(&mut world, &log, 0.0), "");
    Ok(())
}

#[test]
fn sys_18_a_variable_group_runs_at_most_once_a_frame() {
    let (mut world, log) = timed(VariableStep);
    assert_eq!(frame(&mut world, &log, 0.01), "0.010/0.010");
    assert_eq!(frame(&mut world, &log, 0.065), "");
    assert_eq!(frame(&mut world, &log, 0.001), "0.076/0.066");
    assert_eq!(frame(&mut world, &log, 0.3), "0.376/0.300");
}

#[test]
fn sys_19_a_custom_rate_is_asked_until_it_declines() -> Result {
    struct Substeps;
    impl Group for Substeps {}
    #[derive(dotwork_describe::Describe, Clone)]
    struct Thrice;
    impl Rate for Thrice {
        fn next_tick(&mut self, context: RateContext) -> Option<Time> {
            (context.ticks < 3).then(|| Time::new(f64::from(context.ticks), 1.0))
        }
    }
    let (mut world, log) = (world_on(1), Log::default());
    world.add_system(Substeps)?;
    world.add_system(clock(&log).in_group(Substeps))?;
    assert_eq!(frame(&mut world, &log, 0.1), "0.100/0.100");
    world.set_rate(Substeps, Thrice)?;
    for _ in 0..2 {
        assert_eq!(frame(&mut world, &log, 0.1), "0.000/1.000 1.000/1.000 2.000/1.000");
    }
    Ok(())
}

#[derive(Group)]
struct Level;
#[derive(Component)]
struct Playing;

/// A rate of the user's own, which works off all time since its last tick.
#[derive(dotwork_describe::Describe, Clone)]
struct Tenths(f64);

impl Rate for Tenths {
    fn next_tick(&mut self, context: RateContext) -> Option<Time> {
        (self.0 + 0.1 <= context.time.elapsed() + 1e-9).then(|| {
            self.0 += 0.1;
            Time::new(self.0, 0.1)
        })
    }
}

#[test]
fn sys_23_a_paused_rate_gives_the_ticks_that_it_would_have_given_with_no_pause() -> Result {
    let rates: [fn(SystemConfig) -> SystemConfig; 3] = [
        |system| system.rate(FixedRate::new(0.1)),
        |system| system.rate(VariableRate::new(0.1)),
        |system| system.rate(Tenths(0.0)),
    ];
    let switches: [fn(&mut World, SystemId, bool) -> Result; 4] = [
        |world, system, is_on| Ok(world.set_system_enabled(system, is_on)?),
        |world, _, is_on| Ok(world.set_system_enabled(Level, is_on)?),
        |world, system, is_on| match is_on {
            true => Ok(world.add_to_group(Level, system)?),
            false => Ok(world.remove_from_group(Level, system)?),
        },
        |world, _, _| {
            match world.find_singleton::<Playing>()? {
                Some(entity) => _ = world.despawn(entity),
                None => _ = world.spawn(Playing),
            }
            Ok(())
        },
    ];
    for (with_rate, switch) in rates.into_iter().flat_map(|rate| switches.map(|it| (rate, it))) {
        let play = |pause: usize| -> Result<Vec<String>> {
            let (mut world, log, mut frames) = (world_on(1), Log::default(), Vec::new());
            world.spawn(Playing);
            world.add_system(Level.require::<With<Playing>>())?;
            let system = world.add_system(with_rate(clock(&log)).in_group(Level))?;
            for _ in 0..3 {
                frames.extend((0..7).map(|_| frame(&mut world, &log, 0.04)));
                switch(&mut world, system, false)?;
                assert!((0..pause).all(|_| frame(&mut world, &log, 0.03).is_empty()));
                switch(&mut world, system, true)?;
            }
            Ok(frames)
        };
        assert!(play(0)?.concat().matches('/').count() >= 7);
        assert_eq!([play(1)?, play(333)?], [play(0)?, play(0)?]);
    }
    Ok(())
}

#[test]
fn sys_23_a_rate_inside_another_resumes_whichever_was_off() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.set_rate(FixedStep, FixedRate::new(0.1))?;
    let inner = world.add_system(clock(&log).rate(FixedRate::new(0.05)).in_group(FixedStep))?;
    assert_eq!(frame(&mut world, &log, 0.1), "0.000/0.050 0.050/0.050 0.100/0.050");
    let outer = world.system_info(FixedStep)?.id;
    for (off, next) in [(inner, "0.150/0.050 0.200/0.050"), (outer, "0.250/0.050 0.300/0.050")] {
        world.set_system_enabled(off, false)?;
        (0..50).for_each(|_| world.update(0.1));
        world.set_system_enabled(off, true)?;
        assert_eq!(frame(&mut world, &log, 0.1), next);
    }
    Ok(())
}

#[test]
fn sys_23_a_snapshot_holds_the_pauses_so_far() -> Result {
    let (mut world, log) = timed(FixedStep);
    world.set_rate(FixedStep, FixedRate::new(0.1))?;
    frame(&mut world, &log, 0.05);
    let before = world.snapshot()?;
    world.set_system_enabled(FixedStep, false)?;
    (0..50).for_each(|_| world.update(0.1));
    let during = world.snapshot()?;
    for snapshot in [&during, &before, &during] {
        world.restore(snapshot)?;
        world.set_system_enabled(FixedStep, true)?;
        assert_eq!(frame(&mut world, &log, 0.06), "0.100/0.100");
        assert_eq!(frame(&mut world, &log, 0.1), "0.200/0.100");
    }
    Ok(())
}

#[test]
fn sys_23_turning_the_time_back_does_not_stall_a_rate() -> Result {
    let (mut world, log) = timed(FixedStep);
    world.set_rate(FixedStep, FixedRate::new(0.1))?;
    (0..50).for_each(|_| _ = frame(&mut world, &log, 0.1));
    world.set_time(Time::default());
    assert_eq!(frame(&mut world, &log, 0.1), "5.100/0.100");
    Ok(())
}

#[test]
fn sys_24_a_rate_that_is_added_or_switched_on_late_starts_from_the_present() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let waiting = world.add_system(clock(&log).rate(FixedRate::new(0.1)).disabled())?;
    (0..100).for_each(|_| world.update(0.1));
    world.set_system_enabled(waiting, true)?;
    assert_eq!(frame(&mut world, &log, 0.1), "10.000/0.100 10.100/0.100");
    world.remove_system(waiting)?;

    world.add_system(Level.rate(FixedRate::new(0.1)))?;
    world.add_system(clock(&log).rate(FixedRate::new(0.2)).in_group(Level))?;
    let frames = [0.1; 4].map(|seconds| frame(&mut world, &log, seconds));
    assert_eq!(frames, ["10.000/0.200 10.200/0.200", "", "10.400/0.200", ""]);
    Ok(())
}

#[test]
fn sys_24_a_rate_that_replaces_another_does_not_start_over() -> Result {
    let (mut world, log) = timed(FixedStep);
    world.set_rate(FixedStep, FixedRate::new(0.1))?;
    (0..100).for_each(|_| _ = frame(&mut world, &log, 0.1));
    world.set_rate(FixedStep, FixedRate::new(0.05))?;
    assert_eq!(frame(&mut world, &log, 0.1), "10.050/0.050 10.100/0.050");
    *world.rate_mut::<FixedRate, _>(FixedStep)? = FixedRate::new(0.1);
    assert_eq!(frame(&mut world, &log, 0.1), "10.100/0.100 10.200/0.100");
    Ok(())
}
