//! What a game or a layer says about the changes that a load cannot work out for itself.

use std::any::type_name;
use std::cell::RefCell;
use std::fmt;

use dotwork_describe::{Decoder, Describe, Encoder, Shape};
use dotwork_ecs::image::Identity;
use dotwork_ecs::{Result, World};

/// How to load the saves, baked scenes and blobs that an earlier version of the program wrote.
///
/// Added and reordered components and fields, aliases and wider numbers need nothing here. Give these
/// to one load of a save, or to [every load](crate::ComponentTypes::with_migrations).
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
    pub(super) steps: Vec<Step>,
    pub(super) renamed_systems: Vec<(String, String)>,
    pub(super) moved_locals: Vec<(String, usize, usize)>,
    pub(super) kept_filters: Vec<String>,
    pub(super) discarded: Vec<String>,
    pub(super) discards_unclaimed: bool,
}

pub(super) type Step = Box<dyn FnOnce(&mut World) -> Result>;

/// Whether `label` names the type or system that has this name and path. A label is the name, the
/// whole path, or the end of the path with at least one module.
pub fn is_label_of(label: &str, name: &str, path: &str) -> bool {
    let is_whole_end = |start: &str| start.is_empty() || start.ends_with("::");
    label == name || label.contains("::") && path.strip_suffix(label).is_some_and(is_whole_end)
}

/// A type's names and shape.
pub(super) struct Described {
    pub identity: Identity,
    pub shape: Shape,
}

impl Described {
    pub fn of<T: Describe>() -> Self {
        Self { identity: Identity::new(&T::stable_name(), type_name::<T>()), shape: T::shape() }
    }

    /// Whether it has the name of a stored type, or an alias for it.
    pub fn stands_for(&self, stored: &Identity) -> bool {
        let is_alias = |alias: &&str| is_label_of(alias, &stored.name, &stored.path);
        self.identity.name == stored.name || self.shape.aliases().iter().any(is_alias)
    }
}

pub(super) struct Conversion {
    pub old: Described,
    pub new: Described,
    /// Reads one old value, and writes the new.
    pub run: RefCell<Box<dyn FnMut(&mut Decoder, &mut Encoder) -> Result>>,
}

impl Migrations {
    /// No migrations, so that any change which needs one is an error.
    pub fn new() -> Self {
        Self::default()
    }

    /// Converts each stored component, resource, blob or system state that has the name and the fields
    /// of `Old`. `New` is the current type, or the `Old` of another conversion.
    pub fn convert<Old: Describe, New: Describe>(
        mut self,
        mut convert: impl FnMut(Old) -> Result<New> + 'static,
    ) -> Self {
        self.conversions.push(Conversion {
            old: Described::of::<Old>(),
            new: Described::of::<New>(),
            run: RefCell::new(Box::new(move |input, out| {
                convert(Old::decode(input)?).map(|new| new.encode(out))
            })),
        });
        self
    }

    /// Runs `step` on the loaded world, such as to split a component in two. Several run in order.
    /// For a baked scene, that is a world with only the scene, section or prefab that is loading.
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

    /// Leaves behind the stored component, resource, system or playback point of this name, or the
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
}

impl fmt::Debug for Migrations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let converted: Vec<_> = self.conversions.iter().map(|of| &of.old.identity.name).collect();
        let mut migrations = f.debug_struct("Migrations");
        migrations.field("converted", &converted).field("discarded", &self.discarded);
        migrations.finish_non_exhaustive()
    }
}
