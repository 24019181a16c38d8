//! Where an object's values are written, and where an edit to them goes.

use std::path::Path;
use std::sync::Arc;

use toml::de::DeTable;

use super::path::Step;
use crate::field::Input;
use crate::field::input::Kind;
use crate::problem::Content;
use crate::read::object_around;
use crate::wording::quote;
use crate::{AuthoringScene, Place};

/// The table that takes an object's edits: its own, or an override on the object that places it.
pub(crate) struct Site {
    /// The object whose text is changed.
    pub(super) holder: usize,
    /// The keys from the holder's table to this one, which may not exist yet.
    pub(super) keys: Vec<Step>,
    /// What the table says now.
    pub(super) written: Option<Input>,
}

impl Site {
    /// Fails with a sentence that says why the object cannot be edited.
    pub(super) fn of(scene: &AuthoringScene, index: usize) -> Result<Self, String> {
        let holder = outermost(scene, index);
        let place = scene.objects[holder].place;
        if !scene.texts.contains_key(&place.source) {
            let model = quote(&scene.location(place).file.to_string_lossy());
            return Err(format!(
                "It comes from the model {model}, which is not written to. \
                 To override its values, place the model in a .toml file."
            ));
        }
        if holder == index {
            return Ok(Self {
                holder,
                keys: Vec::new(),
                written: table_at(scene, place).map(|t| t.1),
            });
        }
        let last = overrides(scene, index).last().filter(|at| at.source == place.source);
        let (key, written) = match last.and_then(|at| table_at(scene, at)) {
            Some((key, written)) => (key, Some(written)),
            None => (
                name_within(scene, index, Some(holder)).ok_or_else(|| {
                    let name = quote(&scene.objects[index].name);
                    format!(
                        "No override can name it, because the path to {name} fits several objects."
                    )
                })?,
                None,
            ),
        };
        Ok(Self { holder, keys: vec![Step::Key("overrides".into()), Step::Key(key)], written })
    }

    pub(super) fn place(&self, scene: &AuthoringScene) -> Place {
        scene.objects[self.holder].place
    }

    /// The real path and the bytes of its file.
    pub(super) fn file<'s>(&self, scene: &'s AuthoringScene) -> (&'s Path, &'s Arc<[u8]>) {
        let (path, bytes) = &scene.texts[&self.place(scene).source];
        (path, bytes)
    }
}

/// All that is written for an object in TOML, with its overrides applied.
pub(super) fn merged(scene: &AuthoringScene, index: usize) -> Input {
    let place = scene.objects[index].place;
    let mut merged = Input { place, kind: Kind::Table(Vec::new()) };
    let layers = [place].into_iter().chain(overrides(scene, index));
    layers.filter_map(|place| table_at(scene, place)).for_each(|(_, layer)| merged.merge(&layer));
    merged
}

/// A name or path that means an object in the file that `placer` places, or else in the outermost.
pub(super) fn name_within(
    scene: &AuthoringScene,
    index: usize,
    placer: Option<usize>,
) -> Option<String> {
    let object = &scene.objects[index];
    let candidates = placer.map_or(0..scene.objects.len(), |placer| scene.descendants(placer));
    let is_visible = |&other: &usize| match placer {
        Some(placer) => outermost(scene, other) == placer,
        None => scene.objects[other].prefab_root == object.prefab_root,
    };
    let visible = || candidates.clone().filter(is_visible).map(|other| &scene.objects[other]);
    if visible().filter(|other| other.name == object.name).count() == 1 {
        return Some(object.name.to_string());
    }
    let upwards = std::iter::successors(Some(index), |&at| scene.objects[at].parent);
    let mut path = String::new();
    for step in upwards.take_while(|&at| Some(at) != placer).map(|at| &scene.objects[at]) {
        let alike =
            visible().filter(|other| other.parent == step.parent && other.name == step.name);
        (alike.count() == 1 && !step.name.contains('/')).then_some(())?;
        path.insert_str(0, &format!("/{}", step.name));
    }
    Some(path)
}

/// The object of the scene's or an embedded prefab's own file that this one is, or came with.
fn outermost(scene: &AuthoringScene, index: usize) -> usize {
    let placers = std::iter::successors(Some(index), |&at| scene.objects[at].placed_by);
    placers.last().unwrap_or(index)
}

/// The keys of the overrides of an object, innermost first.
fn overrides(scene: &AuthoringScene, index: usize) -> impl Iterator<Item = Place> {
    let from = &scene.overrides[scene.overrides.partition_point(|entry| entry.0 < index)..];
    from.iter().take_while(move |entry| entry.0 == index).map(|entry| entry.1)
}

/// The object that starts at a place, or the override whose key does, with that key.
fn table_at(scene: &AuthoringScene, place: Place) -> Option<(String, Input)> {
    let Content::Text { text, .. } = &scene.sources[place.source as usize].content else {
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
