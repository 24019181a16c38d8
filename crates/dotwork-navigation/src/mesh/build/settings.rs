//! What a build is asked for.

use dotwork_ecs::Component;
use dotwork_math::{Aabb, max};

use crate::mesh::AgentSize;

/// How to [build](crate::NavMesh::build) a mesh. A baker can add it to an entity, as `NavSurface`
/// does, to have the scene's geometry baked.
///
/// A build may cover 32,768 tiles of 128 by 128 cells, all within 1,048,576 cells of the origin.
/// In one tile the geometry may be 2,000 times as high as an agent, with 60 floors.
///
/// ```
/// # use dotwork_navigation::*;
/// let coarse = NavSettings::new(AgentSize::new(0.4, 1.8)).with_cell_size(0.4);
/// assert!(coarse.cell_size > NavSettings::default().cell_size);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(baking_only)]
#[non_exhaustive]
pub struct NavSettings {
    /// The agents that the mesh is for.
    pub size: AgentSize,
    /// The width of the cells in which geometry is sampled, in metres. Halving it finds narrower
    /// gaps, and takes four times as long. It must be at least a fiftieth of the agents' radius.
    pub cell_size: f32,
    /// Islands of fewer square metres than this are left out, such as the tops of crates.
    pub min_island: f32,
    /// The box to build within, rounded to whole cells. Geometry around it still counts, so the
    /// meshes of two boxes that touch are joined.
    pub bounds: Option<Aabb>,
}

impl NavSettings {
    /// Cells of a third of the radius but at least 2 cm, islands from 2 m², and no bounds.
    pub fn new(size: AgentSize) -> Self {
        Self { size, cell_size: max(size.radius / 3.0, 0.02), min_island: 2.0, bounds: None }
    }

    /// The same, with another [`cell_size`](Self::cell_size).
    #[must_use]
    pub fn with_cell_size(self, cell_size: f32) -> Self {
        Self { cell_size, ..self }
    }

    /// The same, with another [`min_island`](Self::min_island).
    #[must_use]
    pub fn with_min_island(self, min_island: f32) -> Self {
        Self { min_island, ..self }
    }

    /// The same, within these [`bounds`](Self::bounds).
    #[must_use]
    pub fn within(self, bounds: Aabb) -> Self {
        Self { bounds: Some(bounds), ..self }
    }

    pub(in crate::mesh) fn check(&self) -> Result<(), String> {
        self.size.check()?;
        let Self { cell_size, min_island, .. } = *self;
        let smallest = max(self.size.radius / 50.0, 0.001);
        if !(smallest..=1000.0).contains(&cell_size) {
            return Err(format!("`cell_size` must be from {smallest} to 1000, but is {cell_size}"));
        }
        if !(0.0..).contains(&min_island) {
            return Err(format!("`min_island` must be 0 or more, but is {min_island}"));
        }
        match self.bounds.filter(|bounds| bounds.is_empty()) {
            Some(Aabb { min, max }) => Err(format!("the bounds from {min} to {max} are empty")),
            None => Ok(()),
        }
    }
}

impl Default for NavSettings {
    fn default() -> Self {
        Self::new(AgentSize::PERSON)
    }
}
