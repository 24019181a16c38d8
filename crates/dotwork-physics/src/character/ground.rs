//! Finds what a character stands on.
//!
//! A floor is ground. So is a steep contact with the edge of a step, over which the capsule's round
//! foot rolls, and so is a gully or a pit between steep slopes in which it cannot slide on.

use dotwork_math::{max, min};
use rapier3d::prelude::Vector;

use super::mover::{Mover, WALL};
use super::planes::{self, MAX_SLIDES, Planes};
use super::surroundings::{Hit, Kind, SLOP};
use crate::cast::round::Round;

/// The ground is looked for at least this many metres below the feet.
pub(super) const MIN_REACH: f32 = 0.02;
/// The radius of the small sphere that feels for the top of a step, as a share of the character's.
const FEELER: f32 = 0.05;
/// How many radii from an edge the capsule is tried, to find ground below: for a sheer step, and for a
/// rounded one.
const CLEAR_OF_EDGE: [f32; 2] = [1.02, 1.6];
/// A drop of fewer metres than this is not made, so that rounding never moves a character at rest.
const AT_REST: f32 = 1e-4;

/// A contact that bears the character.
#[derive(Clone, Copy)]
pub(super) struct Footing<'a> {
    pub hit: Hit<'a>,
    /// The normal of the surface that it walks along. It is never steep, unlike that of the hit.
    pub normal: Vector,
}

/// How a character that was on the ground came to its present place.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    /// The height of its last contact with the ground.
    pub base: f32,
    pub motion: Vector,
}

impl<'a> Mover<'a> {
    /// Moves down to the ground, if that is within `reach`. Otherwise it stays where it is.
    pub fn settle(&mut self, reach: f32, stride: Option<Stride>) -> Option<Footing<'a>> {
        let start = self.feet;
        let footing = self.descend(max(reach, MIN_REACH), stride);
        let moved = self.feet - start;
        // Going round a steep face on the way down must not look like a jump sideways.
        let sideways = MIN_REACH + stride.map_or(0.0, |stride| stride.motion.length());
        let footing = footing.filter(|_| self.level(moved).length() <= sideways);
        if footing.is_none() || moved.length_squared() < AT_REST * AT_REST {
            self.feet = start;
        }
        footing
    }

    fn descend(&mut self, reach: f32, stride: Option<Stride>) -> Option<Footing<'a>> {
        let (mut planes, mut left) = (Planes::default(), reach + 2.0 * SLOP);
        for _ in 0..MAX_SLIDES {
            let hit = self.advance(planes.clip(-self.up * max(left, MIN_REACH)))?;
            left *= 1.0 - hit.fraction;
            let normal = match self.is_floor(hit.normal) {
                true => Some(hit.normal),
                false => self.on_edge(&hit, stride).or_else(|| self.in_gully(hit.normal, &planes)),
            };
            if let Some(normal) = normal {
                return Some(Footing { hit, normal });
            }
            planes.push(hit.normal);
            if planes.clip(-self.up) == Vector::ZERO {
                return Some(Footing { hit, normal: self.up });
            }
        }
        None
    }

    /// The normal to walk along, if a steep contact is with a step that bears the character. A walker
    /// keeps to a step that it is climbing. Otherwise there must be ground just below, as on stairs,
    /// so that it does not hang from a cliff by its side.
    fn on_edge(&mut self, hit: &Hit, stride: Option<Stride>) -> Option<Vector> {
        if hit.normal.dot(self.up) <= WALL {
            return None;
        }
        let top = self.top_of_step(hit, stride.map_or(hit.point.dot(self.up), |it| it.base))?;
        if stride.is_some_and(|stride| stride.motion.dot(hit.normal) <= 0.0) {
            return Some(self.up);
        }
        let lowest = top - if stride.is_some() { self.snap_distance } else { self.step_height };
        let depth = max(self.feet.dot(self.up) - lowest + 2.0 * SLOP, 0.0);
        let (outward, up) = (self.level(hit.normal), self.up);
        let lands = |radii: f32| {
            let clear =
                self.shape().moved(self.radius * (radii * outward.normalize_or_zero() - outward));
            let below = self.surroundings.sweep(clear, -depth * self.up, |_, _| true);
            below.is_some_and(|below| self.is_floor(below.normal))
        };
        CLEAR_OF_EDGE.into_iter().any(lands).then_some(up)
    }

    /// The normal to walk along, if a steep contact and an earlier one make a gully that is gentle
    /// enough to stand in.
    fn in_gully(&self, normal: Vector, earlier: &Planes) -> Option<Vector> {
        earlier.normals().iter().find_map(|&other| {
            let along = planes::crease(normal, other)?;
            let floor = self.up.reject_from_normalized(along).try_normalize()?;
            let is_between = floor.cross(normal).dot(floor.cross(other)) < 0.0;
            (is_between && self.is_floor(floor)).then_some(floor)
        })
    }

    /// The height of the top of what the character touches, if it can walk onto that or over it from
    /// ground at the height `base`.
    ///
    /// A small sphere goes in over the contact at the height of the highest step, and then feels
    /// downwards at a few places. It must find a floor, or that the obstacle has ended.
    pub fn top_of_step(&mut self, hit: &Hit, base: f32) -> Option<f32> {
        let (touched, limit) = (hit.point.dot(self.up), base + self.step_height + 2.0 * SLOP);
        if touched > limit || matches!(hit.kind, Kind::Character | Kind::Dynamic { is_light: true })
        {
            return None;
        }
        let (inward, feeler) = (-self.level(hit.normal).try_normalize()?, FEELER * self.radius);
        let start = hit.point + (limit + feeler - touched) * self.up - 2.0 * feeler * inward;
        let length = self.radius + 2.0 * feeler;
        let wall =
            self.surroundings.sweep(Round::sphere(start, feeler), length * inward, |_, _| true);
        let free = length * wall.map_or(1.0, |wall| wall.fraction);
        if free < 3.0 * feeler {
            return None;
        }
        [3.0 * feeler, 0.5 * length, length].into_iter().find_map(|distance| {
            match self.feel_down(start + min(distance, free) * inward, touched - 2.0 * feeler) {
                Some(top) => self.is_floor(top.normal).then(|| top.point.dot(self.up)),
                None => Some(touched),
            }
        })
    }

    /// What a small sphere meets as it sinks from a point to a height.
    fn feel_down(&mut self, from: Vector, to_height: f32) -> Option<Hit<'a>> {
        let feeler = Round::sphere(from, FEELER * self.radius);
        let depth = max(from.dot(self.up) - feeler.radius - to_height, 0.0);
        self.surroundings.sweep(feeler, -depth * self.up, |_, _| true)
    }
}
