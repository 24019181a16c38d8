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

    let readers = (world.resource::<Token>()?, world.resource::<Token>()?);
    assert!(world.resource_mut::<Token>().unwrap_err().to_string().contains("borrowed already"));
    drop(readers);
    world.run(|mut token: ResMut<Token>, none: Option<Res<u8>>| {
        *token = Token::new(3 + u32::from(none.is_some()));
    })?;
    assert_eq!(world.remove_resource::<Token>()?.number(), 3);
    assert!(!world.has_resource::<Token>() && world.run(|_: Res<Token>| {}).is_err());
    Ok(())
}

#[test]
fn a_forgotten_borrow_only_blocks_other_borrows() -> Result {
    let mut world = World::new();
    world.insert_resource(Token::new(1));
    std::mem::forget(world.resource_mut::<Token>()?);
    assert!(world.resource::<Token>().is_err());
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
fn another_thread_does_not_drop_a_local_resource() {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    static WAS_DROPPED: AtomicBool = AtomicBool::new(false);
    struct Window;
    impl Drop for Window {
        fn drop(&mut self) {
            WAS_DROPPED.store(true, Relaxed);
        }
    }
    let mut world = World::new();
    world.insert_local_resource(Window);
    std::thread::spawn(move || drop(world)).join().unwrap();
    assert!(!WAS_DROPPED.load(Relaxed));
}
