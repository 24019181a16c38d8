//! When observers run, and what they may set off.

use dotwork_ecs::observe::{SystemKind, systems};
use dotwork_ecs::*;

use crate::Ping;
use crate::support::*;

/// An observer that logs its name and the size of each batch.
fn on_add<T: Component>(log: &Log, name: &'static str) -> SystemConfig {
    let log = log.clone();
    (move |new: OnAdd<T>| log.push(format!("{name}:{}", new.len()))).named(name)
}

#[test]
fn obs_02_observers_run_at_playback_points_and_after_ticks() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.add_observer(on_add::<A>(&log, "first"))?;
    world.add_observer(on_add::<A>(&log, "second"))?;
    let spawn = |mut commands: Commands| _ = (commands.spawn(A(0)), commands.spawn(A(0)));
    world.add_system(log.system("init").in_group(groups::Initialization))?;
    world.add_system(spawn.rate(FixedRate::new(0.1)))?;
    world.add_system(log.system("ticked"))?;
    world.add_system(|world: &mut World| -> Result {
        world.spawn(A(0));
        world.run(|mut commands: Commands| _ = commands.spawn(A(0)))
    })?;
    world.add_system(spawn)?;
    world.add_system(log.system("end"))?;
    world.add_system(log.system("draw").in_group(groups::Presentation))?;
    world.spawn(A(0));
    assert_eq!(log.take(), "");
    world.update(0.15);
    assert_eq!(
        log.take(),
        "first:1 second:1 init first:2 second:2 first:2 second:2 ticked end first:4 second:4 draw"
    );
    Ok(())
}

#[test]
fn obs_02_outside_an_update_observers_run_after_run_and_play() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.add_observer(on_add::<A>(&log, "seen"))?;
    world.run(|world: &mut World| _ = world.spawn(A(0)))?;
    let mut commands = CommandBuffer::new();
    (0..2).for_each(|_| _ = commands.spawn(A(0)));
    commands.play(&mut world)?;
    world.run_observers();
    assert_eq!(log.take(), "seen:1 seen:2");
    Ok(())
}

#[test]
fn obs_02_an_observer_waits_for_its_condition_and_its_parameters() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.add_observer(on_add::<A>(&log, "tagged").require::<With<Tag>>())?;
    let seen = log.clone();
    world.add_observer(move |new: OnAdd<A>, _: Single<&B>| seen.push(new.len()))?;
    for _ in 0..2 {
        world.spawn(A(0));
        world.run_observers();
    }
    assert_eq!((log.take(), reports(&mut world).len()), (String::new(), 2));
    world.spawn((Tag, B(0)));
    world.run_observers();
    assert_eq!(log.take(), "tagged:2 2");
    Ok(())
}

#[test]
fn obs_03_commands_play_after_each_observer_and_rounds_repeat_until_all_is_quiet() -> Result {
    fn follow(gone: OnDestroy<Link>, mut commands: Commands) {
        gone.iter().for_each(|(_, next)| commands.despawn(next.0));
    }
    let (mut world, log) = (world_on(1), Log::default());
    world.add_observer(on_add::<B>(&log, "before"))?;
    world.add_observer(|new: OnAdd<A>, mut commands: Commands| {
        new.iter().for_each(|&entity| commands.add(entity, B(0)));
    })?;
    world.add_observer(on_add::<B>(&log, "after"))?;
    world.add_observer(follow)?;
    let first = world.spawn(A(0));
    world.run_observers();
    assert_eq!(log.take(), "after:1 before:1");

    let length = if cfg!(miri) { 20 } else { 5000 };
    let head = (0..length).fold(first, |next, _| world.spawn(Link(next)));
    world.despawn(head);
    world.run_observers();
    assert_eq!((world.entity_count(), reports(&mut world)), (0, vec![]));
    Ok(())
}

#[test]
#[cfg_attr(miri, ignore = "it takes many rounds")]
fn obs_03_an_endless_cascade_is_an_error_that_names_it() -> Result {
    fn strip(new: OnAdd<Tag>, mut commands: Commands) {
        new.iter().for_each(|&entity| commands.remove::<Tag>(entity));
    }
    fn dress(bare: OnRemove<Tag>, mut commands: Commands) {
        bare.iter().for_each(|&(entity, tag)| commands.add(entity, tag));
    }
    fn breed(heard: EventReader<Ping>, mut pings: EventWriter<Ping>) {
        pings.extend(std::iter::repeat_n(Ping(0), 2 * heard.len()));
    }
    let (mut world, log) = (world_on(1), Log::default());
    world.add_observer(on_add::<A>(&log, "bystander"))?;
    world.add_observer(strip)?;
    world.add_observer(dress)?;
    world.add_observer(breed)?;
    world.spawn((A(0), Tag));
    world.update(0.01);
    let [report] = &reports(&mut world)[..] else { panic!("there is one error") };
    assert_mentions(report, &["`strip` reading `OnAdd<Tag>`, `dress` reading `OnRemove<Tag>`"]);
    assert!(!report.contains("bystander"));

    world.send(Ping(0));
    world.update(0.01);
    let [report] = &reports(&mut world)[..] else { panic!("there is one error") };
    assert_mentions(report, &["`breed` reading `Ping`", "after 23 rounds"]);
    Ok(())
}

#[test]
fn obs_04_events_are_aimed_at_entities_by_the_world_and_by_jobs() -> Result {
    #[derive(Event, Clone)]
    struct Gift(Entity);

    for (mut world, entities) in crowds() {
        world.add_observer(|gifts: On<Gift>, mut commands: Commands| {
            gifts.iter().for_each(|gift| commands.add(gift.target, Link(gift.0)));
        })?;
        world.add_system(|gifts: EventReader<Gift>| assert!(gifts.is_empty()))?;
        world.add_system(|mut all: Query<(Entity, &A)>, mut commands: Commands| {
            all.job().with(commands.writer()).schedule_parallel(|(entity, a), commands| {
                let present = commands.spawn(C(a.0));
                commands.trigger(entity, Gift(present));
            });
        })?;
        world.update(0.01);
        for (at, &entity) in entities.iter().enumerate() {
            assert_eq!(*world.get::<C>(world.get::<Link>(entity)?.0)?, C(at));
        }

        world.despawn(entities[0]);
        let gone = world.trigger(entities[0], Gift(Entity::NULL));
        assert!(matches!(gone, Err(Error::NoSuchEntity { .. })));
        world.run(|mut commands: Commands| commands.trigger(entities[0], Gift(Entity::NULL)))?;
        assert_eq!(reports(&mut world), [""; 0]);
    }
    Ok(())
}

#[test]
fn obs_06_observers_are_listed_switched_and_removed_like_systems() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let id = world.add_observer(on_add::<A>(&log, "seen"))?;
    let frame = |world: &mut World| {
        world.spawn(A(0));
        world.update(0.01);
        log.take()
    };
    assert_eq!(frame(&mut world), "seen:1");
    let view = systems(&world).into_iter().find(|view| view.id == id).unwrap();
    assert_eq!((view.kind, view.idle), (SystemKind::Observer, None));

    world.set_system_enabled(id, false)?;
    assert_eq!(frame(&mut world), "");
    assert!(!world.system_info(id)?.is_running);
    world.set_system_enabled(id, true)?;
    assert_eq!(frame(&mut world), "seen:1");
    world.remove_system(id)?;
    assert_eq!(frame(&mut world), "");

    let seen = log.clone();
    let once = move |mut both: ParamSet<(OnAdd<A>, &mut World)>| -> Result {
        seen.push(both.p0()?.len());
        let world = both.p1()?;
        world.spawn(A(0));
        let own = systems(world).into_iter().find(|view| view.name == "once").unwrap();
        Ok(world.remove_system(own.id)?)
    };
    world.add_observer(once.named("once"))?;
    assert_eq!([frame(&mut world), frame(&mut world)], ["1", ""]);
    world.check_invariants();
    Ok(())
}

#[test]
fn obs_06_an_observer_needs_a_reader_and_takes_no_place() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    assert_mentions(world.add_observer(|| {}).unwrap_err(), &["nothing to observe"]);
    let count = systems(&world).len();
    for wrong in [
        on_add::<A>(&log, "a").in_group(groups::FixedStep),
        on_add::<A>(&log, "a").last(),
        on_add::<A>(&log, "a").rate(FixedRate::default()),
    ] {
        assert_mentions(world.add_observer(wrong).unwrap_err(), &["`a`", "order of adding"]);
    }
    assert_eq!(systems(&world).len(), count);
    let id = world.add_observer(on_add::<A>(&log, "a"))?;
    assert_mentions(world.add_to_group(groups::FixedStep, id).unwrap_err(), &["is an observer"]);
    Ok(())
}

#[test]
fn obs_07_after_a_panic_its_commands_are_played_and_the_others_miss_nothing() -> Result {
    for is_in_job in [false, true] {
        let (mut world, log) = (world_on(2), Log::default());
        let faulty = move |new: OnAdd<A>, jobs: Jobs, mut commands: Commands| {
            commands.spawn(B(new.len()));
            if new.len() == 1 && is_in_job {
                jobs.with(()).schedule(|()| blow_up());
            } else if new.len() == 1 {
                blow_up();
            }
        };
        world.add_observer(faulty.named("faulty"))?;
        world.add_observer(on_add::<A>(&log, "later"))?;
        world.spawn(A(0));
        assert_mentions(panic_of(|| world.update(0.01)), &["`faulty`", "boom"]);
        assert_eq!(values::<B>(&mut world), [B(1)]);
        world.spawn_batch([A(0); 2]);
        world.update(0.01);
        assert_eq!((log.take(), values::<B>(&mut world)), ("later:3".into(), vec![B(1), B(2)]));
    }
    Ok(())
}
