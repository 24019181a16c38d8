//! Meshes and terrains for the tests.

pub use dotwork_math::{Affine3, UVec2, Vec2, Vec3Swizzles, compose_affine, vec2};
pub use dotwork_terrain::{Terrain, TerrainNoise};

pub use crate::basics::*;

pub const GROUND: Collider = Collider::new(ColliderShape::HeightField);
pub const HULL: Collider = Collider::new(ColliderShape::Hull);
pub const HULLS: Collider = Collider::new(ColliderShape::Hulls);
/// Coarse enough for a debug build.
pub const QUICK: Decomposition = Decomposition { max_hulls: 6, tolerance: 0.01, resolution: 16 };

/// A square terrain with cells of one metre.
pub fn land(side: u32, height: impl FnMut(Vec2) -> f32) -> Terrain {
    Terrain::from_fn(UVec2::splat(side + 1), Vec2::splat(side as f32), height).unwrap()
}

pub fn hills(side: u32) -> Terrain {
    let noise = TerrainNoise { seed: 2, height: 6.0, wavelength: 25.0, ..TerrainNoise::default() };
    land(side, |at| noise.height_at(at))
}

/// A mesh whose triangles share no points, as that of a model with flat shading.
pub fn mesh_of(triangles: &[[Vec3; 3]]) -> ColliderMesh {
    let indices = (0..triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]);
    ColliderMesh::new(triangles.concat(), indices.collect()).unwrap()
}

pub fn slab(center: Vec3, size: Vec3) -> Vec<[Vec3; 3]> {
    Collider::cuboid(size).triangles(None, &Affine3::from_translation(center)).unwrap()
}

/// Two posts under a beam, which stand on the origin. The opening is 2 wide and 1.5 high, and the beam
/// sticks out by 1 at +X.
pub fn arch() -> Vec<[Vec3; 3]> {
    let post = |x| slab(vec3(x, 0.75, 0.0), vec3(0.5, 1.5, 1.0));
    [post(-1.25), post(1.25), slab(vec3(0.5, 1.75, 0.0), vec3(4.0, 0.5, 1.0))].concat()
}

/// The volume inside triangles that face outwards.
pub fn volume(triangles: &[[Vec3; 3]]) -> f32 {
    let origin = triangles[0][0];
    triangles.iter().map(|[a, b, c]| (a - origin).dot((b - origin).cross(c - origin))).sum::<f32>()
        / 6.0
}

pub fn reports(world: &mut World, steps: usize) -> Vec<String> {
    world.set_error_policy(ErrorPolicy::Collect);
    run(world, steps);
    world.take_reports().iter().map(ToString::to_string).collect()
}
