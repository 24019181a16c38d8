// Stretches a texture over the viewport.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var source_sampler: sampler;

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varying {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Varying(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}

@fragment
fn as_it_is(in: Varying) -> @location(0) vec4f {
    return textureSample(source, source_sampler, in.uv);
}

@fragment
fn as_srgb(in: Varying) -> @location(0) vec4f {
    let color = textureSample(source, source_sampler, in.uv);
    let curved = 1.055 * pow(color.rgb, vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curved, color.rgb * 12.92, color.rgb <= vec3f(0.0031308)), color.a);
}
