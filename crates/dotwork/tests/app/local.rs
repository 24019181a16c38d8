//! The local world, which holds what differs between players.

use dotwork::app::files::MemoryStore;
use dotwork::prelude::*;

#[derive(Component, Clone, Copy)]
struct Orc;

#[derive(Component, Clone, Copy)]
struct Marker;

/// An orc walks along X by one unit in each frame, and is destroyed in frame 5.
fn game() -> App {
    fn walk(
        time: Time,
        orcs: Query<(Entity, &mut LocalTransform), With<Orc>>,
        mut commands: Commands,
    ) {
        for (orc, transform) in orcs {
            transform.position.x += 1.0;
            if time.tick() == 5 {
                commands.despawn(orc);
            }
        }
    }
    let orc = || (Orc, Drawable::CUBE.at(LocalTransform::IDENTITY), Tint::default());
    let app = App::new().file_store(MemoryStore::default()).system(walk);
    app.setup(move |world: &mut World| _ = world.spawn(orc()))
}

fn with_markers(app: App) -> App {
    app.follow_each::<With<Orc>>(|orc, _, local| {
        let marker = Drawable::CONE.at(LocalTransform::IDENTITY);
        Ok(local.spawn((Marker, marker, Follow::new(orc).with_offset(Vec3::Y))))
    })
}

fn markers(app: &mut RunningApp) -> Vec<Vec3> {
    let markers = app.local_mut().query_filtered::<&LocalToWorld, With<Marker>>();
    markers.iter().map(|matrix| matrix.position()).collect()
}

#[test]
fn loc_01_local_systems_read_the_simulation_and_change_nothing_of_it() -> Result {
    fn leave_trail(orcs: Sim<Query<&LocalTransform, With<Orc>>>, mut commands: Commands) {
        for transform in orcs.iter() {
            commands.spawn((Marker, Drawable::SPHERE.at(*transform)));
        }
    }
    fn flash(mut orcs: Sim<Query<&mut Tint>>) {
        orcs.schedule_parallel(|tint| tint.0 = Color::RED);
    }
    let mut plain = game().start(&Options::default())?;
    let mut shown =
        game().local_system(leave_trail).local_system(flash).start(&Options::default())?;
    for _ in 0..3 {
        plain.step(1)?;
        shown.step(1)?;
        assert_eq!(plain.world_mut().state_hash()?, shown.world_mut().state_hash()?);
        assert_eq!(plain.world().version(), shown.world().version());
    }
    assert_eq!(markers(&mut shown), [1.0, 2.0, 3.0].map(|x| Vec3::X * x));
    assert_eq!(shown.world().singleton::<Tint>()?.0, Color::RED);
    assert_eq!(plain.world_mut().spawn(()), shown.world_mut().spawn(()));
    Ok(())
}

#[test]
fn loc_01_a_local_system_that_would_write_the_simulation_is_refused() {
    fn push(_: Sim<Query<&mut LocalTransform>>) {}
    fn spawn(_: Sim<Commands>) {}
    let error =
        game().local_system(push).local_system(spawn).start(&Options::default()).unwrap_err();
    let error = error.to_string();
    let parts = ["`push`", "LocalTransform", "`spawn`", "Commands"];
    assert!(parts.iter().all(|part| error.contains(part)), "{error}");
}

#[test]
fn loc_02_a_follower_moves_with_its_target_and_goes_with_it() -> Result {
    let mut app = game().with(with_markers).start(&Options::default())?;
    for frame in 1..5 {
        app.step(1)?;
        assert_eq!(markers(&mut app), [vec3(frame as f32, 1.0, 0.0)]);
    }
    app.step(1)?;
    assert_eq!((markers(&mut app).len(), app.local().entity_count()), (0, 0));
    Ok(())
}

#[test]
fn loc_02_followers_come_back_after_a_load_or_a_restart() -> Result {
    let mut app = game().with(with_markers).start(&Options::default())?;
    app.step(2)?;
    app.save("two.save")?;
    app.step(5)?;
    app.load("two.save")?;
    app.step(1)?;
    assert_eq!(markers(&mut app), [vec3(3.0, 1.0, 0.0)]);
    Restart.carry_out(&mut app)?;
    app.step(1)?;
    assert_eq!(markers(&mut app), [vec3(1.0, 1.0, 0.0)]);
    Ok(())
}

#[test]
fn loc_03_a_local_camera_is_shown_before_a_simulated_one_and_can_follow() -> Result {
    let mut app = game().start(&Options::default())?;
    let orc = app.world_mut().query_filtered::<Entity, With<Orc>>().entities()[0];
    app.world_mut().spawn(OrbitCamera::default().bundle());
    app.local_mut().spawn((OrbitCamera::default().bundle(), Follow::new(orc)));
    app.step(4)?;
    let pixel = app.view().pixel(Vec3::X * 4.0).unwrap();
    assert!(pixel.distance(vec2(640.0, 360.0)) < 0.01, "{pixel}");
    Ok(())
}

#[test]
fn loc_03_each_world_sees_a_press_once_however_often_it_is_updated() -> Result {
    fn count(input: Res<Input>, mut presses: ResMut<u32>) {
        *presses += u32::from(input.just_pressed(Key::Space));
    }
    for (simulated, shown) in [(1, 1), (3, 1), (1, 3)] {
        let app =
            App::new().resource(0_u32).system(count).local_resource(0_u32).local_system(count);
        let mut app = app.start(&Options::default())?;
        for _ in 0..4 {
            app.input_mut()?.press(Key::Space);
            app.input_mut()?.release(Key::Space);
            (0..simulated).try_for_each(|_| app.simulate(0.01).map(drop))?;
            (0..shown).try_for_each(|_| app.update_local(0.01))?;
        }
        assert_eq!([app.world().resource::<u32>()?, app.local().resource()?], [&4, &4]);
    }
    Ok(())
}

#[cfg(feature = "render")]
#[test]
fn loc_04_both_worlds_are_drawn_and_a_look_changes_only_the_picture() -> Result {
    let mut options = Options::default();
    options.size = Some(UVec2::new(160, 120));
    let mut app = App::new().start(&options)?;
    let cube = |x| Drawable::CUBE.at(LocalTransform::from_xyz(x, 0.0, 0.0));
    let looks = (Tint::default(), Look::default(), DrawnMatrix::default());
    let simulated = app.world_mut().spawn((cube(-2.0), looks));
    app.local_mut().spawn((cube(2.0), BaseColor(Color::GREEN)));
    app.local_mut().spawn(OrbitCamera::default().bundle());
    app.step(1)?;
    let hash = app.world_mut().state_hash()?;
    // The channel that stands out where the point (x, 0, 0) is shown, if one does.
    let color_at = |app: &mut RunningApp, x: f32| {
        let at = app.view().pixel(Vec3::X * x).unwrap().as_uvec2();
        let pixel = app.screenshot().unwrap().pixel(at.x, at.y);
        (0..2).find(|&own| (0..3).all(|other| other == own || pixel[own] / 2 > pixel[other]))
    };
    let (red, green) = (Some(0), Some(1));
    assert_eq!([color_at(&mut app, -2.0), color_at(&mut app, 2.0)], [None, green]);

    app.world_mut().set(simulated, Tint(Color::RED))?;
    assert_eq!(color_at(&mut app, -2.0), red);
    app.world_mut().set(simulated, DrawnMatrix(Some(Affine3::IDENTITY)))?;
    assert_eq!([color_at(&mut app, -2.0), color_at(&mut app, 0.0)], [None, red]);
    app.world_mut().get_mut::<Look>(simulated)?.is_hidden = true;
    assert_eq!(color_at(&mut app, 0.0), None);
    assert_eq!(app.world_mut().state_hash()?, hash);
    Ok(())
}
