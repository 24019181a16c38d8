//! Unread events in saves, and programs whose readers have changed.

use dotwork_assets::{ComponentTypes, Migrations};
use dotwork_ecs::*;
use dotwork_saves::Save;

use super::campaign::saved;
use super::versions::*;

mod first {
    use super::*;

    #[derive(Event, Clone)]
    pub struct Shout(pub u8);

    pub fn listen(shouts: EventReader<Shout>, aimed: On<Shout>, notes: Option<ResMut<Notes>>) {
        let all = shouts.iter().map(|it| it.0).chain(aimed.iter().map(|it| it.0));
        note(notes, format!("{:?}", Vec::from_iter(all)));
    }
}

/// The event is renamed and widened, and the readers have changed places.
mod second {
    use super::*;

    #[derive(Event, Clone)]
    #[describe(alias = "Shout")]
    pub struct Call(pub u32);

    pub fn listen(aimed: On<Call>, calls: EventReader<Call>, notes: Option<ResMut<Notes>>) {
        let all = calls.iter().map(|it| it.0).chain(aimed.iter().map(|it| it.0));
        note(notes, format!("{:?}", Vec::from_iter(all)));
    }
}

/// A world whose system `listen` has yet to read a 1 and a 2.
fn shouted() -> Result<World> {
    let mut world = played([first::listen.into_config()], 1);
    let target = world.spawn(());
    world.send(first::Shout(1));
    world.trigger(target, first::Shout(2))?;
    Ok(world)
}

#[test]
fn evt_06_a_save_holds_unread_events_and_waiting_triggers() -> Result {
    let (mut from, mut to) = (shouted()?, shouted()?);
    to.send(first::Shout(9));
    let mut commands = CommandBuffer::new();
    let target = commands.spawn(());
    commands.trigger(target, first::Shout(3));
    from.defer::<groups::BeginSimulation>(commands);
    carry_whole(&mut from, &mut to);
    assert_eq!(to.state_hash()?, from.state_hash()?);
    assert_eq!([next_notes(&mut to), next_notes(&mut to)], [["[1, 2, 3]"], ["[]"]]);
    Ok(())
}

#[test]
fn evt_06_unread_events_are_migrated() -> Result {
    let mut to = played([second::listen.into_config()], 0);
    carry_whole(&mut shouted()?, &mut to);
    assert_eq!(next_notes(&mut to), ["[1, 2]"]);
    Ok(())
}

#[test]
fn evt_06_a_save_loads_after_a_system_has_gained_or_lost_a_reader() -> Result {
    let deaf = || played([(|| {}).named("listen")], 1);
    carry_whole(&mut shouted()?, &mut deaf());
    carry_whole(&mut shouted()?, &mut played([], 0));

    let mut gained = shouted()?;
    let save = Save::from_bytes(saved(&mut deaf()))?;
    save.load_into(&mut gained, &ComponentTypes::new(), Migrations::new())?;
    assert_eq!(next_notes(&mut gained), ["[]"]);
    Ok(())
}
