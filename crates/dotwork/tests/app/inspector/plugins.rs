//! Panels that plugins add, and the local world.

use dotwork::Options;
use dotwork::describe::Describe;
use dotwork::inspector::{Dock, PanelContext, egui};
use dotwork::prelude::*;
use dotwork::scene::Name;

use super::game;
use super::support::Editor;

#[derive(Describe, Clone)]
struct Waves {
    size: u32,
    tint: Color,
}

fn waves_panel(ui: &mut egui::Ui, cx: &mut PanelContext<'_>) {
    let Ok(mut waves) = cx.world().resource::<Waves>().cloned() else { return };
    if cx.edit(ui, "Waves", &mut waves) {
        cx.change(|world| world.resource_mut().map(|old: &mut Waves| *old = waves));
    }
    if ui.button("Find the guard").clicked() {
        let is_guard = |(_, name): &(Entity, &Name)| name.as_str() == "Guard";
        let guard = cx.query::<(Entity, &Name)>().iter().find(is_guard).unwrap().0;
        cx.select(guard);
    }
}

fn app() -> App {
    let waves = Waves { size: 3, tint: Color::WHITE };
    game::app().resource(waves).inspector_panel("Wave control", Dock::Bottom, waves_panel)
}

fn inspecting(panel: &str) -> Options {
    let mut options = Options::default();
    options.inspect = Some(vec![panel.to_owned()]);
    options
}

#[test]
fn edt_13_a_plugins_panel_is_a_tab_that_edits_and_selects() {
    let mut editor = Editor::open(app());
    editor.frames(1);
    assert!(!editor.shows("Waves.size"));
    editor.click("Wave control");
    editor.enter("Waves.size", "12");
    editor.enter("Waves.tint text", "#ff000000");
    let waves = editor.world().resource::<Waves>().unwrap().clone();
    assert_eq!((waves.size, waves.tint), (12, Color { a: 0.0, ..Color::RED }));

    editor.click("Find the guard");
    editor.assert_shows("Brain.motto");
}

#[test]
fn edt_13_the_flag_opens_a_plugins_panel_and_a_wrong_title_is_an_error() {
    Editor::over(app().start(&inspecting("wave CONTROL")).unwrap()).assert_shows("Waves.size");

    let error = app().start(&inspecting("wave")).err().unwrap().to_string();
    assert!(
        error.contains("no panel `wave`") && error.contains("journal, wave control"),
        "{error}"
    );
    let twice = app().inspector_panel("journal", Dock::Left, |_, _| {});
    let error = twice.start(&Options::default()).err().unwrap().to_string();
    assert!(error.contains("cannot add the inspector panel `journal`"), "{error}");
}

#[derive(Component, Clone)]
struct Hud {
    frames: u32,
}

fn count_frames(mut huds: Query<&mut Hud>) {
    huds.for_each(|hud| hud.frames += 1);
}

#[test]
fn edt_14_the_local_world_is_shown_and_edited_and_the_simulation_is_untouched() {
    let mut editor = Editor::open(game::app().local_system(count_frames));
    let hud = editor.app().local_mut().spawn((Name::new("Score board"), Hud { frames: 0 }));
    editor.frames(1);
    let hash = editor.hash();
    assert!(editor.shows("spin_cubes") && !editor.shows("Score board"));

    editor.click("Local");
    assert!(editor.shows("count_frames") && !editor.shows("spin_cubes"));
    editor.click("Score board");
    editor.enter("Hud.frames", "70");
    assert_eq!(editor.app().local().get::<Hud>(hud).unwrap().frames, 70);
    assert_eq!((editor.hash(), editor.app().inspector_mut().selected()), (hash, None));

    // The toolbar still steps the simulation, and each world keeps a journal of its own.
    editor.click("Pause");
    editor.click("Step");
    editor.frames(3);
    assert_eq!(editor.tick(), 2);
    assert!(editor.app().local().is_journaling());
    editor.assert_shows("Update: ");
    editor.click("Simulation");
    assert!(editor.shows("spin_cubes") && !editor.app().local().is_journaling());

    editor.click("Local");
    editor.app().set_inspecting(false);
    assert!(!editor.app().local().is_journaling());
}

#[test]
fn loc_10_a_debug_view_is_drawn_while_the_flag_or_the_toolbar_shows_it() {
    let app = || {
        let draw = |mut lines: ResMut<DebugLines>| lines.line(Vec3::ZERO, Vec3::X, Color::RED);
        game::app().debug_view("axis", draw)
    };
    let showing = |view: &str| {
        let mut options = Options::default();
        options.show = vec![view.to_owned()];
        app().start(&options)
    };
    let lines = |app: &RunningApp| app.local().resource::<DebugLines>().unwrap().lines().len();

    let (mut shown, mut hidden) =
        (showing("axis").unwrap(), app().start(&Options::default()).unwrap());
    [&mut shown, &mut hidden].into_iter().for_each(|app| app.step(3).unwrap());
    assert_eq!((lines(&shown), lines(&hidden)), (1, 0));
    assert_eq!(shown.world().state_hash().unwrap(), hidden.world().state_hash().unwrap());
    let error = showing("axes").err().unwrap().to_string();
    assert!(error.contains("no debug view is called `axes`; this program has `axis`"), "{error}");

    let mut editor = Editor::open(app());
    editor.click("Show");
    editor.click("axis");
    editor.frames(1);
    assert_eq!(lines(editor.app()), 1);
}
