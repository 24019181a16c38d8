//! Later passes: what they rerun, and that they end where a full bake does.

use std::collections::BTreeMap;

use dotwork_assets::Name;
use dotwork_bake::{BakeSession, ScenePatcher, SceneSource};
use dotwork_ecs::{Entity, World};
use dotwork_editor::LiveBake;
use dotwork_math::Random;

use crate::game::*;
use crate::support::{Folder, objects};

/// How many bakers the step from one scene to the next reruns, and the note of `A` after it.
fn step(before: &SceneSource, after: &SceneSource) -> (usize, String) {
    let (baking, mut session) = (baking(), BakeSession::new(&baking()));
    session.update(&baking.read(before).unwrap()).unwrap();
    let pass = session.update(&baking.read(after).unwrap()).unwrap();
    (pass.bakers_run, get::<Note>(&session.output().unwrap().world, "A").0.clone())
}

#[test]
fn bak_05_a_baker_depends_on_all_that_it_read_and_on_nothing_else() {
    let scene = |what: &str, root: &str, child: &str| {
        let own = format!("parent = 'Root'\nSurvey = '{what}'");
        source(&[("Root", root), ("A", &own), (child, "parent = 'A'")])
    };
    let edit = |what, root, child| step(&scene(what, "", "B"), &scene(what, root, child));
    let moved = "position = [1, 2, 3]";
    assert_eq!(edit("gold", "Gold = 4", "B"), (2, "Some(Gold(4))".into()));
    assert_eq!(edit("gold", moved, "C"), (0, "None".into()));
    assert_eq!(edit("family", "", "C"), (1, "C".into()));
    assert_eq!(edit("family", moved, "B"), (0, "B".into()));
    assert_eq!(edit("world", moved, "B"), (1, "[1, 2, 3]".into()));
    assert_eq!(edit("local", moved, "B"), (0, "[0, 0, 0]".into()));
    assert_eq!(edit("settings", "section = 2", "B"), (1, "true false 2".into()));

    let text = |a, b| {
        let scene = source(&[("A", "Text = 'a.txt'"), ("B", "Text = 'b.txt'")]);
        scene.with_file("a.txt", a).with_file("b.txt", b)
    };
    assert_eq!(step(&text("old", "same"), &text("new", "same")), (1, "new".into()));
}

#[test]
fn bak_46_links_are_baked_in_the_order_of_the_scene_and_survive_edits() {
    let (baking, mut world) = (baking(), World::new());
    let first = source(&[("A", "Serves = 'King'"), ("King", ""), ("B", "Serves = 'King'")]);
    let mut live = ScenePatcher::prepare(&baking, &first).unwrap().add_to(&mut world).unwrap();
    let vassals = |world: &World, lord| {
        let all = world.sources::<Vassal>(named(world, lord));
        Vec::from_iter(all.map(|vassal| world.get::<Name>(vassal).unwrap().to_string()))
    };
    assert_eq!(vassals(&world, "King"), ["A", "B"]);

    // The king goes and takes nobody with him, and then two vassals change places.
    let mut patch =
        |a, b| live.patch(baking.read(&source(&[("A", a), ("B", b)])).unwrap(), &mut world);
    patch("Serves = 'B'", "").unwrap();
    for _ in 0..2 {
        let error = patch("Serves = 'B'", "Serves = 'A'").unwrap_err().to_string();
        assert!(error.contains("`Vassal` from the object `B` to `A` closes a loop"), "{error}");
    }
    patch("", "Serves = 'A'").unwrap();
    assert_eq!((vassals(&world, "A"), vassals(&world, "B")), (vec!["B".to_owned()], vec![]));
}

#[test]
fn bak_06_a_rerun_first_undoes_the_earlier_output() {
    let (baking, mut session) = (baking(), BakeSession::new(&baking()));
    let mut pass = |a: &str| {
        let scene = source(&[("A", a), ("B", ""), ("C", "Count = 1")]);
        let count = session.update(&baking.read(&scene).unwrap()).unwrap().bakers_run;
        (count, session.output().unwrap().world)
    };
    let (_, world) = pass("Aim = 'B'\nExtras = ['none', 'none']");
    assert_eq!(names(&world), ["A", "A+0", "A+1", "B", "C"]);
    let (count, world) = pass("Use = ['none']\nExtras = ['none']");
    assert_eq!((count, names(&world)), (2, vec!["A", "A+0", "C"]));
    assert_eq!(types(&world, "A"), "");
    assert_eq!(pass("Use = ['none']\nExtras = ['none']").0, 0);
}

#[test]
fn req_05_an_edit_leaves_just_the_components_that_are_still_required() {
    use dotwork_bake::Authoring;
    use dotwork_ecs::Component;

    #[derive(Authoring, Component, Clone, Default)]
    struct Fuel(u32);
    #[derive(Authoring, Component, Clone)]
    #[component(require(Fuel))]
    struct Engine;
    #[derive(Authoring, Component, Clone)]
    #[component(require(Fuel))]
    struct Stove;

    let baking = baking().component::<Engine>().component::<Fuel>().component::<Stove>();
    let mut session = BakeSession::new(&baking);
    for (components, fuel) in [
        ("Engine = {}", Some(0)),
        ("Engine = {}\nFuel = 5\nStove = {}", Some(5)),
        ("Fuel = 5\nStove = {}", Some(5)),
        ("Engine = {}\nStove = {}", Some(0)),
        ("Stove = {}", Some(0)),
        ("Gold = 1", None),
    ] {
        let scene = source(&[("A", components)]);
        session.update(&baking.read(&scene).unwrap()).unwrap();
        for world in [session.output().unwrap().world, baking.bake(&scene).unwrap().world] {
            let found = world.try_get::<Fuel>(named(&world, "A")).map(|fuel| fuel.0);
            assert_eq!(found, fuel, "{components}");
        }
    }
}

#[test]
fn req_05_a_required_type_that_is_baking_only_stays_out_of_the_output() {
    use dotwork_bake::Authoring;
    use dotwork_ecs::Component;

    #[derive(Component, Clone, Default)]
    #[component(baking_only)]
    struct Blueprint;
    #[derive(Authoring, Component, Clone)]
    #[component(require(Blueprint))]
    struct Mill;

    let (baking, scene) = (baking().component::<Mill>(), source(&[("A", "Mill = {}")]));
    let mut session = BakeSession::new(&baking);
    session.update(&baking.read(&scene).unwrap()).unwrap();
    for world in [session.output().unwrap().world, baking.bake(&scene).unwrap().world] {
        let mill = named(&world, "A");
        assert!(world.has::<Mill>(mill) && !world.has::<Blueprint>(mill));
    }
}

/// The objects of one file: each one's number and keys.
#[derive(Clone)]
struct Draft(&'static str, Vec<(u32, BTreeMap<&'static str, String>)>);

fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[random.range(0..choices.len() as u32) as usize]
}

impl Draft {
    fn text(&self) -> String {
        let object = |(number, keys): &(u32, BTreeMap<_, _>)| {
            let lines: String =
                keys.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
            format!("[[object]]\nname = '{}{number}'\n{lines}", self.0)
        };
        self.1.iter().map(object).collect()
    }

    fn edit(&mut self, random: &mut Random) {
        let [at, to] = [(); 2].map(|()| random.range(0..self.1.len() as u32) as usize);
        let other = format!("'{}{}'", self.0, self.1[to].0);
        let usage =
            ["'none'", "'renderable'", "'dynamic'", "'dynamic'", "'world_space'", "'manual'"];
        let usages = format!(
            "[{}]",
            [(); 2].map(|()| pick(random, &usage))[..random.range(1..3_u32) as usize].join(",")
        );
        let number = random.range(0..3_u32).to_string();
        let surveys = ["'gold'", "'family'", "'local'", "'world'", "'settings'", "'wrong'"];
        let (key, value) = match random.range(0..30_u32) {
            0..=2 => {
                return self.1.insert(to, (random.range(0..999_u32), [("parent", other)].into()));
            }
            3 | 4 if self.1.len() > 1 => return drop(self.1.remove(at)),
            5 | 6 => return self.1.swap(at, to),
            7..=10 => {
                let kept = |_: &_, _: &mut _| random.range(0..3_u32) > 0;
                return self.1[at].1.retain(kept);
            }
            11 | 12 => ("parent", other),
            13 => ("position", format!("[{number}, 1, 0]")),
            14 => ("rotation", format!("[0, {number}0, 15]")),
            15 => ("scale", format!("[{number}, 2, 2]")),
            16 => (
                pick(random, &["active", "static", "baking_only", "Hide"]),
                pick(random, &["true", "false"]).into(),
            ),
            17 => ("section", number),
            18 => (pick(random, &["Gold", "Count"]), number),
            19 => ("Aim", other),
            20 => ("Extras", usages),
            21 | 22 => ("Survey", pick(random, &surveys).into()),
            23 => (pick(random, &["Spawn", "Spawn", "prefab"]), "'part.toml'".into()),
            24 | 26 => {
                ("MeshRenderer", format!("{{ mesh = 'plane', material.color = [{number}, 0, 0] }}"))
            }
            25 => ("LodGroup", format!("{{ levels = [{{ object = {other}, far = 1{number} }}] }}")),
            _ => ("Use", usages),
        };
        self.1[at].1.insert(key, value);
    }
}

/// Each entity's components, with each handle replaced by its entity's name, sorted.
fn contents(world: &World) -> Vec<String> {
    let name = |entity: Entity| world.get::<Name>(entity).unwrap().to_string();
    let mut lines = Vec::new();
    for chunk in world.chunks() {
        // A live world keeps its children in the order that they came.
        for component in chunk.types().filter(|of| !of.is_reverse_list()) {
            let values = chunk.values(component).unwrap();
            for (&entity, value) in chunk.entities().iter().zip(values.iter().cycle()) {
                let value = value.to_string();
                let named = value.split('"').map(|word| {
                    let parts =
                        word.split_once('v').and_then(|(i, g)| i.parse().ok().zip(g.parse().ok()));
                    parts.map_or(word.to_owned(), |(i, g)| name(Entity::from_parts(i, g)))
                });
                lines.push(format!("{} {component} {}", name(entity), named.collect::<String>()));
            }
        }
    }
    lines.sort_unstable();
    lines
}

#[test]
fn bak_06_after_random_edits_a_session_and_a_live_world_equal_a_full_bake() {
    let (baking, folder) = (baking(), Folder::new());
    let scene = SceneSource::file(folder.path("scene.toml"));
    let (mut compared, mut broken) = (0, 0);
    for seed in 0..3 {
        let mut random = Random::new(seed, 0, 0);
        let mut drafts = ["S", "P"].map(|prefix| Draft(prefix, vec![(0, BTreeMap::new())]));
        folder.write("scene.toml", objects(&[("S0", "")]));
        let (mut session, mut running) = (BakeSession::new(&baking), World::new());
        let mut live = LiveBake::start(&baking, &scene, &mut running).unwrap();
        for round in 0..150 {
            let mut edited = drafts.clone();
            for _ in 0..random.range(1..5_u32) {
                edited[usize::from(random.range(0..4_u32) == 0)].edit(&mut random);
            }
            folder.write("scene.toml", edited[0].text()).write("part.toml", edited[1].text());
            let prefab = dotwork_bake::AuthoringScene::read_prefab(
                folder.path("part.toml"),
                baking.registry(),
            );
            let (Ok(read), Ok(_)) = (baking.read(&scene), prefab) else { continue };

            let context =
                format!("seed {seed}, round {round}:\n{}\n{}", edited[0].text(), edited[1].text());
            let (full, pass) = (baking.bake(&scene), session.update(&read));
            let reloaded = live.reload(&mut running);
            assert_eq!(reloaded.is_ok(), full.is_ok(), "{:?} at {context}", reloaded.err());
            assert_eq!(pass.is_ok(), full.is_ok(), "{context}");
            let Ok(full) = full else {
                broken += 1;
                continue;
            };
            let (expected, output) = (contents(&full.world), session.output().unwrap().world);
            assert_eq!(contents(&running), expected, "{context}");
            if output.state_hash().unwrap() != full.world.state_hash().unwrap() {
                assert_eq!(contents(&output), expected, "{context}");
                panic!("only the order differs at {context}");
            }
            (drafts, compared) = (edited, compared + 1);
        }
    }
    assert!(compared > 150 && broken > 5, "{compared} compared, {broken} broken");
}
