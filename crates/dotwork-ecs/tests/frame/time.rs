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
