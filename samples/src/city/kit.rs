//! The pieces that the city is built from: boxes, or the glTF tiles in a folder.

use std::path::Path;
use std::sync::Arc;

use dotwork::bake::{Baking, SceneSource};
use dotwork::prelude::*;
use dotwork::scene::graphics::{DrawTable, LocalBounds};

use super::plan::{DISTRICT_SIDE, Lot};

/// The height of a storey, which `windows.wgsl` knows too.
const STOREY: f32 = 0.25;
const WALLS: [u32; 6] = [0xe8dcc8, 0xc9785b, 0xa9bccb, 0xf2efe6, 0xd9b47a, 0x7f93a8];

/// One mesh of a tile.
#[derive(Describe, Clone, Copy)]
pub struct Part {
    drawable: Drawable,
    matrix: Affine3,
    /// How far it stretches and how far it rises, for each storey.
    growth: (f32, f32),
}

impl Part {
    /// A shape of some size that stands on `base`.
    fn new(drawable: Drawable, base: Vec3, size: Vec3) -> Self {
        let centre = base + Vec3::Y * size.y / 2.0;
        let matrix = Affine3::from_mat3_translation(Mat3::from_diagonal(size), centre);
        Self { drawable, matrix, growth: (0.0, 0.0) }
    }

    pub fn raised(mut self, lot: Lot) -> Self {
        self.matrix.matrix3.y_axis.y += self.growth.0 * f32::from(lot.storeys);
        self.matrix.translation.y += self.growth.1 * f32::from(lot.storeys);
        self
    }

    pub fn placed(self, tile: &Affine3) -> impl Bundle + use<> {
        (self.drawable.components(), LocalToWorld(*tile * self.matrix))
    }
}

/// What fills a lot, at each detail level.
#[derive(Describe, Clone)]
pub struct Piece {
    pub near: Vec<Part>,
    pub far: Part,
}

#[derive(Component, Clone)]
pub struct Kit {
    /// It lies under a whole district, and stands for the roads from afar.
    pub ground: Part,
    /// It runs along Z.
    pub road: Vec<Part>,
    pub crossing: Vec<Part>,
    buildings: Vec<Piece>,
    parks: Vec<Piece>,
}

impl Kit {
    pub fn new(folder: Option<&Path>, graphics: &mut Graphics) -> Result<Self> {
        let mut kit = Self::boxes(graphics)?;
        if let Some(folder) = folder {
            kit.use_models(folder, graphics).map_err(|error| {
                Failure::new(format!("cannot use the models in `{}`: {error}", folder.display()))
            })?;
        }
        Ok(kit)
    }

    pub fn piece(&self, lot: Lot) -> &Piece {
        let pieces = if lot.is_building() { &self.buildings } else { &self.parks };
        &pieces[usize::from(lot.style) % pieces.len()]
    }

    fn boxes(graphics: &mut Graphics) -> Result<Self> {
        let mut paint = |shape: Drawable, color| -> Result<_> {
            Ok(shape.with_material(graphics.add_material(matt(color)?)))
        };
        let slab = |shape| Part::new(shape, Vec3::ZERO, vec3(1.0, 0.04, 1.0));
        let pavement = slab(paint(Drawable::CUBE, 0xb4b2ac)?);
        let lawn = slab(paint(Drawable::CUBE, 0x74a854)?);
        let (leaves, roof) = (paint(Drawable::CONE, 0x2f7244)?, paint(Drawable::CUBE, 0x8a8d94)?);
        let tree = |x, z, height| Part::new(leaves, vec3(x, 0.04, z), vec3(0.36, height, 0.36));
        let park = vec![lawn, tree(-0.2, 0.2, 0.7), tree(0.22, 0.1, 0.5), tree(0.0, -0.24, 0.6)];
        let dash = Part::new(paint(Drawable::PLANE, 0xf0e8c8)?, Vec3::ZERO, vec3(0.04, 0.02, 0.4));
        let side = DISTRICT_SIDE as f32;
        let asphalt = paint(Drawable::PLANE, 0x4c505a)?;
        let ground = Part::new(asphalt, Vec3::Y * -0.52, vec3(side, 1.0, side));

        let mut buildings = Vec::new();
        for (style, color) in WALLS.into_iter().enumerate() {
            let windows = matt(color)?.with_shader("windows.wgsl", include_str!("windows.wgsl"))?;
            let width = 0.7 + 0.08 * (style % 3) as f32;
            let mut walls = |material| {
                let cube = Drawable::CUBE.with_material(graphics.add_material(material));
                let part = Part::new(cube, Vec3::ZERO, vec3(width, 0.04, width));
                Part { growth: (STOREY, STOREY / 2.0), ..part }
            };
            let shed = Part::new(roof, vec3(0.1, 0.04, -0.1), vec3(0.3, 0.08, 0.24));
            let near = vec![pavement, walls(windows), Part { growth: (0.0, STOREY), ..shed }];
            buildings.push(Piece { near, far: walls(matt(color)?) });
        }
        let parks = vec![Piece { near: park, far: lawn }];
        Ok(Self { ground, road: vec![dash], crossing: Vec::new(), buildings, parks })
    }

    /// A model's part is told by its name. Boxes stay for each part that the folder lacks.
    fn use_models(&mut self, folder: &Path, graphics: &mut Graphics) -> Result {
        let mut files = Vec::new();
        for entry in folder.read_dir()? {
            let file = entry?.path();
            files.extend(
                file.extension().is_some_and(|e| e == "glb" || e == "gltf").then_some(file),
            );
        }
        if files.is_empty() {
            return Err(Failure::new("it has no .glb or .gltf file"));
        }
        files.sort();
        let (mut buildings, mut parks) = (Vec::new(), Vec::new());
        for file in files {
            let (near, height) = load_tile(&file, graphics)?;
            match file.file_stem().and_then(|name| name.to_str()).unwrap_or_default() {
                "road-straight" => self.road = near,
                "road-intersection" => self.crossing = near,
                name if name.starts_with("road") => {}
                name if name.starts_with("building") => {
                    let plain =
                        Drawable::CUBE.with_material(graphics.add_material(matt(0x9a9cb4)?));
                    let far = Part::new(plain, Vec3::ZERO, vec3(0.8, height, 0.8));
                    buildings.push(Piece { near, far });
                }
                _ => parks.push(Piece { near, far: self.parks[0].far }),
            }
        }
        for (own, found) in [(&mut self.buildings, buildings), (&mut self.parks, parks)] {
            if !found.is_empty() {
                *own = found;
            }
        }
        Ok(())
    }
}

fn matt(color: u32) -> Result<Material> {
    Ok(Material::new(&Surface { roughness: 0.9, ..Color::hex(color).into() })?)
}

/// The parts of a model that is 1 across and stands on the origin, and its height.
fn load_tile(file: &Path, graphics: &mut Graphics) -> Result<(Vec<Part>, f32)> {
    let mut model = Baking::new().bake(&SceneSource::file(file))?.world;
    let (mut parts, mut height) = (Vec::new(), 0.0);
    for (drawn, table, bounds, matrix) in
        model.query::<(&Drawn, &DrawTable, &LocalBounds, &LocalToWorld)>()
    {
        let found = table.mesh(drawn.mesh).zip(table.materials(drawn.material));
        let Some((mesh, materials)) = found else { continue };
        let material = graphics.add_material(Arc::from(materials));
        let drawable = graphics.add_mesh(&mesh.to_value()?)?.with_material(material);
        parts.push(Part { drawable, matrix: matrix.0, growth: (0.0, 0.0) });
        height = math::max(height, bounds.0.transformed(&matrix.0).max.y);
    }
    Ok((parts, height))
}
