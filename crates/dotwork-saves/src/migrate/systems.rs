//! Giving the saved state of systems to the current ones.

use std::mem;

use dotwork_assets::container::quoted;
use dotwork_assets::migration::is_label_of;
use dotwork_describe::Shape;
use dotwork_ecs::image::{FilterUse, Identity, SystemImage, ValueImage};

use super::pairing::{Candidate, pair};
use super::{ImageMigration, keep};
use crate::error::{Result, SaveErrorKind};

/// The names by which a saved system goes.
struct Labels {
    /// What `Migrations` and messages call it.
    name: String,
    path: String,
}

impl Labels {
    fn what(&self) -> String {
        format!("the system {}", quoted(&self.name))
    }
}

impl ImageMigration<'_> {
    pub(super) fn systems(
        &mut self,
        saved: &mut Vec<SystemImage>,
        current: &[SystemImage],
    ) -> Result<()> {
        let candidate = |of: &SystemImage| match self.has_paths {
            true => Candidate {
                identity: Identity::new(&of.name, &of.path),
                signature: of.signature.clone(),
                group: of.group.clone(),
            },
            false => Candidate::of(Identity::new(&of.name, "")),
        };
        let named = |of: &SystemImage| (of.name.clone(), of.path.clone(), candidate(of));
        let (old, new) = (saved.iter().map(named).collect(), current.iter().map(named).collect());
        let mut successors = self.pair_named(old, new).into_iter();
        let is_shared = |of: &SystemImage| {
            let name = Identity::new(&of.name, "").name;
            let namesakes = |all: &[SystemImage]| {
                all.iter()
                    .filter(|it| it.name.starts_with(&name) && it.path != of.path)
                    .any(|it| Identity::new(&it.name, "").name == name)
            };
            !of.path.is_empty() && (namesakes(saved) || namesakes(current))
        };
        // Messages give the path only of those that have no successor, since that takes a search.
        let unpaired = saved.iter().zip(successors.as_slice());
        let in_full =
            Vec::from_iter(unpaired.map(|(of, successor)| successor.is_none() && is_shared(of)));
        let mut in_full = in_full.into_iter();
        keep(saved, |system| {
            let labels = Labels { name: mem::take(&mut system.name), path: system.path.clone() };
            let successor = successors.next().flatten().map(|at| &current[at]);
            let place = match in_full.next() {
                Some(true) => format!(" (at {})", quoted(&labels.path)),
                _ => String::new(),
            };
            self.system(system, &labels, successor, &format!("{}{place}", labels.what()))
        })
    }

    /// Pairs systems or playback points, each given with its numbered name and its path. What the
    /// migrations rename or discard is settled first.
    pub(super) fn pair_named(
        &self,
        saved: Vec<(String, String, Candidate)>,
        current: Vec<(String, String, Candidate)>,
    ) -> Vec<Option<usize>> {
        let (labels, mut current): (Vec<_>, Vec<_>) = current
            .into_iter()
            .map(|(name, path, candidate)| ((name, path), Some(candidate)))
            .unzip();
        let (mut settled, mut unsettled) = (Vec::new(), Vec::new());
        for (name, path, candidate) in &saved {
            let is_discarded = self.migrator.discards(self.migrator.label(name, path));
            let new_name = self.migrator.new_system_name(name, path);
            let successor = new_name.filter(|_| !is_discarded).and_then(|label| {
                let is_named = |at: &usize| is_label_of(label, &labels[*at].0, &labels[*at].1);
                (0..labels.len()).filter(is_named).find(|&at| current[at].take().is_some())
            });
            // One that is settled still makes its name ambiguous, unless it has an exact duplicate.
            let is_settled = is_discarded || new_name.is_some();
            let has_duplicate =
                || saved.iter().filter(|other| other.2.is_duplicate_of(candidate)).count() > 1;
            settled.push(is_settled.then_some(successor));
            unsettled.push((!is_settled || !has_duplicate()).then(|| candidate.clone()));
        }
        let paired = pair(&unsettled, &current);
        settled.into_iter().zip(paired).map(|(settled, paired)| settled.unwrap_or(paired)).collect()
    }

    fn system(
        &mut self,
        saved: &mut SystemImage,
        labels: &Labels,
        successor: Option<&SystemImage>,
        what: &str,
    ) -> Result<bool> {
        let label = self.migrator.label(&labels.name, &labels.path).to_owned();
        let Some(successor) = successor.filter(|successor| !successor.is_removed) else {
            let has_data = !saved.is_enabled
                || saved.entity.is_some()
                || saved.values.iter().any(|of| !of.value.bytes.is_empty() && !of.is_unread());
            if saved.is_removed {
                return Ok(false);
            } else if successor.is_some() {
                self.drop_data(&label, format!("{what}, removed from this world since"))?;
            } else if saved.is_late {
                self.drop_data(&label, format!("{what}, added while the game ran"))?;
            } else if has_data {
                self.drop_data(&label, format!("the state of {what}"))?;
            }
            return Ok(false);
        };
        if !saved.is_removed
            && (saved.was_moved || successor.was_moved)
            && saved.group != successor.group
        {
            let label = self.part_label(labels, "group");
            self.drop_data(&label, format!("another group for {what}, moved while the game ran"))?;
        }
        saved.name.clone_from(&successor.name);
        self.values(saved, labels, successor)?;
        self.filters(saved, labels, successor)?;
        Ok(true)
    }

    fn values(
        &mut self,
        saved: &mut SystemImage,
        labels: &Labels,
        successor: &SystemImage,
    ) -> Result<()> {
        let mut locals = self.pair_locals(saved, labels, successor)?.into_iter();
        let brings_rate = saved.brings_its_rate();
        keep(&mut saved.values, |value| {
            let own = match is_local(value) {
                true => locals.next().flatten(),
                false => (successor.values.iter().find(|of| of.name == value.name))
                    .or_else(|| successor.values.iter().find(|of| is_renamed_reader(value, of))),
            };
            let label = self.part_label(labels, &value.name);
            let is_kept = !self.migrator.discards(&label);
            match own {
                _ if brings_rate
                    && value.is_of_rate()
                    && is_kept
                    && (own.is_none() || value.name == "rate") =>
                {
                    return Ok(true);
                }
                // Nothing is lost with the events of a reader that the program no longer has.
                None if value.value.bytes.is_empty() || value.is_unread() => return Ok(false),
                // An unchanged value of a plain type is kept, or a conversion from `u32` would change every `u32`.
                Some(own) if own.shape == value.shape && !is_record(&own.shape) && is_kept => {
                    value.name.clone_from(&own.name);
                    return Ok(true);
                }
                _ => {}
            }
            let mut what = format!("{} of {}", quoted(&value.name), labels.what());
            if own.is_none() && is_local(value) {
                what += &format!(", of the type {}", quoted(&value.shape.to_string()));
            }
            let from = (Identity::new(&value.shape.to_string(), &value.path), value.shape.clone());
            let upgrade = self
                .migrator
                .plan(&label, &what, from, |_, _| own.map(|of| (of, of.shape.clone())))?;
            let Some(upgrade) = upgrade else { return Ok(false) };
            self.convert(&upgrade, 1, &mut value.value)?;
            (value.name, value.shape) = (upgrade.target.name.clone(), upgrade.target.shape.clone());
            Ok(true)
        })
    }

    /// What `Migrations::discard` calls a part of a system, such as `waves.local #2`.
    fn part_label(&self, labels: &Labels, part: &str) -> String {
        let [name, path] = [&labels.name, &labels.path].map(|label| format!("{label}.{part}"));
        self.migrator.label(&name, &path).to_owned()
    }

    /// The successor of each saved local. They go by their types, and those of one type by their order.
    fn pair_locals<'h>(
        &self,
        saved: &SystemImage,
        labels: &Labels,
        successor: &'h SystemImage,
    ) -> Result<Vec<Option<&'h ValueImage>>> {
        let old = Vec::from_iter(saved.values.iter().filter(|of| is_local(of)));
        let new = Vec::from_iter(successor.values.iter().filter(|of| is_local(of)));
        let identity = |of: &ValueImage| {
            Identity::new(&of.shape.to_string(), if self.has_paths { &of.path } else { "" })
        };
        let mut current = Vec::from_iter(new.iter().map(|of| Some(Candidate::of(identity(of)))));
        let (mut moved, mut unsettled) = (Vec::new(), Vec::new());
        for (at, local) in old.iter().enumerate() {
            let target = self.migrator.new_local_number(&labels.name, &labels.path, at + 1);
            let target = target.map(|number| number.wrapping_sub(1));
            if target.is_some_and(|to| current.get_mut(to).and_then(Option::take).is_none()) {
                let why = format!(
                    "`move_local` names a local that {} lacks, or names it twice",
                    labels.what()
                );
                return Err(SaveErrorKind::Migration(why));
            }
            let is_discarded = self.migrator.discards(&self.part_label(labels, &local.name));
            let mut own = identity(local);
            if !new.iter().any(|of| of.shape == local.shape) {
                own = self.migrator.converted(own, |_| false);
            }
            let renamed = new.iter().find(|of| of.shape.aliases().contains(&&*own.name));
            let own = renamed.map_or(own, |of| identity(of));
            moved.push(target);
            unsettled.push(Some(Candidate::of(own)).filter(|_| target.is_none() && !is_discarded));
        }
        let paired = pair(&unsettled, &current);
        let mut successors = Vec::from_iter(moved.into_iter().zip(paired).map(|(a, b)| a.or(b)));

        // If all else is where it was, a local of another type in the same place has been widened.
        let is_in_place = |(at, successor): (usize, &Option<usize>)| {
            successor.is_none_or(|successor| successor == at)
        };
        if old.len() == new.len() && successors.iter().enumerate().all(is_in_place) {
            let has_type = |all: &[&ValueImage], of: &ValueImage| {
                all.iter().any(|other| other.shape.to_string() == of.shape.to_string())
            };
            for at in 0..old.len() {
                if unsettled[at].is_some() && !has_type(&new, old[at]) && !has_type(&old, new[at]) {
                    successors[at] = Some(at);
                }
            }
        }
        Ok(successors.into_iter().map(|successor| successor.map(|at| new[at])).collect())
    }

    /// A system's code sets its filters, so a saved one is kept only if that code seems to be unchanged.
    fn filters(
        &mut self,
        saved: &mut SystemImage,
        labels: &Labels,
        successor: &SystemImage,
    ) -> Result<()> {
        let is_same_code =
            (&saved.path, &saved.signature) == (&successor.path, &successor.signature);
        let is_kept_by_migration = self.migrator.keeps_filters(&labels.name, &labels.path);
        let label = self.part_label(labels, "filters");
        let queries = |of: &SystemImage| {
            let candidate = |query: &String| Some(Candidate::of(Identity::new(query, "")));
            Vec::from_iter(of.queries.iter().map(candidate))
        };
        let successors = match saved.filters.is_empty() {
            true => return Ok(()),
            false => pair(&queries(saved), &queries(successor)),
        };
        let count = saved.queries.len();
        keep(&mut saved.filters, |filter| {
            // If the system still wants such a filter, it will set it again before it is used.
            if filter.usage == FilterUse::Renewed && !(is_same_code && self.is_same_build) {
                return Ok(false);
            }
            let at = filter.query as usize;
            let in_place = Some(at).filter(|&at| at < successor.queries.len());
            let query = if self.migrator.discards(&label) {
                None
            } else if is_same_code || !self.has_paths {
                in_place
            } else if is_kept_by_migration {
                let is_free = count == successor.queries.len() && !successors.contains(&in_place);
                successors.get(at).copied().flatten().or(in_place.filter(|_| is_free))
            } else {
                None
            };
            let Some(query) = query else {
                let what = format!("a query filter that older code of {} set", labels.what());
                return self.drop_data(&label, what).map(|()| false);
            };
            filter.query = query as u32;
            keep(&mut filter.changed, |name| self.type_name(name, "a filter on"))?;
            keep(&mut filter.targets, |of| self.type_name(&mut of.0, "a filter on"))?;
            keep(&mut filter.shared, |value| self.component_value(value)).map(|()| true)
        })
    }
}

fn is_local(value: &ValueImage) -> bool {
    value.name.starts_with("local")
}

/// Whether `new` is the reader that had the unread events `old`, before their type was renamed.
fn is_renamed_reader(old: &ValueImage, new: &ValueImage) -> bool {
    fn renames(shape: &Shape, old: &str, new: &str) -> bool {
        let name = shape.to_string();
        shape.aliases().iter().any(|alias| new.replacen(&name, alias, 1) == old)
            || match shape {
                Shape::List(item) => renames(item, old, new),
                Shape::Tuple(items) => items.iter().any(|item| renames(item, old, new)),
                Shape::Struct(of) => of.fields.iter().any(|field| renames(&field.shape, old, new)),
                _ => false,
            }
    }
    old.is_unread() && renames(&new.shape, &old.name, &new.name)
}

fn is_record(shape: &Shape) -> bool {
    matches!(shape, Shape::Struct(_) | Shape::Enum(_))
}
