//! The score and the player's health, shown as things in the scene.

use dotwork::prelude::*;

use super::{Health, Player, Round};

/// The middle of each of a digit's seven bars, from the top clockwise and then the centre.
const BARS: [(f32, f32); 7] =
    [(0.0, 1.0), (0.5, 0.5), (0.5, -0.5), (0.0, -1.0), (-0.5, -0.5), (-0.5, 0.5), (0.0, 0.0)];
/// For each digit, a bit for each bar that is lit.
const LIT: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];

/// A number in seven-bar digits, each 2 high, that runs leftwards from the object.
#[derive(Authoring)]
pub(super) struct Scoreboard {
    /// How many digits it has.
    #[authoring(range = 1..=9)]
    digits: u32,
    /// The colour of its bars.
    color: Color,
    /// Whether it shows the best score, and not this round's.
    #[authoring(default)]
    shows_best: bool,
}

#[derive(Component, Clone, Copy)]
pub(super) struct Bar {
    /// 1 in the last digit, 10 in the one before it, and so on.
    weight: u32,
    bit: u8,
    shows_best: bool,
}

impl Bake for Scoreboard {
    fn bake(&self, baker: &mut Baker) -> Result {
        let (board, Self { digits, color, shows_best }) =
            (baker.world_matrix(baker.object()), self);
        for digit in 0..*digits {
            for (index, (x, y)) in BARS.into_iter().enumerate() {
                let size = if x == 0.0 { vec3(0.8, 0.24, 0.1) } else { vec3(0.24, 0.8, 0.1) };
                let middle = vec3(x - 1.7 * digit as f32, y, 0.0);
                let matrix = board * math::compose_affine(middle, Quat::IDENTITY, size);
                let bar =
                    Bar { weight: 10_u32.pow(digit), bit: 1 << index, shows_best: *shows_best };
                let look = (
                    Drawable::CUBE.components(),
                    BaseColor(Color::BLACK),
                    Emission(*color),
                    Hidden,
                );
                let entity = baker.extra_entity(TransformUsage::Manual);
                baker.add(entity, (bar, look, LocalToWorld(matrix)))?;
            }
        }
        Ok(())
    }
}

pub(super) fn show_score(round: Single<&Round>, bars: Query<(&Bar, EnabledMut<Hidden>)>) {
    for (bar, mut is_hidden) in bars {
        let rest = if bar.shows_best { round.best } else { round.score } / bar.weight;
        let is_lit = LIT[rest as usize % 10] & bar.bit != 0 && (rest > 0 || bar.weight == 1);
        is_hidden.set(!is_lit);
    }
}

/// Grows along +X from the object with the player's health, and turns from red to green. The object
/// needs a scale that differs by axis, and an emission to override.
#[derive(Authoring, Component, Clone, Copy)]
pub(super) struct HealthBar {
    /// Its length at full health.
    #[authoring(range = 0.0..)]
    length: f32,
}

pub(super) fn show_health(
    player: Option<Single<&Health, With<Player>>>,
    bars: Query<(&HealthBar, &mut PostTransform, &mut Emission)>,
) {
    let share = player.map_or(0.0, |health| health.left as f32 / health.most as f32);
    for (bar, stretch, glow) in bars {
        let length = bar.length * share;
        stretch.0.matrix3.x_axis = length * Vec3::X;
        stretch.0.translation = 0.5 * length * Vec3::X;
        glow.0 = Color::rgb(1.0, 0.02, 0.02).lerp(Color::rgb(0.05, 0.9, 0.25), share);
    }
}
