//! Tiled light culling: lists the lights that reach each tile of the screen, so that a pixel
//! evaluates few of them.

use dotwork_graphics::View;
use dotwork_math::{UVec2, Vec2, Vec3};

/// The number of tiles along each side of the screen. See `DW_TILES` in `shaders/lighting.wgsl`.
const SIDE: u32 = 32;
/// The index of the extra list, after those of the tiles, whose lights every pixel evaluates.
const EVERYWHERE: usize = (SIDE * SIDE) as usize;
/// Once the tiles have this many entries, further lights go in the list [`EVERYWHERE`].
const MAX_ENTRIES: usize = 1 << 22;

/// The sphere that a light reaches: its centre relative to the eye, and its radius.
pub type LightSphere = (Vec3, f32);

/// Builds one array. It begins with the offset of each list and of the end of the last one. Then
/// come the lists, which hold indices of lights. A light with no sphere reaches every pixel.
pub fn light_lists(lights: impl Iterator<Item = Option<LightSphere>>, view: &View) -> Vec<u32> {
    let mut entries = Vec::new();
    for (light, sphere) in (0..).zip(lights) {
        let area = sphere.filter(|_| entries.len() < MAX_ENTRIES).and_then(|it| tiles(it, view));
        let Some((low, high)) = area else {
            entries.push((EVERYWHERE, light));
            continue;
        };
        for row in low.y..=high.y {
            entries.extend((low.x..=high.x).map(|column| ((row * SIDE + column) as usize, light)));
        }
    }

    // A counting sort. Each list's bound starts at its end, and falls as the list is filled.
    let bounds = EVERYWHERE + 2;
    let mut lists = vec![0; bounds + entries.len()];
    entries.iter().for_each(|&(list, _)| lists[list] += 1);
    let mut end = bounds as u32;
    for bound in &mut lists[..bounds] {
        end += *bound;
        *bound = end;
    }
    for &(list, light) in entries.iter().rev() {
        lists[list] -= 1;
        let at = lists[list] as usize;
        lists[at] = light;
    }
    lists
}

/// The first and last tile of a rectangle that covers a sphere, or `None` if that is most of the
/// screen.
fn tiles((offset, radius): LightSphere, view: &View) -> Option<(UVec2, UVec2)> {
    let (across, depth) =
        ((view.axes().transpose() * offset).truncate(), offset.dot(view.forward()));
    // The margin covers rounding, here and in the shader.
    let radius = radius.abs() + offset.length() * 1e-5;
    let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    for depth in [depth - radius, depth + radius] {
        let half = view.half_size_at(depth.max(view.camera.near));
        (low, high) = (low.min((across - radius) / half), high.max((across + radius) / half));
    }
    let tile = |at: Vec2| ((at + 1.0) * (SIDE / 2) as f32).as_uvec2().min(UVec2::splat(SIDE - 1));
    let (first, last) = (tile(low), tile(high));
    let is_small = || (last - first + 1).element_product() <= SIDE * SIDE / 2;
    (low.is_finite() && high.is_finite() && is_small()).then_some((first, last))
}
