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

mod blank;
mod editable;
mod error;
mod layout;
mod literal;
mod path;
mod plan;
pub(crate) mod site;
mod splice;
mod text_file;
mod values;
pub(crate) mod view;

pub use editable::EditableScene;
pub use error::EditError;
pub use path::FieldPath;
pub(crate) use plan::edited_file;
pub use values::{SourceValue, ValueKind};
pub use view::{SourceComponent, SourceObject, Storage};

use dotwork_bake::field::Value;

/// One change to an object. See [`LiveBake::edit`](crate::LiveBake::edit).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Sets a field, a part of the transform or a flag. Text may stand for a colour, an object or
    /// a file, as it does in a scene file.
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
