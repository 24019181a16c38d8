//! `NavSurface`, `NavArea` and `NavVolume` in scene files.

use dotwork_bake::{Authoring, Bake, Baker, Baking, BakingOnlyEntity, Gizmo, TransformUsage};
use dotwork_ecs::{Component, Entity, Failure, Result};
use dotwork_graphics::Color;
use dotwork_math::{Aabb, Affine3, Vec3};

use crate::mesh::{AgentSize, NavArea, NavGround, NavSettings};

/// Says what the entities of some objects are to agents.
#[derive(Component, Clone)]
#[component(baking_only)]
pub(super) struct NavMembers {
    pub ground: NavGround,
    pub entities: Vec<Entity>,
}

/// A box that changes what the ground in it is: a cube, 1 across, that is placed by the matrix.
#[derive(Component, Clone, Copy)]
#[component(baking_only)]
pub(super) struct NavBox {
    pub matrix: Affine3,
    pub ground: NavGround,
}

pub(super) fn add_bakers(baking: Baking) -> Baking {
    (baking.authoring::<SurfaceAuthoring>().authoring::<AreaAuthoring>())
        .authoring::<VolumeAuthoring>()
        .gizmo(|volume: &VolumeAuthoring, gizmo| draw_box(volume.size, gizmo))
        .gizmo(|surface: &SurfaceAuthoring, gizmo| {
            if let Some(size) = surface.size {
                gizmo.lines.aabb(bounds_of(size, &gizmo.matrix), Color::YELLOW);
            }
        })
}

/// Bakes a navigation mesh from all that does not move in the scene. Use one for each size of agent.
#[derive(Authoring)]
#[authoring(name = "NavSurface")]
struct SurfaceAuthoring {
    /// How far the agents stay from walls and drops, in metres.
    #[authoring(default = AgentSize::PERSON.radius, range = 0.0..=1000.0)]
    radius: f32,
    /// The headroom that they need, in metres.
    #[authoring(default = AgentSize::PERSON.height, range = 0.001..=1000.0)]
    height: f32,
    /// The highest step that they climb, in metres. The default is a fifth of their height.
    #[authoring(range = 0.0..)]
    step: Option<f32>,
    /// The steepest slope that they climb, in degrees.
    #[authoring(default = 45.0, range = 0.0..90.0)]
    slope: f32,
    /// The width of the cells in which geometry is sampled. The default is a third of the radius.
    cell_size: Option<f32>,
    /// Islands of fewer square metres than this are left out.
    #[authoring(default = NavSettings::default().min_island, range = 0.0..)]
    min_island: f32,
    /// The size of a box around the object, to bake within. Without it the whole scene is baked.
    #[authoring(range = 0.0..)]
    size: Option<Vec3>,
}

impl Bake for SurfaceAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let size = AgentSize::new(self.radius, self.height).with_slope(self.slope.to_radians());
        let mut settings = NavSettings::new(size.with_step(self.step.unwrap_or(size.step)));
        settings.cell_size = self.cell_size.unwrap_or(settings.cell_size);
        settings.min_island = self.min_island;
        settings.bounds =
            self.size.map(|size| bounds_of(size, &baker.world_matrix(baker.object())));
        settings.check().map_err(Failure::new)?;
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, settings)
    }
}

fn bounds_of(size: Vec3, matrix: &Affine3) -> Aabb {
    Aabb::from_center_half_extents(Vec3::ZERO, 0.5 * size).transformed(matrix)
}

/// What an object is to agents.
#[derive(Authoring, Clone, Copy, PartialEq)]
enum AreaKind {
    /// They can stand on it where it is flat enough.
    Walkable,
    /// It is in their way, and they cannot stand on it.
    Blocked,
    /// It is left out of the navigation mesh.
    Ignored,
}

/// What the object and its descendants are to agents, as far as the next that has a `NavArea`.
#[derive(Authoring)]
#[authoring(name = "NavArea")]
struct AreaAuthoring {
    /// Whether it is walkable, blocked or ignored.
    #[authoring(default = AreaKind::Walkable)]
    kind: AreaKind,
    /// The cost of walking a metre on it. Ordinary ground costs 1.
    #[authoring(default = 1.0, range = 1.0..=1e6)]
    cost: f32,
    /// A number by which a path can prefer or avoid it. Ordinary ground is 0.
    #[authoring(default, range = 0..=31)]
    id: u8,
}

fn ground_of(kind: AreaKind, area: NavArea) -> Result<NavGround> {
    match kind {
        AreaKind::Walkable => Ok(area.into()),
        _ if area != NavArea::GROUND => {
            Err(Failure::new("only walkable ground has a `cost` or an `id`"))
        }
        AreaKind::Blocked => Ok(NavGround::Blocked),
        AreaKind::Ignored => Ok(NavGround::Ignored),
    }
}

impl Bake for AreaAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        claim(baker, ground_of(self.kind, NavArea::new(self.id, self.cost))?)
    }
}

/// Keeps the object that is being baked out of navigation meshes, with its descendants.
pub(crate) fn leave_out(baker: &mut Baker) -> Result {
    claim(baker, NavGround::Ignored)
}

/// A baker may not write to other objects' entities, so it lists them for the baking system.
fn claim(baker: &mut Baker, ground: NavGround) -> Result {
    let (mut waiting, mut entities) = (vec![baker.object()], Vec::new());
    while let Some(object) = waiting.pop() {
        entities.push(baker.baking_entity_of(object));
        let children = baker.children(object).into_iter();
        waiting.extend(children.filter(|&child| baker.get::<AreaAuthoring>(child).is_none()));
    }
    let note = baker.extra_entity(TransformUsage::None);
    baker.add(note, (NavMembers { ground, entities }, BakingOnlyEntity))
}

/// Changes what the ground is within a box around the object. The box is in nobody's way.
#[derive(Authoring)]
#[authoring(name = "NavVolume")]
struct VolumeAuthoring {
    /// The size of the box, before the object's scale.
    #[authoring(default = Vec3::ONE, range = 0.0..)]
    size: Vec3,
    /// Whether the ground in it is walkable or blocked.
    #[authoring(default = AreaKind::Walkable)]
    kind: AreaKind,
    /// The cost of walking a metre in it. Ordinary ground costs 1.
    #[authoring(default = 1.0, range = 1.0..=1e6)]
    cost: f32,
    /// A number by which a path can prefer or avoid it. Ordinary ground is 0.
    #[authoring(default, range = 0..=31)]
    id: u8,
}

impl Bake for VolumeAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        if self.kind == AreaKind::Ignored {
            return Err(Failure::new("a volume's `kind` must be \"walkable\" or \"blocked\""));
        }
        let matrix = baker.world_matrix(baker.object()) * Affine3::from_scale(self.size);
        if matrix.matrix3.determinant() == 0.0 {
            return Err(Failure::new("the box is flat, so no ground is within it"));
        }
        let ground = ground_of(self.kind, NavArea::new(self.id, self.cost))?;
        let note = baker.extra_entity(TransformUsage::None);
        baker.add(note, (NavBox { matrix, ground }, BakingOnlyEntity))
    }
}

fn draw_box(size: Vec3, gizmo: &mut Gizmo) {
    let corner = |bits: u32| {
        let side = Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
        gizmo.matrix.transform_point3(side * size)
    };
    let corners = [0, 1, 2, 3, 4, 5, 6, 7].map(corner);
    for (from, bit) in (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, bit))) {
        if from & bit == 0 {
            gizmo.lines.line(corners[from], corners[from | bit], Color::YELLOW);
        }
    }
}
