//! What snapshots hold of systems, what is left out of them, and the determinism check.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use dotwork_describe::Describe;
use dotwork_ecs::*;
use dotwork_jobs::Pool;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Gold(u32);
#[derive(Describe, Clone, Debug, Default, PartialEq)]
struct Log(Vec<u64>);

fn log(world: &World) -> Vec<u64> {
    world.resource::<Log>().unwrap().0.clone()
}

struct Banker(u64);

impl System for Banker {
    type Params = ResMut<'static, Log>;

    fn state(&mut self) -> State<'_> {
        State::of(&mut self.0)
    }

    fn create(&mut self, world: &mut World) -> Result {
        world.spawn(Gold(0));
        Ok(())
    }

    fn start(&mut self, _: &mut World) -> Result {
        self.0 += 100;
        Ok(())
    }

    fn update(&mut self, mut log: Params<Self>) -> Result {
        self.0 += 1;
        log.0.push(self.0);
        Ok(())
    }
}

/// Logs the state of a struct, a local, fixed ticks, what a filter passes, and placeholders.
fn game() -> Result<World> {
    fn tick(time: Time, mut ticks: Local<u64>, mut log: ResMut<Log>) {
        *ticks += 1;
        log.0.extend([*ticks, time.elapsed().to_bits()]);
    }
    fn mint(time: Time, mut commands: Commands<groups::BeginSimulation>, mut log: ResMut<Log>) {
        if time.tick().is_multiple_of(2) {
            log.0.push(commands.spawn(Gold(1)).to_bits());
        }
    }
    fn audit(changed: Query<&Gold, Changed<Gold>>, mut log: ResMut<Log>) {
        log.0.push(changed.count() as u64);
    }
    fn switch(world: &mut World) -> Result {
        Ok(world.set_system_enabled(SystemKey::of::<Banker>(), world.time().tick() % 3 != 2)?)
    }
    let mut world = World::with_pool(Pool::new(1));
    world.insert_resource(Log::default());
    world.add_system(Banker(0))?;
    world.add_system(tick.in_group(groups::FixedStep))?;
    world.add_system(mint)?;
    world.add_system(audit)?;
    world.add_system(switch)?;
    Ok(world)
}

#[test]
fn sys_21_a_restore_or_an_import_at_any_frame_replays_the_same_future() -> Result {
    let run = |world: &mut World, frames| (0..frames).for_each(|_| world.update(0.025));
    let mut straight = game()?;
    run(&mut straight, 8);
    for frame in 0..8 {
        let (mut world, mut other) = (game()?, game()?);
        run(&mut world, frame);
        let snapshot = world.snapshot()?;
        run(&mut world, 3);
        world.insert_resource(Gold(9));
        world.remove_resource::<Log>()?;
        world.restore(&snapshot)?;
        other.import(&snapshot.export()?, &[])?;
        for world in [&mut world, &mut other] {
            run(world, 8 - frame);
            assert_eq!(log(world), log(&straight), "from frame {frame}");
            assert_eq!(world.state_hash()?, straight.state_hash()?);
        }
    }
    Ok(())
}

#[test]
fn sys_13_snapshots_and_images_keep_the_entities_of_systems() -> Result {
    fn earn(own: SystemEntity, world: &mut World) -> Result {
        let gold = world.try_get::<Gold>(own.0).map_or(1, |gold| gold.0 + 1);
        Ok(world.add(own.0, Gold(gold)).map(drop)?)
    }
    let (mut world, mut other) = (World::new(), World::new());
    let without = world.snapshot()?.export()?;
    other.spawn(());
    world.add_system(earn)?;
    other.add_system(earn)?;
    world.update(0.1);
    let snapshot = world.snapshot()?;
    world.update(0.1);
    world.restore(&snapshot)?;
    other.import(
        &snapshot.export()?,
        &[ComponentType::of::<Gold>(), ComponentType::of::<OfSystem>()],
    )?;
    for world in [&mut world, &mut other] {
        world.update(0.1);
        assert_eq!((world.singleton::<Gold>()?, world.entity_count()), (&Gold(2), 0));
    }
    // A system that the image does not know gets a new one.
    other.import(&without, &[])?;
    other.update(0.1);
    assert_eq!((other.singleton::<Gold>()?, other.entity_count()), (&Gold(1), 0));
    Ok(())
}

#[test]
fn the_hash_covers_resources_locals_and_switches_but_not_caches() -> Result {
    let hash_after = |system: SystemConfig, frames| {
        let mut world = World::new();
        world.insert_resource(Log::default());
        world.add_system(system).unwrap();
        (0..frames).for_each(|_| world.update(0.1));
        world.state_hash().unwrap()
    };
    let tells = |system: fn() -> SystemConfig| hash_after(system(), 1) != hash_after(system(), 2);
    assert!(tells(|| (|mut runs: Local<u32>| *runs += 1).into_config()));
    assert!(tells(|| (|mut log: ResMut<Log>| log.0.push(0)).into_config()));
    assert!(!tells(|| (|mut runs: Cache<u32>| *runs += 1).into_config()));
    assert!(!tells(|| (|mut runs: Local<u32>| *runs += 1).left_out()));
    assert_ne!(hash_after((|| {}).disabled(), 1), hash_after((|| {}).into_config(), 1));
    Ok(())
}

#[test]
fn a_system_that_cannot_be_captured_or_was_added_since_is_named() -> Result {
    struct Secretive(u32);
    impl System for Secretive {
        type Params = ();

        fn update(&mut self, (): ()) -> Result {
            self.0 += 1;
            Ok(())
        }
    }
    let mut world = World::new();
    let snapshot = world.snapshot()?;
    let id = world.add_system(Secretive(0))?;
    let errors = [world.snapshot().err(), world.state_hash().err(), world.restore(&snapshot).err()];
    assert!(errors.into_iter().all(|error| error.unwrap().to_string().contains("`Secretive`")));

    world.remove_system(id)?;
    world.add_system(Secretive(0).left_out())?;
    world.restore(&snapshot)?;
    let inside = world.run(|world: &mut World| world.restore(&snapshot)).unwrap_err();
    assert!(inside.to_string().contains("between updates"));
    Ok(())
}

#[test]
fn sys_22_a_left_out_system_skips_replays_sees_restores_and_leaves_no_trace() -> Result {
    struct Drawing;
    impl Group for Drawing {}
    fn draw(changed: Query<&Gold, Changed<Gold>>, mut drawn: ResMut<Vec<usize>>) {
        drawn.push(changed.count());
    }
    let [mut headless, mut shown] = [(); 2].map(|()| World::new());
    shown.insert_left_out_resource(Vec::<usize>::new());
    shown.add_system(Drawing.left_out())?;
    shown.add_system(draw.in_group(Drawing))?;
    for world in [&mut headless, &mut shown] {
        let chest = world.spawn(Gold(0));
        world.add_system((|| {}).first())?;
        (0..2).for_each(|_| world.update(0.1));
        world.set(chest, Gold(1))?;
        (0..2).for_each(|_| world.update(0.1));
        let snapshot = world.snapshot()?;
        world.restore(&snapshot)?;
        world.replay(0.1);
        (0..2).for_each(|_| world.update(0.1));
    }
    assert_eq!(*shown.resource::<Vec<usize>>()?, [1, 0, 1, 0, 1, 0]);
    assert_eq!(
        (shown.version(), shown.state_hash()?),
        (headless.version(), headless.state_hash()?)
    );
    Ok(())
}

#[test]
fn sys_22_a_left_out_system_cannot_change_the_simulation() -> Result {
    let mut world = game()?;
    world.set_error_policy(ErrorPolicy::Collect);
    let refused = [
        (|_: Query<&mut Gold>| {}).left_out(),
        (|_: Lookup<&mut Gold>| {}).left_out(),
        (|_: Commands| {}).left_out(),
        (|_: SystemEntity| {}).left_out(),
    ];
    for system in refused {
        assert!(world.add_system(system).unwrap_err().to_string().contains("left"));
    }
    world.add_system((|_: ResMut<Log>| {}).left_out())?;
    world.update(0.1);
    assert!(world.take_reports()[0].to_string().contains("only reads it"));

    let thief = |world: &mut World| world.query::<&mut Gold>().for_each(|gold| gold.0 += 1);
    world.add_system(thief.named("thief").left_out())?;
    assert!(matches!(world.check_determinism(0.1), Err(Error::Diverged { system: "thief", .. })));

    world.add_system((|world: &mut World| _ = world.spawn(())).left_out())?;
    let payload = panic::catch_unwind(AssertUnwindSafe(|| world.update(0.1))).unwrap_err();
    assert!(payload.downcast_ref::<String>().unwrap().contains("cannot change the structure"));
    Ok(())
}

#[test]
fn the_determinism_check_names_the_first_system_that_differs() -> Result {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    fn by_threads(jobs: Jobs, mut all: Query<&mut Gold>) {
        let threads = jobs.pool().threads() as u32;
        all.schedule_parallel(move |gold| gold.0 = threads);
    }
    fn by_commands(mut commands: Commands) {
        commands.spawn(Gold(CALLS.fetch_add(1, Relaxed)));
    }
    let cheats =
        [("by_threads", by_threads.into_config()), ("by_commands", by_commands.into_config())];
    for (name, cheat) in cheats {
        let mut world = game()?;
        (0..3).try_for_each(|_| world.check_determinism(0.025))?;
        world.add_system(cheat)?;
        world.add_system(|all: Query<&Gold>, mut sum: Local<u32>| {
            *sum = all.iter().map(|of| of.0).sum()
        })?;
        let error = world.check_determinism(0.025).unwrap_err();
        assert!(matches!(error, Error::Diverged { system, .. } if system == name), "{error}");
        assert!(error.to_string().contains("`Gold` of entity"), "{error}");
    }
    Ok(())
}
