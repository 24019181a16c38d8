use dotwork::ecs::ComponentType;
use dotwork::prelude::*;
use dotwork_samples::chunks::{self, Bobbing, Bounds, Cube, Probe, Search};

use crate::support::*;

const SCENE: &str =
    "Field = { patches = 5, bobbing_one_in = 3 }\nProbe = { reach = 7, orbit = 25 }";

#[test]
fn the_answer_is_that_of_testing_every_entity() {
    let mut app = start(with_scene(chunks::app(), &object(SCENE)), 0.45);
    for _ in 0..14 {
        app.step(1).unwrap();
        let world = app.world_mut();
        let probe = positions::<With<Probe>>(world)[0];
        let near: Vec<_> = (world.query_filtered::<(Entity, &LocalTransform), With<Cube>>().iter())
            .filter(|(_, cube)| (cube.position - probe).length_squared() <= 49.0)
            .map(|(entity, _)| entity)
            .collect();
        let search = world.resource::<Search>().unwrap();
        assert!(!near.is_empty());
        assert_eq!(search.found.get(), near);
        // A ball 14 across meets at most four of the 25 patches, which are 16 across.
        assert!((1..=4).contains(search.chunks_opened.get()));
    }
}

#[test]
fn only_chunks_that_moved_get_new_bounds() {
    let mut app = start(with_scene(chunks::app(), &object(SCENE)), 0.1);
    app.step(1).unwrap();
    let version = app.world().version();
    app.step(2).unwrap();
    let mut counts = [0, 0];
    for chunk in app.world().chunks() {
        let Some(written) = chunk.change_version(ComponentType::of::<PerChunk<Bounds>>()) else {
            continue;
        };
        let is_bobbing = app.world().has::<Bobbing>(chunk.entities()[0]);
        assert_eq!(written > version, is_bobbing);
        counts[usize::from(is_bobbing)] += 1;
    }
    assert_eq!(counts, [16, 9]);
}
