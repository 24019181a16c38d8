//! Hills from a seed.

use dotwork_math::{Vec2, floor, floor_to_i32, vec2};

/// Rolling hills: several octaves of gradient noise, each of half the wavelength of the one before.
/// Its heights have the same bits on every CPU.
///
/// ```
/// # use dotwork_math::*;
/// # use dotwork_terrain::*;
/// let hills = TerrainNoise { seed: 3, height: 5.0, wavelength: 40.0, ..TerrainNoise::default() };
/// let terrain = Terrain::from_fn(UVec2::splat(65), vec2(64.0, 64.0), |at| hills.height_at(at))?;
/// assert_eq!(terrain.height_at(vec2(8.0, 9.0)), Some(hills.height_at(vec2(8.0, 9.0))));
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bake", derive(dotwork_bake::Authoring), authoring(default))]
pub struct TerrainNoise {
    /// Each seed gives other hills.
    pub seed: u32,
    /// No point is further above or below zero than this many metres. Most are within half of it.
    #[cfg_attr(feature = "bake", authoring(range = 0.0..))]
    pub height: f32,
    /// About how many metres lie between the largest hills.
    #[cfg_attr(feature = "bake", authoring(range = 0.001..))]
    pub wavelength: f32,
    /// How many sizes of hill there are.
    #[cfg_attr(feature = "bake", authoring(range = 1..=16))]
    pub octaves: u8,
    /// How high each octave is beside the one before, from 0 for smooth hills to 1 for jagged ones.
    #[cfg_attr(feature = "bake", authoring(range = 0.0..=1.0))]
    pub roughness: f32,
    /// It is added to each place. Terrains whose offsets are their positions meet at their edges.
    pub offset: Vec2,
}

/// Hills of at most 10 metres, 100 metres apart, in 4 octaves.
impl Default for TerrainNoise {
    fn default() -> Self {
        Self {
            seed: 0,
            height: 10.0,
            wavelength: 100.0,
            octaves: 4,
            roughness: 0.45,
            offset: Vec2::ZERO,
        }
    }
}

impl TerrainNoise {
    /// The height at this X and Z.
    pub fn height_at(&self, place: Vec2) -> f32 {
        // A hill and the hollow beside it take about two cells of the lattice.
        let mut at = (place + self.offset) * (2.0 / self.wavelength);
        let (mut sum, mut weight, mut all_weights) = (0.0, 1.0, 0.0);
        for octave in 0..u32::from(self.octaves.max(1)) {
            // Gradient noise is zero at the points of its lattice. The turn and the shift keep those
            // of different octaves apart.
            at = vec2(0.8 * at.x - 0.6 * at.y + 0.37, 0.6 * at.x + 0.8 * at.y + 0.71);
            sum += weight * gradient_noise(at, mix(mix(self.seed) ^ octave));
            all_weights += weight;
            (at, weight) = (2.0 * at, weight * self.roughness);
        }
        self.height * sum / all_weights
    }
}

/// Perlin's noise, from -1 to 1.
#[inline]
fn gradient_noise(at: Vec2, seed: u32) -> f32 {
    let within = at - vec2(floor(at.x), floor(at.y));
    let (column, row) = (floor_to_i32(at.x) as u32, floor_to_i32(at.y) as u32);
    let slope_from = |right: u32, down: u32| {
        let across = column.wrapping_add(right).wrapping_mul(0x9e37_79b1);
        let bits = mix(seed ^ across ^ row.wrapping_add(down).wrapping_mul(0x85eb_ca77));
        let gradient = vec2(f32::from(bits as i16), f32::from((bits >> 16) as i16)) / 32_768.0;
        gradient.dot(within - vec2(right as f32, down as f32))
    };
    let fade = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    let blend = |from: f32, to: f32, part: f32| from + (to - from) * part;
    let near = blend(slope_from(0, 0), slope_from(1, 0), fade.x);
    let far = blend(slope_from(0, 1), slope_from(1, 1), fade.x);
    blend(near, far, fade.y)
}

/// Spreads each bit of a number over all bits of the result.
#[inline]
fn mix(bits: u32) -> u32 {
    let bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    bits ^ bits >> 16
}
