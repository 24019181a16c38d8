//! Loading an image: it is checked and turned into a snapshot, which is then restored.

use super::Snapshot;
use super::image::Image;
use super::known_types::{KnownTypes, invalid};
use super::resources::SavedResources;
use super::systems::SavedSystems;
use crate::bundle::types_of;
use crate::component::{ComponentType, Disabled, OfSystem, Prefab};
use crate::error::Error;
use crate::system::SystemId;
use crate::world::{Clock, World};

/// The limit on an image's version. It leaves room for the world to go on counting, and keeps clear
/// the top two bits, which columns use as flags.
const MAX_VERSION: u64 = 1 << 61;

/// An import whose last step has yet to be taken. See [`World::begin_import`].
#[derive(Debug)]
#[must_use = "the systems that the image has removed stay in the world until `finish`"]
pub struct PendingImport {
    removed: Vec<SystemId>,
}

impl PendingImport {
    /// Removes the systems that the image has removed. As in a restore, no hook runs. In any world
    /// but the one that began the import, it does nothing.
    pub fn finish(self, world: &mut World) {
        for SystemId { world: id, index } in self.removed {
            if id == world.id && world.systems.get(index).is_some_and(|node| !node.is_busy) {
                world.note_removed(index);
                world.discard(index);
            }
        }
    }
}

impl World {
    /// An [image](crate::image) of just the systems, resources and playback points, in their present
    /// state. An image from an older version of the program has to be fitted to these before it is
    /// imported. The `create` hooks that are waiting run first.
    ///
    /// # Errors
    /// If a system is running, a hook fails, or a value cannot be encoded.
    pub fn outline(&mut self) -> Result<Image, Error> {
        let (systems, mut resources) = (self.save_systems()?, SavedResources::default());
        self.resources.save(&mut resources);
        let (systems, points) = (systems.export(true)?, self.queues.points());
        let mut image = Image { systems, points, ..Image::default() };
        resources.export(&mut image).map(|()| image)
    }

    /// Replaces the world's state with that of an [image](crate::image), as
    /// [`restore`](Self::restore) does with a snapshot.
    ///
    /// Each component of the image must have the name and shape of one among `types`, or of one
    /// that the world's queries or entities have used. Its systems must be in the world already.
    /// Systems and resources that the image has removed go, and so do resources that it lacks and
    /// that were [inserted late](Self::late_resource_types). Others that it lacks keep their values.
    ///
    /// # Errors
    /// If a system is running, or the image is inconsistent or does not fit the program. The
    /// `create` hooks that were waiting have then run, and nothing else has changed.
    pub fn import(&mut self, image: &Image, types: &[ComponentType]) -> Result<(), Error> {
        self.begin_import(image, types).map(|import| import.finish(self))
    }

    /// Does all of an [`import`](Self::import) that a restore can undo: the systems that the image
    /// has removed are only switched off. A loader can then run migrations that may fail, and either
    /// finish the import or go back to a snapshot from before it.
    ///
    /// # Errors
    /// The same as those of `import`.
    pub fn begin_import(
        &mut self,
        image: &Image,
        types: &[ComponentType],
    ) -> Result<PendingImport, Error> {
        let mut systems = self.save_systems()?;
        let clock = clock_of(image)?;
        let seen_types = self.storage().archetypes.iter().flat_map(|of| of.types.iter().copied());
        let given = types.iter().copied().chain(self.named_types()).map(|of| of.0);
        // Every query names these tags, because it excludes them by default.
        let markers = types_of::<(Prefab, Disabled, OfSystem)>();
        let known = KnownTypes::new(given.chain(seen_types).chain(markers));
        let types = image.types.iter().map(|of| known.stored_as(of));
        let types = types.collect::<Result<Vec<_>, _>>()?;

        let removed = systems.import(image, &known)?;
        let resources = self.resources.import(image)?;
        let queues = self.queues.import(image, &known, &self.accepted_commands)?;
        let storage = self.storage_mut().import(image, &types, &known)?;
        let (world, version, seen_types) = (Some(self.id), image.version, Default::default());
        self.restore(&Snapshot {
            world,
            version,
            clock,
            storage,
            systems,
            resources,
            queues,
            seen_types,
        })?;
        self.stage.was_captured = true;
        self.storage_mut().recount_versions();
        self.restructure(|storage| storage.distrust_links(image.links_written_since));
        self.give_systems_their_entities();
        Ok(PendingImport { removed: removed.into_iter().map(|at| self.system_id(at)).collect() })
    }

    fn save_systems(&mut self) -> Result<SavedSystems, Error> {
        self.require_idle("load an image")?;
        self.create_systems()?;
        self.complete_jobs();
        let mut systems = SavedSystems::default();
        self.systems.save(&mut systems).map(|()| systems)
    }
}

fn clock_of(image: &Image) -> Result<Clock, Error> {
    if !(1..MAX_VERSION).contains(&image.version) {
        Err(invalid(format!("its change version is {}", image.version)))
    } else if image.max_delta.is_nan() || image.max_delta <= 0.0 {
        Err(invalid(format!("its cap on a frame's time is {}", image.max_delta)))
    } else if !image.pushed_times.iter().chain([&image.time]).all(|time| time.is_finite()) {
        Err(invalid("its time is not a finite number"))
    } else {
        Ok(Clock {
            now: image.time,
            max_delta: image.max_delta,
            pushed: image.pushed_times.clone(),
        })
    }
}
