//! Choosing the geometry of the baking world that agents walk on and around.

use std::collections::BTreeMap;

use dotwork_assets::Section;
use dotwork_bake::ExtraEntityOf;
use dotwork_ecs::{Entity, Failure, Result, Static, World};
use dotwork_graphics::{DetailLevel, DrawTable, Drawn, Graphics, Hidden};
use dotwork_math::Affine3;
use dotwork_terrain::Terrain;
use dotwork_transform::{LocalToWorld, LocalTransform};

use super::authoring::{NavBox, NavMembers};
use super::name_of;
use crate::mesh::{NavGeometry, NavGround};

/// All that is in the scene itself, is active and cannot move.
pub(super) fn geometry(world: &mut World) -> Result<NavGeometry> {
    let mut claims = BTreeMap::new();
    for members in world.query::<&NavMembers>().iter() {
        for &entity in &members.entities {
            // Two claims meet only where a baker leaves out an object that is in an area.
            let ground = claims.entry(entity).or_insert(members.ground);
            if members.ground == NavGround::Ignored {
                *ground = NavGround::Ignored;
            }
        }
    }
    let placed = Vec::from_iter(
        world.query::<(Entity, &LocalToWorld)>().iter().map(|(it, matrix)| (it, matrix.0)),
    );
    let volumes =
        Vec::from_iter(world.query::<(Entity, &NavBox)>().iter().map(|(it, volume)| (it, *volume)));

    let world = &*world;
    let blame = |entity, error| Failure::new(format!("{}: {error}", name_of(world, entity)));
    let mut gatherer = Gatherer {
        world,
        built_in: Graphics::default(),
        table: world.resource::<DrawTable>()?.clone(),
        #[cfg(feature = "physics")]
        colliders: Default::default(),
        geometry: NavGeometry::new(),
    };
    for (entity, NavBox { matrix, ground }) in volumes {
        gatherer.geometry.add_volume(matrix, ground).map_err(|error| blame(entity, error))?;
    }
    for (entity, matrix) in placed {
        let can_move = world.has::<LocalTransform>(entity) && !world.has::<Static>(entity);
        let ground =
            world.try_get::<NavGround>(entity).or_else(|| claims.get(&primary(world, entity)));
        let ground = ground.copied().unwrap_or(NavGround::WALKABLE);
        if !can_move && ground != NavGround::Ignored {
            gatherer.add(entity, matrix, ground).map_err(|error| blame(entity, error))?;
        }
    }
    Ok(gatherer.geometry)
}

struct Gatherer<'a> {
    world: &'a World,
    built_in: Graphics,
    table: DrawTable,
    #[cfg(feature = "physics")]
    colliders: super::colliders::Colliders,
    geometry: NavGeometry,
}

impl Gatherer<'_> {
    /// Adds an entity's terrain, or else its collider, or else its mesh.
    fn add(&mut self, entity: Entity, matrix: Affine3, ground: NavGround) -> Result {
        let (world, geometry) = (self.world, &mut self.geometry);
        geometry.section = world.try_get::<Section>(entity).map_or(0, |section| section.0);
        if let Some(terrain) = world.try_get::<Terrain>(entity) {
            return geometry.add_terrain(terrain, matrix, ground);
        }
        #[cfg(feature = "physics")]
        if self.colliders.add(world, entity, matrix, ground, geometry)? {
            return Ok(());
        }
        let is_far_level =
            world.try_get::<DetailLevel>(entity).is_some_and(|level| level.near > 0.0);
        let is_hidden = world.is_enabled::<Hidden>(entity).unwrap_or(false);
        let drawn = world.try_get::<Drawn>(entity).filter(|_| !is_far_level && !is_hidden);
        let table = world.try_get::<DrawTable>(entity).unwrap_or(&self.table);
        match drawn.and_then(|drawn| self.built_in.mesh(drawn.mesh, Some(table))) {
            Some(mesh) => geometry.add_mesh(mesh, matrix, ground),
            None => Ok(()),
        }
    }
}

/// The primary entity of the object that an entity belongs to.
pub(super) fn primary(world: &World, entity: Entity) -> Entity {
    world.try_get::<ExtraEntityOf>(entity).map_or(entity, |owner| owner.0)
}
