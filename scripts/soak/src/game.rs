//! A small game in which everything that owns memory comes and goes, steered by the players' inputs.

use dotwork::prelude::*;
use dotwork::rollback::Inputs;
use dotwork::scene::{AutoLoad, BakedScene, ComponentTypes, Pace, RequestLoad, Section, Streaming};
use dotwork::transform::transform_plugin;

const SECTIONS: u32 = 3;
const ORE_PER_SECTION: u32 = 8;
/// The whole scene is despawned and loaded again this often.
const FRAMES_PER_VISIT: u64 = 500;

/// What has happened, so that the check can tell that the game was busy.
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub rockets: u64,
    pub sections: u64,
}

#[derive(Describe, Clone, Copy)]
struct Level {
    rocket: Entity,
    scene: Entity,
}

#[derive(Component, Clone, Copy)]
struct Fuel(u8);

#[derive(BufferElement, Clone, Copy)]
#[buffer(inline = 2)]
struct Trail(Vec3);

/// No value is ever used again.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Salvo(u64);

#[derive(Component, Clone, Copy)]
struct Ore {
    is_counted: bool,
}

pub fn new() -> Result<World> {
    let mut level = World::new();
    for section in 1..=SECTIONS {
        let ore = || (Ore { is_counted: false }, Name::new("Ore"), Section(section));
        level.spawn_batch((0..ORE_PER_SECTION).map(|_| ore()));
    }
    let mut world = World::new();
    world.set_error_policy(dotwork::ecs::ErrorPolicy::Panic);
    world.add_plugin(transform_plugin)?;
    world.add_plugin(Streaming::new(ComponentTypes::new().with::<Ore>()).pace(Pace::Delayed(3)))?;
    world.provide_scene("mine.scene", &BakedScene::new(&level, 0)?)?;

    let place = (Prefab, LocalTransform::IDENTITY);
    let rocket = world.spawn((place, Fuel(0), Buffer::<Trail>::new()));
    let flame = world.spawn((place, Parent(rocket)));
    world.add(rocket, LinkedGroup::from([Linked(rocket), Linked(flame)]))?;
    world.insert_resource(Level { rocket, scene: Entity::NULL });
    world.insert_resource(Totals::default());
    world.add_system(travel)?;
    world.add_system(count_ore)?;
    world.add_system(launch)?;
    world.add_system(fly)?;
    Ok(world)
}

/// Requests the sections whose bits the first player holds.
fn travel(world: &mut World) -> Result {
    if world.time().tick() % FRAMES_PER_VISIT == 1 {
        let old = world.resource::<Level>()?.scene;
        world.despawn(old);
        let options = LoadOptions::default().auto_load(AutoLoad::Off).new_instance();
        let scene = world.load_scene("mine.scene", options);
        world.resource_mut::<Level>()?.scene = scene;
    }
    let (scene, bits) = (world.resource::<Level>()?.scene, world.resource::<Inputs<u8>>()?[0] | 1);
    for (index, section) in world.scene_sections(scene).to_vec().into_iter().enumerate() {
        match (bits >> index & 1 == 1, world.has::<RequestLoad>(section)) {
            (true, false) => _ = world.add(section, RequestLoad)?,
            (false, true) => _ = world.remove::<RequestLoad>(section),
            _ => {}
        }
    }
    Ok(())
}

fn count_ore(ores: Query<&mut Ore>, mut totals: ResMut<Totals>) {
    let is_new = |ore: &mut Ore| !std::mem::replace(&mut ore.is_counted, true);
    let arrived = ores.into_iter().map(is_new).filter(|&is_new| is_new).count() as u64;
    totals.sections += arrived / u64::from(ORE_PER_SECTION);
}

fn launch(
    time: Time,
    inputs: Res<Inputs<u8>>,
    level: Res<Level>,
    mut totals: ResMut<Totals>,
    mut commands: Commands,
) {
    let (tick, rocket) = (time.tick(), commands.instantiate(level.rocket));
    let name = Name::new(format!("The rocket that was launched in frame {tick:010}"));
    commands.add(rocket, (Fuel(3 + inputs[1] % 4), Salvo(tick / 8), name));
    totals.rockets += 1;
}

fn fly(
    mut rockets: Query<(Entity, &mut LocalTransform, &mut Fuel, &mut Buffer<Trail>)>,
    mut commands: Commands,
) {
    let job = rockets.job().with(commands.writer());
    job.schedule_parallel(|(rocket, place, fuel, trail), commands| {
        trail.push(Trail(place.position));
        (place.position.y, fuel.0) = (place.position.y + 1.0, fuel.0 - 1);
        if fuel.0 == 0 {
            commands.despawn(rocket);
        }
    });
}
