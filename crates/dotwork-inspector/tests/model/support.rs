use dotwork_ecs::*;
use dotwork_jobs::Pool;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Height(pub f32);

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Health {
    pub points: u32,
}

#[derive(Component, Clone, Copy, Default)]
#[component(enableable)]
pub struct Stunned;

#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[component(shared)]
pub struct Team(pub u8);

#[derive(Component, Clone, Copy, Default)]
#[component(cleanup)]
pub struct Grave(pub u32);

pub fn world() -> World {
    let mut world = World::with_pool(Pool::new(2));
    world.set_error_policy(ErrorPolicy::Collect);
    world
}

pub fn fall(time: Time, mut things: Query<&mut Height>) {
    let step = time.delta();
    things.schedule_parallel(move |height| height.0 -= step);
}

/// A seeded number below `limit`.
pub fn random(seed: &mut u64, limit: usize) -> usize {
    *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    (*seed >> 33) as usize % limit
}
