//! References between sections. They are cut when baking, so that a scene is the same whether it
//! is streamed, loaded whole or run from its source.

use std::path::Path;

use dotwork_ecs::{ComponentType, Entity, World};
use dotwork_scene::{Name, Section};
use dotwork_transform::Parent;

use crate::wording::quote;
use crate::{Location, Position, Problem, limits};

pub(crate) fn section_of(world: &World, entity: Entity) -> u32 {
    world.try_get::<Section>(entity).map_or(0, |section| section.0)
}

/// Whether an entity in `section` may refer to `target`.
pub(crate) fn may_refer(world: &World, section: u32, target: Entity) -> bool {
    [0, section].contains(&section_of(world, target))
}

/// Makes each reference null that leads into another section than 0, and warns of it.
pub(super) fn cut_references(world: &mut World, scene: &Path) -> Vec<Problem> {
    if world.chunks().all(|chunk| chunk.get::<Section>().is_none()) {
        return Vec::new();
    }
    // No parent link is made across sections in the first place.
    let has_references =
        |ty: &ComponentType| ty.has_entities() && *ty != ComponentType::of::<Parent>();
    let mut holders = Vec::new();
    for chunk in world.chunks() {
        for component in chunk.types().filter(has_references) {
            holders.extend(chunk.entities().iter().map(|&entity| (entity, component)));
        }
    }

    let (mut scratch, mut warnings) = (World::new(), Vec::new());
    for (entity, component) in holders {
        let (copy, section, mut lost) = (scratch.spawn(()), section_of(world, entity), None);
        let mut cut = |target| match may_refer(world, section, target) {
            true => target,
            false => {
                lost = Some(target);
                Entity::NULL
            }
        };
        // A component that cannot be cloned keeps its references until it is streamed.
        let copied = scratch.copy_component_from(copy, world, entity, component, &mut cut);
        if let (Ok(()), Some(target)) = (copied, lost) {
            (world.copy_component_from(entity, &scratch, copy, component, &mut |same| same))
                .expect("it was cloned just now");
            if warnings.len() < limits::PROBLEMS {
                warnings.push(warning(world, scene, component, [entity, target]));
            }
        }
        scratch.remove::<dotwork_ecs::LinkedGroup>(copy);
        scratch.despawn(copy);
    }
    warnings
}

fn warning(world: &World, scene: &Path, component: ComponentType, pair: [Entity; 2]) -> Problem {
    let [from, to] = pair.map(|entity| {
        let name = world.try_get::<Name>(entity).map(|name| quote(name));
        format!(
            "{} in section {}",
            name.as_deref().unwrap_or("an entity"),
            section_of(world, entity)
        )
    });
    Problem {
        location: Location { file: scene.to_owned(), position: Position::File },
        message: format!("`{component}` of {from} refers to {to}, so the reference is null"),
        help: Some("an entity can refer only to its own section and to section 0".to_owned()),
    }
}
