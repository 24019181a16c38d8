use std::sync::mpsc::{self, Receiver};

use dotwork::clap::Parser;
use dotwork::prelude::*;
use dotwork::{Options, RunningApp};

/// An app, and the input that its system saw in each frame.
fn recording_app() -> Result<(RunningApp, Receiver<Input>)> {
    let (send, seen) = mpsc::channel();
    let record = move |input: Res<Input>| send.send(Input::clone(&input)).unwrap();
    Ok((App::new().system(record).start(&Options::default())?, seen))
}

fn state(input: &Input, key: Key) -> [bool; 3] {
    [input.just_pressed(key), input.held(key), input.just_released(key)]
}

#[test]
fn a_press_and_a_release_each_last_one_frame() -> Result {
    let (mut app, seen) = recording_app()?;
    app.input_mut()?.press(Key::W);
    app.step(1)?;
    app.input_mut()?.press(Key::W);
    app.step(1)?;
    app.input_mut()?.release(Key::W);
    app.step(1)?;
    app.input_mut()?.release(Key::W);
    app.step(1)?;
    let states: Vec<_> = seen.try_iter().map(|input| state(&input, Key::W)).collect();
    let expected = [[true, true, false], [false, true, false], [false, false, true], [false; 3]];
    assert_eq!(states, expected);
    Ok(())
}

#[test]
fn clicks_shorter_than_a_frame_keep_their_order_and_places() -> Result {
    let (mut app, seen) = recording_app()?;
    let places = [vec2(10.0, 20.0), vec2(700.0, 400.0)];
    for place in places {
        app.input_mut()?.click(MouseButton::Left, place);
    }
    app.input_mut()?.set_cursor(None);
    app.step(2)?;

    let input = seen.recv()?;
    assert!(input.just_pressed(MouseButton::Left) && !input.held(MouseButton::Left));
    assert!(input.clicks(MouseButton::Left).map(|click| click.pixel).eq(places));
    assert!(
        input.clicks(MouseButton::Left).all(|click| click.ray == input.view().ray(click.pixel))
    );
    assert_eq!((input.clicks(MouseButton::Right).count(), input.cursor_ray()), (0, None));
    assert_eq!(seen.recv()?.clicks(MouseButton::Left).count(), 0);
    Ok(())
}

#[test]
fn motion_and_the_wheel_add_up_for_one_frame_and_a_drag_starts_at_its_press() -> Result {
    let (mut app, seen) = recording_app()?;
    {
        let input = app.input_mut()?;
        input.add_motion(vec2(100.0, 0.0));
        input.press(MouseButton::Right);
        for amount in [vec2(1.0, 2.0), Vec2::NAN, vec2(3.0, 4.0)] {
            input.add_motion(amount);
            input.scroll(amount);
        }
    }
    app.step(2)?;
    let sums = |input: Input| [input.motion(), input.drag(MouseButton::Right), input.wheel()];
    assert_eq!(sums(seen.recv()?), [vec2(104.0, 6.0), vec2(4.0, 6.0), vec2(4.0, 6.0)]);
    assert_eq!(sums(seen.recv()?), [Vec2::ZERO; 3]);
    Ok(())
}

#[test]
fn the_ray_under_the_cursor_comes_from_the_camera() -> Result {
    let (mut app, seen) = recording_app()?;
    let orbit = OrbitCamera { target: vec3(3.0, 0.0, -2.0), yaw: 70.0, ..OrbitCamera::default() };
    app.world_mut().spawn(orbit.bundle());
    app.input_mut()?.set_cursor(Some(vec2(640.0, 360.0)));
    app.step(1)?;
    let ground = seen.recv()?.cursor_ray().unwrap().hit_plane(Vec3::ZERO, Vec3::Y).unwrap();
    assert!(ground.distance(orbit.target) < 1e-4, "{ground}");
    Ok(())
}

#[test]
fn closing_ends_a_run_after_that_frame_and_still_finishes() -> Result {
    let (send, finished) = mpsc::channel();
    let quit = |time: Time, mut window: ResMut<Window>| {
        if time.tick() == 3 {
            window.close();
        }
    };
    let app = App::new().system(quit).finish(move |time: Time| send.send(time.tick()).unwrap());
    app.run_with(&Options::parse_from(["game", "--headless"]))?;
    assert_eq!(finished.try_recv()?, 3);
    Ok(())
}
