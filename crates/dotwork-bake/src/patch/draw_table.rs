//! Keeping a running scene's mesh and material table up to date.

use dotwork_ecs::{Entity, World};
use dotwork_graphics::{DrawTable, Drawn};

/// Replaces a table, a chunk at a time. An entity whose mesh or material the new one lacks, such as an
/// instance of a prefab as it was before an edit, keeps the old one.
pub(super) fn replace(world: &mut World, old: &DrawTable, new: &DrawTable) {
    let (mut chunks, mut singles) = (Vec::<Entity>::new(), Vec::<Entity>::new());
    for chunk in world.chunks().filter(|chunk| chunk.get::<DrawTable>() == Some(old)) {
        let drawn = chunk.get::<Drawn>().unwrap_or_default();
        if drawn.chunk_by(PartialEq::eq).all(|same| new.serves(same[0])) {
            chunks.push(chunk.entities()[0]);
        } else {
            let rows = chunk.entities().iter().zip(drawn);
            singles.extend(rows.filter(|(_, drawn)| new.serves(**drawn)).map(|row| row.0));
        }
    }
    for entity in chunks {
        world.set_chunk_shared(entity, new.clone()).expect("it has a table");
    }
    for entity in singles {
        world.set(entity, new.clone()).expect("it has a table");
    }
}
