//! Keeps entities in the local world that draw each terrain.
//!
//! A terrain is cut into square *patches*, and each has a mesh for each detail level, among which the
//! renderer chooses by `DetailLevel`. All meshes of a large terrain would take gigabytes, so a patch
//! has only those from its coarsest to the finest that the view needs. This runs before each picture,
//! and so never on a server.

mod appearance;
mod mesh;
mod patch;

use std::collections::BTreeMap;

use dotwork_app::RunningApp;
use dotwork_camera::RunningAppView;
use dotwork_ecs::{Component, Entity, Result, World};
use dotwork_graphics::{DrawnMatrix, Material};
use dotwork_math::Affine3;
use dotwork_transform::LocalToWorld;

use self::appearance::Appearance;
use self::mesh::Area;
use self::patch::Patch;
use crate::terrain::Terrain;

/// How a [`Terrain`] looks. Without this it has the default material.
///
/// ```
/// # use dotwork_graphics::*;
/// # use dotwork_terrain::TerrainSurface;
/// let grass = Surface { roughness: 1.0, ..Color::hex(0x5a8a3c).into() };
/// let surface = TerrainSurface::new(Material::new(&grass)?).tiled(4.0);
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TerrainSurface {
    /// The material of the whole terrain.
    pub material: Material,
    /// The metres after which its textures repeat. With `None` they cover the terrain once, as they
    /// always do in the second set of texture coordinates.
    pub tile_size: Option<f32>,
}

impl TerrainSurface {
    /// A material whose textures cover the terrain once, with their tops at -Z.
    pub fn new(material: Material) -> Self {
        Self { material, tile_size: None }
    }

    /// The same material, with textures that repeat after this many metres.
    #[must_use]
    pub fn tiled(self, tile_size: f32) -> Self {
        Self { tile_size: Some(tile_size), ..self }
    }
}

/// What is drawn of each terrain, by whether it is in the local world itself, and by its entity.
#[derive(Default)]
pub(crate) struct Drawings(BTreeMap<(bool, Entity), Drawing>);

struct Drawing {
    source: Source,
    patches: Vec<Patch>,
}

/// All that the patches take from a terrain's entity. It is compared by value, so it does not matter
/// that a load or a rollback can give the entity's handle to another.
struct Source {
    terrain: Terrain,
    surface: Option<TerrainSurface>,
    matrix: Affine3,
    appearance: Appearance,
}

pub(crate) fn update(app: &mut RunningApp) -> Result {
    app.with_state(|app, Drawings(drawings): &mut Drawings| {
        let (simulation, local) = app.worlds_mut();
        let mut sources =
            BTreeMap::from_iter(sources(simulation, false).chain(sources(local, true)));
        for (_, gone) in drawings.extract_if(.., |key, _| !sources.contains_key(key)) {
            gone.patches.into_iter().for_each(|patch| patch.remove(local));
        }
        while let Some((key, source)) = sources.pop_first() {
            let drawing = Drawing::new(source, drawings.remove(&key), local)?;
            drawings.insert(key, drawing);
        }
        if drawings.is_empty() {
            return Ok(());
        }

        // Without a camera the view takes in all that is drawn, so it must come after the patches.
        let view = app.view();
        for Drawing { source, patches } in drawings.values_mut() {
            for patch in patches {
                patch.prepare_for(&view, source, app.local_mut())?;
            }
        }
        Ok(())
    })
}

/// The terrains of a world that are not hidden.
fn sources(
    world: &mut World,
    is_local: bool,
) -> impl Iterator<Item = ((bool, Entity), Source)> + use<> {
    let found = world.query::<(Entity, &Terrain, &LocalToWorld)>();
    let found =
        Vec::from_iter(found.iter().map(|(entity, it, matrix)| (entity, it.clone(), matrix.0)));
    let shown = found.into_iter().filter_map(|(entity, terrain, matrix)| {
        let matrix = world.try_get::<DrawnMatrix>(entity).and_then(|it| it.0).unwrap_or(matrix);
        let (surface, appearance) =
            (world.try_get(entity).cloned(), Appearance::of(world, entity)?);
        Some(((is_local, entity), Source { terrain, surface, matrix, appearance }))
    });
    Vec::from_iter(shown).into_iter()
}

impl Drawing {
    /// Makes the patches for a source, and keeps those of `old` whose meshes would be the same.
    fn new(source: Source, old: Option<Self>, local: &mut World) -> Result<Self> {
        let Some(Self { source: before, mut patches }) = old else {
            let patches = Area::all(&source.terrain).map(|area| Patch::new(area, &source, local));
            return Ok(Self { patches: patches.collect::<Result<_>>()?, source });
        };
        let (was, now) = (&before.terrain, &source.terrain);
        if (was.points(), was.size()) != (now.points(), now.size())
            || before.surface != source.surface
        {
            patches.into_iter().for_each(|patch| patch.remove(local));
            return Self::new(source, None, local);
        }
        let is_reshaped = was.content_hash() != now.content_hash();
        let is_changed = before.matrix != source.matrix || before.appearance != source.appearance;
        for patch in &mut patches {
            if is_reshaped && patch.area().differs(was, now) || patch.was_destroyed(local) {
                std::mem::replace(patch, Patch::new(patch.area(), &source, local)?).remove(local);
            } else if is_changed {
                patch.follow(&source, local)?;
            }
        }
        Ok(Self { source, patches })
    }
}
