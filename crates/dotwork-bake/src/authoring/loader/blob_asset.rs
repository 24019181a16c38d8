//! A field that names a file from which a loader makes a blob.

use std::any::{Any, type_name};
use std::fmt;

use dotwork_assets::{Blob, BlobContent};

use crate::authoring::field::references::{AssetPath, find_file};
use crate::authoring::field::{Field, Input, Reader, Shape, Value};
use crate::authoring::messages::quote;

/// A field that is written as the path of a file, and holds the `Blob<T>` that the file's
/// [`AssetLoader`](super::AssetLoader) added. Bakers run again when the blob changes.
pub struct BlobAsset<T: BlobContent> {
    file: AssetPath,
    blob: Blob<T>,
}

impl<T: BlobContent> BlobAsset<T> {
    /// The file.
    pub fn file(&self) -> &AssetPath {
        &self.file
    }

    /// The blob, which is shared by every field that names the file.
    pub fn blob(&self) -> &Blob<T> {
        &self.blob
    }
}

impl<T: BlobContent> Field for BlobAsset<T> {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        let mut found = None;
        let file = find_blob(input, reader, type_name::<T>(), &mut |blob| {
            found = blob.downcast_ref::<Blob<T>>().cloned();
            found.is_some()
        })?;
        Some(Self { file, blob: found? })
    }

    fn schema() -> Shape {
        AssetPath::schema()
    }

    fn to_value(&self) -> Value {
        self.file.value_with(self.blob.content_hash().to_string())
    }
}

/// Loads the file that `input` names, and offers its blobs to `take` until that accepts one.
fn find_blob(
    input: &Input,
    reader: &mut Reader<'_>,
    wanted: &str,
    take: &mut dyn FnMut(&dyn Any) -> bool,
) -> Option<AssetPath> {
    let file = find_file(input, reader)?;
    let (subject, name) = (reader.subject(), quote(file.asset.name()));
    if reader.loader.registry.loaders.for_path(&file.shown).is_none() {
        let message = format!("{subject} names {name}, but no loader reads files of its kind");
        let help = "add an `AssetLoader` for its extension with `asset_loader`".to_owned();
        return reader.fail(input.place, message, Some(help));
    }
    if reader.loader.load(&file, input.place)?.blobs.iter().any(|blob| take(&**blob)) {
        return Some(file.asset);
    }
    let message = format!("{subject} needs a blob of `{wanted}`, but {name} holds none");
    reader.fail(input.place, message, None)
}

impl<T: BlobContent> Clone for BlobAsset<T> {
    fn clone(&self) -> Self {
        Self { file: self.file.clone(), blob: self.blob.clone() }
    }
}

impl<T: BlobContent> fmt::Debug for BlobAsset<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BlobAsset({:?})", self.file.name())
    }
}
