//! A bake or a save of edits that the disk refuses loses nothing, and says why.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use dotwork_bake::SceneSource;

use crate::confined::{Lack, is_confined};
use crate::editor::{Editor, baking, write};
use crate::support::objects;

/// Bakes and edits a scene, and tries to write both after `spoil`. `name` makes both longer: it
/// serves as an object's name, and as a guard's stops.
fn check_refusal(name: &str, cause: &str, spoil: impl Fn(&Editor, bool)) {
    let text = objects(&[("A", "Gold = 1")]);
    let mut editor = Editor::new(&text);
    let baked = editor.folder.path("level.scene");
    let bake = |name| {
        let source = SceneSource::text("level.toml", objects(&[(name, "Gold = 1")]));
        baking().bake_to_file(&source, &baked)
    };
    bake("Old").unwrap();
    let before = fs::read(&baked).unwrap();
    editor.edit("A", write("Guard", &format!("{{ stops = [{name}] }}"))).unwrap();

    spoil(&editor, true);
    let errors =
        [bake(name).unwrap_err().to_string(), editor.live().save().unwrap_err().to_string()];
    spoil(&editor, false);
    for (error, file) in errors.iter().zip(["level.scene", "scene.toml"]) {
        assert!(error.contains(file) && error.contains(cause), "{error}");
    }
    assert_eq!((fs::read(&baked).unwrap(), editor.file("scene.toml")), (before, text));
    assert_eq!(fs::read_dir(editor.folder.path("")).unwrap().count(), 2);
    assert_eq!(editor.live().unsaved().count(), 1);
}

#[test]
fn a_full_disk_keeps_the_old_bake_the_old_source_and_the_edits() {
    if is_confined("a_full_disk", Lack::Disk) {
        check_refusal(&"{ at = [1, 2, 3] }, ".repeat(2500), "too large", |_, _| {});
    }
}

#[test]
fn a_read_only_folder_keeps_the_old_bake_the_old_source_and_the_edits() {
    if is_confined("a_read_only_folder", Lack::Privilege) {
        check_refusal("{ at = [1, 2, 3] }", "denied", |editor, is_locked| {
            let mode = fs::Permissions::from_mode(if is_locked { 0o555 } else { 0o755 });
            fs::set_permissions(editor.folder.path(""), mode).unwrap();
        });
    }
}
