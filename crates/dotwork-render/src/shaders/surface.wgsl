// Turns a material into a `Surface` at one pixel, and passes that through `shade`.

struct Fragment {
    position: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    uv: vec2f,
    second_uv: vec2f,
    time: f32,
    properties: Properties,
}

struct Surface {
    color: vec4f,
    metallic: f32,
    roughness: f32,
    emission: vec3f,
    normal: vec3f,
    occlusion: f32,
}

struct DwUvTransform {
    // The rows of the texture transform. `u.w` selects the first or the second set of UVs.
    u: vec4f,
    v: vec4f,
}

struct DwMaterial {
    color: vec4f,
    // rgb: the emission. w: the alpha cutoff.
    emission: vec4f,
    // Metallic, roughness, normal scale and occlusion strength.
    pbr: vec4f,
    uv_transforms: array<DwUvTransform, 5>,
}

@group(1) @binding(0) var<uniform> dw_material: DwMaterial;
@group(1) @binding(2) var color_texture: texture_2d<f32>;
@group(1) @binding(3) var color_sampler: sampler;
@group(1) @binding(4) var dw_metallic_roughness_texture: texture_2d<f32>;
@group(1) @binding(5) var dw_metallic_roughness_sampler: sampler;
@group(1) @binding(6) var dw_normal_texture: texture_2d<f32>;
@group(1) @binding(7) var dw_normal_sampler: sampler;
@group(1) @binding(8) var dw_occlusion_texture: texture_2d<f32>;
@group(1) @binding(9) var dw_occlusion_sampler: sampler;
@group(1) @binding(10) var dw_emission_texture: texture_2d<f32>;
@group(1) @binding(11) var dw_emission_sampler: sampler;

// A bit for each texture that the material has, in the order of their bindings.
override DW_TEXTURES: u32;
override DW_CUTOUT: bool;
override DW_BLEND: bool;
override DW_UNLIT: bool;

fn dw_uv(texture: u32, uvs: vec4f) -> vec2f {
    let uv_transform = dw_material.uv_transforms[texture];
    let uv = vec3f(select(uvs.xy, uvs.zw, uv_transform.u.w > 0.5), 1.0);
    return vec2f(dot(uv_transform.u.xyz, uv), dot(uv_transform.v.xyz, uv));
}

fn dw_mapped_normal(in: DwVarying, normal: vec3f, side: f32) -> vec3f {
    let uv = dw_uv(2u, in.uvs);
    let stored = textureSample(dw_normal_texture, dw_normal_sampler, uv).xyz * 2.0 - 1.0;

    // Without tangents, the tangent frame is derived from the screen-space derivatives of the UVs.
    let across = cross(dpdy(in.position), normal);
    let down = cross(normal, dpdx(in.position));
    let turn = select(side, -side, dot(dpdx(in.position), across) < 0.0);
    var tangent = dw_normalize(across * dpdx(uv.x) + down * dpdy(uv.x)) * turn;
    var bitangent = dw_normalize(across * dpdx(uv.y) + down * dpdy(uv.y)) * -turn;
    if abs(in.tangent.w) > 0.5 {
        tangent = dw_normalize(in.tangent.xyz) * side;
        bitangent = cross(normal, tangent) * in.tangent.w * side;
    }
    let lean = stored.xy * dw_material.pbr.z;
    return dw_normalize(tangent * lean.x + bitangent * lean.y + normal * stored.z);
}

fn dw_fragment(in: DwVarying, is_front: bool) -> Fragment {
    let to_eye = select(dw_normalize(-in.position), -dw_frame.forward.xyz, dw_frame.forward.w > 0.5);
    let facet = dw_normalize(cross(dw_normalize(dpdx(in.position)), dw_normalize(dpdy(in.position))));
    var normal = dw_normalize(in.normal) * select(-1.0, 1.0, is_front);
    if dot(in.normal, in.normal) < 1e-8 {
        normal = select(facet, -facet, dot(facet, to_eye) < 0.0);
    }
    let position = in.position + dw_frame.eye.xyz;
    let time = dw_frame.eye.w;
    return Fragment(position, normal, to_eye, in.uvs.xy, in.uvs.zw, time, dw_properties(in.id));
}

fn dw_surface(in: DwVarying, fragment: Fragment, is_front: bool) -> Surface {
    var out = Surface(in.color, in.pbr.x, in.pbr.y, in.emission, fragment.normal, 1.0);
    if (DW_TEXTURES & 1u) != 0u {
        out.color *= textureSample(color_texture, color_sampler, dw_uv(0u, in.uvs));
    }
    if (DW_TEXTURES & 2u) != 0u {
        let pbr = textureSample(dw_metallic_roughness_texture, dw_metallic_roughness_sampler, dw_uv(1u, in.uvs));
        out.roughness *= pbr.g;
        out.metallic *= pbr.b;
    }
    if (DW_TEXTURES & 4u) != 0u {
        out.normal = dw_mapped_normal(in, fragment.normal, select(-1.0, 1.0, is_front));
    }
    if (DW_TEXTURES & 8u) != 0u {
        let open = textureSample(dw_occlusion_texture, dw_occlusion_sampler, dw_uv(3u, in.uvs)).r;
        out.occlusion = mix(1.0, open, dw_material.pbr.w);
    }
    if (DW_TEXTURES & 16u) != 0u {
        out.emission *= textureSample(dw_emission_texture, dw_emission_sampler, dw_uv(4u, in.uvs)).rgb;
    }
    return shade(fragment, out);
}

@fragment
fn dw_color_fragment(in: DwVarying, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let fragment = dw_fragment(in, is_front);
    let surface = dw_surface(in, fragment, is_front);
    if DW_CUTOUT && surface.color.a < dw_material.emission.w {
        discard;
    }
    var color = surface.color.rgb;
    if !DW_UNLIT {
        color = dw_tone_map(dw_lit(surface, fragment, in.position, in.pbr.z > 0.5));
    }
    color = mix(color, dw_frame.fog.rgb, smoothstep(0.2, 1.0, length(in.position) * dw_frame.fog.w));
    return vec4f(color, select(1.0, saturate(surface.color.a), DW_BLEND));
}

@fragment
fn dw_shadow_fragment(in: DwVarying, @builtin(front_facing) is_front: bool) {
    if dw_surface(in, dw_fragment(in, is_front), is_front).color.a < dw_material.emission.w {
        discard;
    }
}
