//! Changing fields and switches.

use dotwork::inspector::egui::Key;
use dotwork::prelude::*;

use super::game::{self, Alert, Brain, Heat, Mood, Spin, Stop, Team};
use super::support::Editor;

fn showing(name: &str) -> (Editor, Entity) {
    let mut editor = Editor::open(game::app());
    editor.frames(1);
    editor.enter("Search entities", name);
    editor.click(name);
    let entity = game::named(editor.world(), name);
    (editor, entity)
}

#[test]
fn edt_01_an_entity_is_found_by_name_and_one_field_is_edited() {
    let (mut editor, cube) = showing("Cube 37");
    editor.enter("Spin.speed", "2.5");
    for (entity, spin) in editor.world().query::<(Entity, &Spin)>().iter() {
        assert_eq!(spin.speed, if entity == cube { 2.5 } else { 1.0 });
    }

    editor.enter("LocalTransform.position.y", "-4");
    editor.enter("LocalTransform.rotation.y", "90");
    let transform = editor.world().get::<LocalTransform>(cube).unwrap();
    assert_eq!(transform.position, vec3(74.0, -4.0, 0.0));
    assert!((transform.rotation * Vec3::X).distance(-Vec3::Z) < 1e-5);
}

#[test]
fn edt_01_every_kind_of_field_is_edited() {
    let (mut editor, guard) = showing("Guard");
    let cube = game::named(editor.world(), "Cube 3");
    editor.enter("Brain.seed", "18446744073709551615");
    editor.enter("Brain.motto", "Who goes there?");
    editor.enter("Brain.target", &cube.to_string());
    editor.click("Brain.mood");
    editor.click("Chase");
    editor.enter("Brain.mood.Chase.patience", "7");
    editor.click("Brain.limit is set");
    editor.enter("Brain.limit", "0.5");

    let (mood, motto) = (Mood::Chase { patience: 7 }, "Who goes there?".into());
    let expected = Brain { target: cube, mood, seed: u64::MAX, motto, limit: Some(0.5) };
    assert_eq!(*editor.world().get::<Brain>(guard).unwrap(), expected);
}

#[test]
fn edt_01_every_kind_of_component_is_edited() {
    let (mut editor, guard) = showing("Guard");
    editor.click("Enable Alert");
    editor.enter("Team", "2");
    editor.enter("PerChunk<Heat>", "36.5");
    editor.click("Add to Stop");
    editor.enter("Stop[3]", "-9");
    editor.click("Remove Stop[1]");

    let world = editor.world();
    assert!(!world.is_enabled::<Alert>(guard).unwrap());
    assert_eq!(
        (*world.get::<Team>(guard).unwrap(), world.get::<PerChunk<Heat>>(guard).unwrap().0),
        (Team(2), Heat(36.5))
    );
    assert_eq!(world.get::<Buffer<Stop>>(guard).unwrap()[..], [Stop(0), Stop(2), Stop(-9)]);
}

#[test]
fn edt_01_an_edit_reaches_the_right_element_on_a_later_page_of_a_buffer() {
    let (mut editor, guard) = showing("Guard");
    editor.world().get_mut::<Buffer<Stop>>(guard).unwrap().extend((3..1000).map(Stop));
    editor.enter("Search this entity's components", "stop");
    assert!(!editor.shows("Stop[20]"));
    editor.click("Later in Stop");
    editor.enter("Stop[20]", "-1");
    let expected: Vec<_> = (0..1000).map(|at| Stop(if at == 20 { -1 } else { at })).collect();
    assert_eq!(editor.world().get::<Buffer<Stop>>(guard).unwrap()[..], expected);
}

#[test]
fn edt_02_a_box_that_is_left_untouched_or_given_nonsense_changes_nothing() {
    let (mut editor, guard) = showing("Guard");
    editor.world().get_mut::<LocalTransform>(guard).unwrap().position.x = 1.234_567_9;
    let before = editor.hash();
    editor.click("LocalTransform.position.x");
    editor.harness.key_press(Key::Enter);
    for (field, text) in [("Brain.seed", "-1"), ("Brain.target", "bomb"), ("PerChunk<Heat>", "hot")]
    {
        editor.enter(field, text);
    }
    assert_eq!(editor.hash(), before);
}

#[test]
fn edt_03_a_system_is_switched_off_and_the_cubes_stop() {
    let mut editor = Editor::open(game::app());
    editor.frames(2);
    editor.enter("Search systems by name or component", "spin");
    editor.click("Run spin_cubes");
    let stopped = game::rotations(editor.world());
    editor.frames(5);
    assert_eq!((editor.tick(), game::rotations(editor.world())), (7, stopped.clone()));

    editor.click("Run spin_cubes");
    editor.frames(1);
    assert!(game::rotations(editor.world()).iter().zip(stopped).all(|(now, then)| *now != then));
}
