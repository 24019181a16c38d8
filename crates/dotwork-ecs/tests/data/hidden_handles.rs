//! Handles in fields that are skipped or have no description. What must not compile is among the
//! facade's teaching tests.

use std::marker::PhantomData;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};

use dotwork_describe::Describe;
use dotwork_ecs::*;

#[derive(Clone, Default)]
struct Brain {
    target: Entity,
}

/// A prefab of two entities, the second of which has the component that `refer` makes of the first.
fn pair<B: Bundle>(world: &mut World, refer: impl FnOnce(Entity) -> B) -> [Entity; 2] {
    let owner = world.spawn(Prefab);
    let member = world.spawn((Prefab, refer(owner)));
    world.add(owner, LinkedGroup::from([Linked(owner), Linked(member)])).unwrap();
    [owner, member]
}

/// A world in which the first handles of any other name live entities.
fn crowded() -> World {
    let mut world = World::new();
    world.spawn_batch((0..3).map(|_| Static));
    world
}

#[test]
fn cmp_11_handles_in_skipped_fields_are_rewritten() -> Result {
    #[derive(Describe, Clone)]
    enum Plan {
        Chase(#[describe(skip)] Option<Entity>),
    }
    #[derive(Component, Clone)]
    struct Memory {
        #[describe(skip)]
        seen: Vec<Entity>,
        plan: Plan,
    }
    #[derive(BufferElement, Clone)]
    struct Step(#[describe(skip)] Entity);

    let refer =
        |to| (Memory { seen: vec![to], plan: Plan::Chase(Some(to)) }, Buffer::from([Step(to)]));
    let held = |world: &World, entity| -> Result<[Entity; 3]> {
        let Memory { seen, plan: Plan::Chase(chased) } = world.get(entity)?;
        Ok([seen[0], chased.unwrap(), world.get::<Buffer<Step>>(entity)?[0].0])
    };
    let (mut staging, mut world) = (World::new(), crowded());
    let [owner, member] = pair(&mut staging, refer);
    let instance = staging.instantiate(owner)?;
    assert_eq!(held(&staging, staging.get::<LinkedGroup>(instance)?[1].0)?, [instance; 3]);

    for map in [world.copy_from(&staging, &[owner, member])?, world.move_from(&mut staging)] {
        assert_eq!(held(&world, map.get(member).unwrap())?, [map.get(owner).unwrap(); 3]);
    }

    let mut commands = CommandBuffer::new();
    let leader = commands.spawn(());
    let follower = commands.spawn(refer(leader));
    commands.play(&mut world)?;
    assert_eq!(held(&world, commands.resolve(follower)?)?, [commands.resolve(leader)?; 3]);
    Ok(())
}

/// Checks that each way of copying or moving refuses the component by name, and changes nothing.
fn assert_refused<C: Component>(field: &str, refer: impl FnOnce(Entity) -> C) {
    let (mut staging, mut world) = (World::new(), crowded());
    let [owner, member] = pair(&mut staging, refer);
    let (all, to) = (staging.select::<IncludePrefabs>(), world.spawn(()));
    let component = ComponentType::of::<C>();
    let errors = [
        staging.instantiate(owner).unwrap_err(),
        staging.instantiate_list(&[member]).unwrap_err(),
        world.copy_from(&staging, &[owner, member]).unwrap_err(),
        world.copy_component_from(to, &staging, member, component, &mut |it| it).unwrap_err(),
        world.move_matching_from(&mut staging, &all).unwrap_err(),
    ];
    for error in errors {
        assert!(matches!(error, Error::HiddenEntity { .. }), "{error}");
        assert!(error.to_string().contains(&format!("the field `{field}`")), "{error}");
    }
    assert_eq!((staging.entity_count(), world.entity_count()), (2, 4));
}

#[test]
fn cmp_11_a_handle_that_cannot_be_rewritten_refuses_copies_and_moves() {
    #[derive(Component, Clone)]
    struct Ai(#[describe(skip)] Arc<Mutex<Brain>>);
    assert_refused("Ai.0", |target| Ai(Arc::new(Mutex::new(Brain { target }))));

    #[derive(Describe, Clone)]
    struct Mind {
        #[describe(skip)]
        brain: Brain,
    }
    #[derive(Component, Clone)]
    struct Hive(Vec<Mind>);
    assert_refused("Mind.brain", |target| Hive(vec![Mind { brain: Brain { target } }]));

    trait Family: 'static {
        type Key: Clone + Send + Sync;
    }
    impl Family for () {
        type Key = Entity;
    }
    #[derive(Component)]
    struct Keyed<F: Family>(F::Key);
    impl<F: Family> Clone for Keyed<F> {
        fn clone(&self) -> Self {
            Self(self.0.clone())
        }
    }
    assert_refused("Keyed<()>.0", Keyed::<()>);
}

#[test]
fn cmp_10_undescribed_fields_with_no_handle_are_copied_and_moved() -> Result {
    #[derive(Clone)]
    struct Sound(Arc<Mutex<Vec<u64>>>);
    #[derive(Clone)]
    struct Id<T>(PhantomData<T>);
    #[derive(Component, Clone)]
    struct Speaker {
        sound: Sound,
        volume: Arc<dyn Fn(Entity) -> u32 + Send + Sync>,
        finished: Option<Sender<Brain>>,
        kind: Id<Brain>,
        #[describe(no_entities)]
        of_another_world: Brain,
        listener: Entity,
    }

    let (mut staging, mut world, (sender, receiver)) = (World::new(), crowded(), channel());
    let [owner, _] = pair(&mut staging, |listener| Speaker {
        sound: Sound(Arc::new(Mutex::new(vec![7]))),
        volume: Arc::new(|_| 11),
        finished: Some(sender),
        kind: Id(PhantomData),
        of_another_world: Brain { target: listener },
        listener,
    });
    let instance = staging.instantiate(owner)?;
    let instance = world.move_from(&mut staging).get(instance).unwrap();
    let speaker = world.singleton::<Speaker>()?;
    assert_eq!((speaker.listener, speaker.of_another_world.target), (instance, owner));
    assert_eq!((speaker.sound.0.lock().unwrap()[0], (speaker.volume)(instance)), (7, 11));
    speaker.finished.as_ref().unwrap().send(Brain::default())?;
    assert!(receiver.recv()?.target.is_null());
    Ok(())
}
