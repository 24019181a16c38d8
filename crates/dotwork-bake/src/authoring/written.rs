//! What a scene's files say about its objects, and where, for a tool that changes their text.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use toml::de::DeTable;

use crate::authoring::field::Input;
use crate::authoring::problem::{Content, Place};
use crate::authoring::read::object_around;
use crate::authoring::scene::AuthoringScene;
use crate::authoring::source::SceneSource;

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
        self.file_at(place)?;
        let Content::Text { text, .. } = &self.sources[place.source as usize].content else {
            return None;
        };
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

    /// The part of a scene file's text around an offset that is valid TOML by itself. It runs from
    /// one `[[object]]` line to the next.
    pub fn text_of_object(text: &str, offset: usize) -> Range<usize> {
        object_around(text, offset)
    }
}
