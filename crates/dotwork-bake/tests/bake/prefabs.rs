//! Placing, nesting, overriding and referring to prefabs, and other paths.

use dotwork_bake::AuthoringScene;
use dotwork_math::Vec3;

use crate::support::*;

fn with_orc() -> Folder {
    let folder = Folder::new();
    let orc = [
        ("Orc", "Health = { max = 30, armor = 0.5 }\nFollow = { target = 'Hand' }"),
        ("Hand", "parent = 'Orc'\nprefab = '../items/axe.toml'\noverrides.Axe.scale = 2"),
    ];
    let axe = [("Axe", "Collider = { capsule = { radius = 1, height = 3 } }\nRedTag = {}")];
    folder.write("units/orc.toml", objects(&orc)).write("items/axe.toml", objects(&axe));
    folder
}

#[test]
fn bak_15_a_placed_prefab_is_ordinary_objects_that_refer_to_their_own_copy() {
    let list = [("A", "prefab = 'units/orc.toml'"), ("B", r"prefab = '.\units\orc.toml'")];
    let folder = with_orc();
    let scene = folder.scene(&list).unwrap();
    assert_eq!(paths(&scene)[..4], ["A", "A/Orc", "A/Orc/Hand", "A/Orc/Hand/Axe"]);
    assert_eq!(followed(&scene, "A/Orc"), "A/Orc/Hand");
    assert_eq!(followed(&scene, "B/Orc"), "B/Orc/Hand");
    assert_eq!(at(&scene, "B/Orc/Hand/Axe").scale, Vec3::splat(2.0));
    assert!(scene.objects().iter().all(|object| object.prefab_root.is_none()));
    let read: Vec<_> = scene.files().iter().map(|file| file.path.clone()).collect();
    assert_eq!(read, ["items/axe.toml", "scene.toml", "units/orc.toml"].map(|f| folder.path(f)));
}

#[test]
fn a_scene_can_name_what_it_places() {
    let fan = "parent = 'A/Orc/Hand'\nFollow = { target = 'Axe' }";
    let mut list = vec![("Fan", fan), ("A", "prefab = 'units/orc.toml'")];
    let scene = with_orc().scene(&list).unwrap();
    assert_eq!(followed(&scene, "A/Orc/Hand/Fan"), "A/Orc/Hand/Axe");
    list.push(("B", "prefab = 'units/orc.toml'"));
    assert_error(with_orc().scene(&list), &["ambiguous", "such as `A/Orc/Hand/Axe`"]);
    let under_itself = [("A", "prefab = 'units/orc.toml'\nparent = 'A/Orc'")];
    assert_error(with_orc().scene(&under_itself), &["loop"]);
}

#[test]
fn overrides_merge_fields_and_the_outermost_wins() {
    let boss = "prefab = 'units/orc.toml'\n\
        [object.overrides.Orc]\nHealth.max = 500\nFollow.target = 'Plain'\nRedTag = {}\n\
        [object.overrides.'Hand/Axe']\nscale = 3\nCollider.capsule.radius = 9\nRedTag.enabled = false";
    let round = "prefab = 'units/orc.toml'\noverrides.Axe.Collider.sphere = 4";
    let list = [("Boss", boss), ("Plain", "prefab = 'units/orc.toml'"), ("Round", round)];
    let scene = with_orc().scene(&list).unwrap();

    let health = |path| at(&scene, path).get::<Health>().map(|health| (health.max, health.armor));
    assert_eq!((health("Boss/Orc"), health("Plain/Orc")), (Some((500, 0.5)), Some((30, 0.5))));
    assert_eq!(followed(&scene, "Boss/Orc"), "Plain");
    assert!(at(&scene, "Boss/Orc").get::<RedTag>().is_some());
    let axe = at(&scene, "Boss/Orc/Hand/Axe");
    assert_eq!((axe.scale, axe.get::<RedTag>()), (Vec3::splat(3.0), None));
    assert_eq!(axe.get(), Some(&Collider::Capsule { radius: 9.0, height: 3.0 }));
    assert_eq!(at(&scene, "Round/Orc/Hand/Axe").get(), Some(&Collider::Sphere(4.0)));
}

#[test]
fn a_wrong_override_is_reported_where_it_is_written() {
    for (line, message) in [
        ("overrides.Ork.scale = 2", "did you mean `Orc`?"),
        ("overrides.Orc.Health.max = 0", "`Health.max` must be from 1"),
        ("overrides.Orc.name = 'X'", "`name` cannot be overridden"),
        ("overrides.Orc = 2", "a table of changes"),
        ("model = 'units/orc.toml'", "but not both"),
    ] {
        let lines = format!("prefab = 'units/orc.toml'\n{line}");
        assert_error(with_orc().scene(&[("A", &lines)]), &["scene.toml:4:", message]);
    }
}

#[test]
fn a_prefab_cannot_see_the_scene_and_its_error_is_listed_once() {
    let folder = Folder::new();
    folder.write("p.toml", objects(&[("P", "Follow = { target = 'A' }")]));
    let list = [("A", "prefab = 'p.toml'"), ("B", "prefab = 'p.toml'")];
    assert_error(folder.scene(&list), &["p.toml:3:21", "no object has that name"]);
}

#[test]
fn bak_15_a_prefab_that_components_refer_to_is_read_once() {
    let folder = with_orc();
    let slime = "Spawner = { prefab = 'slime.toml', target = 'Slime' }";
    folder.write("units/slime.toml", objects(&[("Slime", slime)]));
    let scene = folder.scene(&[
        ("A", "Spawner = { prefab = 'units/orc.toml', mode = 'parallel' }"),
        ("B", "Spawner = { prefab = 'items/../units/orc.toml' }"),
        ("C", "Spawner = { prefab = 'units/slime.toml' }"),
    ]);
    let scene = scene.unwrap();
    assert_eq!(paths(&scene), ["A", "B", "C", "Orc", "Orc/Hand", "Orc/Hand/Axe", "Slime"]);
    let root = |path| scene.prefab_root(&at(&scene, path).get::<Spawner>().unwrap().prefab);
    assert_eq!(["A", "B", "C", "Slime"].map(root), [3, 3, 6, 6].map(Some));
    let roots: Vec<_> = scene.objects().iter().map(|object| object.prefab_root).collect();
    assert_eq!(roots, [None, None, None, Some(3), Some(3), Some(3), Some(6)]);
    assert_eq!(followed(&scene, "Orc"), "Orc/Hand");
}

#[test]
fn assets_and_streamed_prefabs_are_found_but_not_read() {
    let folder = with_orc();
    folder.write("sounds/hit.wav", "");
    let files = "Files = { sound = '../sounds/hit.wav', next = 'orc.toml' }";
    folder.write("units/drum.toml", objects(&[("Drum", files)]));
    let scene = folder.scene(&[("A", "prefab = 'units/drum.toml'")]).unwrap();
    let Files { sound: Some(sound), next: Some(next) } = at(&scene, "A/Drum").get().unwrap() else {
        panic!("both were written");
    };
    assert_eq!((sound.name(), sound.path()), ("sounds/hit.wav", &*folder.path("sounds/hit.wav")));
    assert_eq!(scene.files().len(), 2);
    let orc = AuthoringScene::read_prefab(next.file().path(), &registry()).unwrap();
    assert_eq!(paths(&orc), ["Orc", "Orc/Hand", "Orc/Hand/Axe"]);
}

#[test]
fn a_missing_file_is_one_error_and_can_be_watched_for() {
    let folder = with_orc();
    let list = [("A", "prefab = 'units/ork.toml'"), ("B", "parent = 'A/Orc'")];
    assert_error(folder.scene(&list), &["scene.toml:3:10", "does not exist", "mean `orc.toml`?"]);
    assert!(folder.scene(&list).unwrap_err().files().contains(&folder.path("units/ork.toml")));
    assert_error(folder.scene(&[("A", "Files.sound = 'x.wav'")]), &["relative to the file"]);
    assert_error(folder.scene(&[("A", "model = 'units/orc.toml'")]), &["a .gltf or .glb file"]);
}

#[test]
fn a_prefab_has_one_root() {
    let folder = Folder::new();
    folder.write("two.toml", objects(&[("X", ""), ("Y", "")])).write("none.toml", "");
    assert_error(folder.scene(&[("A", "prefab = 'two.toml'")]), &["`two.toml` has 2: `X`, `Y`"]);
    assert_error(folder.scene(&[("A", "Spawner.prefab = 'none.toml'")]), &["has no object"]);
}

#[test]
fn a_loop_of_prefabs_is_refused() {
    let folder = Folder::new();
    folder.write("a.toml", objects(&[("A", "prefab = 'sub/b.toml'")]));
    folder.write("sub/b.toml", objects(&[("B", "prefab = '../a.toml'")]));
    let chain = "`a.toml` -> `sub/b.toml` -> `a.toml`";
    assert_error(folder.scene(&[("S", "prefab = 'a.toml'")]), &["b.toml:3:10", chain]);
    assert_error(folder.scene(&[("S", "prefab = 'scene.toml'")]), &["in a loop"]);
}
