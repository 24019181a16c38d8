//! The renderer's settings, and its statistics.

use wgpu::TextureFormat;

use crate::gpu::Gpu;

/// The quality settings of a [`Renderer`](crate::Renderer).
///
/// ```
/// let mut settings = dotwork_render::Settings::default();
/// settings.shadow_distance = 80.0;
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Whether to use 4× multisampling, if the device supports it. The default is on.
    pub anti_aliasing: bool,
    /// The side of each of the sun's shadow maps, in texels, or 0 for no shadows. The default is
    /// 2048.
    pub shadow_map_size: u32,
    /// How far from the camera shadows reach. They always reach six times as far as the nearest
    /// thing in view. The default is 300.
    pub shadow_distance: f32,
    /// The most bytes in one buffer of instances, unless the device allows fewer or a single chunk
    /// needs more. A larger scene takes more buffers and more draws, and so do debug lines, at 56
    /// bytes each. The default is 128 MiB.
    pub buffer_limit: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            anti_aliasing: true,
            shadow_map_size: 2048,
            shadow_distance: 300.0,
            buffer_limit: 128 << 20,
        }
    }
}

impl Settings {
    /// Clamps the settings to what the device and the instance ids allow.
    pub(crate) fn clamped(self, gpu: &Gpu) -> Self {
        let limits = gpu.device.limits();
        let has_samples = |format| {
            gpu.adapter.get_texture_format_features(format).flags.sample_count_supported(4)
        };
        let drawn_to = [
            TextureFormat::Rgba8UnormSrgb,
            TextureFormat::Bgra8UnormSrgb,
            TextureFormat::Depth32Float,
        ];
        let anti_aliasing = self.anti_aliasing && drawn_to.into_iter().all(has_samples);
        let binding = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let shadow_map_size = match self.shadow_map_size {
            0 => 0,
            size => size.clamp(64, limits.max_texture_dimension_2d),
        };
        let buffer_limit = self.buffer_limit.clamp(4096, binding.min(512 << 20));
        Self { anti_aliasing, shadow_map_size, buffer_limit, ..self }
    }
}

/// Statistics of the last frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// The entities that can be drawn.
    pub entities: usize,
    /// The chunks that they are in.
    pub chunks: usize,
    /// The entities that passed the camera's culling, layers and detail levels.
    pub visible: usize,
    /// The entities that were culled one by one because their chunk was only partly visible, summed
    /// over all passes.
    pub tested: usize,
    /// The camera's draw calls for meshes.
    pub draws: usize,
    /// The triangles in those draws.
    pub triangles: u64,
    /// The shadow maps that were drawn, from 0 to 4.
    pub shadow_passes: usize,
    /// The draw calls for all shadow maps.
    pub shadow_draws: usize,
    /// The chunks whose instance data went to the device.
    pub uploaded_chunks: usize,
    /// The size of that data.
    pub uploaded_bytes: u64,
    /// The size of all instance buffers on the device.
    pub instance_bytes: u64,
    /// The submeshes in the renderer's cache.
    pub submeshes: usize,
}
