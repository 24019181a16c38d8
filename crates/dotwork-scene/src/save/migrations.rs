//! What a game says about the changes that a save cannot work out for itself.

use std::borrow::Cow;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use dotwork_describe::{Decoder, Describe, Encoder, Shape};
use dotwork_ecs::{Failure, Result, World};

use crate::error::panic_text;

/// How to load what an earlier version of the program saved.
///
/// Added and reordered components and fields, aliases and wider numbers need nothing here.
///
/// ```
/// # use dotwork_describe::Describe;
/// # use dotwork_ecs::*;
/// # use dotwork_scene::*;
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
    discarded: Vec<String>,
    discards_unclaimed: bool,
}

/// A type's stable name and shape.
pub(super) struct Described {
    pub name: Cow<'static, str>,
    pub shape: Shape,
}

impl Described {
    fn of<T: Describe>() -> Self {
        Self { name: T::stable_name(), shape: T::shape() }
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
    /// waiting commands of a playback point likewise.
    pub fn rename_system(mut self, old: &str, new: &str) -> Self {
        self.renamed_systems.push((old.into(), new.into()));
        self
    }

    /// Leaves behind the saved component, resource, system or playback point of this name, or the
    /// removed field with this path, such as `Ship.cargo[].mass`.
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

    /// The name that the conversions lead to, for a type whose saved fields are not known.
    pub(super) fn converted_name<'a>(&'a self, saved: &'a str) -> &'a str {
        // No chain is longer than this, unless it is a circle.
        (0..self.conversions.len()).fold(saved, |name, _| {
            let mut renames = self.conversions.iter().filter(|of| of.new.name != name);
            renames.find(|of| of.old.name == name).map_or(name, |of| &of.new.name)
        })
    }

    pub(super) fn system_name(&self, saved: &str) -> String {
        let renamed = self.renamed_systems.iter().find(|(old, _)| old == saved);
        renamed.map_or(saved, |(_, new)| new).to_owned()
    }
}

impl fmt::Debug for Migrations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let converted: Vec<_> = self.conversions.iter().map(|of| &of.old.name).collect();
        let mut migrations = f.debug_struct("Migrations");
        migrations.field("converted", &converted).field("discarded", &self.discarded);
        migrations.finish_non_exhaustive()
    }
}
