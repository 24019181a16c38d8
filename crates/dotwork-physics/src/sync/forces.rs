//! Updates the simulation's lasting forces from their components.

use dotwork_ecs::World;
use dotwork_math::Vec3;

use super::changes::{Changes, active};
use crate::check::Faults;
use crate::force::Force;
use crate::simulation::{Presence, Simulation};

pub(super) fn sync_all(
    world: &mut World,
    simulation: &mut Simulation,
    changes: &Changes,
    faults: &mut Faults,
) {
    let is_full = changes.leavers().is_none() || simulation.needs_full_sync();
    let mut doubtful = changes.written::<Force>(world, is_full, simulation.force_entities());
    doubtful.sort_unstable();
    for entity in doubtful {
        let before = simulation.force(entity);
        let after = match active::<Force>(world, entity).map(|force| (*force, force.check())) {
            Some((_, Err(_))) if before == Presence::Refused => continue,
            Some((_, Err(why))) => {
                faults.add(world, "ignores the force of", entity, &why);
                Presence::Refused
            }
            Some((force, _)) if [force.linear, force.angular] != [Vec3::ZERO; 2] => {
                Presence::In(force)
            }
            _ => Presence::Out,
        };
        if after != before {
            simulation.set_force(entity, after);
        }
    }
}
