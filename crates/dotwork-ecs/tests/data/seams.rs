//! What a layer on top of the ECS builds on.

use std::sync::Mutex;

use crate::support::*;

#[derive(Component, Clone, Default)]
#[component(mark = "replicated", mark = "predicted")]
struct Aim(f32);
#[derive(BufferElement)]
#[buffer(temporary)]
struct Note(u8);
#[derive(Component, Clone)]
#[component(cleanup)]
struct Voice(u32);

#[test]
fn cmp_12_a_type_has_exactly_the_marks_of_its_derive() {
    let marks = |of: ComponentType| {
        ["replicated", "predicted", "baking_only", "temporary"].map(|mark| of.has_mark(mark))
    };
    assert_eq!(marks(ComponentType::of::<Aim>()), [true, true, false, false]);
    assert_eq!(marks(ComponentType::of::<PerChunk<Aim>>()), [true, true, false, false]);
    assert_eq!(marks(ComponentType::of::<Buffer<Note>>()), [false, false, true, true]);
    assert_eq!(marks(ComponentType::of::<Voice>()), [false; 4]);
}

#[test]
fn ent_11_an_import_can_be_undone_until_it_is_finished() -> Result {
    fn tutorial() {}
    let game = || -> Result<World> {
        let mut world = World::new();
        world.add_system(tutorial)?;
        world.update(0.1);
        Ok(world)
    };
    let mut played = game()?;
    played.remove_system(tutorial)?;
    played.spawn(Aim(1.0));
    let image = played.snapshot()?.export()?;
    let has_tutorial =
        |world: &World| observe::systems(world).iter().any(|of| of.name == "tutorial");

    let (mut world, mut other, types) = (game()?, game()?, ComponentType::list::<Aim>());
    let (before, hash) = (world.snapshot()?, world.state_hash()?);
    world.begin_import(&image, &types)?.finish(&mut other);
    assert!(has_tutorial(&other) && world.entity_count() == 1);
    world.restore(&before)?;
    assert_eq!(world.state_hash()?, hash);

    world.begin_import(&image, &types)?.finish(&mut world);
    assert!(!has_tutorial(&world));
    assert_eq!(world.state_hash()?, played.state_hash()?);
    Ok(())
}

#[test]
fn a_snapshot_lists_the_types_that_its_world_has_used_in_order() -> Result {
    let mut world = World::new();
    let radio = world.spawn((Voice(1), Aim(0.0)));
    world.despawn(radio);
    // The tag of a destroyed entity is not among them: no caller may be able to add it.
    assert_eq!(world.snapshot()?.component_types(), ComponentType::list::<(Aim, Voice)>());
    Ok(())
}

#[test]
fn ent_12_reports_go_to_the_programs_logger() -> Result {
    struct Lines(Mutex<Vec<String>>);
    impl log::Log for Lines {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            self.0.lock().unwrap().push(format!("{}: {}", record.level(), record.args()));
        }
        fn flush(&self) {}
    }
    static LINES: Lines = Lines(Mutex::new(Vec::new()));
    log::set_logger(&LINES).unwrap();
    log::set_max_level(log::LevelFilter::Warn);

    fn complain(world: &mut World) -> Result {
        Err(Failure::new(format!("{:?} is running", world.running_system())))
    }
    let mut world = World::new();
    world.add_system(complain)?;
    world.update(0.1);
    assert_eq!(world.running_system(), None);
    let line = "ERROR: the system `complain` failed: Some(\"complain\") is running";
    assert!(LINES.0.lock().unwrap().iter().any(|logged| logged == line));
    Ok(())
}
