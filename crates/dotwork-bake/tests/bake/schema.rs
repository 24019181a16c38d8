//! The description of types, in Rust and as JSON Schema.

use dotwork_bake::field::{Field, NumberRange, Shape, Value};
use dotwork_bake::{AuthoringScene, Registry};
use dotwork_describe::Encoder;
use serde_json::{Value as Json, json};

use crate::support::*;

fn schema() -> Json {
    serde_json::from_str(&registry().json_schema()).unwrap()
}

#[test]
fn the_derive_describes_defaults_ranges_and_hidden_fields() {
    let Shape::Struct(record) = Health::schema() else { panic!("it is a struct") };
    let max = &record.fields[0];
    assert_eq!((&*max.name, max.notes.range), ("max", Some(NumberRange::new(1..=1000))));
    assert_eq!(max.default_value(), Some(Value::U32(100)));
    let hidden: Vec<_> = record.fields.iter().map(|field| field.notes.is_hidden).collect();
    assert_eq!(hidden, [false, false, true]);
}

#[test]
fn edt_12_an_authored_value_has_the_shape_of_its_type() {
    let lines = "MeshRenderer = { mesh = 'cube', material = { alpha = { cutout = 0.5 } } }\n\
        Light = { kind = { spot = {} } }\n\
        LodGroup = { levels = [{ object = 'A', far = 10 }] }\n\
        MaterialOverride = { color = '#00f', properties = { heat = 1, tip = '#fc0' } }";
    let registry = Registry::new();
    let scene = AuthoringScene::parse(&objects(&[("A", lines)]), "a", &registry).unwrap();
    let components = &scene.objects()[0].components;
    for component in components {
        let shape = registry.types()[component.authoring_type().index()].schema();
        component.to_value().write(shape, &mut Encoder::new()).unwrap();
    }
    let kind = components[0].to_value().field("kind").unwrap().to_string();
    assert_eq!(kind, r#"{"spot": {"inner_angle": 0, "outer_angle": 45}}"#);
}

#[test]
fn json_schema_has_docs_defaults_ranges_and_required_fields() {
    let schema = schema();
    let object = &schema["properties"]["object"]["items"];
    assert_eq!(
        (&object["required"], &object["additionalProperties"]),
        (&json!(["name"]), &json!(false))
    );
    let keys = &object["properties"];
    assert_eq!(keys["RotationSpeed"]["description"], "Spins an object about Y.");
    assert_eq!(keys["RotationSpeed"]["required"], json!(["degrees_per_second"]));
    assert_eq!(
        keys["RotationSpeed"]["properties"]["degrees_per_second"],
        json!({"type": "number", "description": "How fast it turns."})
    );
    assert_eq!(
        keys["Health"]["properties"]["armor"],
        json!({"type": "number", "minimum": 0.0, "exclusiveMaximum": 1.0, "default": 0})
    );
    assert_eq!(keys["Camera"]["properties"]["near"]["default"], 0.1);
    assert_eq!(
        keys["Collider"]["oneOf"][0],
        json!({"const": "no_shape", "description": "No collisions."})
    );
    assert_eq!(keys["RedTag"]["properties"]["enabled"]["type"], "boolean");
    assert!(keys.get("ModelNode").is_none());
    let overridden = &keys["overrides"]["additionalProperties"]["properties"];
    assert_eq!(overridden["RotationSpeed"]["required"], json!([]));
}

#[test]
fn a_type_that_contains_itself_refers_to_its_definition() {
    let schema = schema();
    let branch = |tree: &Json| tree["properties"]["branches"]["items"]["allOf"][0]["$ref"].clone();
    let reference = branch(&schema["properties"]["object"]["items"]["properties"]["Tree"]);
    let definition = schema.pointer(&reference.as_str().unwrap()[1..]).unwrap();
    assert_eq!(branch(definition), reference);
}
