//! Reads the heights in a PNG image.

use std::io::Cursor;

use dotwork_math::{UVec2, Vec2};
use png::{BitDepth, Decoder, Transformations};

use crate::grid::check_dimensions;

/// The number of pixels along each side, and their heights from 0 for black to `height` for white.
/// A coloured image gives its red channel.
pub(crate) fn read(bytes: &[u8], size: Vec2, height: f32) -> Result<(UVec2, Vec<f32>), String> {
    let unreadable = |why| format!("it is not a readable PNG image: {why}");
    let mut decoder = Decoder::new(Cursor::new(bytes));
    // This replaces a palette by its colours, and widens samples of fewer than 8 bits.
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let points = UVec2::from(reader.info().size());
    check_dimensions(points, size)?;

    let mut pixels = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut pixels).map_err(unreadable)?;
    let (pixels, samples) = (&pixels[..frame.buffer_size()], frame.color_type.samples());
    let heights = match frame.bit_depth {
        BitDepth::Sixteen => (pixels.chunks_exact(2 * samples))
            .map(|pixel| f32::from(u16::from_be_bytes([pixel[0], pixel[1]])) / 65_535.0 * height)
            .collect(),
        _ => {
            pixels.chunks_exact(samples).map(|pixel| f32::from(pixel[0]) / 255.0 * height).collect()
        }
    };
    Ok((points, heights))
}
