//! The context through which an asset loader reads other files, reports errors and adds objects.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use dotwork_assets::{Blob, BlobContent};
use dotwork_math::{Quat, Vec3};

use super::AssetLoader;
use crate::authoring::field::references::AssetPath;
use crate::authoring::field::{Entry, Input, Kind, Reader};
use crate::authoring::limits;
use crate::authoring::model::ModelNode;
use crate::authoring::object::AuthoringComponent;
use crate::authoring::problem::{Content, Place};
use crate::authoring::read::Loader;
use crate::authoring::read::document::Document;
use crate::authoring::read::draft::{self, Draft, Parent, Written};
use crate::authoring::registry::{AuthoringTypeId, Registry};

/// The state of loading one file.
///
/// Each method that returns `None` has reported an error. After any error the scene is refused, but
/// a loader may go on to find more of them.
pub struct LoadContext<'a> {
    loader: &'a mut Loader,
    source: u32,
    objects: Vec<Draft>,
    blobs: Vec<Box<dyn Any>>,
}

/// An object that [`LoadContext::add_object`] made. It means nothing in another file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoadedObject(usize);

/// The text of a file. Errors at its places have a line and a column.
#[derive(Clone, Debug)]
pub struct SourceText {
    source: u32,
    text: Arc<String>,
}

impl SourceText {
    /// Where a slice of this text starts. For any other string it is the file as a whole.
    pub fn place_of(&self, slice: &str) -> Place {
        let offset = slice.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        match offset <= self.text.len() {
            true => Place::at(self.source, offset),
            false => Place::whole(self.source),
        }
    }
}

impl Deref for SourceText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

/// Runs a loader on the bytes of the file `source`.
pub(crate) fn import(
    asset_loader: &dyn AssetLoader,
    bytes: Vec<u8>,
    source: u32,
    loader: &mut Loader,
) -> Option<Document> {
    loader.sources[source as usize].content = Content::Model { node_names: Vec::new() };
    let mut context = LoadContext { loader, source, objects: Vec::new(), blobs: Vec::new() };
    if asset_loader.load(bytes, &mut context).is_none() {
        if context.loader.errors.is_empty() {
            context.error::<()>(context.place(), "its loader gave up without saying why", None);
        }
        return None;
    }
    if context.objects.is_empty() && context.blobs.is_empty() {
        context.warn(context.place(), "the file has no objects", None);
    }
    let LoadContext { objects, blobs, .. } = context;
    let mut document = Document::link(source, objects, false, loader);
    document.blobs = blobs;
    Some(document)
}

impl LoadContext<'_> {
    /// The file as a whole.
    pub fn place(&self) -> Place {
        Place::whole(self.source)
    }

    /// Decodes the file's own bytes as text, as [`decode_text`](super::decode_text) does.
    pub fn text(&mut self, bytes: Vec<u8>) -> Option<SourceText> {
        self.decode(self.source, bytes)
    }

    /// Gives a place for each node of a file that is not read as text. Errors show the node's name.
    pub fn node_places(&mut self, names: Vec<Arc<str>>) -> Vec<Place> {
        let places = (0..names.len()).map(|index| Place::at(self.source, index)).collect();
        self.loader.sources[self.source as usize].content = Content::Model { node_names: names };
        places
    }

    /// Finds the file that is named at `place`. The path is relative to the file of that place.
    pub fn find(&mut self, path: &str, place: Place) -> Option<AssetPath> {
        Some(self.loader.find(path, place)?.asset)
    }

    /// Reads a file that is named at `place`. The scene then depends on it.
    pub fn read(&mut self, file: &AssetPath, place: Place) -> Option<Vec<u8>> {
        self.loader.read(file, place)
    }

    /// Finds, reads and decodes a further text file that is named at `place`.
    pub fn read_text(&mut self, path: &str, place: Place) -> Option<SourceText> {
        let file = self.loader.find(path, place)?;
        let bytes = self.loader.read(&file.asset, place)?;
        let source = self.loader.source_for(&file.shown);
        self.decode(source, bytes)
    }

    /// Reports an error, with what to do about it, and returns `None`.
    pub fn error<T>(
        &mut self,
        place: Place,
        message: impl Into<String>,
        help: Option<String>,
    ) -> Option<T> {
        self.loader.errors.add(place, message.into(), help);
        None
    }

    /// Reports something that is left out, or that is allowed but suspect.
    pub fn warn(&mut self, place: Place, message: impl Into<String>, help: Option<String>) {
        self.loader.warnings.add(place, message.into(), help);
    }

    /// The authoring types that [`set`](Self::set) can give to an object.
    pub fn registry(&self) -> &Registry {
        &self.loader.registry
    }

    /// Adds an object, at its parent's origin. Its name is its identity from one load to the next,
    /// and is how a scene file overrides it or refers to it.
    pub fn add_object(
        &mut self,
        name: impl Into<Arc<str>>,
        parent: Option<LoadedObject>,
        place: Place,
    ) -> Option<LoadedObject> {
        if self.objects.len() >= limits::OBJECTS {
            self.loader.over_limit(place, "too many objects", limits::OBJECTS);
            return None;
        }
        let mut draft = Draft::new(name.into(), place);
        draft.parent = parent.map_or(Parent::None, |parent| Parent::Index(parent.0));
        self.objects.push(draft);
        Some(LoadedObject(self.objects.len() - 1))
    }

    /// Places an object relative to its parent. A number that is not finite is an error.
    pub fn set_transform(
        &mut self,
        object: LoadedObject,
        position: Vec3,
        rotation: Quat,
        scale: Vec3,
    ) {
        let Draft { settings, place, .. } = &mut self.objects[object.0];
        let is_rotation_finite = rotation.to_array().iter().all(|part| part.is_finite());
        if !(position.is_finite() && is_rotation_finite && scale.is_finite()) {
            let message = "the transform has a number that is not finite";
            return self.loader.errors.add(*place, message.to_owned(), None);
        }
        (settings.position, settings.rotation) = (Some(position), Some(rotation));
        settings.scale = Some(scale);
    }

    /// Gives an object a mesh, a camera or a light, in place of any that it had.
    pub fn set_node(&mut self, object: LoadedObject, node: ModelNode) {
        let Draft { settings, place, .. } = &mut self.objects[object.0];
        let (ty, place) = (AuthoringTypeId::MODEL_NODE, *place);
        let shared = Some(AuthoringComponent::new(ty, Arc::new(node), true, place)).into();
        // No file can override this type, so its input is never read.
        let input = Input { place, kind: Kind::Table(Vec::new()) };
        settings.components.retain(|written| written.ty != ty);
        settings.components.push(Written { ty, place, input, shared });
    }

    /// Does what `key = value` does on an object of a scene file, with the same checks. The key is
    /// the name of an authoring type, or a setting such as `static` or `section`.
    pub fn set(&mut self, object: LoadedObject, key: &str, value: Input) {
        let entry = Entry { key: key.into(), place: value.place, value };
        let reader = &mut Reader::new(self.loader, &[], &[]);
        if let Err(unknown) = self.objects[object.0].settings.read(entry, reader) {
            draft::unknown_key(&unknown, draft::OVERRIDE_KEYS, self.loader);
        }
    }

    /// Offers a blob to [`BlobAsset`](super::BlobAsset) fields that name this file. A field takes
    /// the first blob of its type.
    pub fn add_blob<T: BlobContent>(&mut self, blob: Blob<T>) {
        self.blobs.push(Box::new(blob));
    }

    fn decode(&mut self, source: u32, bytes: Vec<u8>) -> Option<SourceText> {
        let text = self.loader.decode(source, bytes)?;
        Some(SourceText { source, text: self.loader.keep_text(source, text) })
    }
}

impl fmt::Debug for LoadContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LoadContext({:?})", self.loader.sources[self.source as usize].path)
    }
}
