//! Control points bake into a sampled loop that a cart rides, and boxes bake into an outline.
//!
//! It teaches moving work from run time to bake time. The points and boxes are baking-only objects,
//! and a baking system does what is left after the bakers, so the game gets only the results.

use dotwork::bake::Phase;
use dotwork::prelude::*;

/// A closed curve through the object's children, in their order. A scene has one.
#[derive(Authoring)]
pub struct Spline {
    /// The points from one child up to the next.
    #[authoring(default = 8, range = 1..=1000)]
    pub samples_per_span: u32,
}

/// A point of the sampled curve, in the world.
#[derive(BufferElement, Clone, Copy)]
pub struct PathPoint(pub Vec3);

impl Bake for Spline {
    fn bake(&self, baker: &mut Baker) -> Result {
        // What is read through the baker is tracked: moving a child bakes this again.
        let children = baker.children(baker.object()).into_iter();
        let points: Vec<_> = children.map(|child| baker.world_matrix(child).translation).collect();
        if points.len() < 3 {
            return Err(Failure::new("a spline needs three children or more, as control points"));
        }
        let mut path = Buffer::new();
        for span in 0..points.len() {
            let around = [points.len() - 1, 0, 1, 2].map(|at| points[(span + at) % points.len()]);
            let fractions =
                (0..self.samples_per_span).map(|i| i as f32 / self.samples_per_span as f32);
            path.extend(fractions.map(|t| PathPoint(catmull_rom(around, t))));
        }
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, path)
    }
}

/// The point a fraction `t` of the way from `b` to `c`.
fn catmull_rom([a, b, c, d]: [Vec3; 4], t: f32) -> Vec3 {
    let (square, cube) = (2.0 * a - 5.0 * b + 4.0 * c - d, 3.0 * (b - c) + d - a);
    b + 0.5 * t * (c - a + t * (square + t * cube))
}

/// A box that counts towards the [`Outline`] of an ancestor.
#[derive(Authoring)]
pub struct BoundingBox {
    /// Half its size along each of the object's axes.
    pub half_extents: Vec3,
}

/// It has nothing to output. The baker of the outline reads it.
impl Bake for BoundingBox {
    fn bake(&self, _: &mut Baker) -> Result {
        Ok(())
    }
}

/// The convex hull, on the ground, of all the boxes below the object.
#[derive(Authoring)]
pub struct Outline;

/// A box in the world. Being temporary, it is only on outlines that were baked in this pass.
#[derive(BufferElement, Clone, Copy)]
#[buffer(temporary)]
struct WorldBox(Aabb);

/// A corner of an outline, as X and Z. The corners turn from +X towards +Z.
#[derive(BufferElement, Clone, Copy)]
pub struct Corner(pub Vec2);

impl Bake for Outline {
    fn bake(&self, baker: &mut Baker) -> Result {
        let mut boxes = Buffer::new();
        for object in baker.descendants(baker.object()) {
            if let Some(found) = baker.get::<BoundingBox>(object) {
                let local = Aabb::from_center_half_extents(Vec3::ZERO, found.half_extents);
                boxes.push(WorldBox(local.transformed(&baker.world_matrix(object))));
            }
        }
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, (boxes, Buffer::<Corner>::new()))
    }
}

/// A baking system. Bakers run one at a time, but this can use every core.
fn merge_boxes(mut outlines: Query<(&Buffer<WorldBox>, &mut Buffer<Corner>), IncludeDisabled>) {
    outlines.schedule_parallel(|(boxes, corners)| {
        let footprint = |&WorldBox(Aabb { min, max }): &WorldBox| {
            [vec2(min.x, min.z), vec2(max.x, min.z), vec2(min.x, max.z), vec2(max.x, max.z)]
        };
        let mut points: Vec<_> = boxes.iter().flat_map(footprint).collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        let (out, back) = (half_hull(points.iter()), half_hull(points.iter().rev()));
        *corners = out.into_iter().chain(back).map(Corner).collect();
    });
}

/// One side of the hull of sorted points, less its last corner (Andrew's monotone chain).
fn half_hull<'a>(points: impl Iterator<Item = &'a Vec2>) -> Vec<Vec2> {
    let mut side: Vec<Vec2> = Vec::new();
    for &point in points {
        while matches!(side[..], [.., a, b] if (b - a).perp_dot(point - b) <= 0.0) {
            side.pop();
        }
        side.push(point);
    }
    side.pop();
    side
}

/// Rides around the spline.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Rider {
    /// The time for one lap.
    #[authoring(range = 0.001..)]
    pub seconds_per_lap: f64,
}

/// The sample.
pub fn app() -> App {
    App::new()
        .authoring::<Spline>()
        .authoring::<BoundingBox>()
        .authoring::<Outline>()
        .component::<Rider>()
        .baking(|baking| baking.system(Phase::Default, merge_boxes))
        .system(ride)
        .system(draw.left_out())
        .scene_source(crate::scenes::find("spline.toml"))
}

#[simd]
fn ride(
    time: Time,
    path: Single<&Buffer<PathPoint>>,
    mut riders: Query<(&mut LocalTransform, &Rider)>,
) {
    riders.for_each(|(cart, rider)| {
        let along = time.elapsed() / rider.seconds_per_lap * path.len() as f64;
        let [from, to] = [0, 1].map(|ahead| path[(along as usize + ahead) % path.len()].0);
        cart.position = from.lerp(to, along.fract() as f32);
        cart.rotation = Quat::look_rotation(to - from, Vec3::Y);
    });
}

fn draw(
    path: Single<&Buffer<PathPoint>>,
    outlines: Query<&Buffer<Corner>>,
    mut lines: ResMut<DebugLines>,
) {
    lines.path(path.iter().chain(path.first()).map(|point| point.0), Color::WHITE);
    path.iter().for_each(|point| lines.circle(point.0, Vec3::Y, 0.12, Color::WHITE));
    for corners in outlines {
        let around = corners.iter().chain(corners.first());
        lines.path(around.map(|Corner(at)| vec3(at.x, 0.0, at.y)), Color::YELLOW);
    }
}
