//! Transforms, hierarchies and host objects, written on the public API of the ECS.

mod components;
mod host;
mod local;

pub use components::{Child, Children, LocalToWorld, Parent, PostTransform};
use dotwork_ecs::{Changed, Group, IntoSystem, Query, Result, Without, World};
pub use host::{HostTransform, for_each_transform};
pub use local::LocalTransform;

/// The group that updates child lists and world matrices. It runs after the other systems of
/// [`Simulation`](dotwork_ecs::groups::Simulation), unless a constraint says otherwise.
#[derive(Clone, Copy, Debug)]
pub struct Transforms;

impl Group for Transforms {}

/// Adds the group [`Transforms`] and its systems.
pub fn transform_plugin(world: &mut World) -> Result {
    world.add_system(Transforms.trailing())?;
    world.add_system(place_roots.in_group(Transforms))?;
    Ok(())
}

fn place_roots(
    mut roots: Query<
        (&mut LocalToWorld, &LocalTransform),
        (Without<Parent>, Changed<LocalTransform>),
    >,
) {
    roots.schedule_parallel(|(world, local)| world.0 = local.to_matrix());
}
