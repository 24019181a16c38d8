//! Sorting lamps by the tiles of the picture that they can reach, so that a pixel visits few of them.

use dotwork_graphics::View;
use dotwork_math::{UVec2, Vec2, Vec3};

/// The tiles across and down the picture. See `DW_TILES` in `shaders/lighting.wgsl`.
const SIDE: u32 = 32;
/// The list after those of the tiles has the lamps that every pixel visits.
const EVERYWHERE: usize = (SIDE * SIDE) as usize;
/// Once the tiles have this many entries, further lamps are listed as reaching everywhere.
const MOST_ENTRIES: usize = 1 << 22;

/// The ball that a lamp lights: its centre from the eye, and its radius.
pub type Reach = (Vec3, f32);

/// Where each list starts and the last one ends, and then the lists, which hold indices of lamps.
/// A lamp with no reach lights everything.
pub fn lamp_lists(lamps: impl Iterator<Item = Option<Reach>>, view: &View) -> Vec<u32> {
    let mut entries = Vec::new();
    for (lamp, reach) in (0..).zip(lamps) {
        let area = reach.filter(|_| entries.len() < MOST_ENTRIES).and_then(|it| tiles(it, view));
        let Some((low, high)) = area else {
            entries.push((EVERYWHERE, lamp));
            continue;
        };
        for row in low.y..=high.y {
            entries.extend((low.x..=high.x).map(|column| ((row * SIDE + column) as usize, lamp)));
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
    for &(list, lamp) in entries.iter().rev() {
        lists[list] -= 1;
        let at = lists[list] as usize;
        lists[at] = lamp;
    }
    lists
}

/// The first and last tile of a rectangle that covers a ball, unless that is most of the picture.
fn tiles((offset, radius): Reach, view: &View) -> Option<(UVec2, UVec2)> {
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
