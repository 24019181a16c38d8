//! Prefabs, sections and baked files.

use dotwork_assets::*;
use dotwork_bake::SceneSource;
use dotwork_ecs::{LinkedGroup, Prefab, World};
use dotwork_transform::{LocalTransform, Parent};

use crate::game::*;
use crate::support::{Folder, objects};

fn with_orc(list: &[(&str, &str)]) -> SceneSource {
    let orc = [
        ("Orc", "Extras = ['none']"),
        ("Hand", "parent = 'Orc'\nprefab = 'axe.toml'\noverrides.Axe.Gold = 5"),
    ];
    (source(list).with_file("orc.toml", objects(&orc)))
        .with_file("axe.toml", objects(&[("Axe", "Gold = 1")]))
}

#[test]
fn bak_15_a_prefab_is_baked_once_with_a_dynamic_root_that_owns_its_group() {
    let scene = with_orc(&[("A", "Spawn = 'orc.toml'\nsection = 3"), ("B", "Spawn = 'orc.toml'")]);
    let mut world = baking().bake(&scene).unwrap().world;
    assert_eq!(names(&world), ["A", "Axe", "B", "Hand", "Orc", "Orc+0"]);
    let members = ["Orc", "Orc+0", "Hand", "Axe"].map(|name| named(&world, name));
    assert!(members.iter().all(|&member| world.has::<Prefab>(member)));
    assert_eq!(["A", "B"].map(|name| get::<Target>(&world, name).0), [members[0]; 2]);
    assert!(get::<LinkedGroup>(&world, "Orc").iter().map(|member| member.0).eq(members));
    assert!(world.has::<LocalTransform>(members[0]));

    let copy = world.instantiate(members[0]).unwrap();
    let axe = world.get::<LinkedGroup>(copy).unwrap()[3].0;
    assert_eq!(world.get::<Gold>(axe).unwrap().0, 5);
    assert_eq!(world.get::<Parent>(world.get::<Parent>(axe).unwrap().0).unwrap().0, copy);
}

#[test]
fn bak_15_a_placed_prefab_is_ordinary_and_an_unused_one_is_not_output() {
    let scene = with_orc(&[("Boss", "prefab = 'orc.toml'\noverrides.Axe.Gold = 9")]);
    let world = baking().bake(&scene).unwrap().world;
    assert_eq!(types(&world, "Axe"), "Gold LocalToWorld LocalTransform");
    assert_eq!(get::<Gold>(&world, "Axe").0, 9);

    // The prefab refers to itself, but no baker of the scene asks for it.
    let ignoring = baking().baker("Stream", 0, |_: &Stream, _| Ok(())).baker(
        "Spawn",
        0,
        |_: &Spawn, baker| {
            baker.entity(dotwork_bake::TransformUsage::None);
            Ok(())
        },
    );
    let scene = source(&[("A", "Spawn = 'loop.toml'")])
        .with_file("loop.toml", objects(&[("Loop", "Spawn = 'loop.toml'")]));
    assert_eq!(names(&ignoring.bake(&scene).unwrap().world), ["A"]);
    assert_eq!(names(&baking().bake(&scene).unwrap().world), ["A", "Loop"]);
}

#[test]
fn scn_05_an_entity_is_in_the_section_of_its_object_or_nearest_ancestor() {
    let world = bake(&[
        ("Town", "Use = ['none']"),
        ("North", "parent = 'Town'\nsection = 7"),
        ("Inn", "parent = 'North'\nUse = ['none']\nExtras = ['none']"),
        ("Sign", "parent = 'Inn'\nsection = 0\nUse = ['none']"),
    ]);
    let section = |name| world.try_get::<Section>(named(&world, name)).map_or(0, |found| found.0);
    assert_eq!(["Town", "Inn", "Inn+0", "Sign"].map(section), [0, 7, 7, 0]);
}

#[test]
fn scn_06_references_and_parent_links_lead_into_any_section() {
    let scene = source(&[
        ("Hub", "Aim = 'East'"),
        ("East", "section = 1\nAim = 'Hub'\nGold = 1\nposition = [4, 0, 0]"),
        ("Cart", "section = 1\nAim = 'East'"),
        ("West", "section = 2\nparent = 'East'\nGold = 2"),
    ]);
    let baked = baking().bake(&scene).unwrap();
    let world = &baked.world;
    assert_eq!(get::<Target>(world, "Hub").0, named(world, "East"));
    assert_eq!(get::<Target>(world, "East").0, named(world, "Hub"));
    assert_eq!(get::<Target>(world, "Cart").0, named(world, "East"));
    assert_eq!(get::<Parent>(world, "West").0, named(world, "East"));
    assert_near(get::<LocalTransform>(world, "West").position, [0.0; 3]);
    assert!(baked.warnings.is_empty(), "{:?}", baked.warnings);
}

#[test]
fn scn_13_streamed_prefabs_bake_to_files_of_their_own() {
    let folder = Folder::new();
    folder.write("scene.toml", objects(&[("A", "Stream = 'units/orc.toml'")]));
    folder.write("units/orc.toml", objects(&[("Orc", "Gold = 3\nStream = 'axe.toml'")]));
    folder.write("units/axe.toml", objects(&[("Axe", "Stream = 'orc.toml'")]));
    let scene = SceneSource::file(folder.path("scene.toml"));
    baking().bake_to_file(&scene, folder.path("level.scene")).unwrap();

    let known = ComponentTypes::new().with::<(Gold, Later)>();
    let (file, mut shipped) = (SceneFile::open(folder.path("level.scene")).unwrap(), World::new());
    assert_eq!(file.prefab_files().filter(|path| path.is_file()).count(), 2);
    assert_eq!(file.fingerprint(), baking().fingerprint());
    file.load_into(&mut shipped, &known).unwrap();
    shipped.add_plugin(Streaming::new(known)).unwrap();
    shipped.provide_prefabs(&file);
    let mut from_source = World::new();
    baking().load(&scene, &mut from_source).unwrap();

    for mut world in [shipped, from_source] {
        assert_eq!(names(&world), ["A"]);
        let first = get::<Later>(&world, "A").0.clone();
        let orc = request(&mut world, first);
        assert!(world.has::<Prefab>(orc) && world.get::<Gold>(orc).unwrap().0 == 3);
        let second = world.get::<Later>(orc).unwrap().0.clone();
        assert_eq!(request(&mut world, second), named(&world, "Axe"));
    }
}

#[test]
fn a_baked_file_gives_the_hash_of_its_source_and_the_same_bytes_each_time() {
    let scene = with_orc(&[
        ("A", "Spawn = 'orc.toml'\nMeshRenderer.mesh = 'sphere'\nCount = 2"),
        ("B", "section = 2\nAim = 'C'\nprefab = 'orc.toml'\nGold = 1"),
        ("C", "section = 1\nLight = {}\nactive = false"),
    ]);
    let (stored, _) = baking().bake_scene(&scene).unwrap();
    assert_eq!(stored.to_bytes(), baking().bake_scene(&scene).unwrap().0.to_bytes());

    let (mut loaded, mut from_source) = (World::new(), World::new());
    let known = ComponentTypes::new().with::<(Gold, Target, Table)>();
    stored.open().unwrap().load_into(&mut loaded, &known).unwrap();
    baking().load(&scene, &mut from_source).unwrap();
    assert_eq!(loaded.state_hash().unwrap(), from_source.state_hash().unwrap());
}

#[test]
fn any_spelling_of_a_scene_gives_the_same_world() {
    let plain = "[[object]]\nname = \"塔\"\nposition = [1, 2, 3]\nGold = 4\n\
                 MeshRenderer = { mesh = \"cube\", material = { roughness = 1 } }\n\
                 [[object]]\nname = \"Дверь\"\nparent = \"塔\"\nAim = \"塔\"\nLight = {}\n";
    let odd = "\n  [[ object ]]  # a tower\n\tGold=4\nposition = [\n 1.0 ,2e0,\n 3, ]\nname='\\u5854'\n\
               [object.MeshRenderer]\nmaterial.roughness = 1.0\nmesh = 'cube'\n\n\
               [[object]]\nLight={ }\n\"Aim\" = '塔'\nparent   =   '塔'\nname = 'Дверь'";
    let odd = odd.replace("'\\u5854'", "\"\\u5854\"");
    let folder = Folder::new();
    let hash = |text: &str| {
        folder.write("scene.toml", text);
        let baked = baking().bake(&SceneSource::file(folder.path("scene.toml"))).unwrap();
        baked.world.state_hash().unwrap()
    };
    for text in [plain, &odd] {
        for saved in [text.to_owned(), format!("\u{feff}{text}"), text.replace('\n', "\r\n")] {
            assert_eq!(hash(&saved), hash(plain), "{saved}");
        }
    }
    assert_ne!(hash(&plain.replace("Gold = 4", "Gold = 5")), hash(plain));
}

#[test]
fn bak_25_a_bake_does_not_overwrite_a_file_that_the_scene_uses() {
    let folder = Folder::new();
    folder.write("scene.toml", objects(&[("A", "Stream = 'orc.toml'")]));
    folder.write("orc.toml", objects(&[("Orc", "Text = 'cry.txt'")])).write("cry.txt", "Waagh");
    for name in ["scene.toml", "orc.toml", "cry.txt"] {
        let before = std::fs::read(folder.path(name)).unwrap();
        let outcome =
            baking().bake_to_file(&SceneSource::file(folder.path("scene.toml")), folder.path(name));
        assert!(outcome.unwrap_err().to_string().contains("which the scene uses"), "{name}");
        assert_eq!(std::fs::read(folder.path(name)).unwrap(), before);
    }
}

#[test]
fn bak_24_a_changed_default_at_any_depth_changes_the_fingerprint_and_a_comment_does_not() {
    macro_rules! fingerprint {
        ($docs:literal, $rate:literal, $height:literal, $own:literal) => {{
            use dotwork_bake::Authoring;
            #[derive(Authoring)]
            enum Gait {
                Hop {
                    #[authoring(default = $height)]
                    height: f32,
                },
            }
            #[doc = $docs]
            #[derive(Authoring)]
            #[authoring(default)]
            struct Tower {
                #[authoring(default = $rate)]
                rate: f32,
                reach: u32,
                gaits: Vec<Gait>,
                next: Option<Box<Tower>>,
            }
            impl Default for Tower {
                fn default() -> Self {
                    Self { rate: 0.0, reach: $own, gaits: Vec::new(), next: None }
                }
            }
            baking().baker("Tower", 0, |_: &Tower, _| Ok(())).fingerprint()
        }};
    }
    let first = fingerprint!("A tower.", 2.0, 1.0, 9);
    assert_eq!(fingerprint!("A keep.", 2.0, 1.0, 9), first);
    assert_ne!(fingerprint!("A tower.", 5.0, 1.0, 9), first);
    assert_ne!(fingerprint!("A tower.", 2.0, 3.0, 9), first);
    assert_ne!(fingerprint!("A tower.", 2.0, 1.0, 8), first);
}

#[test]
fn scn_19_a_scene_with_many_materials_and_sections_has_bytes_in_proportion() {
    let bytes = |count: usize| {
        let cube = |at| {
            format!(
                "section = {at}\nMeshRenderer = {{ mesh = 'cube', material.color = '#{at:06x}' }}"
            )
        };
        let text: String = (0..count).map(|at| objects(&[("Cube", &cube(at))])).collect();
        baking().bake_scene(&SceneSource::text("cubes.toml", text)).unwrap().0.to_bytes().len()
    };
    assert!(bytes(400) < 11 * bytes(40));
}
