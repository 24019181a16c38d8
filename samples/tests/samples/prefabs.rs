use dotwork::prelude::*;
use dotwork_samples::prefabs::{self, Drives, generate};

use crate::support::*;

#[test]
fn references_point_into_their_own_copy() {
    let mut app = start(prefabs::app(), 0.25);
    app.step(4).unwrap();
    let world = app.world_mut();
    assert!(!world.system_info(generate).unwrap().is_enabled);
    let mills = world.query::<&Drives>().entities();
    assert_eq!(mills.len(), 10);

    for (index, mill) in (0..).zip(mills) {
        let sails = world.get::<Drives>(mill).unwrap().sails;
        assert_eq!(world.get::<Parent>(sails).unwrap().0, mill);
        assert!(world.get::<LinkedGroup>(mill).unwrap().iter().any(|member| member.0 == sails));
        assert!(!world.has::<Prefab>(sails));

        // A quarter turn about Z: sails that two mills shared would have turned further.
        let place = world.get::<LocalToWorld>(sails).unwrap();
        assert!(place.right().abs_diff_eq(Vec3::Y, 1e-5), "{}", place.right());
        assert_near(place.position().x, -5.4 + 1.2 * f64::from(index), 1e-5);
        assert_near(place.position().y, 1.4, 1e-5);
    }
}

#[test]
fn the_generator_waits_for_a_row() {
    let mut app = start(with_scene(prefabs::app(), &object("")), 0.25);
    app.step(2).unwrap();
    let generator = app.world_mut().system_info(generate).unwrap();
    assert!(generator.is_enabled && !generator.is_running);
}
