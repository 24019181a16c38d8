//! Passes the singletons that set up physics to the simulation.

use dotwork_ecs::{Changed, Component, Entity, OrderChanged, World, kind};

use crate::body::Gravity;
use crate::check::{self, Checked, Faults};
use crate::simulation::Simulation;
use crate::solver::SolverSettings;

pub(super) fn sync_all(world: &mut World, simulation: &mut Simulation, faults: &mut Faults) {
    let check_gravity = |gravity: &Gravity| check::vector("`Gravity`", gravity.0);
    if let Some(Gravity(gravity)) = read(world, ["gravity", "Gravity"], check_gravity, faults)
        && gravity != simulation.gravity()
    {
        simulation.set_gravity(gravity);
    }
    let names = ["solver settings", "SolverSettings"];
    if let Some(settings) = read(world, names, SolverSettings::check, faults)
        && settings != simulation.settings()
    {
        simulation.set_settings(settings);
    }
}

/// The singleton, or its default if there is none. It is `None` if it has a bad value.
fn read<T: Component<Kind: kind::Writable> + Copy + Default>(
    world: &mut World,
    [noun, type_name]: [&str; 2],
    check: impl FnOnce(&T) -> Checked,
    faults: &mut Faults,
) -> Option<T> {
    let written = world.query::<(Entity, &T)>();
    let written: Vec<_> = written.iter().map(|(entity, value)| (entity, *value)).collect();
    if written.is_empty() {
        return Some(T::default());
    }
    // A fault is reported when it arises, and not in every step.
    let is_news = !world.query_filtered::<&T, (Changed<T>, OrderChanged)>().is_empty();
    let mut refuse = |entity, why: &str| {
        if is_news {
            faults.add(world, &format!("ignores the {noun} of"), entity, why)
        }
    };
    for &(entity, _) in written.iter().skip(1) {
        refuse(entity, &format!("another entity has `{type_name}` too"));
    }
    let (entity, first) = written[0];
    check(&first).map(|()| first).map_err(|why| refuse(entity, &why)).ok()
}
