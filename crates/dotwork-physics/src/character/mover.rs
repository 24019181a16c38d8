//! One character's capsule during one step, and the ways to move it that need no ground.

use dotwork_math::min;
use rapier3d::prelude::Vector;

use super::planes::{MAX_SLIDES, Planes};
use super::state::{Touch, Touches};
use super::surroundings::{Hit, Kind, Obstacle, SLOP, Surroundings};
use crate::cast::round::Round;
use crate::convert::{Owner, from_vector};

/// A move of fewer metres than this is not made.
pub(super) const NEGLIGIBLE: f32 = 1e-5;
/// A contact whose normal has a smaller upward part than this is a wall or a ceiling, and no slope.
pub(super) const WALL: f32 = 0.02;
/// How many overlaps one step undoes.
const MAX_ESCAPES: usize = 6;

/// Points are measured from where the feet were at the start of the step.
pub(super) struct Mover<'a> {
    pub surroundings: Surroundings<'a>,
    pub touches: &'a mut Touches,
    pub feet: Vector,
    pub up: Vector,
    pub radius: f32,
    pub height: f32,
    pub step_height: f32,
    pub snap_distance: f32,
    /// The least upward part that the normal of a floor has.
    pub min_floor: f32,
}

pub(super) fn capsule(feet: Vector, up: Vector, radius: f32, height: f32) -> Round {
    Round { a: feet + radius * up, b: feet + (height - radius) * up, radius }
}

impl<'a> Mover<'a> {
    pub fn shape(&self) -> Round {
        capsule(self.feet, self.up, self.radius, self.height)
    }

    pub fn is_floor(&self, normal: Vector) -> bool {
        normal.dot(self.up) >= self.min_floor
    }

    /// The part of a vector that is neither up nor down.
    pub fn level(&self, vector: Vector) -> Vector {
        vector.reject_from_normalized(self.up)
    }

    /// Moves in a straight line, until something is in the way.
    pub fn advance(&mut self, motion: Vector) -> Option<Hit<'a>> {
        self.advance_among(motion, |_, _| true)
    }

    fn advance_among(
        &mut self,
        motion: Vector,
        blocks: impl Fn(&Obstacle, f32) -> bool,
    ) -> Option<Hit<'a>> {
        if motion.length_squared() < NEGLIGIBLE * NEGLIGIBLE {
            return None;
        }
        let hit = self.surroundings.sweep(self.shape(), motion, blocks);
        self.feet += motion * hit.map_or(1.0, |hit| hit.fraction);
        hit
    }

    /// Moves as something else pushes or carries it, sliding along all that `blocks` it.
    pub fn shove(&mut self, mut wanted: Vector, blocks: impl Fn(&Obstacle, f32) -> bool) {
        let mut planes = Planes::default();
        for _ in 0..MAX_SLIDES {
            let Some(hit) = self.advance_among(planes.clip(wanted), &blocks) else { break };
            wanted *= 1.0 - hit.fraction;
            planes.push(hit.normal);
            self.touch(&hit, Vector::ZERO);
        }
    }

    /// Moves out of what overlaps it, and gives the depth of the overlap that is left. It goes there
    /// by sweeps, so nothing can press it through a wall.
    pub fn escape(&mut self) -> f32 {
        for escapes in 0.. {
            let Some((depth, hit)) = self.surroundings.deepest_overlap(self.shape()) else { break };
            if escapes == MAX_ESCAPES {
                return depth;
            }
            self.touch(&hit, Vector::ZERO);
            // When it is stuck through a mesh, the edges of the nearby triangles would hold it there.
            // So would other characters that overlap it from all sides.
            let stuck_in = (depth >= self.radius).then(|| Owner::of(hit.collider));
            let before = self.feet;
            self.shove(depth * hit.normal, |other, gap| {
                gap >= -2.0 * SLOP
                    || !(Some(other.owner) == stuck_in || other.kind == Kind::Character)
            });
            if self.feet == before {
                return depth;
            }
        }
        0.0
    }

    /// Grows to this height if there is room, and says whether there was.
    pub fn try_height(&mut self, height: f32) -> bool {
        let growth = (height - self.height) * self.up;
        let fits = height <= self.height
            || self.surroundings.sweep(self.shape(), growth, |_, _| true).is_none();
        self.height = if fits { height } else { self.height };
        fits
    }

    /// Moves through the air, and takes out of `velocity` what walls and ceilings stop.
    pub fn fly(&mut self, mut wanted: Vector, velocity: &mut Vector) -> Flight {
        let (mut planes, mut walls, mut flight) =
            (Planes::default(), Planes::default(), Flight::default());
        for _ in 0..MAX_SLIDES {
            let Some(hit) = self.advance(planes.clip(wanted)) else { break };
            let (normal, rise) = (hit.normal, hit.normal.dot(self.up));
            self.touch(&hit, *velocity);
            wanted *= 1.0 - hit.fraction;
            planes.push(normal);
            if self.is_floor(normal) {
                // Sliding along the floor would take a landing downhill.
                wanted -= self.up * (min(wanted.dot(normal), 0.0) / rise);
                flight.met_floor = true;
                continue;
            }
            if rise > WALL {
                // Running at a steep slope must not turn into climbing it.
                let outward = self.level(normal).normalize_or_zero();
                for vector in [&mut wanted, velocity] {
                    *vector -= outward * min(vector.dot(outward), 0.0);
                }
                flight.slope = Some(normal);
            }
            walls.push(normal);
            *velocity = walls.clip(*velocity);
        }
        flight
    }

    /// Notes a contact that it ran into at this velocity. Of those with one collider, the fastest stays.
    pub fn touch(&mut self, hit: &Hit, velocity: Vector) {
        let Owner { collider, body: entity } = Owner::of(hit.collider);
        let touch = Touch {
            entity,
            collider,
            point: from_vector(self.surroundings.viewer.origin + hit.point),
            normal: from_vector(hit.normal),
            speed: dotwork_math::max(-velocity.dot(hit.normal), 0.0),
        };
        match self.touches.iter_mut().find(|known| known.collider == collider) {
            Some(known) if touch.speed > known.speed => *known = touch,
            Some(_) => {}
            None => self.touches.push(touch),
        }
    }
}

/// What a move through the air met.
#[derive(Default)]
pub(super) struct Flight {
    pub met_floor: bool,
    /// The normal of a slope that is too steep to stand on.
    pub slope: Option<Vector>,
}
