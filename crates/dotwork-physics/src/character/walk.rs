//! Walking: up and down slopes, along walls, and onto steps.

use dotwork_math::{ceil, clamp};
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
        footing.or_else(|| self.settle(self.snap_distance, Some(stride)))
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

    /// Moves by a level vector, rising and sinking with the floors on the way. All steeper contacts
    /// turn it only sideways, so it neither climbs them nor is pressed into the floor.
    fn follow_floor(&mut self, mut wanted: Vector, mut floor: Vector) -> Walls<'a> {
        let mut walls = Walls::default();
        for slide in 0..MAX_SLIDES {
            // Seen from above, a wall runs along the line where it meets the floor.
            let slope = floor / floor.dot(self.up);
            let from_above =
                |wall: &Hit| (wall.normal - slope * wall.normal.dot(self.up)).try_normalize();
            let mut planes = Planes::default();
            walls.iter().flatten().filter_map(from_above).for_each(|normal| planes.push(normal));

            let level = planes.clip(wanted);
            let Some(hit) = self.advance(level - self.up * level.dot(slope)) else { break };
            wanted *= 1.0 - hit.fraction;
            match self.is_floor(hit.normal) {
                true => floor = hit.normal,
                false => walls[slide] = Some(hit),
            }
        }
        walls
    }
}
