//! Baked scenes in a program whose components have changed.

use std::fs;

use dotwork_app::{App, Options};
use dotwork_assets::*;
use dotwork_describe::Describe;
use dotwork_ecs::*;
use dotwork_saves::*;

use crate::damage::end_of_chunks;
use crate::damaging::mutated;
use crate::sample::Gold;
use crate::support::*;

mod first {
    use super::*;

    #[derive(Component, Clone, Debug, Default, PartialEq)]
    #[component(enableable)]
    pub struct Cannon {
        pub rate: u8,
        pub target: Entity,
    }

    #[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
    #[component(shared)]
    pub struct Banner(pub u8, pub String);

    #[derive(BufferElement, Clone)]
    pub struct Shot(pub u8);
}

/// Everything is renamed, reordered, widened or added to. The new names sort in another order.
mod second {
    use super::*;

    #[derive(Component, Clone, Debug, Default, PartialEq)]
    #[component(enableable)]
    #[describe(alias = "Cannon")]
    pub struct Turret {
        pub target: Entity,
        #[describe(default = 6)]
        pub ammo: u32,
        #[describe(alias = "rate")]
        pub speed: f32,
    }

    #[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
    #[component(shared)]
    pub struct Banner(pub u32, pub String, pub bool);

    #[derive(BufferElement, Clone, Debug, PartialEq)]
    pub struct Shot(pub i64);
}

/// The motto of section 2 is long enough to be pooled.
fn motto(section: u32) -> String {
    "onward ".repeat(1 + 100 * section as usize)
}

/// A keep, and a tower in each of two sections. The second tower's cannon is switched off.
fn fort() -> World {
    use first::*;
    let mut world = World::new();
    let target = world.spawn((Name::new("Keep"), Prefab));
    for section in [0, 2] {
        let cannon = Cannon { rate: 3, target };
        let parts = (cannon.clone(), PerChunk(cannon), Buffer::from([Shot(4)]), Gold(section));
        let name = Name::new(format!("Tower {section}"));
        let tower = world.spawn((name, parts, Section(section), Banner(5, motto(section))));
        world.set_enabled::<Cannon>(tower, section == 0).unwrap();
    }
    world
}

fn second_types() -> ComponentTypes {
    use second::*;
    ComponentTypes::new().with::<(Turret, PerChunk<Turret>, Banner, Buffer<Shot>)>()
}

/// Loads `source` through a file. A refusal must leave nothing in the world.
fn load(source: &World, types: &ComponentTypes) -> Result<World, SceneError> {
    let mut world = World::new();
    let outcome = SceneFile::from_bytes(bytes_of(source))?.load_into(&mut world, types);
    world.check_invariants();
    assert!(outcome.is_ok() || world.entity_count() == 0);
    outcome.map(|()| world)
}

/// The fort as it arrives whole, section by section, and as a prefab.
fn each_way(types: &ComponentTypes) -> Result<[World; 3]> {
    let (source, prefab) = (fort(), PrefabRef::new("fort.toml"));
    let mut baked = BakedScene::new(&source, 0)?;
    baked.add_prefab(prefab.clone(), &source, named(&source, "Keep"))?;
    let path = folder(std::thread::current().name().unwrap_or("fort").rsplit(':').next().unwrap());
    let path = path.join("fort.scene");
    baked.write(&path)?;

    let [mut streamed, mut requested] = [(); 2].map(|()| World::new());
    for world in [&mut streamed, &mut requested] {
        world.add_plugin(Streaming::new(types.clone()).pace(Pace::Delayed(1)))?;
    }
    streamed.load_scene(&path, LoadOptions::default());
    requested.provide_prefabs(&SceneFile::open(&path)?);
    requested.spawn(RequestPrefab(prefab));
    step(&mut streamed, 5);
    step(&mut requested, 5);
    Ok([load(&source, types)?, streamed, requested])
}

#[test]
fn mig_01_scenes_sections_and_prefabs_follow_added_renamed_and_widened_fields() -> Result {
    use second::*;
    for world in each_way(&second_types())? {
        let turret = Turret { target: named(&world, "Keep"), ammo: 6, speed: 3.0 };
        for section in [0, 2] {
            let tower = named(&world, &format!("Tower {section}"));
            assert_eq!((world.get(tower)?, world.get(tower)?), (&turret, &Gold(section)));
            assert_eq!(world.get::<PerChunk<Turret>>(tower)?.0, turret);
            assert_eq!(world.get::<Buffer<Shot>>(tower)?[..], [Shot(4)]);
            assert!(*world.get::<Banner>(tower)? == Banner(5, motto(section), false));
            assert_eq!(world.is_enabled::<Turret>(tower)?, section == 0);
        }
    }
    Ok(())
}

#[test]
fn mig_01_a_large_archetype_is_migrated_even_if_its_size_is_the_same() -> Result {
    #[derive(Component)]
    struct Span {
        from: u32,
        to: u32,
    }
    #[derive(Component)]
    #[describe(name = "Span")]
    struct Swapped {
        to: u32,
        from: u32,
    }
    let (mut source, mut world, path) = (World::new(), World::new(), folder("spans").join("scene"));
    source.spawn_batch((0..512 * 64).map(|from| Span { from, to: from + 1 }));
    fs::write(&path, bytes_of(&source))?;
    SceneFile::open(&path)?.load_into(&mut world, &ComponentTypes::new().with::<Swapped>())?;
    assert_eq!(
        world.query::<&Swapped>().iter().filter(|it| it.to == it.from + 1).count(),
        512 * 64
    );
    Ok(())
}

/// Defines `Cannon` with these options and fields, and gives the types of a program that has it.
macro_rules! cannon {
    ($(#[$option:meta])* $($field:ident: $type:ty),*) => {{
        #[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
        $(#[$option])*
        struct Cannon { $($field: $type),* }
        ComponentTypes::new().with::<Cannon>()
    }};
}

#[test]
fn mig_02_what_cannot_be_migrated_is_refused_by_name_unless_it_is_discarded() {
    let mut source = World::new();
    let cannons = source.spawn_batch(vec![first::Cannon::default(); 3]);
    source.set_enabled::<first::Cannon>(cannons[1], false).unwrap();
    for (types, cause, discarded) in [
        (cannon!(#[component(enableable)] rate: u8), "the field `Cannon.target`", "Cannon.target"),
        (cannon!(rate: u8, target: Entity), "the enabled bits of the component `Cannon`", "Cannon"),
        (cannon!(rate: String, target: Entity), "`Cannon.rate`: its type was `u8`", "Cannon"),
        (cannon!(#[component(shared)] rate: u16, target: Entity), "is now `Shared`", "Cannon"),
        (cannon!(#[component(chunk_rows = 2)] rate: u16, target: Entity), "`chunk_rows`", "Cannon"),
    ] {
        let message = load(&source, &types).map(drop).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("`Cannon"), "{message}");
        let types = types.with_migrations(move || Migrations::new().discard(discarded));
        assert_eq!(load(&source, &types).unwrap().entity_count(), 3);
    }
}

#[test]
fn mig_02_discarded_components_of_each_kind_are_skipped() -> Result {
    let names = ["Cannon", "PerChunk<Cannon>", "Banner", "Shot"];
    let discard = move || names.into_iter().fold(Migrations::new(), Migrations::discard);
    for world in each_way(&second_types().with_migrations(discard))? {
        let tower = named(&world, "Tower 2");
        let types = world.chunk_of(tower)?.types().map(ComponentType::name);
        assert!(types.filter(|&name| name != "FromSection").eq(["Gold", "Name", "Section"]));
        assert_eq!(world.get::<Gold>(tower)?, &Gold(2));
    }
    Ok(())
}

#[test]
fn mig_02_a_conversion_or_a_step_that_fails_or_panics_loads_nothing() {
    type Conversion = fn(first::Cannon) -> Result<second::Turret>;
    let failing: [fn() -> Migrations; 4] = [
        || Migrations::new().convert((|_| Err(Failure::new("no powder"))) as Conversion),
        || Migrations::new().convert((|_| panic!("no powder")) as Conversion),
        || Migrations::new().then(|_| Err(Failure::new("no powder"))),
        || Migrations::new().then(|_| panic!("no powder")),
    ];
    for migrations in failing {
        let error =
            load(&fort(), &second_types().with_migrations(migrations)).map(drop).unwrap_err();
        assert!(
            matches!(error.kind(), SceneErrorKind::Migration(why) if why.contains("no powder"))
        );
    }
}

#[test]
fn mig_02_damage_behind_good_checksums_migrates_soundly_or_leaves_no_trace() {
    let types = second_types().with_migrations(|| Migrations::new().discard_unclaimed());
    let good = bytes_of(&fort());
    let loads = |&seed: &u64| crate::sample::load_and_check(mutated(&good, seed), &types).is_ok();
    assert!((50..950).contains(&(0..1000).filter(loads).count()));
}

#[test]
fn mig_04_conversions_and_steps_apply_to_scenes_sections_and_prefabs() -> Result {
    use second::Turret;
    let migrations = || {
        let convert = |old: first::Cannon| Ok(Turret { target: old.target, ammo: 9, speed: 0.5 });
        Migrations::new().convert(convert).then(|world| {
            let towers = world.select::<WithPresent<Turret>>();
            Ok(world.add_all(towers, Static)?)
        })
    };
    for world in each_way(&second_types().with_migrations(migrations))? {
        let (keep, tower) = (named(&world, "Keep"), named(&world, "Tower 2"));
        assert_eq!(world.get::<Turret>(tower)?, &Turret { target: keep, ammo: 9, speed: 0.5 });
        assert!(world.has::<Static>(tower) && !world.has::<Static>(keep));
    }
    Ok(())
}

#[test]
fn mig_04_standing_migrations_leave_current_data_alone() -> Result {
    let mut source = World::new();
    source.spawn(Gold(7));
    let double = || Migrations::new().convert(|Gold(old)| Ok(Gold(old * 2)));
    let types = ComponentTypes::new().with_migrations(move || double().discard("Gold"));
    assert_eq!(load(&source, &types)?.singleton::<Gold>()?, &Gold(7));

    let (save, mut world) = (Save::new(&mut source)?, World::new());
    save.clone().load_into(&mut world, &types, Migrations::new())?;
    assert_eq!(world.singleton::<Gold>()?, &Gold(7));
    save.clone().load_into(&mut world, &types, double())?;
    assert_eq!(world.singleton::<Gold>()?, &Gold(14));

    let types = types.with_migrations(|| Migrations::new().move_local("waves", 1, 2));
    let error = save.load_into(&mut world, &types, Migrations::new()).unwrap_err();
    assert!(error.to_string().contains("`move_local` would move the state of `waves`"), "{error}");
    Ok(())
}

/// A layer's component, which was a flag in an earlier release.
#[derive(Component, Clone, Debug, PartialEq)]
struct Loudness(f32);

#[derive(Component, Clone)]
#[describe(name = "Loudness")]
struct OldLoudness(bool);

fn of_layer() -> Migrations {
    Migrations::new().convert(|OldLoudness(is_loud)| Ok(Loudness(f32::from(is_loud))))
}

inventory::submit!(
    StoredLayer::new("sound")
        .with_types(|| vec![ComponentType::of::<Loudness>()])
        .with_migrations(of_layer)
);

#[test]
fn mig_05_a_layer_migrates_its_own_types_in_scenes_and_saves() -> Result {
    let (mut source, mut resumed) = (World::new(), World::new());
    source.spawn(OldLoudness(true));
    assert_eq!(load(&source, &ComponentTypes::new())?.singleton::<Loudness>()?, &Loudness(1.0));

    // This program has both types, so the old one's path is changed to one that it lacks.
    let mut bytes = Save::new(&mut source)?.to_bytes()?;
    for (old, new) in [("::OldLoudness", "::WasLoudness"), ("::Loudness", "::Softness")] {
        let at = bytes.windows(old.len()).position(|found| found == old.as_bytes()).unwrap();
        bytes[at..][..old.len()].copy_from_slice(new.as_bytes());
    }
    crate::sample::reseal(&mut bytes);
    Save::from_bytes(bytes)?.load_into(&mut resumed, &ComponentTypes::new(), Migrations::new())?;
    assert_eq!(resumed.singleton::<Loudness>()?, &Loudness(1.0));
    Ok(())
}

#[test]
fn mig_05_a_plugin_adds_migrations_for_the_scene_of_an_app_and_for_streaming() -> Result {
    #[derive(Component, Clone)]
    #[describe(name = "Cannon")]
    struct Fixed {
        rate: u8,
    }
    let plugin =
        |app: App| app.stored::<Fixed>().migrations(|| Migrations::new().discard("Cannon.target"));
    let (mut source, path) = (World::new(), folder("plugin").join("fort.scene"));
    source.spawn(first::Cannon { rate: 3, target: Entity::NULL });
    BakedScene::new(&source, 0)?.write(&path)?;

    let app = App::empty().with(scenes_plugin).with(plugin).scene(&path);
    let mut app = app.start(&Options::default())?;
    app.world_mut().load_scene(&path, blocking());
    app.step(1)?;
    assert!(app.world_mut().query::<&Fixed>().iter().map(|cannon| cannon.rate).eq([3, 3]));
    Ok(())
}

/// A small scene as format 1 has it: with no appendix, and so with only fingerprints of its types.
pub fn as_format_1(source: &World) -> SceneFile {
    let mut bytes = bytes_of(source);
    bytes.truncate(end_of_chunks(&bytes));
    bytes[8] = 1;
    SceneFile::from_bytes(bytes).unwrap()
}

#[test]
fn mig_06_a_component_of_format_1_migrates_once_a_conversion_gives_its_old_fields() -> Result {
    #[derive(Component)]
    #[describe(name = "Gold")]
    struct Purse(u64, bool);
    #[derive(Describe)]
    #[describe(name = "Gold")]
    struct OldGold(u32);

    let (mut source, mut world) = (World::new(), World::new());
    source.spawn(Gold(7));
    let (file, types) = (as_format_1(&source), ComponentTypes::new().with::<Purse>());
    let error = file.load_into(&mut world, &types).unwrap_err();
    assert_eq!(*error.kind(), SceneErrorKind::ChangedType("Gold".into()));
    let types = types.with_migrations(|| Migrations::new().convert(|old: OldGold| Ok(old)));
    file.load_into(&mut world, &types)?;
    assert!(matches!(world.singleton::<Purse>()?, Purse(7, false)));
    Ok(())
}
