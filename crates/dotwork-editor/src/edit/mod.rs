//! Looking at a live scene's source values, editing them, and saving the edits.
//!
//! An edit changes the text of a scene file in memory. The scene is then read and baked as after
//! any save, so an edit is checked by the same rules as the file.
//!
//! ```
//! use dotwork_editor::edit::{Edit, EditableScene, FieldPath};
//! use dotwork_bake::{Baking, SceneSource, field::Value};
//! use dotwork_graphics::Light;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("level.toml");
//! std::fs::write(&path, "[[object]]\nname = 'Sun'\nLight = { intensity = 1 } # Dawn")?;
//! let mut world = dotwork_ecs::World::new();
//! let mut scene = EditableScene::load(&Baking::new(), &SceneSource::file(&path), &mut world)?;
//!
//! let live = scene.open()?;
//! let sun = live.object_of(world.find_singleton::<Light>()?.unwrap()).unwrap();
//! let intensity = FieldPath::new("Light").key("intensity");
//! live.edit(&mut world, sun, Edit::Set(intensity, Value::F32(5.0)))?;
//! assert_eq!(world.singleton::<Light>()?.intensity, 5.0);
//!
//! live.save()?;
//! assert!(std::fs::read_to_string(&path)?.ends_with("Light = { intensity = 5 } # Dawn"));
//! # Ok::<(), dotwork_ecs::Failure>(())
//! ```

mod apply;
mod document;
mod editable;
mod error;
mod markers;
mod site;
mod spacing;
mod text_file;
mod values;
mod view;

pub(crate) use apply::edited_file;
#[doc(no_inline)]
pub use dotwork_describe::FieldPath;
use dotwork_describe::Value;
pub use editable::EditableScene;
pub use error::EditError;
pub use values::SourceValue;
pub use view::{SourceComponent, SourceObject, Storage};

/// One change to an object. See [`LiveBake::edit`](crate::LiveBake::edit).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Sets a field, a part of the transform or a flag. A string may stand for a colour, an object
    /// or a file, as it does in a scene file.
    Set(FieldPath, Value),
    /// The same, with the value spelled in TOML. It can also give a whole new component.
    Write(FieldPath, String),
    /// Adds a component, a list's next item, a map's entry or an optional field, with a starting
    /// value.
    Add(FieldPath),
    /// Picks the enum variant of this name, with starting values.
    Choose(FieldPath, String),
    /// Removes a component or an item, or takes a field back to its default or its prefab's value.
    Remove(FieldPath),
}

impl Edit {
    /// What it changes.
    pub fn path(&self) -> &FieldPath {
        let (Self::Set(path, _)
        | Self::Write(path, _)
        | Self::Add(path)
        | Self::Choose(path, _)
        | Self::Remove(path)) = self;
        path
    }
}
