//! What is drawn, as data: built-in meshes, ids, overrides, views and debug lines.

use dotwork_assets::{BakedScene, Blob, ComponentTypes};
use dotwork_ecs::{Buffer, Component, Result, World};
use dotwork_graphics::*;
use dotwork_math::{Aabb, Random, UVec2, Vec2, Vec3, pow, vec2, vec3};

fn shard(triangle: [u32; 3]) -> Mesh {
    let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y];
    let part = Submesh { positions, triangles: vec![triangle], ..Submesh::default() };
    Mesh { name: "Shard".into(), submeshes: vec![part] }
}

#[test]
fn built_in_shapes_face_outwards_and_fill_their_bounds() {
    use Drawable as D;
    let graphics = Graphics::default();
    for shape in [D::CUBE, D::SPHERE, D::CAPSULE, D::CYLINDER, D::PLANE, D::CONE] {
        let mesh = graphics.mesh(shape.drawn.mesh, None).unwrap();
        let (found, name) = (mesh.bounds(), mesh.name.as_str());
        assert!(found.min.abs_diff_eq(shape.bounds.0.min, 1e-6), "{name}");
        assert!(found.max.abs_diff_eq(shape.bounds.0.max, 1e-6), "{name}");
        let part = mesh.to_value().unwrap().submeshes.remove(0);
        for corners in part.triangles {
            let [a, b, c] = corners.map(|corner| part.positions[corner as usize]);
            let facing = (b - a).cross(c - a).normalize();
            assert!(facing.dot(a) >= 0.0, "{name}");
            assert!(
                corners.iter().all(|&at| part.normals[at as usize].dot(facing) > 0.9),
                "{name}"
            );
        }
    }
}

#[test]
fn gfx_02_registered_ids_follow_the_order_of_calls_and_table_ids_need_their_table() {
    let (mut one, mut other) = (Graphics::default(), Graphics::default());
    let added = one.add_mesh(&shard([0, 1, 2])).unwrap();
    assert_eq!(other.add_mesh(&shard([2, 1, 0])).unwrap(), added);
    assert_eq!(added.bounds.0, Aabb::new(Vec3::ZERO, vec3(1.0, 1.0, 0.0)));
    assert!(Graphics::default().mesh(added.drawn.mesh, None).is_none());

    let blob = one.mesh(added.drawn.mesh, None).unwrap().clone();
    let (id, table) = (MeshId::in_table(&blob), DrawTable::new([blob.clone()], []));
    assert_eq!(other.mesh(id, Some(&table)), Some(&blob));
    assert_eq!(other.mesh(id, None), None);
    assert_eq!(other.mesh(id, Some(&DrawTable::default())), None);
    let nothing = one.add_material([]);
    assert_eq!(one.materials(nothing, None), None);
}

#[test]
fn a_faulty_mesh_is_refused_and_takes_no_id() {
    let mut graphics = Graphics::default();
    let error = graphics.add_mesh(&shard([0, 1, 3])).unwrap_err().to_string();
    assert!(error.contains("Shard") && error.contains("uses the index 3"), "{error}");
    let mut uneven = shard([0, 1, 2]);
    uneven.submeshes[0].uvs.push(Vec2::ZERO);
    assert!(graphics.add_mesh(&uneven).unwrap_err().to_string().contains("3 positions, but 1 uvs"));
    let first = Graphics::default().add_mesh(&shard([0, 1, 2])).unwrap();
    assert_eq!(graphics.add_mesh(&shard([0, 1, 2])).unwrap(), first);
}

#[test]
fn gfx_04_a_bound_component_wins_where_it_is_enabled_and_other_rows_keep_their_values() {
    #[derive(Component)]
    #[component(enableable)]
    struct Heat(f32);

    let (mut graphics, mut world) = (Graphics::default(), World::new());
    graphics.bind("glow", |heat: &Heat| vec2(heat.0, 1.0));
    let named = |name| Buffer::from([NamedOverride::new(name, 7.0)]);
    let rows = [(2.0, "glow"), (3.0, "glow"), (4.0, "other")];
    let entities = world.spawn_batch(rows.map(|(heat, name)| (Heat(heat), named(name))));
    entities[1..].iter().for_each(|&cold| world.set_enabled::<Heat>(cold, false).unwrap());

    let (chunk, mut values) = (world.chunk_of(entities[0]).unwrap(), [[9.0; 4]; 3]);
    graphics.overrides(chunk, "glow").unwrap().write(&mut values);
    assert_eq!(values, [[2.0, 1.0, 0.0, 0.0], [7.0, 0.0, 0.0, 0.0], [9.0; 4]]);
    assert!(graphics.overrides(chunk, "color").is_none());
}

fn views() -> [View; 3] {
    let limited = Camera { near: 1.0, far: Some(12.0), ..Camera::default() };
    let flat = Camera { projection: Projection::Orthographic { height: 8.0 }, ..limited };
    let (eye, size) = (vec3(3.0, 4.0, 5.0), UVec2::new(200, 100));
    [Camera::default(), limited, flat].map(|camera| View::looking_at(camera, eye, Vec3::Y, size))
}

#[test]
fn rays_pixels_matrices_and_the_frustum_agree() {
    let mut random = Random::new(1, 0, 0);
    for view in views() {
        assert!(view.pixel(Vec3::Y).unwrap().abs_diff_eq(vec2(100.0, 50.0), 1e-3));
        assert!(view.pixel(Vec3::Y * 2.0).unwrap().y < 49.0);
        assert_eq!(view.pixel(view.position() - view.forward()), None);
        for _ in 0..200 {
            let pixel = vec2(random.range(-50.0..250.0), random.range(-50.0..150.0));
            let point = view.ray(pixel).at(random.range(0.5..20.0));
            assert!(view.pixel(point).unwrap().abs_diff_eq(pixel, 0.02));

            let clip = view.world_to_clip() * point.extend(1.0);
            let across = vec2(pixel.x / 100.0 - 1.0, 1.0 - pixel.y / 50.0);
            assert!((vec2(clip.x, clip.y) / clip.w).abs_diff_eq(across, 1e-3));
            let depth = (point - view.position()).dot(view.forward());
            let is_in_range = (view.camera.near..view.far()).contains(&depth);
            assert_eq!((0.0..1.0).contains(&(clip.z / clip.w)), is_in_range);
            let is_seen = is_in_range && across.abs().max_element() < 1.0;
            assert_eq!(view.frustum().intersects(Aabb::new(point, point)), is_seen);
            assert_eq!(view.frustum().encloses(Aabb::new(point, point)), is_seen);
        }
    }
}

#[test]
fn gfx_07_detail_distance_follows_the_field_of_view_the_bias_and_an_orthographic_size() {
    let [mut view, _, flat] = views();
    let point = view.position() + Vec3::X * 10.0;
    assert!((view.detail_distance(point) - 10.0).abs() < 1e-4);
    view.camera.projection = Projection::Perspective { vertical_fov: 120_f32.to_radians() };
    view.camera.detail_bias = 2.0;
    assert!((view.detail_distance(point) - 15.0).abs() < 1e-4);
    assert!((flat.detail_distance(point * 50.0) - 4.0 * 3_f32.sqrt()).abs() < 1e-4);
}

#[test]
fn debug_lines_trace_their_shapes_and_are_bounded() {
    let mut lines = DebugLines::default();
    lines.aabb(Aabb::EMPTY, Color::RED);
    lines.aabb(Aabb::new(Vec3::ZERO, vec3(1.0, 2.0, 4.0)), Color::RED);
    assert_eq!(lines.lines().iter().map(|line| line.from.distance(line.to)).sum::<f32>(), 28.0);
    lines.clear();
    lines.sphere(Vec3::X, 2.0, Color::RED);
    assert!(lines.lines().iter().all(|line| (line.to.distance(Vec3::X) - 2.0).abs() < 1e-5));
}

#[test]
fn gfx_11_no_debug_line_is_dropped() {
    let mut lines = DebugLines::default();
    lines.path(std::iter::repeat_n(Vec3::ZERO, 300_001), Color::RED);
    assert_eq!(lines.lines().len(), 300_000);
}

#[test]
fn gfx_16_named_attributes_keep_their_values_through_a_baked_scene() -> Result {
    let mut mesh = shard([0, 1, 2]);
    let part = mesh.submeshes.remove(0).with_attribute(Submesh::JOINTS, vec![[1_u16, 2, 3, 4]; 3]);
    mesh.submeshes.push(part.with_attribute("bend", Vec3::AXES.into()));
    let (mesh, mut level, mut world) = (Blob::new(&mesh)?, World::new(), World::new());
    level.spawn(DrawTable::new([mesh.clone()], []));
    BakedScene::new(&level, 0)?.open()?.load_into(&mut world, &ComponentTypes::new())?;

    let table = world.shared_values::<DrawTable>().pop().unwrap();
    let part = &table.mesh(MeshId::in_table(&mesh)).unwrap().submeshes[0];
    assert_eq!(part.attribute(Submesh::JOINTS), Some(&[[1_u16, 2, 3, 4]; 3][..]));
    assert_eq!(part.attribute("bend"), Some(&Vec3::AXES[..]));
    assert_eq!((part.attribute::<f32>("bend"), part.attribute::<f32>("sway")), (None, None));
    Ok(())
}

#[test]
fn gfx_16_an_attribute_of_the_wrong_length_or_with_the_name_of_a_field_is_refused() {
    for (name, len, cause) in [("sway", 2, "3 positions, but 2 sway"), ("colors", 3, "`colors`")] {
        let part = shard([0, 1, 2]).submeshes.remove(0).with_attribute(name, vec![[0.0; 4]; len]);
        let error = Graphics::default().add_mesh(&Mesh::new("Shard", [part])).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_hex_colour_is_a_constant_with_the_exact_bits_of_the_srgb_curve() {
    const ORANGE: Color = Color::hex(0xff8000);
    assert_eq!(ORANGE, Color::rgb(1.0, Color::hex(0x80).b, 0.0));
    for byte in 0..=255_u8 {
        let linear = match f32::from(byte) / 255.0 {
            value if value <= 0.04045 => value / 12.92,
            value => pow((value + 0.055) / 1.055, 2.4).min(1.0),
        };
        assert_eq!(Color::hex(u32::from(byte) << 8).g.to_bits(), linear.to_bits(), "{byte}");
    }
}
