//! Fields whose text names something else: an object, a prefab or an asset.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use dotwork_describe::{self as describe, Describe, Hint, Record, RecordValue, Style};

use super::{Field, Input, Reader, Shape, Value};
use crate::authoring::files::FoundFile;
use crate::authoring::fingerprint::Fingerprint;
use crate::authoring::object::ObjectId;

static OBJECT: LazyLock<Record> = LazyLock::new(|| {
    let id = describe::Field::new("0", u128::shape());
    Record::new("ObjectRef", Style::Tuple, vec![id]).with_hint(Hint::Object)
});

static FILE: LazyLock<Record> = LazyLock::new(|| {
    let fields = ["name", "contents"].map(|name| describe::Field::new(name, Shape::String));
    Record::new("File", Style::Named, fields.into()).with_hint(Hint::File)
});

impl ObjectId {
    /// The value of an [`ObjectRef`] to this object.
    pub fn to_value(self) -> Value {
        let id = Value::U128(u128::from_le_bytes(self.0.to_bytes()));
        Value::Struct(RecordValue::new(&OBJECT, vec![id]))
    }

    /// The object that the value of an [`ObjectRef`] means. Other values mean none.
    pub fn from_value(value: &Value) -> Option<Self> {
        let &Value::U128(id) = value.field("0")? else { return None };
        Some(Self(Fingerprint::from_bytes(id.to_le_bytes())))
    }
}

/// Another object, written as its name or path.
///
/// The name is looked up in the file that holds it, so each copy of a prefab refers to its own
/// objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectRef(pub(crate) ObjectId);

impl ObjectRef {
    /// The object, which is in the same [`AuthoringScene`](crate::AuthoringScene).
    pub fn id(self) -> ObjectId {
        self.0
    }
}

impl Field for ObjectRef {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        let Some(path) = input.as_text() else {
            return reader.expected(input, "the name of an object");
        };
        reader.used_scope = true;
        let scopes = reader.scopes;
        let scope = scopes.iter().find(|scope| scope.document.source == input.place.source)?;
        match scope.document.find(path) {
            Ok(index) => Some(Self(reader.ids[scope.start + index])),
            Err(failure) => {
                let subject = reader.subject();
                failure.report(&subject, path, input.place, reader.loader);
                None
            }
        }
    }

    fn schema() -> Shape {
        Shape::Struct(OBJECT.clone())
    }

    fn to_value(&self) -> Value {
        self.0.to_value()
    }
}

/// A file that existed when the scene was read, written relative to the file that names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AssetPath {
    path: Arc<Path>,
    name: Arc<str>,
}

impl AssetPath {
    pub(crate) fn new(path: &Path, name: &str) -> Self {
        Self { path: path.into(), name: name.into() }
    }

    /// The absolute path, unless the scene is in memory. A baker opens the file with
    /// [`Baker::read`](crate::Baker::read), so that it runs again when the file changes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path from the scene's folder, with `/` between its parts. It is the same on any machine.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The value of a field that names this file. `contents` stands for what the field has read
    /// from the file, so that the field's fingerprint changes with it.
    pub(crate) fn value_with(&self, contents: String) -> Value {
        let fields = vec![Value::String(self.name().to_owned()), Value::String(contents)];
        Value::Struct(RecordValue::new(&FILE, fields))
    }
}

impl Field for AssetPath {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        Some(find_file(input, reader)?.asset)
    }

    fn schema() -> Shape {
        Shape::Struct(FILE.clone())
    }

    fn to_value(&self) -> Value {
        self.value_with(String::new())
    }
}

/// A prefab or model that is read with the scene, once, and baked into it.
///
/// [`AuthoringScene::prefab_root`](crate::AuthoringScene::prefab_root) finds its objects.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EmbeddedPrefab(AssetPath);

impl EmbeddedPrefab {
    /// The prefab's file.
    pub fn file(&self) -> &AssetPath {
        &self.0
    }
}

impl Field for EmbeddedPrefab {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        let file = find_prefab(input, reader)?;
        reader.loader.embed(&file, input.place);
        Some(Self(file.asset))
    }

    fn schema() -> Shape {
        AssetPath::schema()
    }

    fn to_value(&self) -> Value {
        self.0.to_value()
    }
}

/// A prefab or model that stays outside the scene, to be loaded on request.
///
/// [`AuthoringScene::read_prefab`](crate::AuthoringScene::read_prefab) reads it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StreamedPrefab(AssetPath);

impl StreamedPrefab {
    /// The prefab's file.
    pub fn file(&self) -> &AssetPath {
        &self.0
    }
}

impl Field for StreamedPrefab {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        Some(Self(find_prefab(input, reader)?.asset))
    }

    fn schema() -> Shape {
        AssetPath::schema()
    }

    fn to_value(&self) -> Value {
        self.0.to_value()
    }
}

pub(crate) fn find_file(input: &Input, reader: &mut Reader<'_>) -> Option<FoundFile> {
    match input.as_text() {
        Some(written) if !written.is_empty() => reader.loader.find(written, input.place),
        _ => reader.expected(input, "the path of a file"),
    }
}

pub(crate) fn find_prefab(input: &Input, reader: &mut Reader<'_>) -> Option<FoundFile> {
    let file = find_file(input, reader)?;
    let loaders = &reader.loader.registry.loaders;
    match loaders.is_source(&file.shown) {
        true => Some(file),
        false => reader.expected(input, loaders.describe(&["toml"])),
    }
}
