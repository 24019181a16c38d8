//! Looking at pieces by brute force, with none of the code that joins them or finds paths.

use dotwork_math::{Vec2, Vec3, Vec3Swizzles, vec2};
use dotwork_navigation::{NavEdge, NavMesh, NavPolygon};

pub struct Surface<'a> {
    pub polygons: Vec<NavPolygon<'a>>,
    /// For each polygon, a number that is the same for all that can be reached from it.
    islands: Vec<usize>,
}

impl<'a> Surface<'a> {
    pub fn of(pieces: &'a [NavMesh]) -> Self {
        let polygons = Vec::from_iter(pieces.iter().flat_map(NavMesh::polygons));
        let (mut links, mut open, mut first) = (vec![Vec::new(); polygons.len()], Vec::new(), 0);
        for piece in pieces {
            for (index, polygon) in (first..).zip(piece.polygons()) {
                for (from, to, beyond) in polygon.edges() {
                    match beyond {
                        NavEdge::Polygon(other) => links[index].push(first + other as usize),
                        NavEdge::Open => open.push((index, from.xz(), to.xz())),
                        NavEdge::Wall => {}
                    }
                }
            }
            first += piece.polygon_count() as usize;
        }
        for &(index, from, to) in &open {
            let (along, length) = (to - from).normalize_and_length();
            for &(other, start, end) in &open {
                let is_in_line = |point: Vec2| along.perp_dot(point - from).abs() < 0.001;
                if !is_in_line(start) || !is_in_line(end) {
                    continue;
                }
                let (low, high) =
                    (along.dot(end - from).max(0.0), along.dot(start - from).min(length));
                let height = |it: usize| polygons[it].height_at(from + along * (low + high) / 2.0);
                if high - low > 0.001
                    && (height(index) - height(other)).abs() <= pieces[0].size().height / 2.0
                {
                    links[index].push(other);
                }
            }
        }
        let mut islands = vec![usize::MAX; polygons.len()];
        for start in 0..polygons.len() {
            let mut waiting = vec![start];
            while let Some(index) = waiting.pop() {
                if islands[index] == usize::MAX {
                    islands[index] = start;
                    waiting.extend(&links[index]);
                }
            }
        }
        Self { polygons, islands }
    }

    /// The polygons above or below a point.
    pub fn over(&self, point: Vec2) -> impl Iterator<Item = usize> {
        let is_within = move |(from, to, _): (Vec3, Vec3, _)| {
            (to - from).xz().perp_dot(point - from.xz()) <= 0.0
        };
        (0..self.polygons.len()).filter(move |&index| self.polygons[index].edges().all(is_within))
    }

    /// The polygon that is at a point, to within a quarter of a metre in height.
    fn index_at(&self, point: Vec3) -> Option<usize> {
        self.over(point.xz())
            .find(|&it| (self.polygons[it].height_at(point.xz()) - point.y).abs() < 0.25)
    }

    pub fn at(&self, point: Vec3) -> Option<NavPolygon<'a>> {
        self.index_at(point).map(|index| self.polygons[index])
    }

    pub fn has(&self, x: f32, y: f32, z: f32) -> bool {
        self.at(Vec3::new(x, y, z)).is_some()
    }

    pub fn cost_at(&self, x: f32, y: f32, z: f32) -> Option<f32> {
        self.at(Vec3::new(x, y, z)).map(|polygon| polygon.area().cost)
    }

    pub fn heights_at(&self, x: f32, z: f32) -> Vec<f32> {
        let point = vec2(x, z);
        let mut heights =
            Vec::from_iter(self.over(point).map(|it| self.polygons[it].height_at(point)));
        heights.sort_by(f32::total_cmp);
        heights
    }

    /// Whether one point can be reached from the other. Both must be on the surface.
    #[track_caller]
    pub fn connects(&self, from: Vec3, to: Vec3) -> bool {
        let (from, to) =
            (self.index_at(from).expect("a start"), self.index_at(to).expect("an end"));
        self.islands[from] == self.islands[to]
    }
}

pub fn hashes(pieces: &[NavMesh]) -> Vec<u64> {
    pieces.iter().map(NavMesh::content_hash).collect()
}
