//! States and pauses in an app: through saves and restarts, and in the local world.

use dotwork::app::files::MemoryStore;
use dotwork::prelude::*;

#[derive(Describe, Clone, Copy, Debug, PartialEq)]
enum Screen {
    Menu,
    Battle,
}

/// What each world has entered. It is left out, so no load changes it.
#[derive(Default)]
struct Entered(Vec<Screen>);

fn enter(screen: Res<CurrentState<Screen>>, mut entered: ResMut<Entered>, mut commands: Commands) {
    entered.0.push(*screen.get());
    commands.spawn(DespawnOnExit(*screen.get()));
}

fn game(files: &MemoryStore) -> Result<RunningApp> {
    let enter = || enter.on_enter(Screen::Menu).on_enter(Screen::Battle);
    let start = |mut next: ResMut<NextState<Screen>>| next.set(Screen::Battle);
    App::new()
        .file_store(files.clone())
        .state(Screen::Menu)
        .resource(TimeScale::default())
        .left_out_resource(Entered::default())
        .local_resource(Entered::default())
        .system(enter())
        .local_system(enter())
        .system(start.in_state(Screen::Menu).run_if(Timer::once(0.1)))
        .start(&Options::default())
}

/// Runs some frames, and gives what the simulation and the local world have entered since the last call.
fn step(app: &mut RunningApp, frames: u64) -> Result<[Vec<Screen>; 2]> {
    app.step(frames)?;
    let (simulation, local) = app.worlds_mut();
    assert_eq!([simulation.entity_count(), local.entity_count()], [1, 1]);
    let take = |world: &mut World| std::mem::take(&mut world.resource_mut::<Entered>().unwrap().0);
    Ok([take(simulation), take(local)])
}

#[test]
fn sta_07_after_a_load_only_the_local_world_enters_the_saved_state() -> Result {
    use Screen::{Battle, Menu};
    let files = MemoryStore::default();
    let mut app = game(&files)?;
    assert_eq!(step(&mut app, 3)?, [[Menu], [Menu]]);
    app.save("menu.save")?;
    assert_eq!(step(&mut app, 4)?, [[Battle], [Battle]]);
    let hash = app.world().state_hash()?;
    app.save("battle.save")?;

    let mut resumed = game(&files)?;
    resumed.load("battle.save")?;
    assert_eq!(step(&mut resumed, 1)?, [vec![], vec![Battle]]);
    resumed.load("menu.save")?;
    assert_eq!(step(&mut resumed, 3)?, [vec![], vec![Menu]]);
    assert_eq!(step(&mut resumed, 1)?, [[Battle], [Battle]]);
    assert_eq!(resumed.world().state_hash()?, hash);

    Restart.carry_out(&mut resumed)?;
    assert_eq!(step(&mut resumed, 1)?, [[Menu], [Menu]]);
    Ok(())
}

#[test]
fn sys_31_a_pause_is_saved_and_stops_neither_cameras_nor_the_local_world() -> Result {
    let files = MemoryStore::default();
    let mut app = game(&files)?;
    app.world_mut().resource_mut::<TimeScale>()?.is_paused = true;
    app.step(2)?;
    app.save("paused.save")?;

    let mut resumed = game(&files)?;
    resumed.load("paused.save")?;
    assert_eq!(resumed.world().time(), app.world().time());
    let camera = resumed.world_mut().spawn(FlyCamera::default().bundle(LocalTransform::IDENTITY));
    resumed.input_mut()?.press(Key::W);
    resumed.step(30)?;
    assert_eq!(resumed.world().time().elapsed(), 0.0);
    assert_eq!(resumed.world().resource::<CurrentState<Screen>>()?.get(), &Screen::Menu);
    assert!(resumed.local().time().elapsed() > 0.49);
    assert!(resumed.world().get::<LocalTransform>(camera)?.position.z > 0.1);
    Ok(())
}
