//! What a file of format 1 needs, beyond the migration of its types, to mean what it meant then.

use std::collections::HashSet;

use dotwork_assets::{Format1Upgrade, StoredLayer, inventory};
use dotwork_describe::Describe;
use dotwork_ecs::image::{CommandKind, Encoded, Identity, Image, Reach, ValueImage};
use dotwork_ecs::{ComponentType, Entity, World};
use dotwork_transform::LocalTransform;

use crate::camera::{Camera, Light, LightKind};
use crate::facing::{FacesBackward, Refacing, reface_all};

inventory::submit!(
    StoredLayer::new("dotwork-graphics")
        .with_types(|| ComponentType::list::<crate::Components>().into_iter().collect())
        .with_format_1(Format1Upgrade {
            world: reface_all,
            child_correction,
            commands: upgrade_waiting_commands,
        })
);

/// A child undoes its parent's half turn.
fn child_correction(world: &World, parent: Entity) -> Option<LocalTransform> {
    let is_turned = Refacing::of(world, parent) == Refacing::HalfTurn;
    is_turned.then(|| LocalTransform::from_rotation(FacesBackward::HALF_TURN))
}

/// Tags the cameras and lights that waiting commands will create, whose poses face -Z.
fn upgrade_waiting_commands(image: &mut Image, types: &mut Vec<ComponentType>) {
    let aimed = [ComponentType::of::<Camera>(), ComponentType::of::<Light>()].map(Identity::from);
    let is_directed = |value: &ValueImage| {
        let light = || Light::decode(&mut value.value.decoder());
        value.identity() == aimed[0]
            || value.identity() == aimed[1] && light().is_ok_and(|of| of.kind != LightKind::Point)
    };
    // These are refaced with the world, so a command that replaces their camera must not turn them.
    let is_aimed = |&index: &u32| aimed.contains(&image.types[index as usize].identity());
    let holders = image.archetypes.iter().filter(|of| of.types.iter().any(is_aimed));
    let holders: HashSet<_> =
        holders.flat_map(|of| &of.chunks).flat_map(|of| &of.entities).collect();

    let tag = ComponentType::of::<FacesBackward>();
    let Identity { name, path } = tag.into();
    let value = ValueImage { name, path, shape: tag.shape(), value: Encoded::default() };
    for command in image.commands.iter_mut().flat_map(|buffer| &mut buffer.commands) {
        let is_new = match (command.kind, &command.reach) {
            (CommandKind::Add, Reach::Target) => !holders.contains(&command.target),
            (kind, _) => matches!(kind, CommandKind::Spawn | CommandKind::Add),
        };
        if is_new && command.values.iter().any(is_directed) {
            command.values.push(value.clone());
        }
    }
    types.push(tag);
}
