// Five windows across a tile and one for each storey, on every wall.

fn shade(in: Fragment, base: Surface) -> Surface {
    let along = select(in.position.x, in.position.z, abs(in.normal.x) > 0.5);
    let cell = vec2f(along * 5.0 + 0.5, (in.position.y - 0.04) * 4.0);
    // Edges are as soft as a pixel is wide, so that distant windows do not shimmer.
    let blur = fwidth(cell) + 0.001;
    let inside = saturate((0.27 - abs(fract(cell) - 0.5)) / blur + 0.5);
    let window = inside.x * inside.y * step(abs(in.normal.y), 0.5);

    var surface = base;
    surface.color = mix(base.color, vec4f(0.05, 0.1, 0.17, 1.0), window * 0.9);
    surface.roughness = mix(base.roughness, 0.3, window);
    return surface;
}
