//! The variants and states that [`library`](super::library) has no value of. The `variants-1` files
//! and the prefab beside them were written from these worlds.

use dotwork::ecs::ComponentType;
use dotwork::physics::{ColliderMesh, ColliderShape};
use dotwork::prelude::*;
use dotwork::scene::graphics::*;
use dotwork::scene::*;

use super::library::{at, named};

pub const SCENE: &str = "tests/app/formats/variants-1.scene";

pub fn crate_prefab() -> PrefabRef {
    PrefabRef::new("props/crate.toml")
}

/// Section 0 has the graphics and the bodies. Sections 1 and 2 refer to it.
pub fn level() -> Result<World> {
    let mut world = World::new();
    add_materials(&mut world)?;
    add_bodies(&mut world)?;

    let projection = Projection::Orthographic { height: 12.0 };
    let (aspect_ratio, far) = (Some(1.5), Some(200.0));
    world.spawn(Camera { projection, aspect_ratio, far, layers: 5, ..Camera::default() });
    for kind in [LightKind::Sun, LightKind::Point] {
        world.spawn(Light { kind, color: Color::GREEN, intensity: 3.0, range: None });
    }
    let group = world.spawn((Name::new("Weather"), Environment::default()));
    let shown = world.spawn((Name::new("Shown"), Hidden));
    world.set_enabled::<Hidden>(shown, false)?;
    for number in [1, 2] {
        world.spawn((Section(number), DetailLevel { group, near: 0.0, far: number as f32 }));
    }
    Ok(world)
}

pub fn surface() -> Surface {
    let texture = |image, wrap| Texture { image, wrap: [wrap, Wrap::Repeat], ..Texture::default() };
    let blocky = Texture {
        image: 1,
        uv_set: 1,
        scale: [2.0, 3.0],
        rotation: 0.5,
        offset: [0.25, 0.75],
        wrap: [Wrap::Clamp, Wrap::Mirror],
        smooth: false,
        mipmaps: false,
        ..Texture::default()
    };
    Surface {
        name: "Stained glass in lead".into(),
        color_texture: Some(blocky),
        metallic_roughness_texture: Some(texture(0, Wrap::Repeat)),
        normal_texture: Some(texture(1, Wrap::Mirror)),
        occlusion_texture: Some(texture(0, Wrap::Clamp)),
        emission_texture: Some(texture(1, Wrap::Repeat)),
        emission: [0.5, 0.25, 0.125],
        alpha: Alpha::Blend,
        double_sided: true,
        unlit: true,
        properties: vec![
            Property::new("one", 1.0),
            Property::new("three", vec3(1.0, 2.0, 3.0)),
            Property::new("four", [1.0, 2.0, 3.0, 4.0]),
        ],
        ..Surface::default()
    }
}

fn add_materials(world: &mut World) -> Result {
    let image = |format| Image { format, bytes: vec![4, 5, 6, 7, 8] };
    let glass = Material::new(&surface())?
        .with_image(&image(ImageFormat::Png))?
        .with_image(&image(ImageFormat::Jpeg))?;
    let materials = [glass, Material::new(&Surface::default())?];
    let pane = Drawable::PLANE.with_material(MaterialId::in_table(&materials));
    let table = DrawTable::new([], [materials.into()]);
    world.spawn((Name::new("Pane"), pane.at(LocalTransform::IDENTITY), table));
    Ok(())
}

fn add_bodies(world: &mut World) -> Result {
    let ground = Collider::cuboid(vec3(40.0, 1.0, 40.0));
    world.spawn((Name::new("Ground"), at(0.0, -0.5, 0.0), Body::FIXED, ground));

    let standing = |name, x, collider| {
        (Name::new(name), at(x, 0.5, 0.0), Body::DYNAMIC, collider, Velocity::default())
    };
    world.spawn(standing("Capsule", -3.0, Collider::capsule(0.25, 1.0)));
    world.spawn(standing("Cylinder", -6.0, Collider::cylinder(0.5, 1.0)));
    let corners = (0..8).map(|n| vec3((n & 1) as f32, (n >> 1 & 1) as f32, (n >> 2) as f32) - 0.5);
    let hull = ColliderMesh::new(corners.collect(), Vec::new())?;
    world.spawn((standing("Hull", -9.0, Collider::new(ColliderShape::Hull)), hull));
    let compound = world.spawn(standing("Compound", -12.0, Collider::default()));
    world.spawn((at(1.0, 0.0, 0.0), Collider::default(), Parent(compound)));

    let sensor = Collider { is_trigger: true, ..Collider::sphere(1.0) };
    let place = at(3.0, 4.0, 0.0);
    world.spawn((Name::new("Sensor"), place, Body::KINEMATIC, sensor, Collisions::new()));
    let floating = Body { gravity_scale: 0.0, is_bullet: true, ..Body::DYNAMIC };
    let floating = Body { locked_position: Axes::Y, ..floating };
    world.spawn((Name::new("Visitor"), place, floating, Collider::sphere(0.25)));

    let off =
        world.spawn((Name::new("Off"), at(6.0, 4.0, 0.0), Body::DYNAMIC, Collider::default()));
    world.set_enabled::<Body>(off, false)?;
    Ok(world.set_enabled::<Collider>(off, false)?)
}

pub fn program() -> Result<RunningApp> {
    App::new().physics().start(&Options::default())
}

/// The level streamed from its file, with loads in each state and commands of each kind.
pub fn game() -> Result<RunningApp> {
    let mut app = program()?;
    let world = app.world_mut();
    let scene = world.load_scene(SCENE, LoadOptions::default().auto_load(AutoLoad::Off).blocking());
    let lost = LoadOptions::default().auto_load(AutoLoad::ByDistance).new_instance();
    world.load_scene("tests/app/formats/no-such.scene", lost);
    app.step(1)?;

    let world = app.world_mut();
    let sections = world.scene_sections(scene);
    world.add(sections[0], (RequestLoad, BlockingLoad))?;
    world.spawn(RequestPrefab(crate_prefab()));
    world.spawn((at(9.0, 4.0, 0.0), Body::DYNAMIC, Collider::sphere(-1.0)));
    world.spawn((at(12.0, 4.0, 0.0), Body { gravity_scale: f32::INFINITY, ..Body::DYNAMIC }));
    // Those two, and the scene that is missing, are reported once.
    let failures = (0..8).filter(|_| app.step(1).is_err()).count();
    assert!(failures > 0);

    // Section 1 is on its way, section 2 is not requested, and the visitor has just left.
    let (world, mut post_load) = (app.world_mut(), CommandBuffer::new());
    post_load.spawn(Name::new("Latecomer"));
    world.add(sections[1], (RequestLoad, PostLoadCommands::new(post_load)))?;
    world.set(named(world, "Visitor"), LocalTransform::from_xyz(3.0, 4.0, 9.0))?;
    app.step(1)?;

    let world = app.world_mut();
    assert_eq!(world.scene_state(sections[1]), LoadState::Loading);
    let sensor = world.get::<Collisions>(named(world, "Sensor"))?;
    assert!(sensor.iter().any(|collision| collision.is_trigger && !collision.began()));
    let commands = commands(world)?;
    world.defer::<groups::BeginSimulation>(commands);
    Ok(app)
}

fn commands(world: &mut World) -> Result<CommandBuffer> {
    let layer = |layer| DrawSettings { layer, ..DrawSettings::default() };
    let extras = world.spawn_batch((0..12).map(|n| (Metallic(n as f32), Hidden, layer(n % 3))));
    world.add(extras[0], LinkedGroup::from_iter(extras[..3].iter().copied().map(Linked)))?;

    let mut commands = CommandBuffer::new();
    let new = commands.spawn((Name::new("New"), at(0.0, 9.0, 0.0), layer(7)));
    let copy = commands.instantiate(extras[3]);
    commands.add(copy, DetailLevel { group: new, near: 1.0, far: 2.0 });
    commands.reparent_in_place(named(world, "Pane"), Some(new));
    commands.despawn(extras[4]);
    commands.add_default(extras[5], [ComponentType::of::<Static>()]);
    commands.set_archetype(extras[6], ComponentType::list::<(Metallic, Static)>());
    commands.remove::<Hidden>(extras[7]);
    commands.set(extras[8], Metallic(0.5));
    commands.set_enabled::<Hidden>(extras[8], false);
    commands.set_active(extras[9], false);
    commands.add_buffer(extras[10]).push(NamedOverride::new("first", 1.0));
    commands.append(extras[10], NamedOverride::new("second", 2.0));

    let metal = world.select::<With<Metallic>>();
    commands.add_all(world.select::<(With<Metallic>, Absent<Static>)>(), Roughness(0.25));
    commands.remove_all::<Roughness>(world.select::<WithDisabled<Hidden>>());
    commands.add_in_group(extras[0], &metal, BaseColor(Color::RED));
    commands.set_in_group(extras[0], &metal, Metallic(0.75));
    commands.replace_in_group(extras[0], Roughness(0.75));
    let second = world.select::<(With<DrawSettings>, WithPresent<Hidden>)>().with_shared(layer(1));
    commands.set_enabled_all::<Hidden>(second?, false);
    let marked = world.select::<(AnyOf<(Static, BaseColor)>, Without<Name>, IgnoreEnabled)>();
    commands.add_all(marked, Emission(Color::BLUE));
    commands.despawn_all(&extras[11..]);
    Ok(commands)
}
