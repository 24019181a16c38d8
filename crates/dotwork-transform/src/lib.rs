//! Transforms, hierarchies and host objects, written on the public API of the ECS.
//!
//! ```
//! use dotwork_ecs::*;
//! use dotwork_transform::*;
//!
//! let mut world = World::new();
//! world.add_plugin(transform_plugin)?;
//! let at = |x| (LocalTransform::from_xyz(x, 0.0, 0.0), LocalToWorld::default());
//! let ship = world.spawn(at(100.0));
//! let mast = world.spawn((at(2.0), Parent(ship)));
//!
//! world.update(0.1);
//! assert_eq!(world.get::<LocalToWorld>(mast)?.position().x, 102.0);
//! assert_eq!(world.get::<Children>(ship)?[..], [Child(mast)]);
//! # Ok::<(), Failure>(())
//! ```

mod ancestry;
mod commands;
mod companion;
mod components;
mod error;
mod hierarchy;
mod host;
mod late;
mod links;
mod local;
mod long_chain;
mod propagate;

pub use ancestry::{Ancestry, world_matrix};
pub use commands::{HierarchyCommands, accept_hierarchy_commands};
pub use companion::{Companion, Companions, HostObject, companion_plugin};
pub use components::{Child, Children, LocalToWorld, Parent, PostTransform};
use dotwork_ecs::groups::{EndPresentation, EndSimulation, Presentation};
use dotwork_ecs::{ComponentType, Group, Result, SystemKey, SystemOptions, World};
pub use error::HierarchyError;
pub use hierarchy::Hierarchy;
pub use host::{HostTransform, for_each_transform};
pub use local::LocalTransform;

/// The group that updates world matrices. It runs after the other systems of
/// [`Simulation`](dotwork_ecs::groups::Simulation), unless a constraint says otherwise.
///
/// What is spawned or moved later in the frame is placed at the end of the simulation, or else at
/// the end of the presentation, so it is drawn where it belongs.
#[derive(Group, Clone, Copy, Debug)]
pub struct Transforms;

/// Adds the group [`Transforms`] and its systems.
///
/// # Errors
/// If the world has that group already, which [`World::add_plugin`] rules out.
pub fn transform_plugin(world: &mut World) -> Result {
    world.despawn_sources_on_exit::<Parent>();
    world.add_system(Transforms.trailing())?;
    world.add_system(links::list_children.in_group(Transforms))?;
    world.add_system(propagate::place_roots.in_group(Transforms))?;
    world.add_system(propagate::place_children.in_group(Transforms))?;
    world.add_system(
        late::place_after_simulation.last().trailing().after(SystemKey::of::<EndSimulation>()),
    )?;
    let last = late::place_after_presentation.in_group(Presentation).last().trailing();
    world.add_system(last.after(SystemKey::of::<EndPresentation>()))?;
    Ok(())
}

/// Every component type of this layer. A loader prefers these when a game has a type of the same name.
pub fn transform_types() -> impl Iterator<Item = ComponentType> {
    [
        ComponentType::of::<LocalTransform>(),
        ComponentType::of::<LocalToWorld>(),
        ComponentType::of::<PostTransform>(),
        ComponentType::of::<Parent>(),
        ComponentType::of::<Children>(),
    ]
    .into_iter()
}
