// What every pass knows. All positions are relative to the eye, which keeps them precise.

struct DwFrame {
    clip_from_eye: mat4x4f,
    // The eye's place in the world, and the time.
    eye: vec4f,
    // Where the view looks, and 1 if it is orthographic.
    forward: vec4f,
    to_sun: vec4f,
    sun_color: vec4f,
    ambient: vec4f,
    // The background, and one over the distance at which fog hides all.
    fog: vec4f,
    cascades: array<mat4x4f, 4>,
    cascade_ends: vec4f,
    cascade_texels: vec4f,
    // The depth at which shadows have faded, and one over the length of the fade.
    shadow_fade: vec4f,
    // The first member is the number of cascades.
    counts: vec4u,
}

@group(0) @binding(0) var<uniform> dw_frame: DwFrame;
