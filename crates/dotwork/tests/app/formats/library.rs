//! Worlds that hold each of the library's own stored types. The files here were written from them.

use dotwork::ecs::OmitLinkedGroup;
use dotwork::physics::{ColliderMesh, ColliderShape, PhysicsComponents};
use dotwork::prelude::*;
use dotwork::scene::graphics::*;
use dotwork::scene::*;
use dotwork::transform::transform_plugin;

pub fn types() -> ComponentTypes {
    ComponentTypes::new().with::<PhysicsComponents>().with::<(OrbitCamera, FlyCamera)>()
}

/// Each type that a baked scene can hold.
pub fn level() -> Result<World> {
    let mut world = World::new();
    world.add_plugin(transform_plugin)?;
    add_hierarchy(&mut world)?;
    add_drawn(&mut world)?;
    add_cameras(&mut world);
    add_bodies(&mut world)?;

    let bounds = SectionBounds(Aabb::new(vec3(-1.0, -2.0, -3.0), vec3(4.0, 5.0, 6.0)));
    world.spawn((SectionMetadata, Section(2), bounds));
    world.spawn((Section(2), StreamingFocus { load_distance: 30.0, unload_distance: 40.0 }));
    world.spawn((RequestPrefab(barrel()), Static));
    world.update(0.0);
    Ok(world)
}

/// An app that has the level's file, and has not loaded it.
pub fn program() -> Result<RunningApp> {
    let (mut baked, mut prefab) = (BakedScene::new(&level()?, 0)?, World::new());
    let root = prefab.spawn((Name::new("Barrel"), Prefab));
    baked.add_prefab(barrel(), &prefab, root)?;

    let mut app = App::new().physics().start(&Options::default())?;
    app.world_mut().provide_scene("level", &baked)?;
    Ok(app)
}

/// The level in play: streamed in, with bodies in contact and commands waiting.
pub fn game() -> Result<RunningApp> {
    let (mut app, mut post_load) = (program()?, CommandBuffer::replayable());
    post_load.spawn(Name::new("Latecomer"));
    let scene = app.world_mut().load_scene("level", LoadOptions::default().blocking());
    app.world_mut().add(scene, PostLoadCommands::new(post_load))?;
    app.step(8)?;

    let (world, mut commands) = (app.world_mut(), CommandBuffer::new());
    let [mast, flag, template] = ["Mast", "Flag", "Template"].map(|name| named(world, name));
    commands.instantiate_at(template, vec3(7.0, 8.0, 9.0));
    commands.reparent_in_place(flag, None);
    commands.despawn_recursive(mast);
    world.defer::<groups::BeginSimulation>(commands);
    Ok(app)
}

fn barrel() -> PrefabRef {
    PrefabRef::new("props/barrel.toml")
}

pub fn named(world: &World, name: &str) -> Entity {
    let has_it = |&entity: &Entity| world.try_get::<Name>(entity).is_some_and(|it| **it == *name);
    world.entities().find(has_it).unwrap()
}

pub fn at(x: f32, y: f32, z: f32) -> (LocalTransform, LocalToWorld) {
    (LocalTransform::from_xyz(x, y, z), LocalToWorld::default())
}

fn add_hierarchy(world: &mut World) -> Result {
    let turned = LocalTransform::from_xyz(1.0, 2.0, 3.0)
        .with_rotation(Quat::from_xyzw(0.5, -0.5, 0.5, 0.5))
        .with_scale(2.0);
    let ship = world.spawn((Name::new("Ship"), turned, LocalToWorld::default()));
    let tall = PostTransform::from_scale(vec3(1.0, 4.0, 0.5));
    let mast = world.spawn((Name::new("Mast"), at(0.0, 1.0, 0.0), Parent(ship), tall));
    world.spawn((Name::new("Flag"), at(0.0, 2.0, 0.5), Parent(mast)));

    let template = world.spawn((Name::new("Template"), at(0.0, 0.0, 0.0), Prefab, OmitLinkedGroup));
    let part = world.spawn((Prefab, Disabled));
    world.add(template, LinkedGroup::from_iter([template, part].map(Linked)))?;
    Ok(())
}

fn add_drawn(world: &mut World) -> Result {
    let submesh = Submesh {
        positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y],
        normals: vec![Vec3::Z; 3],
        tangents: vec![[1.0, 0.0, 0.0, -1.0]; 3],
        uvs: vec![Vec2::ZERO, Vec2::X, Vec2::Y],
        second_uvs: vec![Vec2::ONE; 3],
        colors: vec![[0.25, 0.5, 0.75, 1.0]; 3],
        triangles: vec![[0, 1, 2]],
        ..Submesh::default()
    };
    let mesh = Blob::new(&Mesh { name: "A triangular sail".into(), submeshes: vec![submesh] })?;
    let surface = Surface {
        color_texture: Some(Texture { wrap: [Wrap::Mirror, Wrap::Clamp], ..Texture::default() }),
        alpha: Alpha::Cutout(0.25),
        properties: vec![Property::new("wind", vec2(0.5, 1.5))],
        ..Surface::default()
    };
    let image = Image { format: ImageFormat::Jpeg, bytes: vec![1, 2, 3] };
    let materials =
        [Material::new(&surface)?.with_image(&image)?.with_shader("sail", "// WGSL")?];

    let sail = Drawable::new(MeshId::in_table(&mesh), mesh.bounds())
        .with_material(MaterialId::in_table(&materials));
    let settings = DrawSettings { layer: 3, casts_shadows: false, receives_shadows: true };
    let table = DrawTable::new([mesh], [materials.into()]);
    let group = world.spawn((sail.at(LocalTransform::IDENTITY), table, settings, Hidden));

    let tints = (BaseColor(Color::rgb(0.25, 0.5, 0.75)), Emission(Color::YELLOW));
    let own = Buffer::from_iter([NamedOverride::new("wind", 2.5)]);
    let detail = DetailLevel { group, near: 5.0, far: 50.0 };
    world.spawn((tints, Metallic(0.75), Roughness(0.25), own, detail));

    // A file knows a built-in mesh by its number alone.
    let round = [Drawable::SPHERE, Drawable::CAPSULE, Drawable::CYLINDER, Drawable::CONE];
    let shapes = round.into_iter().chain([Drawable::CUBE, Drawable::PLANE]);
    world.spawn_batch(Vec::from_iter(shapes.map(Drawable::components)));
    Ok(())
}

fn add_cameras(world: &mut World) {
    let orbit = OrbitCamera { target: Vec3::Y, yaw: 20.0, ..OrbitCamera::default() };
    world.spawn(orbit.bundle());
    world.spawn(FlyCamera { speed: 3.0, boost: 2.0 }.bundle(LocalTransform::IDENTITY));

    let kind = LightKind::Spot { inner_angle: 0.25, outer_angle: 0.5 };
    world.spawn(Light { kind, color: Color::RED, intensity: 40.0, range: Some(12.0) });
    world.spawn(Environment { background: Color::BLUE, ambient: Color::GREEN, fog: Some(90.0) });
}

fn add_bodies(world: &mut World) -> Result {
    let corners = vec![vec3(-9.0, 0.0, -9.0), vec3(0.0, 0.0, 9.0), vec3(9.0, 0.0, -9.0)];
    let floor = ColliderMesh::new(corners, vec![[0, 1, 2]])?;
    world.spawn((at(0.0, 0.0, 0.0), Collider::new(ColliderShape::Mesh), floor));

    let body = Body { locked_rotation: Axes::X | Axes::Z, ..Body::DYNAMIC };
    let ball = Collider { layers: CollisionLayers::only(3), ..Collider::sphere(0.5) };
    let push = (Velocity::linear(Vec3::X), Impulse { linear: Vec3::Z, angular: Vec3::Y });
    world.spawn((at(0.0, 0.5, 0.0), body, ball, push, Collisions::new()));
    world.spawn(Gravity(vec3(0.0, -5.0, 0.0)));
    Ok(())
}
