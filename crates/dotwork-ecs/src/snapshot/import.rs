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

/// Leaves room to count on, and to mark a version in its top bit.
const MAX_VERSION: u64 = 1 << 62;

impl World {
    /// An image of just the systems, resources and playback points, with their present state: what an older image
    /// has to be fitted to. It first runs the `create` hooks that are waiting.
    #[doc(hidden)]
    pub fn outline(&mut self) -> Result<Image, Error> {
        let (systems, mut resources) = (self.save_systems()?, SavedResources::default());
        self.resources.save(&mut resources);
        let (systems, points) = (systems.export()?, self.queues.points());
        let mut image = Image { systems, points, ..Image::default() };
        resources.export(&mut image).map(|()| image)
    }

    /// Replaces the world's state with an image's, as [`restore`](Self::restore) would.
    ///
    /// It first runs the `create` hooks that are waiting. Beyond that, an error changes nothing.
    ///
    /// The image's components must have the names and shapes of some among `types`, or among those
    /// that the world has met. Its systems must be in the world already. Of the systems and
    /// resources that it lacks, those that it has removed go, and so do the resources that were
    /// inserted after the world's set-up. The others keep their values.
    #[doc(hidden)]
    pub fn import(&mut self, image: &Image, types: &[ComponentType]) -> Result<(), Error> {
        self.import_keeping_systems(image, types).map(|removed| self.forget_systems(&removed))
    }

    /// Like [`import`](Self::import), but the systems that the image has removed are only switched
    /// off, so that a restore can still undo it. It gives them, for `forget_systems`.
    #[doc(hidden)]
    pub fn import_keeping_systems(
        &mut self,
        image: &Image,
        types: &[ComponentType],
    ) -> Result<Vec<SystemId>, Error> {
        let mut systems = self.save_systems()?;
        let clock = clock_of(image)?;
        let met = self.storage().archetypes.iter().flat_map(|of| of.types.iter().copied());
        let given = types.iter().copied().chain(self.named_types()).map(|of| of.0);
        // Every query names the markers that it skips.
        let markers = types_of::<(Prefab, Disabled, OfSystem)>();
        let known = KnownTypes::new(given.chain(met).chain(markers));
        let types = image.types.iter().map(|of| known.stored_as(of));
        let types = types.collect::<Result<Vec<_>, _>>()?;

        let removed = systems.import(image, &known)?;
        let resources = self.resources.import(image)?;
        let queues = self.queues.import(image, &known, &self.accepted_commands)?;
        let storage = self.storage_mut().import(image, &types)?;
        let (world, version, met) = (Some(self.id), image.version, Default::default());
        self.restore(&Snapshot {
            world,
            version,
            clock,
            storage,
            systems,
            resources,
            queues,
            met,
        })?;
        self.stage.was_captured = true;
        self.storage_mut().recount_versions();
        self.give_systems_their_entities();
        Ok(removed.into_iter().map(|index| self.system_id(index)).collect())
    }

    fn save_systems(&mut self) -> Result<SavedSystems, Error> {
        self.pause("load an image")?;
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
