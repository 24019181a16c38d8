//! No saved value reaches the wrong owner: namesakes, and the locals of a system.

use dotwork_describe::Describe;
use dotwork_ecs::*;
use dotwork_saves::*;

use super::versions::*;
use crate::support::step;

/// A module whose items all have the same names as those of the others.
macro_rules! feature {
    ($module:ident, $step:literal) => {
        #[allow(dead_code, reason = "each test uses some of the items")]
        pub mod $module {
            use super::*;

            #[derive(Describe, Clone, Debug, PartialEq)]
            pub struct Points(pub u32);

            #[derive(Component, Clone, Debug, PartialEq)]
            pub struct Pace(pub u32);

            #[derive(PlaybackPoint)]
            pub struct Later;

            pub fn update(mut count: Local<u32>, notes: Option<ResMut<Notes>>) {
                *count += $step;
                note(notes, format!("{} {}", stringify!($module), *count));
            }

            pub fn system() -> SystemConfig {
                update.into_config()
            }
        }
    };
}

feature!(gold, 1000);
feature!(lives, 1);
feature!(hud, 7);

/// Where a later version has moved the modules to.
mod moved {
    use super::*;

    feature!(gold, 1000);
    feature!(lives, 1);
}

#[test]
fn sav_01_systems_of_one_name_keep_their_own_state_in_any_order() {
    let mut old = played([gold::system(), lives::system()], 10);
    let mut swapped = played([lives::system(), gold::system()], 0);
    let mut grown = played([hud::system(), gold::system(), lives::system()], 0);
    let mut moved = played([moved::lives::system(), moved::gold::system()], 0);
    for world in [&mut swapped, &mut grown, &mut moved] {
        carry_whole(&mut old, world);
    }
    assert_eq!(next_notes(&mut swapped), ["lives 11", "gold 11000"]);
    assert_eq!(next_notes(&mut grown), ["hud 7", "gold 11000", "lives 11"]);
    assert_eq!(next_notes(&mut moved), ["lives 11", "gold 11000"]);
}

#[test]
fn sav_01_a_new_namesake_gets_neither_the_switch_nor_the_state_of_another() {
    let mut old = played([gold::system(), lives::system()], 3);
    old.set_system_enabled(gold::update, false).unwrap();
    let mut grown = played([hud::system(), gold::system(), lives::system()], 0);
    carry_whole(&mut old, &mut grown);
    assert_eq!(next_notes(&mut grown), ["hud 7", "lives 4"]);

    old.set_system_enabled(gold::update, true).unwrap();
    let replaced = || played([hud::system(), lives::system()], 0);
    assert_refused(&mut old, &mut replaced(), "gold::update");
    let one_discarded = Migrations::new().discard("gold::update");
    assert!(carry(&mut old, &mut played([hud::system()], 0), one_discarded).is_err());
    for (migrations, hud) in [
        (Migrations::new().discard("gold::update"), "hud 7"),
        (Migrations::new().rename_system("gold::update", "hud::update"), "hud 3007"),
    ] {
        let mut world = replaced();
        carry(&mut old, &mut world, migrations).unwrap();
        assert_eq!(next_notes(&mut world), [hud, "lives 4"]);
    }
}

#[test]
fn sav_01_closures_go_by_their_parameters_and_twins_only_by_an_unchanged_count() {
    let small = |mut count: Local<u8>, notes: Option<ResMut<Notes>>| {
        *count += 1;
        note(notes, *count);
    };
    let large = |mut count: Local<u64>, notes: Option<ResMut<Notes>>| {
        *count += 100;
        note(notes, *count);
    };
    let mut new = played([large.into_config(), small.into_config()], 0);
    carry_whole(&mut played([small.into_config(), large.into_config()], 2), &mut new);
    assert_eq!(next_notes(&mut new), ["300", "3"]);

    let mut twins = played([lives::system(), lives::system()], 2);
    carry_whole(&mut twins, &mut played([lives::system(), lives::system()], 0));
    assert_refused(&mut twins, &mut played([(); 3].map(|()| lives::system()), 0), "`update`");
}

#[test]
fn sav_01_resources_of_one_name_keep_their_own_values() {
    let mut old = World::new();
    old.insert_resource(gold::Points(7));
    old.insert_resource(lives::Points(900));
    let mut new = World::new();
    new.insert_resource(hud::Points(1));
    new.insert_resource(lives::Points(0));
    new.insert_resource(gold::Points(0));
    carry_whole(&mut old, &mut new);
    assert_eq!(*new.resource::<gold::Points>().unwrap(), gold::Points(7));
    assert_eq!(*new.resource::<lives::Points>().unwrap(), lives::Points(900));
    assert_eq!(*new.resource::<hud::Points>().unwrap(), hud::Points(1));
    new.remove_resource::<hud::Points>().unwrap();
    assert_eq!(new.state_hash().unwrap(), old.state_hash().unwrap());

    let mut new = World::new();
    new.insert_resource(moved::lives::Points(0));
    new.insert_resource(moved::gold::Points(0));
    carry_whole(&mut old, &mut new);
    assert_eq!(new.resource::<moved::gold::Points>().unwrap().0, 7);
    assert_eq!(new.resource::<moved::lives::Points>().unwrap().0, 900);
}

#[test]
fn sav_01_components_of_one_name_and_shape_stay_apart_in_chunks_and_commands() {
    // Only one of the two is named by a system.
    let program = || played([(|_: Query<&lives::Pace>| {}).into_config()], 0);
    let (mut old, mut new, mut commands) = (program(), program(), CommandBuffer::new());
    let (both, one) = (old.spawn((gold::Pace(1), lives::Pace(2))), old.spawn(gold::Pace(3)));
    commands.remove::<gold::Pace>(both);
    commands.add(one, hud::Pace(4));
    old.defer::<groups::BeginSimulation>(commands);
    carry_whole(&mut old, &mut new);
    assert_eq!(new.get(both).ok(), Some(&gold::Pace(1)));
    step(&mut new, 1);
    assert_eq!((new.try_get::<gold::Pace>(both), new.try_get(both)), (None, Some(&lives::Pace(2))));
    assert_eq!((new.try_get(one), new.try_get(one)), (Some(&gold::Pace(3)), Some(&hud::Pace(4))));

    let (mut old, mut new) = (program(), program());
    let alone = old.spawn(gold::Pace(5));
    carry_whole(&mut old, &mut new);
    assert_eq!(new.get(alone).ok(), Some(&gold::Pace(5)));
}

#[test]
fn sav_01_commands_wait_for_their_own_point_among_namesakes() {
    let count = || {
        (|all: Query<Entity>, notes: Option<ResMut<Notes>>| note(notes, all.count())).into_config()
    };
    let (mut old, mut commands) =
        (played([playback::<gold::Later>(), playback::<lives::Later>()], 0), CommandBuffer::new());
    commands.spawn(());
    old.defer::<gold::Later>(commands);
    let mut new = played([playback::<lives::Later>(), count(), playback::<gold::Later>()], 0);
    carry_whole(&mut old, &mut new);
    assert_eq!(next_notes(&mut new), ["0"]);
    assert_eq!(new.entity_count(), 1);
}

fn waves(mut wave: Local<u32>, mut timer: Local<f32>) {
    (*wave, *timer) = (*wave + 1, *timer + 0.5);
}

#[test]
fn sav_02_locals_go_by_their_types() {
    let reordered =
        |on: Local<bool>, timer: Local<f32>, wave: Local<u32>, notes: Option<ResMut<Notes>>| {
            note(notes, format!("{} {} {}", *on, *timer, *wave));
        };
    let mut new = played([reordered.named("waves")], 0);
    carry_whole(&mut played([waves.into_config()], 7), &mut new);
    assert_eq!(next_notes(&mut new), ["false 3.5 7"]);
}

#[test]
fn sav_02_a_local_that_could_be_either_of_two_is_refused_until_the_game_says_which() {
    let grown =
        |cooldown: Local<u32>, wave: Local<u32>, _: Local<f32>, notes: Option<ResMut<Notes>>| {
            note(notes, format!("{} {}", *cooldown, *wave));
        };
    let (mut old, mut new) = (played([waves.into_config()], 7), played([grown.named("waves")], 0));
    assert_refused(&mut old, &mut new, "`local` of the system `waves`");
    assert!(carry(&mut old, &mut new, Migrations::new().move_local("waves", 1, 4)).is_err());
    assert_eq!(carry(&mut old, &mut new, Migrations::new().move_local("waves", 1, 2)), Ok(vec![]));
    assert_eq!(next_notes(&mut new), ["0 7"]);

    let two = |mut first: Local<u32>, mut second: Local<u32>| (*first, *second) = (1, 2);
    let one = |second: Local<u32>, notes: Option<ResMut<Notes>>| note(notes, *second);
    let (mut old, mut new) = (played([two.named("count")], 1), played([one.named("count")], 0));
    assert_refused(&mut old, &mut new, "the system `count`");
    carry(&mut old, &mut new, Migrations::new().discard("count.local")).unwrap();
    assert_eq!(next_notes(&mut new), ["2"]);
}
