//! Pausing and scaling time, timers, and the fraction of a fixed step.

use dotwork_describe::Describe;
use dotwork_ecs::*;

use crate::support::*;

/// A world that counts its fixed ticks of 0.125 seconds in a `u32`.
fn ticking(scale: f64) -> Result<World> {
    let mut world = world_on(1);
    world.insert_resource(TimeScale::new(scale));
    world.insert_resource(0_u32);
    world.set_rate(groups::FixedStep, FixedRate::new(0.125))?;
    world.add_system((|mut ticks: ResMut<u32>| *ticks += 1).in_group(groups::FixedStep))?;
    Ok(world)
}

fn fraction(world: &mut World) -> f32 {
    let mut fraction = f32::NAN;
    world.run(|step: StepFraction| fraction = step.get()).unwrap();
    fraction
}

#[test]
fn sys_31_the_scale_multiplies_each_capped_frame_and_fixed_steps_keep_up() -> Result {
    for (scale, used) in [(0.5, 0.5), (1.0, 1.0), (8.0, 8.0), (f64::INFINITY, 1000.0)] {
        let mut world = ticking(scale)?;
        world.set_max_delta(0.25);
        (0..4).for_each(|_| world.update(9.0));
        let (time, unscaled) = (world.time(), world.time().unscaled());
        assert_eq!((time.elapsed(), f64::from(time.delta())), (used, used / 4.0));
        assert_eq!((unscaled.elapsed(), unscaled.delta(), unscaled.tick()), (1.0, 0.25, 4));
        assert_eq!(*world.resource::<u32>()?, 1 + (8.0 * used) as u32);
    }
    for scale in [0.0, -1.0, f64::NAN] {
        let mut world = ticking(scale)?;
        world.update(0.25);
        assert!(world.time().is_paused());
        assert_eq!((world.time().elapsed(), *world.resource::<u32>()?), (0.0, 0));
    }
    Ok(())
}

#[test]
fn sys_31_a_pause_stops_the_rates_and_is_in_snapshots_and_images() -> Result {
    let mut world = ticking(1.0)?;
    world.update(0.1875);
    world.resource_mut::<TimeScale>()?.is_paused = true;
    world.update(0.25);
    let (paused, time) = (world.snapshot()?, world.time());
    let views = observe::systems(&world);
    let fixed = views.iter().find(|view| view.name == "FixedStep").unwrap();
    assert_eq!(fixed.idle, Some(observe::Idle::Paused));

    world.insert_resource(TimeScale::new(3.0));
    world.update(0.25);
    let mut loaded = ticking(1.0)?;
    loaded.import(&paused.export()?, &[])?;
    world.restore(&paused)?;
    for world in [&mut world, &mut loaded] {
        assert_eq!(world.time(), time);
        world.update(0.25);
        assert_eq!((*world.resource::<u32>()?, fraction(world)), (2, 0.5));
        world.resource_mut::<TimeScale>()?.is_paused = false;
        world.update(0.0625);
        assert_eq!((*world.resource::<u32>()?, fraction(world)), (3, 0.0));
        assert_eq!((world.time().elapsed(), world.time().unscaled().elapsed()), (0.25, 0.75));
    }
    Ok(())
}

#[test]
fn sys_31_a_tick_sees_no_input_from_a_pause() -> Result {
    /// The presses of this frame, and then those of the tick that is running.
    struct Presses(Vec<Count>);
    #[derive(Describe, Clone, Copy, Default, PartialEq)]
    struct Count(u32);

    impl TickEvents for Presses {
        type Unread = Count;

        fn collect(&self, unread: &mut Count) {
            unread.0 += self.0[0].0;
        }
        fn begin_tick(&mut self, unread: &mut Count) {
            self.0.push(std::mem::take(unread));
        }
        fn end_tick(&mut self) {
            self.0.pop();
        }
    }

    Presses::register();
    let (mut world, log) = (ticking(1.0)?, Log::default());
    let own = log.clone();
    let read = move |presses: Res<Presses>| own.push(presses.0[1].0);
    world.add_system(read.in_group(groups::FixedStep))?;
    for (presses, is_paused) in [(0, false), (1, false), (20, true), (300, false)] {
        world.insert_left_out_resource(Presses(vec![Count(presses)]));
        world.resource_mut::<TimeScale>()?.is_paused = is_paused;
        world.update(0.05);
    }
    assert_eq!(log.take(), "0 301");
    Ok(())
}

#[test]
fn sys_32_a_repeating_timer_counts_every_expiry_and_does_not_drift() {
    let frames = if cfg!(miri) { 600 } else { 600_000 };
    for (rate, period, per_second) in [(60, 0.1, 10), (30, 1.0, 1), (144, 0.001, 1000), (3, 0.2, 5)]
    {
        let (mut timer, mut expiries) = (Timer::repeating(period), 0);
        for frame in 1..=frames {
            expiries += u64::from(timer.tick(Time::new(0.0, 1.0 / rate as f64)));
            assert_eq!(expiries, frame * per_second / rate, "{rate} Hz, {period} s");
        }
        assert!(!timer.is_finished());
    }
}

#[test]
fn sys_32_a_timer_for_once_expires_once_until_it_is_reset() {
    let (mut timer, quarter) = (Timer::once(1.0), Time::new(0.0, 0.25));
    for _ in 0..2 {
        assert_eq!((timer.tick(quarter), timer.fraction(), timer.remaining()), (0, 0.25, 0.75));
        assert_eq!([9.0, 9.0].map(|delta| timer.tick(Time::new(0.0, delta))), [1, 0]);
        assert_eq!((timer.is_finished(), timer.fraction(), timer.remaining()), (true, 1.0, 0.0));
        timer.reset();
    }
    assert_eq!((Timer::once(0.0).tick(quarter), Timer::default().tick(quarter)), (1, 0));
    assert!(Timer::default().is_finished());
    assert_mentions(panic_of(|| Timer::repeating(0.0)), &["every 0 seconds"]);
    assert_mentions(panic_of(|| Timer::once(f64::NAN)), &["NaN seconds"]);
}

#[test]
fn sys_33_the_fraction_is_the_part_of_a_step_since_the_last_tick() -> Result {
    let mut world = ticking(0.5)?;
    assert_eq!(fraction(&mut world), 1.0);
    for expected in [0.75, 0.5, 0.25, 0.0] {
        world.update(0.1875);
        assert_eq!(fraction(&mut world), expected);
    }
    // The time for which the group is off does not count.
    for (is_enabled, expected) in [(true, 0.25), (false, 0.25), (true, 0.5)] {
        world.set_system_enabled(groups::FixedStep, is_enabled)?;
        world.update(0.0625);
        assert_eq!(fraction(&mut world), expected);
    }
    Ok(())
}
