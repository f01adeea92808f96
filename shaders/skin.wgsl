// Morphs and skins all of a frame's posed meshes in one dispatch, as src/model/deformer.rs does on the CPU.

const GROUP_SIZE = 64u;
// Where things are in a vertex, in words.
const NORMAL = 3u;
const UV = 6u;
const TANGENT = 12u;

// `Job` in src/gpu/skinning.rs. Places count words.
struct Job {
    first_group: u32,
    vertex_count: u32,
    vertex_words: u32,
    is_flat: u32,
    rest_at: u32,
    influences_at: u32,
    influence_sets: u32,
    joints_at: u32,
    morphs_at: u32,
    morph_count: u32,
    posed_at: u32,
}

// Rest vertices, influences and morph targets.
@group(0) @binding(0) var<storage> sources: array<u32>;
// The number of jobs, and then each one's joints and morphs: a weight, and where its three arrays are, or 0.
@group(0) @binding(1) var<storage> poses: array<u32>;
@group(0) @binding(2) var<storage> jobs: array<Job>;
@group(0) @binding(3) var<storage, read_write> posed: array<u32>;

fn source_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(sources[at], sources[at + 1u], sources[at + 2u]));
}

fn pose_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(poses[at], poses[at + 1u], poses[at + 2u]));
}

fn store(at: u32, vector: vec3f) {
    let words = bitcast<vec3u>(vector);
    posed[at] = words.x;
    posed[at + 1u] = words.y;
    posed[at + 2u] = words.z;
}

// Dividing by the longest axis first keeps very small and very large vectors within a float's range.
fn unit(vector: vec3f) -> vec3f {
    let longest = max(max(abs(vector.x), abs(vector.y)), abs(vector.z));
    return select(vec3f(0.0, 1.0, 0.0), normalize(vector / longest), longest > 0.0);
}

// The vector at `field` of a vertex, with the morphs' array number `kind` added.
fn morphed(job: Job, vertex: u32, field: u32, kind: u32) -> vec3f {
    var vector = source_vector(job.rest_at + vertex * job.vertex_words + field);
    for (var morph = 0u; morph < job.morph_count; morph++) {
        let at = job.morphs_at + 4u * morph;
        let steps_at = poses[at + 1u + kind];
        if steps_at != 0u {
            vector += source_vector(steps_at + 3u * vertex) * bitcast<f32>(poses[at]);
        }
    }
    return vector;
}

fn joint(job: Job, index: u32) -> mat4x3f {
    let at = job.joints_at + 12u * index;
    return mat4x3f(pose_vector(at), pose_vector(at + 3u), pose_vector(at + 6u), pose_vector(at + 9u));
}

// Linear blend skinning. A vertex with no weight follows the first joint.
fn blend(job: Job, vertex: u32) -> mat4x3f {
    var sum = mat4x3f();
    var total = 0.0;
    for (var slot = 0u; slot < 4u * job.influence_sets; slot++) {
        let at = job.influences_at + 6u * (slot / 4u * job.vertex_count + vertex);
        let weight = bitcast<f32>(sources[at + 2u + slot % 4u]);
        if weight > 0.0 {
            sum += joint(job, extractBits(sources[at + slot % 4u / 2u], 16u * (slot % 2u), 16u)) * weight;
            total += weight;
        }
    }
    if total > 0.0 {
        return sum * (1.0 / total);
    }
    return joint(job, 0u);
}

fn position(job: Job, vertex: u32) -> vec3f {
    return blend(job, vertex) * vec4f(morphed(job, vertex, 0u, 0u), 1.0);
}

// A binary search for the last job that starts at or before a workgroup.
fn job_of(group: u32) -> Job {
    var low = 0u;
    var high = poses[0];
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if jobs[middle].first_group <= group {
            low = middle;
        } else {
            high = middle;
        }
    }
    return jobs[low];
}

@compute @workgroup_size(GROUP_SIZE)
fn skin(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) count: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = id.y * count.x + id.x;
    let job = job_of(group);
    let vertex = (group - job.first_group) * GROUP_SIZE + lane;
    if vertex >= job.vertex_count {
        return;
    }
    let at = job.posed_at + vertex * job.vertex_words;
    for (var word = UV; word < job.vertex_words; word++) {
        posed[at + word] = sources[job.rest_at + vertex * job.vertex_words + word];
    }
    let m = blend(job, vertex);
    store(at, m * vec4f(morphed(job, vertex, 0u, 0u), 1.0));
    if job.is_flat != 0u {
        let first = vertex - vertex % 3u;
        let corner = position(job, first);
        store(at + NORMAL, unit(cross(unit(position(job, first + 1u) - corner), unit(position(job, first + 2u) - corner))));
    } else {
        let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
        store(at + NORMAL, unit(cofactors * morphed(job, vertex, NORMAL, 1u)));
    }
    if job.vertex_words > TANGENT {
        store(at + TANGENT, m * vec4f(morphed(job, vertex, TANGENT, 2u), 0.0));
    }
}
