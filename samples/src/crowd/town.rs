//! The plan of the town, and the baker that builds it from boxes.
//!
//! A river runs along X. The town is a row of equal districts on it, each with a bridge, houses, a
//! stretch of wall with two gateways, and a square on either bank. The navigation mesh is baked from
//! the boxes, as it would be from any other geometry of a scene.

use dotwork::navigation::{AgentSize, FlowField, NavGround, NavObstacle, NavSettings};
use dotwork::prelude::*;

use super::{Crowd, Destination, Gate};

const AGENTS_PER_DISTRICT: u32 = 2500;
const DISTRICT_WIDTH: f32 = 64.0;
/// Distances from the middle of the river: to its bank, the foot of a ramp, the wall, the front row
/// of the agents, the middle of a square and the edge of the town.
const BANK: f32 = 4.0;
const RAMP_FOOT: f32 = 19.0;
const WALL: f32 = 36.0;
const FRONT_ROW: f32 = 44.0;
const SQUARE: f32 = 68.0;
const EDGE: f32 = 88.0;
/// The size of the level part of a bridge. It also spans the towpaths.
const DECK: Vec3 = Vec3::new(16.0, 3.0, 16.0);
/// The size of a portcullis, and the height of its centre when it is down.
const GATE: Vec3 = Vec3::new(12.0, 4.0, 0.6);
pub(super) const CLOSED_GATE_HEIGHT: f32 = GATE.y / 2.0;

const STONE: u32 = 0xb8b0a0;

/// Where things are in a town of some size.
#[derive(Clone, Copy)]
pub struct Town {
    districts: u32,
}

impl Town {
    /// The town that has room for this many agents.
    pub fn for_agents(agents: u32) -> Self {
        Self { districts: agents.div_ceil(AGENTS_PER_DISTRICT).max(1) }
    }

    /// The X of the middle of a district. One of them is at 0.
    fn middle(self, district: u32) -> f32 {
        (district as f32 - (self.districts - 1) as f32 + ((self.districts - 1) / 2) as f32)
            * DISTRICT_WIDTH
    }

    /// Where agent number `index` of the `count` on one bank starts.
    pub(super) fn start(self, index: u32, count: u32, side: f32) -> Vec3 {
        const SPACING: f32 = 1.25;
        let per_district = count.div_ceil(self.districts);
        let (district, index) = (index / per_district, index % per_district);
        let columns = (2 * per_district).isqrt().min(46);
        let across = (index % columns) as f32 - 0.5 * (columns - 1) as f32;
        let back = (index / columns) as f32;
        vec3(self.middle(district) + across * SPACING, 0.0, side * (FRONT_ROW + back * SPACING))
    }

    /// A place beside the square on one bank, in the district of `start`.
    pub(super) fn stall(self, start: Vec3, side: f32, random: &mut Random) -> Vec3 {
        let middle = math::round(start.x / DISTRICT_WIDTH) * DISTRICT_WIDTH;
        let across = random.range(24.0..31.0) * if random.bool() { 1.0 } else { -1.0 };
        vec3(middle + across, 0.0, side * (SQUARE + random.range(-16.0..16.0)))
    }

    /// Whether a point is on a bridge or on one of its ramps.
    pub fn is_on_a_bridge(position: Vec3) -> bool {
        let middle = math::round(position.x / DISTRICT_WIDTH) * DISTRICT_WIDTH;
        (position.x - middle).abs() <= DECK.x / 2.0 && position.z.abs() <= RAMP_FOOT
    }
}

impl Bake for Crowd {
    fn bake(&self, baker: &mut Baker) -> Result {
        let (town, entity) = (Town::for_agents(self.agents), baker.entity(TransformUsage::None));
        let settings = NavSettings::new(AgentSize::new(0.4, 2.0)).with_cell_size(0.5);
        baker.add(entity, (*self, settings))?;

        let middles = Vec::from_iter((0..town.districts).map(|district| town.middle(district)));
        for (district, &x) in (0..).zip(&middles) {
            let mut builder = Builder { baker, x, random: Random::new(self.seed, district, 2) };
            builder.river()?;
            builder.wall()?;
            builder.houses()?;
        }
        for side in [1.0, -1.0] {
            let mut field = FlowField::default();
            for &x in &middles {
                let square = baker.extra_entity(TransformUsage::Manual);
                baker.add(
                    square,
                    LocalToWorld(Affine3::from_translation(vec3(x, 0.0, side * SQUARE))),
                )?;
                field.goals.push(square);
            }
            let destination = baker.extra_entity(TransformUsage::None);
            baker.add(destination, (field, Destination { side }))?;
        }
        Ok(())
    }
}

/// Builds the district whose middle is at `x`.
struct Builder<'a, 'b> {
    baker: &'a mut Baker<'b>,
    x: f32,
    random: Random,
}

impl Builder<'_, '_> {
    /// Adds a box that is tilted about X. Agents can walk on it unless it is given a `NavGround`.
    fn tilted(&mut self, centre: Vec3, size: Vec3, tilt: f32, color: u32) -> Result<Entity> {
        let matrix =
            math::compose_affine(centre + Vec3::X * self.x, Quat::from_rotation_x(tilt), size);
        let entity = self.baker.extra_entity(TransformUsage::Manual);
        self.baker.add(
            entity,
            (Drawable::CUBE.components(), LocalToWorld(matrix), BaseColor(Color::hex(color))),
        )?;
        Ok(entity)
    }

    fn block(
        &mut self,
        centre: Vec3,
        size: Vec3,
        tilt: f32,
        color: u32,
        ground: NavGround,
    ) -> Result {
        let entity = self.tilted(centre, size, tilt, color)?;
        self.baker.add(entity, ground)
    }

    fn river(&mut self) -> Result {
        let water = vec3(DISTRICT_WIDTH, 1.0, 2.0 * BANK);
        self.block(vec3(0.0, -1.3, 0.0), water, 0.0, 0x3888a8, NavGround::Ignored)?;
        self.span(vec3(0.0, DECK.y, 0.0), DECK.z, 0.0)?;
        for side in [1.0, -1.0] {
            let bank = vec3(DISTRICT_WIDTH, 2.0, EDGE - BANK);
            self.tilted(vec3(0.0, -1.0, side * (BANK + EDGE) / 2.0), bank, 0.0, 0x8fa070)?;
            let run = RAMP_FOOT - DECK.z / 2.0;
            let middle = vec3(0.0, DECK.y / 2.0, side * (RAMP_FOOT - run / 2.0));
            self.span(middle, vec2(run, DECK.y).length(), side * math::atan2(DECK.y, run))?;
        }
        Ok(())
    }

    /// A part of a bridge, with a parapet on each side. `middle` is on its surface.
    fn span(&mut self, middle: Vec3, length: f32, tilt: f32) -> Result {
        let up = Quat::from_rotation_x(tilt) * Vec3::Y;
        self.tilted(middle - up * 0.2, vec3(DECK.x, 0.4, length), tilt, STONE)?;
        for x in [-0.5 * DECK.x, 0.5 * DECK.x] {
            let centre = middle + up * 0.3 + Vec3::X * x;
            self.block(centre, vec3(0.5, 1.5, length), tilt, 0x908878, NavGround::Blocked)?;
        }
        Ok(())
    }

    /// The wall has a gate in line with the bridge, and a gateway to one side that stays open.
    fn wall(&mut self) -> Result {
        let (half, gate) = (DISTRICT_WIDTH / 2.0, GATE.x / 2.0);
        for (from, to) in [(-half, -gate), (gate, 12.0), (27.0, half)] {
            let centre = vec3((from + to) / 2.0, 2.0, -WALL);
            self.block(centre, vec3(to - from, 4.0, 2.0), 0.0, STONE, NavGround::Blocked)?;
        }
        for x in [-gate - 1.5, gate + 1.5] {
            self.block(vec3(x, 4.5, -WALL), vec3(3.0, 9.0, 3.0), 0.0, STONE, NavGround::Blocked)?;
        }

        let gate = self.baker.extra_entity(TransformUsage::Manual);
        let place = LocalTransform::from_xyz(self.x, CLOSED_GATE_HEIGHT + GATE.y, -WALL);
        let looks = (
            Drawable::CUBE.at(place),
            PostTransform(Affine3::from_scale(GATE)),
            BaseColor(Color::hex(0x604028)),
        );
        self.baker.add(gate, (Gate, looks, NavObstacle::cuboid(Vec3::ONE), NavGround::Ignored))?;
        self.baker.set_enabled::<NavObstacle>(gate, false)
    }

    fn houses(&mut self) -> Result {
        let south = [(-26.0, -13.0), (-25.0, -26.0), (-15.0, -25.0), (27.0, -12.0)];
        let north =
            [(-26.0, 13.0), (25.0, 14.0), (-27.0, 32.0), (-15.0, 30.0), (16.0, 31.0), (28.0, 30.0)];
        for (x, z) in south.into_iter().chain(north) {
            let size = self.random.range(vec3(6.0, 3.5, 5.0)..vec3(8.0, 6.0, 6.5));
            let plaster = [0xf0e4c8, 0xe8d0a8, 0xf4f0e8][self.random.range(0..3_u32) as usize];
            self.block(vec3(x, size.y / 2.0, z), size, 0.0, plaster, NavGround::Blocked)?;
            // The roof is a box that stands on an edge, half sunk into the house.
            let roof = vec3(size.x - 0.1, 0.7 * size.z, 0.7 * size.z);
            self.block(
                vec3(x, size.y, z),
                roof,
                std::f32::consts::FRAC_PI_4,
                0x885040,
                NavGround::Ignored,
            )?;
        }
        Ok(())
    }
}
