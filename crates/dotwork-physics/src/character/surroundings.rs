//! The parts of colliders around one character, and sweeps of a round shape among them.
//!
//! A step makes several sweeps close together. So the parts are gathered once, and again only if a
//! sweep leaves the box that they were gathered from.

use dotwork_ecs::Entity;
use dotwork_math::{Random, max, min};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{self as rapier, Aabb, InteractionGroups, Vector};

use super::settings::SKIN;
use crate::cast::part::Part;
use crate::cast::round::{Round, Separation};
use crate::cast::search::Search;
use crate::convert::{Owner, to_vector};
use crate::state::Physics;

/// A sweep is blocked only by what it would enter by more than this many metres. So it passes over
/// the seams of a floor or a wall that it touches.
pub(super) const SLOP: f32 = 5e-4;
const MAX_ADVANCES: usize = 16;
/// A character pushes aside a loose body with less than this share of its mass, and does not climb it.
const LIGHT: f32 = 0.5;
/// A character gives way to a moving body with more than this multiple of its mass.
const HEAVY: f32 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Fixed,
    Kinematic,
    Dynamic { is_light: bool },
    Character,
}

/// One convex part in a character's way.
pub(super) struct Obstacle<'a> {
    pub collider: &'a rapier::Collider,
    pub owner: Owner,
    pub kind: Kind,
    part: Part<'a>,
    bounds: Aabb,
    /// How much thicker it counts as than it is.
    margin: f32,
}

impl<'a> Obstacle<'a> {
    fn separation(&self, shape: &Round) -> Separation {
        let found = shape.separation(&self.part);
        Separation { gap: found.gap - self.margin, ..found }
    }

    fn hit(&self, fraction: f32, Separation { normal, point, .. }: Separation) -> Hit<'a> {
        Hit { fraction, normal, point, collider: self.collider, kind: self.kind }
    }

    /// The fraction of `motion` after which the shape touches this, which is negative if they overlap
    /// already. It moves the shape up to the nearest plane of the obstacle again and again.
    fn sweep(
        &self,
        shape: &Round,
        motion: Vector,
        mut now: Separation,
    ) -> Option<(f32, Separation)> {
        // What it overlaps already only keeps it from going deeper.
        let deepest = min(-SLOP, now.gap - 1e-4 * motion.length() - 1e-6);
        let mut fraction = 0.0;
        for advances in 0.. {
            let (approach, room) = (-now.normal.dot(motion), now.gap - deepest);
            if approach <= 0.0 || approach * (1.0 - fraction) <= room {
                break;
            }
            if room < 0.1 * SLOP || advances == MAX_ADVANCES {
                return Some((fraction + now.gap / approach, now));
            }
            fraction += room / approach;
            now = self.separation(&shape.moved(fraction * motion));
        }
        None
    }
}

/// Where a shape touches an obstacle.
#[derive(Clone, Copy)]
pub(super) struct Hit<'a> {
    /// How much of the motion comes before the touch.
    pub fraction: f32,
    pub normal: Vector,
    pub point: Vector,
    pub collider: &'a rapier::Collider,
    pub kind: Kind,
}

/// What decides which colliders are in a character's way, and how.
pub(super) struct Viewer<'a> {
    pub physics: &'a Physics,
    pub is_character: &'a dyn Fn(Entity) -> bool,
    pub entity: Entity,
    pub groups: InteractionGroups,
    pub mass: f32,
    pub up: Vector,
    pub seconds: f32,
    /// Its feet at the start of the step. All other points are measured from here.
    pub origin: Vector,
    pub shape: Round,
    /// The body that it stands on, and how far that carries it in this step.
    pub platform: (Entity, Vector),
}

pub(super) struct Surroundings<'a> {
    pub viewer: Viewer<'a>,
    covered: Aabb,
    obstacles: Vec<Obstacle<'a>>,
}

impl<'a> Surroundings<'a> {
    pub fn new(viewer: Viewer<'a>, expected: Aabb) -> Self {
        let mut new = Self { viewer, covered: expected, obstacles: Vec::with_capacity(8) };
        new.gather();
        new
    }

    /// The first obstacle in the way. `blocks` is asked about each, with the gap at the start.
    pub fn sweep(
        &mut self,
        shape: Round,
        motion: Vector,
        blocks: impl Fn(&Obstacle, f32) -> bool,
    ) -> Option<Hit<'a>> {
        let mut first: Option<Hit> = None;
        for obstacle in self.near(shape.bounds().merged(&shape.moved(motion).bounds())) {
            let limit = first.map_or(1.0, |first| max(first.fraction, 0.0));
            if shape.stays_clear(&obstacle.part, motion, obstacle.margin - SLOP)
                || shape.stays_clear(&obstacle.part, limit * motion, obstacle.margin + SLOP)
            {
                continue;
            }
            let start = obstacle.separation(&shape);
            if start.gap <= limit * -start.normal.dot(motion) + SLOP
                && blocks(obstacle, start.gap)
                && let Some((fraction, at)) = obstacle.sweep(&shape, motion, start)
                && first.is_none_or(|first| fraction < first.fraction)
            {
                first = Some(obstacle.hit(fraction, at));
            }
        }
        first.map(|hit| Hit { fraction: max(hit.fraction, 0.0), ..hit })
    }

    /// The obstacle that overlaps the shape most, beyond what is tolerated, and by how much.
    pub fn deepest_overlap(&mut self, shape: Round) -> Option<(f32, Hit<'a>)> {
        let mut deepest: Option<(f32, Hit)> = None;
        for obstacle in self.near(shape.bounds()) {
            if shape.stays_clear(&obstacle.part, Vector::ZERO, obstacle.margin - 2.0 * SLOP) {
                continue;
            }
            let found = obstacle.separation(&shape);
            // A body that leans on the character's collider is inside its skin, and must not move it.
            let is_leaning =
                matches!(obstacle.kind, Kind::Dynamic { .. }) && obstacle.margin == 0.0;
            let depth = -found.gap - if is_leaning { 2.0 * SKIN } else { 0.0 };
            if depth > deepest.map_or(2.0 * SLOP, |deepest| deepest.0) {
                deepest = Some((depth, obstacle.hit(0.0, found)));
            }
        }
        deepest
    }

    fn near(&mut self, bounds: Aabb) -> impl Iterator<Item = &Obstacle<'a>> {
        if !self.covered.contains(&bounds) {
            self.covered.merge(&bounds.loosened(self.viewer.shape.radius));
            self.gather();
        }
        self.obstacles.iter().filter(move |obstacle| obstacle.bounds.intersects(&bounds))
    }

    fn gather(&mut self) {
        let Self { viewer, covered, obstacles } = self;
        obstacles.clear();
        let search = Search::around(viewer.origin, *covered, 0.0);
        search.colliders(viewer.physics, |collider| {
            let owner = Owner::of(collider);
            if owner.body == viewer.entity
                || collider.is_sensor()
                || !collider.collision_groups().test(viewer.groups)
            {
                return;
            }
            let body = collider.parent().map(|body| (body, &viewer.rapier().bodies[body]));
            let kind = viewer.kind_of(owner, body);
            search.parts(collider, |part| {
                let (part, margin) = match (kind, body) {
                    (Kind::Character, _) => viewer.share_the_gap(owner.collider, part),
                    (Kind::Dynamic { .. }, Some((_, body))) if owner.body != viewer.platform.0 => {
                        (part, viewer.room_for(body, &part))
                    }
                    _ => (part, 0.0),
                };
                let bounds = part.bounds().loosened(max(margin, 0.0));
                obstacles.push(Obstacle { collider, owner, kind, part, bounds, margin });
            });
        });
        // Ties between obstacles must not depend on the order of Rapier's tree.
        obstacles.sort_by_key(|obstacle| obstacle.owner.collider);
    }
}

impl<'a> Viewer<'a> {
    fn rapier(&self) -> &'a rapier::PhysicsWorld {
        self.physics.simulation.rapier()
    }

    fn kind_of(
        &self,
        owner: Owner,
        body: Option<(rapier::RigidBodyHandle, &rapier::RigidBody)>,
    ) -> Kind {
        match body {
            Some((handle, body)) if body.is_dynamic() => {
                let is_loose =
                    || self.rapier().impulse_joints.attached_joints(handle).next().is_none();
                Kind::Dynamic { is_light: body.mass() < LIGHT * self.mass && is_loose() }
            }
            Some((_, body)) if body.is_kinematic() => match (self.is_character)(owner.collider) {
                true => Kind::Character,
                false => Kind::Kinematic,
            },
            _ => Kind::Fixed,
        }
    }

    /// Another character moves at the same time, and is seen where it was before. So each of the two
    /// may use only half of the gap between them, and undoes only half of an overlap. The other is
    /// taken to ride on the same platform, unless it is that platform.
    fn share_the_gap<'p>(&self, other: Entity, part: Part<'p>) -> (Part<'p>, f32) {
        let (platform, carry) = self.platform;
        let mut part = if other == platform { part } else { part.moved(carry) };
        let shape = self.shape.moved(carry);
        let mut gap = shape.separation(&part).gap;
        if gap < -shape.radius && gap < SLOP - shape.radius - part.as_shape().1.ccd_thickness() {
            // They are in the very same place, so they agree on a line and take opposite ways.
            let pair = [self.entity.min(other), self.entity.max(other)].map(Entity::index);
            let line = Random::new(pair[0].into(), u64::from(pair[1]), 0).unit_vector();
            let way = to_vector(line).reject_from_normalized(self.up).normalize_or_zero();
            part = part.moved(way * if self.entity < other { SKIN } else { -SKIN });
            gap = shape.separation(&part).gap;
        }
        (part, 0.5 * (gap + SKIN))
    }

    /// How far a heavy body will come towards the character's side in the next step. The character
    /// keeps that far away, since its kinematic collider would stop a lorry dead.
    fn room_for(&self, body: &rapier::RigidBody, part: &Part) -> f32 {
        if body.is_sleeping() || body.mass() <= HEAVY * self.mass {
            return 0.0;
        }
        let carry = self.platform.1;
        let Separation { normal, point, .. } = self.shape.moved(carry).separation(part);
        let approach =
            normal.dot(body.velocity_at_point(self.origin + point) * self.seconds - carry);
        if normal.dot(self.up).abs() < 0.7 && approach > 2.0 * SLOP { approach } else { 0.0 }
    }
}
