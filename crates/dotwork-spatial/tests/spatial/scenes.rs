//! `Indexed` in scene files, and the debug view.

use dotwork_app::{App, Options};
use dotwork_bake::{Baking, SceneSource};
use dotwork_ecs::*;
use dotwork_graphics::DebugLines;
use dotwork_local::{DebugViews, local_plugin};
use dotwork_math::{Vec3, vec3};
use dotwork_spatial::*;
use dotwork_transform::transform_plugin;

const SCENE: &str = "object = [
    { name = 'Well', static = true, position = [4, 0, 0], Indexed = { radius = 2, layers = [1, 3] } },
    { name = 'Cart', position = [0, 0, 9], scale = 2 },
    { name = 'Lamp', parent = 'Cart', position = [0, 1, 0], Indexed = {} },
    { name = 'Ghost', active = false, Indexed = {} },
]";

fn load(text: &str, world: &mut World) -> Result {
    spatial_bakers(Baking::new()).load(&SceneSource::text("yard.toml", text), world)?;
    Ok(())
}

#[test]
fn spa_13_a_scene_puts_objects_into_the_index_and_a_bad_value_fails_at_its_line() -> Result {
    let mut world = World::new();
    world.add_plugin(spatial_plugin)?;
    load(SCENE, &mut world)?;
    let found = world.resource::<Spatial>()?.nearest(Vec3::ZERO, 9);
    let found: Vec<_> =
        found.map(|(item, _)| (item.position, item.radius, item.layers.0)).collect();
    assert_eq!(found, [(vec3(4.0, 0.0, 0.0), 2.0, 0b1010), (vec3(0.0, 2.0, 9.0), 0.0, 1)]);

    for bad in ["radius = -1", "radius = nan", "radius = inf", "layers = [32]"] {
        let text = format!("[[object]]\nname = 'Well'\nIndexed = {{ {bad} }}");
        let error = load(&text, &mut World::new()).expect_err(bad).to_string();
        assert!(error.contains("yard.toml:3"), "{error}");
    }
    Ok(())
}

#[test]
fn spa_14_the_debug_view_draws_the_items_and_changes_no_state() -> Result {
    let [hidden, shown] = [false, true].map(|is_shown| -> Result<_> {
        let app = App::empty().plugin(transform_plugin).with(local_plugin).spatial();
        let mut app = app.start(&Options::default())?;
        load(SCENE, app.world_mut())?;
        app.local_mut().resource_mut::<DebugViews>()?.set_shown("spatial", is_shown)?;
        app.step(2)?;
        Ok((app.world_mut().state_hash()?, app.local().resource::<DebugLines>()?.lines().to_vec()))
    });
    let ((hash, none), (same_hash, lines)) = (hidden?, shown?);
    assert_eq!((hash, none.len()), (same_hash, 0));
    let on_the_well =
        lines.iter().filter(|line| (line.from.distance(4.0 * Vec3::X) - 2.0).abs() < 1e-3);
    assert!(on_the_well.count() >= 96);
    assert!(
        lines.iter().any(|line| line.from.midpoint(line.to).abs_diff_eq(vec3(0.0, 2.0, 9.0), 1e-3))
    );
    Ok(())
}
