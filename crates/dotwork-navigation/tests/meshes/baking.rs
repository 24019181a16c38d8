//! Baking meshes from scenes.

use dotwork_assets::{
    BakedScene, ComponentTypes, LoadOptions, RequestLoad, SceneLoading, Streaming,
};
use dotwork_bake::{
    Authoring, Bake, BakeSession, Baker, Baking, EmbeddedPrefab, SceneSource, TransformUsage,
};
use dotwork_ecs::{Component, Result, World};
use dotwork_graphics::{Mesh, Submesh};
use dotwork_math::{UVec2, Vec2, vec3};
use dotwork_navigation::{AgentSize, NavMesh, navigation_bakers};
use dotwork_terrain::Terrain;

use crate::surface::{Surface, hashes};

const FLOOR: &str = "{ name = 'Floor', scale = [24, 1, 24], MeshRenderer.mesh = 'plane' },";
const SURFACE: &str = "{ name = 'Ways', NavSurface = {} },";
const PILLAR: &str = "scale = [2, 6, 2], MeshRenderer.mesh = 'cube'";

#[derive(Authoring, Component, Clone)]
struct Moves {}

/// Makes a platform at a height of 3 from a mesh of its own, and a terrain at a height of 7.
#[derive(Authoring)]
struct Generated {}

impl Bake for Generated {
    fn bake(&self, baker: &mut Baker) -> Result {
        let corners = vec![vec3(0.0, 3.0, 0.0), vec3(0.0, 3.0, 9.0), vec3(9.0, 3.0, 0.0)];
        let platform =
            baker.add_mesh(&Mesh::new("Platform", [Submesh::new(corners, vec![[0, 1, 2]])]))?;
        let entity = baker.extra_entity(TransformUsage::Renderable);
        baker.add(entity, platform.components())?;
        let entity = baker.entity(TransformUsage::Renderable);
        baker.add(entity, Terrain::from_fn(UVec2::splat(3), Vec2::splat(8.0), |_| 7.0)?)
    }
}

#[derive(Authoring)]
struct Spawner(EmbeddedPrefab);

impl Bake for Spawner {
    fn bake(&self, baker: &mut Baker) -> Result {
        baker.prefab(&self.0);
        Ok(())
    }
}

fn baking() -> Baking {
    navigation_bakers(
        Baking::new().component::<Moves>().authoring::<Generated>().authoring::<Spawner>(),
    )
}

fn scene(objects: &str) -> SceneSource {
    SceneSource::text("level.toml", format!("object = [\n{objects}\n]"))
        .with_file("pillar.toml", format!("object = [{{ name = 'Pillar', {PILLAR} }}]"))
        .with_file("room.toml", format!("object = [{SURFACE}]"))
}

pub fn pieces_in(world: &mut World) -> Vec<NavMesh> {
    world.query::<&NavMesh>().iter().cloned().collect()
}

fn bake(objects: &str) -> Vec<NavMesh> {
    pieces_in(&mut baking().bake(&scene(objects)).unwrap().world)
}

#[test]
fn nav_14_a_surface_bakes_all_that_is_drawn_and_cannot_move() {
    let cases = [
        ("PILLAR", true),
        ("PILLAR, baking_only = true", true),
        ("PILLAR, Moves = {}, static = true", true),
        ("prefab = 'pillar.toml'", true),
        ("PILLAR, Moves = {}", false),
        ("prefab = 'pillar.toml', Moves = {}", false),
        ("PILLAR, active = false", false),
        ("Spawner = 'pillar.toml'", false),
        ("prefab = 'pillar.toml', NavArea.kind = 'ignored'", false),
        (
            "PILLAR, LodGroup.levels = [{ object = 'Case 9', far = 9 }, { object = 'Case 10' }]",
            true,
        ),
        ("PILLAR", false),
    ];
    let place =
        |index: usize| vec3((index % 4) as f32 * 5.0 - 8.0, 0.0, (index / 4) as f32 * 7.0 - 9.0);
    let objects = cases.iter().enumerate().map(|(index, (text, _))| {
        format!(
            "{{ name = 'Case {index}', position = {}, {} }},\n",
            place(index),
            text.replace("PILLAR", PILLAR)
        )
    });
    let pieces = bake(&format!("{FLOOR}{SURFACE}{}", String::from_iter(objects)));
    let surface = Surface::of(&pieces);
    for (index, (text, is_baked)) in cases.into_iter().enumerate() {
        assert_eq!(surface.at(place(index)).is_none(), is_baked, "{text}");
    }
    assert!(surface.has(0.1, 0.0, 0.1), "a prefab that is not placed is nowhere");
    assert!(bake(FLOOR).is_empty());

    let pieces = bake(&format!(
        "{FLOOR}{SURFACE} {{ name = 'Made', scale = [-1, 1, 1], Generated = {{}} }}"
    ));
    assert_eq!(Surface::of(&pieces).heights_at(-2.0, 2.1), [0.0, 3.0, 7.0]);
}

#[test]
fn nav_15_an_area_holds_for_descendants_and_each_size_gets_a_mesh() {
    let pieces = bake(&format!(
        "{FLOOR}{SURFACE}
        {{ name = 'Again', prefab = 'room.toml' }},
        {{ name = 'Trolls', NavSurface = {{ radius = 1.5, height = 4, size = [12, 2, 12] }} }},
        {{ name = 'Swamp', position = [-6, 0, -6], NavArea = {{ cost = 5, id = 2 }} }},
        {{ name = 'Mud', parent = 'Swamp', scale = 8, MeshRenderer.mesh = 'plane' }},
        {{ name = 'Pond', parent = 'Swamp', scale = 2, MeshRenderer.mesh = 'plane', NavArea.kind = 'blocked' }},
        {{ name = 'Made', Generated = {{}}, NavArea.cost = 3 }},
        {{ name = 'Fire', position = [6, 0, -6], scale = 2, NavVolume = {{ size = [2, 1, 1], cost = 9 }} }},"
    ));
    let (people, trolls): (Vec<_>, Vec<_>) =
        pieces.into_iter().partition(|it| it.size() == AgentSize::PERSON);
    let surface = Surface::of(&people);
    assert_eq!(
        surface.at(vec3(-3.0, 0.0, -6.0)).map(|it| (it.area().id, it.area().cost)),
        Some((2, 5.0))
    );
    assert_eq!(
        (surface.cost_at(-6.0, 0.0, -6.0), surface.cost_at(2.0, 3.0, 2.1)),
        (None, Some(3.0))
    );
    assert_eq!(
        (surface.cost_at(7.7, 0.0, -6.0), surface.cost_at(6.0, 0.0, -7.3)),
        (Some(9.0), Some(1.0))
    );
    assert_eq!(surface.heights_at(-6.0, 6.1), [0.0]);

    assert!(trolls.iter().all(|piece| piece.size() == AgentSize::new(1.5, 4.0)));
    let surface = Surface::of(&trolls);
    assert!(
        surface.has(-5.0, 0.0, 5.1) && !surface.has(-7.0, 0.0, 5.1) && !surface.has(2.0, 0.0, 2.1)
    );
}

#[test]
fn nav_16_a_piece_streams_with_the_section_of_the_ground_under_it() {
    let half = "scale = [10, 1, 10], rotation = [0, 30, 0], MeshRenderer.mesh = 'plane'";
    let source = scene(&format!(
        "{SURFACE} {{ name = 'Near', position = [2, 0, 0], section = 1, {half} }},
        {{ name = 'Far', position = [7, 0, 8.66], section = 2, {half} }},
        {{ name = 'Post', position = [1, 0, -2], section = 2, {PILLAR} }}"
    ));
    let baked = BakedScene::new(&baking().bake(&source).unwrap().world, 0).unwrap();
    let mut world = World::new();
    world.add_plugin(Streaming::new(ComponentTypes::new())).unwrap();
    world.provide_scene("level.scene", &baked).unwrap();
    let level = world.load_scene("level.scene", LoadOptions::default().blocking());
    world.update(0.0);

    let pieces = pieces_in(&mut world);
    let surface = Surface::of(&pieces);
    assert!(surface.connects(vec3(2.0, 0.0, 1.0), vec3(7.0, 0.0, 8.0)));
    assert!((0..100).all(|step| surface.has(2.01 + 0.05 * step as f32, 0.0, 0.0866 * step as f32)));

    world.remove::<RequestLoad>(world.scene_sections(level)[2]);
    world.update(0.0);
    let pieces = pieces_in(&mut world);
    let surface = Surface::of(&pieces);
    assert!(
        surface.has(4.3, 0.0, 4.0) && !surface.has(4.7, 0.0, 4.7) && !surface.has(1.0, 0.0, -2.0)
    );
}

#[test]
fn nav_17_an_edit_rebuilds_only_the_tiles_that_it_touches_and_equals_a_full_bake() {
    let objects =
        |x: f32| format!("{FLOOR}{SURFACE} {{ name = 'Post', position = [{x}, 0, 6], {PILLAR} }}");
    let (baking, mut session) = (baking(), BakeSession::new(&baking()));
    let mut pass = |objects: &str| {
        session.update(&baking.read(&scene(objects))?)?;
        session.output().map(|mut baked| pieces_in(&mut baked.world))
    };
    let (before, after) = (pass(&objects(5.0)).unwrap(), pass(&objects(8.0)).unwrap());
    assert_eq!(hashes(&after), hashes(&bake(&objects(8.0))));
    assert_eq!((after.len(), after.iter().filter(|piece| before.contains(piece)).count()), (4, 3));
    assert!(Surface::of(&after).has(5.0, 0.0, 6.0) && !Surface::of(&after).has(8.0, 0.0, 6.0));

    assert!(pass(SURFACE).is_err());
    assert_eq!(pass(&objects(8.0)).unwrap(), after);
    assert!(pass(FLOOR).unwrap().is_empty());
}

#[test]
fn nav_18_a_surface_that_cannot_be_baked_fails_the_bake_and_says_why() {
    for (object, expected) in [
        ("NavSurface.step = 3", "level.toml:3:"),
        ("NavSurface.cell_size = 0", "`cell_size` must be"),
        ("NavArea = { kind = 'blocked', cost = 2 }", "only walkable ground"),
        ("NavVolume.size = [1, 0, 1]", "the box is flat"),
        ("NavSurface.cell_size = 0.25", "the same agents in the same place"),
        ("NavSurface.radius = 40", "nowhere that its agents can stand"),
        ("Spawner = 'room.toml'", "cannot be part of a prefab"),
        ("scale = 9000, MeshRenderer.mesh = 'plane'", "`Ways`: the geometry covers more than"),
        ("scale = 1e9, MeshRenderer.mesh = 'plane'", "`Odd`: cannot use geometry"),
    ] {
        let source = scene(&format!("{FLOOR}{SURFACE}\n{{ name = 'Odd', {object} }}"));
        let message = baking().bake(&source).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[cfg(feature = "physics")]
#[test]
fn nav_19_a_collider_stands_in_for_what_its_object_draws_and_a_trigger_for_nothing() {
    let source = scene(&format!(
        "{SURFACE} {{ name = 'Floor', position = [0, -0.5, 0], scale = [24, 1, 24], Collider = {{}} }},
        {{ name = 'Unseen', position = [-8, 0, 4], scale = [4, 6, 4], Collider = {{}} }},
        {{ name = 'Fixed', position = [-3, 0, 4], {PILLAR}, Collider = {{}}, Body.kind = 'fixed' }},
        {{ name = 'Trigger', position = [1, 0, 4], {PILLAR}, Collider.is_trigger = true }},
        {{ name = 'Crate', position = [5, 0, 4], {PILLAR}, Collider = {{}}, Body = {{}} }},
        {{ name = 'Lift', position = [9, 0, 4], {PILLAR}, Collider = {{}}, Body.kind = 'kinematic' }},
        {{ name = 'Offset', position = [0, 0, -6], {PILLAR}, Collider.center = [2, 0, 0] }}"
    ));
    let baking = dotwork_physics::physics_bakers(baking());
    let pieces = pieces_in(&mut baking.bake(&source).unwrap().world);
    let surface = Surface::of(&pieces);
    let is_free = [-8.0, -3.0, 1.0, 5.0, 9.0].map(|x| surface.has(x, 0.0, 4.0));
    assert_eq!(is_free, [false, false, true, true, true]);
    assert!(surface.has(0.1, 0.0, -6.0) && !surface.has(4.0, 0.0, -6.0));
}
