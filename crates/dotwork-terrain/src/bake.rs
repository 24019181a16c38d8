//! Terrain in scene files.

use dotwork_assets::LocalBounds;
use dotwork_bake::builtin::Material;
use dotwork_bake::messages::quote;
use dotwork_bake::{AssetPath, Authoring, Bake, Baker, Baking, TransformUsage};
use dotwork_ecs::{Failure, Result};
use dotwork_graphics::{DrawSettings, Hidden};
use dotwork_math::{UVec2, Vec2, ceil, clamp};

use crate::draw::TerrainSurface;
use crate::height_map;
use crate::noise::TerrainNoise;
use crate::terrain::Terrain;

/// Without `points`, noise gets a cell for each metre, but at most this many along a side.
const MAX_DEFAULT_CELLS: f32 = 1024.0;

/// Lets scene files hold `Terrain`.
///
/// ```
/// # use dotwork_bake::{Baking, SceneSource};
/// # use dotwork_math::Vec2;
/// # use dotwork_terrain::*;
/// let text = "object = [{ name = 'Ramp', Terrain = { size = [8, 8], heights.rows = [[0, 2], [0, 2]] } }]";
/// let world = terrain_bakers(Baking::new()).bake(&SceneSource::text("ramp.toml", text))?.world;
/// assert_eq!(world.singleton::<Terrain>()?.height_at(Vec2::ZERO), Some(1.0));
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
pub fn terrain_bakers(baking: Baking) -> Baking {
    baking.overridable::<TerrainAuthoring>()
}

/// Ground that is made of heights on a grid, centred on the object. `Collider = {}` makes it solid.
#[derive(Authoring)]
#[authoring(name = "Terrain")]
pub struct TerrainAuthoring {
    /// How many metres it covers along X and along Z.
    size: Vec2,
    /// Where its heights come from.
    heights: Heights,
    /// For noise, how many points it has along X and along Z. The default is one for each metre, up
    /// to 1,025.
    points: Option<UVec2>,
    /// How its surface looks. Without it, it is white.
    material: Option<Material>,
    /// The metres after which its textures repeat. Without it they cover the terrain once.
    #[authoring(range = 0.001..)]
    tile_size: Option<f32>,
    /// The layer that it is drawn in.
    #[authoring(default, range = 0..=31)]
    layer: u8,
    /// Whether it shades other things, and itself.
    #[authoring(default = true)]
    casts_shadows: bool,
    /// Whether it is left out of the picture.
    #[authoring(default)]
    is_hidden: bool,
}

/// A source of heights.
#[derive(Authoring)]
enum Heights {
    /// A PNG image of 8 or 16 bits, with a pixel for each point. Its top is at -Z.
    Image {
        /// The image.
        file: AssetPath,
        /// The height of white, in metres. Black is at 0.
        height: f32,
    },
    /// Hills from a seed.
    Noise(TerrainNoise),
    /// The heights in metres, in rows along X, from the row at -Z to that at +Z.
    Rows(Vec<Vec<f32>>),
}

impl TerrainAuthoring {
    fn terrain(&self, baker: &mut Baker) -> Result<Terrain> {
        let size = self.size;
        match &self.heights {
            Heights::Noise(noise) => {
                let cells = size.map(|side| clamp(ceil(side), 1.0, MAX_DEFAULT_CELLS));
                let points = self.points.unwrap_or(cells.as_uvec2() + 1);
                Terrain::from_fn(points, size, |place| noise.height_at(place))
            }
            _ if self.points.is_some() => {
                Err(Failure::new("`points` is only for noise: other heights have their own number"))
            }
            Heights::Image { file, height } => {
                let (points, heights) = height_map::read(&baker.read(file)?, size, *height)
                    .map_err(|why| {
                        Failure::new(format!("cannot use {} as heights: {why}", quote(file.name())))
                    })?;
                Terrain::new(points, size, heights)
            }
            Heights::Rows(rows) => {
                let columns = rows.first().map_or(0, Vec::len);
                if let Some(at) = rows.iter().position(|row| row.len() != columns) {
                    return Err(Failure::new(format!(
                        "row {} of the heights has {} numbers, but the first has {columns}",
                        at + 1,
                        rows[at].len()
                    )));
                }
                Terrain::new(UVec2::new(columns as u32, rows.len() as u32), size, rows.concat())
            }
        }
    }
}

impl Bake for TerrainAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let terrain = Terrain(self.terrain(baker)?.0.shared(baker.blobs()));
        let entity = baker.entity(TransformUsage::Renderable);
        // The bounds of its section, by which that is streamed, are made of these.
        baker.add(entity, (LocalBounds(terrain.bounds()), terrain))?;
        if self.material.is_some() || self.tile_size.is_some() {
            let material = baker.material(&self.material.clone().unwrap_or_default())?;
            baker.add(entity, TerrainSurface { material, tile_size: self.tile_size })?;
        }
        let Self { layer, casts_shadows, .. } = *self;
        let settings = DrawSettings { layer, casts_shadows, ..DrawSettings::default() };
        if settings != DrawSettings::default() {
            baker.add(entity, settings)?;
        }
        if self.is_hidden { baker.add(entity, Hidden) } else { Ok(()) }
    }
}
