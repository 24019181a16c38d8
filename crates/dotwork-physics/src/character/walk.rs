//! Walking: up and down slopes, along walls, and onto steps.

use dotwork_math::{ceil, clamp, max};
use rapier3d::prelude::Vector;

use super::ground::{Footing, Stride};
use super::mover::{Mover, NEGLIGIBLE, WALL};
use super::planes::{MAX_SLIDES, Planes};
use super::surroundings::{Hit, SLOP};

/// A walk is made in strides of at most this share of the radius, so that each meets only one step.
const STRIDE: f32 = 0.5;
const MAX_STRIDES: f32 = 32.0;

/// The steep contacts of one stride.
type Walls<'a> = [Option<Hit<'a>>; MAX_SLIDES];

impl<'a> Mover<'a> {
    /// Walks by a level vector, from ground with this normal and this point of contact. `velocity`
    /// is only for the touches. It gives the new footing, or `None` if it walked off the ground.
    pub fn walk(
        &mut self,
        motion: Vector,
        velocity: Vector,
        (mut normal, mut point): (Vector, Vector),
    ) -> Option<Footing<'a>> {
        let count = clamp(ceil(motion.length() / (STRIDE * self.radius)), 1.0, MAX_STRIDES);
        let (motion, mut footing) = (motion / count, None);
        for left in (0..count as u32).rev() {
            footing = self.stride(Stride { base: point.dot(self.up), motion }, normal, velocity);
            let Some(footing) = footing else {
                self.fly(left as f32 * motion, &mut { velocity });
                break;
            };
            (normal, point) = (footing.normal, footing.hit.point);
        }
        footing
    }

    fn stride(&mut self, stride: Stride, floor: Vector, velocity: Vector) -> Option<Footing<'a>> {
        let start = self.feet;
        let mut walls = self.follow_floor(stride.motion, floor);
        let mut footing = None;
        let mut is_step = |hit: &Hit| {
            hit.normal.dot(self.up) > -WALL && self.top_of_step(hit, stride.base).is_some()
        };
        if walls.iter().flatten().any(&mut is_step) {
            let blocked_at = std::mem::replace(&mut self.feet, start);
            let climbed = self.climb(stride);
            let gain = (self.feet - blocked_at).dot(stride.motion.normalize_or_zero());
            match climbed.filter(|_| gain > NEGLIGIBLE) {
                Some(climbed) => (footing, walls) = (Some(climbed.0), climbed.1),
                None => self.feet = blocked_at,
            }
        }
        walls.iter().flatten().for_each(|wall| self.touch(wall, velocity));
        let downhill = max(stride.motion.dot(floor) / floor.dot(self.up), 0.0);
        let footing =
            footing.or_else(|| self.settle(self.snap_distance + downhill, Some(stride)))?;
        if (self.feet - start).dot(stride.motion) >= -NEGLIGIBLE * stride.motion.length() {
            return Some(footing);
        }
        // It slid back by more than it went, and would go to and fro for ever.
        self.feet = start;
        let footing = self.settle(0.0, Some(Stride { motion: Vector::ZERO, ..stride }));
        self.feet = start;
        footing
    }

    /// Makes the stride at the height of the highest step, and comes down again.
    fn climb(&mut self, stride: Stride) -> Option<(Footing<'a>, Walls<'a>)> {
        let (start, limit) = (self.feet.dot(self.up), stride.base + self.step_height);
        self.advance((limit - start) * self.up);
        let walls = self.follow_floor(stride.motion, self.up);
        let risen = self.feet.dot(self.up) - start;
        let footing = self.settle(risen + self.snap_distance, Some(stride))?;
        (footing.hit.point.dot(self.up) <= limit + 2.0 * SLOP).then_some((footing, walls))
    }

    /// Moves by a level vector, rising with the floors on the way. All steeper contacts turn it only
    /// sideways, so it neither climbs them nor is pressed into the floor.
    fn follow_floor(&mut self, mut wanted: Vector, mut floor: Vector) -> Walls<'a> {
        let mut walls = Walls::default();
        for slide in 0..MAX_SLIDES {
            // It does not sink yet, or a steep face below would stop it like a wall.
            let on_floor = self.along_walls(wanted, floor, &walls);
            let is_downhill = on_floor.dot(self.up) < 0.0;
            let motion =
                if is_downhill { self.along_walls(wanted, self.up, &walls) } else { on_floor };
            let Some(hit) = self.advance(motion) else { break };
            wanted *= 1.0 - hit.fraction;
            match self.is_floor(hit.normal) {
                true => floor = hit.normal,
                false => walls[slide] = Some(hit),
            }
        }
        walls
    }

    /// The motion in the plane of a floor that is nearest to `wanted` when seen from above. Seen so, a
    /// wall runs along the line where it meets the floor.
    fn along_walls(&self, wanted: Vector, floor: Vector, walls: &Walls) -> Vector {
        let slope = floor / floor.dot(self.up);
        let from_above =
            |wall: &Hit| (wall.normal - slope * wall.normal.dot(self.up)).try_normalize();
        let mut planes = Planes::default();
        walls.iter().flatten().filter_map(from_above).for_each(|normal| planes.push(normal));
        let level = planes.clip(wanted);
        level - self.up * level.dot(slope)
    }
}
