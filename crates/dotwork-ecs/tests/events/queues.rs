//! Sending events, and reading each exactly once.

use dotwork_ecs::*;
use dotwork_jobs::{JobCell, JobList};

use crate::support::*;
use crate::{Ping, count_ticks, listener};

fn send_all(mut all: Query<&A>, mut pings: EventWriter<Ping>) {
    all.job().with(pings.writer()).schedule_parallel(|a, pings| pings.send(Ping(a.0)));
}

#[test]
fn evt_01_events_come_in_the_order_of_a_serial_run() -> Result {
    fn mixed(mut all: Query<&A>, jobs: Jobs, mut pings: EventWriter<Ping>) {
        pings.send(Ping(7));
        all.job().with(pings.writer()).schedule_parallel(|a, pings| {
            pings.extend((0..a.0 % 3).map(|_| Ping(a.0)));
        });
        drop(pings.writer());
        pings.send(Ping(8));
        let job = jobs.with(pings.writer()).indices(500);
        job.schedule_parallel(|index, pings| pings.send(Ping(index)));
    }
    for (mut world, entities) in crowds() {
        let mut heard = world.subscribe::<Ping>();
        world.add_system(mixed)?;
        world.add_system(|world: &mut World| world.send(Ping(9)))?;
        world.add_system(send_all)?;
        let of_job = (0..entities.len()).flat_map(|at| vec![at; at % 3]);
        let expected = [6, 7].into_iter().chain(of_job).chain([8]).chain(0..500).chain([9]);
        let expected = Vec::from_iter(expected.chain(0..entities.len()).map(Ping));
        // Later frames reuse the memory of earlier ones.
        for _ in 0..3 {
            world.send(Ping(6));
            world.update(0.01);
            let events = heard.read(&world);
            assert_eq!((events.len(), events.iter().len()), (expected.len(), expected.len()));
            assert!(events.iter().eq(&expected));
            let mut rest = events.iter();
            rest.nth(4);
            assert_eq!(
                rest.map(|it| it.0).sum::<usize>(),
                expected[5..].iter().map(|it| it.0).sum()
            );
        }
    }
    Ok(())
}

#[test]
fn evt_02_each_reader_hears_each_event_once_whenever_it_runs() -> Result {
    let mut world = world_on(2);
    let logs = [(); 5].map(|()| Log::default());
    world.add_system(listener(&logs[0], "").in_group(groups::Initialization))?;
    world.add_system(listener(&logs[1], "").in_group(groups::FixedStep))?;
    world.add_system(listener(&logs[2], "").rate(VariableRate::new(0.3)))?;
    world.add_system(listener(&logs[3], "").require::<With<Tag>>())?;
    let by_hand = world.add_system(listener(&logs[4], "").manual())?;
    let sender = world.add_system(count_ticks)?;
    (0..200).for_each(|frame| world.update([0.001, 0.002, 0.05][frame % 3]));

    world.remove_system(sender)?;
    world.spawn(Tag);
    (0..3).for_each(|_| world.update(0.2));
    world.update_system(by_hand)?;
    let expected = Vec::from_iter((1..=200).map(|tick| tick.to_string())).join(" ");
    logs.iter().for_each(|log| assert_eq!(log.take(), expected));
    assert_eq!(reports(&mut world), [""; 0]);
    Ok(())
}

#[test]
fn evt_02_a_system_hears_its_own_events_at_its_next_run() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.send(Ping(50));
    world.add_system(|heard: EventReader<Ping>, mut pings: EventWriter<Ping>| {
        pings.extend(heard.iter().map(|ping| Ping(ping.0 + 1)));
        assert_eq!(heard.len(), 1);
    })?;
    world.add_system(listener(&log, ""))?;
    world.send(Ping(0));
    (0..3).for_each(|_| world.update(0.01));
    assert_eq!(log.take(), "0 1 2 3");
    Ok(())
}

#[test]
fn evt_03_jobs_read_events_while_the_main_thread_goes_on() -> Result {
    let (mut world, entities) = crowd(3, MANY);
    let (gate, opener) = (Gate::default(), Log::default());
    let held = gate.clone();
    world.add_system(move |mut all: Query<&A>, mut pings: EventWriter<Ping>| {
        let gate = held.clone();
        pings.send(Ping(1));
        all.job().with(pings.writer()).schedule_parallel(move |a, pings| {
            gate.pass();
            pings.extend((a.0 % 7 == 0).then_some(Ping(a.0)));
        });
    })?;
    world.insert_left_out_resource((JobList::<(usize, usize)>::new(), JobCell::new(0_usize)));
    type Results = (JobList<(usize, usize)>, JobCell<usize>);
    world.add_system(|pings: EventReader<Ping>, jobs: Jobs, mut results: ResMut<Results>| {
        let job = jobs.with((pings.each(), results.0.appender())).all_indices().batch(5);
        job.schedule_parallel(|index, (ping, seen)| seen.push((index, ping.0)));
        jobs.with((&pings, results.1.write())).schedule(|(all, count)| *count = all.len());
    })?;
    world.add_system(|pings: EventReader<Ping>, mut all: Query<&mut B>| {
        all.job().with(&pings).schedule_parallel(|b, pings| b.0 = pings.len());
    })?;
    let log = opener.clone();
    world.add_system(move || (log.push("opened"), gate.open()).1)?;
    world.update(0.01);

    let expected = Vec::from_iter([1].into_iter().chain((0..MANY).step_by(7)).enumerate());
    let results = world.resource::<Results>()?;
    assert_eq!((results.0.get(), *results.1.get()), (&expected[..], expected.len()));
    assert_eq!(*world.get::<B>(entities[MANY - 1])?, B(expected.len()));
    assert_eq!(opener.take(), "opened");
    Ok(())
}

#[test]
fn evt_03_a_job_cannot_have_more_indices_than_events() -> Result {
    let mut world = world_on(2);
    world.add_system(|pings: EventReader<Ping>, jobs: Jobs| {
        jobs.with(pings.each()).indices(2).schedule_parallel(|_, _| {});
    })?;
    world.send(Ping(0));
    assert_mentions(panic_of(|| world.update(0.01)), &["2 indices", "only 1 events"]);
    Ok(())
}

#[test]
fn evt_04_a_system_that_is_switched_off_hears_nothing_and_keeps_what_it_had() -> Result {
    #[derive(Group)]
    struct Ears;

    let (mut world, log) = (world_on(1), Log::default());
    world.add_system(Ears)?;
    let own = world.add_system(listener(&log, "a"))?;
    world.add_system(listener(&log, "b").in_group(Ears))?;
    let moved = world.add_system(listener(&log, "c"))?;
    world.add_system(listener(&log, "d").disabled())?;
    world.send(Ping(1));
    world.set_system_enabled(own, false)?;
    world.set_system_enabled(Ears, false)?;
    world.add_to_group(Ears, moved)?;
    world.send(Ping(2));
    world.update(0.01);
    world.send(Ping(3));
    world.set_system_enabled(own, true)?;
    world.set_system_enabled(Ears, true)?;
    world.send(Ping(4));
    world.update(0.01);
    assert_eq!(log.take(), "b1 b4 c1 c4 a1 a4");
    Ok(())
}

#[test]
fn evt_04_a_system_hears_what_is_sent_while_it_is_in_its_state() -> Result {
    #[derive(dotwork_describe::Describe, Clone, PartialEq)]
    enum Screen {
        Game,
        Menu,
    }
    let (mut world, log) = (world_on(1), Log::default());
    world.add_state(Screen::Game)?;
    world.add_system(listener(&log, "game").in_state(Screen::Game))?;
    world.add_system(listener(&log, "menu").in_state(Screen::Menu))?;
    world.add_system((|world: &mut World| world.send(Ping(50))).on_enter(Screen::Menu))?;
    world.add_system(count_ticks)?;
    let seen = log.clone();
    let mourn = move |gone: OnDestroy<A>| seen.push(format!("gone{}", gone.len()));
    world.add_observer(mourn.in_state(Screen::Game))?;
    world.spawn((A(0), DespawnOnExit(Screen::Game)));
    world.send(Ping(0));
    let mut frames = Vec::new();
    for next in [None, Some(Screen::Menu), None, Some(Screen::Game), None] {
        next.into_iter().for_each(|it| world.resource_mut::<NextState<_>>().unwrap().set(it));
        world.update(0.01);
        frames.push(log.take());
    }
    assert_eq!(frames, ["game0", "gone1 menu50", "menu2", "game1", "game4"]);
    Ok(())
}

#[test]
fn evt_02_a_condition_may_read_events_and_a_skipped_system_misses_none() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.add_system(count_ticks)?;
    let third = |pings: EventReader<Ping>| pings.iter().any(|ping| ping.0 % 3 == 0);
    world.add_system(listener(&log, "a").run_if(third))?;
    world.add_observer(listener(&log, "b").run_if(third))?;
    (0..4).for_each(|_| world.update(0.01));
    assert_eq!(log.take(), "a1 a2 a3 b1 b2 b3");
    let sends = world.add_system((|| {}).run_if(|_: EventWriter<Ping>| true));
    assert_mentions(sends.unwrap_err(), &["run condition", "`EventWriter`"]);
    Ok(())
}

#[test]
fn evt_05_a_backlog_is_bounded_and_its_loss_is_reported_once() -> Result {
    #[derive(Event, Clone, Debug, PartialEq)]
    #[event(backlog = 100)]
    struct Drip(usize);

    let (mut world, log) = (world_on(1), Log::default());
    let seen = log.clone();
    let sleeper = move |drips: EventReader<Drip>| {
        let (first, last) = (drips.iter().next().unwrap(), drips.iter().last().unwrap());
        assert!(drips.iter().map(|drip| drip.0).eq(first.0..=last.0));
        seen.push(format!("{}..={}", first.0, last.0));
    };
    let sleeper = world.add_system(sleeper.named("sleeper").manual())?;
    let mut prompt = world.subscribe::<Drip>();
    for drip in 0..100 {
        world.send(Drip(drip));
        world.update(0.01);
        assert_eq!(prompt.read(&world).len(), 1);
    }
    assert_eq!(reports(&mut world), [""; 0]);
    drop(prompt);
    for drip in 100..1000 {
        world.send(Drip(drip));
        world.update(0.01);
    }
    let [report] = &reports(&mut world)[..] else { panic!("there is one warning") };
    assert_mentions(report, &["`sleeper`", "`Drip`", "100"]);
    world.update_system(sleeper)?;
    assert_eq!(log.take(), "918..=999");

    // A reader that keeps up loses nothing of a burst.
    world.add_to_group(groups::Initialization, sleeper)?;
    world.add_system(|mut drips: EventWriter<Drip>| drips.extend((0..500).map(Drip)))?;
    world.send(Drip(0));
    (0..3).for_each(|_| world.update(0.01));
    assert_eq!((log.take(), reports(&mut world)), ("0..=0 0..=499 0..=499".into(), vec![]));
    Ok(())
}

#[test]
fn evt_05_events_are_dropped_once_all_have_read_them() -> Result {
    #[derive(Event, Clone)]
    struct Parcel(std::sync::Arc<u32>);

    let (mut world, counted) = (world_on(1), std::sync::Arc::new(0));
    world.send(Parcel(counted.clone()));
    assert_eq!(std::sync::Arc::strong_count(&counted), 1);
    world.add_system(|parcels: EventReader<Parcel>| assert_eq!(parcels.len(), 1))?;
    world.send(Parcel(counted.clone()));
    world.update(0.01);
    assert_eq!(std::sync::Arc::strong_count(&counted), 1);
    Ok(())
}

#[test]
fn evt_08_events_wait_for_a_missing_parameter_and_are_not_repeated_after_a_panic() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let seen = log.clone();
    world.add_system(
        move |pings: EventReader<Ping>, _: Single<&A>, mut out: EventWriter<Ping>| {
            pings.iter().for_each(|ping| seen.push(ping.0));
            if pings.iter().any(|ping| ping.0 == 13) {
                out.send(Ping(14));
                blow_up();
            }
        },
    )?;
    world.send(Ping(1));
    world.update(0.01);
    world.spawn(A(0));
    world.send(Ping(13));
    assert!(panics(|| world.update(0.01)));
    world.update(0.01);
    assert_eq!(log.take(), "1 13 14");
    Ok(())
}

#[test]
fn evt_08_a_sending_job_may_panic() -> Result {
    for (mut world, entities) in crowds() {
        let mut heard = world.subscribe::<Ping>();
        world.add_system(|time: Time, mut all: Query<&A>, mut pings: EventWriter<Ping>| {
            all.job().with(pings.writer()).schedule_parallel(move |a, pings| {
                pings.send(Ping(a.0));
                if time.tick() == 1 && a.0 == 50 {
                    blow_up();
                }
            });
        })?;
        world.add_system(|pings: EventReader<Ping>, jobs: Jobs| {
            jobs.with(pings.each()).all_indices().schedule_parallel(|_, _| {});
        })?;
        assert_mentions(panic_of(|| world.update(0.01)), &["boom"]);
        assert!(heard.read(&world).len() <= entities.len());
        for _ in 0..2 {
            world.update(0.01);
            assert!(heard.read(&world).iter().map(|ping| ping.0).eq(0..entities.len()));
        }
    }
    Ok(())
}

#[test]
fn evt_09_misuse_is_refused() -> Result {
    let (mut world, mut other) = (world_on(1), world_on(1));
    let once = world.run(|_: EventReader<Ping>| {}).unwrap_err();
    assert_mentions(once, &["`Ping`", "`World::subscribe`"]);
    assert_mentions(world.add_system(count_ticks.left_out()).unwrap_err(), &["cannot send"]);
    let lent =
        other.with_simulation(&mut world, |it| it.add_system(|_: Sim<EventWriter<Ping>>| {}));
    assert_mentions(lent.unwrap_err(), &["`Sim` cannot hold `EventWriter`"]);
    let mut heard = world.subscribe::<Ping>();
    assert_mentions(panic_of(|| heard.read(&other)), &["another world"]);
    world.add_system((|world: &mut World| world.send(Ping(1))).left_out())?;
    assert_mentions(panic_of(|| world.update(0.01)), &["cannot send"]);
    assert!(heard.read(&world).is_empty());
    Ok(())
}
