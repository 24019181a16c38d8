//! Which camera is shown when models bring their own.

use dotwork::bake::SceneSource;
use dotwork::prelude::*;
use dotwork::scene::graphics::{ModelCamera, Projection};
use dotwork::{Options, RunningApp};

/// Its camera is at x = 7.
const PROP: &str = r#"{
    "asset": {"version": "2.0"},
    "nodes": [{"name": "Lens", "camera": 0, "translation": [7, 0, 0]}],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}]
}"#;
const PLACED: &str = "[[object]]\nname = 'Prop'\nmodel = 'prop.gltf'\n";

#[derive(Authoring)]
struct Spawner {
    prefab: EmbeddedPrefab,
}

#[derive(Component, Clone, Copy)]
struct Spawns(Entity);

impl Bake for Spawner {
    fn bake(&self, baker: &mut Baker) -> Result {
        let (entity, prefab) = (baker.entity(TransformUsage::None), baker.prefab(&self.prefab));
        baker.add(entity, Spawns(prefab))
    }
}

fn start(scene: &str) -> Result<RunningApp> {
    let source = SceneSource::text("level.toml", scene).with_file("prop.gltf", PROP);
    App::new().authoring::<Spawner>().scene_source(source).start(&Options::default())
}

#[test]
fn gfx_15_a_placed_models_camera_does_not_take_over_from_the_scenes_own() -> Result {
    for camera in ["Camera = {}", "FlyCamera = {}", "Camera = {}\nsection = 1"] {
        let own = format!("[[object]]\nname = 'Eye'\nposition = [1, 2, 3]\n{camera}\n");
        for scene in [format!("{own}{PLACED}"), format!("{PLACED}{own}")] {
            let mut app = start(&scene)?;
            app.step(2)?;
            assert_eq!(app.view().position(), vec3(1.0, 2.0, 3.0), "{scene}");
        }
    }
    Ok(())
}

#[test]
fn gfx_15_a_models_camera_is_shown_while_there_is_no_other() -> Result {
    let mut app = start(PLACED)?;
    assert_eq!(app.view().position().x, 7.0);
    let own = app.world_mut().spawn((Camera::default(), LocalToWorld::default(), Static));
    assert_eq!(app.view().position().x, 0.0);
    app.world_mut().add(own, Disabled)?;
    assert_eq!(app.view().position().x, 7.0);
    Ok(())
}

#[test]
fn gfx_15_an_instance_of_a_model_does_not_take_over_from_a_placed_one() -> Result {
    let spawner = "[[object]]\nname = 'Spawner'\nSpawner.prefab = 'prop.gltf'\n";
    let mut app = start(&format!("{spawner}{PLACED}position = [0, 5, 0]"))?;
    let Spawns(prefab) = *app.world().singleton::<Spawns>()?;
    app.world_mut().instantiate(prefab)?;
    app.step(1)?;
    let origins = app.world_mut().query::<&ModelCamera>();
    assert_eq!(origins.iter().max(), Some(&ModelCamera::Prefab));
    assert_eq!(app.view().position(), vec3(7.0, 5.0, 0.0));
    Ok(())
}

#[test]
fn gfx_15_an_override_makes_a_models_camera_the_scenes_own() -> Result {
    let chosen = "position = [0, 5, 0]\noverrides.Lens.Camera = { orthographic_height = 4 }";
    let view = start(&format!("{PLACED}{}{chosen}", PLACED.replace("Prop", "Set")))?.view();
    assert_eq!(view.position(), vec3(7.0, 5.0, 0.0));
    assert_eq!(view.camera.projection, Projection::Orthographic { height: 4.0 });
    Ok(())
}

#[test]
fn a_models_camera_can_be_steered_and_keeps_its_lens() -> Result {
    let view = start(&format!("{PLACED}overrides.Lens.FlyCamera = {{}}"))?.view();
    assert_eq!(view.camera.projection, Projection::Perspective { vertical_fov: 0.5 });
    Ok(())
}
