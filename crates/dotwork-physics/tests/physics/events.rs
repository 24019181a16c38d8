//! Collision and trigger events.

use CollisionPhase::{Began, Ended};

use crate::support::*;

fn phases(events: &[Collision]) -> Vec<(CollisionPhase, Entity)> {
    events.iter().map(|event| (event.phase, event.other)).collect()
}

#[test]
fn phy_10_both_sides_hear_of_a_hit_once_with_its_place_and_speed() {
    let mut world = weightless();
    let left = ball(&mut world, at(-1.0, 0.0, 0.0), vec3(2.0, 0.0, 0.0));
    let right = ball(&mut world, at(1.0, 0.0, 0.0), vec3(-2.0, 0.0, 0.0));
    world.get_mut::<Collider>(left).unwrap().bounciness = 1.0;
    let mut heard = (Vec::new(), Vec::new());
    for _ in 0..40 {
        heard.0.extend(listen(&mut world, left, 1));
        heard.1.extend_from_slice(world.get::<Collisions>(right).unwrap());
    }
    assert_eq!(phases(&heard.0), [(Began, right), (Ended, right)]);
    assert_eq!(phases(&heard.1), [(Began, left), (Ended, left)]);
    for (hit, push) in [(heard.0[0], -Vec3::X), (heard.1[0], Vec3::X)] {
        assert_near(hit.point, Vec3::ZERO, 0.05);
        assert_near(hit.normal, push, 1e-4);
        assert!((hit.speed - 4.0).abs() < 1e-3 && !hit.is_trigger);
    }
}

#[test]
fn phy_10_resting_is_one_event_and_leaving_the_simulation_ends_it() {
    let ways: [fn(&mut World, Entity); 3] = [
        |world, ball| _ = world.despawn(ball),
        |world, ball| world.set_enabled::<Body>(ball, false).unwrap(),
        |world, ball| world.set_enabled::<Collider>(ball, false).unwrap(),
    ];
    for leave in ways {
        let mut world = world();
        let (floor, ball) = (floor(&mut world), ball(&mut world, at(0.0, 0.6, 0.0), Vec3::ZERO));
        world.add(floor, Collisions::new()).unwrap();
        assert_eq!(phases(&listen(&mut world, floor, 150)), [(Began, ball)]);
        world.get_mut::<Collider>(ball).unwrap().friction = 0.9;
        assert_eq!(listen(&mut world, floor, 3), []);
        leave(&mut world, ball);
        assert_eq!(phases(&listen(&mut world, floor, 3)), [(Ended, ball)]);
    }
}

#[test]
fn phy_10_a_body_hears_for_its_colliders_in_the_order_of_the_others() {
    let mut world = weightless();
    let table = world.spawn((at(0.0, 0.0, 0.0), Body::FIXED, Collisions::new()));
    let top =
        world.spawn((at(0.0, -0.5, 0.0), Parent(table), Collider::cuboid(vec3(40.0, 1.0, 4.0))));
    let balls = [6.0, -9.0, 0.0, 12.0, -3.0].map(|x| ball(&mut world, at(x, 0.5, 0.0), Vec3::ZERO));
    let heard = listen(&mut world, table, 1);
    assert_eq!(phases(&heard), balls.map(|ball| (Began, ball)));
    assert!(heard.iter().all(|event| event.collider == top));
    let event = world.get::<Collisions>(balls[0]).unwrap()[0];
    assert_eq!((event.other, event.other_collider), (table, top));

    let copy = world.instantiate(balls[0]).unwrap();
    world.set(copy, at(0.0, 9.0, 0.0)).unwrap();
    assert_eq!(listen(&mut world, copy, 1), [], "an instance inherits no events");
}

#[test]
fn phy_11_a_trigger_reports_all_that_moves_through_it_and_stops_nothing() {
    let bullet = Body { is_bullet: true, ..Body::DYNAMIC };
    for (body, pace) in [(Body::DYNAMIC, 6.0), (Body::KINEMATIC, 6.0), (bullet, 290.0)] {
        let mut world = weightless();
        let trigger = Collider { is_trigger: true, ..Collider::default() };
        let gate = world.spawn((at(2.0, 0.0, 0.0), trigger, Collisions::new()));
        let ball = ball(&mut world, at(0.0, 0.0, 0.0), pace * Vec3::X);
        world.set(ball, body).unwrap();
        let heard = listen(&mut world, gate, 40);
        assert_eq!(phases(&heard), [(Began, ball), (Ended, ball)], "{body:?}");
        assert!(heard.iter().all(|event| event.is_trigger));
        assert_eq!(speed(&world, ball), pace * Vec3::X);
    }
}

#[test]
fn phy_10_a_job_reads_each_event_once_however_many_steps_a_frame_has() {
    #[derive(Component)]
    struct Dent;

    fn dent(mut balls: Query<&Collisions>, mut commands: Commands<groups::EndFixedStep>) {
        balls.job().with(commands.writer()).schedule_parallel(|events, commands| {
            events.iter().filter(|event| event.began()).for_each(|_| _ = commands.spawn(Dent));
        });
    }

    for frame in [0.004, 0.1] {
        let mut world = world();
        world.add_system(dent.in_group(groups::FixedStep).after(PhysicsStep)).unwrap();
        floor(&mut world);
        for place in 0..10 {
            ball(
                &mut world,
                at(2.0 * place as f32 - 9.0, 0.6 + 0.02 * place as f32, 0.0),
                Vec3::ZERO,
            );
        }
        (0..(0.5 / frame) as usize).for_each(|_| world.update(frame));
        assert_eq!(world.query::<&Dent>().count(), 10);
    }
}
