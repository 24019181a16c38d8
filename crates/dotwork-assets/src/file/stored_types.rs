//! Matching the component types of a scene file with those of the program.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Mutex;

use dotwork_describe::{DecodeError, Decoder, Shape, Value};
use dotwork_ecs::image::Identity;
use dotwork_ecs::{ComponentType, registered_components};

use super::Result;
use super::directory::{Directory, Kind, TypeRecord};
use crate::error::{SceneErrorKind, quoted};
use crate::migration::migrator::Migrator;
use crate::migration::successors::{Namesake, Successors, is_of_library};
use crate::migration::upgrade::Upgrade;
use crate::sync::lock;
use crate::types::ComponentTypes;

/// One of a file's component types, and what a load does with its values.
pub(super) struct StoredType {
    pub identity: Identity,
    pub kind: Kind,
    /// The most entities in one of its stored chunks.
    pub capacity: u16,
    outcome: Outcome,
}

enum Outcome {
    Loaded(Upgrade<ComponentType>),
    /// The values are skipped, for which their shape is needed.
    Discarded(Shape),
}

/// Plans the load of each of a file's types.
pub(super) fn match_types(
    directory: &Directory,
    known: &ComponentTypes,
    migrator: &Migrator,
) -> Result<Vec<Rc<StoredType>>> {
    let paths =
        directory.appendix.type_paths.iter().map(String::as_str).chain(std::iter::repeat(""));
    let stored = directory.types.iter().zip(paths).map(|(of, path)| Identity::new(&of.name, path));
    let stored = Vec::from_iter(stored);
    let successors = LazyCell::new(|| successors(known, &stored));
    let each =
        directory.types.iter().zip(&stored).enumerate().map(|(index, (record, identity))| {
            let is_named =
                |of: &ComponentType| (of.name(), of.path()) == (&record.name, &identity.path);
            let outcome =
                match known.iter().filter(is_named).find(|&of| TypeRecord::of(of) == *record) {
                    Some(unchanged) => Outcome::Loaded(Upgrade::none(unchanged)),
                    None => {
                        let shape = directory.appendix.shapes.get(index);
                        plan(record, identity, shape, &successors, migrator)?
                    }
                };
            let TypeRecord { kind, capacity, .. } = *record;
            Ok(Rc::new(StoredType { identity: identity.clone(), kind, capacity, outcome }))
        });
    each.collect()
}

/// A type that was given takes the data of its name, even if the type that wrote it is registered too.
/// The library's types are always given, so they must not take the data of a game's in that way.
fn successors(known: &ComponentTypes, stored: &[Identity]) -> Successors<ComponentType> {
    let namesakes = known.iter().map(Identity::from).map(|identity| {
        let is_the_games = |of: &Identity| !of.path.is_empty() && !is_of_library(&of.path);
        let was_used = is_of_library(&identity.path)
            && stored.iter().any(|of| of.name == identity.name && is_the_games(of));
        Namesake::new(identity, was_used)
    });
    Successors::new(known.iter(), registered_components(), stored.to_vec(), namesakes.collect())
}

fn plan(
    record: &TypeRecord,
    identity: &Identity,
    shape: Option<&Shape>,
    successors: &Successors<ComponentType>,
    migrator: &Migrator,
) -> Result<Outcome> {
    let found = successors.find(identity, Some(record.shape));
    let unclaimed = || match successors.used_named(&record.name).len() {
        0 => SceneErrorKind::UnknownType(record.name.clone()),
        _ => ambiguous_name(&record.name),
    };
    let current = found.map(ComponentType::shape);
    let shape = match shape {
        Some(shape) if shape.fingerprint() == record.shape => shape.clone(),
        Some(_) => return Err(SceneErrorKind::corrupt("a type does not match its fingerprint")),
        None => migrator.recover_shape(record.shape, current.as_ref()).ok_or_else(|| {
            found.map_or_else(unclaimed, |_| SceneErrorKind::ChangedType(record.name.clone()))
        })?,
    };
    let what = format!("the component {}", quoted(successors.label(identity)));
    let claim = |identity: &Identity, shape: &Shape| {
        successors.find(identity, Some(shape.fingerprint())).map(|of| (of, of.shape()))
    };
    let label = migrator.label(&identity.name, &identity.path);
    let upgrade = match migrator.plan(label, &what, (identity.clone(), shape.clone()), claim) {
        Err(SceneErrorKind::Unclaimed(data)) if data == what => return Err(unclaimed()),
        planned => planned?,
    };
    let Some(upgrade) = upgrade else { return Ok(Outcome::Discarded(shape)) };
    let (old, new) = (record.kind, Kind::of(upgrade.target));
    if old != new && !(old.is_per_entity() && new.is_per_entity()) {
        let why = format!(
            "it was stored as `{old:?}`, and is now `{new:?}`\nhelp: convert it to a component of \
             the old kind, and replace that in `Migrations::then`"
        );
        return Err(SceneErrorKind::changed(&what, why));
    }
    warn_if_displaced(identity, upgrade.target);
    Ok(Outcome::Loaded(upgrade))
}

/// Warns, once for each type, if a given type takes the data of a namesake that is still registered.
fn warn_if_displaced(stored: &Identity, target: ComponentType) {
    static WARNED: Mutex<BTreeSet<Identity>> = Mutex::new(BTreeSet::new());
    if target.name() == stored.name
        && target.path() != stored.path
        && registered_components().into_iter().any(|of| Identity::from(of) == *stored)
        && lock(&WARNED).insert(stored.clone())
    {
        log::warn!(
            "a baked scene's `{}` is loaded as `{}`, although the program has both\n\
             help: if they are different types, give both to `App::stored` or the `ComponentTypes`",
            stored.path,
            target.path(),
        );
    }
}

impl StoredType {
    /// The type that its values load as, unless they are discarded.
    pub fn current(&self) -> Option<ComponentType> {
        match &self.outcome {
            Outcome::Loaded(upgrade) => Some(upgrade.target),
            Outcome::Discarded(_) => None,
        }
    }

    /// Whether its columns load exactly as they were written.
    #[cfg(all(target_os = "linux", not(miri)))]
    pub fn is_unchanged(&self) -> bool {
        matches!(&self.outcome, Outcome::Loaded(upgrade)
            if upgrade.changes_nothing() && Kind::of(upgrade.target) == self.kind)
    }

    /// Reads `count` stored values. Unless they are discarded, `decode` gets them as current ones.
    pub fn read<T>(
        &self,
        migrator: &Migrator,
        count: usize,
        input: &mut Decoder,
        decode: impl FnOnce(ComponentType, &mut Decoder) -> std::result::Result<T, DecodeError>,
    ) -> Result<Option<T>> {
        let decoded = match &self.outcome {
            Outcome::Discarded(shape) => {
                (0..count).try_for_each(|_| Value::read(shape, input).map(drop)).map(|()| None)
            }
            Outcome::Loaded(upgrade) if upgrade.changes_nothing() => {
                decode(upgrade.target, input).map(Some)
            }
            Outcome::Loaded(upgrade) => {
                let converted = migrator.convert(upgrade, count, input)?;
                decode(upgrade.target, &mut converted.decoder()).map(Some)
            }
        };
        decoded.map_err(|error| self.bad_value(error))
    }

    pub fn bad_value(&self, reason: impl ToString) -> SceneErrorKind {
        let component = self.identity.name.clone();
        SceneErrorKind::BadValue { component, reason: reason.to_string() }
    }

    /// What messages call it.
    pub fn what(&self) -> String {
        format!("the component {}", quoted(&self.identity.name))
    }
}

pub(super) fn ambiguous_name(name: &str) -> SceneErrorKind {
    SceneErrorKind::Refused(format!(
        "two component types are named {}, and a file cannot tell them apart\n\
         help: rename one, or give it `#[describe(name = \"..\")]`",
        quoted(name)
    ))
}
