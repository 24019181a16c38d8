//! Systems of one world that read another, the simulation, through `Sim`.

use dotwork_ecs::*;

use crate::support::*;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(left_out)]
struct Shade(usize);

/// A world with this one system, which reads `simulation`.
fn reader<M>(simulation: &mut World, system: impl IntoSystem<M>) -> Result<World, Error> {
    let mut local = World::with_pool(simulation.pool().clone());
    local.set_error_policy(ErrorPolicy::Collect);
    local.with_simulation(simulation, |local| local.add_system(system))?;
    Ok(local)
}

fn show(local: &mut World, simulation: &mut World) {
    local.with_simulation(simulation, |local| local.update(0.01));
}

#[test]
fn sys_28_jobs_cross_between_the_worlds_and_leave_no_trace() -> Result {
    type Shaded<'w> = Sim<'w, Query<'static, (Entity, &'static A, &'static mut Shade)>>;
    fn mirror(mut shaded: Shaded, mut commands: Commands) {
        shaded.schedule_parallel(|(_, a, shade)| shade.0 = a.0 + 1);
        shaded.job().with(commands.writer()).schedule_parallel(|(entity, ..), commands| {
            commands.spawn((Link(entity), A(0)));
        });
    }
    fn follow(
        mut copies: Query<(&Link, &mut A)>,
        mut both: Sim<ParamSet<(Query<&mut Shade>, Lookup<&Shade>)>>,
    ) -> Result {
        // This job is held back in the simulation when the next one needs its results.
        both.p0()?.schedule_parallel(|shade| shade.0 *= 2);
        copies.job().with(both.p1()?.read()).schedule_parallel(|(link, a), shades| {
            a.0 = shades.get(link.0).unwrap().0;
        });
        both.p0()?.schedule_parallel(|shade| shade.0 = 0);
        Ok(())
    }

    for (mut simulation, entities) in crowds() {
        simulation.add_all(&entities, Shade(0))?;
        let before = (simulation.state_hash()?, simulation.version());
        let mut local = reader(&mut simulation, mirror)?;
        local.with_simulation(&mut simulation, |it| {
            it.add_system(follow.in_group(groups::Presentation))
        })?;
        show(&mut local, &mut simulation);
        assert!(values::<A>(&mut local).into_iter().eq((1..=entities.len()).map(|n| A(2 * n))));
        assert!(values::<Shade>(&mut simulation).iter().all(|shade| shade.0 == 0));
        assert_eq!((simulation.state_hash()?, simulation.version()), before);
        assert!(!simulation.is_in_left_out_system());
    }
    Ok(())
}

#[test]
fn sys_28_what_would_change_the_simulation_is_refused() -> Result {
    #[track_caller]
    fn assert_refused<M>(system: impl IntoSystem<M>, reason: &str) {
        assert_mentions(reader(&mut world_on(1), system).unwrap_err(), &[reason]);
    }

    assert_refused(|_: Sim<Query<&mut A>>| {}, "only reads the simulation, so it cannot write `A`");
    assert_refused(|_: Sim<Commands>| {}, "cannot hold `Commands`");
    assert_refused(|_: Sim<(Time, &mut World)>| {}, "cannot hold `&mut World`");
    assert_refused(|_: Sim<SystemEntity>| {}, "cannot hold `SystemEntity`");
    assert_refused(|_: Sim<Sim<Time>>| {}, "cannot hold `Sim`");
    assert_refused(|_: Sim<Time>, _: &mut World| {}, "`&mut World`");
    assert_refused(|_: Sim<Query<&mut Shade>>, _: Sim<Lookup<&Shade>>| {}, "`Shade`");
    assert_refused((|_: Sim<Query<&A>>| {}).only_when_matched(), "only_when_matched");
    assert_mentions(world_on(1).add_system(|_: Sim<Time>| {}).unwrap_err(), &["local_system"]);

    let mut simulation = world_on(1);
    reader(&mut simulation, |_: Sim<Query<&mut Shade>>, _: Query<&mut Shade>| {})?;
    simulation.insert_resource(1_u8);
    let mut local = reader(&mut simulation, |mut score: Sim<ResMut<u8>>| **score += 1)?;
    show(&mut local, &mut simulation);
    local.update(0.01);
    let reports = reports(&mut local);
    assert_mentions(&reports[0], &["`u8`", "only reads it"]);
    assert_mentions(&reports[1], &["none is lent"]);
    assert_eq!(*simulation.resource::<u8>()?, 1);
    Ok(())
}

#[test]
fn sys_28_change_filters_follow_the_simulation_through_a_restore_and_a_restart() -> Result {
    let game = |count| {
        let (mut world, _) = crowd(1, count);
        let write = |time: Time, mut all: Query<&mut A>| {
            if time.tick() == 3 {
                all.for_each(|a| a.0 += 1);
            }
        };
        world.add_system(write).map(|_| world)
    };
    let (mut simulation, log) = (game(5)?, Log::default());
    let seen = log.clone();
    let system = move |sim: Sim<(Query<Entity, Changed<A>>, Lookup<&B>, Time, Local<u8>)>| {
        let (changed, others, time, mut runs) = sim.into_inner();
        *runs += 1;
        let count = changed.iter().filter(|&entity| others.has(entity)).count();
        seen.push(format!("{}@{}:{count}", *runs, time.tick()));
    };
    let mut local = reader(&mut simulation, system)?;
    let mut frame = |simulation: &mut World| {
        simulation.update(0.01);
        show(&mut local, simulation);
    };
    (0..4).for_each(|_| frame(&mut simulation));
    let snapshot = simulation.snapshot()?;
    frame(&mut simulation);
    simulation.restore(&snapshot)?;
    frame(&mut simulation);
    frame(&mut simulation);
    frame(&mut game(2)?);
    assert_eq!(log.take(), "1@1:5 2@2:0 3@3:5 4@4:0 5@5:0 6@5:5 7@6:0 8@1:2");
    Ok(())
}

#[test]
fn sys_28_each_event_is_seen_once_and_resources_are_fresh() -> Result {
    #[derive(BufferElement, Clone, Copy)]
    struct Ping(u64);
    struct Census(usize);

    let (mut simulation, log) = (world_on(1), Log::default());
    let radar = simulation.spawn(Buffer::<Ping>::new());
    simulation.add_event_buffers::<Ping>();
    simulation.add_system(move |world: &mut World| {
        let events = vec![(radar, Ping(world.time().tick()))];
        world.spawn(());
        world.send_to_buffers(events);
    })?;
    simulation.insert_left_out_resource(Census(0));
    simulation.refresh_on_borrow(|world, census: &mut Census| census.0 = world.entity_count());

    let seen = log.clone();
    let mut local = reader(
        &mut simulation,
        move |pings: Sim<Single<&Buffer<Ping>>>, census: Sim<Res<Census>>| {
            seen.push(format!(
                "{:?}/{}",
                Vec::from_iter(pings.iter().map(|ping| ping.0)),
                census.0
            ));
        },
    )?;
    simulation.update(0.01);
    for updates in [1, 0, 3] {
        (0..updates).for_each(|_| simulation.update(0.01));
        let hash = simulation.state_hash()?;
        show(&mut local, &mut simulation);
        assert_eq!(simulation.state_hash()?, hash);
    }
    assert_eq!(log.take(), "[2]/3 []/3 [3, 4, 5]/6");
    Ok(())
}

#[test]
fn sys_28_the_simulation_comes_back_after_a_panic() -> Result {
    for (mut simulation, entities) in crowds() {
        let system =
            |time: Time, mut all: Sim<Query<&A, Changed<A>>>, mut commands: Commands| match time
                .tick()
            {
                1 => blow_up(),
                2 => _ = commands.spawn(B(all.count())),
                _ => {
                    all.changed_since(0);
                    all.schedule_parallel(|_| blow_up());
                }
            };
        simulation.add_system(|| {})?;
        simulation.update(0.01);
        let mut local = reader(&mut simulation, system)?;
        assert!(panics(|| show(&mut local, &mut simulation)));
        show(&mut local, &mut simulation);
        assert_eq!(values::<B>(&mut local), [B(entities.len())]);
        assert_mentions(panic_of(|| show(&mut local, &mut simulation)), &["a job", "boom"]);
        simulation.spawn(());
        assert_eq!(simulation.entity_count(), entities.len() + 1);
    }
    Ok(())
}
