//! Drawing egui's triangles over a finished picture.

use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};

use dotwork_math::UVec2;
use dotwork_render::{Gpu, wgpu};
use egui::{ClippedPrimitive, TexturesDelta};

#[derive(Default)]
pub(super) struct Painter {
    /// It is tied to one device and format, and a screenshot's may differ from the window's.
    renderer: Option<(wgpu::TextureFormat, Renderer)>,
    /// What the renderer has yet to be given.
    pending: TexturesDelta,
    /// What a new renderer would have to be given.
    all: TexturesDelta,
}

impl Painter {
    pub fn update_textures(&mut self, delta: TexturesDelta) {
        self.all.append(delta.clone());
        self.all.set.retain(|id, _| !self.all.free.contains(id));
        self.all.free.clear();
        self.pending.append(delta);
    }

    pub fn close_device(&mut self) {
        self.renderer = None;
    }

    pub fn paint(
        &mut self,
        Gpu { device, queue, .. }: &Gpu,
        target: &wgpu::TextureView,
        size: UVec2,
        pixels_per_point: f32,
        meshes: &[ClippedPrimitive],
    ) {
        let format = target.texture().format();
        self.renderer.take_if(|(old_format, _)| *old_format != format);
        let (_, renderer) = self.renderer.get_or_insert_with(|| {
            self.pending.clear();
            self.pending = self.all.clone();
            let options = RendererOptions { dithering: false, ..Default::default() };
            (format, Renderer::new(device, format, options))
        });
        for (id, deltas) in self.pending.set.drain() {
            deltas.iter().for_each(|delta| renderer.update_texture(device, queue, id, delta));
        }

        let screen = ScreenDescriptor { size_in_pixels: size.to_array(), pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = renderer.update_buffers(device, queue, &mut encoder, meshes, &screen);
        let attachment = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("inspector"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        renderer.render(&mut pass.forget_lifetime(), meshes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.pending.free.drain().for_each(|id| renderer.free_texture(&id));
    }
}

impl Drop for Painter {
    fn drop(&mut self) {
        // egui panics in a debug build if changes to textures are dropped without being applied.
        self.pending.clear();
        self.all.clear();
    }
}
