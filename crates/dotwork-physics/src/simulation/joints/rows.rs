//! Reads the impulse of a joint's last substep out of Rapier.
//!
//! Rapier makes the rows of a joint orthogonal before it solves them, and keeps the impulses of those
//! changed rows. To turn them into a force and a torque, this makes the same rows again.

use dotwork_math::Vec3;
use rapier3d::prelude::{self as rapier, GenericJoint, JointAxesMask as Mask};

use crate::convert::{Pose, from_vector, to_vector};

/// Makes Rapier solve this joint without SIMD, since with it the rows come in another order, and
/// nothing tells which was used. A coupled limit has that effect, and on a locked axis no other.
pub(super) fn pin(joint: &mut GenericJoint) {
    if joint.locked_axes.contains(Mask::ANG_Y | Mask::LIN_Z) {
        joint.limit_axes |= Mask::LIN_Z;
        joint.coupled_axes |= Mask::LIN_Z;
    }
}

pub(super) fn is_pinned(joint: &GenericJoint) -> bool {
    joint.locked_axes.intersects(joint.coupled_axes)
}

/// An impulse or a force on `from` at its anchor, with a torque about that anchor.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Load {
    pub fn add(&mut self, other: Self, factor: f32) {
        self.linear += other.linear * factor;
        self.angular += other.angular * factor;
    }

    /// The same load, with its torque about a point from which it acts at `arm`.
    pub fn at(self, arm: Vec3) -> Self {
        Self { angular: self.angular + arm.cross(self.linear), ..self }
    }
}

pub(super) fn last_impulse(bodies: &rapier::RigidBodySet, joint: &rapier::ImpulseJoint) -> Load {
    let ends = [(joint.body1(), joint.data.local_frame1), (joint.body2(), joint.data.local_frame2)];
    let [to, from] =
        ends.map(|(body, frame)| Pose::from_rapier(&(bodies[body].position() * frame)));
    // The speed along one row that a unit impulse along another causes.
    let response = |first: Load, second: Load| {
        let of_body = |handle: rapier::RigidBodyHandle| {
            let mass = bodies[handle].mass_properties();
            let arm = from.position - from_vector(mass.world_com);
            let spin = mass.effective_world_inv_inertia.mul_vec(to_vector(second.at(arm).angular));
            first.linear.dot(from_vector(mass.effective_inv_mass) * second.linear)
                + first.at(arm).angular.dot(from_vector(spin))
        };
        of_body(joint.body1()) + of_body(joint.body2())
    };
    let (data, mut total, mut locks) = (&joint.data, Load::default(), Vec::with_capacity(6));
    let mut add_row = |mut row: Load, impulse: f32, is_lock: bool| {
        for &(lock, own_response) in &locks {
            row.add(lock, -response(row, lock) / own_response);
        }
        total.add(row, -impulse);
        let own_response = response(row, row);
        locks.extend((is_lock && own_response > 0.0).then_some((row, own_response)));
    };

    let along = |linear| Load { linear, angular: Vec3::ZERO };
    let about = |angular| Load { linear: Vec3::ZERO, angular };
    let row_of = |axis: usize| match axis {
        0..3 => along(to.rotation * Vec3::AXES[axis]),
        _ => about(to.rotation * Vec3::AXES[axis - 3]),
    };
    let axes_in =
        |mask: Mask| [3, 4, 5, 0, 1, 2].into_iter().filter(move |at| mask.bits() >> at & 1 == 1);

    for axis in axes_in(data.motor_axes - data.coupled_axes) {
        add_row(row_of(axis), data.motors[axis].impulse, false);
    }
    for axis in axes_in(data.locked_axes) {
        // An angular lock acts on a part of the quaternion between the frames.
        let mut row = row_of(axis);
        if axis >= 3 {
            let turn = to.rotation.inverse() * from.rotation;
            let [x, y, z, w] = turn.to_array().map(|part| part * 1_f32.copysign(turn.w));
            let unit = Vec3::AXES[axis - 3];
            row = about(to.rotation * (0.5 * (w * unit + Vec3::new(x, y, z).cross(unit))));
        }
        add_row(row, joint.impulses[axis], true);
    }
    for axis in axes_in(data.limit_axes - data.locked_axes) {
        let row = match (data.coupled_axes.bits() >> axis & 1 == 1, axis) {
            (false, _) => row_of(axis),
            (true, 0..3) => along((from.position - to.position).normalize_or_zero()),
            (true, _) => {
                about((to.rotation * Vec3::X).cross(from.rotation * Vec3::X).normalize_or_zero())
            }
        };
        add_row(row, data.limits[axis].impulse, false);
    }
    total
}
