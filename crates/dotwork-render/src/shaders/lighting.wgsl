// Metallic-roughness lighting, as glTF defines it, and the sun's shadows.

@group(0) @binding(1) var dw_shadow_map: texture_depth_2d_array;
@group(0) @binding(2) var dw_shadow_sampler: sampler_comparison;
@group(0) @binding(3) var<storage, read> dw_lights: array<DwLight>;
// Where each list of lights starts, and then the lists. See `frame/tiles.rs`.
@group(0) @binding(4) var<storage, read> dw_light_lists: array<u32>;

struct DwLight {
    // xyz is the light's position if w is 1, and the direction to a sun if w is 0.
    position: vec4f,
    // rgb: the colour. w: one over the range squared.
    color: vec4f,
    // The cone's axis and offset, scaled so that its edge gives 0 and its core 1.
    cone: vec4f,
}

const DW_PI = 3.14159265;
// The number of tiles along each side of the screen.
const DW_TILES = 32u;

fn dw_shadow_row(us: vec3f, v: f32, cascade: u32, depth: f32) -> vec3f {
    return vec3f(
        textureSampleCompareLevel(dw_shadow_map, dw_shadow_sampler, vec2f(us.x, v), cascade, depth),
        textureSampleCompareLevel(dw_shadow_map, dw_shadow_sampler, vec2f(us.y, v), cascade, depth),
        textureSampleCompareLevel(dw_shadow_map, dw_shadow_sampler, vec2f(us.z, v), cascade, depth),
    );
}

// How much of the sun reaches a point, from 0 to 1.
fn dw_sunlight(position: vec3f, normal: vec3f) -> f32 {
    let distance = dot(position, dw_frame.forward.xyz);
    let cascade = u32(dot(step(dw_frame.cascade_ends, vec4f(distance)), vec4f(1.0)));
    if cascade >= dw_frame.counts.x {
        return 1.0;
    }
    // Offsetting the point along its normal by the filter's radius prevents shadow acne on slopes.
    let facing = dot(normal, dw_frame.to_sun.xyz);
    let normal_offset = 0.4 + 3.0 * sqrt(saturate(1.0 - facing * facing));
    let offset_position = position + normal * (normal_offset * dw_frame.cascade_texels[cascade]);
    let point = (dw_frame.cascades[cascade] * vec4f(offset_position, 1.0)).xyz;
    if max(abs(point.x), abs(point.y)) >= 1.0 {
        return 1.0;
    }

    // A smooth kernel over six by six texels, from nine bilinear taps (after Castaño).
    let size = f32(textureDimensions(dw_shadow_map).x);
    let texel = (point.xy * vec2f(0.5, -0.5) + 0.5) * size + 0.5;
    let part = fract(texel);
    let corner = floor(texel) - 0.5;
    let before = 4.0 - 3.0 * part;
    let after = 1.0 + 3.0 * part;
    let low = (corner + (3.0 - 2.0 * part) / before - 2.0) / size;
    let middle = (corner + (3.0 + part) / 7.0) / size;
    let high = (corner + part / after + 2.0) / size;
    let us = vec3f(low.x, middle.x, high.x);
    let depth = max(point.z, 0.0);
    let taps = before.y * dw_shadow_row(us, low.y, cascade, depth)
        + 7.0 * dw_shadow_row(us, middle.y, cascade, depth)
        + after.y * dw_shadow_row(us, high.y, cascade, depth);
    let lit = dot(taps, vec3f(before.x, 7.0, after.x)) / 144.0;
    let strength = saturate((dw_frame.shadow_fade.x - distance) * dw_frame.shadow_fade.y);
    return mix(1.0, lit, strength);
}

struct DwShadingPoint {
    normal: vec3f,
    to_eye: vec3f,
    facing: f32,
    diffuse: vec3f,
    specular: vec3f,
    roughness: f32,
}

// The fraction of a light that is reflected to the eye: Lambert diffuse, plus GGX specular with
// Smith's visibility term, times the cosine of the angle of incidence.
fn dw_brdf(point: DwShadingPoint, to_light: vec3f) -> vec3f {
    let lit = saturate(dot(point.normal, to_light));
    let halfway = dw_normalize(to_light + point.to_eye);
    let aligned = saturate(dot(point.normal, halfway));
    let alpha = point.roughness * point.roughness;
    let spread = alpha / (1.0 - aligned * aligned + aligned * aligned * alpha * alpha);
    let visibility = 0.5 / mix(2.0 * lit * point.facing, lit + point.facing, alpha);
    let grazing = 1.0 - saturate(dot(point.to_eye, halfway));
    let fresnel = mix(point.specular, vec3f(1.0), grazing * grazing * grazing * grazing * grazing);
    return mix(point.diffuse, vec3f(spread * spread * visibility), fresnel) * (lit / DW_PI);
}

// Less light comes from the ground than from the sky, which gives shape to what is in shade.
fn dw_hemisphere_light(up: f32) -> vec3f {
    return dw_frame.ambient.rgb * mix(vec3f(0.5, 0.44, 0.36), vec3f(1.0), saturate(up * 0.5 + 0.5));
}

fn dw_ambient(point: DwShadingPoint) -> vec3f {
    // Karis's approximation of the environment BRDF. A smoother surface reflects a sharper horizon.
    let fit = point.roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let edge = min(fit.x * fit.x, exp2(-9.28 * point.facing)) * fit.x + fit.y;
    let mirrored = point.specular * (fit.z - 1.04 * edge) + fit.w + 1.04 * edge;
    let up = reflect(-point.to_eye, point.normal).y / mix(0.1, 1.0, point.roughness);
    return point.diffuse * dw_hemisphere_light(point.normal.y) + mirrored * dw_hemisphere_light(up);
}

// The light that a point reflects to the eye from the lights of one list.
fn dw_light_from_list(list: u32, point: DwShadingPoint, position: vec3f) -> vec3f {
    var total = vec3f(0.0);
    for (var at = dw_light_lists[list]; at < dw_light_lists[list + 1u]; at++) {
        let light = dw_lights[dw_light_lists[at]];
        let offset = light.position.xyz - position * light.position.w;
        let squared = max(dot(offset, offset), 1e-4);
        let reach = squared * light.color.w;
        if reach >= 1.0 {
            continue;
        }
        let to_light = dw_normalize(offset);
        let cone = saturate(dot(light.cone, vec4f(to_light, 1.0)));
        let strength = saturate(1.0 - reach * reach) * cone * cone / squared;
        total += light.color.rgb * strength * dw_brdf(point, to_light);
    }
    return total;
}

fn dw_lit(surface: Surface, fragment: Fragment, position: vec3f, receives_shadows: bool) -> vec3f {
    let metallic = saturate(surface.metallic);
    let normal = dw_normalize(surface.normal);
    let point = DwShadingPoint(
        normal,
        fragment.to_eye,
        max(dot(normal, fragment.to_eye), 1e-3),
        surface.color.rgb * (1.0 - metallic),
        mix(vec3f(0.04), surface.color.rgb, metallic),
        clamp(surface.roughness, 0.06, 1.0),
    );

    var sun = dw_frame.sun_color.rgb * dw_brdf(point, dw_frame.to_sun.xyz);
    if receives_shadows && dot(normal, dw_frame.to_sun.xyz) > 0.0 {
        sun *= dw_sunlight(position, fragment.normal);
    }
    let clip = dw_frame.clip_from_eye * vec4f(position, 1.0);
    let tile = vec2u(clamp((clip.xy / clip.w + 1.0) * f32(DW_TILES / 2u), vec2f(0.0), vec2f(f32(DW_TILES - 1u))));
    let lights = dw_light_from_list(tile.y * DW_TILES + tile.x, point, position) + dw_light_from_list(DW_TILES * DW_TILES, point, position);
    return sun + dw_ambient(point) * surface.occlusion + surface.emission + lights;
}

// Leaves colours up to 0.8 alone, and compresses brighter ones towards white without changing their
// hue.
fn dw_tone_map(light: vec3f) -> vec3f {
    let peak = max(light.r, max(light.g, light.b));
    if peak <= 0.8 {
        return light;
    }
    let shown = 1.0 - 0.04 / (peak - 0.6);
    return mix(vec3f(shown), light * (shown / peak), 1.0 / (0.15 * (peak - shown) + 1.0));
}
