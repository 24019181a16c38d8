//! Going on from a save.

use dotwork_assets::{ComponentTypes, Migrations, Name};
use dotwork_saves::Save;

use crate::state::{bytes, decode, load, pile};
use crate::support::*;

fn loaded(from: &mut World) -> World {
    let mut loaded = world();
    load(&mut loaded, from);
    loaded
}

#[test]
fn phy_17_a_loaded_game_has_the_bits_of_one_that_never_saved() {
    let (mut straight, mut saving) = (pile(), pile());
    let mut sizes = Vec::new();
    for round in 0..8 {
        [&mut straight, &mut saving].into_iter().for_each(|world| run(world, 65));
        // An edit that physics has yet to see is part of the save too.
        for world in [&mut straight, &mut saving] {
            let doomed = world.query::<&Velocity>().entities()[0];
            world.despawn(doomed);
        }
        let mut resumed = pile();
        load(&mut resumed, &mut saving);
        sizes.push(bytes(&physics(&resumed)).len());
        for steps in [0, 1, 9] {
            [&mut straight, &mut saving, &mut resumed].into_iter().for_each(|it| run(it, steps));
            let hashes = [&mut saving, &mut resumed].map(|world| world.state_hash());
            assert_eq!(hashes, [(); 2].map(|()| straight.state_hash()), "in round {round}");
        }
        saving = resumed;
    }
    assert!(!sizes.is_sorted(), "the history in a save is never cut short: {sizes:?}");
}

#[test]
fn phy_17_cutting_the_history_short_wakes_nothing_and_repeats_no_event() {
    let mut world = world();
    let floor = floor(&mut world);
    world.add(floor, Collisions::new()).unwrap();
    let block = |y| (at(0.0, y, 0.0), Body::DYNAMIC, Collider::default());
    let stack = [0.5, 1.5].map(|y| world.spawn(block(y)));
    let pressed = ball(&mut world, at(5.0, 0.5, 0.0), Vec3::ZERO);
    assert_eq!(listen(&mut world, floor, 90).len(), 2);

    let (rest, mut sizes) = (position(&world, stack[1]), Vec::new());
    for step in 0..600 {
        world.get_mut::<Impulse>(pressed).unwrap().linear.y = -0.01;
        assert_eq!(listen(&mut world, floor, 1), []);
        assert!(stack.iter().all(|&block| physics(&world).is_asleep(block)));
        sizes.extend((step % 50 == 0).then(|| bytes(&physics(&world)).len()));
    }
    assert!(!sizes.is_sorted());
    assert_eq!(position(&world, stack[1]), rest);
    world.despawn(stack[0]);
    run(&mut world, 40);
    assert_near(position(&world, stack[1]), 0.5 * Vec3::Y, 0.02);
}

#[test]
fn phy_17_cutting_the_history_short_does_not_shake_a_stack_that_is_awake() {
    let mut world = world();
    floor(&mut world);
    let block = |n| (at(0.0, 0.5 + n as f32, 0.0), Body::DYNAMIC, Collider::default());
    let stack: Vec<_> = (0..12).map(|n| world.spawn((block(n), Impulse::default()))).collect();
    let mut heights = Vec::new();
    for _ in 0..320 {
        world.get_mut::<Impulse>(stack[0]).unwrap().linear.y = -1e-6;
        run(&mut world, 1);
        heights.push(position(&world, stack[11]).y);
    }
    assert!(heights[120..].iter().all(|height| (height - heights[120]).abs() < 1e-3));
}

#[test]
fn phy_17_a_loaded_world_has_the_saved_hash_and_answers_casts_before_it_steps() {
    let mut first = world();
    floor(&mut first);
    run(&mut first, 2);
    let second = loaded(&mut first);
    assert_eq!(second.state_hash(), first.state_hash());
    assert_eq!(height_at(&second, 1.0, 1.0), Some(0.0));
}

#[test]
fn phy_17_bodies_keep_their_motion_with_or_without_a_velocity() {
    let mut first = weightless();
    let [open, hidden] = [0.0, 9.0].map(|y| ball(&mut first, at(0.0, y, 0.0), 6.0 * Vec3::X));
    run(&mut first, 5);
    first.remove::<Velocity>(hidden);
    run(&mut first, 5);
    let mut second = loaded(&mut first);
    run(&mut second, 10);
    assert_eq!(counts(&second), counts(&first));
    assert_near(position(&second, open), vec3(2.0, 0.0, 0.0), 1e-4);
    assert_near(position(&second, hidden), vec3(2.0, 9.0, 0.0), 1e-4);
}

#[test]
fn phy_17_each_contact_is_still_heard_to_begin_once_and_end_once() {
    let mut first = world();
    floor(&mut first);
    let zone = Collider { is_trigger: true, ..Collider::sphere(2.0) };
    let [doomed, _] = [0.0, 0.1].map(|x| first.spawn((at(x, 0.0, 0.0), zone)));
    let ball = ball(&mut first, at(0.0, 0.5, 0.0), Vec3::ZERO);
    assert_eq!(listen(&mut first, ball, 90).len(), 3);
    // Physics has yet to see either of these.
    first.despawn(doomed);
    let newcomer = first.spawn((at(0.2, 0.0, 0.0), zone));

    let mut second = loaded(&mut first);
    let heard = listen(&mut second, ball, 30);
    assert_eq!(heard, listen(&mut first, ball, 30));
    assert_eq!(heard.len(), 2);
    assert!(heard.iter().all(|it| it.other == if it.began() { newcomer } else { doomed }));
}

#[test]
fn phy_17_forged_bytes_behind_a_good_checksum_are_an_error_or_a_sound_simulation() {
    let mut world = world();
    floor(&mut world);
    world.spawn((at(0.0, 0.0, 0.0), Collider { is_trigger: true, ..Collider::sphere(2.0) }));
    world.spawn((at(0.0, 1.0, 0.0), Body::DYNAMIC, crate::meshes::pyramid()));
    let ball = ball(&mut world, at(0.0, 0.5, 0.0), Vec3::X);
    world.get_mut::<Impulse>(ball).unwrap().linear = Vec3::Z;
    run(&mut world, 2);
    world.set_error_policy(ErrorPolicy::Collect);
    let (good, start) = (bytes(&physics(&world)), world.snapshot().unwrap());
    let source = physics(&world);

    // The checked bytes come last but for their checksum.
    let end = good.len() - checksum(&[]).len();
    let first = (0..end).find(|&at| checksum(&good[at..end]) == good[end..]).unwrap();
    let (mut accepted, mut refused) = (0, 0);
    for at in first..end {
        let mut forged = good[..end].to_vec();
        forged[at] ^= [0x40, 0x01, 0x80, 0x7f, 0x10][at % 5];
        forged.extend(checksum(&forged[first..]));
        let Ok(read) = decode(&forged, &source) else {
            refused += 1;
            continue;
        };
        accepted += 1;
        world.restore(&start).unwrap();
        world.insert_resource(read);
        height_at(&world, 0.0, 0.0);
        run(&mut world, 1);
        assert!(position(&world, ball).is_finite(), "with byte {at} forged");
    }
    assert!(accepted > 100 && refused > 100, "{accepted} were accepted, and {refused} refused");
}

#[test]
fn phy_17_a_save_of_the_first_release_goes_on_with_its_motion_sleep_and_contacts() -> Result {
    let (mut world, types) = (world(), ComponentTypes::new().with::<PhysicsComponents>());
    Save::open("tests/physics/game-1.save")?.load_into(&mut world, &types, Migrations::new())?;
    let named = |name| {
        let is_named =
            |&it: &Entity| world.try_get::<Name>(it).is_some_and(|it| it.as_str() == name);
        world.entities().find(is_named).unwrap()
    };
    let [ground, lander, upper, dumbbell, hull, drifter, rider, zone] =
        ["ground", "lander", "upper", "dumbbell", "hull", "drifter", "rider", "zone"].map(named);
    let waiting = world.get::<Collisions>(ground)?;
    assert!(matches!(waiting[..], [event] if event.began() && event.other == lander));

    // One body on the ground was destroyed just before the save, and nothing else is news.
    let mut heard = Vec::new();
    for _ in 0..10 {
        run(&mut world, 1);
        for listener in [ground, zone, upper, dumbbell, hull, rider] {
            let events = world.get::<Collisions>(listener)?.iter();
            heard
                .extend(events.map(|event| (listener, event.began(), world.contains(event.other))));
        }
    }
    assert_eq!(heard, [(ground, false, false)]);
    assert_eq!(counts(&world), (10, 14));
    assert!(physics(&world).is_asleep(upper) && physics(&world).is_asleep(dumbbell));
    assert_near(position(&world, hull), vec3(30.0, 1.0, 0.0), 0.01);
    assert_near(position(&world, drifter), vec3(6.4, 20.0, 0.0), 1e-3);
    assert_near(speed(&world, rider), 0.5 * Vec3::Y, 1e-3);
    Ok(())
}
