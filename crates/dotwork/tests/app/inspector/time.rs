//! Pausing, stepping and scrubbing, and what looking must leave alone.

use dotwork::inspector::egui;
use dotwork::prelude::*;

use super::game;
use super::support::Editor;

/// The hash after each frame of a run with no inspector, from frame 0.
fn plain_hashes(frames: usize) -> Vec<u64> {
    let mut app = game::app().start(&Options::default()).unwrap();
    let hashes = (0..=frames).map(|_| {
        let hash = app.world().state_hash().unwrap();
        app.step(1).unwrap();
        hash
    });
    hashes.collect()
}

#[test]
fn edt_08_pause_holds_the_world_and_step_runs_one_update() {
    let mut editor = Editor::open(game::app());
    editor.frames(3);
    editor.click("Pause");
    editor.frames(3);
    assert_eq!(editor.tick(), 3);
    editor.click("Step");
    editor.frames(3);
    assert_eq!(editor.tick(), 4);

    editor.app().set_inspecting(false);
    editor.frames(3);
    assert_eq!(editor.tick(), 7);
    assert!(!editor.shows("Entities") && !editor.world().is_journaling());
}

#[test]
fn edt_08_scrubbing_back_and_resuming_gives_the_same_hash() {
    let expected = plain_hashes(20);
    let mut editor = Editor::open(game::app());
    editor.frames(20);
    editor.click_along("Timeline", 0.5);
    let middle = editor.tick() as usize;
    assert!((8..=12).contains(&middle), "{middle}");
    editor.frames(2);
    assert_eq!(editor.hash(), expected[middle]);

    // A slow frame gets the press and the release together.
    let pos = editor.widget("Timeline").rect().right_center() - egui::vec2(2.0, 0.0);
    let (button, modifiers) = (egui::PointerButton::Primary, egui::Modifiers::NONE);
    let click =
        [true, false].map(|pressed| egui::Event::PointerButton { pos, button, pressed, modifiers });
    editor
        .harness
        .input_mut()
        .events
        .extend([egui::Event::PointerMoved(pos)].into_iter().chain(click));
    editor.settle();
    assert_eq!(editor.hash(), expected[20]);

    editor.enter("Frame number", "4");
    editor.click("Step back");
    assert_eq!((editor.tick(), editor.hash()), (3, expected[3]));
    editor.enter("Search entities", "bomb");
    editor.assert_shows("1 match");

    editor.click("Resume");
    editor.frames(17);
    assert_eq!((editor.tick(), editor.hash()), (20, expected[20]));
}

#[test]
fn edt_02_opening_it_and_looking_at_every_panel_changes_no_hash() {
    let clicks = [
        "Cube 1",
        "Its archetype",
        "Components",
        "Spin",
        "Archetypes",
        "Profiler",
        "Journal",
        "Systems",
    ];
    let expected = plain_hashes(clicks.len() + 1);
    let mut editor = Editor::open(game::app());
    for (label, expected) in clicks.into_iter().zip(&expected) {
        editor.click(label);
        assert_eq!(editor.hash(), *expected, "after a click on {label}");
        editor.frames(1);
    }
    editor.app().set_inspecting(false);
    editor.frames(1);
    assert_eq!(Some(&editor.hash()), expected.last());
}

#[cfg(feature = "rollback")]
#[test]
fn edt_10_a_rollback_session_is_neither_edited_nor_rewound() {
    use dotwork::rollback::Session;

    let start = |_: &mut _| Session::<u8>::builder(2).sync_test(2);
    let mut editor = Editor::open(game::app().rollback(start, |_, _| 0));
    editor.frames(6);
    let before = editor.hash();
    editor.click("Cube 1");
    editor.enter("Spin.speed", "3");
    editor.click("Run spin_cubes");
    editor.click("Step back");
    editor.assert_shows("not edited or rewound");
    assert_eq!(editor.hash(), before);
}
