//! The order of systems in groups.

use dotwork_ecs::groups::*;
use dotwork_ecs::*;

use crate::support::*;

struct Outer;
impl Group for Outer {}
struct Inner;
impl Group for Inner {}

fn one() {}
fn two() {}
fn three() {}

fn members(world: &mut World, group: impl Group) -> Result<String> {
    let members = world.system_info(group)?.members.into_iter();
    let names = members.map(|member| Ok(world.system_info(member)?.name));
    Ok(names.collect::<Result<Vec<_>>>()?.join(" "))
}

#[test]
fn sys_06_bands_come_first_and_constraints_order_within_them() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let z = world.add_system(log.system("z").last())?;
    world.add_system(log.system("y").last().before(z))?;
    let n = world.add_system(log.system("n"))?;
    world.add_system(log.system("m").before(n))?;
    let a = world.add_system(log.system("a").first())?;
    world.add_system(log.system("b").first().after(a))?;
    world.update(0.01);
    assert_eq!(log.take(), "a b m n y z");
    assert_mentions(world.add_system(one.first().last()).unwrap_err(), &["`one`", "both"]);
    Ok(())
}

#[test]
fn sys_07_a_senseless_constraint_is_ignored_with_one_warning() -> Result {
    let mut world = world_on(1);
    world.add_system(Outer)?;
    world.add_system(one.in_group(Outer).first().after(two))?;
    world.add_system(two.in_group(Outer).before(two))?;
    world.add_system(three.in_group(Outer).before(FixedStep))?;
    world.update(0.01);
    world.update(0.01);
    assert_eq!(members(&mut world, Outer)?, "one two three");
    let warnings = reports(&mut world);
    assert_eq!(warnings.len(), 3);
    assert_mentions(&warnings[0], &["`one`", "`two`", "other side"]);
    assert_mentions(&warnings[1], &["`two`", "itself"]);
    assert_mentions(&warnings[2], &["`three`", "`FixedStep`", "not in the same group"]);
    Ok(())
}

#[test]
fn sys_07_a_cycle_is_an_error_that_names_its_systems() -> Result {
    let mut world = world_on(1);
    world.add_system(one.before(two))?;
    world.add_system(two.before(three))?;
    let error = world.add_system(three.before(one)).unwrap_err();
    assert_mentions(error, &["cycle", "`one`", "`two`", "`three`"]);
    assert!(world.system_info(three).is_err());
    world.add_system(three)?;
    world.update(0.01);
    assert!(reports(&mut world).is_empty());
    Ok(())
}

#[test]
fn sys_08_unconstrained_systems_run_as_they_were_added() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    for name in ["q", "c", "x", "a", "m"] {
        world.add_system(log.system(name))?;
    }
    world.update(0.01);
    assert_eq!(log.take(), "q c x a m");
    Ok(())
}

#[test]
fn sys_09_changes_to_a_group_apply_before_its_next_update() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let old = world.add_system(log.system("old").in_group(Presentation))?;
    let new = std::cell::Cell::new(Some([
        log.system("sibling"),
        log.system("later").in_group(Presentation),
    ]));
    world.add_system(move |world: &mut World| -> Result {
        for system in new.take().into_iter().flatten() {
            world.add_system(system)?;
        }
        Ok(world.remove_from_group(Presentation, old)?)
    })?;
    world.update(0.01);
    assert_eq!(log.take(), "later");
    world.add_to_group(Initialization, old)?;
    world.update(0.01);
    assert_eq!(log.take(), "old sibling later");
    assert!(reports(&mut world).is_empty());
    Ok(())
}

#[test]
fn sys_09_a_group_cannot_hold_itself_and_a_stranger_is_not_removed() -> Result {
    let mut world = world_on(1);
    world.add_system(Outer)?;
    world.add_system(Inner.in_group(Outer))?;
    world.add_system(one.in_group(Inner))?;
    assert_mentions(world.add_to_group(Outer, Outer).unwrap_err(), &["`Outer`", "itself"]);
    assert_mentions(world.add_to_group(Inner, Outer).unwrap_err(), &["`Outer`", "itself"]);
    world.remove_from_group(Outer, one)?;
    world.remove_from_group(Outer, two)?;
    assert_eq!(members(&mut world, Inner)?, "one");
    Ok(())
}

#[test]
fn sys_12_the_built_in_groups_run_in_their_order() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    world.add_system(log.system("draw").in_group(Presentation))?;
    world.add_system(log.system("late").in_group(LateSimulation))?;
    let trailing = world.add_system(log.system("trailing").trailing())?;
    world.add_system(log.system("behind").after(trailing))?;
    world.add_system(log.system("normal"))?;
    world.add_system(log.system("variable").in_group(VariableStep))?;
    world.add_system(log.system("fixed").in_group(FixedStep))?;
    world.add_system(log.system("setup").in_group(Initialization))?;
    world.update(0.001);
    assert_eq!(log.take(), "setup fixed variable normal trailing behind late draw");
    assert_eq!(
        members(&mut world, Simulation)?,
        "BeginSimulation FixedStep VariableStep normal trailing behind LateSimulation EndSimulation"
    );
    Ok(())
}

#[test]
fn sys_12_a_constraint_on_a_built_in_system_keeps_the_others_in_place() -> Result {
    let mut world = world_on(1);
    world.add_system(one.first().before(FixedStep))?;
    world.add_system(two.first().before(SystemKey::of::<BeginSimulation>()))?;
    world.add_system(three.last().after(SystemKey::of::<EndSimulation>()))?;
    assert_eq!(
        members(&mut world, Simulation)?,
        "two BeginSimulation one FixedStep VariableStep LateSimulation EndSimulation three"
    );
    Ok(())
}
