//! A scene's one mesh and material table.

use dotwork_assets::{BakedScene, ComponentTypes, LoadOptions, SceneLoading, Streaming};
use dotwork_bake::*;
use dotwork_ecs::{Component, Entity, Result, World};
use dotwork_editor::LiveBake;
use dotwork_graphics::*;
use dotwork_transform::{LocalToWorld, LocalTransform};

use crate::game::*;
use crate::support::{Folder, objects};

fn painted(red: f32) -> String {
    format!("MeshRenderer = {{ mesh = 'cube', material.color = [{red}, 0, 0] }}")
}

fn red_of(world: &World, entity: Entity) -> f32 {
    let (drawn, table) = (world.get::<Drawn>(entity).unwrap(), world.get::<DrawTable>(entity));
    table.unwrap().materials(drawn.material).unwrap()[0].surface.color[0].into()
}

fn tables(world: &World) -> Vec<DrawTable> {
    let mut all: Vec<_> = world.chunks().filter_map(|c| c.get::<DrawTable>().cloned()).collect();
    all.dedup();
    all
}

#[test]
fn gfx_09_a_scene_has_one_table_through_prefabs_sections_and_files() {
    let scene = source(&[
        ("A", &painted(0.25)),
        ("B", &(painted(0.25) + "\nsection = 1")),
        ("C", &(painted(0.5) + "\nsection = 2\nSpawn = 'orc.toml'")),
        ("Plain", "MeshRenderer.mesh = 'sphere'"),
    ]);
    let scene = scene.with_file("orc.toml", objects(&[("Orc", &painted(0.75))]));
    let baked = baking().bake(&scene).unwrap().world;
    let a = named(&baked, "A");
    assert!(baked.has::<LocalToWorld>(a) && baked.has::<LocalBounds>(a));
    assert!(!baked.has::<LocalTransform>(a), "renderable usage is not dynamic");
    assert_eq!(*get::<Drawn>(&baked, "Plain"), Drawable::SPHERE.drawn);

    let mut streamed = World::new();
    streamed.add_plugin(Streaming::new(ComponentTypes::new().with::<Target>())).unwrap();
    streamed.provide_scene("level.scene", &BakedScene::new(&baked, 0).unwrap()).unwrap();
    streamed.load_scene("level.scene", LoadOptions::default().blocking());
    streamed.update(0.0);
    for mut world in [baked, streamed] {
        let orc = world.instantiate(get::<Target>(&world, "C").0).unwrap();
        let reds = ["A", "B", "C"].map(|name| red_of(&world, named(&world, name)));
        assert_eq!((reds, red_of(&world, orc)), ([0.25, 0.25, 0.5], 0.75));
        let [table] = &tables(&world)[..] else { panic!("{:?}", tables(&world)) };
        assert_eq!((table.mesh_ids().len(), table.material_ids().len()), (0, 3));
    }
}

#[test]
fn gfx_09_a_baker_can_add_a_material_for_a_job_to_swap_in() {
    #[derive(Authoring)]
    struct Blush(Color);
    #[derive(Component)]
    struct Spare(MaterialId);
    impl Bake for Blush {
        fn bake(&self, baker: &mut Baker) -> Result {
            let spare = Spare(baker.add_material(Material::new(&self.0.into())?));
            let entity = baker.entity(TransformUsage::None);
            baker.add(entity, spare)
        }
    }
    let scene = source(&[("A", &painted(0.25)), ("B", "Blush = [0.5, 0, 0]")]);
    let mut world = baking().authoring::<Blush>().bake(&scene).unwrap().world;
    let (a, spare) = (named(&world, "A"), get::<Spare>(&world, "B").0);
    world.get_mut::<Drawn>(a).unwrap().material = spare;
    assert_eq!(red_of(&world, a), 0.5);
}

#[test]
fn a_live_edit_of_a_material_touches_one_entity_and_spares_old_instances() {
    let (folder, mut world) = (Folder::new(), World::new());
    let save = |first: f32, orc: f32| {
        let list = [("A", &*painted(first)), ("B", &painted(0.5)), ("C", "Spawn = 'orc.toml'")];
        folder.write("scene.toml", objects(&list));
        folder.write("orc.toml", objects(&[("Orc", &painted(orc))])).path("scene.toml")
    };
    let source = SceneSource::file(save(0.25, 0.75));
    let mut live = LiveBake::start(&baking(), &source, &mut world).unwrap();
    let prefab = get::<Target>(&world, "C").0;
    let old = world.instantiate(prefab).unwrap();

    save(0.125, 0.75);
    let patch = live.reload(&mut world).unwrap();
    assert_eq!((patch.bakers_run, patch.changed), (1, 1));
    assert_eq!(red_of(&world, named(&world, "A")), 0.125);
    assert_eq!(tables(&world), tables(&baking().bake(&source).unwrap().world));

    save(0.125, 1.0);
    live.reload(&mut world).unwrap();
    let new = world.instantiate(prefab).unwrap();
    assert_eq!([old, new].map(|orc| red_of(&world, orc)), [0.75, 1.0]);
}
