//! What stands where: a grid of roads, with two rows of four lots in each block.

use dotwork::prelude::*;
use dotwork::scene::{BakedScene, Section, SectionBounds, SectionMetadata};

use super::City;

/// The tiles along each side of a district. A tile is 1 across.
pub const DISTRICT_SIDE: u32 = 30;

/// The tiles from one road to the next, along X and along Z.
pub const BLOCK: (u32, u32) = (5, 3);

const MOST_STOREYS: u8 = 24;

/// What is known of a district while it is not loaded. It is on the section's entity.
#[derive(Component, Clone, Copy)]
pub struct District {
    /// How many buildings it has.
    pub buildings: u32,
}

/// The content of a section.
#[derive(Component, Clone)]
pub struct Plan {
    /// The centre of its first tile.
    pub corner: Vec3,
    /// One for each of the [`tiles`] that is no road.
    pub lots: Vec<Lot>,
}

#[derive(Describe, Clone, Copy)]
pub struct Lot {
    pub style: u8,
    /// A park has none.
    pub storeys: u8,
}

impl Lot {
    pub fn is_building(self) -> bool {
        self.storeys > 0
    }
}

/// A district's tiles, as X and Z.
pub fn tiles() -> impl Iterator<Item = (u32, u32)> {
    (0..DISTRICT_SIDE).flat_map(|z| (0..DISTRICT_SIDE).map(move |x| (x, z)))
}

/// A scene with a section for each district.
pub fn bake(city: &City) -> Result<BakedScene> {
    let (mut world, side) = (World::new(), DISTRICT_SIDE as f32);
    let lot_count = tiles().filter(|(x, z)| x % BLOCK.0 != 0 && z % BLOCK.1 != 0).count();
    for index in 0..city.districts.pow(2) {
        let cell = vec3((index % city.districts) as f32, 0.0, (index / city.districts) as f32);
        let corner = (cell - vec3(0.5, 0.0, 0.5) * city.districts as f32) * side;
        let mut random = Random::new(city.seed, u64::from(index), 0);
        // Most districts are low, and a few are full of towers.
        let tallest = 4.0 + f32::from(MOST_STOREYS - 6) * random.f32() * random.f32();
        let lot = |_| {
            let (style, share) = (random.range(0..256_u32) as u8, random.f32());
            let storeys = 2.0 + tallest * share * share * share * share;
            Lot { style, storeys: if share < 0.1 { 0 } else { storeys as u8 } }
        };
        let lots: Vec<_> = (0..lot_count).map(lot).collect();
        let buildings = lots.iter().filter(|lot| lot.is_building()).count() as u32;

        let low = corner - vec3(0.5, 0.0, 0.5);
        let bounds = SectionBounds(Aabb::new(low, low + vec3(side, 8.0, side)));
        let section = Section(index + 1);
        world.spawn((section, SectionMetadata, bounds, District { buildings }));
        world.spawn((section, Plan { corner, lots }));
    }
    Ok(BakedScene::new(&world, 0)?)
}
