//! Every sample's scene can be opened for editing in the middle of a run.

use dotwork::bake::edit::{Edit, FieldPath, Storage};
use dotwork::bake::field::Field;
use dotwork::prelude::*;
use dotwork::scene::graphics::DebugLines;
use dotwork_samples::SAMPLES;

use crate::same_bits::resized;
use crate::support::start;

#[test]
fn bak_18_opening_a_samples_scene_changes_no_hash_and_each_object_can_be_edited() {
    let mut with_gizmos = Vec::new();
    for sample in SAMPLES.iter().filter(|sample| sample.name != "rollback") {
        let (name, mut app) = (sample.name, start(resized(sample), 1.0 / 60.0));
        app.step(2).unwrap();
        let hash = app.world().state_hash().ok();
        let (live, world) = app.live_scene().expect(name);
        let objects = live.scene().objects().iter().map(|object| live.object(object.id).unwrap());
        let objects: Vec<_> = objects.collect();
        assert_eq!(world.state_hash().ok(), hash, "{name}");

        let mut lines = DebugLines::default();
        for object in objects {
            if object.components.iter().all(|component| component.value.name() != "Light") {
                live.draw_gizmos(object.id, &mut lines);
            }
            if !matches!(object.storage, Storage::ReadOnly(_)) {
                let (height, value) = (FieldPath::new("position").index(1), 7.25_f32.to_value());
                live.edit(world, object.id, Edit::Set(height.clone(), value.clone())).expect(name);
                assert_eq!(live.object(object.id).unwrap().value(&height).unwrap().value, value);
            }
        }
        with_gizmos.extend(lines.lines().first().map(|_| name));
    }
    with_gizmos.sort_unstable();
    assert_eq!(with_gizmos, ["chunks", "waypoints"]);
}
