//! Checks of the values in components, and the report of which entities have bad ones.

use std::fmt::Write;

use dotwork_assets::Name;
use dotwork_ecs::{Entity, Failure, Lookup, Result};
use dotwork_math::{Affine3, Vec3};

/// The bound on positions, sizes and costs. Products of a few such numbers stay finite.
pub(super) const MAX_VALUE: f32 = 1e7;
/// How many faults one report describes. The rest are only counted.
const MAX_REPORTED: usize = 10;

/// The result of a check. The error is a clause that can end a sentence.
pub(super) type Checked<T = ()> = std::result::Result<T, String>;

#[inline]
pub(super) fn is_in_range(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(MAX_VALUE)).all()
}

pub(super) fn vector(what: &str, value: Vec3) -> Checked {
    match is_in_range(value) {
        true => Ok(()),
        false => Err(format!("{what} is {value}, but each part must be within ±{MAX_VALUE:e}")),
    }
}

pub(super) fn matrix(matrix: &Affine3) -> Checked {
    vector("its position", matrix.translation)?;
    (0..3).try_for_each(|axis| vector("an axis of its transform", matrix.matrix3.col(axis)))
}

/// Checks a number that may be 0.
pub(super) fn amount(what: &str, value: f32) -> Checked {
    match (0.0..=MAX_VALUE).contains(&value) {
        true => Ok(()),
        false => Err(format!("{what} is {value}, but must be from 0 to {MAX_VALUE:e}")),
    }
}

/// Checks a number that may not be 0.
pub(super) fn size(what: &str, value: f32) -> Checked {
    match value > 0.0 && value <= MAX_VALUE {
        true => Ok(()),
        false => Err(format!("{what} is {value}, but must be over 0 and at most {MAX_VALUE:e}")),
    }
}

/// The bad values that one step found, which it reports as a single error.
#[derive(Default)]
pub(crate) struct Faults(Vec<(Entity, &'static str, String)>);

impl Faults {
    /// Adds the line "navigation ignores the `what` of entity: `why`".
    pub fn add(&mut self, what: &'static str, entity: Entity, why: String) {
        self.0.push((entity, what, why));
    }

    /// Drops the faults of the entities in `known`, and replaces that with all that have faults now.
    pub fn keep_new(&mut self, known: &mut Vec<Entity>) {
        let mut all: Vec<_> = self.0.iter().map(|fault| fault.0).collect();
        all.sort();
        self.0.retain(|fault| known.binary_search(&fault.0).is_err());
        *known = all;
    }

    pub fn into_result(self, names: &Lookup<&Name>) -> Result {
        let mut message = String::new();
        for (entity, what, why) in self.0.iter().take(MAX_REPORTED) {
            let name = names.try_get(*entity).map(|name| format!(" ({:?})", name.as_str()));
            let name = name.unwrap_or_default();
            _ = writeln!(message, "navigation ignores the {what} of entity {entity}{name}: {why}");
        }
        if self.0.len() > MAX_REPORTED {
            _ = write!(message, "and {} more", self.0.len() - MAX_REPORTED);
        }
        if self.0.is_empty() { Ok(()) } else { Err(Failure::new(message.trim_end())) }
    }
}
