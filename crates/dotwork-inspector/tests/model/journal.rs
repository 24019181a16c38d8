use dotwork_assets::Name;
use dotwork_ecs::observe::Journal;
use dotwork_ecs::*;
use dotwork_inspector::model::*;

use crate::support::*;

/// Oldest first.
fn lines(world: &World, entity: Option<Entity>, text: &str) -> Vec<String> {
    let filter = entity.map(JournalFilter::about).unwrap_or_default().with_text(text);
    let page = journal(world, &filter, 0..usize::MAX);
    assert_eq!(page.total, page.entries.len());
    let line =
        |of: &JournalEntry| format!("{} {} {}", of.frame, of.system.unwrap_or("-"), of.change);
    page.entries.iter().rev().map(line).collect()
}

#[test]
fn ins_08_a_command_from_a_job_is_credited_to_the_system_that_recorded_it() {
    fn reap(time: Time, mut all: Query<(Entity, &Health)>, mut commands: Commands) {
        let tick = time.tick() as u32;
        all.job().with(commands.writer()).schedule_parallel(move |(entity, health), commands| {
            if health.points == tick {
                commands.despawn(entity);
            }
        });
    }
    fn stun(all: Query<Entity, (With<Name>, Absent<Stunned>)>, mut commands: Commands) {
        for entity in &all {
            commands.add(entity, Stunned);
            commands.set_enabled::<Stunned>(entity, false);
            commands.set(entity, Health { points: 3 });
        }
    }
    let mut world = world();
    world.add_system(reap.in_group(groups::FixedStep)).unwrap();
    world.add_system(stun).unwrap();
    world.rate_mut::<FixedRate, _>(groups::FixedStep).unwrap().set_step(0.05);
    let mut probe = Probe::attach(&mut world);
    world.spawn_batch((0..5000).map(|_| Health { points: 99 }));
    let orc = world.spawn((Name::new("Orc"), Health { points: 99 }, Grave(0)));
    probe.update(&mut world, 0.051);
    probe.update(&mut world, 0.11);
    world.remove::<Grave>(orc);

    let expected = [
        "0 - created",
        "1 stun added Stunned",
        "1 stun disabled Stunned",
        "1 stun wrote Health",
        "2 reap destroyed",
        "2 - cleaned up",
    ];
    assert_eq!(lines(&world, Some(orc), ""), expected);
    assert_eq!(lines(&world, None, "ORC destroyed"), ["2 reap destroyed"]);
    assert_eq!(lines(&world, None, "4000v1"), ["0 - created"]);
    let all = journal(&world, &JournalFilter::default(), 1..2);
    assert_eq!((all.total, all.entries[0].is_deferred), (6, true));
}

#[test]
fn ins_08_write_access_from_jobs_is_listed_by_chunk_and_adds_no_entries() {
    fn lift(mut things: Query<&mut Height, With<Health>>) {
        things.schedule_parallel(|height| height.0 += 1.0);
    }
    fn wake(time: Time, mut all: Query<EnabledMut<Stunned>>) {
        if time.tick() == 2 {
            all.schedule_parallel(|mut bit| bit.set(false));
        }
    }
    let mut world = world();
    let rock = world.spawn_batch((0..9000).map(|_| Height(0.0)))[8000];
    let orc = world.spawn((Height(0.0), Health { points: 1 }, Stunned));
    let heal = move |time: Time, mut all: Lookup<&mut Health>| {
        if time.tick() == 1 {
            all.get_mut(orc).unwrap().points += 1;
        }
    };
    for system in [fall.into_config(), lift.into_config(), wake.into_config(), heal.named("heal")] {
        world.add_system(system).unwrap();
    }
    let mut probe = Probe::attach(&mut world);
    (0..2).for_each(|_| _ = probe.update(&mut world, 0.1));

    let fell = ["1 fall had write access to Height", "2 fall had write access to Height"];
    assert_eq!(lines(&world, Some(rock), ""), fell);
    let expected = [
        fell[0],
        "1 lift had write access to Height",
        "1 heal had write access to Health",
        fell[1],
        "2 lift had write access to Height",
        "2 wake had write access to Stunned",
    ];
    assert_eq!(lines(&world, Some(orc), ""), expected);
    assert_eq!(lines(&world, None, ""), [""; 0]);

    // A newcomer does not inherit the past of its chunk.
    let late = world.spawn(Height(0.0));
    assert_eq!(lines(&world, Some(late), ""), ["2 - created"]);
    (0..40).for_each(|_| _ = probe.update(&mut world, 0.1));
    assert_eq!(lines(&world, Some(rock), "").len(), 32);
}

#[test]
fn ins_08_changes_to_whole_chunks_are_one_entry_for_each_run_of_handles() -> Result {
    let mut world = world();
    let probe = Probe::attach(&mut world);
    let last = world.spawn_batch((0..2048).map(|_| (Height(0.0), Stunned)))[2047];
    let all = world.select::<With<Height>>();
    world.set_enabled_all::<Stunned>(&all, false)?;
    world.add_all(&all, Health { points: 1 })?;
    let loose = world.detach_chunks();
    let expected = ["0 - created", "0 - disabled Stunned", "0 - added Health", "0 - destroyed"];
    assert_eq!(lines(&world, Some(last), ""), expected);
    assert_eq!(lines(&world, None, "")[..2], expected[..2]);
    assert!(lines(&world, None, "").len() <= 10);

    let back = world.attach_chunks(loose, |entity, _| entity).get(0);
    world.despawn_all(&all)?;
    assert_eq!(lines(&world, back, ""), ["0 - created", "0 - destroyed"]);
    probe.detach(&mut world);
    world.spawn(());
    assert!(!world.is_journaling() && lines(&world, None, "").is_empty());
    Ok(())
}

#[test]
fn ins_08_a_full_journal_forgets_its_commonest_kind_first() {
    let mut world = world();
    let all = world.spawn_batch((0..3).map(|_| (Height(0.0), Health { points: 0 })));
    world.start_journal(Journal::new(16));
    world.despawn(all[1]);
    for points in 0..100 {
        world.set(all[0], Health { points }).unwrap();
        world.set(all[2], Height(1.0)).unwrap();
        assert!(world.journal(0..0).total <= 16);
    }
    assert_eq!(lines(&world, Some(all[1]), ""), ["0 - destroyed"]);
}

#[test]
fn ins_08_the_future_stays_in_the_journal_until_the_world_resumes() {
    let mut world = world();
    world.add_system((|mut commands: Commands| _ = commands.spawn(())).named("breed")).unwrap();
    let mut probe = Probe::attach(&mut world);
    probe.history.limits.bytes_per_frame = 1;
    (0..4).for_each(|_| _ = probe.update(&mut world, 0.1));
    let all = lines(&world, None, "");
    probe.history.seek(&mut world, 2).unwrap();
    assert_eq!((all.len(), &lines(&world, None, "")), (4, &all));
    probe.history.step();
    probe.update(&mut world, 0.1);
    assert_eq!(lines(&world, None, ""), all[..3]);
}
