//! What each command does, in a buffer that is played by hand.

use std::sync::Arc;

use dotwork_ecs::*;

use crate::support::*;

#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
struct Step(u32);

/// Its strong count tells how many exist.
#[derive(Component, Clone, Default)]
pub struct Counted(#[describe(skip)] pub Arc<()>);

#[test]
fn cmd_01_recording_changes_nothing_and_playback_goes_in_order() -> Result {
    let (mut world, mut commands) = (world_on(1), CommandBuffer::new());
    let [kept, gone, reshaped] = [0, 1, 2].map(|at| world.spawn((A(at), Lit)));
    let (before, mut list) = (world.state_hash()?, vec![gone]);
    commands.set(kept, A(5));
    let copy = commands.instantiate(kept);
    commands.remove::<A>(kept);
    commands.add(kept, (A(6), B(7)));
    commands.add_default(kept, [ComponentType::of::<B>(), ComponentType::of::<C>()]);
    commands.set_enabled::<Lit>(kept, false);
    commands.set_archetype(reshaped, [ComponentType::of::<B>()]);
    commands.set_active(reshaped, false);
    commands.despawn_all(&list);
    list[0] = kept;
    assert_eq!(world.state_hash()?, before);

    commands.play(&mut world)?;
    assert_eq!(world.get::<A>(commands.resolve(copy)?)?, &A(5));
    assert_eq!(world.query::<(&A, &B, &C)>().get(kept)?, (&A(6), &B(7), &C(0)));
    assert!(!world.is_enabled::<Lit>(kept)? && !world.contains(gone));
    assert!(world.has::<Disabled>(reshaped) && !world.has::<A>(reshaped));
    assert!(reports(&mut world).is_empty());
    Ok(())
}

#[test]
fn cmd_02_a_placeholder_means_nothing_outside_its_buffer() -> Result {
    let (mut world, mut own, mut other) = (world_on(1), CommandBuffer::new(), CommandBuffer::new());
    let placeholder = own.spawn(A(1));
    own.set(placeholder, A(2));
    assert_mentions(own.resolve(placeholder).unwrap_err(), &["placeholder"]);
    own.play(&mut world)?;
    assert_eq!(world.get::<A>(own.resolve(placeholder)?)?, &A(2));

    assert_mentions(world.get::<A>(placeholder).unwrap_err(), &["placeholder", "resolve"]);
    assert_mentions(panic_of(|| world.despawn(placeholder)), &["placeholder"]);
    let stranger = other.spawn(A(3));
    other.despawn(placeholder);
    other.add(stranger, Link(placeholder));
    other.spawn(Link(placeholder));
    other.play(&mut world)?;
    let reports = reports(&mut world);
    assert_eq!((reports.len(), world.entity_count()), (3, 2));
    reports.iter().for_each(|report| assert_mentions(report, &["is a placeholder"]));
    assert!(other.resolve(placeholder).is_err());

    own.clear();
    own.spawn(());
    own.play(&mut world)?;
    assert!(own.resolve(placeholder).is_err());
    Ok(())
}

#[test]
fn cmd_03_placeholders_become_real_wherever_they_occur() -> Result {
    #[derive(Component, Debug, PartialEq)]
    struct Nested(Vec<Option<Entity>>);
    let (mut world, mut commands) = (world_on(1), CommandBuffer::new());
    let real = world.spawn(Link(Entity::NULL));
    let first = commands.spawn(());
    commands.add(first, Link(first));
    let second = commands.spawn(Nested(vec![None, Some(first), Some(real)]));
    commands.set(real, Link(second));
    commands.add_buffer(second).push(Linked(second));
    commands.append(second, Linked(first));
    commands.add_all([first, second], Tag);
    commands.play(&mut world)?;

    let (first, second) = (commands.resolve(first)?, commands.resolve(second)?);
    assert_eq!((world.get(first)?, world.get(real)?), (&Link(first), &Link(second)));
    assert_eq!(world.get::<Nested>(second)?.0, [None, Some(first), Some(real)]);
    assert_eq!(world.get::<LinkedGroup>(second)?[..], [Linked(second), Linked(first)]);
    assert_eq!(world.query::<&Tag>().count(), 2);
    Ok(())
}

#[test]
fn cmd_06_staged_buffers_replace_and_set_and_append_need_one() -> Result {
    let (mut world, mut commands) = (world_on(1), CommandBuffer::new());
    let [added, set] = [(); 2].map(|()| world.spawn(Buffer::from([Step(9)])));
    let bare = world.spawn(());
    commands.add_buffer(added).extend((0..100).map(Step));
    commands.set_buffer(set).push(Step(1));
    commands.append(set, Step(2));
    commands.set_buffer(bare).push(Step(3));
    commands.append(bare, Step(4));
    commands.add_buffer::<Step>(bare);
    commands.append(bare, Step(5));
    commands.play(&mut world)?;
    assert_eq!(world.get::<Buffer<Step>>(added)?[..], Vec::from_iter((0..100).map(Step)));
    assert_eq!(world.get::<Buffer<Step>>(set)?[..], [Step(1), Step(2)]);
    assert_eq!(world.get::<Buffer<Step>>(bare)?[..], [Step(5)]);
    let reports = reports(&mut world);
    assert_eq!(reports.len(), 2);
    assert_mentions(&reports[0], &["`set_buffer`"]);
    assert_mentions(&reports[1], &["`append`"]);
    Ok(())
}

#[test]
fn cmd_08_only_a_replayable_buffer_plays_twice_and_none_records_afterwards() -> Result {
    let (mut world, mut other) = (world_on(1), world_on(1));
    let (mut once, mut many) = (CommandBuffer::new(), CommandBuffer::replayable());
    once.spawn(());
    once.play(&mut world)?;
    assert_eq!((once.play(&mut world), world.entity_count()), (Err(Error::PlayedTwice), 1));

    let leader = many.spawn(A(1));
    let follower = many.spawn(Link(leader));
    for target in [0, 0, 1] {
        let world = if target == 0 { &mut world } else { &mut other };
        many.play(world)?;
        assert_eq!(world.get::<Link>(many.resolve(follower)?)?.0, many.resolve(leader)?);
    }
    assert_eq!((world.entity_count(), other.entity_count()), (5, 2));
    for mut buffer in [once, many] {
        assert_mentions(panic_of(|| buffer.spawn(())), &["was played"]);
        assert_mentions(panic_of(|| _ = buffer.writer()), &["was played"]);
    }
    Ok(())
}

#[test]
fn cmd_09_a_query_is_evaluated_at_playback_and_a_list_is_fixed() -> Result {
    let (mut world, mut commands) = (world_on(1), CommandBuffer::new());
    let early = world.spawn((A(0), C(0), Lit));
    let all = world.select::<With<A>>();
    commands.add_all(&all, Tag);
    commands.remove_all::<C>(&all);
    commands.set_enabled_all::<Lit>(&all, false);
    commands.add_all(world.query::<&A>().entities(), B(1));
    commands.despawn_all(world.select::<With<Link>>());
    let (late, doomed) = (world.spawn((A(0), C(0), Lit)), world.spawn(Link(early)));
    commands.play(&mut world)?;
    for entity in [early, late] {
        assert!(world.has::<Tag>(entity) && !world.has::<C>(entity));
        assert!(!world.is_enabled::<Lit>(entity)?);
    }
    assert!(world.has::<B>(early) && !world.has::<B>(late) && !world.contains(doomed));
    Ok(())
}

#[test]
fn cmd_10_commands_reach_the_chosen_members_of_a_linked_group() -> Result {
    let (mut world, mut commands) = (world_on(1), CommandBuffer::new());
    let members = [world.spawn((A(0), Tag)), world.spawn((A(0), C(0))), world.spawn(Tag)];
    world.add(members[0], LinkedGroup::from(members.map(Linked)))?;
    let outsider = world.spawn((A(0), C(0), Tag));
    commands.add_in_group(members[0], &world.select::<With<Tag>>(), B(1));
    commands.replace_in_group(members[0], A(2));
    commands.set_in_group(members[0], &world.select::<With<C>>(), A(3));
    // The last member has no `A`, so this changes none of them.
    commands.set_in_group(members[0], &world.select::<With<Tag>>(), A(4));
    commands.play(&mut world)?;
    let state = |entity| (world.try_get::<A>(entity).map(|a| a.0), world.has::<B>(entity));
    assert_eq!(members.map(state), [(Some(2), true), (Some(3), false), (None, true)]);
    assert_eq!(state(outsider), (Some(0), false));
    assert_mentions(reports(&mut world).concat(), &["`set_in_group`", "has no `A`"]);
    Ok(())
}

#[test]
fn cmd_13_playing_waits_for_the_jobs_that_record() -> Result {
    let ((mut source, _), mut target) = (crowd(2, MANY), world_on(1));
    let mut commands = CommandBuffer::new();
    let mut all = source.query::<&A>();
    all.job().with(commands.writer()).schedule_parallel(|a, commands| _ = commands.spawn(*a));
    let job = source.pool().job().with(commands.writer()).indices(MANY);
    job.schedule_parallel(|index, commands| _ = commands.spawn(A(MANY + index)));
    commands.play(&mut target)?;
    assert_eq!(values::<A>(&mut target), Vec::from_iter((0..2 * MANY).map(A)));
    Ok(())
}

#[test]
fn cmd_13_an_unplayed_buffer_frees_its_values() {
    let ((mut world, entities), counted) = (crowd(2, MANY), Counted::default());
    let filled = |world: &mut World| {
        let (mut commands, own) = (CommandBuffer::new(), counted.clone());
        commands.add(entities[0], counted.clone());
        let mut all = world.query::<&A>();
        all.job()
            .with(commands.writer())
            .schedule_parallel(move |_, out| _ = out.spawn(own.clone()));
        commands
    };
    drop(filled(&mut world));
    let mut cleared = filled(&mut world);
    cleared.clear();
    let deferred = filled(&mut world);
    world.defer::<groups::EndSimulation>(deferred);
    drop(world);
    assert_eq!(Arc::strong_count(&counted.0), 1);
}

#[test]
fn swapped_writers_take_their_commands_and_placeholders_along() -> Result {
    let mut world = world_on(1);
    let (mut first, mut second) = (CommandBuffer::new(), CommandBuffer::new());
    let placeholder = first.spawn(A(1));
    second.spawn(A(2));
    std::mem::swap::<CommandWriter>(&mut first, &mut second);
    drop(first);
    second.add(placeholder, Tag);
    second.play(&mut world)?;
    assert_eq!(world.query::<(&A, &Tag)>().single()?.0, &A(1));
    assert_eq!(world.entity_count(), 1);
    Ok(())
}
