//! Drawing between fixed steps.

use dotwork::app::files::MemoryStore;
use dotwork::prelude::*;

const STEP: f64 = 0.125;

/// Goes one unit along X in each step.
#[derive(Component, Clone, Copy)]
struct Walks;

fn walk(walkers: Query<&mut LocalTransform, With<Walks>>) {
    walkers.into_iter().for_each(|place| place.position.x += 1.0);
}

fn game() -> App {
    let slow_down =
        |world: &mut World| Ok(world.set_rate(groups::FixedStep, FixedRate::new(STEP))?);
    let app =
        App::new().file_store(MemoryStore::default()).plugin(slow_down).local_plugin(slow_down);
    app.system(walk.in_group(groups::FixedStep)).local_system(walk.in_group(groups::FixedStep))
}

fn walker() -> impl Bundle {
    (Walks, LocalTransform::IDENTITY, Smoothed::default())
}

/// Where an entity is in the picture.
fn shown(world: &World, entity: Entity) -> Vec3 {
    let drawn = world.try_get::<DrawnMatrix>(entity).and_then(|drawn| drawn.0);
    drawn.unwrap_or(world.get::<LocalToWorld>(entity).unwrap().0).translation
}

#[track_caller]
fn assert_shown(world: &World, entity: Entity, expected: [f32; 3]) {
    let found = shown(world, entity);
    assert!(found.distance(expected.into()) < 1e-4, "{found} is not {expected:?}");
}

#[test]
fn loc_07_an_entity_moves_evenly_with_its_children_and_followers() -> Result {
    let mut app = game().start(&Options::default())?;
    let (world, local) = app.worlds_mut();
    let at = LocalTransform::from_xyz;
    let platform = world.spawn(at(0.0, 0.0, 7.0));
    let ship =
        world.spawn((walker(), Parent(platform), PostTransform::from_scale(Vec3::splat(2.0))));
    let mast = world.spawn((at(0.0, 1.0, 0.0), Parent(ship)));
    let sailor = world.spawn((walker(), Parent(mast)));
    let hat = world.spawn((at(0.0, 1.0, 0.0), Parent(sailor)));
    let (follower, own) =
        (local.spawn((at(0.0, 0.0, 0.0), Follow::new(hat))), local.spawn(walker()));
    let own_child = local.spawn((at(0.0, 1.0, 0.0), Parent(own)));

    let mut steps = 0.0;
    for part in [0.25, 0.5, 0.125, 0.25, 2.5, 0.375, 0.0, 0.75] {
        app.tick(part * STEP)?;
        steps += part as f32;
        assert_shown(app.world(), ship, [steps, 0.0, 7.0]);
        assert_shown(app.world(), mast, [steps, 2.0, 7.0]);
        assert_shown(app.world(), hat, [3.0 * steps, 4.0, 7.0]);
        assert_shown(app.local(), follower, [3.0 * steps, 4.0, 7.0]);
        assert_shown(app.local(), own_child, [steps, 1.0, 0.0]);
    }
    assert!(!app.world().has::<DrawnMatrix>(platform));
    Ok(())
}

#[test]
fn loc_07_rotation_and_scale_are_blended_too() -> Result {
    fn twirl(mut dancer: Single<&mut LocalTransform, With<Smoothed>>) {
        dancer.rotate_y(90_f32.to_radians());
        dancer.scale += 2.0;
    }
    let mut app = game().system(twirl.in_group(groups::FixedStep)).start(&Options::default())?;
    let dancer = app.world_mut().spawn((LocalTransform::IDENTITY, Smoothed::default()));
    let hand = app.world_mut().spawn((LocalTransform::from_xyz(0.0, 0.0, 1.0), Parent(dancer)));
    app.tick(0.5 * STEP)?;
    assert_shown(app.world(), hand, [2_f32.sqrt(), 0.0, 2_f32.sqrt()]);
    Ok(())
}

#[test]
fn loc_08_what_jumps_stops_or_leaves_is_drawn_where_it_is() -> Result {
    type Change = fn(&mut World, Entity, Entity);
    let changes: [(Change, f64); 5] = [
        (|world, ship, _| world.get_mut::<Smoothed>(ship).unwrap().teleport(), 0.25),
        (|world, ship, _| _ = world.remove::<Smoothed>(ship), 0.25),
        (|world, ship, _| _ = world.remove::<Walks>(ship), 1.0),
        (|world, _, mast| _ = world.remove::<Parent>(mast), 0.25),
        (
            |world, ship, _| {
                let dock = world.spawn(LocalTransform::from_xyz(50.0, 0.0, 0.0));
                world.reparent_in_place(ship, Some(dock)).unwrap();
            },
            0.25,
        ),
    ];
    for (change, steps) in changes {
        let mut app = game().start(&Options::default())?;
        let ship = app.world_mut().spawn(walker());
        let mast = app.world_mut().spawn((LocalTransform::IDENTITY, Parent(ship)));
        app.tick(1.5 * STEP)?;
        assert_shown(app.world(), mast, [1.5, 0.0, 0.0]);
        change(app.world_mut(), ship, mast);
        app.tick(steps * STEP)?;
        assert_eq!(app.world().get::<DrawnMatrix>(mast)?.0, None);
    }
    Ok(())
}

#[test]
fn loc_08_a_pause_holds_the_picture_and_pictures_between_frames_move_on() -> Result {
    let mut app = game().resource(TimeScale::default()).start(&Options::default())?;
    let ship = app.world_mut().spawn(walker());
    // The simulation runs whole steps, as in a rollback session, and the display is four times as fast.
    app.tick(STEP)?;
    let mut show = |first: usize, prepare: fn(&mut World)| -> Result<Vec<f32>> {
        prepare(app.world_mut());
        let pictures = (first..first + 4).map(|picture| {
            if picture % 4 == 0 {
                app.simulate(STEP)?;
            }
            app.update_local(STEP / 4.0).map(|()| shown(app.world(), ship).x)
        });
        pictures.collect()
    };
    assert_eq!(show(1, |_| {})?, [1.25, 1.5, 1.75, 2.0]);
    assert_eq!(show(5, |world| world.insert_resource(TimeScale::new(0.5)))?[3], 2.5);
    assert_eq!(show(9, |world| world.insert_resource(TimeScale::new(0.0)))?[3], 2.5);
    assert_eq!(show(13, |_| {})?, [2.5; 4]);
    let switch_off = |world: &mut World| {
        world.insert_resource(TimeScale::default());
        world.set_system_enabled(groups::FixedStep, false).unwrap();
    };
    show(17, switch_off)?;
    assert_eq!(show(21, |_| {})?, [2.5; 4]);
    Ok(())
}

#[test]
fn loc_09_smoothing_changes_no_hash_by_frame_rate() -> Result {
    fn grow(time: Time, all: Query<Entity, With<LocalTransform>>, mut commands: Commands) {
        let parent = all.iter().nth(time.tick() as usize / 2).unwrap();
        commands.spawn((LocalTransform::IDENTITY, Parent(parent)));
        commands.spawn(walker());
    }
    let hash = |frames: u32| -> Result<u64> {
        let mut app = game().system(grow.in_group(groups::FixedStep)).start(&Options::default())?;
        app.world_mut().spawn(walker());
        (0..frames).try_for_each(|_| app.tick(16.0 * STEP / f64::from(frames)).map(drop))?;
        Ok(app.world().state_hash()?)
    };
    assert_eq!([hash(2)?, hash(64)?], [hash(16)?; 2]);
    Ok(())
}

#[test]
fn loc_09_the_picture_is_the_same_after_a_rollback_and_settles_after_a_load() -> Result {
    let mut app = game().start(&Options::default())?;
    let ship = app.world_mut().spawn(walker());
    let mast = app.world_mut().spawn((LocalTransform::IDENTITY, Parent(ship)));
    app.tick(0.5 * STEP)?;
    let before = app.world_mut().snapshot()?;
    app.save("smooth.save")?;
    app.tick(5.0 * STEP)?;

    app.world_mut().restore(&before)?;
    app.update_local(0.0)?;
    assert_shown(app.world(), mast, [0.5, 0.0, 0.0]);
    app.world_mut().replay(STEP);
    app.tick(0.25 * STEP)?;
    assert_shown(app.world(), mast, [1.75, 0.0, 0.0]);

    app.load("smooth.save")?;
    app.tick(0.25 * STEP)?;
    assert_shown(app.world(), mast, [1.0, 0.0, 0.0]);
    app.tick(0.5 * STEP)?;
    assert_shown(app.world(), mast, [1.25, 0.0, 0.0]);
    Ok(())
}

#[cfg(all(feature = "bake", feature = "physics"))]
#[test]
fn loc_07_one_line_of_a_scene_smooths_a_falling_body() -> Result {
    let scene = "[[object]]\nname = 'Ball'\nBody = {}\nCollider = {}\nSmoothed = {}";
    let mut app = game().physics().scene_text("ball.toml", scene).start(&Options::default())?;
    let ball = app.world_mut().query::<&Smoothed>().entities()[0];
    app.tick(STEP)?;
    let mut heights = Vec::new();
    for _ in 0..12 {
        app.tick(STEP / 4.0)?;
        heights.push(shown(app.world(), ball).y);
    }
    assert!(heights.is_sorted_by(|earlier, later| earlier > later), "{heights:?}");
    Ok(())
}

#[test]
fn sta_03_children_go_with_an_entity_whose_state_is_left() -> Result {
    let mut app = App::new().state(1_u32).start(&Options::default())?;
    let world = app.world_mut();
    let (member, stranger) = (world.spawn(()), world.spawn(()));
    let owner = world.spawn((DespawnOnExit(1_u32), Parent(stranger), LinkedGroup::new()));
    world.get_mut::<LinkedGroup>(owner)?.extend([Linked(owner), Linked(member)]);
    let child = world.spawn(Parent(owner));
    world.spawn_batch([Parent(child), Parent(member)]);
    world.resource_mut::<NextState<u32>>()?.set(2);
    app.step(1)?;
    assert!(app.world().entities().eq([stranger]));
    Ok(())
}
