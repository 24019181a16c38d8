//! Which way cameras and lights face.
//!
//! In a world they face their entity's +Z, as a model does, so that `look_at` aims all three alike.
//! In scene files, in glTF and in files of format 1 they face -Z. An entity from one of those gets
//! a half turn about its Y axis, which leaves the picture as it was.

use dotwork_ecs::{AnyOf, Component, Entity, IncludeDisabled, IncludePrefabs, World};
use dotwork_math::{Affine3, Mat3, Quat};
use dotwork_transform::{LocalToWorld, LocalTransform, Parent, PostTransform};

use crate::camera::{Camera, Light, LightKind};
use crate::drawn::Drawn;

/// Makes the entity's [`Camera`] or [`Light`] face its -Z instead of its +Z.
///
/// A bake adds it where a camera or light shares its object with a mesh or a collider, which
/// must not be turned with it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FacesBackward;

impl FacesBackward {
    /// Half a turn about the Y axis.
    pub const HALF_TURN: Quat = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);

    /// The matrix whose +Z is where an entity with this tag and world matrix faces.
    pub fn turned(matrix: Affine3) -> Affine3 {
        let Mat3 { x_axis, y_axis, z_axis } = matrix.matrix3;
        Affine3::from_cols(-x_axis, y_axis, -z_axis, matrix.translation)
    }
}

/// What an entity needs so that a camera or light that was authored facing -Z keeps its direction.
///
/// An importer asks this of each entity that it has given a camera or a light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Refacing {
    /// Nothing on it has a direction.
    #[default]
    None,
    /// A half turn, which its children must undo.
    HalfTurn,
    /// The tag [`FacesBackward`].
    Tag,
}

impl Refacing {
    /// What this entity needs.
    pub fn of(world: &World, entity: Entity) -> Self {
        let is_directed = |light: &Light| light.kind != LightKind::Point;
        if !world.has::<Camera>(entity) && !world.try_get(entity).is_some_and(is_directed) {
            return Self::None;
        }
        // Physics is a later layer, so its collider is known here only by its stable name.
        let mut types = world.chunk_of(entity).into_iter().flat_map(|chunk| chunk.types());
        let has_shape = world.has::<Drawn>(entity) || types.any(|of| of.name() == "Collider");
        if has_shape { Self::Tag } else { Self::HalfTurn }
    }
}

/// Brings the cameras and lights of a world that was read from a file of format 1 up to date.
pub(crate) fn reface_all(world: &mut World) {
    type Everything = (IncludePrefabs, IncludeDisabled);
    let aimed = world.query_filtered::<(), (AnyOf<(Camera, Light)>, Everything)>().entities();
    let has_place =
        |entity| world.has::<LocalToWorld>(entity) || world.has::<LocalTransform>(entity);
    let need_of = |entity| match Refacing::of(world, entity) {
        Refacing::HalfTurn if !has_place(entity) => Refacing::Tag,
        need => need,
    };
    let needing = |needed| {
        let is_needed = |&entity: &Entity| need_of(entity) == needed;
        aimed.iter().copied().filter(is_needed).collect::<Vec<_>>()
    };
    let (mut turned, tagged) = (needing(Refacing::HalfTurn), needing(Refacing::Tag));
    world.add_all(tagged, FacesBackward).expect("the entities are alive");
    if turned.is_empty() {
        return;
    }

    let half_turn = LocalTransform::from_rotation(FacesBackward::HALF_TURN);
    for &entity in &turned {
        if let Ok(local) = world.get_mut::<LocalTransform>(entity) {
            *local = *local * half_turn;
        }
        if let Ok(PostTransform(post)) = world.get_mut(entity) {
            *post = half_turn.to_matrix() * FacesBackward::turned(*post);
        }
        if let Ok(LocalToWorld(matrix)) = world.get_mut(entity) {
            *matrix = FacesBackward::turned(*matrix);
        }
    }
    turned.sort_unstable();
    let links = world.query_filtered::<(Entity, &Parent), Everything>();
    let children = links.iter().filter(|(_, parent)| turned.binary_search(&parent.0).is_ok());
    for child in children.map(|(child, _)| child).collect::<Vec<_>>() {
        if let Ok(local) = world.get_mut::<LocalTransform>(child) {
            *local = half_turn * *local;
        }
    }
}
