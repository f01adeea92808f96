//! Loading takes memory in step with a file's size. This is a binary of its own, to count all threads.

#![cfg(test)]

use std::alloc::System;

use serde_json::{Value, json};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use twinlight::import::Model;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Of a model with one skin, and so many parts and joints.
fn bytes_allocated(count: usize) -> usize {
    let corners = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let part = json!({ "attributes": { "POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2 } });
    let nodes = [json!({ "mesh": 0, "skin": 0 })].into_iter().chain(vec![json!({}); count]);
    let gltf = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "a.bin", "byteLength": 36 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" },
            { "componentType": 5123, "count": 3, "type": "VEC4" },
            { "bufferView": 0, "componentType": 5123, "normalized": true, "count": 3, "type": "VEC4" },
        ],
        "meshes": [{ "primitives": vec![part; count] }],
        "nodes": Value::from_iter(nodes),
        "skins": [{ "joints": Value::from_iter(1..=count) }],
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.bin"), bytemuck::bytes_of(&corners)).unwrap();
    std::fs::write(folder.path().join("a.gltf"), gltf.to_string()).unwrap();
    let region = Region::new(ALLOCATOR);
    assert_eq!(Model::load(folder.path().join("a.gltf")).unwrap().placed().len(), count);
    region.change().bytes_allocated
}

#[test]
fn a_skin_costs_its_parts_plus_its_joints() {
    let [small, large] = [100, 1000].map(bytes_allocated);
    assert!(large < 15 * small, "{small} bytes, and {large} for ten times the parts and joints");
}
