// Turns each chunk's mask of visible rows into a list of instances. A thread takes 32 rows.

struct Segment {
    start: u32,
    first_id: u32,
    rows: array<u32, 16>,
}

@group(0) @binding(0) var<storage, read> segments: array<Segment>;
@group(0) @binding(1) var<storage, read_write> ids: array<u32>;

@compute @workgroup_size(64)
fn expand(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = (thread.y * groups.x * 64u + thread.x) / 16u;
    let word = thread.x % 16u;
    if index >= arrayLength(&segments) {
        return;
    }
    var at = segments[index].start;
    for (var earlier = 0u; earlier < word; earlier++) {
        at += countOneBits(segments[index].rows[earlier]);
    }
    let first_id = segments[index].first_id + word * 32u;
    for (var rows = segments[index].rows[word]; rows != 0u; rows &= rows - 1u) {
        ids[at] = first_id + firstTrailingBit(rows);
        at++;
    }
}
