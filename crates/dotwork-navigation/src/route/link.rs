//! Links: ways from one point of a mesh to another that do not follow the ground.

use dotwork_describe::Describe;
use dotwork_ecs::{Component, Entity};
use dotwork_math::{Affine3, Vec3};
use dotwork_transform::LocalToWorld;

use super::check::{self, Checked};
use super::geometry::mix_numbers;
use crate::NavArea;

/// A jump, a ladder, a door or a teleporter, which paths and flow fields may take.
///
/// Its ends move with its entity. Each is attached to the nearest point of the mesh, within 1 m
/// more than the mesh's radius. While this component is disabled, the link is closed.
///
/// ```
/// # use dotwork_math::vec3;
/// # use dotwork_navigation::NavLink;
/// let drop = NavLink::new(vec3(0.0, 3.0, 0.0), vec3(0.0, 0.0, 2.0)).one_way().with_cost(10.0);
/// assert!(drop.is_one_way);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(enableable, require(LocalToWorld))]
#[non_exhaustive]
pub struct NavLink {
    /// Where it starts, in the entity's local space.
    pub start: Vec3,
    /// Where it ends, in the entity's local space.
    pub end: Vec3,
    /// Whether it leads only from the start to the end.
    pub is_one_way: bool,
    /// What it costs to take, in metres of plain ground. `None` stands for its length.
    pub cost: Option<f32>,
    /// The id of its area, by which a [`NavFilter`](super::NavFilter) can avoid or exclude it.
    pub area: u8,
    /// If this is given, meshes for a larger radius do not get the link.
    pub max_radius: Option<f32>,
}

impl NavLink {
    /// A link that leads both ways, for all agents, and costs its length.
    pub const fn new(start: Vec3, end: Vec3) -> Self {
        Self { start, end, is_one_way: false, cost: None, area: 0, max_radius: None }
    }

    /// The same, but only from the start to the end.
    #[must_use]
    pub const fn one_way(self) -> Self {
        Self { is_one_way: true, ..self }
    }

    /// The same, with a cost of its own.
    #[must_use]
    pub const fn with_cost(self, cost: f32) -> Self {
        Self { cost: Some(cost), ..self }
    }

    /// The same, in another area.
    #[must_use]
    pub const fn with_area(self, area: u8) -> Self {
        Self { area, ..self }
    }

    /// The same, but only on meshes for this radius or less.
    #[must_use]
    pub const fn with_max_radius(self, radius: f32) -> Self {
        Self { max_radius: Some(radius), ..self }
    }

    /// The same link in world space, on an entity with this matrix.
    pub(super) fn placed(&self, matrix: &Affine3) -> Checked<Self> {
        self.check()?;
        check::matrix(matrix)?;
        let [start, end] = [self.start, self.end].map(|point| matrix.transform_point3(point));
        let placed = Self { start, end, ..*self };
        placed.check().map(|()| placed)
    }

    pub(super) fn check(&self) -> Checked {
        check::vector("its `start`", self.start)?;
        check::vector("its `end`", self.end)?;
        check::amount("its `cost`", self.cost.unwrap_or(0.0))?;
        check::amount("its `max_radius`", self.max_radius.unwrap_or(0.0))?;
        match self.area < NavArea::COUNT {
            true => Ok(()),
            false => {
                Err(format!("its `area` is {}, but must be below {}", self.area, NavArea::COUNT))
            }
        }
    }

    /// A hash of its values.
    pub(super) fn key(&self) -> u64 {
        let ends = [self.start, self.end].into_iter().flat_map(|end| end.to_array());
        let options = [self.cost, self.max_radius].map(|option| option.unwrap_or(-1.0));
        mix_numbers(u64::from(self.area) << 1 | u64::from(self.is_one_way), ends.chain(options))
    }
}

/// A link in world space, as [`Navigation`](super::Navigation) remembers it.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub(super) struct PlacedLink {
    pub entity: Entity,
    pub link: NavLink,
}
