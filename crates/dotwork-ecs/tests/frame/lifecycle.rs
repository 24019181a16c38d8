//! Hooks, requirements, enabling, and systems that change the set of systems.

use dotwork_ecs::*;

use crate::support::*;

/// Logs each hook, followed by `N`.
struct Probe<const N: u8>(Log);

impl<const N: u8> System for Probe<N> {
    type Params = ();

    fn create(&mut self, _: &mut World) -> Result {
        self.0.push(format!("create{N}"));
        if N == BROKEN { Err(Failure::new("no device")) } else { Ok(()) }
    }

    fn start(&mut self, _: &mut World) -> Result {
        self.0.push(format!("start{N}"));
        Ok(())
    }

    fn update(&mut self, (): ()) -> Result {
        self.0.push(format!("update{N}"));
        Ok(())
    }

    fn stop(&mut self, _: &mut World) -> Result {
        self.0.push(format!("stop{N}"));
        Ok(())
    }

    fn destroy(&mut self, _: &mut World) {
        self.0.push(format!("destroy{N}"));
    }
}

const BROKEN: u8 = 9;

struct Outer;
impl Group for Outer {}
struct Inner;
impl Group for Inner {}

fn frame(world: &mut World, log: &Log) -> String {
    world.update(0.01);
    log.take()
}

#[test]
fn sys_01_hooks_run_in_spells_between_create_and_destroy() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let probe = world.add_system(Probe::<1>(log.clone()))?;
    assert_eq!(frame(&mut world, &log), "create1 start1 update1");
    assert_eq!(frame(&mut world, &log), "update1");
    world.set_system_enabled(probe, false)?;
    assert_eq!(frame(&mut world, &log), "stop1");
    world.set_system_enabled(probe, true)?;
    assert_eq!(frame(&mut world, &log), "start1 update1");
    drop(world);
    assert_eq!(log.take(), "stop1 destroy1");
    Ok(())
}

#[test]
fn sys_02_stop_fires_once_and_only_after_a_start() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let needed = world.spawn(Tag);
    let probe = world.add_system(Probe::<1>(log.clone()).require::<With<Tag>>())?;
    world.add_system(Probe::<2>(log.clone()).disabled())?;
    assert_eq!(frame(&mut world, &log), "create1 create2 start1 update1");
    world.despawn(needed);
    assert!(world.system_info(probe)?.is_running);
    assert_eq!(frame(&mut world, &log), "stop1");
    assert_eq!(frame(&mut world, &log), "");
    drop(world);
    assert_eq!(log.take(), "destroy2 destroy1");
    Ok(())
}

#[test]
fn sys_03_empty_queries_stop_only_a_system_that_opts_in() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let system = |name: &'static str| {
        let log = log.clone();
        move |_: Query<&A>, _: Query<&B>| log.push(name)
    };
    world.add_system(system("always"))?;
    world.add_system(system("matched").only_when_matched())?;
    assert_eq!(frame(&mut world, &log), "always");
    world.spawn(B(0));
    assert_eq!(frame(&mut world, &log), "always matched");
    Ok(())
}

#[test]
fn sys_04_requirements_must_all_be_met_and_override_matching() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.add_system(log.system("all").require::<With<A>>().require::<With<B>>())?;
    world.add_system(log.system("any").require::<Or<(With<A>, With<B>)>>())?;
    let own = log.clone();
    let unmatched = move |_: Query<&C>| own.push("overrides");
    world.add_system(unmatched.only_when_matched().require::<With<A>>())?;
    assert_eq!(frame(&mut world, &log), "");
    world.spawn(B(0));
    assert_eq!(frame(&mut world, &log), "any");
    world.spawn(A(0));
    assert_eq!(frame(&mut world, &log), "all any overrides");
    Ok(())
}

#[test]
fn sys_04_both_tests_ignore_filters_and_bits() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let lamp = world.spawn((Lit, A(0)));
    world.set_enabled::<Lit>(lamp, false)?;
    world.add_system(log.system("required").require::<(With<Lit>, Changed<A>)>())?;
    let own = log.clone();
    let count = move |lit: Query<(), (With<Lit>, Changed<A>)>| own.push(lit.count());
    world.add_system(count.only_when_matched())?;
    assert_eq!(frame(&mut world, &log), "required 0");
    assert_eq!(frame(&mut world, &log), "required 0");
    Ok(())
}

#[test]
fn sys_05_creation_obeys_constraints_and_teardown_reverses_it() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let late = Probe::<1>(log.clone()).in_group(groups::Initialization);
    world.add_system(late.create_after(SystemKey::of::<Probe<2>>()))?;
    let middle = world.add_system(Probe::<2>(log.clone()))?;
    let early = Probe::<3>(log.clone()).in_group(groups::Presentation);
    world.add_system(early.create_before(middle))?;
    world.create_systems()?;
    assert_eq!(log.take(), "create3 create2 create1");
    drop(world);
    assert_eq!(log.take(), "destroy1 destroy2 destroy3");
    Ok(())
}

#[test]
fn sys_05_a_system_whose_create_fails_is_not_registered() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let broken = world.add_system(Probe::<BROKEN>(log.clone()))?;
    world.add_system(log.system("next"))?;
    assert_eq!(frame(&mut world, &log), "create9 next");
    assert_mentions(&reports(&mut world)[0], &["Probe<9>", "no device"]);
    assert!(world.system_info(broken).is_err());

    world.add_system(Probe::<BROKEN>(log.clone()))?;
    assert_mentions(world.create_systems().unwrap_err(), &["could not be created", "no device"]);
    drop(world);
    assert_eq!(log.take(), "create9");
    Ok(())
}

#[test]
fn sys_10_disabling_a_group_stops_descendants_and_keeps_their_flags() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.add_system(Outer)?;
    world.add_system(Inner.in_group(Outer))?;
    let on = world.add_system(Probe::<1>(log.clone()).in_group(Inner))?;
    let off = world.add_system(Probe::<2>(log.clone()).in_group(Inner).disabled())?;
    frame(&mut world, &log);
    world.set_system_enabled(Outer, false)?;
    assert_eq!(frame(&mut world, &log), "stop1");
    let info = world.system_info(on)?;
    assert!(info.is_enabled && !info.is_running);
    world.set_system_enabled(Outer, true)?;
    assert_eq!(frame(&mut world, &log), "start1 update1");
    assert!(!world.system_info(off)?.is_enabled);
    Ok(())
}

#[test]
fn sys_13_a_hidden_entity_serves_singletons_and_goes_with_its_system() -> Result {
    fn keep(SystemEntity(own): SystemEntity, world: &mut World) -> Result {
        world.add(own, A(7))?;
        Ok(())
    }
    let mut world = world_on(1);
    world.add_system(keep)?;
    world.update(0.01);
    let own = world.system_entity(keep)?;
    assert_eq!(world.query::<&A>().count(), 0);
    assert_eq!(world.find_singleton::<A>()?, Some(own));
    world.run(|a: Single<&A>| assert_eq!(a.0, 7))?;
    world.remove_system(keep)?;
    assert!(!world.contains(own));
    Ok(())
}

#[test]
fn sys_20_a_manual_system_runs_by_hand_and_worlds_share_nothing() -> Result {
    fn count(mut runs: Local<usize>, mut total: Single<&mut A>) {
        *runs += 1;
        total.0 = *runs;
    }
    fn plugin(world: &mut World) -> Result {
        world.spawn_singleton(A(0))?;
        world.add_system(count.manual())?;
        Ok(())
    }
    let (mut first, mut second) = (world_on(1), world_on(1));
    assert_mentions(first.update_system(count).unwrap_err(), &["count", "add it first"]);
    first.add_plugin(plugin)?;
    first.add_plugin(plugin)?;
    second.add_plugin(plugin)?;
    first.update(0.01);
    assert_eq!(first.singleton::<A>()?.0, 0);
    first.update_system(count)?;
    first.update_system(count)?;
    second.update_system(count)?;
    assert_eq!((first.singleton::<A>()?.0, second.singleton::<A>()?.0), (2, 1));
    Ok(())
}

#[test]
fn a_system_can_remove_itself_or_its_group() -> Result {
    fn quit(world: &mut World) -> Result {
        world.spawn(Tag);
        Ok(world.remove_system(quit)?)
    }
    let (mut world, log) = (world_on(1), Log::default());
    world.add_system(quit)?;
    world.add_system(Outer)?;
    world.add_system((|world: &mut World| world.remove_system(Outer)).in_group(Outer))?;
    world.add_system(Probe::<1>(log.clone()).in_group(Outer))?;
    assert_eq!(frame(&mut world, &log), "create1 start1 update1 stop1 destroy1");
    assert_eq!(frame(&mut world, &log), "");
    assert_eq!((world.entity_count(), reports(&mut world).len()), (1, 0));
    Ok(())
}

#[test]
fn a_system_can_update_another_but_not_itself_or_the_world() -> Result {
    fn nested(world: &mut World) -> Result {
        Ok(world.update_system(nested)?)
    }
    let (mut world, log) = (world_on(1), Log::default());
    let helper = world.add_system(log.system("helper").manual())?;
    world.add_system(move |world: &mut World| world.update_system(helper))?;
    world.add_system(nested)?;
    assert_eq!(frame(&mut world, &log), "helper");
    assert_mentions(&reports(&mut world)[0], &["nested", "inside itself"]);

    world.add_system((|world: &mut World| world.update(0.5)).named("again"))?;
    assert_mentions(panic_of(|| world.update(0.01)), &["`again`", "inside its own update"]);
    assert_eq!(world.time().tick(), 2);
    Ok(())
}

#[test]
fn a_system_that_replaces_its_world_is_stopped() -> Result {
    let (mut world, _) = crowd(2, MANY);
    world.add_system(|mut all: Query<&mut A>| _ = all.schedule_parallel(|a| a.0 += 1))?;
    world.add_system(|world: &mut World| *world = World::new())?;
    assert_mentions(panic_of(|| world.update(0.01)), &["must not replace the world"]);
    world.update(0.01);
    assert_eq!(world.entity_count(), 0);
    Ok(())
}

#[test]
fn sys_01_a_failed_start_is_tried_again_and_a_failed_stop_still_stops() -> Result {
    struct Device(Log, u32);

    impl System for Device {
        type Params = ();

        fn start(&mut self, _: &mut World) -> Result {
            self.1 += 1;
            if self.1 == 1 { Err(Failure::new("not ready")) } else { Ok(()) }
        }

        fn update(&mut self, (): ()) -> Result {
            self.0.push("update");
            Ok(())
        }

        fn stop(&mut self, _: &mut World) -> Result {
            Err(Failure::new("stuck"))
        }

        fn destroy(&mut self, _: &mut World) {
            self.0.push("destroy");
        }
    }

    let (mut world, log) = (world_on(1), Log::default());
    let device = world.add_system(Device(log.clone(), 0))?;
    world.update(0.1);
    assert_mentions(reports(&mut world).concat(), &["Device", "not ready"]);
    assert!(!world.system_info(device)?.is_running && log.take().is_empty());
    world.update(0.1);
    world.remove_system(device)?;
    assert_mentions(reports(&mut world).concat(), &["Device", "stuck"]);
    assert_eq!(log.take(), "update destroy");
    Ok(())
}

#[test]
fn a_list_with_a_refused_system_adds_none() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let clash = |_: Query<&mut A>, _: Query<&A>| {};
    assert!(world.add_systems_in(groups::Simulation, (log.system("lost"), clash)).is_err());
    world.add_systems_in(groups::Simulation, (log.system("late").last(), log.system("early")))?;
    world.update(0.1);
    assert_eq!(log.take(), "early late");
    Ok(())
}
