//! Pixels that were read back from the device.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;

use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use wgpu::{BufferUsages, TextureFormat};

use crate::error::Error;
use crate::gpu::Gpu;

/// The size of the strips in which a picture is read, since a device may allow larger textures than
/// buffers.
const STRIP_BYTES: u32 = 4 << 20;

/// A picture in sRGB, as rows of red, green, blue and alpha bytes from the top left.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    rgba: Vec<u8>,
}

impl Picture {
    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// All the bytes.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// The pixel in column `x` and row `y`.
    ///
    /// # Panics
    /// If that is outside the picture.
    #[track_caller]
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        assert!(x < self.width && y < self.height, "pixel ({x}, {y}) is outside {self:?}");
        self.rgba.as_chunks().0[y as usize * self.width as usize + x as usize]
    }

    /// The contents of a PNG file.
    ///
    /// # Errors
    /// If the encoder fails.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        let mut png = Vec::new();
        PngEncoder::new(&mut png)
            .write_image(&self.rgba, self.width, self.height, image::ExtendedColorType::Rgba8)
            .map_err(|error| Error::Png { reason: error.to_string() })?;
        Ok(png)
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Picture({}x{})", self.width, self.height)
    }
}

impl Gpu {
    /// Waits for all drawing, and copies out an 8-bit RGBA or BGRA texture that has `COPY_SRC`.
    ///
    /// # Errors
    /// If the texture is of another kind, or the device fails.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Picture, Error> {
        let is_bgra = match texture.format().remove_srgb_suffix() {
            TextureFormat::Rgba8Unorm => false,
            TextureFormat::Bgra8Unorm => true,
            _ => return Err(Error::Format(texture.format())),
        };
        let (width, height) = (texture.width(), texture.height());
        let rows_at_once = STRIP_BYTES / pitch(width);
        let mut rgba = Vec::with_capacity(width as usize * height as usize * 4);
        for top in (0..height).step_by(rows_at_once as usize) {
            self.read_rows(texture, top, rows_at_once.min(height - top), &mut rgba)?;
        }
        if is_bgra {
            rgba.chunks_exact_mut(4).for_each(|pixel| pixel.swap(0, 2));
        }
        Ok(Picture { width, height, rgba })
    }

    fn read_rows(
        &self,
        texture: &wgpu::Texture,
        top: u32,
        height: u32,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let (width, pitch) = (texture.width(), pitch(texture.width()));
        let buffer = self.with_error_scopes(|| {
            let buffer = self.buffer("picture", (pitch * height).into(), BufferUsages::MAP_READ);
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let origin = wgpu::Origin3d { x: 0, y: top, z: 0 };
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
            self.queue.submit([encoder.finish()]);
            buffer
        })?;
        let (sender, receiver) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        // wgpu panics if the device is lost during the wait.
        let wait = AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely()));
        let waited = panic::catch_unwind(wait);
        self.check_not_lost()?;
        waited.map_err(|_| Error::device("it cannot be waited for"))?.map_err(Error::device)?;
        receiver.recv().map_err(Error::device)?.map_err(Error::device)?;

        for row in buffer.get_mapped_range(..).map_err(Error::device)?.chunks(pitch as usize) {
            out.extend_from_slice(&row[..width as usize * 4]);
        }
        Ok(())
    }
}

/// The bytes from one row to the next in a buffer.
fn pitch(width: u32) -> u32 {
    (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
