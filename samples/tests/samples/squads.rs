//! Rounds of `squads`, checked after each frame.

use dotwork::Options;
use dotwork::app::files::MemoryStore;
use dotwork::ecs::{Links, Relationship};
use dotwork::prelude::*;
use dotwork_samples::squads::{
    self, Attacks, Follows, Health, HeldBy, Leader, Rival, Screen, Serves, Soldier, Strike, Tally,
};

/// Some frames have one fixed step, and the others two.
const DT: f64 = 0.08;
/// More frames than a round takes.
const PATIENCE: u64 = 1000;

fn start(threads: usize, files: &MemoryStore) -> RunningApp {
    let mut options = Options::default();
    (options.dt, options.threads) = (Some(DT), Some(threads));
    let scene = dotwork_samples::scenes::built_in("squads.toml");
    squads::app().scene_source(scene).file_store(files.clone()).start(&options).unwrap()
}

fn screen(app: &RunningApp) -> Screen {
    *app.world().resource::<CurrentState<Screen>>().unwrap().get()
}

fn hash(app: &RunningApp) -> u64 {
    app.world().state_hash().unwrap()
}

/// Runs frames for as long as the screen stays as it is, and calls `check` after each of those.
fn play_screen(app: &mut RunningApp, expected: Screen, mut check: impl FnMut(&mut World)) {
    assert_eq!(screen(app), expected);
    for _ in 0..PATIENCE {
        check(app.world_mut());
        app.step(1).unwrap();
        if screen(app) != expected {
            return;
        }
    }
    panic!("{expected:?} never ends");
}

/// Each link leads to a living entity that lists it, and the lists have nothing else.
fn check_links<R: Relationship>(world: &World) {
    let (mut links, mut listed) = (0, 0);
    for entity in world.entities() {
        for link in world.try_get::<R::Links>(entity).into_iter().flat_map(Links::links) {
            assert!(world.contains(link.target()), "{entity} names the dead");
            assert!(world.sources::<R>(link.target()).any(|source| source == entity));
            links += 1;
        }
        listed += world.sources::<R>(entity).len();
    }
    assert_eq!(links, listed);
}

/// How many soldiers there are, and their health.
fn strength(world: &mut World) -> (u32, u32) {
    let soldiers = world.query_filtered::<&Health, With<Soldier>>();
    (soldiers.count() as u32, soldiers.iter().map(|health| health.0).sum())
}

#[test]
fn no_link_names_the_dead_and_each_event_counts_once() {
    let mut app = start(2, &MemoryStore::default());
    let mut strikes = app.world_mut().subscribe::<Strike>();
    app.step(1).unwrap();
    for _round in 0..2 {
        let (mut sent, mut leaders) = (0, std::collections::BTreeSet::new());
        let (soldiers, health) = strength(app.world_mut());
        assert_eq!(soldiers, 72);
        let mut check = |world: &mut World| {
            check_links::<Serves>(world);
            check_links::<Follows>(world);
            check_links::<HeldBy>(world);
            check_links::<Attacks>(world);
            check_links::<Rival>(world);
            check_links::<Parent>(world);
            type Lost = (With<Soldier>, Without<Leader>, Without<Follows>);
            assert!(world.query_filtered::<(), Lost>().is_empty());
            leaders.extend(world.query_filtered::<(), With<Leader>>().entities());

            sent += strikes.read(world).len() as u32;
            let tally = *world.resource::<Tally>().unwrap();
            assert_eq!((tally.strikes, tally.blocked + tally.landed), (sent, sent));
            assert_eq!(strength(world), (soldiers - tally.fallen, health - tally.damage));
        };
        play_screen(&mut app, Screen::Menu, &mut check);
        play_screen(&mut app, Screen::Battle, &mut check);
        let tally = *app.world().resource::<Tally>().unwrap();
        assert!(tally.fallen >= 36 && tally.blocked > 0, "{tally:?}");
        play_screen(&mut app, Screen::Result, &mut check);
        assert!(leaders.len() > 8, "nobody was promoted");
    }
}

#[test]
fn a_restart_leaks_nothing() {
    let mut app = start(2, &MemoryStore::default());
    let census = |app: &RunningApp| (app.world().entity_count(), app.local().entity_count());
    app.step(1).unwrap();
    let first = census(&app);
    for screen in [Screen::Menu, Screen::Battle, Screen::Result] {
        play_screen(&mut app, screen, |_| {});
    }
    assert_eq!(census(&app), first);

    // The key restarts from the menu, and from the thick of a battle.
    for (frames, expected) in [(3, Screen::Menu), (90, Screen::Battle)] {
        app.step(frames).unwrap();
        assert_eq!(screen(&app), expected);
        app.input_mut().unwrap().press(Key::R);
        app.input_mut().unwrap().release(Key::R);
        app.step(2).unwrap();
        assert_eq!((screen(&app), census(&app)), (Screen::Menu, first));
        assert_eq!(app.world().resource::<Tally>().unwrap(), &Tally::default());
    }
}

#[test]
fn a_round_has_one_hash_on_any_threads_across_rollbacks_and_across_saves() {
    let files = MemoryStore::default();
    let [mut straight, mut rolled, mut saved] = [1, 2, 7].map(|threads| start(threads, &files));
    let mut screens = vec![Screen::Menu];
    while screens != [Screen::Menu, Screen::Battle, Screen::Result, Screen::Menu, Screen::Battle] {
        assert!(straight.frames() < PATIENCE, "only {screens:?} were shown");
        straight.step(12).unwrap();
        screens.push(screen(&straight));
        screens.dedup();

        // It first runs a wrong future, in which the player has restarted.
        let snapshot = rolled.world_mut().snapshot().unwrap();
        rolled.step(2).unwrap();
        rolled.world_mut().resource_mut::<NextState<squads::Round>>().unwrap().set(squads::Round);
        rolled.step(1).unwrap();
        rolled.world_mut().restore(&snapshot).unwrap();
        (0..11).for_each(|_| rolled.world_mut().replay(DT));
        rolled.step(1).unwrap();

        saved.step(12).unwrap();
        saved.save("squads.save").unwrap();
        saved = start(7, &files);
        saved.load("squads.save").unwrap();
        assert_eq!([hash(&rolled), hash(&saved)], [hash(&straight); 2], "after {screens:?}");
    }
}
