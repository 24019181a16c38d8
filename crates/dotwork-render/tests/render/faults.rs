//! Bad input gives an error or a warning, and spoils nothing else.

use dotwork_assets::Blob;
use dotwork_graphics::*;
use dotwork_math::{Aabb, UVec2, Vec3};
use dotwork_render::{Error, Warning, wgpu};

use crate::stage::*;

const MAGENTA: [u8; 3] = [255, 0, 255];
const PASS: &str = "fn shade(in: Fragment, base: Surface) -> Surface { return base; }";

/// The only warning that a cube with this shader gives, and it gives it once.
#[track_caller]
fn shader_fault(stage: &mut Stage, code: &str, properties: Vec<Property>) -> (Option<u32>, String) {
    let material = Material::new(&Surface { properties, ..unlit(Color::WHITE) }).unwrap();
    let material = stage.add(material.with_shader("bad.wgsl", code).unwrap());
    let cube = stage.spawn(Drawable::CUBE.with_material(material), at(0.0, 0.0, 0.0));
    assert_eq!(stage.shoot_with_warnings().at(0.0, 0.0), MAGENTA);
    let warnings = stage.renderer.take_warnings();
    stage.shoot();
    stage.world.despawn(cube);
    match &warnings[..] {
        [warning @ Warning::Shader { line, .. }] => (*line, warning.to_string()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn gfx_04_a_shader_error_names_its_line_in_the_users_text() {
    let mut stage = Stage::new();
    let head = "// é\nfn shade(in: Fragment, base: Surface) -> Surface {\n";
    let cases = [
        ("let a = 1;\nlet b = = 2;\nreturn base; }", 4, "expected expression"),
        ("\n\nlet a = in.properties.missing;\nreturn base; }", 5, "missing"),
        ("let a = 1.0;\nlet b = in.normal * in.uv;\nreturn base; }", 4, "Multiply"),
        ("return base;", 3, "expected"),
        ("return base; }\nstruct Surface { a: f32 }", 4, "redefinition"),
    ];
    for (rest, line, word) in cases {
        let (found, message) = shader_fault(&mut stage, &format!("{head}{rest}"), vec![]);
        assert_eq!(found, Some(line), "{message}");
        let start = format!("the shader \"bad.wgsl\" does not compile at line {line}: ");
        assert!(message.starts_with(&start) && message.contains(word), "{message}");
    }
}

#[test]
fn gfx_04_a_shader_that_does_not_fit_says_why() {
    let mut stage = Stage::new();
    let named = |names: &[&str]| names.iter().map(|name| Property::new(name, 1.0)).collect();
    let binding = "@group(3) @binding(0) var<uniform> mine: vec4f;
        fn shade(in: Fragment, base: Surface) -> Surface { var out = base; out.color = mine; return out; }";
    let cases = [
        ("", vec![], "a shader defines `fn shade(in: Fragment, base: Surface) -> Surface`"),
        ("fn shade() -> f32 { return 1.0; }", vec![], "a shader defines `fn shade("),
        (PASS, named(&["a: f32, b"]), "the property \"a: f32, b\" needs a name"),
        (PASS, named(&["loop"]), "the property \"loop\" needs a name"),
        (PASS, named(&["twice", "twice"]), "a name of its own"),
        (binding, vec![], "group: 3"),
    ];
    for (code, properties, expected) in cases {
        let (_, message) = shader_fault(&mut stage, code, properties);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_corrupt_mesh_is_left_out_with_a_warning() {
    let mut stage = Stage::new();
    let cube = stage.unlit_cube(Color::RED);
    stage.spawn(cube, at(0.0, 0.0, -1.0));
    let parts = [
        Submesh { triangles: vec![[0, 1, 9]], ..square() },
        Submesh { normals: vec![Vec3::Z], ..square() },
        Submesh { positions: vec![Vec3::NAN; 4], ..square() },
        Submesh::default(),
    ];
    for part in parts {
        let mesh = Blob::new(&Mesh { name: "Torn".into(), submeshes: vec![part] }).unwrap();
        let drawn = Drawn { mesh: MeshId::in_table(&mesh), material: MaterialId::DEFAULT };
        stage.world.spawn((drawn, cube.bounds, at(0.0, 0.0, 0.0), DrawTable::new([mesh], [])));
    }
    assert_eq!(stage.shoot_with_warnings().at(0.0, 0.0), RED);
    let warnings: Vec<_> = stage.renderer.take_warnings().iter().map(Warning::to_string).collect();
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(
        warnings.iter().all(|text| text.starts_with("the mesh \"Torn\" is not drawn: submesh 0"))
    );
}

#[test]
fn a_bad_image_leaves_the_material_without_its_texture() {
    let mut stage = Stage::new();
    let mut cut = png(2, &[[9; 4]; 4]);
    cut.bytes.truncate(40);
    let noise = Image { format: ImageFormat::Jpeg, bytes: vec![0xff, 0xd8, 1, 2, 3] };
    for (image, index, expected) in
        [(&cut, 0, "decoded"), (&noise, 0, "decoded"), (&cut, 3, "image 3")]
    {
        let color_texture = Some(Texture { image: index, ..Texture::default() });
        let surface = Surface { name: "Brick".into(), color_texture, ..unlit(Color::RED) };
        let material = stage.add(Material::new(&surface).unwrap().with_image(image).unwrap());
        stage.spawn(Drawable::CUBE.with_material(material), at(0.0, 0.0, 0.0));
        assert_eq!(stage.shoot_with_warnings().at(0.0, 0.0), RED);
        let [warning] = &stage.renderer.take_warnings()[..] else { panic!("one warning") };
        let text = warning.to_string();
        assert!(text.contains("\"Brick\"") && text.contains(expected), "{text}");
    }
}

#[test]
fn gfx_02_an_unknown_id_is_drawn_once_it_is_registered() {
    let mut stage = Stage::new();
    let early = Stage::new().unlit_cube(Color::RED);
    stage.spawn(early, at(0.0, 0.0, 0.0));
    assert_eq!(stage.shoot_with_warnings().at(0.0, 0.0), BLACK);
    assert!(matches!(stage.renderer.take_warnings()[..], [Warning::Unknown { .. }]));
    stage.shoot();
    stage.unlit_cube(Color::RED);
    assert_eq!(stage.shoot().at(0.0, 0.0), RED);
}

#[test]
fn gfx_05_a_place_that_is_no_number_hides_nothing_else() {
    let mut stage = Stage::new();
    stage.spawn(Drawable::CUBE, at(0.0, 0.0, 0.0));
    let before = stage.shoot().picture;
    stage.spawn(Drawable::CUBE, at(f32::NAN, 0.0, 0.0));
    stage.spawn(Drawable::CUBE, at(0.0, f32::INFINITY, 0.0));
    stage.spawn(Drawable::new(MeshId::CUBE, Aabb::EMPTY), at(2.0, 0.0, 0.0));
    stage.light(LightKind::Point, f32::NAN, Vec3::ONE);
    let shot = stage.shoot();
    assert_eq!((shot.picture, shot.counters.entities), (before, 1));
}

#[test]
fn a_bad_view_or_target_is_an_error_and_the_next_frame_is_whole() {
    let mut stage = Stage::new();
    let cube = stage.unlit_cube(Color::RED);
    stage.spawn(cube, at(0.0, 0.0, 0.0));
    stage.shoot();
    let mut refusal = |change: fn(&mut View)| {
        let mut view = stage.view;
        change(&mut view);
        stage.renderer.screenshot(&stage.world, &view).unwrap_err().to_string()
    };
    assert!(refusal(|view| view.size.x = 0).contains("0x64"));
    assert!(refusal(|view| view.size.y = 1 << 20).contains("64x1048576"));
    assert!(refusal(|view| view.camera.far = Some(0.01)).contains("`far`"));
    assert!(
        refusal(|view| view.camera = Camera { near: 0.0, ..Camera::default() }).contains("`near`")
    );
    assert!(refusal(|view| view.placement.translation.x = f32::NAN).contains("place"));

    let texture = gpu().offscreen_target(stage.view.size).unwrap();
    let (world, view) = (&stage.world, &stage.view);
    let outside =
        stage.renderer.render_at(world, view, &texture.create_view(&Default::default()), UVec2::X);
    assert!(matches!(outside, Err(Error::Outside { .. })));
    let format = Some(wgpu::TextureFormat::Rgba8Unorm);
    let recast = texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
    assert!(matches!(stage.renderer.render(world, view, &recast), Err(Error::Device { .. })));
    assert_eq!(stage.shoot().at(0.0, 0.0), RED);
}
