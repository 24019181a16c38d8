//! States, their enter and exit systems, and the entities that go with them.

use dotwork_describe::Describe;
use dotwork_ecs::*;

use self::Screen::{Battle, Menu, Score};
use crate::support::*;

#[derive(Describe, Clone, Copy, Debug, PartialEq)]
enum Screen {
    Menu,
    Battle,
    Score,
}

#[derive(Describe, Clone, Copy, Debug, PartialEq)]
struct Level(u32);

fn ask<S: StateValue>(world: &mut World, value: S) {
    world.resource_mut::<NextState<S>>().unwrap().set(value);
}

fn frame(world: &mut World, log: &Log) -> String {
    world.update(0.001);
    assert_eq!(reports(world), [""; 0]);
    log.take()
}

fn add_logging(world: &mut World, log: &Log) -> Result {
    for (screen, [enter, during, exit]) in
        [(Menu, ["+menu", "menu", "-menu"]), (Battle, ["+battle", "battle", "-battle"])]
    {
        world.add_system(log.system(during).in_state(screen))?;
        world.add_system(log.system(enter).on_enter(screen))?;
        world.add_system(log.system(exit).on_exit(screen))?;
    }
    Ok(())
}

fn game() -> Result<(World, Log)> {
    let (mut world, log) = (world_on(2), Log::default());
    world.add_state(Menu)?;
    add_logging(&mut world, &log)?;
    Ok((world, log))
}

#[test]
fn sta_01_a_request_takes_effect_at_the_start_of_the_simulation() -> Result {
    let (mut world, log) = game()?;
    world.add_system(log.system("early").in_state(Menu).in_group(groups::Initialization))?;
    world.add_system(log.system("fixed").in_state(Menu).in_group(groups::FixedStep))?;
    assert_eq!(frame(&mut world, &log), "+menu fixed menu");

    let leave = |mut next: ResMut<NextState<Screen>>| {
        next.set(Score);
        next.set(Battle);
    };
    world.add_system(leave.in_state(Menu).first())?;
    assert_eq!(frame(&mut world, &log), "early menu");
    assert_eq!(frame(&mut world, &log), "early -menu +battle battle");
    assert_eq!(frame(&mut world, &log), "battle");
    let current = world.resource::<CurrentState<Screen>>()?;
    assert_eq!((**current, current.previous()), (Battle, Some(&Menu)));
    Ok(())
}

#[test]
fn sta_01_the_first_value_is_entered_even_if_another_was_asked_for() -> Result {
    let (mut world, log) = game()?;
    world.spawn(DespawnOnExit(Menu));
    ask(&mut world, Battle);
    assert_eq!(frame(&mut world, &log), "+menu -menu +battle battle");
    assert_eq!(world.entity_count(), 0);
    Ok(())
}

#[test]
fn sta_02_each_enter_or_exit_system_sees_the_commands_of_those_before() -> Result {
    let (mut world, log) = (world_on(2), Log::default());
    world.add_state(Menu)?;
    let report = || {
        let log = log.clone();
        move |all: Query<Entity>, now: Res<CurrentState<Screen>>, next: Res<NextState<Screen>>| {
            log.push(format_args!("{:?}>{:?}:{}", now.get(), next.get(), all.count()));
        }
    };
    fn spawn(jobs: Jobs, mut commands: Commands) {
        let job = jobs.with(commands.writer()).indices(MANY);
        job.schedule_parallel(|_, commands| _ = commands.spawn(DespawnOnExit(Menu)));
    }
    world.add_system(report().on_enter(Menu).on_enter(Battle).after(spawn))?;
    world.add_systems_in(groups::Simulation, (spawn.on_enter(Menu), spawn.on_exit(Menu)))?;
    world.add_system(report().on_exit(Menu))?;
    assert_eq!(frame(&mut world, &log), format!("Menu>None:{MANY}"));
    ask(&mut world, Battle);
    assert_eq!(frame(&mut world, &log), format!("Menu>Some(Battle):{} Battle>None:0", 2 * MANY));
    Ok(())
}

#[test]
fn sta_02_a_request_by_an_enter_system_waits_for_the_next_update() -> Result {
    let (mut world, log) = game()?;
    world.add_system((|mut next: ResMut<NextState<Screen>>| next.set(Battle)).on_enter(Menu))?;
    world.add_system((|mut next: ResMut<NextState<Screen>>| next.set(Menu)).on_enter(Battle))?;
    assert_eq!(frame(&mut world, &log), "+menu menu");
    assert_eq!(frame(&mut world, &log), "-menu +battle battle");
    assert_eq!(frame(&mut world, &log), "-battle +menu menu");
    Ok(())
}

#[test]
fn sta_02_a_panic_in_an_exit_system_leaves_the_request_standing() -> Result {
    let (mut world, log) = game()?;
    let fragile = |mut commands: Commands, mut has_run: Local<bool>| {
        commands.spawn(Tag);
        if !std::mem::replace(&mut *has_run, true) {
            blow_up();
        }
    };
    world.add_system(fragile.on_exit(Menu))?;
    frame(&mut world, &log);
    ask(&mut world, Battle);
    assert!(panics(|| world.update(0.1)));
    assert_eq!((log.take().as_str(), world.entity_count()), ("-menu", 1));
    assert_eq!(frame(&mut world, &log), "-menu +battle battle");
    Ok(())
}

#[test]
fn sta_03_entities_go_when_their_value_is_left() -> Result {
    let (mut world, log) = game()?;
    let member = world.spawn(());
    let owner = world.spawn((DespawnOnExit(Menu), LinkedGroup::new()));
    world.get_mut::<LinkedGroup>(owner)?.extend([Linked(owner), Linked(member)]);
    let prefab = world.spawn((Prefab, DespawnOnExit(Menu)));
    let gone = [owner, member, world.instantiate(prefab)?];
    let disabled = world.spawn((Disabled, DespawnOnExit(Menu)));
    let kept = [prefab, world.spawn(DespawnOnExit(Battle)), world.spawn(DespawnOnExit(Level(0)))];
    let spawn_late = |mut commands: Commands<groups::BeginSimulation>| {
        commands.spawn(DespawnOnExit(Menu));
    };
    world.add_system(spawn_late.in_state(Menu))?;
    frame(&mut world, &log);
    assert!(gone.iter().chain([&disabled]).all(|&entity| world.contains(entity)));
    ask(&mut world, Score);
    frame(&mut world, &log);
    assert!(kept.iter().all(|&entity| world.contains(entity)));
    assert_eq!(world.entity_count(), kept.len());
    Ok(())
}

#[test]
fn sta_04_asking_for_the_current_value_restarts_it() -> Result {
    let (mut world, log) = game()?;
    world.add_system(log.system("late").in_state(Menu).run_if(Timer::once(0.002)))?;
    let old = world.spawn(DespawnOnExit(Menu));
    for first in ["+menu menu", "-menu +menu menu"] {
        assert_eq!([(); 3].map(|()| frame(&mut world, &log)), [first, "menu late", "menu"]);
        ask(&mut world, Menu);
    }
    assert!(!world.contains(old));
    Ok(())
}

#[test]
fn sta_05_states_of_different_types_are_independent() -> Result {
    let (mut world, log) = game()?;
    world.add_state(Level(1))?;
    world.add_system(log.system("+2").on_enter(Level(2)))?;
    world.add_system(log.system("+boss").on_enter(Level(2)).in_state(Battle))?;
    world.add_system(log.system("any").in_state(Menu).in_state(Battle).in_state(Level(2)))?;
    assert_eq!(frame(&mut world, &log), "+menu menu");
    ask(&mut world, Level(2));
    assert_eq!(frame(&mut world, &log), "+2 menu any");
    ask(&mut world, Level(2));
    ask(&mut world, Battle);
    assert_eq!(frame(&mut world, &log), "-menu +battle +2 +boss battle any");
    ask(&mut world, Score);
    assert_eq!(frame(&mut world, &log), "-battle");
    Ok(())
}

#[test]
fn sta_05_mistakes_are_refused_with_their_remedy() -> Result {
    let (mut world, log) = game()?;
    assert_mentions(world.add_state(Battle).unwrap_err(), &["`Screen`", "NextState"]);
    assert_mentions(world.follow_state::<Level>().unwrap_err(), &["`Level`", "with_simulation"]);
    for (system, remedy) in [
        (log.system("wrong").in_state(Level(1)), "add_state"),
        (log.system("wrong").on_enter(Menu).on_exit(Menu), "once for each"),
        (log.system("wrong").on_enter(Menu).in_group(groups::FixedStep), "cannot name a group"),
    ] {
        assert_mentions(world.add_system(system).unwrap_err(), &["`wrong`", remedy]);
    }
    assert_eq!(frame(&mut world, &log), "+menu menu");
    Ok(())
}

#[test]
fn sta_06_a_restore_or_an_import_runs_no_enter_or_exit_system() -> Result {
    let (mut world, log) = game()?;
    ask(&mut world, Battle);
    frame(&mut world, &log);
    let scoped = world.spawn(DespawnOnExit(Battle));
    let (settled, hash) = (world.snapshot()?, world.state_hash()?);
    ask(&mut world, Menu);
    assert_ne!(world.state_hash()?, hash);
    let pending = world.snapshot()?;
    world.check_determinism(0.1)?;
    log.take();

    for (snapshot, expected) in [(settled, "battle"), (pending, "-battle +menu menu")] {
        let (mut loaded, loaded_log) = game()?;
        loaded.import(&snapshot.export()?, &[])?;
        world.restore(&snapshot)?;
        assert!(world.contains(scoped) && loaded.contains(scoped));
        assert_eq!([frame(&mut world, &log), frame(&mut loaded, &loaded_log)], [expected; 2]);
        assert_eq!(world.state_hash()?, loaded.state_hash()?);
    }
    Ok(())
}

#[test]
fn sta_07_a_following_world_sees_the_outcome_of_a_rollback() -> Result {
    let (mut world, _) = game()?;
    let (mut local, log) = (world_on(1), Log::default());
    local.with_simulation(&mut world, World::follow_state::<Screen>)?;
    add_logging(&mut local, &log)?;
    let button = local.spawn(DespawnOnExit(Menu));
    let mut show = |world: &mut World| local.with_simulation(world, |local| frame(local, &log));
    let change = |world: &mut World, screen| {
        ask(world, screen);
        world.update(0.1);
    };

    assert_eq!(show(&mut world), "");
    world.update(0.1);
    assert_eq!(show(&mut world), "+menu menu");
    let before = world.snapshot()?;
    change(&mut world, Battle);
    assert_eq!(show(&mut world), "-menu +battle battle");
    world.restore(&before)?;
    change(&mut world, Battle);
    assert_eq!(show(&mut world), "battle");
    change(&mut world, Battle);
    assert_eq!(show(&mut world), "-battle +battle battle");
    world.restore(&before)?;
    assert_eq!(show(&mut world), "-battle +menu menu");
    assert!(!local.contains(button) && !local.has_resource::<NextState<Screen>>());
    Ok(())
}

#[test]
fn sta_08_the_inspector_says_which_state_a_system_waits_for() -> Result {
    let (mut world, log) = game()?;
    frame(&mut world, &log);
    let why = |name| {
        let view = observe::systems(&world).into_iter().find(|view| view.name == name).unwrap();
        view.idle.map_or(String::new(), |idle| idle.to_string())
    };
    assert_eq!(why("menu"), "");
    assert_eq!(why("battle"), "the state `Screen` is not Battle");
    assert_eq!(why("+menu"), "it runs only when the state `Screen` enters Menu");
    assert_eq!(why("-battle"), "it runs only when the state `Screen` leaves Battle");
    Ok(())
}
