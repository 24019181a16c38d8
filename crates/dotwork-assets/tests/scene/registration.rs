//! Types register themselves through their derives, so a load needs no list of them.

use dotwork_assets::*;
use dotwork_describe::Describe;
use dotwork_ecs::*;
use dotwork_saves::*;

#[derive(Component, Clone, Debug, Default, PartialEq)]
struct Ore(u32);
#[derive(BufferElement, Clone, Debug, PartialEq)]
struct Vein(u8);
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Seam(u8);
#[derive(Component, Clone, Debug, PartialEq)]
struct Quota<T: Clone>(T);

register_type!(Quota<u16>, Vec<Vein>);

fn mine() -> World {
    let mut world = World::new();
    world.spawn((Ore(1), PerChunk(Ore(2)), Buffer::from([Vein(3)]), Seam(4), Quota(5_u16)));
    world
}

fn assert_is_mine(world: &World) -> Result {
    let entity = world.find_singleton::<Ore>()?.unwrap();
    assert_eq!((world.get(entity)?, world.get(entity)?), (&Ore(1), &PerChunk(Ore(2))));
    assert_eq!(world.get::<Buffer<Vein>>(entity)?[..], [Vein(3)]);
    assert_eq!((world.get(entity)?, world.get(entity)?), (&Seam(4), &Quota(5_u16)));
    Ok(())
}

fn saved_and_loaded(world: &mut World) -> Result<World> {
    let (save, mut loaded) = (Save::from_bytes(Save::new(world)?.to_bytes()?)?, World::new());
    save.load_into(&mut loaded, &ComponentTypes::new(), Migrations::new())?;
    Ok(loaded)
}

#[test]
fn cmp_09_a_baked_scene_finds_each_kind_of_component() -> Result {
    let (bytes, mut loaded) = (BakedScene::new(&mine(), 0)?.to_bytes(), World::new());
    SceneFile::from_bytes(bytes)?.load_into(&mut loaded, &ComponentTypes::new())?;
    assert_is_mine(&loaded)
}

#[test]
fn cmp_09_a_save_finds_components_resources_and_commands() -> Result {
    #[derive(Describe, Clone)]
    struct Depth(u32);
    #[derive(Describe, Clone)]
    struct Dig(u32);
    impl EntityCommand for Dig {
        const NAME: &'static str = "dig";
        const IS_SAVED: bool = true;

        fn apply(self, world: &mut World, entity: Entity) -> Result<(), Error> {
            world.get_mut::<Ore>(entity).map(|ore| ore.0 += self.0)
        }
    }

    let (mut world, mut commands) = (mine(), CommandBuffer::new());
    world.insert_resource(Depth(6));
    world.insert_resource(vec![Vein(7)]);
    commands.custom(world.find_singleton::<Ore>()?.unwrap(), Dig(10));
    world.defer::<groups::BeginSimulation>(commands);

    let mut loaded = saved_and_loaded(&mut world)?;
    assert_is_mine(&loaded)?;
    assert_eq!((loaded.resource::<Depth>()?.0, loaded.resource::<Vec<Vein>>()?[0].0), (6, 7));
    loaded.update(0.1);
    assert_eq!(loaded.singleton::<Ore>()?, &Ore(11));
    Ok(())
}

mod player {
    #[derive(dotwork_ecs::Component, Clone)]
    pub struct Stamina(pub u32);
}

mod enemy {
    #[derive(dotwork_ecs::Component, Clone)]
    pub struct Stamina(pub u32);
}

#[test]
fn cmp_09_registered_namesakes_are_told_apart_by_path() -> Result {
    let mut world = World::new();
    let hero = world.spawn(player::Stamina(9));
    let loaded = saved_and_loaded(&mut world)?;
    assert_eq!(loaded.get::<player::Stamina>(hero)?.0, 9);
    assert!(!loaded.has::<enemy::Stamina>(hero));
    Ok(())
}
