// The vertex shaders, which read an entity's instance data from its chunk's block.
// `scene/instances.rs` describes the layout.

@group(2) @binding(0) var<storage, read> dw_page: array<vec4u>;

const DW_NO_OVERRIDE = 0xffffffffu;

fn dw_block(id: u32) -> u32 {
    return (id >> 9u) * 4u;
}

// The entity's value in the column at `offset`, or `fallback` if it has none.
fn dw_column(id: u32, offset: u32, fallback: vec4f) -> vec4f {
    if offset == 0u {
        return fallback;
    }
    let value = dw_page[dw_block(id) + offset + (id & 511u)];
    return select(bitcast<vec4f>(value), fallback, value.x == DW_NO_OVERRIDE);
}

// The entity's override of a custom shader's property, or `fallback` if it has none.
fn dw_property(id: u32, number: u32, fallback: vec4f) -> vec4f {
    let header = dw_page[dw_block(id) + 1u];
    for (var at = 0u; at < header.x; at++) {
        let entry = dw_page[dw_block(id) + header.y + at];
        if entry.x == number {
            return dw_column(id, entry.y, fallback);
        }
    }
    return fallback;
}

struct DwVarying {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
    @location(3) uvs: vec4f,
    @location(4) tangent: vec4f,
    @location(5) @interpolate(flat) emission: vec3f,
    // Metallic, roughness, and 1 if the entity receives shadows.
    @location(6) @interpolate(flat) pbr: vec3f,
    @location(7) @interpolate(flat) id: u32,
}

struct DwVertex {
    @location(0) id: u32,
    @location(1) position: vec3f,
    @location(2) normal: vec3f,
}

struct DwVertexExtras {
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) tangent: vec4f,
}

fn dw_eye_from_local(id: u32) -> mat4x3f {
    let at = dw_block(id) + 2u + (id & 511u) * 3u;
    let a = bitcast<vec4f>(dw_page[at]);
    let b = bitcast<vec4f>(dw_page[at + 1u]);
    let c = bitcast<vec4f>(dw_page[at + 2u]);
    return mat4x3f(a.xyz, vec3f(a.w, b.xy), vec3f(b.zw, c.x), c.yzw - dw_frame.eye.xyz);
}

fn dw_normalize(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-37));
}

fn dw_transform(vertex: DwVertex, extras: DwVertexExtras) -> DwVarying {
    let m = dw_eye_from_local(vertex.id);
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    let handedness = select(1.0, -1.0, dot(m[0], cofactors[0]) < 0.0);
    let columns = dw_page[dw_block(vertex.id)];
    let header = dw_page[dw_block(vertex.id) + 1u];

    var out: DwVarying;
    out.position = m * vec4f(vertex.position, 1.0);
    out.clip = dw_frame.clip_from_eye * vec4f(out.position, 1.0);
    out.normal = dw_normalize(cofactors * vertex.normal) * handedness;
    out.tangent = vec4f(dw_normalize(m * vec4f(extras.tangent.xyz, 0.0)), extras.tangent.w * handedness);
    out.uvs = extras.uvs;
    let tint = dw_column(vertex.id, header.w, vec4f(1.0));
    out.color = dw_column(vertex.id, columns.x, dw_material.color) * extras.color * tint;
    out.pbr = vec3f(
        dw_column(vertex.id, columns.y, dw_material.pbr.xxxx).x,
        dw_column(vertex.id, columns.z, dw_material.pbr.yyyy).x,
        f32(header.z),
    );
    out.emission = dw_column(vertex.id, columns.w, dw_material.emission).rgb;
    out.id = vertex.id;
    return out;
}

@vertex
fn dw_vertex(vertex: DwVertex) -> DwVarying {
    return dw_transform(vertex, DwVertexExtras(vec4f(0.0), vec4f(1.0), vec4f(0.0)));
}

@vertex
fn dw_vertex_with_extras(vertex: DwVertex, extras: DwVertexExtras) -> DwVarying {
    return dw_transform(vertex, extras);
}

@vertex
fn dw_depth_vertex(vertex: DwVertex) -> @builtin(position) vec4f {
    let position = dw_eye_from_local(vertex.id) * vec4f(vertex.position, 1.0);
    return dw_frame.clip_from_eye * vec4f(position, 1.0);
}
