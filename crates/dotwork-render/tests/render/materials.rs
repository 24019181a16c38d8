//! What a surface holds, overrides, and users' shaders.

use std::f32::consts::FRAC_PI_2;

use dotwork_ecs::{Buffer, Component};
use dotwork_graphics::*;
use dotwork_math::{Vec2, Vec3};

use crate::stage::*;

const QUARTERS: [[u8; 4]; 4] =
    [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [128, 128, 128, 0]];
const GREY: [u8; 3] = [128; 3];

fn crisp() -> Texture {
    Texture { smooth: false, mipmaps: false, ..Texture::default() }
}

/// The four quarters of a square with this surface, in reading order.
fn quarters(stage: &mut Stage, mesh: Submesh, surface: Surface, image: &Image) -> [[u8; 3]; 4] {
    let material = stage.add(Material::new(&surface).unwrap().with_image(image).unwrap());
    let sheet = stage.mesh([mesh]).with_material(material);
    let sheet = stage.spawn(sheet, at(0.0, 0.0, 0.0));
    let shot = stage.shoot();
    stage.world.despawn(sheet);
    [(-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|(x, y)| shot.at(x, y))
}

#[test]
fn gfx_04_a_colour_overrides_one_entity_and_is_linear() {
    let mut stage = Stage::new();
    let cube = stage.unlit_cube(Color::RED);
    stage.spawn(cube, at(-2.0, 0.0, 0.0));
    let tinted = stage.world.spawn((
        cube.components(),
        at(2.0, 0.0, 0.0),
        BaseColor(Color::rgb(0.0, 0.5, 0.216)),
    ));
    let shot = stage.shoot();
    assert_eq!((shot.at(-2.0, 0.0), shot.counters.draws), (RED, 1));
    assert_near(shot.at(2.0, 0.0), [0, 188, 128]);
    stage.world.remove::<BaseColor>(tinted);
    assert_eq!(stage.shoot().at(2.0, 0.0), RED);
}

#[test]
fn gfx_04_each_built_in_property_looks_as_it_would_in_a_material() {
    let mut stage = Stage::new();
    let (usual, glow) = (Surface::default(), Color::rgb(0.0, 0.3, 0.0));
    let changed = [
        Surface { metallic: 1.0, ..usual.clone() },
        Surface { roughness: 0.2, ..usual.clone() },
        Surface { emission: [0.0, 0.3, 0.0], ..usual },
    ];
    let place = scaled(at(0.0, 0.0, 0.0), Vec3::splat(7.0));
    for (index, surface) in changed.into_iter().enumerate() {
        let ball = stage.spawn(Drawable::SPHERE, place);
        let plain = stage.shoot().picture;
        let added = match index {
            0 => stage.world.add(ball, Metallic(1.0)),
            1 => stage.world.add(ball, Roughness(0.2)),
            _ => stage.world.add(ball, Emission(glow)),
        };
        added.unwrap();
        let overridden = stage.shoot().picture;
        stage.world.despawn(ball);

        let material = stage.material(surface);
        let ball = stage.spawn(Drawable::SPHERE.with_material(material), place);
        assert_eq!(stage.shoot().picture, overridden, "property {index}");
        assert_ne!(plain, overridden, "property {index}");
        stage.world.despawn(ball);
    }
}

#[test]
fn gfx_04_a_component_overrides_a_property_of_a_users_shader() {
    #[derive(Component)]
    #[component(enableable)]
    struct Heat(f32);

    let mut stage = Stage::new();
    let code = "fn shade(in: Fragment, base: Surface) -> Surface {
        var out = base;
        out.color = vec4f(mix(in.properties.cold, base.color.rgb, in.properties.heat), 1.0);
        return out;
    }";
    let properties = vec![Property::new("cold", Vec3::Z), Property::new("heat", 0.0)];
    let material = Material::new(&Surface { properties, ..unlit(Color::RED) }).unwrap();
    let cube = Drawable::CUBE.with_material(stage.add(material.with_shader("heat", code).unwrap()));
    stage.spawn(cube, at(-3.0, 0.0, 0.0));
    let [_, off] =
        [-1.0, 1.0].map(|x| stage.world.spawn((cube.components(), at(x, 0.0, 0.0), Heat(1.0))));
    stage.world.set_enabled::<Heat>(off, false).unwrap();
    let named: Buffer<_> = [NamedOverride::new("cold", Vec3::Y)].into_iter().collect();
    stage.world.spawn((cube.components(), at(3.0, 0.0, 0.0), named));

    let row = |shot: &Shot| [-3.0, -1.0, 1.0, 3.0].map(|x| shot.at(x, 0.0));
    assert_eq!(row(&stage.shoot()), [BLUE, BLUE, BLUE, GREEN]);
    stage.world.resource_mut::<Graphics>().unwrap().bind("heat", |heat: &Heat| heat.0);
    let shot = stage.shoot();
    assert_eq!((row(&shot), shot.counters.draws), ([BLUE, RED, BLUE, GREEN], 1));
}

#[test]
fn a_shader_sees_the_place_coordinates_and_time() {
    let mut stage = Stage::new();
    let code = "fn shade(in: Fragment, base: Surface) -> Surface {
        var out = base;
        out.color = vec4f(step(1.0, in.position.x), step(0.5, in.uv.y), step(0.05, in.time), 1.0);
        return out;
    }";
    let material = Material::new(&unlit(Color::WHITE)).unwrap().with_shader("probe", code).unwrap();
    let sheet = stage.mesh([square()]).with_material(stage.add(material));
    stage.spawn(sheet, at(1.0, 0.0, 0.0));
    stage.view.placement.translation.x = 2.0;
    let shot = stage.shoot();
    assert_eq!([shot.at(1.5, 1.0), shot.at(0.5, -1.0)], [RED, GREEN]);
    stage.world.update(0.1);
    assert_eq!(stage.shoot().at(1.5, -1.0), WHITE);
}

#[test]
fn a_texture_is_srgb_and_is_moved_turned_scaled_and_wrapped() {
    let (mut stage, image) = (Stage::new(), png(2, &QUARTERS));
    let cases = [
        (crisp(), [RED, GREEN, BLUE, GREY]),
        (Texture { offset: [0.5, 0.0], ..crisp() }, [GREEN, RED, GREY, BLUE]),
        (Texture { scale: [1.0, 0.5], ..crisp() }, [RED, GREEN, RED, GREEN]),
        (Texture { rotation: FRAC_PI_2, ..crisp() }, [BLUE, RED, GREY, GREEN]),
        (
            Texture { offset: [1.0; 2], wrap: [Wrap::Mirror, Wrap::Clamp], ..crisp() },
            [GREY, BLUE, GREY, BLUE],
        ),
        (Texture { uv_set: 1, ..crisp() }, [GREEN; 4]),
    ];
    for (texture, expected) in cases {
        let mesh = Submesh { second_uvs: vec![Vec2::new(0.75, 0.25); 4], ..square() };
        let surface = Surface { color_texture: Some(texture.clone()), ..unlit(Color::WHITE) };
        assert_eq!(quarters(&mut stage, mesh, surface, &image), expected, "{texture:?}");
    }
}

#[test]
fn mipmaps_average_in_linear_light() {
    let mut stage = Stage::new();
    let checks: Vec<_> =
        (0..256).map(|at| [[0, 0, 0, 255], [255; 4]][(at + at / 16) % 2]).collect();
    let texture = Texture { scale: [13.0; 2], ..Texture::default() };
    let surface = Surface { color_texture: Some(texture), ..unlit(Color::WHITE) };
    for found in quarters(&mut stage, square(), surface, &png(16, &checks)) {
        assert_near(found, [188; 3]);
    }
}

/// Shows the point a quarter of the way from the centre of one pixel of an image to that of the next,
/// with `size` of its pixels to one of the picture's.
fn filtered(stage: &mut Stage, smooth: bool, filter: MinFilter, size: f32) -> u8 {
    // Across, the image has the greys 0, 1, 1, 1. Its mipmaps have 0.5, 1 and then 0.75.
    let row = [0, 255, 255, 255].map(|grey| [grey, grey, grey, 255]);
    // The square is 32 pixels across, and its middle is a pixel's centre.
    let scale = size * 8.0;
    let (scale, offset) = ([scale; 2], [0.75 / 4.0 - scale / 2.0; 2]);
    let texture = Texture { smooth, scale, offset, min_filter: Some(filter), ..Texture::default() };
    let surface = Surface { color_texture: Some(texture), ..unlit(Color::WHITE) };
    let material = Material::new(&surface).unwrap().with_image(&png(4, &row.repeat(4))).unwrap();
    let sheet = stage.mesh([square()]).with_material(stage.add(material));
    let sheet = stage.spawn(sheet, at(0.0625, 0.0625, 0.0));
    let [grey, ..] = stage.shoot().at(0.0625, 0.0625);
    stage.world.despawn(sheet);
    grey
}

#[test]
fn gfx_13_each_filter_for_shrinking_goes_with_each_for_enlarging() {
    let mut stage = Stage::new();
    let shown = |linear: f32| 255.0 * (1.055 * linear.powf(1.0 / 2.4) - 0.055).max(0.0);
    // The level is two thirds. Smoothed, the image gives 0.25 and its first mipmap 0.5625.
    let size = 2_f32.powf(2.0 / 3.0);
    let filters = [
        (MinFilter::Nearest, 0.0),
        (MinFilter::Linear, 0.25),
        (MinFilter::NearestMipmapNearest, 0.5),
        (MinFilter::LinearMipmapNearest, 0.5625),
        (MinFilter::NearestMipmapLinear, 0.5 * 2.0 / 3.0),
        (MinFilter::LinearMipmapLinear, (0.25 + 0.5625 * 2.0) / 3.0),
    ];
    for (filter, shrunk) in filters {
        for (smooth, enlarged) in [(false, 0.0), (true, 0.25)] {
            for (size, expected) in [(size, shrunk), (0.25, enlarged)] {
                let found = f32::from(filtered(&mut stage, smooth, filter, size));
                // A device may estimate the level, which only matters where two are blended.
                let blends = format!("{filter:?}").ends_with("MipmapLinear");
                let is_near = (found - shown(expected)).abs() < if blends { 8.0 } else { 3.0 };
                assert!(is_near, "{filter:?}, smooth {smooth}, size {size}: {found}");
            }
        }
    }
}

#[test]
fn vertex_colours_multiply_and_a_cut_out_has_holes() {
    let mut stage = Stage::new();
    let painted = Submesh { colors: vec![[1.0, 0.0, 1.0, 1.0]; 4], ..square() };
    let image = png(2, &QUARTERS);
    assert_eq!(quarters(&mut stage, painted.clone(), unlit(Color::YELLOW), &image), [RED; 4]);
    let surface =
        Surface { color_texture: Some(crisp()), alpha: Alpha::Cutout(0.5), ..unlit(Color::WHITE) };
    assert_eq!(quarters(&mut stage, painted, surface, &image), [RED, BLACK, BLUE, BLACK]);
}

#[test]
fn a_mesh_without_normals_is_flat_and_a_double_sided_one_is_lit_from_behind() {
    let (mut stage, image) = (Stage::new(), png(2, &QUARTERS));
    stage.light(LightKind::Sun, 2.0, Vec3::new(0.5, 0.2, 1.0));
    let smooth = Submesh { normals: vec![Vec3::Z; 4], ..square() };
    let away =
        Submesh { normals: vec![-Vec3::Z; 4], triangles: vec![[2, 1, 0], [3, 2, 0]], ..square() };
    let mut first = |mesh, double_sided| {
        quarters(&mut stage, mesh, Surface { double_sided, ..Surface::default() }, &image)[0]
    };
    let lit = first(smooth, false);
    assert!(lit[0] > 150, "{lit:?}");
    assert_near(first(square(), false), lit);
    assert_eq!(first(away.clone(), false), BLACK);
    assert_near(first(away, true), lit);
}

#[test]
fn a_normal_map_leans_the_same_way_with_and_without_tangents() {
    let mut stage = Stage::new();
    stage.light(LightKind::Sun, 2.0, Vec3::new(1.0, 1.0, 0.5));
    // Right, left, up and down.
    let leans = png(
        2,
        &[[218, 128, 218, 255], [37, 128, 218, 255], [128, 218, 218, 255], [128, 37, 218, 255]],
    );
    let surface = Surface { normal_texture: Some(crisp()), ..Surface::default() };
    for tangents in [vec![], vec![[1.0, 0.0, 0.0, 1.0]; 4]] {
        let mesh = Submesh { normals: vec![Vec3::Z; 4], tangents, ..square() };
        let found = quarters(&mut stage, mesh, surface.clone(), &leans).map(|[red, ..]| red);
        assert!(matches!(found, [150..=255, 0, 150..=255, 0]), "{found:?}");
    }
}

#[test]
fn emission_occlusion_and_metal_follow_their_textures() {
    let (mut stage, image) = (Stage::new(), png(2, &QUARTERS));
    let sun = stage.light(LightKind::Sun, 0.0, Vec3::new(1.0, 0.0, 1.0));
    let glowing =
        Surface { emission: [0.5; 3], emission_texture: Some(crisp()), ..Surface::default() };
    assert_near(quarters(&mut stage, square(), glowing, &image)[1], [0, 188, 0]);

    // Green is a rough non-metal, and blue a mirror that sends the sun elsewhere.
    stage.world.get_mut::<Light>(sun).unwrap().intensity = 3.0;
    let finish =
        Surface { metallic: 1.0, metallic_roughness_texture: Some(crisp()), ..Surface::default() };
    let found = quarters(&mut stage, square(), finish, &image).map(|[red, ..]| red);
    assert!(matches!(found, [_, 180..=255, ..20, _]), "{found:?}");

    stage.world.get_mut::<Light>(sun).unwrap().intensity = 0.0;
    stage.world.get_mut::<Environment>(stage.environment).unwrap().ambient = Color::WHITE;
    let occluded = Surface { occlusion_texture: Some(crisp()), ..Surface::default() };
    let found = quarters(&mut stage, square(), occluded, &image).map(|[red, ..]| red);
    assert!(matches!(found, [180..=255, 0, 0, 100..180]), "{found:?}");
}
