//! Asset loaders, which read files of other formats than TOML at bake time.
//!
//! An [`AssetLoader`] turns a file into objects, which may show meshes and materials, and into
//! blobs. A scene can then be such a file, place it with `model`, use it as a prefab, draw one of its
//! meshes with `MeshRenderer`, or take a blob from it through a [`BlobAsset`] field.
//!
//! ```
//! use dotwork_bake::loader::{AssetLoader, LoadContext};
//! use dotwork_bake::{Baking, SceneSource};
//!
//! /// Each line of a `.names` file is an object.
//! struct Names;
//!
//! impl AssetLoader for Names {
//!     fn extensions(&self) -> &[&'static str] {
//!         &["names"]
//!     }
//!
//!     fn load(&self, bytes: Vec<u8>, context: &mut LoadContext<'_>) -> Option<()> {
//!         let text = context.text(bytes)?;
//!         for line in text.lines() {
//!             context.add_object(line, None, text.place_of(line))?;
//!         }
//!         Some(())
//!     }
//! }
//!
//! let scene = Baking::new().loader(Names).read(&SceneSource::text("cast.names", "Ann\nBob"))?;
//! assert_eq!(scene.path(1), "Bob");
//! # Ok::<(), dotwork_bake::BakeError>(())
//! ```

mod blob_asset;
mod context;
pub(crate) mod set;

pub use blob_asset::BlobAsset;
pub(crate) use context::import;
pub use context::{LoadContext, LoadedObject, SourceText};
use dotwork_graphics::ImageFormat;
#[doc(hidden)]
pub use {inventory, set::DefaultLoader};

pub use crate::authoring::files::decode as decode_text;
#[doc(inline)]
pub use crate::default_loader;

/// Reads the files that have certain extensions. Add it with
/// [`Baking::loader`](crate::Baking::loader).
///
/// A loader must keep no state, and must open other files only through its [`LoadContext`]. That
/// is how live baking knows which files to watch, and `--bake` which files not to overwrite.
pub trait AssetLoader: Send + Sync + 'static {
    /// The extensions of its files, without the dot. Upper and lower case are the same.
    fn extensions(&self) -> &[&'static str];

    /// Raise it when [`load`](Self::load) gives something else, to mark what was baked earlier as
    /// stale.
    fn version(&self) -> u32 {
        0
    }

    /// Whether these bytes are of its format, for a scene whose extension no loader has.
    fn recognizes(&self, bytes: &[u8]) -> bool {
        _ = bytes;
        false
    }

    /// Reads one file, once however often a scene uses it. To give up, report an error to `context`
    /// and return `None`.
    fn load(&self, bytes: Vec<u8>, context: &mut LoadContext<'_>) -> Option<()>;
}

/// Gives an [`AssetLoader`] to every [`Registry`](crate::Registry) and [`Baking`](crate::Baking) of
/// a program that links this crate, as glTF's loader is given.
#[macro_export]
#[doc(hidden)]
macro_rules! default_loader {
    ($loader:expr) => {
        $crate::loader::inventory::submit! {
            $crate::loader::DefaultLoader {
                name: ::core::concat!(::core::module_path!(), "::", ::core::stringify!($loader)),
                make: || ::std::sync::Arc::new($loader),
            }
        }
    };
}

/// The format of an image, by its first bytes, unless it is neither PNG nor JPEG.
pub fn image_format(bytes: &[u8]) -> Option<ImageFormat> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some(ImageFormat::Png),
        [0xff, 0xd8, 0xff, ..] => Some(ImageFormat::Jpeg),
        _ => None,
    }
}
