use std::collections::{BTreeMap, BTreeSet};

use dotwork::prelude::*;
use dotwork::scene::graphics::DetailLevel;
use dotwork::scene::{BlockingLoad, FromSection, SectionBounds};
use dotwork_samples::city::{self, Building, District, Flight};

use crate::command_line::Folder;
use crate::support::*;

const SMALL: &str = "City.districts = 6\nFlight = { radius = 60, speed = 6, load_distance = 20 }";

/// The buildings in the world, by their section.
fn loaded(world: &mut World) -> BTreeMap<Entity, u32> {
    let mut counts = BTreeMap::new();
    for chunk in world.query_filtered::<&FromSection, With<Building>>().chunks() {
        *counts.entry(chunk.columns.section()).or_default() += chunk.entities.len() as u32;
    }
    counts
}

#[test]
fn the_city_has_a_million_buildings() {
    let mut app = start(city::app(), 0.0);
    let world = app.world_mut();
    let total: u32 = world.query::<&District>().iter().map(|district| district.buildings).sum();
    assert!((1_000_000..1_100_000).contains(&total), "{total}");
    let loaded = loaded(world);
    assert!(!loaded.is_empty());
    for (section, count) in loaded {
        assert_eq!(world.get::<District>(section).unwrap().buildings, count);
    }
}

#[test]
fn districts_come_and_go_around_the_camera_a_few_at_a_time() {
    let mut app = start(with_scene(city::app(), &object(SMALL)), 0.5);
    let (mut seen, mut before) = (BTreeSet::new(), loaded(app.world_mut()));
    for frame in 0..126 {
        app.step(1).unwrap();
        let world = app.world_mut();
        let (now, camera) = (loaded(world), positions::<With<Flight>>(world)[0]);
        for (section, bounds, _) in world.query::<(Entity, &SectionBounds, &District)>() {
            // The camera covers 3 in a frame, and a load takes three frames.
            let (distance, is_loaded) =
                (bounds.0.distance_squared(camera).sqrt(), now.contains_key(&section));
            assert!(if is_loaded { distance < 26.0 } else { distance > 7.0 }, "{distance}");
        }
        // What bounds a frame's work is that few districts arrive in it, already built.
        let arrivals = now.keys().filter(|section| !before.contains_key(*section)).count();
        assert!(arrivals <= 2, "{arrivals} arrived in frame {frame}");
        assert!(arrivals == 0 || now.keys().any(|&section| !world.has::<BlockingLoad>(section)));
        assert!(now.len() <= 8 && world.entity_count() < 8 * 2500);
        seen.extend(now.keys().copied());
        before = now;
    }
    assert!(seen.len() >= 28, "{}", seen.len());
}

#[test]
fn each_building_has_a_near_level_that_ends_where_its_box_starts() {
    let mut app = start(with_scene(city::app(), &object(SMALL)), 0.0);
    let world = app.world_mut();
    let near: BTreeSet<_> = (world.query::<&DetailLevel>().iter())
        .filter_map(|level| ((level.near, level.far) == (0.0, 60.0)).then_some(level.group))
        .collect();
    let boxes = world.query_filtered::<(Entity, &DetailLevel), With<Building>>();
    assert!(boxes.count() > 400);
    assert!(boxes.iter().all(|(plain, level)| level.near == 60.0 && near.contains(&plain)));
}

/// One triangle, 2 high.
const TILE: &str = r#"{
    "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
    "meshes": [{ "name": "Tile", "primitives": [{ "attributes": { "POSITION": 0 } }] }],
    "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
        "min": [0, 0, 0], "max": [2, 2, 0] }],
    "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
    "buffers": [{ "byteLength": 36, "uri":
        "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAAEAAAAAA" }]
}"#;

#[test]
fn a_folder_of_models_takes_the_place_of_boxes() {
    let folder = Folder::new();
    folder.assert_refused("city --models .", &["no .glb or .gltf file"]);
    folder.assert_refused("city --models absent", &["`absent`"]);
    folder.assert_refused("wave --models .", &["only the sample `city`"]);

    folder.write("building-a.gltf", TILE);
    let app = city::app().left_out_resource(city::Models(folder.0.path().into()));
    let mut app = start(with_scene(app, &object(SMALL)), 0.0);
    let world = app.world_mut();
    let meshes: Vec<_> = world.query::<&Drawn>().iter().map(|drawn| drawn.mesh).collect();
    let buildings: u32 = loaded(world).values().sum();
    let graphics = world.resource::<Graphics>().unwrap();
    let tiles = meshes.iter().filter(|&&mesh| graphics.mesh(mesh, None).unwrap().name == "Tile");
    assert!(buildings > 400 && tiles.count() == buildings as usize);
}
