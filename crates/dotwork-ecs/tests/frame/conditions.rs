//! Run conditions.

use dotwork_ecs::observe::{self, Idle};
use dotwork_ecs::*;

use crate::support::*;

#[derive(Group)]
struct Outer;

fn is_on(switch: Res<bool>) -> bool {
    *switch
}

fn every_third(mut calls: Local<u32>) -> bool {
    *calls += 1;
    calls.is_multiple_of(3)
}

/// What ran in each of some frames, with a dot after each frame.
fn frames(world: &mut World, log: &Log, count: usize) -> String {
    for _ in 0..count {
        world.update(0.25);
        log.push(".");
    }
    log.take()
}

#[test]
fn sys_29_a_system_or_group_runs_only_if_all_conditions_are_true() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.insert_resource(false);
    world.add_system(log.system("both").run_if(is_on).run_if(every_third))?;
    world.add_system(Outer.run_if(is_on))?;
    world.add_system(log.system("member").in_group(Outer))?;
    assert_eq!(frames(&mut world, &log, 4), ". . . .");
    world.insert_resource(true);
    // The second condition has been counting while the first was false.
    assert_eq!(frames(&mut world, &log, 2), "member . both member .");
    Ok(())
}

#[test]
fn sys_29_a_skipped_system_does_not_stop_and_misses_no_change() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let (entity, own) = (world.spawn(A(0)), log.clone());
    let count = move |changed: Query<(), Changed<A>>| own.push(changed.count());
    let system = world.add_system(count.run_if(every_third))?;
    assert_eq!(frames(&mut world, &log, 7), ". . 1 . . . 0 . .");
    assert!(world.system_info(system)?.is_running);
    world.set(entity, A(1))?;
    assert_eq!(frames(&mut world, &log, 2), ". 1 .");
    Ok(())
}

#[test]
fn sys_29_a_condition_has_change_filters_of_its_own_and_sees_earlier_jobs() -> Result {
    for (mut world, entities) in crowds() {
        let log = Log::default();
        let raise = |mut all: Query<&mut A>| _ = all.schedule_parallel(|a| a.0 += 1);
        let are_even = |all: Query<&A>| all.iter().last().is_some_and(|a| a.0 % 2 == 0);
        let has_changed = |changed: Query<(), Changed<B>>| !changed.is_empty();
        world.add_system(raise)?;
        world.add_system(log.system("even").run_if(are_even))?;
        world.add_system(log.system("changed").run_if(has_changed))?;
        assert_eq!(frames(&mut world, &log, 3), "even changed . . even .");
        world.set(entities[0], B(1))?;
        assert_eq!(frames(&mut world, &log, 2), "changed . even .");
    }
    Ok(())
}

#[test]
fn sys_29_a_skipped_rate_has_no_backlog() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.insert_resource(true);
    world.add_system(log.system("tick").rate(FixedRate::new(0.25)).run_if(is_on))?;
    assert_eq!(frames(&mut world, &log, 1), "tick tick .");
    world.insert_resource(false);
    assert_eq!(frames(&mut world, &log, 3), ". . .");
    world.insert_resource(true);
    assert_eq!(frames(&mut world, &log, 2), "tick . tick .");
    Ok(())
}

#[test]
fn sys_30_a_condition_that_could_write_is_refused_with_its_system() -> Result {
    fn guarded() {}
    let mut world = world_on(1);
    world.update(0.1);
    let (before, hash) = (world.snapshot()?, world.state_hash()?);
    let guarded = || guarded.run_if(every_third);
    for (system, cause) in [
        (guarded().run_if(|_: Query<&mut A>| true), "Query<&mut A"),
        (guarded().run_if(|_: Query<EnabledMut<Lit>>| true), "EnabledMut<Lit>"),
        (guarded().run_if(|_: ResMut<u32>| true), "`u32`"),
        (guarded().run_if(|_: Commands| true), "`Commands`"),
        (guarded().run_if(|_: &mut World| true), "`&mut World`"),
    ] {
        assert_mentions(world.add_system(system).unwrap_err(), &["run condition", cause]);
    }
    assert_eq!(world.state_hash()?, hash);
    Ok(world.restore(&before)?)
}

#[test]
fn sys_30_a_condition_that_fails_is_reported_and_counts_as_false() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.add_system(log.system("run").run_if(is_on))?;
    assert_eq!(frames(&mut world, &log, 1), ".");
    assert_mentions(reports(&mut world).concat(), &["is_on", "does not exist"]);
    world.insert_resource(true);
    assert_eq!(frames(&mut world, &log, 1), "run .");

    let system = world.add_system(log.system("never").run_if(|| -> bool { blow_up() }))?;
    assert_mentions(panic_of(|| world.update(0.1)), &["boom"]);
    world.remove_system(system)?;
    assert_eq!(frames(&mut world, &log, 1), "run run .");
    Ok(())
}

#[test]
fn sys_30_the_state_of_a_condition_is_in_snapshots_images_and_the_hash() -> Result {
    let log = Log::default();
    let game = || -> Result<World> {
        let mut world = world_on(1);
        world.add_system(log.system("third").run_if(every_third))?;
        world.add_system(log.system("timer").run_if(Timer::repeating(0.5)))?;
        world.add_system(log.system("shown").left_out().run_if(|| false))?;
        Ok(world)
    };
    let mut world = game()?;
    frames(&mut world, &log, 1);
    let (snapshot, hash) = (world.snapshot()?, world.state_hash()?);
    let expected = "timer . third . timer . .";
    assert_eq!(frames(&mut world, &log, 4), expected);
    assert_ne!(world.state_hash()?, hash);

    let mut loaded = game()?;
    loaded.import(&snapshot.export()?, &[])?;
    world.restore(&snapshot)?;
    for world in [&mut world, &mut loaded] {
        assert_eq!(world.state_hash()?, hash);
        assert_eq!(frames(world, &log, 4), expected);
    }
    Ok(())
}

#[test]
fn sys_30_the_inspector_names_the_condition_that_is_false() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.add_system(Outer.run_if(|| true).run_if(is_on))?;
    world.add_system(log.system("member").in_group(Outer))?;
    let why = |world: &mut World| {
        world.update(0.1);
        let views = observe::systems(world);
        assert!(views.iter().all(|view| view.name != "is_on"));
        views.into_iter().find(|view| view.name == "member").unwrap().idle
    };
    assert_mentions(why(&mut world).unwrap(), &["Outer", "`bool` does not exist"]);
    world.insert_resource(false);
    assert_eq!(why(&mut world), Some(Idle::Group("Outer", Box::new(Idle::Condition("is_on")))));
    world.insert_resource(true);
    assert_eq!(why(&mut world), None);
    Ok(())
}
