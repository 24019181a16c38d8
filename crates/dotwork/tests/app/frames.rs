use std::sync::{Arc, Mutex};

use dotwork::Options;
use dotwork::clap::{self, Parser};
use dotwork::math::SimdLevel;
use dotwork::prelude::*;

#[derive(Component)]
struct Marker;

#[test]
fn set_up_frames_and_finish_run_in_order() -> Result {
    let log = Arc::new(Mutex::new(Vec::new()));
    let note = |what: &'static str| {
        let log = log.clone();
        move |time: Time, marked: Query<&Marker>| {
            log.lock().unwrap().push((what, time.elapsed(), marked.count()));
        }
    };
    App::new()
        .finish(note("finish"))
        .system(note("frame"))
        .setup(note("first"))
        .setup(|mut commands: Commands| _ = commands.spawn(Marker))
        .setup(note("second"))
        .run_with(&Options::parse_from(["game", "--headless", "--frames=2", "--dt=2.5"]))?;
    let frames = [("frame", 2.5, 1), ("frame", 5.0, 1), ("finish", 5.0, 1)];
    assert_eq!(
        *log.lock().unwrap(),
        [&[("first", 0.0, 0), ("second", 0.0, 1)][..], &frames].concat()
    );
    Ok(())
}

#[test]
fn a_fixed_frame_time_overrides_the_programs_own_cap() -> Result {
    let mut app = App::new();
    app.world_mut().set_max_delta(0.001);
    let mut app = app.start(&Options::default())?;
    app.step(1)?;
    assert_eq!(app.world().time().elapsed(), 1.0 / 60.0);
    Ok(())
}

#[test]
fn a_program_adds_flags_of_its_own() -> Result {
    #[derive(Parser)]
    struct Arguments {
        #[arg(long)]
        lives: u8,
        #[command(flatten)]
        options: Options,
    }
    let arguments = Arguments::parse_from(["game", "--threads=3", "--lives=9", "--simd=baseline"]);
    let app = App::new().resource(arguments.lives).start(&arguments.options)?;
    let (world, pool) = (app.world(), app.world().pool());
    assert_eq!((*world.resource::<u8>()?, pool.threads()), (9, 3));
    assert_eq!(pool.simd().level(), SimdLevel::Baseline);
    Ok(())
}

#[test]
fn a_part_adds_its_own_pieces_in_its_place() -> Result {
    fn part(app: App) -> App {
        app.resource(2_u32).setup(|mut sum: ResMut<u32>| *sum *= 10)
    }
    let app = App::new().resource(1_u32).with(part).setup(|mut sum: ResMut<u32>| *sum += 3);
    assert_eq!(*app.start(&Options::default())?.world().resource::<u32>()?, 23);
    Ok(())
}
