//! Searches, and the links between panels.

use dotwork::inspector::Panel;
use dotwork::inspector::egui::{self, Shape};
use dotwork::prelude::*;
use dotwork::scene::graphics::View;

use super::game::{self, Spin};
use super::support::Editor;

#[test]
fn edt_04_the_journal_names_the_system_that_destroyed_an_entity() {
    let mut editor = Editor::open(game::app());
    let bomb = game::named(editor.world(), "Bomb");
    editor.frames(8);
    editor.click("Journal");
    editor.enter("Search the journal", "bomb");
    editor.follow(&format!("Bomb {bomb}"));
    editor.assert_shows("Destroyed in frame 5");
    editor.follow("burn_fuses");
    assert!(editor.shows("Its profile") && editor.shows("(Fuse)"));
}

#[test]
fn edt_05_links_lead_from_an_entity_through_its_references_and_types_and_back() {
    let mut editor = Editor::open(game::app());
    let (bomb, guard) = (game::named(editor.world(), "Bomb"), game::named(editor.world(), "Guard"));
    editor.enter("Search entities", "c:Brain");
    editor.click("Guard");
    editor.follow("Bomb");
    assert_eq!(editor.app().inspector_mut().selected(), Some(bomb));

    editor.follow("burn_fuses");
    editor.follow("Fuse");
    editor.follow("Its entities");
    assert!(editor.shows("1 match") && editor.shows("Bomb") && !editor.shows("Guard"));
    editor.follow("Fuse, Name");
    editor.assert_shows("Rows in a chunk");
    (0..4).for_each(|_| editor.click("Back"));
    assert_eq!(editor.app().inspector_mut().selected(), Some(guard));
}

#[test]
fn edt_05_a_system_says_why_it_did_not_run() {
    let mut editor = Editor::open(game::app());
    editor.frames(1);
    editor.enter("Search systems by name or component", "feed");
    assert!(!editor.shows("spin_cubes"));
    editor.click("feed_dragons");
    let texts = editor.texts();
    let explains = |text: &String| text.starts_with("It did not run") && text.contains("Dragon");
    assert!(texts.iter().any(explains), "{texts:#?}");
}

#[test]
fn edt_05_a_span_of_the_profiler_leads_to_its_system() {
    /// It is most of the frame, however fast the machine is.
    fn dawdle() {
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    let mut editor = Editor::open(App::new().system(dawdle));
    editor.frames(1);
    editor.click("Profiler");
    let at = editor.widget("Thread main").rect().center_top() + egui::vec2(0.0, 9.0);
    editor.click_at(at);
    editor.assert_shows("Its profile");
    editor.assert_shows("dawdle");
}

#[test]
fn edt_06_only_the_rows_in_sight_are_laid_out_and_a_selection_is_scrolled_to() {
    let mut app = game::app();
    let world = app.world_mut();
    let crowd: Vec<_> = (0..20_000).map(|_| world.spawn(Spin { speed: 0.0 })).collect();
    let mut editor = Editor::open(app);
    editor.frames(1);
    assert!(editor.texts().len() < 400);
    assert!(!editor.shows(&crowd[15_000].to_string()));

    editor.app().inspector_mut().select(crowd[15_000]);
    editor.settle();
    editor.click(&crowd[15_001].to_string());
    assert_eq!(editor.app().inspector_mut().selected(), Some(crowd[15_001]));

    let sword = game::named(editor.world(), "Sword");
    editor.app().inspector_mut().select(sword);
    editor.settle();
    editor.click("Fold Guard");
    editor.assert_shows("Unfold Guard");
}

#[test]
fn edt_07_the_outline_surrounds_the_selected_entity() {
    let mut editor = Editor::open(game::app());
    editor.frames(1);
    editor.click("Cube 2");
    let (scene, size) = (editor.scene().rect, editor.scene().rect.size());
    let size = vec2(size.x, size.y).as_uvec2();
    let view = View::looking_at(Camera::default(), vec3(4.0, 0.0, 10.0), vec3(4.0, 0.0, 0.0), size);
    let inspector = std::mem::take(editor.app().inspector_mut());
    let outline = Shape::Vec(inspector.marks(editor.world(), &view, scene)).visual_bounding_rect();
    let side = scene.height() / (2.0 * view.half_size_at(9.5).y);
    assert!(outline.center().distance(scene.center()) < 2.0, "{outline} in {scene}");
    assert!((outline.height() - side).abs() < 6.0, "{outline} for a side of {side}");
}

#[test]
fn every_panel_is_laid_out_in_a_window_too_small_for_it() {
    let mut editor = Editor::open(game::app());
    editor.frames(1);
    for size in [[400.0, 200.0], [90.0, 60.0], [1.0, 1.0]] {
        editor.harness.set_size(size.into());
        let views = [
            (Panel::Systems, "spin_cubes"),
            (Panel::Components, "Spin"),
            (Panel::Archetypes, "Guard"),
            (Panel::Profiler, "Cube 1"),
            (Panel::Journal, "Bomb"),
        ];
        for (panel, selected) in views {
            editor.app().inspector_mut().bring_forward(panel);
            editor.app().inspector_mut().select_named(selected);
            editor.settle();
            assert!(editor.scene().rect.is_finite() && !editor.shows("nothing is named"));
        }
    }
}
