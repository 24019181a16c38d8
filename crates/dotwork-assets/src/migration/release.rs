//! Recovering the shapes of the types in files of format 1.
//!
//! Those baked scenes and blobs store only a fingerprint of each shape. `release-1.shapes` is the
//! encoded list of the shapes that the library's own stored types had when it wrote that format, and
//! must never change. With it, any of those types may change, even inside a type of a game's.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use dotwork_describe::{Decoder, Describe, Shape};

use super::migrator::Migrator;

/// How many changed types within one shape [`rewind`] tries in all combinations.
const MOST_CHANGED: usize = 10;

/// Each struct and enum of the first release, by name.
static RELEASED: LazyLock<BTreeMap<String, Shape>> = LazyLock::new(|| {
    let bytes = include_bytes!("release-1.shapes");
    let shapes = Vec::<Shape>::decode(&mut Decoder::new(bytes)).expect("the list is valid");
    let mut by_name = BTreeMap::new();
    for shape in &shapes {
        each_record(shape, &mut |of| _ = by_name.insert(of.to_string(), of.clone()));
    }
    by_name
});

impl Migrator {
    /// The shape with this fingerprint. It is sought among the earlier forms of `current` and of the
    /// types that conversions start from, and among the library's types of the first release.
    pub(crate) fn recover_shape(&self, fingerprint: u64, current: Option<&Shape>) -> Option<Shape> {
        let mut known = current.into_iter().chain(self.conversions().map(|(of, _)| &of.old.shape));
        let released = || RELEASED.values().find(|of| of.fingerprint() == fingerprint).cloned();
        known.find_map(|shape| Some(rewind(shape, fingerprint)?.0)).or_else(released)
    }
}

/// `current` with the library's types in it as they were released, if that gives it this fingerprint.
/// The shapes that were put in come with it.
pub(super) fn rewind(current: &Shape, fingerprint: u64) -> Option<(Shape, Vec<&'static Shape>)> {
    let mut changed = Vec::new();
    each_record(current, &mut |record| {
        let released = RELEASED.get(&record.to_string());
        let released = released.filter(|&old| old != record && !changed.contains(&old));
        changed.extend(released);
    });
    // A game's type may have the name of one of the library's, so each may or may not be meant.
    changed.truncate(MOST_CHANGED);
    (0..1_usize << changed.len()).find_map(|choice| {
        let chosen = changed.iter().enumerate().filter(|(bit, _)| choice >> bit & 1 == 1);
        let (chosen, mut shape) = (Vec::from_iter(chosen.map(|(_, &old)| old)), current.clone());
        replace(&mut shape, &chosen);
        (shape.fingerprint() == fingerprint).then_some((shape, chosen))
    })
}

fn each_record(shape: &Shape, visit: &mut dyn FnMut(&Shape)) {
    if matches!(shape, Shape::Struct(_) | Shape::Enum(_)) {
        visit(shape);
    }
    shape.parts().for_each(|part| each_record(part, visit));
}

/// Replaces each struct and enum that has the name of one of `released`.
fn replace(shape: &mut Shape, released: &[&Shape]) {
    let name = matches!(shape, Shape::Struct(_) | Shape::Enum(_)).then(|| shape.to_string());
    match released.iter().find(|old| Some(old.to_string()) == name) {
        Some(old) => shape.clone_from(old),
        None => shape.parts_mut().into_iter().for_each(|part| replace(part, released)),
    }
}
