//! Transforms, hierarchy, inherited settings and references by name.

use dotwork_math::{Quat, Vec3, vec3};

use crate::support::*;

#[test]
fn only_the_name_is_required() {
    let scene = parse("[[object]]\nname = 'A'").unwrap();
    let a = at(&scene, "A");
    assert_eq!((a.position, a.rotation, a.scale), (Vec3::ZERO, Quat::IDENTITY, Vec3::ONE));
    assert!(a.is_active && !a.is_static && !a.is_baking_only && a.components.is_empty());
    assert_eq!((a.parent, a.section, a.prefab_root), (None, 0, None));
    assert_eq!(scene.location(a.place).to_string(), "scene.toml:1:1");
}

#[test]
fn an_empty_file_is_an_empty_scene_with_a_warning() {
    let scene = parse("").unwrap();
    assert!(scene.objects().is_empty());
    assert_eq!(scene.warnings()[0].to_string(), "scene.toml: the file has no objects");
}

#[test]
fn rotation_is_about_z_then_x_then_y() {
    let text = objects(&[
        ("A", "position = [1, 2.5, -3]\nrotation = [90, 90, 90]\nscale = 2"),
        ("B", "scale = [1, 2, 3]"),
    ]);
    let scene = parse(&text).unwrap();
    let a = at(&scene, "A");
    assert_eq!((a.position, a.scale), (vec3(1.0, 2.5, -3.0), Vec3::splat(2.0)));
    assert_eq!(at(&scene, "B").scale, vec3(1.0, 2.0, 3.0));
    // X goes to Y, then Z, then X. Y goes to -X, stays, then goes to Z.
    assert!((a.rotation * Vec3::X).abs_diff_eq(Vec3::X, 1e-5));
    assert!((a.rotation * Vec3::Y).abs_diff_eq(Vec3::Z, 1e-5));
}

#[test]
fn parents_may_come_later_and_objects_end_up_depth_first() {
    let list = [
        ("C", "parent = 'A/B'"),
        ("Z", ""),
        ("B", "parent = 'A'"),
        ("D", "parent = 'A'"),
        ("A", ""),
    ];
    let scene = parse(&objects(&list)).unwrap();
    assert_eq!(paths(&scene), ["Z", "A", "A/B", "A/B/C", "A/D"]);
    assert_eq!(scene.children(1).collect::<Vec<_>>(), [2, 4]);
    assert_eq!(scene.children(0).count(), 0);
    assert_eq!(scene.descendants(1), 2..5);
}

#[test]
fn bak_10_flags_and_sections_pass_to_descendants() {
    let scene = parse(&objects(&[
        ("A", "active = false\nstatic = true\nbaking_only = true\nsection = 7"),
        ("B", "parent = 'A'\nactive = true\nstatic = false"),
        ("C", "parent = 'B'\nsection = 0"),
    ]))
    .unwrap();
    for object in scene.objects() {
        assert!(!object.is_active && object.is_static && object.is_baking_only);
    }
    assert_eq!(scene.objects().iter().map(|o| o.section).collect::<Vec<_>>(), [7, 7, 0]);
}

#[test]
fn bak_02_a_disabled_component_is_kept_but_not_offered() {
    let scene = parse(&objects(&[("A", "Health = { enabled = false, max = 5 }")])).unwrap();
    let a = at(&scene, "A");
    assert_eq!(a.get::<Health>(), None);
    assert!(!a.components[0].is_enabled());
    assert_eq!(a.components[0].get::<Health>().unwrap().max, 5);
}

fn with_cars(target: &str) -> String {
    objects(&[
        ("Fan", &format!("Follow = {{ target = '{target}' }}")),
        ("Wheel", ""),
        ("Red", ""),
        ("Blue", "parent = 'Red'"),
        ("Wheel", "parent = 'Red'"),
        ("Wheel", "parent = 'Blue'"),
        ("Nut", "parent = '/Wheel'"),
        ("AC/DC", ""),
    ])
}

#[test]
fn a_path_picks_among_repeated_names() {
    for (written, meant) in [
        ("Blue", "Red/Blue"),
        ("Red/Wheel", "Red/Wheel"),
        ("Blue/Wheel", "Red/Blue/Wheel"),
        ("/Red/Blue/Wheel", "Red/Blue/Wheel"),
        ("/Wheel", "Wheel"),
        ("Wheel/Nut", "Wheel/Nut"),
        ("AC/DC", "AC/DC"),
    ] {
        assert_eq!(followed(&parse(&with_cars(written)).unwrap(), "Fan"), meant);
    }
}

#[test]
fn unknown_and_ambiguous_references_are_refused() {
    let place = "scene.toml:3:21: `Follow.target`";
    assert_error(parse(&with_cars("Wheel")), &[place, "ambiguous", "such as `/Wheel`"]);
    assert_error(parse(&with_cars("Bleu")), &[place, "did you mean `Blue`?"]);
    assert_error(parse(&with_cars("Red/Weel")), &["`Red` has no child `Weel`", "mean `Wheel`?"]);
    assert_error(parse(&with_cars("/Blue")), &["no root is named `Blue`"]);
}

#[test]
fn a_parent_path_is_ambiguous_whichever_twin_comes_first() {
    let list = [("A", ""), ("B", "parent = 'A'"), ("C", "parent = 'A/B'"), ("B", "parent = 'A'")];
    assert_error(parse(&objects(&list)), &["scene.toml:9:10", "`A` has several children `B`"]);
}

#[test]
fn a_loop_of_parents_is_refused() {
    let list = [("D", "parent = 'A'"), ("A", "parent = 'B'"), ("B", "parent = 'A'")];
    assert_error(parse(&objects(&list)), &["scene.toml:6:10", "loop: `A` -> `B` -> `A`"]);
    assert_error(parse(&objects(&[("A", "parent = 'A'")])), &["loop: `A` -> `A`"]);
    let by_path = [("R", ""), ("A", "parent = 'R/B'"), ("B", "parent = 'R/A'")];
    assert_error(parse(&objects(&by_path)), &["`R` has no child `B`"]);
}
