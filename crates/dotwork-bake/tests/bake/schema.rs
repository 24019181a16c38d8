//! The description of types, in Rust and as JSON Schema.

use dotwork_bake::field::{Field, Value};
use dotwork_bake::schema::{Range, Schema, Shape};
use serde_json::{Value as Json, json};

use crate::support::*;

fn schema() -> Json {
    serde_json::from_str(&registry().json_schema()).unwrap()
}

#[test]
fn the_derive_describes_defaults_ranges_and_hidden_fields() {
    let Schema::Type(_, describe) = Health::schema() else { panic!("a struct is a type") };
    let Shape::Fields(fields) = describe().shape else { panic!("it has fields") };
    let max = &fields[0];
    assert_eq!((max.name, max.range), ("max", Some(Range::new(1..=1000))));
    assert_eq!(max.default, Some(Value::Integer(100)));
    assert_eq!(fields.iter().map(|field| field.hidden).collect::<Vec<_>>(), [false, false, true]);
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
        json!({"type": "number", "minimum": 0.0, "exclusiveMaximum": 1.0, "default": 0.0})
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
