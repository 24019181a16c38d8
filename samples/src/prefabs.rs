//! A generator makes a row of windmills from a prefab file, and then switches itself off.
//!
//! It teaches prefabs and linked groups: one call copies a whole hierarchy, and the references
//! inside each copy lead to its own parts. A run requirement has the system wait for its data.

use dotwork::prelude::*;

/// Makes a row of copies along X, starting where the object is.
#[derive(Authoring)]
pub struct Generator {
    /// What to copy.
    pub prefab: EmbeddedPrefab,
    /// How many copies to make.
    #[authoring(default = 10, range = 0..=1_000_000)]
    pub count: usize,
    /// The distance between neighbours.
    #[authoring(default = 1.2)]
    pub spacing: f32,
}

/// A baked [`Generator`]. The prefab is now an entity, which queries skip.
#[derive(Component, Clone, Copy)]
struct Row {
    prefab: Entity,
    count: usize,
    spacing: f32,
}

impl Bake for Generator {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::Renderable);
        let prefab = baker.prefab(&self.prefab);
        baker.add(entity, Row { prefab, count: self.count, spacing: self.spacing })
    }
}

/// Turns another object of the same file.
#[derive(Authoring)]
pub struct Windmill {
    /// The object that turns.
    pub sails: ObjectRef,
    /// Its speed about Z.
    pub degrees_per_second: f32,
}

/// A baked [`Windmill`].
#[derive(Component, Clone, Copy)]
pub struct Drives {
    /// Instantiating rewrites this to the copy's own sails.
    pub sails: Entity,
    radians_per_second: f32,
}

impl Bake for Windmill {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::Renderable);
        let sails = baker.entity_of(self.sails, TransformUsage::Dynamic);
        baker
            .add(entity, Drives { sails, radians_per_second: self.degrees_per_second.to_radians() })
    }
}

/// The sample.
pub fn app() -> App {
    App::new()
        .authoring::<Generator>()
        .authoring::<Windmill>()
        .system(generate.require::<With<Row>>())
        .system(turn_sails)
        .scene_source(crate::scenes::find("prefabs.toml"))
}

/// Makes every row, once.
pub fn generate(world: &mut World) -> Result {
    for generator in world.query::<&Row>().entities() {
        let row = *world.get::<Row>(generator)?;
        let start = world.get::<LocalToWorld>(generator)?.position();
        for (index, copy) in world.instantiate_batch(row.prefab, row.count)?.into_iter().enumerate()
        {
            let position = start + Vec3::X * row.spacing * index as f32;
            world.get_mut::<LocalTransform>(copy)?.position = position;
        }
    }
    Ok(world.set_system_enabled(generate, false)?)
}

fn turn_sails(
    time: Time,
    mills: Query<&Drives>,
    mut transforms: Lookup<&mut LocalTransform>,
) -> Result {
    for mill in mills {
        transforms.get_mut(mill.sails)?.rotate_z(mill.radians_per_second * time.delta());
    }
    Ok(())
}
