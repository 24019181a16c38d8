//! The types that a save mentions, and the others of the same names that its writer had.
//!
//! A type that has moved to another module is found by its name. The list of namesakes lets a load
//! tell such a type from one that was there all along.

use std::collections::BTreeSet;

use dotwork_assets::ComponentTypes;
use dotwork_assets::container::add_streamed_types;
use dotwork_assets::migration::Namesake;
use dotwork_ecs::image::{CommandKind, Identity, Image, Reach, ValueImage};
use dotwork_ecs::{ComponentType, World, registered_components};

/// The component types of entities, filters and commands. Without paths, each entry of the image's
/// own list of types counts as another.
pub(super) fn stored_components(image: &Image) -> Vec<Identity> {
    let mut all = BTreeSet::new();
    for filter in image.systems.iter().flat_map(|system| &system.filters) {
        all.extend(
            filter.changed.iter().cloned().chain(filter.shared.iter().map(ValueImage::identity)),
        );
    }
    let commands = image.commands.iter().flat_map(|buffer| &buffer.commands);
    for command in commands.filter(|command| command.kind != CommandKind::Custom) {
        all.extend(
            command.types.iter().cloned().chain(command.values.iter().map(ValueImage::identity)),
        );
        if let Reach::Query(query) | Reach::Members(query) = &command.reach {
            let tested = query.alternatives.iter().flat_map(|alternative| {
                alternative.needs.iter().map(|need| &need.0).chain(&alternative.changed)
            });
            all.extend(tested.chain(&query.written).chain(&query.read).cloned());
        }
    }
    let listed = Vec::from_iter(image.types.iter().map(|of| of.identity()));
    listed.iter().for_each(|identity| _ = all.remove(identity));
    listed.into_iter().chain(all).collect()
}

/// The resources that the saved world had, or had removed.
pub(super) fn stored_resources(image: &Image) -> Vec<Identity> {
    image
        .resources
        .iter()
        .map(ValueImage::identity)
        .chain(image.removed_resources.clone())
        .collect()
}

/// The namesakes of an image's types in this program, which uses the component types `used`.
pub(super) fn find(image: &Image, used: impl Iterator<Item = ComponentType>) -> Vec<Namesake> {
    let beside = |stored: Vec<Identity>| {
        let stored = BTreeSet::from_iter(stored);
        let names = BTreeSet::from_iter(stored.iter().map(|of| of.name.clone()));
        move |other: &Identity| names.contains(&other.name) && !stored.contains(other)
    };
    let is_component = beside(stored_components(image));
    let used = BTreeSet::from_iter(used.map(Identity::from).filter(&is_component));
    let components = registered_components().into_iter().map(Identity::from).filter(&is_component);
    let values = dotwork_describe::value_types().into_iter().map(Identity::from);
    let resources = values.filter(beside(stored_resources(image)));
    let all = BTreeSet::from_iter(components.chain(resources).chain(used.iter().cloned()));
    all.into_iter()
        .map(|identity| Namesake::new(identity.clone(), used.contains(&identity)))
        .collect()
}

/// The component types that a program is set up with, which have the first claim to a name.
pub(super) fn used_types(world: &World, given: &ComponentTypes) -> ComponentTypes {
    let mut types = given.clone().with::<dotwork_ecs::OfSystem>();
    types.extend(world.named_types());
    add_streamed_types(world, &mut types);
    types
}
