//! Errors, which stop a frame, and warnings, which affect only a part of it.

use std::collections::HashSet;
use std::fmt;

use dotwork_math::UVec2;

/// Why drawing or reading a picture failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// No graphics adapter could be used.
    #[non_exhaustive]
    NoAdapter {
        /// What wgpu said.
        reason: String,
    },
    /// A picture is empty, or larger than the device allows.
    #[non_exhaustive]
    Size {
        /// The size that was asked for, in pixels.
        size: UVec2,
        /// The longest side that the device allows.
        limit: u32,
    },
    /// A view extends beyond the texture that it is drawn to.
    #[non_exhaustive]
    Outside {
        /// The view's bottom right corner, in pixels.
        corner: UVec2,
        /// The texture's size.
        target: UVec2,
    },
    /// A view has no valid projection.
    #[non_exhaustive]
    View {
        /// What is wrong with it.
        reason: &'static str,
    },
    /// A texture cannot be read back, because its format is not 8-bit RGBA or BGRA.
    Format(wgpu::TextureFormat),
    /// The device refused the work, or ran out of memory. The next frame starts afresh.
    #[non_exhaustive]
    Device {
        /// What wgpu said.
        reason: String,
    },
    /// The device is gone for good. See [`Gpu::is_lost`](crate::Gpu::is_lost).
    #[non_exhaustive]
    DeviceLost {
        /// What wgpu said.
        reason: String,
    },
    /// A picture could not be encoded.
    #[non_exhaustive]
    Png {
        /// What the encoder said.
        reason: String,
    },
}

impl Error {
    pub(crate) fn device(reason: impl fmt::Display) -> Self {
        Self::Device { reason: reason.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoAdapter { reason } => write!(
                f,
                "no graphics adapter can be used: {reason}\n\
                 help: install a Vulkan, Metal or DirectX 12 driver. On Debian or Ubuntu, \
                 mesa-vulkan-drivers and libvulkan1 give one that needs no GPU"
            ),
            Self::Size { size, limit } => write!(
                f,
                "cannot draw a picture of {}x{} pixels\nhelp: give each side 1 to {limit}",
                size.x, size.y
            ),
            Self::Outside { corner, target } => write!(
                f,
                "the view reaches to pixel ({}, {}), but its target is only {}x{}",
                corner.x, corner.y, target.x, target.y
            ),
            Self::View { reason } => write!(f, "cannot draw this view: {reason}"),
            Self::Format(format) => write!(
                f,
                "cannot read a picture from a texture of {format:?}\n\
                 help: use an 8-bit RGBA or BGRA format"
            ),
            Self::Device { reason } => write!(f, "the graphics device failed: {reason}"),
            Self::DeviceLost { reason } => write!(f, "the graphics device is lost: {reason}"),
            Self::Png { reason } => write!(f, "cannot encode the picture as PNG: {reason}"),
        }
    }
}

impl std::error::Error for Error {}

/// Something that could not be drawn as asked. The rest of the frame is drawn normally.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Warning {
    /// A user's shader does not compile. Its materials are drawn in magenta.
    #[non_exhaustive]
    Shader {
        /// The shader's name.
        name: String,
        /// The line in the user's text, from 1, if the fault is on one.
        line: Option<u32>,
        /// What is wrong.
        reason: String,
    },
    /// A mesh is corrupt or too large, and is not drawn.
    #[non_exhaustive]
    Mesh {
        /// The mesh's name.
        name: String,
        /// What is wrong.
        reason: String,
    },
    /// A texture cannot be shown. Its material is drawn without it.
    #[non_exhaustive]
    Texture {
        /// The material's name.
        material: String,
        /// What is wrong.
        reason: String,
    },
    /// Entities refer to a mesh or material that does not exist, and are not drawn.
    #[non_exhaustive]
    Unknown {
        /// The unknown id.
        id: String,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shader { name, line, reason } => {
                write!(f, "the shader {name:?} does not compile")?;
                line.map_or(Ok(()), |line| write!(f, " at line {line}"))?;
                write!(f, ": {reason}")
            }
            Self::Mesh { name, reason } => write!(f, "the mesh {name:?} is not drawn: {reason}"),
            Self::Texture { material, reason } => {
                write!(f, "the material {material:?} is drawn without a texture: {reason}")
            }
            Self::Unknown { id } => write!(
                f,
                "entities that chose {id} are not drawn, since there is no such thing\n\
                 help: use an id that was added to `Graphics`, or one from the entity's own table"
            ),
        }
    }
}

/// Collects each warning once.
#[derive(Default)]
pub(crate) struct Warnings {
    given: HashSet<Warning>,
    waiting: Vec<Warning>,
}

impl Warnings {
    /// The limit on warnings about unknown ids, of which a job can produce any number.
    const MAX_WARNINGS: usize = 1000;

    pub fn add(&mut self, warning: Warning) {
        let is_flood =
            matches!(warning, Warning::Unknown { .. }) && self.given.len() >= Self::MAX_WARNINGS;
        if !is_flood && self.given.insert(warning.clone()) {
            self.waiting.push(warning);
        }
    }

    pub fn take(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.waiting)
    }
}
