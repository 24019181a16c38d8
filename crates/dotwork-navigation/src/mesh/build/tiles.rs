//! Finding the geometry over each tile, and building the tiles side by side.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::ops::Range;

use dotwork_jobs::Pool;
use dotwork_math::{Aabb, IVec2};
use twox_hash::XxHash3_64;

use super::geometry::{Form, Object};
use super::grid::{Grid, MAX_CELL, Rect, TILE};
use super::{NavGeometry, NavSettings, ground, outlines, pieces, plain, voxels};
use crate::mesh::NavMesh;
use crate::mesh::stored::CheckedData;

/// The most tiles that one build may cover.
const MAX_TILES: u64 = 1 << 15;
/// The most runs that all tiles together may have, which bounds the memory that sorting takes.
const MAX_RUNS: u64 = 1 << 25;

/// The pieces of one tile, each with its section.
pub(super) type Pieces = Vec<(u32, NavMesh)>;

/// An object that is near a tile and, if it is a mesh, a range of its triangles that may be.
pub(super) struct Run<'a> {
    pub object: &'a Object,
    pub triangles: Range<u32>,
}

/// Built tiles, by a hash of all that went into each. With it, an edit rebuilds only those that
/// the edit touches.
#[derive(Clone, Default)]
pub(in crate::mesh) struct TileCache {
    /// What was built or used again since the last call of `forget_unused`.
    used: BTreeMap<u64, Pieces>,
    unused: BTreeMap<u64, Pieces>,
}

impl TileCache {
    /// Drops the tiles that no build has used since the last call.
    #[cfg(feature = "bake")]
    pub fn forget_unused(&mut self) {
        self.unused = std::mem::take(&mut self.used);
    }

    /// The pieces of all tiles, row by row.
    pub fn build(
        &mut self,
        geometry: &NavGeometry,
        settings: &NavSettings,
        pool: &Pool,
    ) -> Result<Pieces, String> {
        let grid = Grid::new(settings)?;
        let tiles = sort_into_tiles(geometry, &grid)?;
        let mut results = Vec::from_iter(tiles.iter().map(|_| (0, Ok(Pieces::new()))));
        pool.for_each_mut(&mut results, 1, |index, result| {
            let (cells, runs) = &tiles[index];
            let hash = hash_of_input(&grid, *cells, runs);
            let known = self.unused.get(&hash).or(self.used.get(&hash)).cloned();
            *result = (hash, known.map_or_else(|| build_tile(&grid, *cells, runs), Ok));
        });
        let mut all = Vec::new();
        for ((hash, result), (cells, _)) in results.into_iter().zip(&tiles) {
            let pieces = result.map_err(|fault| {
                let (from, to) = (grid.corner_of(cells.min), grid.corner_of(cells.max));
                format!("between {from:.1} and {to:.1} along X and Z, {fault}")
            })?;
            all.extend(pieces.iter().cloned());
            self.used.insert(hash, pieces);
        }
        Ok(all)
    }
}

fn build_tile(grid: &Grid, cells: Rect, runs: &[Run]) -> Result<Pieces, String> {
    let triangles = voxels::triangles_over(grid, cells, runs);
    if let Some((section, piece)) = plain::as_rectangle(grid, cells, &triangles, runs) {
        return Ok(vec![(section, NavMesh(CheckedData::new(&piece)?))]);
    }
    let Some(mut spans) = voxels::find_spans(grid, cells, &triangles)? else {
        return Ok(Pieces::new());
    };
    let ground = ground::survey(grid, &mut spans, &triangles, runs)?;
    let polygons = outlines::find_polygons(grid, &mut spans)?;
    pieces::make(grid, &spans, &ground, &polygons)
}

/// The cells of each tile that has any triangles, with all that is near it.
fn sort_into_tiles<'a>(
    geometry: &'a NavGeometry,
    grid: &Grid,
) -> Result<Vec<(Rect, Vec<Run<'a>>)>, String> {
    // Voxels depend a little on the order of triangles, so that order comes from their contents.
    let mut objects = Vec::from_iter(&geometry.objects);
    objects.sort_by_key(|object| object.hash);
    let mut bins = Bins { grid, tiles: BTreeMap::new(), run_count: 0 };
    let (volumes, surfaces): (Vec<_>, Vec<_>) =
        objects.into_iter().partition(|object| matches!(object.form, Form::Volume));
    for object in surfaces {
        let tiles = grid.tiles_near(object.bounds);
        if tiles.count() == 0 {
            continue;
        }
        let cells = grid.cells_under(object.bounds);
        if cells.min.min_element() < -MAX_CELL || cells.max.max_element() > MAX_CELL {
            return Err(format!(
                "geometry reaches further from the origin than {} m, which is {MAX_CELL} cells\n\
                 help: make it smaller or move it nearer, or raise `cell_size`",
                MAX_CELL as f32 * grid.cell_size
            ));
        }
        match &object.form {
            Form::Triangles(shape) if tiles.count() > 4 => {
                for index in 0..shape.len() {
                    let corners =
                        shape.triangle(index).0.map(|it| object.matrix.transform_point3(it));
                    bins.add(
                        grid.tiles_near(Aabb::from_points(corners)),
                        object,
                        index..index + 1,
                    )?;
                }
            }
            Form::Triangles(shape) => bins.add(tiles, object, 0..shape.len())?,
            _ => bins.add(tiles, object, 0..0)?,
        }
    }
    for object in volumes {
        let Rect { min, max } = grid.tiles_near(object.bounds);
        for row in min.y..max.y {
            for (_, runs) in bins.tiles.range_mut((row, min.x)..(row, max.x)) {
                runs.push(Run { object, triangles: 0..0 });
            }
        }
    }
    let with_cells = |((z, x), runs)| (grid.cells_of(IVec2::new(x, z)), runs);
    Ok(bins.tiles.into_iter().map(with_cells).collect())
}

struct Bins<'a, 'g> {
    grid: &'g Grid,
    /// By row and column.
    tiles: BTreeMap<(i32, i32), Vec<Run<'a>>>,
    run_count: u64,
}

impl<'a> Bins<'a, '_> {
    fn add(
        &mut self,
        tiles: Rect,
        object: &'a Object,
        triangles: Range<u32>,
    ) -> Result<(), String> {
        self.check_size(tiles.count())?;
        for tile in tiles.cells() {
            let runs = self.tiles.entry((tile.y, tile.x)).or_default();
            match runs.last_mut() {
                Some(last)
                    if std::ptr::eq(last.object, object)
                        && last.triangles.end == triangles.start =>
                {
                    last.triangles.end = triangles.end;
                }
                _ => {
                    runs.push(Run { object, triangles: triangles.clone() });
                    self.run_count += 1;
                }
            }
        }
        self.check_size(self.tiles.len() as u64)
    }

    fn check_size(&self, tile_count: u64) -> Result<(), String> {
        let (cell_size, side) = (self.grid.cell_size, TILE as f32 * self.grid.cell_size);
        let fault = if tile_count > MAX_TILES {
            format!(
                "covers more than {MAX_TILES} tiles, which are {side:.2} m square at a `cell_size` of {cell_size}"
            )
        } else if self.run_count > MAX_RUNS {
            format!(
                "has more than {MAX_RUNS} triangles, counting each once for every tile that it is over"
            )
        } else {
            return Ok(());
        };
        Err(format!(
            "the geometry {fault}\nhelp: raise `cell_size`, or build within smaller bounds"
        ))
    }
}

fn hash_of_input(grid: &Grid, cells: Rect, runs: &[Run]) -> u64 {
    let NavSettings { size, cell_size, min_island, bounds } = grid.settings;
    let Aabb { min, max } = bounds.unwrap_or_default();
    let numbers =
        [size.radius, size.height, size.step, size.slope, cell_size, min_island, min.y, max.y];
    let mut hasher = XxHash3_64::new();
    hasher.write(numbers.map(f32::to_le_bytes).as_flattened());
    hasher.write(
        [cells.min.x, cells.min.y, cells.max.x, cells.max.y].map(i32::to_le_bytes).as_flattened(),
    );
    runs.iter().for_each(|run| hasher.write(&run.object.hash.to_le_bytes()));
    hasher.finish()
}
