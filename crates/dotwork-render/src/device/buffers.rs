//! The GPU buffers that hold the instance data and the lists of instance ids.

use wgpu::BufferUsages as Usage;

use super::layouts::Layouts;
use crate::frame::InstanceList;
use crate::gpu::Gpu;
use crate::scene::{Allocation, CELL_BYTES, RenderChunk, Scene};
use crate::settings::Counters;

/// Adjacent blocks are uploaded in one write, of at most this many bytes.
const MAX_WRITE_BYTES: u64 = 16 << 20;

pub struct Page {
    buffer: wgpu::Buffer,
    pub binding: wgpu::BindGroup,
}

/// A buffer that is replaced when it is too small, or far too large.
#[derive(Default)]
pub struct ResizableBuffer(Option<wgpu::Buffer>);

impl ResizableBuffer {
    pub fn fit(&mut self, gpu: &Gpu, bytes: u64, limit: u64, usage: Usage) -> &wgpu::Buffer {
        self.0.take_if(|buffer| !is_suitable(buffer, bytes));
        self.0.get_or_insert_with(|| gpu.buffer("list", capacity(bytes, limit), usage))
    }

    pub fn fill(&mut self, gpu: &Gpu, bytes: &[u8], limit: u64, usage: Usage) -> &wgpu::Buffer {
        let buffer = self.fit(gpu, bytes.len() as u64, limit, usage);
        gpu.queue.write_buffer(buffer, 0, bytes);
        buffer
    }
}

fn is_suitable(buffer: &wgpu::Buffer, bytes: u64) -> bool {
    (bytes..=bytes.max(1 << 16) * 4).contains(&buffer.size())
}

fn capacity(bytes: u64, limit: u64) -> u64 {
    bytes.max(4096).next_power_of_two().min(limit / CELL_BYTES * CELL_BYTES).max(bytes)
}

pub struct Buffers {
    pub pages: Vec<Page>,
    /// The buffer of instance ids for each of the frame plan's lists.
    pub lists: Vec<wgpu::Buffer>,
    /// For each list, the buffers for its segments and for its ids. They are reused between frames.
    list_storage: Vec<(ResizableBuffer, ResizableBuffer)>,
    expand: wgpu::ComputePipeline,
    limit: u64,
}

impl Buffers {
    pub fn new(gpu: &Gpu, limit: u64) -> Self {
        let expand = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("expand"),
            layout: None,
            module: &gpu.shader("expand", include_str!("../shaders/expand.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { pages: Vec::new(), lists: Vec::new(), list_storage: Vec::new(), expand, limit }
    }

    pub fn upload_blocks(
        &mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        scene: &mut Scene,
        counters: &mut Counters,
    ) {
        for (index, bytes) in scene.allocator.page_bytes().enumerate() {
            self.fit_page(gpu, layouts, index, bytes);
        }
        counters.instance_bytes = self.pages.iter().map(|page| page.buffer.size()).sum();

        let mut to_upload: Vec<(Allocation, &RenderChunk)> = Vec::new();
        for chunk in scene.chunks_mut() {
            if std::mem::take(&mut chunk.needs_upload) {
                counters.uploaded_chunks += 1;
                counters.uploaded_bytes += chunk.block.len() as u64 * CELL_BYTES;
                to_upload.extend(chunk.allocation.zip(Some(&*chunk)));
            }
        }
        to_upload.sort_unstable_by_key(|(allocation, _)| (allocation.page, allocation.start));
        let write_window = |allocation: &Allocation| {
            (allocation.page, u64::from(allocation.start) * CELL_BYTES / MAX_WRITE_BYTES)
        };
        for run in to_upload.chunk_by(|(a, _), (b, _)| {
            write_window(a) == write_window(b) && a.start + a.len == b.start
        }) {
            self.upload_run(gpu, run);
        }
    }

    fn upload_run(&self, gpu: &Gpu, run: &[(Allocation, &RenderChunk)]) {
        let ((first, _), (last, last_chunk)) = (run[0], run[run.len() - 1]);
        let offset =
            |allocation: Allocation| u64::from(allocation.start - first.start) * CELL_BYTES;
        let size = wgpu::BufferSize::new(offset(last) + last_chunk.block.len() as u64 * CELL_BYTES);
        let (buffer, start) = (&self.pages[first.page].buffer, u64::from(first.start) * CELL_BYTES);
        // If wgpu refuses the write, it has reported that to the frame's error scope.
        let Some(mut staging) =
            size.and_then(|size| gpu.queue.write_buffer_with(buffer, start, size))
        else {
            return;
        };
        for &(allocation, chunk) in run {
            let (bytes, at) = (bytemuck::cast_slice(&chunk.block), offset(allocation) as usize);
            staging.slice(at..at + bytes.len()).copy_from_slice(bytes);
        }
    }

    /// Gives a page a buffer of a suitable size, and copies its old contents over on the GPU.
    fn fit_page(&mut self, gpu: &Gpu, layouts: &Layouts, index: usize, bytes: u64) {
        if self.pages.get(index).is_some_and(|page| is_suitable(&page.buffer, bytes)) {
            return;
        }
        let size = capacity(bytes, self.limit);
        let buffer = gpu.buffer("instances", size, Usage::STORAGE | Usage::COPY_SRC);
        let page = Page { binding: gpu.bind(&layouts.page, [buffer.as_entire_binding()]), buffer };
        let Some(old) = self.pages.get_mut(index) else { return self.pages.push(page) };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&old.buffer, 0, &page.buffer, 0, old.buffer.size().min(size));
        // Queued writes run before the commands of the next submission. The copy would overwrite
        // them, so it is submitted now.
        gpu.queue.submit([encoder.finish()]);
        *old = page;
    }

    pub fn upload_lists(&mut self, gpu: &Gpu, lists: &[InstanceList]) {
        self.lists.clear();
        self.list_storage.resize_with(lists.len(), Default::default);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.expand);
        for (list, (segments, ids)) in lists.iter().zip(&mut self.list_storage) {
            let usage = Usage::STORAGE | Usage::VERTEX;
            let ids = ids.fit(gpu, u64::from(list.len) * 4, self.limit, usage);
            self.lists.push(ids.clone());
            if list.segments.is_empty() {
                gpu.queue.write_buffer(ids, 0, bytemuck::cast_slice(&list.ids));
                continue;
            }
            let bytes = bytemuck::cast_slice(&list.segments);
            let segments = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: segments.fill(gpu, bytes, self.limit, Usage::STORAGE),
                offset: 0,
                size: wgpu::BufferSize::new(bytes.len() as u64),
            });
            let layout = self.expand.get_bind_group_layout(0);
            pass.set_bind_group(0, &gpu.bind(&layout, [segments, ids.as_entire_binding()]), &[]);
            // A workgroup handles four segments. A long list needs more workgroups than one
            // dimension of a dispatch allows.
            let groups = list.segments.len().div_ceil(4) as u32;
            pass.dispatch_workgroups(groups.min(256), groups.div_ceil(256), 1);
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
