//! What a scene's files say about its objects, and where, for a tool that changes their text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::de::DeTable;

use crate::authoring::field::Input;
use crate::authoring::files::Files;
use crate::authoring::problem::{Content, Place};
use crate::authoring::read::object_around;
use crate::authoring::scene::AuthoringScene;
use crate::authoring::source::SceneSource;

/// The lines of a scene file around one object. They are valid TOML by themselves.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ObjectText<'a> {
    /// The text from one `[[object]]` line to the next, with `\n` for each line ending.
    pub text: &'a str,
    /// How many lines of the file come before it.
    pub first_line: usize,
    /// The object's position among those in the text, which can hold several inline tables.
    pub index: usize,
}

impl AuthoringScene {
    /// Its source, with each scene and prefab file as it was when it was read.
    pub fn source_as_read(&self) -> SceneSource {
        self.source.with_contents(self.texts.values().cloned())
    }

    /// The real path and the bytes of the scene or prefab file that a place is in. There is none for
    /// a place in a model.
    pub fn file_at(&self, place: Place) -> Option<(&Path, &Arc<[u8]>)> {
        self.texts.get(&place.source).map(|(path, bytes)| (path.as_path(), bytes))
    }

    /// The places of the keys of an object's overrides, innermost first.
    pub fn overrides_of(&self, index: usize) -> impl Iterator<Item = Place> {
        let from = &self.overrides[self.overrides.partition_point(|entry| entry.0 < index)..];
        from.iter().take_while(move |entry| entry.0 == index).map(|entry| entry.1)
    }

    /// The table of the object that starts at a place of a scene file, or of the override whose key
    /// does. That key comes with it, and is empty for an object.
    pub fn table_at(&self, place: Place) -> Option<(String, Input)> {
        let text = self.text_at(place)?;
        let range = object_around(text, place.offset as usize);
        let table = DeTable::parse(&text[range.clone()]).ok()?;
        let to_place = |offset| Place::at(place.source, range.start + offset);
        let input = |value| Input::from_toml(value, &to_place, 0);
        table.get_ref().get("object")?.get_ref().as_array()?.iter().find_map(|object| {
            if to_place(object.span().start) == place {
                return Some((String::new(), input(object)));
            }
            let mut overrides = object.get_ref().get("overrides")?.get_ref().as_table()?.iter();
            let (key, value) = overrides.find(|(key, _)| to_place(key.span().start) == place)?;
            Some((key.get_ref().to_string(), input(value)))
        })
    }

    /// The text of the object that starts at a place of a scene file.
    pub fn object_text(&self, place: Place) -> Option<ObjectText<'_>> {
        let file = self.text_at(place)?;
        let range = object_around(file, place.offset());
        let (before, text) = (&file[..range.start], &file[range]);
        let table = DeTable::parse(text).ok()?;
        let mut objects = table.get_ref().get("object")?.get_ref().as_array()?.iter();
        let index = objects.position(|it| before.len() + it.span().start == place.offset())?;
        Some(ObjectText { text, first_line: before.lines().count(), index })
    }

    /// The real path of the file that has this [name](crate::AssetPath::name).
    pub fn path_of_file(&self, name: &str) -> PathBuf {
        Files::new(&self.source).name(&self.source.root().join(name)).asset.path().to_owned()
    }

    fn text_at(&self, place: Place) -> Option<&str> {
        self.file_at(place)?;
        match &self.sources[place.source as usize].content {
            Content::Text { text, .. } => Some(text),
            _ => None,
        }
    }
}
