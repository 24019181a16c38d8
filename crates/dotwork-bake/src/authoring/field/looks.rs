//! The fields of `MeshRenderer` and `MaterialOverride` that have spellings of their own.

use std::sync::{Arc, LazyLock};

use dotwork_describe::{self as describe, Enum, Hint, Record, Style};
use dotwork_ecs::sorting;
use dotwork_graphics::{Color, Property, PropertyValue};

use super::derive_support::record_value;
use super::input::Kind;
use super::references::find_file;
use super::{Field, Input, Reader, Value};
use crate::authoring::builtin::{MaterialOverride, Shape};
use crate::authoring::field::references::AssetPath;
use crate::authoring::fingerprint::Digest;
use crate::authoring::messages::{quote, suggest};
use crate::authoring::model::ModelNode;

/// A shape's name, the path of a model that has one mesh, or `FILE#NAME` for the mesh of a model's
/// node or the mesh of that name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum MeshSource {
    /// A built-in mesh.
    Shape(Shape),
    /// The mesh of this node, in the node's own space.
    Model(ModelNode),
}

impl Field for MeshSource {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        let Some(text) = input.as_text().filter(|text| text.contains('.')) else {
            return Shape::read(input, reader).map(Self::Shape);
        };
        let loaders = &reader.loader.registry.loaders;
        let is_model = |path: &str| loaders.for_path(path.as_ref()).is_some();
        let cuts = text.match_indices('#').map(|(at, _)| (&text[..at], Some(&text[at + 1..])));
        let Some((path, name)) = cuts.chain([(text, None)]).find(|cut| is_model(cut.0)) else {
            return reader
                .expected(input, format!("the name of a shape, or {}", loaders.describe(&[])));
        };
        let file = reader.loader.find(path, input.place)?;
        let meshes = reader.loader.meshes(&file, input.place)?;
        if let Some(node) = meshes.find(name) {
            return Some(Self::Model(node.clone()));
        }
        let nodes = &meshes.nodes;
        let (message, help) = match (name, nodes.first()) {
            (_, None) => ("has no mesh".to_owned(), None),
            (Some(name), _) => {
                let help = suggest(name, "node", nodes.iter().map(|(name, _)| &**name));
                (format!("has no mesh called {}", quote(name)), Some(help))
            }
            (None, Some((first, _))) => {
                let choice = quote(&format!("{path}#{first}"));
                let help = format!("name one, as in {choice}, or place them all with `model`");
                ("has several meshes".to_owned(), Some(help))
            }
        };
        reader.fail(input.place, format!("{} {message}", quote(path)), help)
    }

    fn schema() -> describe::Shape {
        MESH_SOURCE.clone()
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Shape(shape) => shape.to_value(),
            Self::Model(node) => {
                record_value(&MESH_SOURCE, MESH_SOURCE.records().len() - 1, vec![node.to_value()])
            }
        }
    }
}

static MESH_SOURCE: LazyLock<describe::Shape> = LazyLock::new(|| {
    let mut variants = Shape::schema().records().to_vec();
    variants.push(variant("model", ModelNode::schema()));
    describe::Shape::Enum(Enum::new("MeshSource", variants).with_hint(Hint::Mesh))
});

static PROPERTY: LazyLock<describe::Shape> = LazyLock::new(|| {
    let variants = vec![
        variant("number", f32::schema()),
        variant("vec2", <[f32; 2]>::schema()),
        variant("vec3", <[f32; 3]>::schema()),
        variant("vec4", <[f32; 4]>::schema()),
        variant("color", Color::schema()),
    ];
    describe::Shape::Enum(Enum::new("Property", variants).with_hint(Hint::Untagged))
});

/// A variant with one unnamed field.
fn variant(name: &str, data: describe::Shape) -> Record {
    Record::new(name, Style::Tuple, vec![describe::Field::new("0", data)])
}

/// A shader's own properties by name. Each is a number, 2 to 4 numbers, or a colour as text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(Vec<Property>);

impl Properties {
    /// The properties, sorted by name.
    pub fn as_slice(&self) -> &[Property] {
        &self.0
    }
}

impl Field for Properties {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        let Kind::Table(entries) = &input.kind else {
            return reader.expected(input, "a table such as `{ glow = 0.5 }`");
        };
        let mut properties = Vec::new();
        for entry in entries {
            let value = match name_fault(&entry.key) {
                Some(help) => {
                    let (subject, name) = (reader.subject(), quote(&entry.key));
                    let message = format!("{subject} cannot have the name {name}");
                    reader.fail(entry.place, message, Some(help.to_owned()))
                }
                None => read_value(&entry.value, reader),
            };
            properties.extend(value.map(|value| Property::new(&entry.key, value)));
        }
        sorting::sort_by(&mut properties, |a, b| a.name.cmp(&b.name));
        (properties.len() == entries.len()).then_some(Self(properties))
    }

    fn schema() -> describe::Shape {
        describe::Shape::Map(Box::new(String::schema()), Box::new(PROPERTY.clone()))
    }

    fn to_value(&self) -> Value {
        let pair = |property: &Property| {
            let (variant, data) = match property.value {
                PropertyValue::Float(value) => (0, value.to_value()),
                PropertyValue::Vec2(value) => (1, value.to_value()),
                PropertyValue::Vec3(value) => (2, value.to_value()),
                PropertyValue::Vec4(value) => (3, value.to_value()),
            };
            (property.name.to_value(), record_value(&PROPERTY, variant, vec![data]))
        };
        Value::Map(self.0.iter().map(pair).collect())
    }
}

fn name_fault(name: &str) -> Option<&'static str> {
    let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_');
    match name {
        "color" | "metallic" | "roughness" | "emission" => {
            Some("this one is built in, so write it beside `properties`")
        }
        _ if is_identifier => None,
        _ => Some("use ASCII letters, digits and `_`, and start with a letter"),
    }
}

fn read_value(input: &Input, reader: &mut Reader<'_>) -> Option<PropertyValue> {
    match &input.kind {
        Kind::Integer(_) | Kind::Float(_) => Field::read(input, reader).map(PropertyValue::Float),
        Kind::Text(_) => Color::read(input, reader).map(PropertyValue::from),
        Kind::List(two) if two.len() == 2 => Field::read(input, reader).map(PropertyValue::Vec2),
        Kind::List(three) if three.len() == 3 => {
            Field::read(input, reader).map(PropertyValue::Vec3)
        }
        Kind::List(four) if four.len() == 4 => Field::read(input, reader).map(PropertyValue::Vec4),
        _ => reader.expected(input, "made of numbers, lists of 2 to 4 numbers, and colours"),
    }
}

/// A TOML file that holds the fields of a [`MaterialOverride`], for many objects to share.
#[derive(Clone, Debug, PartialEq)]
pub struct OverrideFile {
    file: AssetPath,
    contents: Arc<MaterialOverride>,
}

impl OverrideFile {
    /// The file.
    pub fn file(&self) -> &AssetPath {
        &self.file
    }

    /// What it says. It names no further file.
    pub fn contents(&self) -> &MaterialOverride {
        &self.contents
    }
}

impl Field for OverrideFile {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        let file = find_file(input, reader)?;
        let contents = reader.loader.shared_override(&file, input.place)?;
        Some(Self { file: file.asset, contents })
    }

    fn schema() -> describe::Shape {
        AssetPath::schema()
    }

    fn to_value(&self) -> Value {
        let contents = Digest::new().value(&self.contents.to_value()).finish();
        self.file.value_with(format!("{contents:?}"))
    }
}
