//! Submeshes on the device.

use bytemuck::{Pod, Zeroable};
use dotwork_graphics::ArchivedSubmesh;
use dotwork_math::{Vec2, Vec3};
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use crate::gpu::Gpu;

/// The vertex attributes that are read only for textures, vertex colours and custom shaders.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct VertexExtras {
    uvs: [[f32; 2]; 2],
    color: [f32; 4],
    tangent: [f32; 4],
}

/// The three vertex buffers: instance ids, positions with normals, and [`VertexExtras`].
pub const VERTEX_LAYOUTS: [Option<VertexBufferLayout>; 3] = [
    Some(VertexBufferLayout {
        array_stride: 4,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![0 => Uint32],
    }),
    Some(VertexBufferLayout {
        array_stride: 24,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![1 => Float32x3, 2 => Float32x3],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<VertexExtras>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![3 => Float32x4, 4 => Float32x4, 5 => Float32x4],
    }),
];

pub struct LoadedMesh {
    pub vertices: wgpu::Buffer,
    pub extras: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
    pub has_colors: bool,
}

impl LoadedMesh {
    pub fn new(gpu: &Gpu, mesh: &ArchivedSubmesh) -> Result<Self, String> {
        let count = mesh.positions.len();
        let bytes = (count * size_of::<VertexExtras>()).max(size_of_val(&*mesh.triangles)) as u64;
        let limit = gpu.device.limits().max_buffer_size;
        if bytes > limit {
            return Err(format!("a submesh needs {bytes} bytes, and the device allows {limit}"));
        }
        // The shaders treat a zero normal or tangent as missing.
        let vertex = |at: usize| {
            [mesh.positions[at], mesh.normals.get(at).copied().unwrap_or(Vec3::ZERO)]
                .map(Vec3::into)
        };
        let extra = |at: usize| VertexExtras {
            uvs: [&mesh.uvs, &mesh.second_uvs]
                .map(|set| set.get(at).copied().unwrap_or(Vec2::ZERO).into()),
            color: mesh.colors.get(at).copied().unwrap_or([1.0; 4]),
            tangent: mesh.tangents.get(at).copied().unwrap_or([0.0; 4]),
        };
        let vertices: Vec<[[f32; 3]; 2]> = (0..count).map(vertex).collect();
        let extras: Vec<_> = (0..count).map(extra).collect();
        Ok(Self {
            vertices: gpu.buffer_of("vertices", &vertices, BufferUsages::VERTEX),
            extras: gpu.buffer_of("vertex details", &extras, BufferUsages::VERTEX),
            indices: gpu.buffer_of("indices", &mesh.triangles, BufferUsages::INDEX),
            index_count: mesh.triangles.len() as u32 * 3,
            has_colors: !mesh.colors.is_empty(),
        })
    }
}
