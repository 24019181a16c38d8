// Debug lines.

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) color: vec4f) -> Varying {
    // A small depth bias, so that a line which lies on a surface is visible.
    let clip = dw_frame.clip_from_eye * vec4f(position - dw_frame.eye.xyz, 1.0);
    return Varying(vec4f(clip.xy, clip.z * 1.002, clip.w), color);
}

@fragment
fn fragment(in: Varying) -> @location(0) vec4f {
    return in.color;
}
