//! Times a full bake of many objects against the pass after one is edited, and against the time from
//! saving the file to the patched world.
//!
//! `cargo run --release -p dotwork-editor --example rebake [OBJECTS [drawn]]`
//!
//! With `drawn`, each object is a cube, and the edit gives one a material that is new to the table.

use std::fs;
use std::time::{Duration, Instant};

use dotwork_bake::{Authoring, BakeSession, Baking, SceneSource};
use dotwork_ecs::{Component, Result, World};
use dotwork_editor::LiveBake;

#[derive(Authoring, Component, Clone, Copy)]
struct Spin {
    speed: f32,
}

const ROUNDS: usize = 5;

/// Families of ten objects. The one in the middle of the file spins at `speed`.
fn scene(count: usize, speed: usize, is_drawn: bool) -> String {
    let object = |number: usize| {
        let root = number - number % 10;
        let parent = if root == number { String::new() } else { format!("parent = 'O{root}'\n") };
        let speed = if number == count / 2 { speed } else { 1 };
        let component = match is_drawn {
            true => format!("MeshRenderer = {{ mesh = 'cube', material.color = [{speed}, 0, 0] }}"),
            false => format!("Spin.speed = {speed}"),
        };
        format!(
            "[[object]]\nname = 'O{number}'\n{parent}position = [{number}, 0, 0]\n{component}\n"
        )
    };
    (0..count).map(object).collect()
}

fn timed<T>(times: &mut Vec<Duration>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    times.push(start.elapsed());
    result
}

fn report(what: &str, mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    let median = times[times.len() / 2].as_secs_f64() * 1e3;
    println!("{what:<36}{median:>10.2} ms");
    median
}

fn main() -> Result {
    let count = std::env::args().nth(1).map_or(Ok(100_000), |count| count.parse())?;
    let is_drawn = std::env::args().nth(2).is_some_and(|word| word == "drawn");
    let (baking, folder) = (Baking::new().component::<Spin>(), tempfile::tempdir()?);
    let path = folder.path().join("scene.toml");
    let source = SceneSource::file(&path);
    let [mut reads, mut fulls, mut edits, mut saves, mut stalls] = Default::default();

    for _ in 0..ROUNDS {
        let mut session = BakeSession::new(&baking);
        for (speed, times, expected) in [(2, &mut fulls, count), (3, &mut edits, 1)] {
            fs::write(&path, scene(count, speed, is_drawn))?;
            let read = timed(&mut reads, || baking.read(&source))?;
            assert_eq!(timed(times, || session.update(&read))?.bakers_run, expected);
        }
    }

    let mut world = World::new();
    let mut live = LiveBake::start(&baking, &source, &mut world)?;
    for round in 0..ROUNDS {
        fs::write(&path, scene(count, 4 + round, is_drawn))?;
        let mut polls = Vec::new();
        let patch = timed(&mut saves, || {
            loop {
                match timed(&mut polls, || live.poll(&mut world)) {
                    Some(outcome) => break outcome,
                    None => std::thread::sleep(Duration::from_millis(1)),
                }
            }
        })?;
        assert_eq!(patch.changed, 1);
        Vec::extend(&mut stalls, polls.into_iter().max());
    }

    println!("{count} objects, medians of {ROUNDS} rounds");
    report("reading the file", reads);
    let ratio = report("full pass", fulls) / report("pass after one edit", edits);
    report("from saving to the patched world", saves);
    report("longest poll meanwhile", stalls);
    println!("one edit is {ratio:.0} times faster than the full pass");
    Ok(())
}
