//! Obstacles, links, flow fields and requests for paths in scene files.

use dotwork_bake::builtin::{MeshRenderer, MeshSource, Shape};
use dotwork_bake::{Authoring, Bake, Baker, Baking, ModelNode, ObjectRef, TransformUsage};
use dotwork_ecs::{Failure, Result};
use dotwork_math::{Aabb, Vec3};

use super::views::{LINK, OBSTACLE, draw_link, draw_solid};
use super::{FlowField, NavFilter, NavLink, NavObstacle, ObstacleShape, PathBudget, PathRequest};

/// The least thickness of a box that is fitted to a flat mesh, before scaling.
const LEAST_THICKNESS: f32 = 0.01;

pub(crate) fn add_bakers(baking: Baking) -> Baking {
    baking
        .authoring::<ObstacleAuthoring>()
        .authoring::<LinkAuthoring>()
        .authoring::<FieldAuthoring>()
        .authoring::<RequestAuthoring>()
        .authoring::<BudgetAuthoring>()
        .gizmo(|obstacle: &ObstacleAuthoring, gizmo| {
            let solid = obstacle
                .shape
                .map(|_| obstacle.fitted(NavObstacle::default()).solid(&gizmo.matrix));
            solid.into_iter().flatten().for_each(|solid| draw_solid(gizmo.lines, &solid, OBSTACLE));
        })
        .gizmo(|link: &LinkAuthoring, gizmo| {
            let ends = [link.start, link.end].map(|end| gizmo.matrix.transform_point3(end));
            draw_link(gizmo.lines, ends, link.is_one_way, LINK);
        })
}

/// Cuts a hole in the navigation meshes at run time. The object is not baked into them.
#[derive(Authoring)]
#[authoring(name = "NavObstacle")]
struct ObstacleAuthoring {
    /// Its shape, before scaling. The default fits the object's mesh, or is a cube if there is none.
    shape: Option<ObstacleShape>,
    /// The centre of the shape, relative to the object.
    #[authoring(default)]
    center: Vec3,
    /// How far the hole may lag behind it while it moves, in metres.
    #[authoring(default = 0.1, range = 0.0..)]
    tolerance: f32,
    /// Whether it blocks the way at first. If not, the game can enable its component.
    #[authoring(default = true)]
    is_blocking: bool,
}

impl ObstacleAuthoring {
    /// `around_mesh` gives the shape if this has none.
    fn fitted(&self, around_mesh: NavObstacle) -> NavObstacle {
        let (shape, center) =
            self.shape.map_or((around_mesh.shape, around_mesh.center), |it| (it, Vec3::ZERO));
        NavObstacle { shape, center: center + self.center, tolerance: self.tolerance }
    }
}

impl Bake for ObstacleAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let obstacle = self.fitted(around_mesh(baker));
        obstacle.solid(&Default::default()).map_err(Failure::new)?;
        crate::mesh::leave_out(baker)?;
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, obstacle)?;
        baker.set_enabled::<NavObstacle>(entity, self.is_blocking)
    }
}

/// The obstacle that encloses the object's mesh.
fn around_mesh(baker: &mut Baker) -> NavObstacle {
    let object = baker.object();
    let node = match baker.get::<MeshRenderer>(object).map(|renderer| &renderer.mesh) {
        Some(MeshSource::Shape(Shape::Sphere | Shape::Cylinder)) => {
            return NavObstacle::cylinder(0.5, 1.0);
        }
        Some(MeshSource::Shape(Shape::Capsule)) => return NavObstacle::cylinder(0.5, 2.0),
        Some(MeshSource::Shape(Shape::Plane)) => {
            return NavObstacle::cuboid(Vec3::ONE.with_y(LEAST_THICKNESS));
        }
        Some(MeshSource::Model(node)) => Some(node),
        Some(_) => None,
        None => baker.get::<ModelNode>(object),
    };
    let parts = node
        .and_then(|node| node.mesh.as_deref())
        .into_iter()
        .flat_map(|model| model.geometry.submeshes.iter());
    let bounds = Aabb::from_points(parts.flat_map(|part| part.positions.iter().copied()));
    if bounds.is_empty() {
        return NavObstacle::default();
    }
    NavObstacle::cuboid((bounds.max - bounds.min).max(Vec3::splat(LEAST_THICKNESS)))
        .with_center(bounds.center())
}

/// A jump, a ladder, a door or a teleporter between two points of the navigation meshes.
#[derive(Authoring)]
#[authoring(name = "NavLink")]
struct LinkAuthoring {
    /// Where it starts, relative to the object.
    #[authoring(default)]
    start: Vec3,
    /// Where it ends, relative to the object.
    end: Vec3,
    /// Whether it leads only from the start to the end.
    #[authoring(default)]
    is_one_way: bool,
    /// What it costs to take, in metres of plain ground. The default is its length.
    #[authoring(range = 0.0..)]
    cost: Option<f32>,
    /// The id of its area, by which agents can avoid it.
    #[authoring(default, range = 0..=31)]
    area: u8,
    /// The largest radius of agents that can take it. The default is any.
    #[authoring(range = 0.0..)]
    max_radius: Option<f32>,
    /// Whether it is open at first. If not, the game can enable its component.
    #[authoring(default = true)]
    is_open: bool,
}

impl Bake for LinkAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let Self { start, end, is_one_way, cost, area, max_radius, is_open } = *self;
        let link = NavLink { start, end, is_one_way, cost, area, max_radius };
        link.check().map_err(Failure::new)?;
        let entity = baker.entity(TransformUsage::Renderable);
        baker.add(entity, link)?;
        baker.set_enabled::<NavLink>(entity, is_open)
    }
}

/// Whom a way is for.
#[derive(Authoring, Default)]
#[authoring(name = "NavFilter")]
pub(crate) struct FilterAuthoring {
    /// The agents' radius, which with the height chooses the mesh. The default takes the smallest.
    #[authoring(default, range = 0.0..)]
    radius: f32,
    /// The agents' height.
    #[authoring(default, range = 0.0..)]
    height: f32,
    /// The ids of the areas that they may not enter.
    #[authoring(default, range = 0..=31)]
    excluded: Vec<u8>,
    /// The areas that cost them more than others.
    #[authoring(default)]
    costs: Vec<AreaCost>,
}

/// How much more an area costs some agents.
#[derive(Authoring)]
struct AreaCost {
    /// The area's id.
    #[authoring(range = 0..=31)]
    area: u8,
    /// The factor by which its own cost is multiplied.
    #[authoring(range = 1..=255)]
    factor: u8,
}

impl FilterAuthoring {
    pub(crate) fn to_filter(&self) -> Result<NavFilter> {
        let filter = NavFilter::new(self.radius, self.height)
            .excluding(self.excluded.iter().copied().collect());
        filter.check().map_err(Failure::new)?;
        Ok(self.costs.iter().fold(filter, |filter, cost| filter.with_cost(cost.area, cost.factor)))
    }
}

/// Keeps the way from everywhere to this object, or to the nearest of some goals, for a crowd.
#[derive(Authoring)]
#[authoring(name = "FlowField")]
struct FieldAuthoring {
    /// The objects that it leads to. The default is its own.
    #[authoring(default)]
    goals: Vec<ObjectRef>,
    /// The size of its agents, and the areas that they avoid.
    #[authoring(default)]
    filter: FilterAuthoring,
    /// How far a moving goal may get before the field is made again, in metres.
    #[authoring(default = 1.0, range = 0.0..)]
    tolerance: f32,
    /// The greatest cost for which it knows the way. The default covers the whole mesh.
    #[authoring(range = 0.0..)]
    reach: Option<f32>,
}

impl Bake for FieldAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let goals = self
            .goals
            .iter()
            .map(|&goal| baker.entity_of(goal, TransformUsage::Renderable))
            .collect();
        let field = FlowField {
            goals,
            filter: self.filter.to_filter()?,
            tolerance: self.tolerance,
            reach: self.reach,
        };
        field.check().map_err(Failure::new)?;
        let entity = baker.entity(TransformUsage::Renderable);
        baker.add(entity, field)
    }
}

/// Asks once for a path between where this object and another are placed.
#[derive(Authoring)]
#[authoring(name = "PathRequest")]
struct RequestAuthoring {
    /// The object to which it leads.
    to: ObjectRef,
    /// The size of its agent, and the areas that it avoids.
    #[authoring(default)]
    filter: FilterAuthoring,
}

impl Bake for RequestAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let [from, to] =
            [baker.object(), self.to].map(|object| baker.world_matrix(object).translation);
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, PathRequest::new(from, to).with_filter(self.filter.to_filter()?))
    }
}

/// How much work each step may spend on requests for paths.
#[derive(Authoring)]
#[authoring(name = "PathBudget")]
struct BudgetAuthoring(u32);

impl Bake for BudgetAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, PathBudget(self.0))
    }
}
