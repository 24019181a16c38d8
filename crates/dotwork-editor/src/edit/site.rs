//! Which table of which file takes an object's edits, and how that file names other objects.

use std::path::Path;
use std::sync::Arc;

use dotwork_bake::field::{Input, Kind};
use dotwork_bake::messages::quote;
use dotwork_bake::{AuthoringScene, Place};
use dotwork_describe::PathStep;

/// The table that takes an object's edits: its own, or an override on the object that places it.
pub(crate) struct Site {
    /// The object whose text is changed.
    pub(super) holder: usize,
    /// The keys from the holder's table to this one, which may not exist yet.
    pub(super) keys: Vec<PathStep>,
    /// What the table says now.
    pub(super) written: Option<Input>,
}

impl Site {
    /// Fails with a sentence that says why the object cannot be edited.
    pub(super) fn of(scene: &AuthoringScene, index: usize) -> Result<Self, String> {
        let holder = outermost(scene, index);
        let place = scene.objects()[holder].place;
        if scene.file_at(place).is_none() {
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
                written: scene.table_at(place).map(|t| t.1),
            });
        }
        let last = scene.overrides_of(index).last().filter(|at| at.is_in_file_of(place));
        let (key, written) = match last.and_then(|at| scene.table_at(at)) {
            Some((key, written)) => (key, Some(written)),
            None => (
                name_within(scene, index, Some(holder)).ok_or_else(|| {
                    let name = quote(&scene.objects()[index].name);
                    format!(
                        "No override can name it, because the path to {name} fits several objects."
                    )
                })?,
                None,
            ),
        };
        Ok(Self {
            holder,
            keys: vec![PathStep::Key("overrides".into()), PathStep::Key(key)],
            written,
        })
    }

    pub(super) fn place(&self, scene: &AuthoringScene) -> Place {
        scene.objects()[self.holder].place
    }

    /// The real path and the bytes of its file.
    pub(super) fn file<'s>(&self, scene: &'s AuthoringScene) -> (&'s Path, &'s Arc<[u8]>) {
        scene.file_at(self.place(scene)).expect("a site is only made in a scene file")
    }
}

/// All that is written for an object in TOML, with its overrides applied.
pub(super) fn merged(scene: &AuthoringScene, index: usize) -> Input {
    let place = scene.objects()[index].place;
    let mut merged = Input { place, kind: Kind::Table(Vec::new()) };
    let layers = [place].into_iter().chain(scene.overrides_of(index));
    layers.filter_map(|place| scene.table_at(place)).for_each(|(_, layer)| merged.merge(&layer));
    merged
}

/// A name or path that means an object in the file that `placer` places, or else in the outermost.
pub(super) fn name_within(
    scene: &AuthoringScene,
    index: usize,
    placer: Option<usize>,
) -> Option<String> {
    let object = &scene.objects()[index];
    let candidates = placer.map_or(0..scene.objects().len(), |placer| scene.descendants(placer));
    let is_visible = |&other: &usize| match placer {
        Some(placer) => outermost(scene, other) == placer,
        None => scene.objects()[other].prefab_root == object.prefab_root,
    };
    let visible = || candidates.clone().filter(is_visible).map(|other| &scene.objects()[other]);
    if visible().filter(|other| other.name == object.name).count() == 1 {
        return Some(object.name.to_string());
    }
    let upwards = std::iter::successors(Some(index), |&at| scene.objects()[at].parent);
    let mut path = String::new();
    for step in upwards.take_while(|&at| Some(at) != placer).map(|at| &scene.objects()[at]) {
        let alike =
            visible().filter(|other| other.parent == step.parent && other.name == step.name);
        (alike.count() == 1 && !step.name.contains('/')).then_some(())?;
        path.insert_str(0, &format!("/{}", step.name));
    }
    Some(path)
}

/// The object of the scene's or an embedded prefab's own file that this one is, or came with.
fn outermost(scene: &AuthoringScene, index: usize) -> usize {
    let placers = std::iter::successors(Some(index), |&at| scene.objects()[at].placed_by);
    placers.last().unwrap_or(index)
}
