//! Convex hulls, by the Quickhull algorithm on integers.
//!
//! Parry's own starts from eigenvectors that it finds with the platform's `acos` and `cos`, so its
//! hulls differ between platforms. On integers every test is exact, and no input can make it fail.

use rapier3d::prelude::{Aabb, ConvexPolyhedron, Vector};

use crate::simulation::Map;

/// Points are rounded to this many steps across their bounding box, on each axis. The product of
/// three coordinates must fit in an `i64`.
const STEPS: f32 = (1 << 20) as f32;
/// A triangle that is narrower than this many steps has no reliable normal in `f32`.
const SLIVER: f64 = 64.0;
/// How many times the corners that make slivers are dropped.
const MAX_CLEANUPS: usize = 8;

pub(super) type Point = [i64; 3];

/// A closed convex surface whose triangles face outwards.
#[derive(Clone)]
pub(crate) struct Hull<P = Vector> {
    pub points: Vec<P>,
    pub triangles: Vec<[u32; 3]>,
}

impl Hull {
    /// A tolerance that only leaves out the points that rounding has lifted off a flat face.
    pub const EXACT: f32 = 8.0 / STEPS;

    /// The hull of some points, unless they lie in one plane. It leaves out those that are outside
    /// it by less than `tolerance`, as a fraction of its size.
    pub fn new(points: &[Vector], tolerance: f32) -> Option<Self> {
        if !spans_a_volume(points) {
            return None;
        }
        let bounds = Aabb::from_points(points.iter().copied());
        let steps = |point: &Vector| ((point - bounds.mins) / bounds.extents() * STEPS).to_array();
        let rounded = Vec::from_iter(points.iter().map(|it| steps(it).map(|at| (at + 0.5) as i64)));
        let tolerance = f64::from(tolerance * STEPS);

        let mut triangles = wrap(&rounded, (0..points.len() as u32).collect(), tolerance)?;
        for _ in 0..MAX_CLEANUPS {
            let kept = without_slivers(&rounded, &triangles);
            match kept.and_then(|kept| wrap(&rounded, kept, tolerance)) {
                Some(cleaner) => triangles = cleaner,
                None => break,
            }
        }
        Some(Self::of_triangles(points, triangles))
    }

    pub fn volume(&self) -> f32 {
        let corners = |at: &[u32; 3]| at.map(|at| self.points[at as usize] - self.points[0]);
        self.triangles.iter().map(corners).map(|[a, b, c]| a.dot(b.cross(c))).sum::<f32>() / 6.0
    }

    /// The hull of some points as one of Parry's shapes. Parry joins neighbouring triangles that are
    /// nearly in one plane, which on a very finely curved surface is all of them. Such a hull is
    /// simplified until its faces surround it again.
    pub fn shape(points: &[Vector]) -> Option<ConvexPolyhedron> {
        let shapes = [Self::EXACT, 1e-3, 1e-2].into_iter().filter_map(|tolerance| {
            let hull = Self::new(points, tolerance)?;
            ConvexPolyhedron::from_convex_mesh(hull.points, &hull.triangles)
        });
        let mut first = None;
        for shape in shapes.filter(|shape| !shape.faces().is_empty()) {
            let faces = |along: Vector| shape.faces().iter().any(|it| it.normal.dot(along) > 0.1);
            if Vector::AXES.into_iter().all(|axis| faces(axis) && faces(-axis))
                && shape.faces().len() > 3
            {
                return Some(shape);
            }
            first.get_or_insert(shape);
        }
        first
    }

    /// The true triangles of one of Parry's hulls, whose own faces may be warped.
    pub fn of_shape(shape: &ConvexPolyhedron) -> Self {
        Self::new(shape.points(), Self::EXACT).unwrap_or_else(|| {
            let (points, triangles) = shape.to_trimesh();
            Self { points, triangles }
        })
    }
}

impl Hull<Point> {
    /// The exact hull of points from 0 to [`STEPS`], unless they lie in one plane.
    pub(super) fn exact(points: &[Point]) -> Option<Self> {
        Some(Self::of_triangles(points, wrap(points, (0..points.len() as u32).collect(), 0.0)?))
    }

    /// How many cubes of the grid between two corners lie wholly inside it.
    pub(super) fn cubes_inside(&self, start: Point, end: Point) -> i64 {
        let faces = Vec::from_iter(self.triangles.iter().map(|&it| Face::new(&self.points, it)));
        let in_column = |x, y| {
            let (mut low, mut high) = (start[2], end[2] - 1);
            for face in &faces {
                // This is the corner of the cube at Z = 0 that is highest above the face.
                let [right, up, front] = face.normal.map(|part| i64::from(part > 0));
                let room = -face.height([x + right, y + up, front]);
                match face.normal[2] {
                    0 if room < 0 => return 0,
                    0 => {}
                    rise @ 1.. => high = high.min(room.div_euclid(rise)),
                    fall => low = low.max(-room.div_euclid(-fall)),
                }
            }
            (high + 1 - low).max(0)
        };
        (start[0]..end[0]).flat_map(|x| (start[1]..end[1]).map(move |y| in_column(x, y))).sum()
    }

    /// Six times its volume.
    pub(super) fn sixfold_volume(&self) -> i64 {
        let below = |&corners| -Face::new(&self.points, corners).height(self.points[0]);
        self.triangles.iter().map(below).sum()
    }
}

impl<P: Copy> Hull<P> {
    /// Keeps only the points that the triangles use.
    fn of_triangles(points: &[P], mut triangles: Vec<[u32; 3]>) -> Self {
        let used = corners_of(&triangles);
        for corner in triangles.as_flattened_mut() {
            *corner = used.partition_point(|other| other < corner) as u32;
        }
        Self { points: used.iter().map(|&at| points[at as usize]).collect(), triangles }
    }
}

struct Face {
    corners: [u32; 3],
    origin: Point,
    normal: Point,
    /// The points above it that no earlier face has claimed.
    outside: Vec<u32>,
    is_covered: bool,
}

impl Face {
    fn new(points: &[Point], corners: [u32; 3]) -> Self {
        let [a, b, c] = corners.map(|at| points[at as usize]);
        let normal = cross(minus(b, a), minus(c, a));
        Self { corners, origin: a, normal, outside: Vec::new(), is_covered: false }
    }

    /// How far a point is above it, times the length of its normal.
    fn height(&self, point: Point) -> i64 {
        let ([x, y, z], normal) = (minus(point, self.origin), self.normal);
        x * normal[0] + y * normal[1] + z * normal[2]
    }
}

/// The triangles of the hull of some of the points.
fn wrap(points: &[Point], mut loose: Vec<u32>, tolerance: f64) -> Option<Vec<[u32; 3]>> {
    let point = |at: u32| points[at as usize];
    // Of points that are equally far, the last in the order of coordinates is a true corner.
    let furthest = |among: &[u32], measure: &dyn Fn(Point) -> i64| {
        among.iter().copied().max_by_key(|&at| (measure(point(at)), point(at)))
    };
    let size = |offset: Point| offset[0].abs() + offset[1].abs() + offset[2].abs();
    let a = furthest(&loose, &|_| 0)?;
    let b = furthest(&loose, &|it| size(minus(it, point(a))))?;
    let c = furthest(&loose, &|it| size(cross(minus(point(b), point(a)), minus(it, point(a)))))?;
    let base = Face::new(points, [a, b, c]);
    let d =
        furthest(&loose, &|it| base.height(it).abs()).filter(|&d| base.height(point(d)) != 0)?;
    let [b, c] = if base.height(point(d)) < 0 { [b, c] } else { [c, b] };

    let (mut faces, mut face_with_edge) = (Vec::<Face>::new(), Map::<[u32; 2], usize>::default());
    let (mut added, mut next) = (vec![[a, b, c], [b, a, d], [c, b, d], [a, c, d]], 0);
    loop {
        for corners in added.drain(..) {
            let mut face = Face::new(points, corners);
            let least = (tolerance * length(face.normal)) as i64;
            face.outside = loose.extract_if(.., |at| face.height(point(*at)) > least).collect();
            face_with_edge.extend(edges(corners).map(|edge| (edge, faces.len())));
            faces.push(face);
        }
        loose.clear();
        let apex = loop {
            let Some(face) = faces.get(next) else {
                return Some(
                    faces.iter().filter(|it| !it.is_covered).map(|it| it.corners).collect(),
                );
            };
            match furthest(&face.outside, &|it| face.height(it)) {
                Some(apex) => break apex,
                None => next += 1,
            }
        };
        // The faces that the apex sees give way to a cone from their rim to the apex.
        let mut seen = vec![next];
        faces[next].is_covered = true;
        while let Some(at) = seen.pop() {
            loose.extend(std::mem::take(&mut faces[at].outside));
            for [from, to] in edges(faces[at].corners) {
                let beside = face_with_edge[&[to, from]];
                if faces[beside].height(point(apex)) <= 0 {
                    added.push([from, to, apex]);
                } else if !std::mem::replace(&mut faces[beside].is_covered, true) {
                    seen.push(beside);
                }
            }
        }
    }
}

/// The corners without those that lie almost on the opposite edge of a triangle, if there are any.
fn without_slivers(points: &[Point], triangles: &[[u32; 3]]) -> Option<Vec<u32>> {
    // The ends of that edge must stay, or two corners that nearly coincide could both be dropped.
    let mut is_dropped = Map::<u32, bool>::default();
    for &[a, b, c] in triangles {
        let span =
            |[from, to, _]: [u32; 3]| length(minus(points[from as usize], points[to as usize]));
        let turns = [[a, b, c], [b, c, a], [c, a, b]];
        let [from, to, middle] = turns.into_iter().max_by(|&x, &y| span(x).total_cmp(&span(y)))?;
        let width = length(Face::new(points, [a, b, c]).normal) / span([from, to, middle]);
        let verdicts = [(from, false), (to, false), (middle, true)];
        let agrees =
            |(at, verdict): &(u32, bool)| is_dropped.get(at).is_none_or(|it| it == verdict);
        if width < SLIVER && verdicts.iter().all(agrees) {
            is_dropped.extend(verdicts);
        }
    }
    let mut kept = corners_of(triangles);
    kept.retain(|at| is_dropped.get(at) != Some(&true));
    (!is_dropped.is_empty()).then_some(kept)
}

/// Whether the points are clearly not all in one plane.
fn spans_a_volume(points: &[Vector]) -> bool {
    let Some(&first) = points.first() else { return false };
    let farthest = |measure: &dyn Fn(Vector) -> f32| {
        let offsets = points.iter().map(|&point| point - first);
        offsets.max_by(|&a, &b| measure(a).total_cmp(&measure(b))).unwrap_or_default()
    };
    let long = farthest(&|offset| offset.length_squared());
    let normal =
        long.cross(farthest(&|offset| long.cross(offset).length_squared())).normalize_or_zero();
    normal.dot(farthest(&|offset| normal.dot(offset).abs())).abs() > 1e-5 * long.length()
}

/// Each index that the triangles use, in order.
fn corners_of(triangles: &[[u32; 3]]) -> Vec<u32> {
    let mut corners = triangles.as_flattened().to_vec();
    corners.sort_unstable();
    corners.dedup();
    corners
}

fn edges([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn cross(a: Point, b: Point) -> Point {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn length(vector: Point) -> f64 {
    let [x, y, z] = vector.map(|part| part as f64);
    (x * x + y * y + z * z).sqrt()
}
