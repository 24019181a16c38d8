use dotwork::prelude::*;
use dotwork_samples::respawn::{self, Playlist, Showing};

use crate::support::*;

#[test]
fn prefabs_take_turns_and_nothing_outlives_the_carousel() {
    let prefabs = "['prefabs/cube.toml', 'prefabs/snowman.toml', 'prefabs/pillar.toml']";
    let scene = object(&format!("Carousel.prefabs = {prefabs}"));
    let mut app = start(with_scene(respawn::app(), &scene), 0.25);
    let mut shown = Vec::new();
    for _ in 0..44 {
        app.step(1).unwrap();
        let world = app.world_mut();
        let roots = world.query_filtered::<&Name, (Without<Parent>, Without<Playlist>)>();
        assert!(roots.count() == 1 || shown.is_empty());
        shown.extend(roots.iter().map(ToString::to_string));
    }
    shown.dedup();
    assert_eq!(shown[..4], ["Cube", "Snowman", "Pillar", "Cube"]);

    let carousel = named(app.world_mut(), "Object");
    app.world_mut().despawn(carousel);
    assert!(app.world().has::<Showing>(carousel));
    app.step(2).unwrap();
    assert_eq!(app.world().entity_count(), 0);
}
