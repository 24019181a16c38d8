//! Carrying the state of one world to another, through the bytes of a save.

use dotwork_assets::*;
use dotwork_ecs::*;
use dotwork_jobs::Pool;
use dotwork_saves::*;

use super::campaign::saved;
use crate::sample::reseal;
use crate::support::step;

/// A world with these systems, after this many frames.
pub fn played<const N: usize>(systems: [SystemConfig; N], frames: usize) -> World {
    let mut world = World::with_pool(Pool::new(1));
    for system in systems {
        world.add_system(system).unwrap();
    }
    step(&mut world, frames);
    world
}

/// Gives what was dropped, or the error's text. A failed load must leave no trace.
pub fn carry(
    from: &mut World,
    to: &mut World,
    migrations: Migrations,
) -> Result<Vec<String>, String> {
    let (save, before) = (Save::from_bytes(saved(from)).unwrap(), to.state_hash().unwrap());
    let outcome = save.load_into(to, &ComponentTypes::new(), migrations);
    assert!(outcome.is_ok() || to.state_hash().unwrap() == before);
    outcome.map_err(|error| error.to_string())
}

#[track_caller]
pub fn carry_whole(from: &mut World, to: &mut World) {
    assert_eq!(carry(from, to, Migrations::new()), Ok(Vec::new()));
}

#[track_caller]
pub fn assert_refused(from: &mut World, to: &mut World, names: &str) {
    let error = carry(from, to, Migrations::new()).unwrap_err();
    assert!(error.contains(names), "{error}");
}

/// What systems have noted, in a resource that saves leave out.
#[derive(Default)]
pub struct Notes(pub Vec<String>);

pub fn note(notes: Option<ResMut<Notes>>, text: impl ToString) {
    notes.into_iter().for_each(|mut notes| notes.0.push(text.to_string()));
}

/// Runs a frame, and gives what was noted in it.
pub fn next_notes(world: &mut World) -> Vec<String> {
    world.insert_left_out_resource(Notes::default());
    step(world, 1);
    world.remove_resource::<Notes>().unwrap().0
}

/// A save in which a type has another name of the same length, which no type of this program has.
pub fn with_deleted_type(bytes: &[u8], name: &str, deleted: &str) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    while let Some(at) = bytes.windows(name.len()).position(|found| found == name.as_bytes()) {
        bytes[at..][..name.len()].copy_from_slice(deleted.as_bytes());
    }
    reseal(&mut bytes);
    bytes
}
