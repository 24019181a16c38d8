//! The settings of the solver.

use dotwork_ecs::Component;
use rapier3d::prelude::IntegrationParameters;

use crate::check::{Checked, number};

/// How exactly a step solves contacts and joints, as a singleton. A world without one has the
/// defaults.
///
/// ```
/// # use dotwork_ecs::World;
/// # use dotwork_physics::SolverSettings;
/// World::new().spawn(SolverSettings { substeps: 8, ..SolverSettings::default() });
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bake", derive(dotwork_bake::Authoring), authoring(default))]
pub struct SolverSettings {
    /// Into how many parts a step is divided, from 1 to 128. More make stacks firmer. The default
    /// is 4.
    pub substeps: u32,
    /// The same for a body with a motor or with several joints, and for all that it touches or is
    /// joined to. Twice as many make a chain stretch a quarter as much. The default is 16.
    pub joint_substeps: u32,
    /// How often each substep goes over all contacts and joints, from 1 to 32. The default is 1.
    pub iterations: u32,
    /// How hard contacts are, as the frequency of a spring in hertz. Those with fixed colliders have
    /// twice as much. The default is 30.
    pub contact_frequency: f32,
    /// The greatest speed at which overlapping bodies are pushed apart, in metres a second. The
    /// default is 3.
    pub max_separation_speed: f32,
}

impl Default for SolverSettings {
    fn default() -> Self {
        Self {
            substeps: 4,
            joint_substeps: 16,
            iterations: 1,
            contact_frequency: 30.0,
            max_separation_speed: 3.0,
        }
    }
}

impl SolverSettings {
    pub(crate) fn check(&self) -> Checked {
        number("`SolverSettings.substeps`", self.substeps as f32, 1.0, 128.0)?;
        number("`SolverSettings.joint_substeps`", self.joint_substeps as f32, 1.0, 128.0)?;
        number("`SolverSettings.iterations`", self.iterations as f32, 1.0, 32.0)?;
        number("`SolverSettings.contact_frequency`", self.contact_frequency, 1.0, 1e4)?;
        number("`SolverSettings.max_separation_speed`", self.max_separation_speed, 0.0, 1e4)
    }

    /// How many more substeps joined bodies get.
    pub(crate) fn extra_substeps(&self) -> usize {
        self.joint_substeps.saturating_sub(self.substeps) as usize
    }

    pub(crate) fn apply(&self, parameters: &mut IntegrationParameters) {
        parameters.num_solver_iterations = self.substeps as usize;
        parameters.num_internal_pgs_iterations = self.iterations as usize;
        parameters.contact_softness.natural_frequency = self.contact_frequency;
        parameters.static_contact_softness.natural_frequency = 2.0 * self.contact_frequency;
        parameters.normalized_max_corrective_velocity = self.max_separation_speed;
    }
}

#[cfg(feature = "bake")]
impl dotwork_bake::Bake for SolverSettings {
    fn bake(&self, baker: &mut dotwork_bake::Baker) -> dotwork_ecs::Result {
        self.check().map_err(dotwork_ecs::Failure::new)?;
        let entity = baker.entity(dotwork_bake::TransformUsage::None);
        baker.add(entity, *self)
    }
}
