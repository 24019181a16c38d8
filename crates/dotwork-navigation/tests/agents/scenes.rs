//! Agents in scene files and apps.

use dotwork_app::{App, Options, RunningApp};
use dotwork_bake::{AppBaking, Authoring, Bake, Baker, Baking, EmbeddedPrefab, SceneSource};
use dotwork_graphics::{DebugLines, DrawnMatrix};
use dotwork_local::{DebugViews, Smoothed};

use crate::support::*;

const SCENE: &str = "object = [
    { name = 'Gate', position = [6, 0, 0] },
    { name = 'Guard', MeshRenderer.mesh = 'capsule', Agent = { goal = 'Gate' } },
]";

fn start() -> (RunningApp, Entity) {
    let app = App::empty().plugin(transform_plugin).with(dotwork_local::local_plugin);
    let app = app.with(dotwork_assets::scenes_plugin).with(dotwork_bake::bake_plugin).navigation();
    let mut app = app
        .scene_source(SceneSource::text("level.toml", SCENE))
        .start(&Options::default())
        .unwrap();
    floor(app.world_mut(), [-9.0, 9.0], [-9.0, 9.0]);
    let guard = app.world_mut().query::<&Agent>().entities()[0];
    (app, guard)
}

#[test]
fn agt_18_one_line_of_a_scene_makes_an_agent_that_is_drawn_smoothly() {
    let (mut app, guard) = start();
    app.world_mut().add(guard, Smoothed::default()).unwrap();
    app.step(60).unwrap();
    app.tick(STEP / 2.0).unwrap();
    let drawn = app.world().get::<DrawnMatrix>(guard).unwrap().0.unwrap().translation;
    assert_near(drawn, position(app.world(), guard) - Vec3::X * 3.5 / 120.0, 1e-3);
    app.step(120).unwrap();
    assert_near(position(app.world(), guard), vec3(6.0, 1.0, 0.0), 0.15);
}

#[test]
fn agt_18_a_bad_agent_fails_the_bake_at_its_line() {
    let cases = [
        ("Agent = { speed = -1 }", "speed"),
        ("Agent = { radius = 1e9 }", "`Agent.radius`"),
        ("Agent = { goal = 'Nobody' }", "Nobody"),
        ("Agent = { goal = 'Guard', point = [0, 0, 0] }", "not both"),
        ("Agent = {}\nstatic = true", "static"),
    ];
    for (line, expected) in cases {
        let source = SceneSource::text("level.toml", format!("[[object]]\nname = 'Guard'\n{line}"));
        let error = navigation_bakers(Baking::new()).bake(&source).err().unwrap().to_string();
        assert!(error.contains("level.toml:3") && error.contains(expected), "{error}");
    }
}

#[test]
fn agt_20_an_agent_in_a_prefab_starts_where_the_instance_was_put() {
    #[derive(Authoring)]
    struct Camp(EmbeddedPrefab);

    impl Bake for Camp {
        fn bake(&self, baker: &mut Baker) -> Result {
            baker.prefab(&self.0);
            Ok(())
        }
    }

    let squad = "object = [{ name = 'Squad' }, { name = 'Guard', parent = 'Squad', position = [1, 0, 0], Agent = {} }]";
    let source =
        SceneSource::text("level.toml", "object = [{ name = 'Camp', Camp = 'squad.toml' }]");
    let (mut world, baking) = (square(), navigation_bakers(Baking::new().authoring::<Camp>()));
    baking.load(&source.with_file("squad.toml", squad), &mut world).unwrap();
    let prefab = world.query_filtered::<(), (With<Prefab>, With<LinkedGroup>)>().entities()[0];
    let root = world.instantiate(prefab).unwrap();
    world.set(root, at(2.0, 3.0)).unwrap();
    run(&mut world, 2);

    let guard = world.query::<&Agent>().entities()[0];
    assert_near(position(&world, guard), vec3(3.0, 0.0, 3.0), 1e-3);
    assert!(!world.has::<Parent>(guard));
    world.despawn(root);
    assert!(!world.contains(guard));
}

#[test]
fn agt_19_the_debug_view_draws_each_agent_and_its_path() {
    let (mut app, _) = start();
    app.local_mut().resource_mut::<DebugViews>().unwrap().set_shown("agents", true).unwrap();
    app.step(10).unwrap();
    let lines = app.local().resource::<DebugLines>().unwrap().lines();
    assert!(lines.len() > 8 && lines.iter().any(|line| line.to.distance(Vec3::X * 6.0) < 0.1));
}
