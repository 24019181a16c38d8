use std::cell::RefCell;
use std::rc::Rc;

use dotwork_ecs::*;
use dotwork_math::Affine3;
use dotwork_transform::*;

use crate::support::*;

type Log = Rc<RefCell<Vec<String>>>;

/// Neither `Send` nor `Sync`.
struct Lamp {
    name: String,
    log: Log,
}

impl Lamp {
    fn note(&self, event: impl std::fmt::Display) {
        self.log.borrow_mut().push(format!("{} {event}", self.name));
    }
}

impl HostObject for Lamp {
    fn duplicate(&self) -> Self {
        Self { name: format!("{}'", self.name), log: self.log.clone() }
    }

    fn set_world_matrix(&mut self, matrix: &Affine3) {
        self.note(format_args!("at {}", matrix.translation.x));
    }

    fn set_active(&mut self, is_active: bool) {
        self.note(if is_active { "on" } else { "off" });
    }
}

impl Drop for Lamp {
    fn drop(&mut self) {
        self.note("released");
    }
}

fn attach(world: &mut World, entity: Entity, name: &str, log: &Log) {
    Companions::attach(world, entity, Lamp { name: name.into(), log: log.clone() }).unwrap();
}

/// A world with the lamp `a` on the second entity of a chain.
fn lit_world() -> (World, Vec<Entity>, Log) {
    let (mut world, log) = (new_world(), Log::default());
    world.add_plugin(companion_plugin::<Lamp>).unwrap();
    let chain = chain(&mut world, 2);
    attach(&mut world, chain[1], "a", &log);
    assert_eq!(events(&mut world, &log), ["a at 2", "a on"]);
    (world, chain, log)
}

fn events(world: &mut World, log: &Log) -> Vec<String> {
    update(world);
    log.take()
}

#[test]
fn a_companion_follows_its_entity_and_is_left_alone_otherwise() {
    let (mut world, chain, log) = lit_world();
    assert!(events(&mut world, &log).is_empty());
    move_to(&mut world, chain[0], 5.0);
    assert_eq!(events(&mut world, &log), ["a at 6"]);
    world.set_active(chain[1], false).unwrap();
    assert_eq!(events(&mut world, &log), ["a at 6", "a off"]);
}

#[test]
fn an_instance_gets_a_clone_even_if_its_source_is_gone_by_then() {
    let (mut world, chain, log) = lit_world();
    let copy = world.instantiate(chain[1]).unwrap();
    move_to(&mut world, copy, 3.0);
    world.despawn(chain[1]);
    assert_eq!(events(&mut world, &log), ["a released", "a' at 4", "a' on"]);
    let companions = world.resource::<Companions<Lamp>>().unwrap();
    assert!(companions.get(chain[1]).is_none() && companions.get(copy).unwrap().name == "a'");
}

#[test]
fn a_companion_is_released_once_by_any_route() {
    let (mut world, chain, log) = lit_world();
    attach(&mut world, chain[1], "b", &log);
    assert_eq!(events(&mut world, &log), ["a released", "b at 2", "b on"]);
    assert_eq!(
        world.resource_mut::<Companions<Lamp>>().unwrap().get_mut(chain[1]).unwrap().name,
        "b"
    );
    world.remove::<Companion<Lamp>>(chain[1]);
    assert_eq!(events(&mut world, &log), ["b released"]);
    attach(&mut world, chain[0], "c", &log);
    drop(world);
    assert_eq!(log.take(), ["c released"]);
}

#[test]
fn an_entity_from_another_world_claims_no_object_here() {
    let ((mut world, _, log), (mut other, ..)) = (lit_world(), lit_world());
    world.set_error_policy(ErrorPolicy::Collect);
    world.move_from(&mut other);
    assert!(events(&mut world, &log).iter().all(|event| event == "a at 2"));
    let reports = world.take_reports();
    assert!(reports.len() == 1 && reports[0].to_string().contains("is not in this world"));
}
