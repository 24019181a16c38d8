// The uniforms of every pass. All positions are relative to the eye, which keeps them precise.

struct DwFrame {
    clip_from_eye: mat4x4f,
    // xyz: the eye's position in the world. w: the time.
    eye: vec4f,
    // xyz: the direction of view. w: 1 if the view is orthographic.
    forward: vec4f,
    to_sun: vec4f,
    sun_color: vec4f,
    ambient: vec4f,
    // rgb: the background colour. w: one over the distance at which fog hides everything.
    fog: vec4f,
    cascades: array<mat4x4f, 4>,
    cascade_ends: vec4f,
    cascade_texels: vec4f,
    // x: the depth at which shadows have faded out. y: one over the length of the fade.
    shadow_fade: vec4f,
    // x: the number of cascades.
    counts: vec4u,
}

@group(0) @binding(0) var<uniform> dw_frame: DwFrame;
