//! A camera flies over a million buildings, of which only those nearby are in the world.
//!
//! It teaches streaming. Each district is a section of a baked scene, which loads as the camera
//! nears it and unloads behind it. A section stores two bytes for each lot, and a post-load system
//! builds the entities, with their detail levels, before they reach the frame's thread.

mod kit;
mod plan;

use std::path::PathBuf;

use dotwork::prelude::*;
use dotwork::scene::graphics::DetailLevel;
use dotwork::scene::{AutoLoad, PostLoadCommands, StreamingFocus, stream_scenes};

use self::kit::Kit;
use self::plan::{BLOCK, Plan};
pub use self::plan::{DISTRICT_SIDE, District};

/// The size of the city. A scene has one.
#[derive(Authoring, Component, Clone, Copy)]
pub struct City {
    /// The districts along each side. Each has about 430 buildings.
    #[authoring(default = 49, range = 1..=200)]
    pub districts: u32,
    /// Farther than this, a building is a plain box.
    #[authoring(default = 60.0, range = 0.0..)]
    pub detail_distance: f32,
    /// Picks the buildings.
    #[authoring(default)]
    pub seed: u64,
}

/// Carries an object around the centre of the city, and keeps what is near it loaded.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Flight {
    /// The radius of its circle.
    #[authoring(range = 0.001..)]
    pub radius: f64,
    /// The distance flown in a second.
    pub speed: f64,
    /// A district loads once it is this near.
    #[authoring(range = 0.0..)]
    pub load_distance: f32,
}

/// A resource that names a folder of glTF tiles, to build with in place of boxes.
pub struct Models(pub PathBuf);

/// Marks the plain box of a building.
#[derive(Component, Clone, Copy)]
pub struct Building;

/// The sample.
pub fn app() -> App {
    App::new()
        .component::<City>()
        .component::<Flight>()
        .stored::<(District, Plan, Kit)>()
        .streaming(|streaming| streaming.post_load(build_district))
        .setup(fly)
        .setup(found_city)
        .system(fly)
        .scene_source(crate::scenes::find("city.toml"))
}

fn found_city(world: &mut World) -> Result {
    let city = *world.singleton::<City>()?;
    let folder = world.resource::<Models>().ok().map(|models| models.0.clone());
    let kit = Kit::new(folder.as_deref(), &mut *world.resource_mut::<Graphics>()?)?;

    for flyer in world.query::<&Flight>().entities() {
        let load_distance = world.get::<Flight>(flyer)?.load_distance;
        world.add(flyer, StreamingFocus { load_distance, unload_distance: load_distance * 1.1 })?;
    }

    // A game would bake this once, and ship the file.
    world.provide_scene("city.scene", &plan::bake(&city)?)?;
    let by_distance = LoadOptions::default().auto_load(AutoLoad::ByDistance);
    let scene = world.load_scene("city.scene", by_distance.blocking());

    // Each section loads in a private world, where these commands play first.
    let mut commands = CommandBuffer::replayable();
    commands.spawn((city, kit));
    world.add(scene, PostLoadCommands::new(commands))?;

    // What the first frame shows loads at once, and all the rest in the background.
    world.run(stream_scenes)?;
    world.load_scene("city.scene", by_distance);
    Ok(())
}

fn fly(time: Time, flyers: Query<(&mut LocalTransform, &mut LocalToWorld, &Flight)>) {
    for (flyer, matrix, flight) in flyers {
        let angle = (time.elapsed() * flight.speed / flight.radius % std::f64::consts::TAU) as f32;
        let (sin, cos) = math::sin_cos(angle);
        let radius = flight.radius as f32;
        flyer.position = vec3(cos * radius, flyer.position.y, -sin * radius);
        // It looks down, and into the turn.
        flyer.rotation = Quat::from_euler(vec3(-0.4, angle + 0.5, 0.0));
        // Streaming looks at this before any transform system has run.
        *matrix = LocalToWorld::from(*flyer);
    }
}

/// Runs on a loading thread, in a world that holds one section.
fn build_district(world: &mut World) -> Result {
    let (city, kit) = (*world.singleton::<City>()?, world.singleton::<Kit>()?.clone());
    let plan = world.query::<&Plan>().iter().next().cloned();
    world.despawn_all(world.select::<Or<(With<City>, With<Plan>)>>())?;
    let Some(Plan { corner, lots }) = plan else { return Ok(()) };

    let side = DISTRICT_SIDE as f32;
    let centre = corner + vec3(side - 1.0, 0.0, side - 1.0) / 2.0;
    world.spawn(kit.ground.placed(&Affine3::from_translation(centre)));

    let near = |group| DetailLevel { group, near: 0.0, far: city.detail_distance };
    let far = DetailLevel { group: Entity::NULL, near: city.detail_distance, far: f32::INFINITY };
    let mut lots = lots.into_iter();
    for (x, z) in plan::tiles() {
        let turned = |quarters: u32| {
            let turn = Quat::from_rotation_y(quarters as f32 * std::f32::consts::FRAC_PI_2);
            Affine3::from_mat3_translation(turn.to_mat3(), corner + vec3(x as f32, 0.0, z as f32))
        };
        let (parts, place) = match (x % BLOCK.0, z % BLOCK.1) {
            (0, 0) => (&kit.crossing, turned(0)),
            (0, _) => (&kit.road, turned(0)),
            (_, 0) => (&kit.road, turned(1)),
            (_, row) => {
                let Some(lot) = lots.next() else { break };
                // Each lot faces the road beside its row.
                let (piece, place) = (kit.piece(lot), turned(if row == 1 { 2 } else { 0 }));
                let plain = world.spawn((piece.far.raised(lot).placed(&place), far));
                if lot.is_building() {
                    world.add(plain, Building)?;
                }
                for part in &piece.near {
                    world.spawn((part.raised(lot).placed(&place), near(plain)));
                }
                continue;
            }
        };
        for part in parts {
            world.spawn((part.placed(&place), near(Entity::NULL)));
        }
    }
    Ok(())
}
