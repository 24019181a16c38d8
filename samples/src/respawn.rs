//! On a timer, the next of several prefabs loads in the background and replaces the last.
//!
//! It teaches prefab references, which keep a prefab out of memory until it is asked for, a system
//! with start and stop hooks, and a cleanup component, which outlives its entity.

use dotwork::prelude::*;

/// Shows its prefabs in turn. A scene has one.
#[derive(Authoring)]
pub struct Carousel {
    /// What it shows.
    pub prefabs: Vec<StreamedPrefab>,
    /// Seconds from showing one prefab to asking for the next.
    #[authoring(default = 1.0, range = 0.0..)]
    pub interval: f64,
}

/// A baked [`Carousel`].
#[derive(Component, Clone)]
pub struct Playlist {
    prefabs: Vec<PrefabRef>,
    interval: f64,
}

impl Bake for Carousel {
    fn bake(&self, baker: &mut Baker) -> Result {
        if self.prefabs.is_empty() {
            return Err(Failure::new("a carousel needs at least one prefab"));
        }
        let prefabs = self.prefabs.iter().map(|prefab| baker.streamed_prefab(prefab)).collect();
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, Playlist { prefabs, interval: self.interval })
    }
}

/// It stays when the carousel is destroyed, so that the instance can still be found and removed.
#[derive(Component, Clone, Copy, Default)]
#[component(cleanup)]
pub struct Showing {
    /// What is on show.
    pub instance: Option<Entity>,
    /// How many prefabs have been shown.
    pub swaps: usize,
    next_due: f64,
}

/// Runs while there is a carousel.
pub struct Swapper;

/// The sample.
pub fn app() -> App {
    App::new()
        .authoring::<Carousel>()
        .system(Swapper.require::<With<Playlist>>())
        .scene_source(crate::scenes::find("respawn.toml"))
}

impl System for Swapper {
    type Params = (
        Time,
        Query<'static, (Entity, &'static Playlist, &'static Showing)>,
        Lookup<'static, &'static RequestPrefab>,
        Lookup<'static, &'static LoadedPrefab>,
        Commands<'static>,
    );

    fn start(&mut self, world: &mut World) -> Result {
        let carousels = world.select::<With<Playlist>>();
        world.add_all(carousels, Showing::default())?;
        Ok(())
    }

    fn update(
        &mut self,
        (time, carousels, requests, loaded, mut commands): Params<Self>,
    ) -> Result {
        for (carousel, playlist, showing) in carousels {
            if let Some(prefab) = loaded.try_get(carousel) {
                showing.instance.into_iter().for_each(|last| commands.despawn(last));
                // Playback turns this placeholder into the real entity, inside the component too.
                let instance = Some(commands.instantiate(prefab.root));
                let next_due = time.elapsed() + playlist.interval;
                commands.set(carousel, Showing { instance, swaps: showing.swaps + 1, next_due });
                // The prefab is unloaded with its last request. The instance lives on.
                commands.remove::<(RequestPrefab, LoadedPrefab)>(carousel);
            } else if time.elapsed() >= showing.next_due && !requests.has(carousel) {
                let next = &playlist.prefabs[showing.swaps % playlist.prefabs.len()];
                commands.add(carousel, RequestPrefab(next.clone()));
            }
        }
        Ok(())
    }

    fn stop(&mut self, world: &mut World) -> Result {
        for carousel in world.query::<&Showing>().entities() {
            if let Some(&Showing { instance: Some(instance), .. }) = world.try_get(carousel) {
                world.despawn(instance);
            }
            world.remove::<(Showing, RequestPrefab)>(carousel);
        }
        Ok(())
    }
}
