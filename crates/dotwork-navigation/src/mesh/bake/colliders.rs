//! Colliders as geometry. What stops a body should stop an agent, whether or not it is drawn.

use dotwork_assets::Blob;
use dotwork_ecs::{Entity, Result, World};
use dotwork_graphics::{Mesh, Submesh};
use dotwork_math::{Affine3, Quat, Vec3};
use dotwork_physics::{Collider, ColliderMesh};

use crate::mesh::{NavGeometry, NavGround};

/// The surfaces of the colliders that are made of meshes, so that each is worked out once however
/// often it is placed.
#[derive(Default)]
pub(super) struct Colliders(Vec<(ColliderMesh, Collider, Blob<Mesh>)>);

impl Colliders {
    /// Adds an entity's collider, and says whether that stands in for what the entity draws. A
    /// trigger does, and adds nothing.
    pub fn add(
        &mut self,
        world: &World,
        entity: Entity,
        matrix: Affine3,
        ground: NavGround,
        geometry: &mut NavGeometry,
    ) -> Result<bool> {
        let is_enabled = world.is_enabled::<Collider>(entity).unwrap_or(false);
        let Some(collider) = world.try_get::<Collider>(entity).filter(|_| is_enabled) else {
            return Ok(false);
        };
        match world.try_get::<ColliderMesh>(entity) {
            _ if collider.is_trigger => {}
            // Physics scales a collider that is turned along other axes than a matrix would.
            Some(mesh) if collider.rotation == Quat::IDENTITY => {
                geometry.add_mesh(self.surface(collider, mesh)?, matrix, ground)?;
            }
            mesh => {
                let part = to_submesh(collider.triangles(mesh, &matrix)?);
                geometry.add_triangles(&part.positions, &part.triangles, ground)?;
            }
        }
        Ok(true)
    }

    fn surface(&mut self, collider: &Collider, mesh: &ColliderMesh) -> Result<&Blob<Mesh>> {
        let known = self.0.iter().rposition(|known| known.0 == *mesh && known.1 == *collider);
        if known.is_none() {
            let part = to_submesh(collider.triangles(Some(mesh), &Affine3::IDENTITY)?);
            self.0.push((mesh.clone(), *collider, Blob::new(&Mesh::new("", [part]))?));
        }
        Ok(&self.0[known.unwrap_or(self.0.len() - 1)].2)
    }
}

fn to_submesh(triangles: Vec<[Vec3; 3]>) -> Submesh {
    let corners = (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|at| 3 * index + at));
    let corners = corners.collect();
    Submesh::new(triangles.into_flattened(), corners)
}
