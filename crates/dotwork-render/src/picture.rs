//! Pixels that were read back from the device.

use std::fmt;
use std::sync::mpsc;

use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use wgpu::TextureFormat;

use crate::{Error, Gpu};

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
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Picture, Error> {
        let is_swapped = match texture.format().remove_srgb_suffix() {
            TextureFormat::Rgba8Unorm => false,
            TextureFormat::Bgra8Unorm => true,
            _ => return Err(Error::Format(texture.format())),
        };
        let (width, height) = (texture.width(), texture.height());
        let pitch = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let (sender, receiver) = mpsc::channel();
        let buffer = self.guarded(|| {
            let size = u64::from(pitch) * u64::from(height);
            let buffer = self.buffer("picture", size, wgpu::BufferUsages::MAP_READ);
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
            self.queue.submit([encoder.finish()]);
            buffer
        })?;
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(Error::device)?;
        receiver.recv().map_err(Error::device)?.map_err(Error::device)?;

        let mut rgba = Vec::with_capacity(width as usize * height as usize * 4);
        for row in buffer.get_mapped_range(..).map_err(Error::device)?.chunks(pitch as usize) {
            rgba.extend_from_slice(&row[..width as usize * 4]);
        }
        if is_swapped {
            rgba.chunks_exact_mut(4).for_each(|pixel| pixel.swap(0, 2));
        }
        Ok(Picture { width, height, rgba })
    }
}
