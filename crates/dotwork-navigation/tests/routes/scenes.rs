//! Way-finding in scene files.

use dotwork_bake::{Baking, SceneSource};

use crate::support::*;

fn load(text: &str) -> Result<World, String> {
    let mut world = world_of(&[[0.0, 0.0, 20.0, 4.0], [0.0, 10.0, 20.0, 14.0]]);
    let loaded =
        navigation_bakers(Baking::new()).load(&SceneSource::text("yard.toml", text), &mut world);
    loaded.map_err(|error| error.to_string())?;
    step(&mut world);
    Ok(world)
}

#[test]
fn pth_21_a_scene_holds_obstacles_links_fields_and_requests() {
    let text = "object = [
        { name = 'Wall', position = [10, 1, 2], scale = [1, 2, 4], MeshRenderer.mesh = 'cube', NavObstacle = {} },
        { name = 'Gate', position = [5, 1, 2], NavObstacle = { shape.cylinder = { radius = 3, height = 2 }, is_blocking = false } },
        { name = 'Ferry', position = [1, 0, 4], NavLink = { end = [0, 0, 6], cost = 20, area = 2 } },
        { name = 'Exit', position = [19, 0, 2] },
        { name = 'Quay', position = [1, 0, 13] },
        { name = 'Way', FlowField = { goals = ['Quay'], filter.costs = [{ area = 2, factor = 2 }] } },
        { name = 'Scout', position = [1, 0, 2], PathRequest = { to = 'Exit', filter.excluded = [2] }, PathBudget = 5000 },
    ]";
    let mut world = load(text).unwrap();
    let scout = world.singleton::<Path>().unwrap();
    assert_eq!((scout.status(), scout.end()), (PathStatus::Partial, Some(ground(9.0, 2.0))));
    let field = world.query::<&FlowField>().entities()[0];
    assert_eq!(sample(&world, field, ground(1.0, 2.0)).unwrap().distance, 45.0);
    assert_eq!(world.singleton::<PathBudget>().unwrap().0, 5000);
}

#[test]
fn pth_21_a_bad_value_fails_the_bake_at_its_line() {
    for (component, word) in [
        ("NavObstacle.shape.cuboid.size = [1, 0, 1]", "length"),
        ("NavLink = { end = [1, 0, 0], area = 32 }", "area"),
        ("NavLink = { end = [1e9, 0, 0] }", "end"),
        ("FlowField.reach = 0", "reach"),
        ("FlowField.filter.excluded = [40]", "excluded"),
    ] {
        let error = load(&format!("[[object]]\nname = 'Thing'\n{component}")).err().unwrap();
        assert!(error.contains("yard.toml:3") && error.contains(word), "{error}");
    }
}
