//! Finds the groups of joined bodies whose [loads](super::loads) must be measured.

use std::sync::Arc;

use dotwork_ecs::Entity;
use rapier3d::prelude::RigidBodyHandle;

use super::rows;
use crate::convert::entity_from_data;
use crate::joint::JointKind;
use crate::simulation::{Map, Simulation};

/// Dynamic bodies that joints connect, and all their joints.
pub(super) struct Group {
    /// Those that are joined to something immovable come first, and then the others by their
    /// distance from those.
    pub bodies: Vec<RigidBodyHandle>,
    /// They are sorted by the body that they support.
    pub links: Vec<Link>,
}

/// A joint in a group.
pub(super) struct Link {
    pub entity: Entity,
    /// The indices of the bodies of `to` and `from`, where those are dynamic.
    pub ends: [Option<usize>; 2],
    /// The later of those two, which this joint is said to *support*.
    pub supported: usize,
    pub is_spring: bool,
    /// Whether other joints, springs aside, support the same body.
    pub is_in_loop: bool,
}

impl Simulation {
    pub(super) fn find_groups(&mut self) -> Arc<[Group]> {
        let (mut groups, mut seen) = (Vec::new(), Map::default());
        for (&entity, tracked) in &self.joints.entries {
            if tracked.joint.known().is_some_and(|known| known.is_measured())
                && let Some(joint) = self.rapier_joint(entity)
                && let Some(start) = self.dynamic([joint.body1(), joint.body2()]).next()
                && !seen.contains_key(&start)
            {
                let group = self.group_of(start);
                seen.extend(group.bodies.iter().map(|&body| (body, ())));
                groups.push(group);
            }
        }
        for link in groups.iter().flat_map(|group| &group.links).filter(|link| link.is_in_loop) {
            let joints = &mut self.rapier.0.impulse_joints;
            if let Some(handle) = self.joints.entries[&link.entity].handles[0]
                && joints.get(handle).is_some_and(|joint| !rows::is_pinned(&joint.data))
                && let Some(joint) = joints.get_mut(handle, false)
            {
                rows::pin(&mut joint.data);
            }
        }
        groups.into()
    }

    fn dynamic(&self, bodies: [RigidBodyHandle; 2]) -> impl Iterator<Item = RigidBodyHandle> {
        bodies.into_iter().filter(|&body| self.rapier().bodies[body].is_dynamic())
    }

    /// The joints of a body, each with the bodies of `to` and `from`.
    fn joints_of(
        &self,
        body: RigidBodyHandle,
    ) -> impl Iterator<Item = (Entity, [RigidBodyHandle; 2])> {
        self.rapier().impulse_joints.attached_joints(body).filter_map(|(.., handle, joint)| {
            let entity = entity_from_data(joint.data.user_data);
            let is_main = self.joints.entries.get(&entity)?.handles[0] == Some(handle);
            is_main.then_some((entity, [joint.body1(), joint.body2()]))
        })
    }

    /// The dynamic bodies that can be reached from `starts`, in breadth-first order.
    fn reach(&self, starts: impl Iterator<Item = RigidBodyHandle>) -> Map<RigidBodyHandle, ()> {
        let (mut found, mut next): (Map<_, _>, _) = (starts.map(|body| (body, ())).collect(), 0);
        while let Some((&body, ())) = found.get_index(next) {
            let neighbours = self.joints_of(body).flat_map(|(_, ends)| self.dynamic(ends));
            found.extend(neighbours.map(|body| (body, ())));
            next += 1;
        }
        found
    }

    fn group_of(&self, start: RigidBodyHandle) -> Group {
        let members = self.reach([start].into_iter());
        let is_held =
            |&body: &_| self.joints_of(body).any(|(_, ends)| self.dynamic(ends).count() == 1);
        let from_holds = self.reach(members.keys().copied().filter(is_held));
        let order = if from_holds.is_empty() { members } else { from_holds };

        let mut links = Vec::new();
        for (supported, &body) in order.keys().enumerate() {
            let first = links.len();
            for (entity, ends) in self.joints_of(body) {
                let ends = ends.map(|end| order.get_index_of(&end));
                let kind = self.joint(entity).known().map(|known| known.settings.kind);
                let is_spring = matches!(kind, Some(JointKind::Spring { .. }));
                if ends[0].max(ends[1]) == Some(supported) {
                    links.push(Link { entity, ends, supported, is_spring, is_in_loop: false });
                }
            }
            let is_shared = links[first..].iter().filter(|link| !link.is_spring).count() > 1;
            links[first..].iter_mut().for_each(|it| it.is_in_loop = is_shared && !it.is_spring);
        }
        Group { bodies: order.keys().copied().collect(), links }
    }
}
