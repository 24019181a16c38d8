//! What bakers and baking systems make is all in the output, however the scene gets to a world.

use dotwork_assets::*;
use dotwork_bake::*;
use dotwork_ecs::*;
use dotwork_editor::LiveBake;
use dotwork_transform::{LocalTransform, Parent};

use crate::game::*;
use crate::support::{Folder, objects};

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
struct Mass(u32);

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
struct Owner(Entity);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(cleanup)]
struct Voice(u32);

#[derive(Authoring)]
struct Heavy(u32);

impl Bake for Heavy {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, PerChunk(Mass(1)))?;
        baker.add(entity, Voice(self.0))?;
        baker.set(entity, PerChunk(Mass(self.0)))
    }
}

#[derive(Authoring)]
struct Owned(ObjectRef);

impl Bake for Owned {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        let (entity, owner) =
            (baker.entity(TransformUsage::None), baker.entity_of(self.0, TransformUsage::None));
        baker.add(entity, PerChunk(Owner(owner)))
    }
}

fn heavy() -> Baking {
    baking().authoring::<Heavy>().authoring::<Owned>()
}

/// Checks each list of objects as it is baked, loaded from a file, streamed, and edited to from the
/// one before, in a session and in a running world.
fn check_each_way(baking: &Baking, lists: &[&[(&str, &str)]], check: impl Fn(usize, &World)) {
    let (folder, mut running, mut live) = (Folder::new(), World::new(), None::<LiveBake>);
    let (mut session, source) =
        (BakeSession::new(baking), SceneSource::file(folder.path("scene.toml")));
    for (at, list) in lists.iter().enumerate() {
        folder.write("scene.toml", objects(list));
        let (baked, (stored, _)) =
            (baking.bake(&source).unwrap().world, baking.bake_scene(&source).unwrap());
        let (mut loaded, mut streamed, mut types) =
            (World::new(), World::new(), ComponentTypes::new());
        types.extend(stored.component_types());
        stored.open().unwrap().load_into(&mut loaded, &types).unwrap();
        streamed.add_plugin(Streaming::new(types)).unwrap();
        streamed.provide_scene("level", &stored).unwrap();
        streamed.load_scene("level", LoadOptions::default().blocking());
        streamed.update(0.0);
        session.update(&baking.read(&source).unwrap()).unwrap();
        let edited = session.output().unwrap().world;
        assert_eq!(edited.state_hash(), baked.state_hash(), "edit {at}");
        match &mut live {
            Some(live) => _ = live.reload(&mut running).unwrap(),
            None => live = Some(LiveBake::start(baking, &source, &mut running).unwrap()),
        }
        [&baked, &loaded, &streamed, &running].into_iter().for_each(|world| check(at, world));
    }
}

#[test]
fn bak_21_each_entity_keeps_the_chunk_values_that_its_bakers_gave_it() {
    fn tag_all(all: Query<Entity, With<Voice>>, mut commands: Commands) {
        all.iter().for_each(|entity| commands.add(entity, Note("moved".into())));
    }
    let list = |b, c| {
        [
            ("A", "Heavy = 5"),
            ("B", b),
            ("C", c),
            ("D", "Heavy = 7\nOwned = 'A'"),
            ("E", "Heavy = 7\nOwned = 'B'"),
        ]
    };
    let lists = [
        list("Heavy = 6", "Heavy = 5"),
        list("Heavy = 6\nGold = 1", "Heavy = 0"),
        list("Heavy = 5", "Heavy = 6"),
    ];
    for baking in [heavy(), heavy().system(Phase::Default, tag_all)] {
        check_each_way(&baking, &lists.each_ref().map(|list| &list[..]), |at, world| {
            let masses =
                ["A", "B", "C", "D", "E"].map(|name| get::<PerChunk<Mass>>(world, name).0.0);
            assert_eq!(masses, [[5, 6, 5, 7, 7], [5, 6, 0, 7, 7], [5, 5, 6, 7, 7]][at]);
            let owners = ["D", "E"].map(|name| get::<PerChunk<Owner>>(world, name).0.0);
            assert_eq!(owners, ["A", "B"].map(|name| named(world, name)));
            assert!(!types(world, "C").contains("Group"));
        });
    }
    let world = heavy().bake(&source(&lists[0])).unwrap().world;
    assert_eq!(world.chunk_of(named(&world, "A")), world.chunk_of(named(&world, "C")));
}

#[test]
fn bak_21_systems_see_and_set_chunk_values() {
    fn double(mut chunks: Query<(&Voice, &mut PerChunk<Mass>)>) {
        for chunk in chunks.chunks_mut() {
            let (voices, mass) = chunk.columns;
            assert!([voices[0].0, 2 * voices[0].0].contains(&mass.0.0));
            mass.0.0 = 2 * voices[0].0;
        }
    }
    let lists: [&[_]; 2] =
        [&[("A", "Heavy = 1"), ("B", "Heavy = 2")], &[("A", "Heavy = 1"), ("B", "Heavy = 4")]];
    check_each_way(&heavy().system(Phase::Default, double), &lists, |at, world| {
        assert_eq!(
            ["A", "B"].map(|name| get::<PerChunk<Mass>>(world, name).0.0),
            [[2, 4], [2, 8]][at]
        );
    });
}

#[test]
fn bak_22_cleanup_components_are_output() {
    check_each_way(&heavy(), &[&[("A", "Heavy = 3")], &[("A", "Heavy = 4")]], |at, world| {
        assert_eq!(*get::<Voice>(world, "A"), Voice([3, 4][at]));
    });
}

/// Gives each purse a child for each of its coins.
fn mint(purses: Query<(Entity, &Name, &Gold), IncludePrefabs>, mut commands: Commands) {
    for (purse, name, gold) in &purses {
        for coin in 0..gold.0 {
            commands.spawn((
                Name::new(format!("{name}{coin}")),
                LocalTransform::IDENTITY,
                Parent(purse),
            ));
        }
    }
    commands.spawn(Name::new("Bank"));
    commands.spawn((Name::new("Scratch"), BakingOnlyEntity));
}

#[test]
fn bak_23_entities_that_a_system_creates_are_output_once() {
    let lists: [&[_]; 4] = [
        &[("A", "Gold = 1\nExtras = ['none']"), ("B", "Gold = 2\nsection = 4")],
        &[("A", "Gold = 2\nExtras = ['none']"), ("B", "Gold = 2\nsection = 4")],
        &[("B", "Gold = 1\nsection = 4"), ("A", "Gold = 0")],
        &[("B", "Gold = 2\nsection = 4"), ("A", "Gold = 1")],
    ];
    let expected =
        ["A A+0 A0 B B0 B1 Bank", "A A+0 A0 A1 B B0 B1 Bank", "A B B0 Bank", "A A0 B B0 B1 Bank"];
    check_each_way(&baking().system(Phase::Default, mint), &lists, |at, world| {
        assert_eq!(names(world).join(" ").replace("? ", ""), expected[at]);
        assert_eq!(
            (get::<Parent>(world, "B0").0, *get(world, "B0")),
            (named(world, "B"), Section(4))
        );
    });
}

#[test]
fn bak_23_a_created_child_of_a_prefab_is_part_of_it() {
    for field in ["Spawn = 'orc.toml'", "Stream = 'orc.toml'"] {
        let scene =
            source(&[("Den", field)]).with_file("orc.toml", objects(&[("Orc", "Gold = 1")]));
        let mut world = World::new();
        baking().system(Phase::Default, mint).load(&scene, &mut world).unwrap();
        if let Some(Later(prefab)) = world.try_get(named(&world, "Den")).cloned() {
            let asker = request(&mut world, prefab);
            assert_eq!(asker, named(&world, "Orc"));
        }
        assert_eq!(names(&world).join(" ").replace("? ", ""), "Bank Den Orc Orc0");
        assert!(world.has::<Prefab>(named(&world, "Orc0")));
        let orc = world.instantiate(named(&world, "Orc")).unwrap();
        assert_eq!(world.query::<&Parent>().into_iter().map(|it| it.0).collect::<Vec<_>>(), [orc]);
    }
}

#[test]
fn bak_23_an_entity_that_a_system_destroyed_comes_back_with_an_edit() {
    fn drop_empty(purses: Query<(Entity, &Gold)>, mut commands: Commands) {
        purses.iter().filter(|it| it.1.0 == 0).for_each(|(purse, _)| commands.despawn(purse));
    }
    let lists = ["Gold = 1", "Gold = 0", "Gold = 2"].map(|gold| [("A", gold), ("B", "Gold = 1")]);
    check_each_way(
        &baking().system(Phase::Default, drop_empty),
        &lists.each_ref().map(|it| &it[..]),
        |at, world| {
            assert_eq!(names(world).join(" ").replace("? ", ""), ["A B", "B", "A B"][at]);
        },
    );
}
