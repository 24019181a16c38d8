use dotwork::prelude::*;
use dotwork::scene::graphics::{Projection, View};
use dotwork::{Options, RunningApp};

fn start(app: App, size: [u32; 2]) -> Result<RunningApp> {
    let mut options = Options::default();
    (options.dt, options.size) = (Some(0.5), Some(size.into()));
    app.start(&options)
}

/// Drags for one frame.
fn drag(app: &mut RunningApp, button: MouseButton, pixels: Vec2) -> Result {
    app.input_mut()?.press(button);
    app.input_mut()?.add_motion(pixels);
    app.input_mut()?.release(button);
    app.step(1)
}

#[track_caller]
fn assert_near(actual: Vec3, expected: Vec3) {
    assert!(actual.distance(expected) < 1e-3, "{actual} is not {expected}");
}

fn aimed(eye: Vec3, target: Vec3) -> LocalTransform {
    let mut transform = LocalTransform::from_position(eye);
    transform.look_at(target, Vec3::Y);
    transform
}

fn cube(app: &mut RunningApp, position: Vec3) -> Entity {
    app.world_mut().spawn(Drawable::CUBE.at(LocalTransform::from_position(position)))
}

fn shows_cube(view: &View, position: Vec3) -> bool {
    view.frustum().encloses(Aabb::from_center_half_extents(position, Vec3::splat(0.5)))
}

#[test]
fn an_orbit_camera_turns_zooms_and_pans_around_its_target() -> Result {
    let mut app = start(App::new(), [200, 100])?;
    let orbit = OrbitCamera { pitch: 0.0, min_distance: 2.0, ..OrbitCamera::default() };
    app.world_mut().spawn(orbit.bundle());
    assert_near(app.view().position(), vec3(0.0, 0.0, 10.0));

    drag(&mut app, MouseButton::Left, vec2(-50.0, 0.0))?;
    assert_near(app.view().position(), vec3(10.0, 0.0, 0.0));
    assert_near(app.view().forward(), -Vec3::X);

    app.input_mut()?.scroll(vec2(0.0, 1e4));
    app.step(1)?;
    assert_near(app.view().position(), vec3(2.0, 0.0, 0.0));

    drag(&mut app, MouseButton::Middle, vec2(30.0, -10.0))?;
    assert!(app.view().pixel(Vec3::ZERO).unwrap().distance(vec2(130.0, 40.0)) < 0.01);

    drag(&mut app, MouseButton::Right, vec2(0.0, 1e4))?;
    assert!(app.view().forward().y < -0.99 && app.view().forward().x < 0.0);
    Ok(())
}

#[test]
fn an_orbit_camera_follows_a_system_in_the_same_frame() -> Result {
    let follow = |mut orbit: Single<&mut OrbitCamera>| orbit.target.x += 1.0;
    let mut app = start(App::new().system(follow), [100, 100])?;
    app.world_mut().spawn(OrbitCamera { left_button: false, ..OrbitCamera::default() }.bundle());
    let before = app.view().position();
    drag(&mut app, MouseButton::Left, vec2(40.0, 0.0))?;
    assert_near(app.view().position(), before + Vec3::X);
    Ok(())
}

#[test]
fn a_fly_camera_moves_the_way_it_looks() -> Result {
    let mut app = start(App::new(), [100, 100])?;
    app.world_mut().spawn(FlyCamera { speed: 2.0, boost: 3.0 }.bundle(aimed(Vec3::ZERO, -Vec3::Z)));
    app.input_mut()?.press(Key::W);
    app.step(1)?;
    assert_near(app.view().position(), vec3(0.0, 0.0, -1.0));

    app.input_mut()?.press(Key::ShiftLeft);
    drag(&mut app, MouseButton::Right, vec2(50.0, 0.0))?;
    assert_near(app.view().position(), vec3(3.0, 0.0, -1.0));

    app.input_mut()?.release_all();
    app.input_mut()?.press(Key::E);
    app.world_mut().resource_mut::<Window>()?.locks_cursor = true;
    app.input_mut()?.add_motion(vec2(360.0, 0.0));
    app.step(1)?;
    assert_near(app.view().position(), vec3(3.0, 1.0, -1.0));
    assert_near(app.view().forward(), Vec3::Z);
    Ok(())
}

#[test]
fn app_04_locked_motion_turns_a_fly_camera_alike_in_a_view_of_any_size() -> Result {
    for size in [[100, 100], [1280, 720], [2560, 1440]] {
        let mut app = start(App::new(), size)?;
        app.world_mut().spawn(FlyCamera::default().bundle(aimed(Vec3::ZERO, -Vec3::Z)));
        app.world_mut().resource_mut::<Window>()?.locks_cursor = true;
        app.input_mut()?.add_motion(vec2(360.0, 0.0));
        app.step(1)?;
        assert_near(app.view().forward(), Vec3::X);
    }
    Ok(())
}

#[cfg(feature = "bake")]
#[test]
fn one_line_of_a_scene_makes_either_camera() -> Result {
    let load = |lines: &str| {
        let text = format!("[[object]]\nname = 'Eye'\nposition = [1, 2, 3]\n{lines}");
        start(App::new().scene_text("eye.toml", text), [100, 100])
    };
    assert_near(load("FlyCamera = {}")?.view().position(), vec3(1.0, 2.0, 3.0));

    let orbit = "OrbitCamera = { yaw = 90, pitch = 0 }\nCamera = { orthographic_height = 10 }";
    let mut app = load(orbit)?;
    assert_near(app.view().position(), vec3(10.0, 0.0, 0.0));
    app.input_mut()?.scroll(Vec2::Y);
    app.step(1)?;
    let projection = app.world().singleton::<Camera>()?.projection;
    assert!(
        matches!(projection, Projection::Orthographic { height } if (height - 8.7).abs() < 0.01)
    );

    let error = load("OrbitCamera = { pitch = 100 }").unwrap_err().to_string();
    assert!(error.contains("eye.toml:4"), "{error}");
    Ok(())
}

#[test]
fn with_no_camera_the_view_shows_all_even_what_comes_later() -> Result {
    for size in [[300, 100], [100, 300]] {
        let mut app = start(App::new(), size)?;
        assert!(app.view().position().is_finite());
        app.step(3)?;
        let places = [vec3(500.0, 40.0, 0.0), vec3(560.0, 0.0, 9.0), vec3(-9e3, 0.0, 4e3)];
        for (index, &place) in places.iter().enumerate() {
            assert!(!shows_cube(&app.view(), place));
            cube(&mut app, place);
            let view = app.view();
            assert!(places[..=index].iter().all(|&place| shows_cube(&view, place)), "{view:?}");
        }
    }
    Ok(())
}

#[test]
fn steering_the_overview_changes_no_state_and_stops_its_fitting_until_home() -> Result {
    let (mut app, mut untouched) = (start(App::new(), [100, 100])?, start(App::new(), [100, 100])?);
    let far = vec3(90.0, 0.0, 0.0);
    cube(&mut app, Vec3::ZERO);
    let first = app.view();
    drag(&mut app, MouseButton::Left, vec2(20.0, 5.0))?;
    let steered = app.view();
    cube(&mut app, far);
    assert!(steered != first && app.view() == steered);
    app.input_mut()?.press(Key::Home);
    app.step(1)?;
    assert!(shows_cube(&app.view(), far));

    for place in [Vec3::ZERO, far] {
        cube(&mut untouched, place);
        untouched.step(1)?;
    }
    assert_eq!(app.world().state_hash()?, untouched.world().state_hash()?);
    Ok(())
}

#[cfg(feature = "render")]
#[test]
fn a_screenshot_shows_a_world_that_has_no_camera_and_leaves_it_alone() -> Result {
    let mut app = start(App::new(), [96, 64])?;
    let places = [vec3(40.0, 0.0, 0.0), vec3(44.0, 0.0, 0.0)];
    for (place, color) in places.into_iter().zip([Color::RED, Color::BLUE]) {
        let cube = cube(&mut app, place);
        app.world_mut().add(cube, BaseColor(color))?;
    }
    let hash = app.world().state_hash()?;
    assert_eq!(app.render_counters().visible, 0);

    let (picture, view) = (app.screenshot()?, app.view());
    assert_eq!((picture.width(), picture.height()), (96, 64));
    let [red, blue] = places.map(|place| view.pixel(place).unwrap().as_uvec2());
    let (red, blue) = (picture.pixel(red.x, red.y), picture.pixel(blue.x, blue.y));
    assert!(red[0] / 2 > red[2] && blue[2] / 2 > blue[0], "{red:?} and {blue:?}");
    assert_eq!((app.render_counters().visible, app.world().state_hash()?), (2, hash));
    Ok(())
}

#[test]
fn trf_11_look_at_shows_the_target_through_a_camera_that_code_made() -> Result {
    let (mut app, target) = (start(App::new(), [200, 100])?, vec3(1.0, 0.0, -2.0));
    app.world_mut().spawn((
        Camera::default(),
        aimed(vec3(0.0, 3.0, 5.0), target),
        LocalToWorld::default(),
    ));
    app.step(1)?;
    let pixel = app.view().pixel(target).expect("the target is in front of the camera");
    assert!(pixel.distance(vec2(100.0, 50.0)) < 0.01, "{pixel}");
    assert!(app.view().pixel(target + Vec3::X).unwrap().x > 101.0, "the picture is not mirrored");
    assert!(app.view().pixel(target + Vec3::Y).unwrap().y < 49.0, "the picture is upright");
    Ok(())
}

#[cfg(feature = "bake")]
fn named(app: &mut RunningApp, name: &str) -> Entity {
    let all = app.world_mut().query::<(Entity, &Name)>();
    all.iter().find(|(_, own)| own.as_str() == name).expect("the scene has it").0
}

#[cfg(feature = "bake")]
#[test]
fn trf_11_a_camera_of_a_scene_file_keeps_its_picture_and_then_obeys_look_at() -> Result {
    let scene = "[[object]]\nname = 'Eye'\nposition = [0, 0, 9]\nscale = [1, 2, 3]\nCamera = {}\n\
                 [[object]]\nname = 'Gun'\nparent = 'Eye'\nposition = [1, 0, -1]\n\
                 MeshRenderer = { mesh = 'cube' }";
    let mut app = start(App::new().scene_text("eye.toml", scene), [200, 100])?;
    let (eye, gun) = (named(&mut app, "Eye"), named(&mut app, "Gun"));
    let gun_pixel = |app: &mut RunningApp| -> Result<Vec2> {
        let position = app.world().get::<LocalToWorld>(gun)?.position();
        Ok(app.view().pixel(position).expect("the gun is in front of the camera"))
    };
    for frames in [0, 1] {
        app.step(frames)?;
        assert_near(app.view().forward(), -Vec3::Z);
        let gun = app.world().get::<LocalToWorld>(gun)?;
        assert_near(gun.position(), vec3(1.0, 0.0, 6.0));
        assert_near(gun.forward(), Vec3::Z * 3.0);
    }

    let before = gun_pixel(&mut app)?;
    app.world_mut().get_mut::<LocalTransform>(eye)?.look_at(vec3(7.0, 0.0, 9.0), Vec3::Y);
    app.step(1)?;
    assert_near(app.view().forward(), Vec3::X);
    assert!(gun_pixel(&mut app)?.distance(before) < 0.01);
    Ok(())
}

#[cfg(feature = "bake")]
#[test]
fn trf_11_a_camera_on_an_object_with_a_mesh_leaves_the_mesh_as_authored() -> Result {
    for controller in ["Camera = {}", "FlyCamera = {}", "OrbitCamera = { pitch = 0 }"] {
        let scene =
            format!("[[object]]\nname = 'Eye'\nMeshRenderer = {{ mesh = 'cone' }}\n{controller}");
        let mut app = start(App::new().scene_text("eye.toml", scene), [100, 100])?;
        app.input_mut()?.press(Key::W);
        app.step(1)?;
        assert_near(app.view().forward(), -Vec3::Z);
        let eye = named(&mut app, "Eye");
        assert_near(app.world().get::<LocalToWorld>(eye)?.forward(), Vec3::Z);
        assert_eq!(app.view().position().z < 0.0, controller.starts_with("Fly"));
    }
    Ok(())
}
