//! Instantiation, linked groups and disabled entities.

use dotwork_describe::Describe;

use crate::support::*;

/// An owner and a member that follow each other.
fn pair(world: &mut World) -> [Entity; 2] {
    let owner = world.spawn(Health(1));
    let member = world.spawn((Mana(2), Follows(owner)));
    world.add(owner, Follows(member)).unwrap();
    link(world, &[owner, member]);
    [owner, member]
}

#[test]
fn pre_01_a_copy_has_the_same_values_and_loses_only_prefab() -> Result {
    let mut world = World::new();
    let prefab = world.spawn((Prefab, Disabled, Static, Health(3), Team(4)));
    let copy = world.instantiate(prefab)?;
    let copy_of_copy = world.instantiate(copy)?;
    for entity in [copy, copy_of_copy] {
        assert!(world.chunk_of(entity)?.types().eq(types::<(Disabled, Health, Static, Team)>()));
        assert_eq!((world.get(entity)?, world.get(entity)?), (&Health(3), &Team(4)));
    }
    assert!(world.has::<Prefab>(prefab));
    Ok(())
}

#[test]
fn pre_02_a_malformed_group_is_not_instantiated() -> Result {
    let mut world = World::new();
    let (owner, other) = (world.spawn(LinkedGroup::new()), world.spawn(Handle(1)));
    assert_eq!(world.instantiate(owner), Err(Error::GroupOwner { owner }));
    world.set(owner, LinkedGroup::from([Linked(other), Linked(owner)]))?;
    assert_eq!(world.instantiate(owner), Err(Error::GroupOwner { owner }));
    world.despawn(other);
    for member in [other, dead(&mut world), Entity::NULL] {
        link(&mut world, &[owner, member]);
        assert_eq!(world.instantiate(owner), Err(Error::GroupMemberGone { owner, member }));
    }
    assert_eq!(world.entity_count(), 2);
    Ok(())
}

#[test]
fn pre_03_a_batch_makes_independent_groups() -> Result {
    let mut world = World::new();
    let [owner, _] = pair(&mut world);
    let owners = world.instantiate_batch(owner, 600)?;
    assert_eq!((owners.len(), world.entity_count()), (600, 1202));
    for &owner in &owners {
        let member = world.get::<Follows>(owner)?.0;
        assert_eq!(group(&world, owner), [owner, member]);
        assert_eq!((world.get(member)?, world.get(member)?), (&Follows(owner), &Mana(2)));
    }
    Ok(())
}

#[test]
fn pre_04_references_are_rewritten_wherever_they_sit() -> Result {
    #[derive(Describe, Clone, Debug, PartialEq)]
    enum Aim {
        Nothing,
        At { target: Entity },
    }
    #[derive(Component, Clone, Debug, PartialEq)]
    struct Plans(String, (u8, [Option<Entity>; 2]), Vec<Aim>, Box<Entity>);
    #[derive(BufferElement, Clone, Debug, PartialEq)]
    struct Seen(Entity);
    #[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
    #[component(shared)]
    struct Leader(Entity);

    let mut world = World::new();
    let ([owner, member], outside) = (pair(&mut world), world.spawn(()));
    let plans = |owner, target| {
        let aims = vec![Aim::Nothing, Aim::At { target }, Aim::At { target: outside }];
        Plans("raid".into(), (1, [None, Some(owner)]), aims, Box::new(target))
    };
    let seen = |member| Buffer::from([member, outside, Entity::NULL].map(Seen));
    world.add(owner, (plans(owner, member), seen(member), Leader(member)))?;

    let copy = world.instantiate(owner)?;
    let new_member = group(&world, copy)[1];
    assert_eq!((world.get(copy)?, world.get(copy)?), (&plans(copy, new_member), &seen(new_member)));
    assert_eq!((world.get(copy)?, world.get(owner)?), (&Leader(new_member), &plans(owner, member)));

    world.add(outside, Follows(outside))?;
    for copy in world.instantiate_batch(outside, 3)? {
        assert_eq!(world.get(copy), Ok(&Follows(copy)));
    }
    Ok(())
}

#[test]
fn pre_05_destroying_the_owner_destroys_the_members() {
    let mut world = World::new();
    let ([owner, _], [other_owner, member]) = (pair(&mut world), pair(&mut world));
    let empty = world.spawn(LinkedGroup::new());
    assert!(world.despawn(owner) && world.despawn(empty) && world.despawn(member));
    assert_eq!(matching::<()>(&mut world), [other_owner]);
    assert_eq!(group(&world, other_owner), [other_owner, member]);
    assert!(world.despawn(other_owner) && world.entity_count() == 0);
}

#[test]
fn pre_06_groups_do_not_nest() -> Result {
    let mut world = World::new();
    let [middle, inner] = pair(&mut world);
    let outer = world.spawn(());
    link(&mut world, &[outer, middle]);
    world.instantiate(outer)?;
    assert_eq!(world.entity_count(), 5);
    world.set_active(outer, false)?;
    assert!(world.has::<Disabled>(middle) && !world.has::<Disabled>(inner));
    world.despawn(outer);
    assert!(!world.contains(middle) && world.contains(inner));
    Ok(())
}

#[test]
fn pre_07_a_query_that_destroys_an_owner_must_match_its_members() -> Result {
    let mut world = World::new();
    let [owner, member] = pair(&mut world);
    let owners = world.select::<With<Health>>();
    assert_eq!(world.despawn_all(&owners), Err(Error::GroupMemberMissed { owner, member }));
    assert_eq!(world.entity_count(), 2);
    world.despawn(member);
    world.despawn_all(&owners)?;
    pair(&mut world);
    world.despawn_all(world.select::<With<Follows>>())?;
    assert_eq!(world.entity_count(), 0);
    Ok(())
}

#[test]
fn pre_08_disabling_reaches_the_group_unless_the_owner_is_so_already() -> Result {
    let mut world = World::new();
    let [owner, member] = pair(&mut world);
    world.set_active(owner, false)?;
    assert_eq!(matching::<With<Disabled>>(&mut world), [owner, member]);
    world.set_active(member, true)?;
    world.set_active(owner, false)?;
    assert_eq!(matching::<With<Disabled>>(&mut world), [owner]);
    world.set_active(member, false)?;
    world.set_active(owner, true)?;
    assert_eq!(matching::<With<Disabled>>(&mut world), []);
    world.set_active(member, false)?;
    world.set_active(owner, true)?;
    assert_eq!(matching::<With<Disabled>>(&mut world), [member]);
    Ok(())
}

#[test]
fn pre_09_a_marker_leaves_the_group_out_of_instances() -> Result {
    let mut world = World::new();
    let [owner, _] = pair(&mut world);
    world.add(owner, OmitLinkedGroup)?;
    let copy = world.instantiate(owner)?;
    assert!(world.chunk_of(copy)?.types().eq(types::<(Follows, Health)>()));
    assert_eq!(world.get(world.get::<Follows>(copy)?.0), Ok(&Follows(copy)));
    Ok(())
}

#[test]
fn pre_10_a_list_is_copied_without_its_groups() -> Result {
    let mut world = World::new();
    let [owner, member] = pair(&mut world);
    let fan = world.spawn(Follows(owner));
    let copies = world.instantiate_list(&[fan, owner])?;
    assert_eq!(world.entity_count(), 5);
    assert_eq!(world.get(copies[0]), Ok(&Follows(copies[1])));
    assert_eq!(world.get(copies[1]), Ok(&Follows(member)));
    Ok(())
}

/// Such a value may stand for a right that its type hands out, so it must not come from nothing.
#[test]
fn each_copy_of_a_value_without_bytes_comes_from_its_clone() -> Result {
    thread_local!(static CLONES: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
    #[derive(Component)]
    struct Permit(());
    impl Clone for Permit {
        fn clone(&self) -> Self {
            CLONES.set(CLONES.get() + 1);
            Self(())
        }
    }

    let mut world = World::new();
    let holder = world.spawn(Permit(()));
    world.instantiate_batch(holder, 9)?;
    assert_eq!(CLONES.take(), 9);
    world.snapshot()?;
    assert_eq!(CLONES.take(), 10);
    Ok(())
}

#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Leader(Entity);

#[test]
fn pre_04_a_handle_in_a_shared_value_leads_to_the_copy() -> Result {
    let mut world = World::new();
    let (_, outsider) = (dead(&mut world), world.spawn(()));
    let root = world.spawn(Prefab);
    let [member, guest] = [root, outsider].map(|leader| world.spawn((Prefab, Leader(leader))));
    link(&mut world, &[root, member, guest]);
    let loner = world.spawn(Health(1));
    world.add(loner, Leader(loner))?;
    // Some copies get slots that are used again, and others get fresh ones.
    let freed = world.spawn_batch([Red; 4]);
    world.despawn_all(freed)?;

    for owner in world.instantiate_batch(root, 3)? {
        let leaders = group(&world, owner)[1..]
            .iter()
            .map(|&of| world.get::<Leader>(of).unwrap().0)
            .collect::<Vec<_>>();
        assert_eq!(leaders, [owner, outsider]);
    }
    for copy in world.instantiate_batch(loner, 3)? {
        assert_eq!(world.get::<Leader>(copy)?.0, copy);
    }
    assert_eq!(world.get::<Leader>(member)?.0, root);
    world.check_invariants();
    Ok(())
}
