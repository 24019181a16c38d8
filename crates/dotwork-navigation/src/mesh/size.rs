//! The size of agent that a mesh is made for, and the kinds of ground on it.

use dotwork_describe::Describe;

/// The agents that a [`NavMesh`](super::NavMesh) is for. Pieces of equal size make up one surface.
///
/// ```
/// # use dotwork_navigation::AgentSize;
/// let troll = AgentSize::new(1.5, 4.0).with_step(1.0);
/// assert!(troll.radius > AgentSize::default().radius);
/// ```
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentSize {
    /// How far the mesh stays from walls and drops, in metres.
    pub radius: f32,
    /// The headroom that the mesh has everywhere, in metres.
    pub height: f32,
    /// The highest step up or down, in metres.
    pub step: f32,
    /// The steepest slope, in radians.
    pub slope: f32,
}

impl AgentSize {
    /// The default: a radius of 0.5 m, a height of 2 m, steps of 0.4 m and slopes of 45°.
    pub const PERSON: Self = Self::new(0.5, 2.0);

    /// Agents that climb steps of a fifth of their height, and slopes of 45°.
    pub const fn new(radius: f32, height: f32) -> Self {
        Self { radius, height, step: height * 0.2, slope: std::f32::consts::FRAC_PI_4 }
    }

    /// The same, with another highest step.
    #[must_use]
    pub const fn with_step(self, step: f32) -> Self {
        Self { step, ..self }
    }

    /// The same, with another steepest slope, in radians.
    #[must_use]
    pub const fn with_slope(self, slope: f32) -> Self {
        Self { slope, ..self }
    }

    pub(super) fn check(self) -> Result<(), String> {
        let Self { radius, height, step, slope } = self;
        if !(0.0..=1000.0).contains(&radius) {
            Err(format!("an agent's `radius` must be from 0 to 1000, but is {radius}"))
        } else if !(0.001..=1000.0).contains(&height) {
            Err(format!("an agent's `height` must be from 0.001 to 1000, but is {height}"))
        } else if !(0.0..height).contains(&step) {
            Err(format!(
                "an agent's `step` must be from 0 to below its height of {height}, but is {step}"
            ))
        } else if !(0.0..std::f32::consts::FRAC_PI_2).contains(&slope) {
            Err(format!(
                "an agent's `slope` must be from 0° to below 90°, but is {}°",
                slope.to_degrees()
            ))
        } else {
            Ok(())
        }
    }
}

impl Default for AgentSize {
    fn default() -> Self {
        Self::PERSON
    }
}

/// The kind of ground that a polygon is, and what it costs to cross.
///
/// ```
/// # use dotwork_navigation::NavArea;
/// const MUD: NavArea = NavArea::new(1, 4.0);
/// assert!(MUD.cost > NavArea::GROUND.cost);
/// ```
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavArea {
    /// A number below [`COUNT`](Self::COUNT), by which a path can prefer or avoid the area.
    pub id: u8,
    /// The cost of a metre, from 1 to 1,000,000.
    pub cost: f32,
}

impl NavArea {
    /// How many numbers there are for areas.
    pub const COUNT: u8 = 32;
    /// The default: area 0, at a cost of 1.
    pub const GROUND: Self = Self::new(0, 1.0);

    /// The area with this number and this cost for a metre.
    pub const fn new(id: u8, cost: f32) -> Self {
        Self { id, cost }
    }

    pub(super) fn check(self) -> Result<(), String> {
        if self.id >= Self::COUNT {
            Err(format!("an area's `id` must be below {}, but is {}", Self::COUNT, self.id))
        } else if !(1.0..=1e6).contains(&self.cost) {
            Err(format!("an area's `cost` must be from 1 to 1000000, but is {}", self.cost))
        } else {
            Ok(())
        }
    }
}

impl Default for NavArea {
    fn default() -> Self {
        Self::GROUND
    }
}
