//! The filters that systems have set on their queries.

use dotwork_assets::*;
use dotwork_ecs::*;
use dotwork_saves::*;

use super::campaign::saved;
use super::versions::*;
use crate::sample::reseal;
use crate::support::step;

#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Side(u8);

#[derive(Component, Clone)]
struct Wounded;

type Sides<'w> = Query<'w, &'static Side>;

/// Three of its ten entities are on side 1.
fn game(system: SystemConfig, frames: usize) -> World {
    let mut world = played([system.named("heal")], 0);
    world.spawn_batch((0..10).map(|at| (Side(u8::from(at < 3)), Wounded)));
    step(&mut world, frames);
    world
}

/// A system that sets its filter in each frame up to `last`.
fn setting_until(last: u64) -> SystemConfig {
    let heal = move |time: Time, mut sides: Sides, notes: Option<ResMut<Notes>>| {
        if time.tick() <= last {
            sides.filter_shared(Side(1)).unwrap();
        }
        note(notes, sides.count());
    };
    heal.into_config()
}

#[test]
fn sav_03_the_same_program_goes_on_with_its_filters() {
    for (last, frames) in [(1, 1), (1, 4), (4, 4)] {
        let mut resumed = game(setting_until(last), 0);
        carry_whole(&mut game(setting_until(last), frames), &mut resumed);
        assert_eq!(next_notes(&mut resumed), ["3"]);
    }
}

#[test]
fn sav_03_a_filter_that_was_set_in_each_update_ends_with_the_code_that_set_it() {
    let mut old = game(setting_until(u64::MAX), 3);
    let unfiltered = |sides: Sides, notes: Option<ResMut<Notes>>| note(notes, sides.count());
    let mut new = game(unfiltered.into_config(), 0);
    carry_whole(&mut old, &mut new);
    assert_eq!(next_notes(&mut new), ["10"]);
    carry_whole(&mut old, &mut game((|| {}).into_config(), 0));
}

#[test]
#[cfg(not(miri))]
fn sav_03_that_holds_when_only_the_body_of_the_system_has_changed() {
    // The number of the build ends the first frame. With another, the save is of another executable.
    let mut bytes = saved(&mut game(setting_until(u64::MAX), 3));
    let end = 28 + u64::from_le_bytes(bytes[12..20].try_into().unwrap()) as usize;
    bytes[end - 1] ^= 1;
    reseal(&mut bytes);
    let (save, mut new) = (Save::from_bytes(bytes).unwrap(), game(setting_until(0), 0));
    save.load_into(&mut new, &ComponentTypes::new(), Migrations::new()).unwrap();
    assert_eq!(next_notes(&mut new), ["10"]);
}

#[test]
fn sav_03_a_changed_system_gets_a_lasting_filter_only_if_the_game_says_so() {
    let grown =
        |wounded: Query<&Side, With<Wounded>>, sides: Sides, notes: Option<ResMut<Notes>>| {
            note(notes, format!("{} {}", wounded.count(), sides.count()));
        };
    let (mut old, new) = (game(setting_until(1), 3), || game(grown.into_config(), 0));
    assert_refused(&mut old, &mut new(), "filter that older code of the system `heal`");
    for (migrations, seen) in [
        (Migrations::new().keep_filters("heal"), "10 3"),
        (Migrations::new().discard("heal.filters"), "10 10"),
        (Migrations::new().discard_unclaimed(), "10 10"),
    ] {
        let mut world = new();
        carry(&mut old, &mut world, migrations).unwrap();
        assert_eq!(next_notes(&mut world), [seen]);
    }
}
