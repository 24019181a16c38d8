//! Resources, which belong to no entity.

use std::rc::Rc;

use crate::support::*;

#[test]
fn a_resource_is_stored_borrowed_replaced_and_removed() -> Result {
    let mut world = World::new();
    let missing = world.resource::<Token>().unwrap_err().to_string();
    assert_eq!(missing, "the resource `Token` does not exist; insert it first");
    world.insert_resource(Token::new(1));
    world.insert_resource(Token::new(2));
    assert_eq!((world.resource::<Token>()?.number(), live_tokens()), (2, 1));

    world.run(|mut token: ResMut<Token>, none: Option<Res<u8>>| {
        *token = Token::new(3 + u32::from(none.is_some()));
    })?;
    assert_eq!(world.remove_resource::<Token>()?.number(), 3);
    assert!(!world.has_resource::<Token>() && world.run(|_: Res<Token>| {}).is_err());
    Ok(())
}

#[test]
fn cmp_13_a_resource_of_the_world_needs_no_drop() -> Result {
    let mut world = World::new();
    world.insert_left_out_resource(1_u32);
    let count = world.resource_mut::<u32>()?;
    *count += 1;
    world.spawn(());
    let count = world.resource::<u32>()?;
    let spawned = world.spawn_batch(vec![(); *count as usize]);
    assert_eq!(spawned.len(), 2);
    Ok(())
}

#[test]
fn cmp_13_a_refresh_follows_each_change_but_never_writes_what_is_being_read() -> Result {
    #[derive(Component)]
    struct Weight(u32);
    struct Total(Box<u32>);

    let mut world = World::new();
    let sack = world.spawn(Weight(1));
    world.insert_left_out_resource(Total(Box::new(0)));
    world.insert_left_out_resource(sack);
    world.refresh_on_borrow(|world, total: &mut Total| {
        let weight = world.try_get::<Weight>(*world.resource().unwrap());
        *total = Total(Box::new(weight.map_or(0, |weight| weight.0)));
    });
    let first = &*world.resource::<Total>()?.0;
    assert!(std::ptr::eq(first, &*world.resource::<Total>()?.0) && *first == 1);

    world.get_mut::<Weight>(sack)?.0 = 2;
    assert_eq!(*world.resource::<Total>()?.0, 2);
    world.query::<&mut Weight>().for_each(|weight| weight.0 = 3);
    assert_eq!(*world.resource::<Total>()?.0, 3);
    world.run(|mut weights: Query<&mut Weight>| weights.for_each(|weight| weight.0 = 4))?;
    assert_eq!(*world.resource::<Total>()?.0, 4);
    world.run(|mut set: ParamSet<(&mut World, Query<&mut Weight>)>| -> Result {
        assert_eq!(*set.p0()?.resource::<Total>()?.0, 4);
        set.p1()?.for_each(|weight| weight.0 = 5);
        assert_eq!(*set.p0()?.resource::<Total>()?.0, 5);
        Ok(())
    })?;

    // A refresh may read another resource, too.
    let crate_of_nails = world.spawn(Weight(6));
    assert_eq!(*world.resource::<Total>()?.0, 5);
    world.insert_left_out_resource(crate_of_nails);
    assert_eq!(*world.resource::<Total>()?.0, 6);
    world.despawn(crate_of_nails);
    assert_eq!(*world.resource::<Total>()?.0, 0);
    Ok(())
}

#[test]
fn a_forgotten_borrow_only_blocks_other_borrows() -> Result {
    let mut world = World::new();
    world.insert_resource(Token::new(1));
    world.run(|token: ResMut<Token>| std::mem::forget(token))?;
    assert!(world.resource::<Token>().is_err());
    assert_eq!(world.remove_resource::<Token>()?.number(), 1);
    drop(world);
    assert_eq!(live_tokens(), 0);
    Ok(())
}

#[test]
fn a_resource_that_is_not_send_stays_with_its_thread() -> Result {
    let (mut world, window) = (World::new(), Rc::new(5));
    world.insert_local_resource(window.clone());
    world.run(|window: Res<Rc<i32>>| assert_eq!(**window, 5))?;
    let visit = std::thread::spawn(move || {
        assert!(world.resource::<Rc<i32>>().unwrap_err().to_string().contains("thread"));
        assert!(world.remove_resource::<Rc<i32>>().is_err());
        world
    });
    let world = visit.join().unwrap();
    assert_eq!(**world.resource::<Rc<i32>>()?, 5);
    drop(world);
    assert_eq!(Rc::strong_count(&window), 1);
    Ok(())
}

#[test]
fn another_thread_leaks_a_local_resource_even_after_a_forgotten_borrow() {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    static WAS_DROPPED: AtomicBool = AtomicBool::new(false);
    struct Window;
    impl Drop for Window {
        fn drop(&mut self) {
            WAS_DROPPED.store(true, Relaxed);
        }
    }
    let ends: [fn(World); 2] = [drop, |mut world| {
        world.insert_local_resource(Window);
        std::mem::forget(world.remove_resource::<Window>());
    }];
    for (end, is_borrowed) in [(0, false), (0, true), (1, true)] {
        let mut world = World::new();
        world.insert_local_resource(Window);
        if is_borrowed {
            world.run(|window: Res<Window>| std::mem::forget(window)).unwrap();
        }
        let outcome = std::thread::spawn(move || ends[end](world)).join();
        assert!(!WAS_DROPPED.load(Relaxed) && outcome.is_ok());
    }
}

#[test]
fn a_resource_lent_with_the_world_comes_back_as_it_was_stored() -> Result {
    let mut world = World::new();
    assert!(world.with_resource(|_, _: &mut u32| ()).is_err());
    world.insert_resource(1_u32);
    world.insert_left_out_resource(1_u8);
    let hash = world.state_hash()?;

    world.with_resource(|_, left_out: &mut u8| *left_out += 1)?;
    assert_eq!((*world.resource::<u8>()?, world.state_hash()?), (2, hash));

    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        world.with_resource(|world, held: &mut u32| {
            *held += 1;
            world.resource::<u32>().expect("it is lent");
        })
    }));
    assert!(outcome.is_err() && *world.resource::<u32>()? == 2);
    assert_ne!(world.state_hash()?, hash);
    Ok(())
}

#[test]
fn time_as_a_resource_is_told_what_to_write() {
    let error = World::new().run(|_: Res<Time>| {}).unwrap_err();
    assert!(error.to_string().contains("write `time: Time`"), "{error}");
}
