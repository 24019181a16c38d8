//! glTF and GLB models: nodes become drafts, and what they show becomes a [`ModelNode`].
//!
//! The gltf crate panics on some files that pass its validation, so each module here checks what
//! it is about to ask for.

#![cfg_attr(not(feature = "gltf"), expect(unused, reason = "helpers of the reader"))]

#[cfg(feature = "gltf")]
mod accessor;
#[cfg(feature = "gltf")]
mod container;
pub(crate) mod exposure;
#[cfg(feature = "gltf")]
mod extras;
#[cfg(feature = "gltf")]
mod geometry;
#[cfg(feature = "gltf")]
mod json;
#[cfg(feature = "gltf")]
mod materials;
#[cfg(feature = "gltf")]
mod node;
#[cfg(feature = "gltf")]
mod resources;

use std::sync::Arc;

use dotwork_scene::graphics::{Camera, Light, LightKind, Material, Mesh};
use dotwork_scene::{Blob, BlobContent};

use crate::field::{Field, Input, Reader, Value};
use crate::problem::Content;
use crate::read::Loader;
use crate::read::document::Document;
use crate::schema::Schema;
use crate::wording::{printable, quote};
use crate::{Authoring, Fingerprint, Place};

/// The mesh, camera and light of a model's node. Only a model can give an object this component.
#[derive(Clone, Debug)]
pub struct ModelNode {
    /// Its mesh, which is shared by every node and every placement that shows it.
    pub mesh: Option<Arc<ModelMesh>>,
    /// Its camera.
    pub camera: Option<Camera>,
    /// Its light.
    pub light: Option<Light>,
    /// If it has a lamp, the most lux that the model's lamps cast on the model. Otherwise 0.
    pub(crate) peak_lux: f32,
    /// Covers all of those, with the mesh's materials and images.
    content: Fingerprint,
}

impl ModelNode {
    /// Whether it has a point or spot light.
    pub(crate) fn has_lamp(&self) -> bool {
        self.light.is_some_and(|light| light.kind != LightKind::Sun)
    }
}

/// A mesh of a model, with its materials.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelMesh {
    /// The triangles, in a part for each material.
    pub geometry: Blob<Mesh>,
    /// The material of each part.
    pub materials: Vec<Material>,
}

impl Authoring for ModelNode {
    const NAME: &'static str = "ModelNode";
}

impl Field for ModelNode {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        reader.expected(input, "left out, because only a model can supply it")
    }

    fn schema() -> Schema {
        Schema::Text
    }

    fn to_value(&self) -> Value {
        Value::Text(format!("{:?}", self.content))
    }
}

/// Something decoded from a model, with the fingerprint of all that it came from.
type Decoded<T> = (T, Fingerprint);

/// The state of reading one model.
#[cfg(feature = "gltf")]
struct Model<'a> {
    loader: &'a mut Loader,
    /// The file as a whole.
    place: Place,
    gltf: &'a gltf::Document,
    buffers: &'a [std::rc::Rc<Vec<u8>>],
    /// How many more bytes may be decoded. Accessors can overlap, so a small file could ask for
    /// any amount.
    budget: u64,
}

#[cfg(feature = "gltf")]
impl Model<'_> {
    fn error<T>(&mut self, message: String) -> Option<T> {
        self.loader.errors.add(self.place, message, None);
        None
    }

    fn warn(&mut self, message: String) {
        self.loader.warnings.add(self.place, message, None);
    }

    fn blob<T: BlobContent>(&mut self, value: &T, label: &str) -> Option<Decoded<Blob<T>>> {
        match Blob::new(value) {
            Ok(blob) => Some((blob.clone(), Fingerprint::of(blob.as_bytes()))),
            Err(error) => self.error(format!("cannot store {label}: {error}")),
        }
    }

    fn spend(&mut self, bytes: u64) -> Option<()> {
        match self.budget.checked_sub(bytes) {
            Some(left) => self.budget = left,
            None => self.error(TOO_MUCH_DATA.into())?,
        }
        Some(())
    }
}

/// Such as "mesh `Door`", or "mesh 3" where it has no name.
fn label(kind: &str, name: Option<&str>, index: usize) -> String {
    name.map_or_else(|| format!("{kind} {index}"), |name| format!("{kind} {}", quote(name)))
}

#[cfg(feature = "gltf")]
const TOO_MUCH_DATA: &str = "the model describes far more data than its files hold";

/// How many bytes may be decoded from files of this size.
#[cfg(feature = "gltf")]
fn allowance(stored: u64) -> u64 {
    const SLACK_BYTES: u64 = 64 << 20;
    const MOST_GROWTH: u64 = 64;
    SLACK_BYTES + MOST_GROWTH * stored
}

#[cfg(feature = "gltf")]
pub(crate) fn read(loader: &mut Loader, source: u32, bytes: Vec<u8>) -> Option<Document> {
    let place = Place::whole(source);
    let file_bytes = bytes.len();
    loader.sources[source as usize].content = Content::Model { node_names: Vec::new() };
    let (gltf, blob) = container::open(bytes, place, loader)?;
    let (buffers, other_bytes) = resources::load_buffers(&gltf, blob, place, loader)?;
    let budget = allowance(file_bytes as u64 + other_bytes);
    let drafts = Model { loader, place, gltf: &gltf, buffers: &buffers, budget }.nodes()?;
    Some(Document::link(source, drafts, false, loader))
}

fn invalid(cause: impl std::fmt::Display) -> String {
    format!("invalid glTF: {}", printable(&cause.to_string()))
}

#[cfg(not(feature = "gltf"))]
pub(crate) fn read(loader: &mut Loader, source: u32, _: Vec<u8>) -> Option<Document> {
    loader.sources[source as usize].content = Content::Model { node_names: Vec::new() };
    let message = "this program was built without the reader of glTF models".to_owned();
    loader.errors.add(Place::whole(source), message, "turn on dotwork's feature `gltf`".to_owned());
    None
}
