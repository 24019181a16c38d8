//! Colours.

use dotwork_describe::Describe;
use dotwork_math::pow;

/// A colour in linear light, with straight alpha.
///
/// A scene file holds it as sRGB text (`"#d04030"`) or as 3 or 4 linear numbers.
///
/// ```
/// # use dotwork_graphics::Color;
/// assert_eq!(Color::hex(0xff0000), Color::RED);
/// assert!((Color::hex(0x808080).g - 0.216).abs() < 0.001);
/// ```
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
#[describe(hint = Color)]
#[repr(C)]
pub struct Color {
    /// Red. 1 is full; more is allowed.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity, from 0 to 1.
    pub a: f32,
}

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Pure red.
    pub const RED: Self = Self::rgb(1.0, 0.0, 0.0);
    /// Pure green.
    pub const GREEN: Self = Self::rgb(0.0, 1.0, 0.0);
    /// Pure blue.
    pub const BLUE: Self = Self::rgb(0.0, 0.0, 1.0);
    /// Pure yellow.
    pub const YELLOW: Self = Self::rgb(1.0, 1.0, 0.0);

    /// An opaque colour from linear channels.
    #[inline(always)]
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// An opaque colour from sRGB bytes, `0xRRGGBB`, as a paint program shows them.
    pub fn hex(rgb: u32) -> Self {
        let linear = |shift: u32| match f32::from((rgb >> shift) as u8) / 255.0 {
            value if value <= 0.04045 => value / 12.92,
            value if value < 1.0 => pow((value + 0.055) / 1.055, 2.4),
            _ => 1.0,
        };
        Self::rgb(linear(16), linear(8), linear(0))
    }

    /// The same colour with another opacity.
    #[inline(always)]
    #[must_use]
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// The colour that lies a share `t` of the way to `other`.
    #[inline(always)]
    #[must_use]
    pub fn lerp(self, other: Self, t: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * t;
        let (r, g, b) = (mix(self.r, other.r), mix(self.g, other.g), mix(self.b, other.b));
        Self { r, g, b, a: mix(self.a, other.a) }
    }

    /// Red, green, blue and alpha.
    #[inline(always)]
    pub const fn to_array(self) -> [f32; 4] {
        [self.r, self.g, self.b, self.a]
    }
}

/// Makes it brighter or darker, and keeps its opacity.
///
/// ```
/// # use dotwork_graphics::Color;
/// assert_eq!(Color::RED * 0.5, Color::rgb(0.5, 0.0, 0.0));
/// ```
impl std::ops::Mul<f32> for Color {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self { r: self.r * factor, g: self.g * factor, b: self.b * factor, a: self.a }
    }
}
