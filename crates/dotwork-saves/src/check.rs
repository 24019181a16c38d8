//! Finding out early whether a program's saves can be written, and loaded again by a new run.

use std::collections::BTreeSet;

use dotwork_assets::ComponentTypes;
use dotwork_assets::container::quoted;
use dotwork_ecs::image::{CommandKind, Identity, Image, StateWatch};
use dotwork_ecs::{World, registered_components};

use crate::error::{Result, SaveError, refused};
use crate::namesakes::{stored_components, used_types};
use crate::save::Save;

/// What a new run of a program can load, which its saves are checked against.
#[derive(Debug)]
pub struct SaveCheck {
    /// The types that the program has at its start. Registered ones are looked up when needed.
    at_start: BTreeSet<Identity>,
    watch: StateWatch,
}

impl SaveCheck {
    /// `world` has been set up and has run no frame, and `types` is what its loads will be given.
    pub fn new(world: &World, types: &ComponentTypes) -> Self {
        let mut components = used_types(world, types);
        components.extend(world.chunks().flat_map(|chunk| chunk.types()));
        let resources = world.resource_types().into_iter().map(Identity::from);
        let at_start = components.iter().map(Identity::from).chain(resources).collect();
        Self { at_start, watch: StateWatch::default() }
    }

    /// Refuses a world whose entities, resources or systems could not be saved and loaded. It costs
    /// next to nothing unless the world has gained a type or a system since the last call.
    ///
    /// # Errors
    /// With the name of what stands in the way.
    pub fn check_world(&mut self, world: &mut World) -> Result<(), SaveError> {
        let image = self.watch.image_if_new(world).map_err(refused);
        let checked = image.and_then(|image| image.iter().try_for_each(|of| self.check(of, world)));
        checked.map_err(|kind| kind.at(None))
    }

    /// Refuses a save of `world` that a new run could not load.
    ///
    /// # Errors
    /// With the name of the type that it would not know.
    pub fn check_save(&self, save: &Save, world: &World) -> Result<(), SaveError> {
        self.check(&save.contents.image, world).map_err(|kind| kind.at(None))
    }

    fn check(&self, image: &Image, world: &World) -> Result<()> {
        let mut unknown = BTreeSet::from_iter(stored_components(image));
        // The `create` hooks that a load runs first insert their resources again.
        let late = world.late_resource_types().into_iter().map(Identity::from);
        unknown.extend(late.filter(|late| image.resources.iter().any(|of| of.identity() == *late)));
        unknown.retain(|of| !self.at_start.contains(of));
        if !unknown.is_empty() {
            let components = registered_components().into_iter().map(Identity::from);
            let values = dotwork_describe::value_types().into_iter().map(Identity::from);
            components.chain(values).for_each(|known| _ = unknown.remove(&known));
        }
        let commands = image.commands.iter().flat_map(|buffer| &buffer.commands);
        let custom = commands.filter(|of| of.kind == CommandKind::Custom).flat_map(|of| &of.values);
        let custom = BTreeSet::from_iter(custom.map(|value| value.identity()));
        unknown.extend(custom.into_iter().filter(|of| !world.accepts_command(of)));
        unknown.first().map_or(Ok(()), |Identity { path, .. }| {
            Err(refused(format!(
                "a new run of this program could not load {}, since a type that is generic or \
                 described by hand cannot register itself\n\
                 help: write `dotwork::ecs::register_type!(..)` with that type, outside any function",
                quoted(path)
            )))
        })
    }
}
