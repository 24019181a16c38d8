//! The meshes and terrains that a simulation uses, and the shapes that were built from them.
//!
//! Colliders with the same mesh and scale share one shape. Nothing here copies or reads a mesh or a
//! terrain, except to build a shape that does not exist yet.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use dotwork_describe::Describe;
use dotwork_ecs::{Entity, World};
use dotwork_terrain::Terrain;
use rapier3d::prelude::{MassProperties, Shape, SharedShape};

use super::HeightField;
use super::inertia::at_unit_density;
use crate::check::Checked;
use crate::collider::ColliderShape;
use crate::convert::to_shape;
use crate::mesh::ColliderMesh;
use crate::simulation::KnownCollider;

/// A scale that is taken from a rotated matrix is off in its last bits. This many are rounded away,
/// or else turned copies of a mesh would not share a shape.
const ROUNDED_BITS: u32 = 5;

/// The component from which a collider's shape is made.
#[derive(Describe, Clone)]
pub(crate) enum Geometry {
    Mesh(ColliderMesh),
    Terrain(Terrain),
}

impl Geometry {
    /// The entity's component that a shape needs, if it needs one.
    pub fn of(world: &World, entity: Entity, shape: ColliderShape) -> Option<Self> {
        match shape {
            ColliderShape::HeightField => world.try_get(entity).cloned().map(Self::Terrain),
            _ if shape.uses_mesh() => world.try_get(entity).cloned().map(Self::Mesh),
            _ => None,
        }
    }

    pub fn content_hash(&self) -> u64 {
        match self {
            Self::Mesh(mesh) => mesh.0.content_hash(),
            Self::Terrain(terrain) => terrain.content_hash(),
        }
    }
}

/// The content hash of a mesh, which of the shapes is made of it, and the bits of the scale.
type Key = (u64, u8, [u32; 3]);

#[derive(Clone)]
struct Built {
    shape: Weak<dyn Shape>,
    at_unit_density: MassProperties,
}

/// Clones share both maps until one of them gains an entry.
#[derive(Clone, Default)]
pub(crate) struct Shapes {
    /// All that was used since the last restart, and so all that the history refers to, by content
    /// hash.
    geometry: Arc<BTreeMap<u64, Geometry>>,
    /// A shape is released with its last collider. Its key stays until the next restart, so that the
    /// work that is counted does not depend on whether a snapshot has kept the shape alive.
    built: Arc<BTreeMap<Key, Built>>,
}

impl Shapes {
    pub fn from_stored(geometry: Vec<(u64, Geometry)>) -> Self {
        Self { geometry: Arc::new(BTreeMap::from_iter(geometry)), built: Arc::default() }
    }

    pub fn to_stored(&self) -> Vec<(u64, Geometry)> {
        self.geometry.iter().map(|(&hash, geometry)| (hash, geometry.clone())).collect()
    }

    pub fn geometry_of(&self, collider: &KnownCollider) -> Option<&Geometry> {
        self.geometry.get(&collider.mesh?)
    }

    /// The shape of a collider, and how many points it adds to what the history holds or a load must
    /// build. It is taken from this table or from one of `others` if it can be.
    pub fn shape(
        &mut self,
        collider: &KnownCollider,
        geometry: Option<&Geometry>,
        others: &[&Self],
    ) -> Checked<(SharedShape, usize)> {
        let (kind, scale) = (collider.settings.shape, collider.scale);
        let Some((hash, geometry)) = collider.mesh.zip(geometry) else {
            return Ok((to_shape(kind, None, scale)?, 0));
        };
        let is_new = !self.geometry.contains_key(&hash);
        let found = match geometry {
            Geometry::Terrain(terrain) if kind == ColliderShape::HeightField => {
                let field = HeightField::new(terrain.clone(), scale)?;
                (SharedShape::new(field), if is_new { terrain.heights().len() } else { 0 })
            }
            Geometry::Mesh(mesh) if kind.uses_mesh() => {
                let key = key_of(collider, hash);
                let work = if self.built.contains_key(&key) { 0 } else { mesh.points().len() };
                let find = |table: &Self| {
                    let built = table.built.get(&key)?;
                    Some((SharedShape(built.shape.upgrade()?), built.at_unit_density))
                };
                if let Some((shape, _)) = find(self) {
                    return Ok((shape, work));
                }
                let (shape, at_unit_density) = match others.iter().copied().find_map(find) {
                    Some(found) => found,
                    None => {
                        let shape = to_shape(kind, Some(mesh), key.2.map(f32::from_bits).into())?;
                        (shape.clone(), at_unit_density(&*shape))
                    }
                };
                let built = Built { shape: Arc::downgrade(&shape.0), at_unit_density };
                Arc::make_mut(&mut self.built).insert(key, built);
                (shape, work)
            }
            _ => (to_shape(kind, None, scale)?, 0),
        };
        if is_new {
            Arc::make_mut(&mut self.geometry).insert(hash, geometry.clone());
        }
        Ok(found)
    }

    /// The mass properties of a collider that has this shape.
    pub fn mass_properties(&self, collider: &KnownCollider, shape: &dyn Shape) -> MassProperties {
        let built = collider.mesh.and_then(|hash| self.built.get(&key_of(collider, hash)));
        let mut properties = built.map_or_else(|| at_unit_density(shape), |it| it.at_unit_density);
        if properties.mass() == 0.0 || collider.settings.mass == 0.0 {
            return MassProperties::default();
        }
        properties.set_mass(collider.settings.mass, true);
        properties
    }
}

fn key_of(collider: &KnownCollider, hash: u64) -> Key {
    let kind = match collider.settings.shape {
        ColliderShape::Hull => 0,
        ColliderShape::Hulls => 1,
        _ => 2,
    };
    let half = 1 << (ROUNDED_BITS - 1);
    let rounded = |factor: f32| factor.to_bits().wrapping_add(half) >> ROUNDED_BITS << ROUNDED_BITS;
    (hash, kind, collider.scale.to_array().map(rounded))
}

#[cfg(test)]
mod tests {
    use dotwork_math::{Random, Vec3};
    use dotwork_transform::LocalTransform;

    use super::*;
    use crate::{Collider, Physics, physics_plugin};

    /// The public API cannot show whether two shapes are the same allocation.
    #[test]
    fn shp_07_turned_copies_of_a_mesh_keep_one_shape_which_goes_with_the_last() {
        let (mut world, mut random) = (World::new(), Random::new(1, 0, 0));
        world.add_plugin(physics_plugin).unwrap();
        let mesh = ColliderMesh::new(Vec3::AXES.into(), vec![[0, 1, 2]]).unwrap();
        let mut copy = |_| {
            let place = LocalTransform::from_rotation(random.rotation()).with_scale(1.5);
            let place = LocalTransform { position: 99.0 * random.in_sphere(), ..place };
            world.spawn((place, Collider::new(ColliderShape::Mesh), mesh.clone()))
        };
        let copies = Vec::from_iter((0..100).map(&mut copy));
        world.update(0.01);
        let shape_in = |physics: &Physics| {
            Arc::downgrade(&physics.simulation.collider(copies[0]).unwrap().1.shared_shape().0)
        };
        let shape = shape_in(world.resource().unwrap());
        assert_eq!(shape.strong_count(), 100);

        let held = Physics::clone(world.resource().unwrap());
        Arc::make_mut(&mut world.resource_mut::<Physics>().unwrap().simulation).restart_from_now();
        assert_eq!(shape.strong_count(), 200);
        drop(held);
        copies.into_iter().for_each(|copy| _ = world.despawn(copy));
        world.update(0.02);
        assert_eq!(shape.strong_count(), 0);
    }
}
