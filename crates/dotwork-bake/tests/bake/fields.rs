//! The derive, and each type of field.

use dotwork_bake::builtin::{self, Camera, Light, LodGroup, MeshRenderer};
use dotwork_bake::field::{Field, Input, Reader, Shape, Value};
use dotwork_bake::{Authoring, AuthoringScene, ReadError, RegisterError, Registry};
use dotwork_graphics::{self as graphics, Color};
use dotwork_math::{IVec2, Quat, Vec2, Vec3, vec2};

use crate::support::*;

fn read<T: Authoring>(value: &str) -> Result<AuthoringScene, ReadError> {
    let mut registry = Registry::new();
    registry.register::<T>().unwrap();
    let text = objects(&[("A", &format!("{} = {value}", T::NAME))]);
    AuthoringScene::parse(&text, "scene.toml", &registry)
}

#[track_caller]
fn assert_reads<T: Authoring + PartialEq + std::fmt::Debug>(value: &str, expected: T) {
    assert_eq!(read::<T>(value).unwrap().objects()[0].get::<T>(), Some(&expected));
}

#[test]
fn every_plain_type_reads() {
    #[derive(Authoring, Debug, PartialEq)]
    struct All {
        small: i8,
        big: u64,
        exact: f64,
        r#type: String,
        size: Vec2,
        cell: IVec2,
        grid: [[bool; 2]; 1],
        some: Option<f32>,
        none: Option<f32>,
        nested: Box<RotationSpeed>,
    }
    let text = "{ small = -128, big = 0xffff_ffff_ffff_ffff, exact = 1_0.1, type = 'é', \
        size = [1, 2e1], cell = [+3, -4], grid = [[true, false]], some = 3, \
        nested.degrees_per_second = 1 }";
    let all = All {
        small: -128,
        big: u64::MAX,
        exact: 10.1,
        r#type: "é".into(),
        size: vec2(1.0, 20.0),
        cell: IVec2::new(3, -4),
        grid: [[true, false]],
        some: Some(3.0),
        none: None,
        nested: Box::new(RotationSpeed { degrees_per_second: 1.0 }),
    };
    assert_reads(text, all);
}

#[test]
fn defaults_come_from_the_field_then_the_struct() {
    #[derive(Authoring, Debug, PartialEq)]
    #[authoring(name = "Grid", default)]
    struct WaveGrid {
        half_x: u32,
        #[authoring(name = "gap", default = 1.5)]
        spacing: f32,
        #[authoring(default = "wave")]
        label: String,
    }
    impl Default for WaveGrid {
        fn default() -> Self {
            Self { half_x: 40, spacing: 0.0, label: String::new() }
        }
    }
    assert_eq!(WaveGrid::NAME, "Grid");
    assert_reads("{}", WaveGrid { half_x: 40, spacing: 1.5, label: "wave".into() });
    assert_reads(
        "{ gap = 2, half_x = 1 }",
        WaveGrid { half_x: 1, spacing: 2.0, label: "wave".into() },
    );
}

#[test]
fn ranges_bound_every_number_of_a_field() {
    #[derive(Authoring, Debug, PartialEq)]
    struct Size(#[authoring(range = 0.1_f32..=0.3)] Vec3);
    assert_reads("[0.1, 0.2, 0.3]", Size(Vec3::new(0.1, 0.2, 0.3)));
    assert_error(
        read::<Size>("[0.1, 4, 0.3]"),
        &["3:14: `Size[1]` must be from 0.1 to 0.3, but is 4"],
    );
    assert_error(read::<Health>("{ max = 0 }"), &["`Health.max` must be from 1 to 1000"]);
    assert_error(read::<Health>("{ armor = 1 }"), &["at least 0 and less than 1"]);
}

#[test]
fn enums_are_a_name_or_a_table_of_one() {
    assert_reads("'no_shape'", Collider::NoShape);
    assert_reads("{ sphere = 2 }", Collider::Sphere(2.0));
    assert_reads("{ capsule = { radius = 1 } }", Collider::Capsule { radius: 1.0, height: 2.0 });
    assert_error(read::<Collider>("'NoShape'"), &["did you mean `no_shape`?"]);
    assert_error(read::<Collider>("'sphere'"), &["must be `{ sphere = ... }`"]);
    assert_error(read::<Collider>("{ sphere = -1 }"), &["`Collider.sphere` must be at least 0"]);
    assert_error(read::<Collider>("{ sphere = 1, capsule = {} }"), &["exactly one of"]);
}

#[test]
fn a_variant_whose_braces_hold_no_field_has_both_spellings() {
    #[derive(Authoring, Debug, PartialEq)]
    enum Door {
        Open {},
    }
    assert_reads("{ open = {} }", Door::Open {});
    assert_reads("'open'", Door::Open {});
    assert_error(read::<Door>("{ open = { wide = true } }"), &["must be `\"open\"`"]);
}

#[test]
fn hex_colours_are_srgb_and_lists_are_linear() {
    #[derive(Authoring, Debug, PartialEq)]
    struct Tint(Color);
    assert_reads("'#F00'", Tint(Color::rgb(1.0, 0.0, 0.0)));
    assert_reads("[0.5, 2, 0, 0.25]", Tint(Color { r: 0.5, g: 2.0, b: 0.0, a: 0.25 }));
    let scene = read::<Tint>("'#80ff0a33'").unwrap();
    let Color { r, g, b, a } = scene.objects()[0].get::<Tint>().unwrap().0;
    assert!((r - 0.215_86).abs() < 1e-5 && (b - 0.003_035).abs() < 1e-6, "{r} {b}");
    assert_eq!((g, a), (1.0, 0.2));
    for wrong in ["'red'", "'#12345'", "'#ééé'", "[1, 1]", "[1, -1, 1]"] {
        assert_error(read::<Tint>(wrong), &["must be a colour"]);
    }
}

#[test]
fn a_rotation_field_is_degrees_or_a_quaternion() {
    #[derive(Authoring, Debug, PartialEq)]
    struct Turn(Quat);
    assert_reads("[0, 720, 0]", Turn(Quat::IDENTITY));
    assert_reads("[0, 0, 0, 5]", Turn(Quat::IDENTITY));
    assert_error(read::<Turn>("[0, 0, 0, 0]"), &["not all zeros"]);
}

#[test]
fn a_type_with_its_own_enabled_field_keeps_it() {
    #[derive(Authoring, Debug, PartialEq)]
    struct Lamp {
        enabled: bool,
    }
    assert_reads("{ enabled = false }", Lamp { enabled: false });
}

#[test]
fn a_field_that_fails_in_silence_is_still_an_error() {
    struct Mute;
    impl Field for Mute {
        fn read(_: &Input, _: &mut Reader<'_>) -> Option<Self> {
            None
        }
        fn schema() -> Shape {
            Shape::String
        }
        fn to_value(&self) -> Value {
            Value::String(String::new())
        }
    }
    #[derive(Authoring)]
    struct Holder(Mute);
    assert_error(read::<Holder>("1"), &["`Holder` must be valid"]);
}

#[test]
fn a_name_belongs_to_one_type() {
    #[derive(Authoring)]
    struct Camera;
    #[derive(Authoring)]
    #[authoring(name = "scale")]
    struct Lower;
    let mut registry = Registry::new();
    let id = registry.register::<RedTag>().unwrap();
    assert_eq!(registry.register::<RedTag>(), Ok(id));
    assert_eq!(registry.types()[id.index()].name(), "RedTag");
    let refusal = registry.register::<Camera>().unwrap_err().to_string();
    assert!(refusal.contains("builtin::Camera` has that name"), "{refusal}");
    assert!(matches!(registry.register::<Lower>(), Err(RegisterError::LowerCaseName { .. })));
    assert_eq!(registry.id_of::<Camera>(), None);
}

#[test]
fn built_in_components_need_no_registering() {
    let lines = "MeshRenderer = { mesh = 'cube', material = { color = '#fff', roughness = 0.6 } }\n\
        Camera = { orthographic_height = 8 }\n\
        Light = { kind = { spot = { outer_angle = 30 } } }\n\
        LodGroup = { levels = [{ object = 'A', far = 10 }] }\n\
        MaterialOverride = { color = '#00f' }";
    let scene = AuthoringScene::parse(&objects(&[("A", lines)]), "a", &Registry::new()).unwrap();
    let a = at(&scene, "A");
    let renderer = a.get::<MeshRenderer>().unwrap();
    assert!(matches!(renderer.mesh, builtin::MeshSource::Shape(builtin::Shape::Cube)));
    assert_eq!(renderer.material.as_ref().unwrap().roughness, 0.6);
    let camera = graphics::Camera::from(a.get::<Camera>().unwrap());
    assert_eq!(camera.projection, graphics::Projection::Orthographic { height: 8.0 });
    let light = graphics::Light::from(*a.get::<Light>().unwrap());
    let cone = graphics::LightKind::Spot { inner_angle: 0.0, outer_angle: 30_f32.to_radians() };
    assert_eq!(light.kind, cone);
    assert_eq!(a.get::<LodGroup>().unwrap().levels[0].object.id(), a.id);
}
