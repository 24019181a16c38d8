//! The entities that draw a terrain, read as a renderer reads them.

use std::collections::BTreeSet;

use dotwork_app::{App, Options, RunningApp};
use dotwork_camera::RunningAppView;
use dotwork_ecs::{Entity, Result};
use dotwork_graphics::{BaseColor, Camera, Color, DetailLevel, DrawTable, Drawn, Hidden};
use dotwork_math::{Affine3, UVec2, Vec2, Vec3, Vec3Swizzles, vec3};
use dotwork_terrain::{AppTerrain, Terrain};
use dotwork_transform::LocalToWorld;

use crate::hills;

/// An app with a terrain and a camera, and their entities.
fn app_with(terrain: &Terrain) -> Result<(RunningApp, Entity, Entity)> {
    let app = App::empty().plugin(dotwork_transform::transform_plugin);
    let app = app.with(dotwork_local::local_plugin).with(dotwork_input::input_plugin);
    let mut app =
        app.with(dotwork_camera::cameras_plugin).terrain().terrain().start(&Options::default())?;
    let ground = app.world_mut().spawn((terrain.clone(), LocalToWorld::default()));
    let camera = app.local_mut().spawn((Camera::default(), LocalToWorld::default()));
    Ok((app, ground, camera))
}

fn look_from(app: &mut RunningApp, camera: Entity, eye: Vec3) -> Result {
    app.local_mut().get_mut::<LocalToWorld>(camera)?.0 = Affine3::from_translation(eye);
    app.prepare_picture()
}

/// The triangles of each entity that the view shows, in world space.
fn drawn(app: &mut RunningApp) -> Vec<Vec<[Vec3; 3]>> {
    let (view, local) = (app.view(), app.local());
    let triangles = |entity| {
        let (level, drawn) =
            (local.try_get::<DetailLevel>(entity)?, local.try_get::<Drawn>(entity)?);
        let distance = view.detail_distance(local.try_get::<LocalToWorld>(level.group)?.position());
        let part = &local.try_get::<DrawTable>(entity)?.mesh(drawn.mesh)?.submeshes[0];
        let matrix = local.try_get::<LocalToWorld>(entity)?.0;
        let corner = |index: u32| matrix.transform_point3(part.positions[index as usize]);
        let all = part.triangles.iter().map(|corners| corners.map(corner));
        (level.near..level.far).contains(&distance).then(|| all.collect())
    };
    local.entities().filter_map(triangles).collect()
}

/// Twice the area that a triangle covers from above, which is 0 for a skirt.
fn cover([a, b, c]: [Vec3; 3]) -> f32 {
    (b - a).cross(c - a).y
}

fn meshes(app: &mut RunningApp) -> BTreeSet<Entity> {
    app.local_mut().query::<(Entity, &Drawn)>().iter().map(|(entity, _)| entity).collect()
}

#[test]
fn ter_04_nearby_ground_is_drawn_with_exactly_its_triangles() -> Result {
    let terrain = hills(100, 70);
    let (mut app, _, camera) = app_with(&terrain)?;
    look_from(&mut app, camera, 20.0 * Vec3::Y)?;
    let bits = |triangle: [Vec3; 3]| {
        triangle.map(|corner| corner.to_array().map(|it| (it + 0.0).to_bits()))
    };
    let ground = drawn(&mut app).into_iter().flatten().filter(|&triangle| cover(triangle) != 0.0);
    let (mut shown, mut own) =
        (Vec::from_iter(ground.map(bits)), Vec::from_iter(terrain.triangles().map(bits)));
    shown.sort_unstable();
    own.sort_unstable();
    assert!(shown == own);
    Ok(())
}

#[test]
fn ter_04_levels_cover_the_terrain_once_and_skirts_close_every_gap() -> Result {
    let terrain = hills(901, 61);
    let (mut app, _, camera) = app_with(&terrain)?;
    for x in [-450.0, 0.0, 300.0, 5_000.0] {
        look_from(&mut app, camera, vec3(x, 30.0, 0.0))?;
        let mut patches = drawn(&mut app);
        let area: f64 = patches.iter().flatten().map(|&it| f64::from(cover(it)) / 2.0).sum();
        assert!((area - 900.0 * 60.0).abs() < 1.0, "{area}");

        // On the line between two patches, the higher one's wall must reach down past the other's
        // edge, and face it.
        patches.sort_by(|a, b| a[0][0].x.total_cmp(&b[0][0].x));
        let mut gaps = 0;
        for pair in patches.windows(2) {
            let x = pair[1][0][0].x;
            for z in (0..240).map(|step| -29.9 + 0.25 * step as f32) {
                let [west, east] =
                    [(0, 1.0), (1, -1.0)].map(|(side, facing)| wall(&pair[side], x, z, facing));
                assert!(west.x < east.y && east.x < west.y, "{west} and {east} at {x}, {z}");
                gaps += usize::from((west.y - east.y).abs() > 0.05);
            }
        }
        assert_eq!(gaps > 0, x < 5_000.0, "levels meet unless all are the coarsest");
    }
    Ok(())
}

/// The lowest and the highest point at this Z of the triangles in a plane of X that face one way.
fn wall(triangles: &[[Vec3; 3]], x: f32, z: f32, facing: f32) -> Vec2 {
    let in_plane =
        triangles.iter().rev().take(512).filter(|it| it.iter().all(|corner| corner.x == x));
    let faces = in_plane.filter(|[a, b, c]| (b - a).cross(c - a).x * facing > 0.0);
    let edges = faces.flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let crossing = edges.filter(|(a, b)| (a.z < z) != (b.z < z));
    let heights = crossing.map(|(a, b)| a.lerp(b, (z - a.z) / (b.z - a.z)).y);
    heights.fold(Vec2::new(f32::MAX, f32::MIN), |all, y| Vec2::new(all.x.min(y), all.y.max(y)))
}

#[test]
fn ter_05_meshes_are_made_only_for_a_picture_and_only_as_fine_as_it_needs() -> Result {
    let (mut app, ground, camera) = app_with(&hills(129, 129))?;
    app.step(2)?;
    assert_eq!(meshes(&mut app).len(), 0);
    let hash = app.world_mut().state_hash()?;
    for (height, levels) in [(5_000.0, 1), (10.0, 4), (5_000.0, 1)] {
        look_from(&mut app, camera, height * Vec3::Y)?;
        assert_eq!(meshes(&mut app).len(), 4 * levels);
    }
    assert_eq!(app.world_mut().state_hash()?, hash);

    app.world_mut().despawn(ground);
    app.prepare_picture()?;
    assert_eq!(app.local().entity_count(), 1);
    Ok(())
}

#[test]
fn ter_06_patches_follow_their_entity_and_an_edit_remakes_only_those_that_it_touches() -> Result {
    let terrain = hills(193, 65);
    let (mut app, ground, camera) = app_with(&terrain)?;
    look_from(&mut app, camera, 5_000.0 * Vec3::Y)?;
    let before = meshes(&mut app);

    let mut heights = terrain.heights().to_vec();
    heights[0] = -100.0;
    let dug = Terrain::new(terrain.points(), terrain.size(), heights)?;
    let moved = LocalToWorld(Affine3::from_translation(10.0 * Vec3::X));
    app.world_mut().add(ground, (dug, moved, BaseColor(Color::RED)))?;
    app.prepare_picture()?;
    assert_eq!((meshes(&mut app).len(), (&meshes(&mut app) & &before).len()), (3, 2));
    assert_eq!(app.local_mut().query::<&BaseColor>().count(), 3);
    let corners = drawn(&mut app).into_iter().flatten().flatten();
    let corner = corners.min_by(|a, b| a.xz().element_sum().total_cmp(&b.xz().element_sum()));
    assert_eq!(corner, Some(vec3(-86.0, -100.0, -32.0)));

    app.world_mut().add(ground, Hidden)?;
    let backdrop = Terrain::new(UVec2::splat(2), Vec2::ONE, vec![0.0; 4])?;
    app.local_mut().spawn((backdrop, LocalToWorld::default()));
    app.prepare_picture()?;
    assert_eq!(drawn(&mut app).concat().len(), 2);
    Ok(())
}
