//! A game that uses the layer, through its command line.

use std::sync::{Arc, Mutex};

use dotwork::prelude::*;
use weather::{Wind, weather_plugin};

const SCENE: &str = "[[object]]\nname = 'Breeze'\nFan = { kilometres_per_hour = 36, seconds = 2 }";

#[derive(Component, Clone, Copy)]
struct Leaf(f32);

fn drift(time: Time, wind: Wind, mut leaves: Query<&mut Leaf>) {
    let step = wind.velocity().x * time.delta();
    leaves.schedule_parallel(move |leaf| leaf.0 += step);
}

/// Runs the game with these flags. It gives the last frame's number, and how far the leaf has drifted.
fn play(flags: &[&str]) -> Result<(u64, f32)> {
    let outcome = Arc::new(Mutex::new((0, 0.0)));
    let last = outcome.clone();
    App::new()
        .with(weather_plugin)
        .scene_text("field.toml", SCENE)
        .setup(|mut commands: Commands| _ = commands.spawn(Leaf(0.0)))
        .system(drift)
        .finish(move |time: Time, leaf: Single<&Leaf>| {
            *last.lock().unwrap() = (time.tick(), leaf.0)
        })
        .run_from([&["game"], flags].concat())?;
    Ok(*outcome.lock().unwrap())
}

#[test]
fn app_06_a_layer_adds_a_baker_a_parameter_a_flag_and_a_loop() -> Result {
    assert_eq!(play(&["--dt", "0.25"])?, (8, 20.0));
    assert_eq!(play(&["--dt", "0.25", "--storm"])?, (8, 40.0));
    Ok(())
}

#[test]
fn app_06_baked_scenes_and_saves_hold_a_layers_stored_type() -> Result {
    let folder = tempfile::tempdir()?;
    let [baked, save] = ["field.scene", "half.save"].map(|name| folder.path().join(name));
    let [baked, save] = [&baked, &save].map(|path| path.to_str().unwrap());
    play(&["--bake", baked])?;
    assert_eq!(
        play(&["--dt", "0.25", "--scene", baked, "--frames", "3", "--save", save])?,
        (3, 7.5)
    );
    assert_eq!(play(&["--dt", "0.25", "--scene", baked, "--load", save])?, (8, 20.0));
    Ok(())
}
