//! A load brings back which resources and systems there were, and what was switched on.

use dotwork_assets::*;
use dotwork_describe::Describe;
use dotwork_ecs::*;
use dotwork_saves::*;

use super::campaign::saved;
use super::versions::*;
use crate::support::step;

#[derive(Describe, Clone)]
struct Shield;

#[derive(Describe, Clone)]
struct GameOver;

#[derive(Describe, Clone)]
struct BossFight(u32);

fn shielded() -> World {
    let mut world = played([], 0);
    world.insert_resource(Shield);
    world
}

#[test]
fn sav_04_a_load_removes_and_creates_resources_as_the_saved_game_had() {
    let (mut old, mut new) = (shielded(), shielded());
    step(&mut old, 1);
    old.remove_resource::<Shield>().unwrap();
    old.insert_resource(BossFight(3));
    carry_whole(&mut old, &mut new);
    assert!(!new.has_resource::<Shield>());
    assert_eq!(new.resource::<BossFight>().unwrap().0, 3);
    assert!(saved(&mut new) == saved(&mut old));
}

#[test]
fn sav_04_going_back_to_a_checkpoint_undoes_what_came_and_went_since() {
    for frames in [0, 1] {
        let mut world = shielded();
        step(&mut world, frames);
        let (bytes, hash) = (saved(&mut world), world.state_hash().unwrap());
        world.insert_resource(GameOver);
        world.remove_resource::<Shield>().unwrap();
        let save = Save::from_bytes(bytes.clone()).unwrap();
        save.load_into(&mut world, &ComponentTypes::new(), Migrations::new()).unwrap();
        assert!(world.has_resource::<Shield>() && !world.has_resource::<GameOver>());
        assert!(world.state_hash().unwrap() == hash && saved(&mut world) == bytes);
    }
}

fn boss_plugin(world: &mut World) -> Result {
    world.insert_resource(BossFight(5));
    Ok(())
}

#[test]
fn sav_04_resources_that_a_later_version_sets_up_stay() {
    let mut new = shielded();
    step(&mut new, 1);
    new.add_plugin(boss_plugin).unwrap();
    carry_whole(&mut played([], 2), &mut new);
    assert!(new.has_resource::<Shield>() && new.has_resource::<BossFight>());
    assert_refused(&mut new, &mut shielded(), "the resource `BossFight`");
}

#[test]
fn sav_04_the_hash_covers_which_resources_exist() {
    let (mut bare, mut over) = (played([], 0), played([], 0));
    over.insert_resource(GameOver);
    let [none, one, other] =
        [&mut bare, &mut over, &mut shielded()].map(|of| of.state_hash().unwrap());
    assert!(none != one && one != other && other != none);
}

fn intro(notes: Option<ResMut<Notes>>) {
    note(notes, "intro");
}

#[test]
fn sav_05_a_system_that_the_saved_game_had_removed_does_not_run_again() {
    let program = |frames| played([intro.into_config()], frames);
    let (mut old, mut new) = (program(2), program(0));
    old.remove_system(intro).unwrap();

    let failing = Migrations::new().then(|_| Err(Failure::new("no")));
    assert!(carry(&mut old, &mut new, failing).is_err());
    assert_eq!(next_notes(&mut new), ["intro"]);

    carry_whole(&mut old, &mut new);
    assert!(saved(&mut new) == saved(&mut old));
    assert!(next_notes(&mut new).is_empty());
    assert_refused(&mut program(1), &mut new, "`intro`, removed from this world since");
}

#[test]
fn sav_05_a_system_that_was_added_in_mid_game_is_not_lost_in_silence() {
    let mut old = played([], 1);
    old.add_system(intro).unwrap();
    assert_refused(&mut old, &mut played([], 0), "`intro`, added while the game ran");
    carry_whole(&mut old, &mut played([intro.into_config()], 0));
}

#[test]
fn sav_05_nor_is_a_move_to_another_group() {
    let (mut old, mut new) = (played([intro.into_config()], 1), played([intro.into_config()], 0));
    old.add_to_group(groups::FixedStep, intro).unwrap();
    assert_refused(&mut old, &mut new, "`intro`, moved while the game ran");
    new.add_to_group(groups::FixedStep, intro).unwrap();
    carry_whole(&mut old, &mut new);
}

#[test]
fn sav_05_a_rate_that_was_set_in_mid_game_is_loaded() {
    let (mut old, mut new) = (played([intro.into_config()], 1), played([intro.into_config()], 0));
    old.set_rate(intro, FixedRate::new(0.005)).unwrap();
    old.set_rate(groups::FixedStep, VariableRate::new(0.5)).unwrap();
    carry_whole(&mut old, &mut new);
    assert!(new.rate_mut::<VariableRate, _>(groups::FixedStep).is_ok());
    for world in [&mut old, &mut new] {
        world.insert_left_out_resource(Notes::default());
        world.update(0.022);
        assert_eq!(world.resource::<Notes>().unwrap().0.len(), 5);
    }
}

#[test]
fn sav_06_a_left_out_component_keeps_its_enabled_bit() {
    #[derive(Component, Clone, Default)]
    #[component(left_out, enableable)]
    struct Halo(u8);

    let (mut old, mut new) = (World::new(), World::new());
    let saints = old.spawn_batch([Halo(1), Halo(2)]);
    old.set_enabled::<Halo>(saints[0], false).unwrap();
    carry_whole(&mut old, &mut new);
    assert_eq!(new.query::<&Halo>().entities(), [saints[1]]);
    assert_eq!(new.get::<Halo>(saints[1]).unwrap().0, 0);
}
