//! One mesh with its obstacles cut out. Nothing in it depends on any other mesh.

use std::sync::Arc;

use dotwork_math::{Vec2, min};

use super::cut::{Cutter, Fragment, Side, SideKind, with_ends};
use super::islands::DisjointSets;
use super::join::{Portal, Segment, overlap};
use super::tree::Tree;
use crate::route::geometry::{closest_on_segment, mix, tolerance_within};
use crate::route::obstacle::Solid;
use crate::{NavArea, NavMesh};

/// How many sides a polygon can test at once.
const LANES: usize = 8;

/// All that a move within a polygon reads, in two cache lines.
#[repr(C, align(64))]
pub struct Polygon {
    /// The normals of its sides, and how far `origin` is inside each.
    normals_x: [f32; LANES],
    normals_z: [f32; LANES],
    depths: [f32; LANES],
    origin: Vec2,
    /// Its height, or NaN if it is not level.
    pub level: f32,
    /// The mesh's polygon that it is a part of.
    pub source: u32,
    pub area: NavArea,
    /// Its region: a set of polygons of one piece and one area that are connected.
    pub region: u32,
}

impl Polygon {
    fn new(fragment: &Fragment, source: u32, area: NavArea) -> Self {
        let (origin, bounds) = (fragment.sides[0].start, fragment.bounds);
        let level = if bounds.min.y == bounds.max.y { bounds.min.y } else { f32::NAN };
        // A polygon with too many sides fails every quick test, and so gets the full one.
        let depths = [if fragment.sides.len() > LANES { f32::MIN } else { f32::MAX }; LANES];
        let (normals_x, normals_z) = ([0.0; LANES], [0.0; LANES]);
        let mut polygon =
            Self { normals_x, normals_z, depths, origin, level, source, area, region: 0 };
        for (lane, side) in fragment.sides.iter().enumerate().take(LANES) {
            (polygon.normals_x[lane], polygon.normals_z[lane]) = side.normal.into();
            polygon.depths[lane] = min(polygon.depths[lane], side.normal.dot(origin - side.start));
        }
        polygon
    }

    /// A quick test that the point is at least `margin` inside every side. It may wrongly say no.
    #[inline(always)]
    pub fn surely_holds(&self, point: Vec2, margin: f32) -> bool {
        let offset = point - self.origin;
        let depth = |at: usize| {
            self.normals_x[at] * offset.x + self.normals_z[at] * offset.y + self.depths[at]
        };
        (0..LANES).fold(true, |is_inside, lane| is_inside & (depth(lane) >= margin))
    }
}

pub struct Piece {
    pub mesh: NavMesh,
    /// A hash of the mesh and of the obstacles that cut it. Equal stamps mean equal polygons.
    pub stamp: u64,
    pub tolerance: f32,
    pub polygons: Arc<[Polygon]>,
    /// Where each polygon's sides start, and then where the last one's end.
    first_sides: Vec<u32>,
    sides: Vec<Side>,
    /// The portals of all sides but open ones.
    pub portals: Vec<Portal>,
    /// The id of each region's area.
    pub region_areas: Vec<u8>,
    /// The polygons, by their bounds.
    pub tree: Tree,
}

impl Piece {
    /// Cuts obstacles, which are given with their keys and in the order of those, out of a mesh.
    pub fn new(mesh: &NavMesh, obstacles: &[(u64, Solid)]) -> Self {
        let tolerance = tolerance_within(mesh.bounds());
        let mut cutter = Cutter::new(obstacles.iter().map(|it| &it.1), mesh.size(), tolerance);
        let (mut polygons, mut boxes) = (Vec::new(), Vec::new());
        let (mut sides, mut first_sides) = (Vec::new(), vec![0]);
        for (source, polygon) in (0..).zip(mesh.polygons()) {
            for fragment in cutter.fragments(source, polygon) {
                polygons.push(Polygon::new(&fragment, source, polygon.area()));
                boxes.push(fragment.bounds);
                sides.extend(fragment.sides);
                first_sides.push(sides.len() as u32);
            }
        }
        let keys = obstacles.iter().zip(cutter.outcomes()).filter(|it| it.1).map(|it| it.0.0);
        let mut piece = Self {
            mesh: mesh.clone(),
            stamp: keys.fold(mesh.content_hash(), mix),
            tolerance,
            polygons: Arc::default(),
            first_sides,
            sides,
            portals: Vec::new(),
            region_areas: Vec::new(),
            tree: Tree::new(boxes),
        };
        piece.portals = piece.inner_portals();
        piece.region_areas = number_regions(&mut polygons, &piece.portals);
        piece.polygons = polygons.into();
        piece
    }

    #[inline]
    pub fn sides(&self, polygon: u32) -> &[Side] {
        let [first, end] = [0, 1].map(|next| self.first_sides[polygon as usize + next] as usize);
        &self.sides[first..end]
    }

    /// The sides of a polygon, with what it takes to join them.
    pub fn segments(&self, polygon: u32) -> impl Iterator<Item = Segment> {
        let numbered = (self.first_sides[polygon as usize]..).zip(with_ends(self.sides(polygon)));
        numbered.map(move |(index, (&side, end))| Segment { index, polygon, side, end })
    }

    pub fn all_segments(&self) -> impl Iterator<Item = Segment> {
        (0..self.first_sides.len() as u32 - 1).flat_map(|polygon| self.segments(polygon))
    }

    #[inline]
    pub fn height_at(&self, polygon: u32, point: Vec2) -> f32 {
        let Polygon { level, source, .. } = self.polygons[polygon as usize];
        if level.is_nan() { self.mesh.polygon(source).height_at(point) } else { level }
    }

    /// The point of a polygon that is closest to `point` on the map.
    pub fn closest(&self, polygon: u32, point: Vec2) -> Vec2 {
        let mut best = (f32::INFINITY, point);
        for (side, end) in with_ends(self.sides(polygon)) {
            if side.normal.dot(point - side.start) < 0.0 {
                let closest = closest_on_segment(side.start, end, point);
                let distance = closest.distance_squared(point);
                if distance < best.0 {
                    best = (distance, closest);
                }
            }
        }
        best.1
    }

    /// Joins the sides that are parts of one edge of the mesh, or of one cut.
    fn inner_portals(&self) -> Vec<Portal> {
        let is_inner = |it: &Segment| !matches!(it.side.kind, SideKind::Wall | SideKind::Open);
        let mut segments: Vec<_> = self.all_segments().filter(is_inner).collect();
        segments.sort_unstable_by_key(|segment| (segment.side.kind, segment.index));
        let mut portals = Vec::with_capacity(segments.len());
        for seam in segments.chunk_by(|a, b| a.side.kind == b.side.kind) {
            for own in seam {
                portals
                    .extend(seam.iter().filter_map(|other| overlap(own, other, 0, self.tolerance)));
            }
        }
        portals
    }
}

/// Gives each polygon its region, and returns the area of each region.
fn number_regions(polygons: &mut [Polygon], portals: &[Portal]) -> Vec<u8> {
    let mut sets = DisjointSets::new(polygons.len());
    for portal in portals {
        let [a, b] = [portal.polygon, portal.beyond.polygon];
        if polygons[a as usize].area.id == polygons[b as usize].area.id {
            sets.join(a, b);
        }
    }
    let mut areas = Vec::new();
    for (polygon, region) in polygons.iter_mut().zip(sets.into_numbers()) {
        polygon.region = region;
        if region as usize == areas.len() {
            areas.push(polygon.area.id);
        }
    }
    areas
}
