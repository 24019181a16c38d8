//! An app loads what it saves, and says early what it cannot save.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dotwork::prelude::*;

fn options(file: &str) -> Options {
    let mut options = Options::default();
    (options.headless, options.frames) = (true, Some(50));
    options.save = Some(std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(file));
    options
}

#[derive(Component, Clone)]
struct Loot(u32);

#[derive(Describe, Clone)]
struct BossFight(u32);

/// It has the name of one of the library's components.
#[derive(Component, Clone)]
struct Name(String);

#[test]
fn sav_07_an_app_loads_the_types_that_no_system_names() -> Result {
    let game = || {
        App::new().system(|world: &mut World| {
            if world.time().tick() == 5 {
                world.insert_resource(BossFight(3));
                world.spawn((Loot(5), Name("own".into())));
            }
        })
    };
    let options = options("unnamed-types.save");
    game().run_with(&options)?;
    let mut resumed = game().start(&Options::default())?;
    resumed.load(options.save.unwrap())?;
    let world = resumed.world();
    assert_eq!((world.resource::<BossFight>()?.0, world.singleton::<Loot>()?.0), (3, 5));
    assert_eq!(world.singleton::<Name>()?.0, "own");
    Ok(())
}

/// The error of a run with `--save` that does `spoil` in this frame, and how many frames it ran.
fn failure(frame: u64, spoil: fn(&mut World)) -> (String, u64) {
    let frames = Arc::new(AtomicU64::new(0));
    let counter = frames.clone();
    let act = move |world: &mut World| {
        counter.store(world.time().tick(), Ordering::Relaxed);
        if world.time().tick() == frame {
            spoil(world);
        }
    };
    let outcome = App::new().setup(act.clone()).system(act).run_with(&options("spoilt.save"));
    (outcome.unwrap_err().to_string(), frames.load(Ordering::Relaxed))
}

#[test]
fn sav_07_what_cannot_be_saved_ends_a_run_with_save_as_soon_as_it_appears() {
    #[derive(Component)]
    struct Fuel(f32);

    for frame in [0, 3] {
        let (error, frames) = failure(frame, |world| _ = world.spawn(Fuel(1.0)));
        assert!(error.contains("--save") && error.contains("`Fuel`"), "{error}");
        assert_eq!(frames, frame);
    }
}

#[test]
fn sav_07_so_does_what_a_new_run_could_not_load() {
    #[derive(Component, Clone)]
    struct Wrapped<T: Describe + Clone + Send + Sync>(T);

    let spoilers: [fn(&mut World); 2] =
        [|world| _ = world.spawn(Wrapped(1_u8)), |world| world.insert_resource(Wrapped(1_u8))];
    for spoil in spoilers {
        let (error, frames) = failure(3, spoil);
        assert!(error.contains("Wrapped<u8>") && error.contains("register_type!"), "{error}");
        assert_eq!(frames, 3);
    }
}
