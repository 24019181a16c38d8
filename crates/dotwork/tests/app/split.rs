//! Split components in the layers above the ECS: files, migrations, baking and the inspector.

use dotwork::bake::{Baking, SceneSource};
use dotwork::prelude::*;
use dotwork::scene::{BakedScene, ComponentTypes, Migrations, Save, SceneFile, Streaming};

/// Enough for frames of full chunks, which a file reads straight into columns, and a partial one.
const COUNT: usize = 512 * 64 + 3;

/// One version of a program's `Ship`.
struct Version {
    /// Spawns the ships, and leaves one more in a command.
    populate: fn(&mut World),
    types: ComponentTypes,
    /// Each ship's hull, place and escort.
    ships: fn(&World) -> Vec<(u32, Vec3, Entity)>,
}

/// The program without the attribute, and with it. Both types have the same Rust path.
fn versions() -> [Version; 2] {
    macro_rules! version {
        ($($option:ident),*) => {{
            #[derive(Component, Clone, Copy)]
            #[component($($option),*)]
            struct Ship {
                hull: u32,
                place: Vec3,
                escort: Entity,
            }

            Version {
                populate: |world| {
                    let escort = world.spawn(Name::new("Escort"));
                    let ship = |hull| Ship { hull, place: vec3(1.0, 2.0, hull as f32), escort };
                    let ships = world.spawn_batch((0..COUNT as u32).map(ship));
                    world.set_enabled::<Ship>(ships[7], false).unwrap();
                    let mut commands = CommandBuffer::new();
                    commands.add(escort, ship(99));
                    world.defer::<groups::BeginSimulation>(commands);
                },
                types: ComponentTypes::new().with::<Ship>(),
                ships: |world| {
                    let ships = world.entities().filter_map(|at| world.try_get_copy::<Ship>(at));
                    ships.map(|ship| (ship.hull, ship.place, ship.escort)).collect()
                },
            }
        }};
    }
    [version!(enableable), version!(enableable, split)]
}

fn world_of(version: &Version) -> World {
    let mut world = World::new();
    (version.populate)(&mut world);
    world
}

#[test]
fn cmp_16_a_save_is_the_same_with_and_without_split_and_loads_in_both() -> Result {
    let versions = versions();
    let mut worlds = versions.each_ref().map(world_of);
    let [whole, split] = worlds.each_mut().map(|world| Save::new(world)?.to_bytes());
    let bytes = whole?;
    assert!(bytes == split?);
    worlds[0].update(0.0);
    for version in &versions {
        let mut world = World::new();
        Save::from_bytes(bytes.clone())?.load_into(
            &mut world,
            &version.types,
            Migrations::new(),
        )?;
        world.update(0.0);
        world.check_invariants();
        assert_eq!((version.ships)(&world).len(), COUNT + 1);
        assert!((version.ships)(&world) == (versions[0].ships)(&worlds[0]));
        assert_eq!(world.state_hash()?, worlds[0].state_hash()?);
    }
    Ok(())
}

#[test]
fn cmp_16_a_baked_scene_is_the_same_with_and_without_split_and_loads_in_both() -> Result {
    let (versions, folder) = (versions(), tempfile::tempdir()?);
    let worlds = versions.each_ref().map(world_of);
    let (scene, path) = (BakedScene::new(&worlds[0], 0)?, folder.path().join("fleet.scene"));
    assert!(scene.to_bytes() == BakedScene::new(&worlds[1], 0)?.to_bytes());
    scene.write(&path)?;
    for version in &versions {
        let (mut loaded, mut streamed) = (World::new(), World::new());
        SceneFile::open(&path)?.load_into(&mut loaded, &version.types)?;
        streamed.add_plugin(Streaming::new(version.types.clone()))?;
        streamed.load_scene(&path, LoadOptions::default().blocking());
        streamed.update(0.0);
        for world in [loaded, streamed] {
            world.check_invariants();
            let ships = (version.ships)(&world);
            assert_eq!(ships.len(), COUNT);
            for (number, (hull, place, escort)) in (0..).zip(ships) {
                assert_eq!((hull, place), (number, vec3(1.0, 2.0, number as f32)));
                assert_eq!(world.get(escort), Ok(&Name::new("Escort")));
            }
        }
    }
    Ok(())
}

#[derive(Component, Authoring, Clone, Copy, Debug, Default, PartialEq)]
#[component(split)]
struct Cannon {
    rate: u8,
    aim: Vec3,
}

const CANNON: Cannon = Cannon { rate: 3, aim: Vec3::Y };

#[test]
fn mig_01_a_split_component_follows_changed_fields_and_conversions() -> Result {
    #[derive(Component, Clone, Copy, Debug, PartialEq)]
    #[component(split)]
    #[describe(alias = "Cannon")]
    struct Turret {
        aim: Vec3,
        #[describe(default = 6)]
        ammo: u32,
        #[describe(alias = "rate")]
        speed: f32,
    }

    #[derive(Component, Clone, Copy, Debug, PartialEq)]
    #[component(split)]
    struct Laser(Color, LocalTransform);

    let (mut old, mut loaded, mut converted) = (World::new(), World::new(), World::new());
    let gun = old.spawn_batch([Cannon::default(), CANNON])[1];
    let scene = BakedScene::new(&old, 0)?.open()?;
    scene.load_into(&mut loaded, &ComponentTypes::new().with::<Turret>())?;
    assert_eq!(loaded.get_copy(gun), Ok(Turret { aim: Vec3::Y, ammo: 6, speed: 3.0 }));

    let laser = |old: Cannon| Laser(Color::RED, LocalTransform::from_position(old.aim));
    let migrations = Migrations::new().convert(move |old| Ok(laser(old)));
    let types = ComponentTypes::new().with::<Laser>();
    Save::new(&mut old)?.load_into(&mut converted, &types, migrations)?;
    assert_eq!(converted.get_copy(gun), Ok(laser(CANNON)));
    Ok(())
}

#[test]
fn cmp_14_a_split_component_is_baked_from_a_scene_file_and_by_a_baker() -> Result {
    #[derive(Authoring)]
    struct Fort;

    impl Bake for Fort {
        fn bake(&self, baker: &mut Baker) -> Result {
            let entity = baker.entity(TransformUsage::None);
            baker.add(entity, Cannon::default())?;
            baker.set(entity, CANNON)
        }
    }

    let text = "[[object]]\nname = 'Gun'\nCannon = { rate = 3, aim = [0, 1, 0] }\n\
                [[object]]\nname = 'Fort'\nFort = {}";
    let baking = Baking::new().component::<Cannon>().authoring::<Fort>();
    let world = baking.bake(&SceneSource::text("scene.toml", text))?.world;
    let cannons: Vec<Cannon> = world.entities().filter_map(|at| world.try_get_copy(at)).collect();
    assert_eq!(cannons, [CANNON; 2]);
    Ok(())
}

#[test]
#[cfg(feature = "inspect")]
fn ins_04_a_split_component_is_shown_and_can_be_set() -> Result {
    use dotwork::describe::Value;
    use dotwork::inspect::{Contents, EntityView};

    let mut world = World::new();
    let guns = world.spawn_batch([Cannon::default(), CANNON]);
    let shown = EntityView::of(&world, guns[1])?.components.remove(0);
    let Contents::Value(mut value) = shown.contents else { panic!("it is no buffer") };
    assert_eq!(value.to_string(), r#"{"rate": 3, "aim": [0, 1, 0]}"#);
    *value.field_mut("rate").unwrap() = Value::U8(8);
    world.set_value(guns[0], shown.component, &value)?;
    assert_eq!(world.get_copy(guns[0]), Ok(Cannon { rate: 8, ..CANNON }));
    assert_eq!(world.get_copy(guns[1]), Ok(CANNON));
    Ok(())
}
