//! Authored values as plain data, whatever their Rust type.

use crate::authoring::field::references::AssetPath;
use crate::authoring::fingerprint::Digest;
use crate::authoring::object::ObjectId;

/// An authored value after reading: defaults are filled in and references are resolved.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An optional field that was left out.
    Nothing,
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Integer(i128),
    /// A 32-bit float.
    F32(f32),
    /// A 64-bit float.
    F64(f64),
    /// A string, or a variant with no data.
    Text(String),
    /// A list, array, vector, colour or quaternion.
    List(Vec<Value>),
    /// A struct's fields in declaration order, or one variant's name with its data.
    Table(Vec<(&'static str, Value)>),
    /// Values under names of the author's choosing, sorted by name.
    Map(Vec<(String, Value)>),
    /// A reference to an object.
    Object(ObjectId),
    /// A reference to a prefab or an asset.
    File(AssetPath),
}

impl Value {
    pub(crate) fn digest<'d>(&self, digest: &'d mut Digest) -> &'d mut Digest {
        match self {
            Self::Nothing => digest.bytes(&[0]),
            Self::Bool(value) => digest.bytes(&[1, u8::from(*value)]),
            Self::Integer(value) => digest.bytes(&[2]).bytes(&value.to_le_bytes()),
            Self::F32(value) => digest.bytes(&[3]).bytes(&value.to_le_bytes()),
            Self::F64(value) => digest.bytes(&[4]).bytes(&value.to_le_bytes()),
            Self::Text(text) => digest.bytes(&[5]).text(text),
            Self::List(items) => {
                let start = digest.bytes(&[6]).count(items.len());
                items.iter().fold(start, |digest, item| item.digest(digest))
            }
            Self::Table(fields) => {
                let start = digest.bytes(&[7]).count(fields.len());
                fields.iter().fold(start, |digest, (name, value)| value.digest(digest.text(name)))
            }
            Self::Map(entries) => {
                let start = digest.bytes(&[10]).count(entries.len());
                entries.iter().fold(start, |digest, (name, value)| value.digest(digest.text(name)))
            }
            Self::Object(id) => digest.bytes(&[8]).part(Some(id.0)),
            Self::File(file) => digest.bytes(&[9]).text(file.name()),
        }
    }
}
