//! The exposure of a model's lamps.

use dotwork_bake::Baking;
use dotwork_graphics::{LampExposure, Light};

use super::*;

/// The intensity at which each lamp is drawn. The model has a floor at y = 0, 200 across, and `more`
/// nodes. Its lamps are at these heights over one point, and point down.
fn drawn(kind: &str, lamps: &[(f32, f32)], more: &[Json], placing: &str) -> Vec<f32> {
    let mut model = house();
    let down = [-0.5_f32.sqrt(), 0.0, 0.0, 0.5_f32.sqrt()];
    let floor =
        json!({"mesh": 0, "rotation": down, "scale": [200, 200, 1], "translation": [-90, 0, 90]});
    let nodes = lamps.iter().enumerate().map(|(index, (_, height))| {
        let light = json!({"KHR_lights_punctual": {"light": index}});
        json!({"translation": [0, height, 0], "rotation": down, "extensions": light})
    });
    model["nodes"] = nodes.chain([floor]).chain(more.iter().cloned()).collect();
    model["extensions"]["KHR_lights_punctual"]["lights"] = lamps
        .iter()
        .map(|(candela, _)| json!({"type": kind, "intensity": candela, "spot": {}}))
        .collect();
    model.as_object_mut().unwrap().remove("scenes");

    let folder = folder(&model);
    folder.write("scene.toml", objects(&[("Model", &format!("model = 'house.gltf'\n{placing}"))]));
    let source = dotwork_bake::SceneSource::file(folder.path("scene.toml"));
    let mut world = Baking::new().bake(&source).unwrap().world;
    let lights = world.query::<(&Light, Option<&LampExposure>)>();
    lights
        .iter()
        .map(|(light, exposure)| light.intensity * exposure.map_or(1.0, |it| it.0))
        .collect()
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32]) {
    let is_near = |(found, expected): (&f32, &f32)| (found / expected - 1.0).abs() < 1e-3;
    let are_near = found.len() == expected.len() && found.iter().zip(expected).all(is_near);
    assert!(are_near, "found {found:?}, expected {expected:?}");
}

#[test]
fn gfx_12_lamps_in_true_units_cast_2_to_5_lux_on_the_nearest_surface() {
    for kind in ["point", "spot"] {
        // The first is Blender's lamp of 1,000 W, which is dimmed by Blender's own factor.
        for (candela, height, lux) in
            [(54351.0, 5.0, 3.183), (54351.0, 2.0, 5.0), (5000.0, 10.0, 2.0)]
        {
            assert_near(&drawn(kind, &[(candela, height)], &[], ""), &[lux * height * height]);
        }
    }
}

#[test]
fn gfx_12_a_models_lamps_add_up_and_keep_their_ratios() {
    assert_near(&drawn("point", &[(1e6, 2.0), (4e6, 2.0)], &[], ""), &[4.0, 16.0]);
}

#[test]
fn gfx_12_the_exposure_follows_the_scale_at_which_the_model_is_placed() {
    assert_near(&drawn("point", &[(1e6, 100.0)], &[], "scale = 0.01"), &[5.0]);
    assert_near(&drawn("point", &[(1000.0, 2.0)], &[], "scale = 10"), &[1000.0]);
}

#[test]
fn gfx_12_lamps_that_burn_nothing_but_their_fittings_are_left_alone() {
    let shade = json!({"mesh": 0, "scale": [0.2, 0.2, 1], "translation": [-0.1, 3.9, 0.05]});
    let post = json!({"mesh": 0, "scale": [0.2, 4, 1], "translation": [-0.1, 0, -0.1]});
    assert_near(&drawn("point", &[(50.0, 4.0)], &[shade, post], ""), &[50.0]);
    assert_near(&drawn("point", &[(5000.0, 40.0)], &[], ""), &[5000.0]);
    assert_near(&drawn("directional", &[(683.0, 1.0)], &[], ""), &[683.0]);
}

#[test]
fn gfx_12_an_override_replaces_a_lamp_and_is_drawn_as_it_is_written() {
    let replaced = "overrides.'Node 0'.Light = { kind = 'point', intensity = 900 }";
    assert_near(&drawn("point", &[(54351.0, 2.0)], &[], replaced), &[900.0]);
}
