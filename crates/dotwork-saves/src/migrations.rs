//! What a game says about the changes that a save cannot work out for itself.

use std::any::type_name;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use dotwork_describe::{Decoder, Describe, Encoder, Shape};
use dotwork_ecs::image::Identity;
use dotwork_ecs::{Failure, Result, World};

use dotwork_assets::panic_text;

/// How to load what an earlier version of the program saved.
///
/// Added and reordered components and fields, aliases and wider numbers need nothing here.
///
/// ```
/// # use dotwork_describe::Describe;
/// # use dotwork_ecs::*;
/// # use {dotwork_assets::*, dotwork_saves::*};
/// # mod first { #[derive(dotwork_ecs::Component, Clone)] pub struct Health { pub fraction: f32 } }
/// # let mut old_game = World::new();
/// # let hero = old_game.spawn(first::Health { fraction: 0.5 });
/// # let save = Save::new(&mut old_game)?;
/// #[derive(Component, Clone)]
/// struct Health { points: u32 }
///
/// #[derive(Describe)]
/// #[describe(name = "Health")]
/// struct OldHealth { fraction: f32 }
///
/// let migrations = Migrations::new()
///     .convert(|old: OldHealth| Ok(Health { points: (old.fraction * 100.0) as u32 }));
/// let mut world = World::new();
/// save.load_into(&mut world, &ComponentTypes::new().with::<Health>(), migrations)?;
/// assert_eq!(world.get::<Health>(hero)?.points, 50);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Migrations {
    pub(super) conversions: Vec<Conversion>,
    pub(super) steps: Vec<Box<dyn FnOnce(&mut World) -> Result>>,
    renamed_systems: Vec<(String, String)>,
    moved_locals: Vec<(String, usize, usize)>,
    kept_filters: Vec<String>,
    discarded: Vec<String>,
    discards_unclaimed: bool,
}

/// Whether a game means something of this name and path by `label`: its name, its whole path, or
/// the end of that with at least one module.
pub(super) fn is_label_of(label: &str, name: &str, path: &str) -> bool {
    let is_whole_end = |start: &str| start.is_empty() || start.ends_with("::");
    label == name || label.contains("::") && path.strip_suffix(label).is_some_and(is_whole_end)
}

/// A type's names and shape.
pub(super) struct Described {
    pub identity: Identity,
    pub shape: Shape,
}

impl Described {
    fn of<T: Describe>() -> Self {
        Self { identity: Identity::new(&T::stable_name(), type_name::<T>()), shape: T::shape() }
    }

    /// Whether it has the name of a saved type, or an alias for it.
    pub fn stands_for(&self, saved: &Identity) -> bool {
        let is_alias = |alias: &&str| is_label_of(alias, &saved.name, &saved.path);
        self.identity.name == saved.name || self.shape.aliases().iter().any(is_alias)
    }
}

pub(super) struct Conversion {
    pub old: Described,
    pub new: Described,
    /// Reads one old value, and writes the new.
    pub run: Box<dyn FnMut(&mut Decoder, &mut Encoder) -> Result>,
}

impl Migrations {
    /// None: whatever does not fit is an error.
    pub fn new() -> Self {
        Self::default()
    }

    /// Converts each saved component, resource or system state that has the name and the fields of
    /// `Old`. `New` is the current type, or the `Old` of another conversion.
    pub fn convert<Old: Describe, New: Describe>(
        mut self,
        mut convert: impl FnMut(Old) -> Result<New> + 'static,
    ) -> Self {
        self.conversions.push(Conversion {
            old: Described::of::<Old>(),
            new: Described::of::<New>(),
            run: Box::new(move |input, out| {
                let old = Old::decode(input)?;
                let new = panic::catch_unwind(AssertUnwindSafe(|| convert(old)));
                let panicked = |text| Failure::new(format_args!("it panicked: {text}"));
                new.map_err(|payload| panicked(panic_text(&*payload).to_owned()))??.encode(out);
                Ok(())
            }),
        });
        self
    }

    /// Runs `step` on the loaded world, such as to split a component in two. Several run in order.
    ///
    /// If it fails or panics the load is undone, provided that it has added and removed no systems.
    pub fn then(mut self, step: impl FnOnce(&mut World) -> Result + 'static) -> Self {
        self.steps.push(Box::new(step));
        self
    }

    /// Gives the state of the system that was called `old` to the one called `new`, or the
    /// waiting commands of a playback point likewise. Among namesakes, give the module too, as in
    /// `gold::update`.
    pub fn rename_system(mut self, old: &str, new: &str) -> Self {
        self.renamed_systems.push((old.into(), new.into()));
        self
    }

    /// Says that the `from`th [`Local`](dotwork_ecs::Local) of the saved system is now its `to`th,
    /// counting from 1. A load needs this when it has several of one type, and their count changed.
    pub fn move_local(mut self, system: &str, from: usize, to: usize) -> Self {
        self.moved_locals.push((system.into(), from, to));
        self
    }

    /// Says that the saved system still wants the filters that it set on its queries in an earlier
    /// update, although its parameters or its path have changed.
    pub fn keep_filters(mut self, system: &str) -> Self {
        self.kept_filters.push(system.into());
        self
    }

    /// Leaves behind the saved component, resource, system or playback point of this name, or the
    /// removed field with this path, such as `Ship.cargo[].mass`. The parts of a system go by
    /// names such as `waves.state`, `waves.local`, `waves.local #2` and `waves.filters`.
    pub fn discard(mut self, name: &str) -> Self {
        self.discarded.push(name.into());
        self
    }

    /// Leaves behind all data that the program does not claim, where it would be an error.
    pub fn discard_unclaimed(self) -> Self {
        Self { discards_unclaimed: true, ..self }
    }

    pub(super) fn discards(&self, name: &str) -> bool {
        self.discarded.iter().any(|discarded| discarded == name)
    }

    pub(super) fn may_lose(&self, name: &str) -> bool {
        self.discards_unclaimed || self.discards(name)
    }

    /// What to call something when asking whether it is discarded: the label that discards it, if
    /// one does.
    pub(super) fn label<'a>(&'a self, name: &'a str, path: &str) -> &'a str {
        self.discarded
            .iter()
            .find(|label| is_label_of(label, name, path))
            .map_or(name, |label| label)
    }

    /// The type that the conversions lead to, for one whose saved fields are not known.
    pub(super) fn converted(&self, saved: Identity) -> Identity {
        // No chain is longer than this, unless it is a circle.
        (0..self.conversions.len()).fold(saved, |saved, _| {
            let mut renames =
                self.conversions.iter().filter(|of| of.new.identity.name != saved.name);
            let found = renames.find(|of| of.old.identity.name == saved.name);
            found.map_or(saved, |of| of.new.identity.clone())
        })
    }

    pub(super) fn new_system_name(&self, name: &str, path: &str) -> Option<&str> {
        self.renamed_systems.iter().find(|(old, _)| is_label_of(old, name, path)).map(|of| &*of.1)
    }

    pub(super) fn new_local_number(&self, name: &str, path: &str, number: usize) -> Option<usize> {
        let mut of_system = self.moved_locals.iter().filter(|of| is_label_of(&of.0, name, path));
        of_system.find(|of| of.1 == number).map(|of| of.2)
    }

    pub(super) fn keeps_filters(&self, name: &str, path: &str) -> bool {
        self.kept_filters.iter().any(|label| is_label_of(label, name, path))
    }
}

impl fmt::Debug for Migrations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let converted: Vec<_> = self.conversions.iter().map(|of| &of.old.identity.name).collect();
        let mut migrations = f.debug_struct("Migrations");
        migrations.field("converted", &converted).field("discarded", &self.discarded);
        migrations.finish_non_exhaustive()
    }
}
