//! The migrations of one load, and the record of what it has dropped.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use dotwork_ecs::image::Identity;
use dotwork_ecs::{Failure, World};
use dotwork_jobs::panic_message;

use super::blobs::MigratedBlobs;
use super::rules::{Conversion, Migrations, Step, is_label_of};
use crate::blob::store::BlobStore;
use crate::error::SceneErrorKind;
use crate::types::ComponentTypes;

/// Applies [`Migrations`] during one load. Clones are the same migrator.
///
/// *Standing* migrations are those that the program and its layers have for every load. They also
/// meet files that the program itself has just written, so they never touch data of a current type.
#[derive(Clone)]
pub struct Migrator(pub(super) Rc<State>);

pub(super) struct State {
    /// The load's own migrations, followed by the standing ones.
    rules: Migrations,
    /// How many of the conversions and of the discarded names are the load's own.
    own_conversions: usize,
    own_discards: usize,
    steps: RefCell<Vec<Step>>,
    dropped: RefCell<BTreeSet<String>>,
    pub blobs: MigratedBlobs,
}

impl Migrator {
    /// Joins the migrations for one file with the standing ones of `types`.
    ///
    /// # Errors
    /// If a standing migration moves a `Local`.
    pub fn new(types: &ComponentTypes, own: Migrations) -> Result<Self, SceneErrorKind> {
        Self::with_store(types, own, Arc::default())
    }

    /// A migrator for a baked file. The loads that use `types` share the blobs that they migrate.
    pub(crate) fn for_scene(types: &ComponentTypes) -> Result<Self, SceneErrorKind> {
        Self::with_store(types, Migrations::new(), types.migrated_blobs().clone())
    }

    fn with_store(
        types: &ComponentTypes,
        mut rules: Migrations,
        store: Arc<Mutex<BlobStore>>,
    ) -> Result<Self, SceneErrorKind> {
        let (own_conversions, own_discards) = (rules.conversions.len(), rules.discarded.len());
        for mut standing in types.migrations() {
            if let Some((system, ..)) = standing.moved_locals.first() {
                return Err(SceneErrorKind::Migration(format!(
                    "`move_local` would move the state of `{system}` again in every load\n\
                     help: give it for the versions that need it, through `App::saves`"
                )));
            }
            rules.conversions.append(&mut standing.conversions);
            rules.steps.append(&mut standing.steps);
            rules.renamed_systems.append(&mut standing.renamed_systems);
            rules.kept_filters.append(&mut standing.kept_filters);
            rules.discarded.append(&mut standing.discarded);
            rules.discards_unclaimed |= standing.discards_unclaimed;
        }
        let (steps, blobs) = (RefCell::new(mem::take(&mut rules.steps)), MigratedBlobs::new(store));
        let dropped = RefCell::default();
        Ok(Self(Rc::new(State { rules, own_conversions, own_discards, steps, dropped, blobs })))
    }

    /// The conversions in the order that they are tried, each with whether it is a standing one.
    pub(super) fn conversions(&self) -> impl Iterator<Item = (&Conversion, bool)> + Clone {
        let all = self.0.rules.conversions.iter().enumerate();
        all.map(|(index, conversion)| (conversion, index >= self.0.own_conversions))
    }

    /// The label under which something of this name and path is discarded, or else its name. The
    /// other methods take this label.
    pub fn label<'a>(&'a self, name: &'a str, path: &str) -> &'a str {
        let mut labels = self.0.rules.discarded.iter();
        labels.find(|label| is_label_of(label, name, path)).map_or(name, |label| label)
    }

    /// Whether this data must be left behind, even if the program could take it.
    pub fn discards(&self, label: &str) -> bool {
        self.0.rules.discarded[..self.0.own_discards].iter().any(|other| other == label)
    }

    /// Whether any migration, standing or not, names this data as discarded.
    pub(super) fn names_as_discarded(&self, label: &str) -> bool {
        self.0.rules.discarded.iter().any(|other| other == label)
    }

    pub(super) fn may_drop(&self, label: &str) -> bool {
        self.0.rules.discards_unclaimed || self.names_as_discarded(label)
    }

    /// Records that data is left behind. `what` describes it, as in "the component `Fuel`".
    ///
    /// # Errors
    /// If the migrations do not allow that.
    pub fn drop_data(&self, label: &str, what: String) -> Result<(), SceneErrorKind> {
        if !self.may_drop(label) {
            return Err(SceneErrorKind::Unclaimed(what));
        }
        self.0.dropped.borrow_mut().insert(what);
        Ok(())
    }

    /// A line for each thing that has been left behind so far, in sorted order.
    pub fn dropped(&self) -> Vec<String> {
        self.0.dropped.borrow().iter().cloned().collect()
    }

    /// The type that the conversions lead to from one whose stored fields are not known.
    /// `is_current` says whether the program still has a type.
    pub fn converted(&self, stored: Identity, is_current: impl Fn(&Identity) -> bool) -> Identity {
        // No chain has more links than there are conversions, unless it is a cycle.
        self.conversions().fold(stored, |stored, _| {
            let renaming = self.conversions().find(|&(of, is_standing)| {
                of.old.identity.name == stored.name
                    && of.new.identity.name != stored.name
                    && !(is_standing && is_current(&stored))
            });
            renaming.map_or(stored, |(of, _)| of.new.identity.clone())
        })
    }

    /// What [`Migrations::rename_system`] says that a stored system is called now.
    pub fn new_system_name(&self, name: &str, path: &str) -> Option<&str> {
        let mut renames = self.0.rules.renamed_systems.iter();
        renames.find(|(old, _)| is_label_of(old, name, path)).map(|(_, new)| &**new)
    }

    /// Where [`Migrations::move_local`] says that a stored system's local is now.
    pub fn new_local_number(&self, name: &str, path: &str, number: usize) -> Option<usize> {
        let mut moves = self.0.rules.moved_locals.iter();
        moves.find(|of| of.1 == number && is_label_of(&of.0, name, path)).map(|of| of.2)
    }

    /// Whether [`Migrations::keep_filters`] names a stored system.
    pub fn keeps_filters(&self, name: &str, path: &str) -> bool {
        self.0.rules.kept_filters.iter().any(|label| is_label_of(label, name, path))
    }

    /// Whether any step from [`Migrations::then`] has yet to run.
    pub fn has_steps(&self) -> bool {
        !self.0.steps.borrow().is_empty()
    }

    /// Runs the steps in order.
    ///
    /// # Errors
    /// If one fails or panics. The caller must then undo the load.
    pub fn run_steps(&self, world: &mut World) -> Result<(), SceneErrorKind> {
        let run = || self.0.steps.take().into_iter().try_for_each(|step| step(world));
        catch_panic(run).map_err(|failure| SceneErrorKind::Migration(failure.to_string()))
    }
}

impl std::fmt::Debug for Migrator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Migrator").field(&self.0.rules).finish()
    }
}

/// Runs a user's code, and turns its panic into a failure.
pub(super) fn catch_panic(run: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
    panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|payload| {
        Err(Failure::new(format_args!("it panicked: {}", panic_message(&*payload))))
    })
}
