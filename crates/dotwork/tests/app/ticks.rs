//! Input as systems with a rate see it, and pauses across saves.

use dotwork::clap::Parser;
use dotwork::prelude::*;

/// The sums of all that one system has seen.
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq)]
pub struct Seen {
    pub presses: u32,
    pub releases: u32,
    clicks: u32,
    motion: f32,
    drag: f32,
    wheel: f32,
}

impl Seen {
    pub fn add(&mut self, input: &Input) {
        self.presses += u32::from(input.just_pressed(Key::Space));
        self.releases += u32::from(input.just_released(Key::Space));
        self.clicks += input.clicks(MouseButton::Left).count() as u32;
        self.motion += input.motion().x;
        self.drag += input.drag(Key::Space).x;
        self.wheel += input.wheel().y;
    }

    /// What so many calls of `tap` add up to.
    pub fn of_taps(count: u32) -> Self {
        let [motion, drag, wheel] = [5.0, 2.0, 0.5].map(|each| each * count as f32);
        Self { presses: count, releases: count, clicks: count, motion, drag, wheel }
    }
}

fn press(input: &mut Input) {
    input.add_motion(vec2(3.0, 0.0));
    input.press(Key::Space);
    input.scroll(vec2(0.0, 0.5));
}

fn release(input: &mut Input) {
    input.add_motion(vec2(2.0, 0.0));
    input.release(Key::Space);
    input.click(MouseButton::Left, vec2(10.0, 20.0));
}

pub fn tap(input: &mut Input) {
    press(input);
    release(input);
}

const READERS: usize = 6;

#[derive(Describe, Clone, Default)]
struct Readers([Seen; READERS]);

fn read<const READER: usize>(input: Res<Input>, mut readers: ResMut<Readers>) {
    readers.0[READER].add(&input);
}

fn readers_plugin(world: &mut World) -> Result {
    world.insert_resource(Readers::default());
    world.add_system(read::<0>.in_group(groups::Initialization))?;
    world.add_system(read::<1>.in_group(groups::FixedStep))?;
    world.add_system(read::<2>.in_group(groups::VariableStep))?;
    world.add_system(read::<3>.rate(FixedRate::new(0.004)).in_group(groups::FixedStep))?;
    world.add_system(read::<4>.rate(FixedRate::new(0.1)).in_group(groups::VariableStep))?;
    world.add_system(read::<5>.in_group(groups::LateSimulation))?;
    Ok(())
}

fn start(frame_rate: u32, flags: &[&str]) -> Result<RunningApp> {
    let mut options = Options::parse_from(["game", "--threads=1"].iter().chain(flags));
    options.dt = Some(1.0 / f64::from(frame_rate));
    App::new().plugin(readers_plugin).start(&options)
}

fn seen(world: &World) -> [Seen; READERS] {
    world.resource::<Readers>().unwrap().0
}

/// An app at 240 frames a second, in which no rate has yet seen the one tap.
fn with_unread_tap() -> Result<RunningApp> {
    let mut app = start(240, &[])?;
    app.step(1)?;
    tap(&mut *app.input_mut()?);
    app.step(1)?;
    assert_eq!(seen(app.world()).map(|seen| seen.presses), [1, 0, 0, 0, 0, 1]);
    Ok(app)
}

#[test]
fn app_01_every_system_sees_each_event_once_at_any_frame_rate() -> Result {
    for (frame_rate, frames_held) in
        [(4, 1), (30, 0), (30, 2), (60, 1), (144, 0), (144, 3), (500, 1)]
    {
        let mut app = start(frame_rate, &[])?;
        for _ in 0..20 {
            press(&mut *app.input_mut()?);
            app.step(frames_held)?;
            release(&mut *app.input_mut()?);
            app.step(1)?;
        }
        // The slowest rate takes a press in each tenth of a second.
        app.step(3 * u64::from(frame_rate))?;
        assert_eq!(seen(app.world()), [Seen::of_taps(20); READERS], "at {frame_rate}");
    }
    Ok(())
}

#[test]
fn app_01_a_world_with_no_app_needs_only_the_resource() -> Result {
    let mut world = World::new();
    world.insert_left_out_resource(Input::new(start(60, &[])?.view()));
    world.add_plugin(readers_plugin)?;
    for (frame, seconds) in [0.001, 0.2, 0.0, 0.03].into_iter().cycle().take(80).enumerate() {
        if frame < 10 {
            tap(&mut *world.resource_mut()?);
        }
        world.update(seconds);
        world.resource_mut::<Input>()?.end_frame();
    }
    assert_eq!(seen(&world), [Seen::of_taps(10); READERS]);
    Ok(())
}

#[test]
fn app_01_a_click_that_waits_for_a_tick_keeps_the_ray_of_its_frame() -> Result {
    let (send, rays) = std::sync::mpsc::channel();
    let aim = move |input: Res<Input>| {
        input.clicks(MouseButton::Left).for_each(|click| send.send(click.ray).unwrap());
    };
    let turn = |mut orbit: Single<&mut OrbitCamera>| orbit.yaw += 10.0;
    let app = App::new().system(aim.rate(FixedRate::new(0.1))).system(turn);
    let mut app = app.start(&Options::default())?;
    app.world_mut().spawn(OrbitCamera::default().bundle());
    app.step(2)?;
    let ray = app.view().ray(Vec2::ONE);
    app.input_mut()?.click(MouseButton::Left, Vec2::ONE);
    app.step(10)?;
    assert_eq!(Vec::from_iter(rays.try_iter()), [ray]);
    Ok(())
}

#[test]
fn app_01_a_frame_that_fails_has_used_its_input() -> Result {
    let fail = |time: Time| if time.tick() == 1 { Err(Failure::new("once")) } else { Ok(()) };
    let mut app = App::new().plugin(readers_plugin).system(fail).start(&Options::default())?;
    tap(&mut *app.input_mut()?);
    assert!(app.step(1).is_err());
    app.step(30)?;
    assert_eq!(seen(app.world()), [Seen::of_taps(1); READERS]);
    Ok(())
}

#[test]
fn app_02_a_rate_sees_nothing_of_what_happens_while_it_is_off() -> Result {
    let mut app = with_unread_tap()?;
    app.world_mut().set_system_enabled(groups::FixedStep, false)?;
    for _ in 0..5 {
        tap(&mut *app.input_mut()?);
        app.step(1)?;
    }
    app.world_mut().set_system_enabled(groups::FixedStep, true)?;
    app.step(240)?;
    assert_eq!(seen(app.world()), [6, 1, 6, 1, 6, 6].map(Seen::of_taps));
    Ok(())
}

#[test]
fn app_03_unread_input_is_in_snapshots_and_not_in_the_hash() -> Result {
    let mut app = with_unread_tap()?;
    let snapshot = app.world_mut().snapshot()?;
    for _ in 0..2 {
        app.step(60)?;
        assert_eq!(seen(app.world()), [Seen::of_taps(1); READERS]);
        // This one is unread at the restore, and goes with its frame.
        tap(&mut *app.input_mut()?);
        app.step(1)?;
        app.world_mut().restore(&snapshot)?;
    }

    let hash = |key: Option<Key>| -> Result<u64> {
        let mut app = start(240, &[])?;
        app.step(1)?;
        key.into_iter().for_each(|key| app.input_mut().unwrap().press(key));
        app.step(1)?;
        Ok(app.world().state_hash()?)
    };
    assert_eq!(hash(Some(Key::Q))?, hash(None)?);
    Ok(())
}

#[test]
fn app_03_unread_input_is_in_saves() -> Result {
    let folder = tempfile::tempdir()?;
    let (path, mut resumed) = (folder.path().join("game.save"), start(240, &[])?);
    with_unread_tap()?.save(&path)?;
    resumed.load(&path)?;
    resumed.step(60)?;
    assert_eq!(seen(resumed.world()), [Seen::of_taps(1); READERS]);
    Ok(())
}

#[test]
fn app_03_the_determinism_check_shows_each_event_once() -> Result {
    let mut app = start(100, &["--check-determinism"])?;
    for frame in 0..60 {
        if frame < 3 {
            tap(&mut *app.input_mut()?);
        }
        app.step(1)?;
    }
    assert_eq!(seen(app.world()), [Seen::of_taps(3); READERS]);
    Ok(())
}

#[cfg(feature = "inspector")]
#[test]
fn app_03_the_history_brings_back_what_was_unread() -> Result {
    let mut app = start(240, &[])?;
    app.set_inspecting(true);
    let mut history = std::mem::take(app.inspector_mut());
    history.open(app.world_mut()).history.limits.entities_per_frame = 1;
    app.world_mut().spawn_batch((0..7).map(|_| LocalToWorld::default()));
    std::mem::swap(app.inspector_mut(), &mut history);
    let mut frames = Vec::new();
    for frame in 0..30 {
        if frame % 10 == 1 {
            tap(&mut *app.input_mut()?);
        }
        app.step(1)?;
        frames.push(seen(app.world()));
    }
    std::mem::swap(app.inspector_mut(), &mut history);
    for frame in (2..30).rev() {
        history.open(app.world_mut()).history.seek(app.world_mut(), frame)?;
        assert_eq!(seen(app.world()), frames[frame as usize - 1], "in frame {frame}");
    }
    app.step(60)?;
    assert_eq!(seen(app.world()), [Seen::of_taps(1); READERS]);
    Ok(())
}

fn count_ticks(mut ticks: ResMut<u32>) {
    *ticks += 1;
}

fn counting() -> Result<RunningApp> {
    let app = App::new().resource(0_u32).system(count_ticks.in_group(groups::FixedStep));
    app.start(&Options::default())
}

fn ticks_in(app: &mut RunningApp, frames: u64) -> Result<u32> {
    let before = *app.world().resource::<u32>()?;
    app.step(frames)?;
    Ok(*app.world().resource::<u32>()? - before)
}

#[test]
fn sys_23_a_save_holds_the_pauses_so_far() -> Result {
    let (folder, mut app) = (tempfile::tempdir()?, counting()?);
    let [during, after] = ["during", "after"].map(|name| folder.path().join(name));
    for (is_on, path) in [(true, &after), (false, &during), (true, &after)] {
        app.world_mut().set_system_enabled(groups::FixedStep, is_on)?;
        app.step(100)?;
        app.save(path)?;
    }
    for path in [during, after] {
        let mut resumed = counting()?;
        resumed.load(path)?;
        resumed.world_mut().set_system_enabled(groups::FixedStep, true)?;
        assert_eq!(ticks_in(&mut resumed, 30)?, 30);
    }
    Ok(())
}

/// The first release wrote the file: 60 frames of `counting`, and 600 with `FixedStep` off.
#[test]
fn sys_23_a_save_of_format_1_from_a_pause_resumes() -> Result {
    let mut app = counting()?;
    app.step(5)?;
    app.load("tests/app/paused-1.save")?;
    assert_eq!((ticks_in(&mut app, 5)?, *app.world().resource::<u32>()?), (0, 61));
    app.world_mut().set_system_enabled(groups::FixedStep, true)?;
    assert_eq!(ticks_in(&mut app, 30)?, 30);
    Ok(())
}

#[test]
fn sys_24_a_rate_that_a_save_lacks_starts_from_the_loaded_time() -> Result {
    let (folder, mut old) =
        (tempfile::tempdir()?, App::new().resource(0_u32).start(&Options::default())?);
    let path = folder.path().join("game.save");
    old.step(600)?;
    old.save(&path)?;
    let new = App::new().resource(0_u32).system(count_ticks.rate(FixedRate::default()));
    let mut new = new.start(&Options::default())?;
    new.load(&path)?;
    assert_eq!(ticks_in(&mut new, 30)?, 31);
    Ok(())
}
