//! What errors say, and that they all come at once.

use dotwork_bake::limits;

use crate::support::*;

#[test]
fn all_errors_of_a_file_are_reported_together_in_order() {
    let text = r#"formt = 1
[[object]]
name = "Tür"
postion = [0, 1, 0]
RotationSped = {}
Health = { mx = 3, armor = "thick" }
[[object]]
name = "Broken"
scale = 1,5
[[object]]
parent = "Tur"
rotation = [0, nan, 0]
Follow = { target = "Broken" }
RotationSpeed = {}
"#;
    let expected = "\
scene.toml:1:1: unknown key `formt`
help: did you mean `format`?
scene.toml:4:1: unknown key `postion`
help: did you mean `position`?
scene.toml:5:1: unknown component `RotationSped`
help: did you mean `RotationSpeed`?
scene.toml:6:12: `Health` has no field `mx`
help: did you mean `max`?
scene.toml:6:28: `Health.armor` must be a number, but is the text `thick`
scene.toml:9:10: invalid TOML
scene.toml:10:1: the object has no `name`
help: add `name = \"...\"`
scene.toml:11:10: `parent` refers to `Tur`, which is unknown: no object has that name
help: did you mean `Tür`?
scene.toml:12:16: `rotation[1]` must be a finite number, but is nan
scene.toml:14:17: `RotationSpeed` lacks the field `degrees_per_second`
help: add `degrees_per_second = ...`; it has no default";
    let error = parse(text).unwrap_err().to_string();
    // The parser words its own errors.
    let ours = error.lines().map(|line| line.find("TOML").map_or(line, |at| &line[..at + 4]));
    assert_eq!(ours.collect::<Vec<_>>().join("\n"), expected);
}

#[test]
fn each_slip_is_one_error_that_names_its_cause() {
    for (line, message) in [
        ("position = [1, 2]", "3:12: `position` must be a list of 3 numbers, but is a list of 2"),
        ("position = [1e39, 0, 0]", "`position[0]` must be a finite 32-bit number"),
        ("scale = 'big'", "`scale` must be a number or a list of 3 numbers"),
        ("scale = -inf", "must be a finite number, but is -inf"),
        ("section = -1", "`section` must be from 0 to 4294967295, but is -1"),
        ("section = 1.5", "must be a whole number, but is 1.5"),
        ("active = 1", "must be `true` or `false`"),
        ("static = 2020-01-01", "but is a date or time"),
        ("parent = 3", "`parent` must be a name in quotes"),
        ("Position = [0, 0, 0]", "did you mean `position`?"),
        ("redtag = {}", "did you mean `RedTag`?"),
        ("Zebra = {}", "the nearest registered component is"),
        ("ModelNode = {}", "unknown component `ModelNode`"),
        ("format = 1", "above the first `[[object]]`"),
        ("RedTag = true", "must be an empty table, `{}`"),
        ("RedTag = { a = 1 }", "no field is expected here"),
        ("RedTag = { enabled = 'no' }", "`RedTag.enabled` must be `true` or `false`"),
        ("RotationSpeed = { degrees = 1 }", "did you mean `degrees_per_second`?"),
        ("Path = { points = [[0, 0, 0], [0, true, 0]] }", "3:35: `Path.points[1][1]`"),
        ("overrides = {}", "`overrides` has nothing to change"),
        ("name = 'again'", "3:1: invalid TOML: duplicate key"),
        ("scale =\u{a0}2", "U+00A0; replace it with a plain space"),
        ("parent = “B”", "a straight quote"),
        ("[Health]", "is written `[object.Health]`"),
    ] {
        assert_error(parse(&objects(&[("A", line)])), &[message]);
    }
    assert_error(parse("[[object]]\nnmae = 'A'"), &["did you mean `name`?"]);
    assert_error(parse("[[object]]\nname = ''"), &["must be a name"]);
    assert_error(parse("[object]\nname = 'A'"), &["double brackets"]);
    assert_error(parse("[[objects]]\nname = 'A'"), &["did you mean `object`?"]);
}

#[test]
fn a_newer_format_is_refused_without_judging_the_rest() {
    assert_error(parse("format = 2\nnew_key = 1"), &["scene.toml:1:10: format 2 is newer"]);
    assert_error(parse("format = 0"), &["whole number from 1"]);
    assert!(parse("format = 1").is_ok());
}

#[test]
fn columns_count_characters() {
    let text = "\u{feff}object = [{ name = \"家家\", scal = 1 }]";
    assert_error(parse(text), &["scene.toml:1:26:"]);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let result = parse(&objects(&[("A", r#""\u001b[2J\n" = 1"#)]));
    assert_error(result, &[r"`\u{1b}[2J\n`"]);
}

#[test]
fn unreadable_files_are_named_with_the_cause() {
    let folder = Folder::new();
    folder.write("level.toml", b"[[object]]\nname = 'Caf\xe9'").write("sub/x.toml", "");
    assert_error(folder.read("level.toml"), &["level.toml:2:12: this is not UTF-8"]);
    assert_error(folder.read("levle.toml"), &["does not exist", "did you mean `level.toml`?"]);
    assert_error(folder.read("sub"), &["it is a folder"]);
    let huge = std::fs::File::create(folder.path("huge.toml")).unwrap();
    huge.set_len(limits::FILE_BYTES + 1).unwrap();
    assert_error(folder.read("huge.toml"), &["the limit is 1073741824"]);
}

#[test]
fn the_list_of_errors_is_bounded() {
    let error = parse(&"[[object]]\n".repeat(3 * limits::PROBLEMS)).unwrap_err();
    assert_eq!(error.problems().len(), limits::PROBLEMS);
    assert!(error.to_string().ends_with("there may be more"));
}

#[test]
fn deeply_nested_values_are_refused() {
    let tree =
        |depth| format!("Tree = {}{{}}{}", "{ branches = [".repeat(depth), "] }".repeat(depth));
    assert!(parse(&objects(&[("A", &tree(20))])).is_ok());
    assert_error(parse(&objects(&[("A", &tree(35))])), &["nested deeper than the limit"]);
    assert!(parse(&objects(&[("A", &tree(20_000))])).is_err());
    assert!(parse(&objects(&[("A", &format!("Tree{} = 1", ".a".repeat(20_000)))])).is_err());
}

#[test]
fn damaged_text_never_panics_and_never_fails_without_a_reason() {
    let clean: Vec<char> = crate::spelling::CLEAN.chars().collect();
    let (mut state, mut refused) = (1, 0);
    for _ in 0..1500 {
        let mut text = clean.clone();
        for _ in 0..=random(&mut state, 3) {
            let index = random(&mut state, text.len());
            match random(&mut state, 3) {
                0 => _ = text.remove(index),
                1 => text.insert(index, clean[random(&mut state, clean.len())]),
                _ => text.truncate(index.max(10)),
            }
        }
        if let Err(error) = parse(&String::from_iter(text)) {
            assert!(error.to_string().starts_with("scene.toml:"), "{error}");
            refused += 1;
        }
    }
    assert!(refused > 750);
}

#[test]
fn a_scene_in_memory_does_not_look_on_disk_for_a_similar_name() {
    // Tests run beside the package's `Cargo.toml`.
    let text = "[[object]]\nname = 'Boss'\nprefab = 'Cargoo.toml'";
    let source = dotwork_bake::SceneSource::text("level.toml", text);
    let message = dotwork_bake::Baking::new().read(&source).err().unwrap().to_string();
    assert!(message.contains("Cargoo.toml") && !message.contains("did you mean"), "{message}");
}
