//! Systems ask to save, load, restart or change the scene, and the app does so between frames.

use dotwork::app::files::{FileStore, MemoryStore};
use dotwork::prelude::*;

#[derive(Authoring, Component, Clone, Copy)]
struct Coin;

#[derive(Component, Clone, Copy)]
struct Player;

#[derive(Describe, Clone)]
struct Score(u32);

/// The meadow has one coin and the cave two. In each frame, each coin adds a point and a spark.
fn game() -> Result<RunningApp> {
    let files = MemoryStore::default();
    let coins = |count| (0..count).map(|n| format!("[[object]]\nname = 'C{n}'\nCoin = {{}}\n"));
    files.write("meadow.toml".as_ref(), coins(1).collect::<String>().as_bytes())?;
    files.write("cave.toml".as_ref(), coins(2).collect::<String>().as_bytes())?;
    files.write("broken.toml".as_ref(), b"[[object]]\nname = 'C'\nCion = {}")?;
    fn score(coins: Query<&Coin>, mut score: ResMut<Score>, mut commands: Commands) {
        score.0 += coins.count() as u32;
        commands.spawn(());
    }
    let app = App::new().file_store(files).component::<Coin>().resource(Score(0)).system(score);
    app.setup(|world: &mut World| _ = world.spawn(Player))
        .scene("meadow.toml")
        .start(&Options::default())
}

/// Sends a request from the local world, and gives its error, if it has one.
fn ask<R: Request>(app: &mut RunningApp, request: R) -> Option<String> {
    app.local_mut().resource_mut::<Requests>().unwrap().send(request);
    app.update_local(0.0).unwrap();
    let outcome = app.local().resource::<Requests>().unwrap().outcome::<R>().unwrap();
    outcome.err().map(ToString::to_string)
}

fn hash_after(app: &mut RunningApp, frames: u64) -> u64 {
    app.step(frames).unwrap();
    app.world_mut().state_hash().unwrap()
}

#[test]
fn app_07_a_loaded_game_goes_on_as_the_saved_one_did() -> Result {
    let mut app = game()?;
    app.step(3)?;
    assert_eq!(ask(&mut app, SaveGame::to("quick.save")), None);
    let later = hash_after(&mut app, 4);
    assert_eq!(ask(&mut app, LoadGame::from_file("quick.save")), None);
    assert_eq!(app.world().resource::<Score>()?.0, 3);
    assert_eq!(hash_after(&mut app, 4), later);
    Ok(())
}

#[test]
fn app_07_a_restart_gives_the_bits_of_a_new_run() -> Result {
    let mut app = game()?;
    let first = hash_after(&mut app, 5);
    assert_eq!(ask(&mut app, ChangeScene::to("cave.toml")), None);
    app.step(2)?;
    assert_eq!(ask(&mut app, Restart), None);
    assert_eq!(hash_after(&mut app, 5), first);
    Ok(())
}

#[test]
fn app_07_a_change_of_scene_keeps_what_it_is_told_to() -> Result {
    #[derive(Component, Clone)]
    struct Sword;

    let mut app = game()?;
    let sword = app.world_mut().spawn(Sword);
    app.step(3)?;
    let change = ChangeScene::to("cave.toml").keep([sword]).keep_resource::<Score>();
    assert_eq!(ask(&mut app, change), None);
    app.step(1)?;
    assert_eq!(app.world().resource::<Score>()?.0, 3 + 2);
    // Two coins, the player, the sword and one spark.
    assert!(app.world().singleton::<Sword>().is_ok() && app.world().entity_count() == 5);
    Ok(())
}

#[test]
fn app_07_a_save_brings_back_the_scene_that_it_was_made_in() -> Result {
    let mut app = game()?;
    assert_eq!(ask(&mut app, ChangeScene::to("cave.toml")), None);
    let bytes = SaveToBytes.carry_out(&mut app)?;
    let mut other = game()?;
    assert_eq!(ask(&mut other, LoadGame::from_bytes(bytes)), None);
    assert_eq!(other.scene(), Some(&"cave.toml".into()));
    assert_eq!(hash_after(&mut other, 3), hash_after(&mut app, 3));
    Ok(())
}

#[test]
fn app_08_a_request_that_fails_changes_nothing() -> Result {
    let (mut app, mut undisturbed) = (game()?, game()?);
    app.step(2)?;
    let refuse = || -> Result { Err(Failure::new("the door is locked")) };
    let errors = [
        (ask(&mut app, LoadGame::from_file("none.save")), "none.save"),
        (ask(&mut app, LoadGame::from_bytes(b"junk".to_vec())), "save"),
        (ask(&mut app, ChangeScene::to("none.toml")), "none.toml"),
        (ask(&mut app, ChangeScene::to("broken.toml")), "broken.toml:3"),
        (ask(&mut app, ChangeScene::to("cave.toml").then(refuse)), "the door is locked"),
    ];
    for (error, cause) in errors {
        assert!(error.as_ref().is_some_and(|error| error.contains(cause)), "{error:?}");
    }
    assert_eq!(app.scene(), undisturbed.scene());
    assert_eq!(hash_after(&mut app, 3), hash_after(&mut undisturbed, 5));
    Ok(())
}
