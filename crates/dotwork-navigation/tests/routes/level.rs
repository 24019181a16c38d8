//! Random levels: a grid of cells, some solid, in several pieces and with obstacles on top.

use dotwork_math::Affine3;

use crate::support::*;

/// The width of a cell, in metres.
pub const CELL: f32 = 2.0;

pub struct Level {
    pub width: usize,
    /// The cost of each cell, row after row. It is 0 for a solid one.
    pub costs: Vec<u8>,
    /// Each obstacle's centre, half of its size, and its angle.
    pub boxes: Vec<(Vec2, Vec2, f32)>,
    /// From the grid to the world. Some levels are turned, and far from the origin.
    pub matrix: Affine3,
    pub random: Random,
}

impl Level {
    pub fn new(seed: u64, width: usize, obstacles: usize) -> Self {
        let mut random = Random::new(19, seed, 0);
        let density = [0.0, 0.1, 0.25, 0.38][seed as usize % 4];
        let costs = (0..width * width).map(|_| u8::from(!random.chance(density))).collect();
        let extent = Vec2::splat(width as f32 * CELL);
        let mut obstacle = |_| {
            (
                random.range(Vec2::ZERO..extent),
                random.range(vec2(0.1, 0.1)..vec2(3.0, 1.0)),
                random.range(0.0..3.2),
            )
        };
        let boxes = (0..obstacles).map(&mut obstacle).collect();
        let (angle, offset) = [(0.0, 0.0), (0.7, 0.0), (2.1, 300.0)][seed as usize % 3];
        let matrix = Affine3::from_mat3_translation(
            Quat::from_rotation_y(angle).to_mat3(),
            ground(offset, -offset),
        );
        Self { width, costs, boxes, matrix, random }
    }

    /// Makes some patches of cells cost more.
    pub fn with_mud(mut self) -> Self {
        for _ in 0..self.width / 2 {
            let [x, z] = [0; 2].map(|_| self.random.range(0..self.width as u32) as usize);
            let (cost, width) = (self.random.range(2..=6_u32) as u8, self.width);
            for cell in (z..width.min(z + 3))
                .flat_map(|z| (x..width.min(x + 4)).map(move |x| z * width + x))
            {
                self.costs[cell] = self.costs[cell].min(1) * cost;
            }
        }
        self
    }

    pub fn to_world(&self, point: Vec2) -> Vec3 {
        self.matrix.transform_point3(ground(point.x, point.y))
    }

    pub fn to_grid(&self, point: Vec3) -> Vec2 {
        (self.matrix.matrix3.transpose() * (point - self.matrix.translation)).xz()
    }

    /// Its pieces. Each covers a tile with rectangles of random shapes, some cut into triangles.
    pub fn meshes(&mut self) -> Vec<NavMesh> {
        let (tile, width) = (self.random.range(3..=7_u32) as usize, self.width);
        let (mut left, mut meshes) = (self.costs.clone(), Vec::new());
        let starts = || (0..width).step_by(tile);
        for (x0, z0) in starts().flat_map(|x| starts().map(move |z| (x, z))) {
            let (x1, z1) = (width.min(x0 + tile), width.min(z0 + tile));
            let (mut points, mut polygons, mut costs) = (Vec::new(), Vec::new(), Vec::new());
            for (x, z) in (z0..z1).flat_map(|z| (x0..x1).map(move |x| (x, z))) {
                let cost = left[z * width + x];
                if cost == 0 {
                    continue;
                }
                let [wide, deep] = [0; 2].map(|_| self.random.range(1..=6_u32) as usize);
                let wide = (x..x1).take(wide).take_while(|x| left[z * width + x] == cost).count();
                let is_row = |z: &usize| left[z * width + x..][..wide].iter().all(|&it| it == cost);
                let deep = (z..z1).take(deep).take_while(is_row).count();
                (z..z + deep).for_each(|z| left[z * width + x..][..wide].fill(0));
                let first = points.len() as u32;
                let corners = [(x, z), (x, z + deep), (x + wide, z + deep), (x + wide, z)];
                points.extend(corners.map(|(x, z)| self.to_world(vec2(x as f32, z as f32) * CELL)));
                let parts: &[&[u32]] = if self.random.chance(0.3) {
                    &[&[0, 1, 2], &[0, 2, 3]]
                } else {
                    &[&[0, 1, 2, 3]]
                };
                polygons.extend(
                    parts.iter().map(|part| part.iter().map(|at| first + at).collect::<Vec<_>>()),
                );
                costs.resize(polygons.len(), cost);
            }
            let mesh = NavMesh::from_polygons(POINT, &points, &polygons).unwrap();
            let area = |polygon: u32| {
                NavArea::new(costs[polygon as usize] - 1, costs[polygon as usize].into())
            };
            meshes.push(mesh.with_areas(area).unwrap());
        }
        meshes
    }

    pub fn obstacles(&self) -> Vec<(LocalTransform, NavObstacle)> {
        let obstacle = |&(center, half, angle): &(Vec2, Vec2, f32)| {
            let turn = Quat::from_rotation_y(-angle).to_mat3();
            let matrix =
                self.matrix * Affine3::from_mat3_translation(turn, ground(center.x, center.y));
            (
                LocalTransform::from_matrix(&matrix),
                NavObstacle::cuboid(vec3(half.x, 1.0, half.y) * 2.0),
            )
        };
        self.boxes.iter().map(obstacle).collect()
    }

    /// A world with all of it, before any step.
    pub fn world(&mut self) -> World {
        let mut world = world();
        world.spawn_batch(self.meshes());
        world.spawn_batch(self.obstacles());
        world
    }

    /// A point that passes a test. Some lie on the lines of the grid, where rounding matters most.
    pub fn point(&mut self, is_free: impl Fn(Vec2) -> bool) -> Vec2 {
        loop {
            let point = self.random.range(Vec2::ZERO..Vec2::splat(self.width as f32 * CELL));
            let point =
                if self.random.chance(0.3) { point.map(dotwork_math::round) } else { point };
            if is_free(point) {
                return point;
            }
        }
    }
}
