//! What a world can do with whole branches of its hierarchy, at once.

use dotwork_ecs::{Entity, Error, LinkedGroup, World};
use dotwork_math::{Affine3, Mat3, Vec3};

use crate::ancestry::{Matrices, check_alive, matrix_of, matrix_under, owned_matrix, parent_of};
use crate::links::is_alive;
use crate::propagate::product;
use crate::{HierarchyError, LocalToWorld, LocalTransform, Parent, PostTransform};

/// Stretch or shear below this is taken for rounding, and gets no [`PostTransform`].
const ROUNDING: f32 = 1e-5;

/// Methods of [`World`] that follow [`Parent`] links as they are now, with no need for an update.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_transform::*;
/// let mut world = World::new();
/// let cart = world.spawn(LocalTransform::from_xyz(10.0, 0.0, 0.0));
/// let barrel = world.spawn(LocalTransform::from_xyz(12.0, 0.0, 0.0));
///
/// world.reparent_in_place(barrel, Some(cart))?;
/// assert_eq!(world.get::<LocalTransform>(barrel)?.position.x, 2.0);
/// assert_eq!(world.world_matrix(barrel)?.translation.x, 12.0);
///
/// world.despawn_recursive(cart);
/// assert_eq!(world.entity_count(), 0);
/// # Ok::<(), Failure>(())
/// ```
pub trait Hierarchy: sealed::Sealed {
    /// The matrix that an update would give the entity now, bit for bit. It writes nothing.
    ///
    /// # Errors
    /// If the entity is gone, or its parents form a loop.
    fn world_matrix(&mut self, entity: Entity) -> Result<Affine3, HierarchyError>;

    /// Gives `child` another parent, or none, and the [`LocalTransform`] that keeps it where it is.
    ///
    /// Stretch and shear that a local transform cannot undo go into its [`PostTransform`].
    ///
    /// # Errors
    /// If either is gone, the child needs a local transform and has none, the parents form a loop or
    /// would, or the new parent has a scale of zero.
    fn reparent_in_place(
        &mut self,
        child: Entity,
        parent: Option<Entity>,
    ) -> Result<(), HierarchyError>;

    /// Destroys an entity and all below it, each as [`World::despawn`] does. Returns whether there
    /// was anything to destroy.
    fn despawn_recursive(&mut self, entity: Entity) -> bool;

    /// Instantiates a prefab at a position, or at a transform. The prefab's own rotation and scale
    /// still apply, inside those of `place`.
    ///
    /// The instance and its linked group get their world matrices at once, so they are never drawn
    /// where the prefab is.
    ///
    /// # Errors
    /// If the prefab has no [`LocalTransform`], or cannot be instantiated.
    fn instantiate_at(
        &mut self,
        prefab: Entity,
        place: impl Into<LocalTransform>,
    ) -> Result<Entity, HierarchyError>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for dotwork_ecs::World {}
}

impl Hierarchy for World {
    fn world_matrix(&mut self, entity: Entity) -> Result<Affine3, HierarchyError> {
        matrix_of(self, entity)
    }

    fn reparent_in_place(
        &mut self,
        child: Entity,
        parent: Option<Entity>,
    ) -> Result<(), HierarchyError> {
        self.update_links();
        [child].into_iter().chain(parent).try_for_each(|entity| check_alive(self, entity))?;
        let (old, mut local) = (parent_of(self, child), None);
        if owned_matrix(self, child).is_none() && old != parent {
            let mut matrix = self.get::<LocalTransform>(child)?.to_matrix();
            if let Some(old) = old {
                matrix = product(&matrix_of(self, old)?, &matrix);
            }
            if let Some(new) = parent {
                let inverse = inverse_of(&matrix_of(self, new)?);
                matrix = product(&inverse.ok_or(HierarchyError::Flattened(new))?, &matrix);
            }
            local = Some(matrix);
        }
        match parent.map(|parent| self.add(child, Parent(parent))) {
            Some(Err(Error::Loop { .. })) => return Err(HierarchyError::Loop(child)),
            Some(added) => added?,
            None => self.remove::<Parent>(child),
        };
        Ok(local.map_or(Ok(()), |matrix| set_local_matrix(self, child, &matrix))?)
    }

    #[track_caller]
    fn despawn_recursive(&mut self, entity: Entity) -> bool {
        if !is_alive(self, entity) {
            return self.despawn(entity);
        }
        self.update_links();
        let mut branch = Vec::with_capacity(16);
        branch.extend([entity].into_iter().chain(self.descendants::<Parent>(entity)));
        self.despawn_all(branch).is_ok()
    }

    fn instantiate_at(
        &mut self,
        prefab: Entity,
        place: impl Into<LocalTransform>,
    ) -> Result<Entity, HierarchyError> {
        self.get::<LocalTransform>(prefab)?;
        let instance = self.instantiate(prefab)?;
        place_instance(self, instance, place.into())?;
        Ok(instance)
    }
}

pub(crate) fn place_instance(
    world: &mut World,
    instance: Entity,
    place: LocalTransform,
) -> Result<(), Error> {
    let local = world.get_mut::<LocalTransform>(instance)?;
    *local = place * local.with_position(Vec3::ZERO);
    let mut matrices = Matrices::default();
    refresh_matrix(world, instance, &mut matrices)?;
    let members = world.try_get::<LinkedGroup>(instance).map_or(0, |group| group.len());
    (1..members).try_for_each(|at| {
        refresh_matrix(world, world.get::<LinkedGroup>(instance)?[at].0, &mut matrices)
    })
}

fn refresh_matrix(world: &mut World, entity: Entity, matrices: &mut Matrices) -> Result<(), Error> {
    if !world.has::<LocalToWorld>(entity) {
        return Ok(());
    }
    let matrix = match world.has::<Parent>(entity) {
        // A loop of parents is for the next update to report.
        true => matrices.get(world, entity),
        false => Some(matrix_under(world, None, entity)),
    };
    matrix.map_or(Ok(()), |matrix| world.set(entity, LocalToWorld(matrix)))
}

fn inverse_of(matrix: &Affine3) -> Option<Affine3> {
    let Mat3 { x_axis, y_axis, z_axis } = matrix.matrix3;
    let rows = Mat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
    let linear = rows.transpose() * (1.0 / z_axis.dot(rows.z_axis));
    let inverse = Affine3::from_mat3_translation(linear, -(linear * matrix.translation));
    inverse.is_finite().then_some(inverse)
}

/// Gives an entity the local transform nearest to `matrix`, and its post-transform the rest.
fn set_local_matrix(world: &mut World, entity: Entity, matrix: &Affine3) -> Result<(), Error> {
    let local = LocalTransform::from_matrix(matrix);
    world.set(entity, local)?;
    // The scale is that of the longest axis, so it is zero only if the whole matrix is.
    let unscale = 1.0 / local.scale;
    let rest = local.rotation.inverse().to_mat3() * (matrix.matrix3 * unscale);
    if local.scale > 0.0 && !rest.abs_diff_eq(Mat3::IDENTITY, ROUNDING) {
        let post = world.try_get::<PostTransform>(entity).copied().unwrap_or_default();
        world.add(entity, PostTransform(product(&Affine3::from_mat3(rest), &post.0)))?;
    }
    Ok(())
}
