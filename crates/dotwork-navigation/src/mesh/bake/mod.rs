//! Baking meshes from a scene's geometry.
//!
//! The bakers in [`authoring`] only leave notes in the baking world. A baking system then collects
//! the geometry with [`gather`], builds it for each surface, and spawns an entity for each piece.

mod authoring;
#[cfg(feature = "physics")]
mod colliders;
mod gather;

pub(crate) use authoring::leave_out;
use dotwork_assets::{Name, Section};
use dotwork_bake::{Baking, Phase};
use dotwork_ecs::{Entity, Failure, IncludePrefabs, Prefab, Result, World};

use super::NavSettings;
use super::build::TileCache;

pub(crate) fn add_bakers(baking: Baking) -> Baking {
    // It runs last, so that it also sees the geometry that other systems make.
    authoring::add_bakers(baking).system(Phase::PostBaking, bake_navigation)
}

fn bake_navigation(world: &mut World) -> Result {
    let surfaces = distinct_surfaces(world)?;
    let mut cache = world.remove_resource::<TileCache>().unwrap_or_default();
    if surfaces.is_empty() {
        return Ok(());
    }
    let result = bake_surfaces(world, &surfaces, &mut cache);
    if result.is_ok() {
        cache.forget_unused();
    }
    world.insert_left_out_resource(cache);
    result
}

fn bake_surfaces(
    world: &mut World,
    surfaces: &[(Entity, NavSettings)],
    cache: &mut TileCache,
) -> Result {
    let geometry = gather::geometry(world)?;
    let mut pieces = Vec::new();
    for (entity, settings) in surfaces {
        let built = cache.build(&geometry, settings, world.pool());
        let built = built.map_err(|fault| refusal(world, *entity, &fault))?;
        if built.is_empty() {
            let fault = "there is nowhere that its agents can stand\n\
                help: objects that can move are left out, so mark the floor `static = true` if it has \
                components of your own. The inside of a closed mesh is left out too";
            return Err(refusal(world, *entity, fault));
        }
        pieces.extend(built);
    }
    for (section, piece) in pieces {
        match section {
            0 => world.spawn(piece),
            _ => world.spawn((piece, Section(section))),
        };
    }
    Ok(())
}

/// The surfaces to bake, in an order that depends only on their settings. Equal ones count once,
/// as when a file that has one is placed twice.
fn distinct_surfaces(world: &mut World) -> Result<Vec<(Entity, NavSettings)>> {
    let query = world.query_filtered::<(Entity, &NavSettings), IncludePrefabs>();
    let mut surfaces = Vec::from_iter(query.iter().map(|(entity, settings)| (entity, *settings)));
    if let Some(&(entity, _)) = surfaces.iter().find(|surface| world.has::<Prefab>(surface.0)) {
        let fault = "a mesh is in world space, so it cannot be part of a prefab that is instantiated \
            at run time\nhelp: move `NavSurface` to the scene, or call `NavMesh::build` in the game";
        return Err(refusal(world, entity, fault));
    }
    surfaces.sort_by_key(|(_, NavSettings { size, bounds, .. })| {
        let corner = bounds.unwrap_or_default().min;
        [size.radius, size.height, size.step, size.slope, corner.x, corner.y, corner.z]
            .map(f32::to_bits)
    });
    surfaces.dedup_by_key(|surface| surface.1);
    for (at, (entity, settings)) in surfaces.iter().enumerate() {
        if let Some((other, _)) = surfaces[..at].iter().find(|other| overlap(&other.1, settings)) {
            let fault = format!(
                "{} is for the same agents in the same place\nhelp: remove one, or give each a `size`",
                name_of(world, *other)
            );
            return Err(refusal(world, *entity, &fault));
        }
    }
    Ok(surfaces)
}

/// Whether two surfaces would lay meshes for the same agents on top of one another.
fn overlap(a: &NavSettings, b: &NavSettings) -> bool {
    let depth =
        |(a, b): (dotwork_math::Aabb, dotwork_math::Aabb)| a.max.min(b.max) - a.min.max(b.min);
    a.size == b.size && a.bounds.zip(b.bounds).is_none_or(|both| depth(both).min_element() > 0.001)
}

fn refusal(world: &World, surface: Entity, fault: &str) -> Failure {
    Failure::new(format!("cannot bake the `NavSurface` of {}: {fault}", name_of(world, surface)))
}

/// The name of the object that an entity belongs to, in quotes.
fn name_of(world: &World, entity: Entity) -> String {
    match world.try_get::<Name>(gather::primary(world, entity)) {
        Some(name) => dotwork_bake::messages::quote(name.as_str()).to_string(),
        None => format!("the entity {entity}"),
    }
}
