//! Submeshes on the device.

use bytemuck::{Pod, Zeroable};
use dotwork_graphics::ArchivedSubmesh;
use dotwork_math::{Vec2, Vec3};
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use crate::gpu::Gpu;

/// What only textured or painted surfaces read.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct VertexDetail {
    uvs: [[f32; 2]; 2],
    color: [f32; 4],
    tangent: [f32; 4],
}

/// Instance ids, positions with normals, and details.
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
        array_stride: size_of::<VertexDetail>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![3 => Float32x4, 4 => Float32x4, 5 => Float32x4],
    }),
];

pub struct LoadedMesh {
    pub vertices: wgpu::Buffer,
    pub details: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
    pub has_colors: bool,
}

impl LoadedMesh {
    pub fn new(gpu: &Gpu, mesh: &ArchivedSubmesh) -> Result<Self, String> {
        let count = mesh.positions.len();
        let bytes = (count * size_of::<VertexDetail>()).max(size_of_val(&*mesh.triangles)) as u64;
        let limit = gpu.device.limits().max_buffer_size;
        if bytes > limit {
            return Err(format!("a submesh needs {bytes} bytes, and the device allows {limit}"));
        }
        // The shaders take a zero normal or tangent for a missing one.
        let vertex = |at: usize| {
            [mesh.positions[at], mesh.normals.get(at).copied().unwrap_or(Vec3::ZERO)]
                .map(Vec3::into)
        };
        let detail = |at: usize| VertexDetail {
            uvs: [&mesh.uvs, &mesh.second_uvs]
                .map(|set| set.get(at).copied().unwrap_or(Vec2::ZERO).into()),
            color: mesh.colors.get(at).copied().unwrap_or([1.0; 4]),
            tangent: mesh.tangents.get(at).copied().unwrap_or([0.0; 4]),
        };
        let vertices: Vec<[[f32; 3]; 2]> = (0..count).map(vertex).collect();
        let details: Vec<_> = (0..count).map(detail).collect();
        Ok(Self {
            vertices: gpu.buffer_of("vertices", &vertices, BufferUsages::VERTEX),
            details: gpu.buffer_of("vertex details", &details, BufferUsages::VERTEX),
            indices: gpu.buffer_of("indices", &mesh.triangles, BufferUsages::INDEX),
            index_count: mesh.triangles.len() as u32 * 3,
            has_colors: !mesh.colors.is_empty(),
        })
    }
}
