//! Writes a [`Shape`] as glTF, with maps, a skin, morph targets or many nodes.

use base64::Engine;
use bytemuck::Pod;
use serde_json::{Value, json};
use twinlight::glam::{Quat, Vec2, Vec3};

use crate::inputs::Files;
use crate::shape::Shape;

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const JOINTS: usize = 32;
const MORPH_TARGETS: usize = 4;

pub struct Gltf {
    json: Value,
    buffer: Vec<u8>,
    uvs: Vec<Vec2>,
}

impl Gltf {
    pub fn of(shape: &Shape) -> Self {
        let json = json!({ "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }] });
        let mut gltf = Self { json, buffer: Vec::new(), uvs: shape.uvs.clone() };
        let attributes = json!({
            "POSITION": gltf.positions(&shape.positions),
            "NORMAL": gltf.accessor(&shape.normals, "VEC3", FLOAT),
            "TEXCOORD_0": gltf.accessor(&shape.uvs, "VEC2", FLOAT),
        });
        let indices = gltf.accessor(shape.triangles.as_flattened(), "SCALAR", UNSIGNED_INT);
        gltf.json["meshes"] = json!([{ "primitives": [{ "attributes": attributes, "indices": indices }] }]);
        gltf
    }

    pub fn with_maps(mut self, files: &mut Files) -> Self {
        let [color, metal, normal, occlusion, glow] = [0, 1, 2, 3, 4].map(|index| {
            let name = format!("map{index}.png");
            files.image(&name, 512);
            let source = self.push("images", json!({ "uri": name }));
            json!({ "index": self.push("textures", json!({ "source": source })) })
        });
        let material = json!({
            "pbrMetallicRoughness": { "baseColorTexture": color, "metallicRoughnessTexture": metal },
            "normalTexture": normal, "occlusionTexture": occlusion,
            "emissiveTexture": glow, "emissiveFactor": [0.1, 0.1, 0.1],
        });
        self.primitive()["material"] = self.push("materials", material).into();
        self
    }

    /// Each vertex follows four of a ring of joints.
    pub fn with_skin(mut self) -> Self {
        let nearest = |uv: &Vec2| [0, 1, 2, 3].map(|next| (((uv.x * JOINTS as f32) as usize + next) % JOINTS) as u16);
        let joints = Vec::from_iter(self.uvs.iter().map(nearest));
        let weights = vec![[0.4f32, 0.3, 0.2, 0.1]; joints.len()];
        self.primitive()["attributes"]["JOINTS_0"] = self.accessor(&joints, "VEC4", UNSIGNED_SHORT).into();
        self.primitive()["attributes"]["WEIGHTS_0"] = self.accessor(&weights, "VEC4", FLOAT).into();
        let nodes = Vec::from_iter((0..JOINTS).map(|_| self.push("nodes", json!({}))));
        self.json["nodes"][0]["skin"] = self.push("skins", json!({ "joints": nodes })).into();
        self.turn(&nodes)
    }

    pub fn with_morph_targets(mut self) -> Self {
        let targets: [_; MORPH_TARGETS] = std::array::from_fn(|index| {
            let offsets = Vec::from_iter(self.uvs.iter().map(|uv| Vec3::Y * 0.1 * (uv.x * 25.0 + index as f32).sin()));
            json!({ "POSITION": self.positions(&offsets), "NORMAL": self.accessor(&offsets, "VEC3", FLOAT) })
        });
        self.primitive()["targets"] = json!(targets);
        let weights = self.accessor([[0.2f32; MORPH_TARGETS], [1.0; MORPH_TARGETS]].as_flattened(), "SCALAR", FLOAT);
        self.animate(&[0], "weights", weights)
    }

    /// Each has a mesh of its own, as an exported assembly has.
    pub fn with_moving_nodes(mut self, files: &mut Files, count: usize) -> Self {
        self.json["nodes"] = json!([]);
        let nodes = Vec::from_iter((0..count).map(|_| {
            let mesh = self.push("meshes", self.json["meshes"][0].clone());
            let translation = files.within([1.5, 0.2, 1.0]);
            self.push("nodes", json!({ "mesh": mesh, "translation": translation, "scale": [0.02, 0.02, 0.02] }))
        }));
        self.turn(&nodes)
    }

    /// A `.gltf` holds its buffer as base64.
    pub fn write(mut self, files: &Files, name: &str) {
        self.json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        if name.ends_with(".gltf") {
            let data = base64::prelude::BASE64_STANDARD.encode(&self.buffer);
            self.json["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{data}").into();
            files.write(name, self.json.to_string());
        } else {
            let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
            let json = self.json.to_string().into_bytes().into();
            let bin = Some(self.buffer.into());
            files.write(name, gltf::Glb { header, json, bin }.to_vec().expect("a vector takes any bytes"));
        }
    }

    fn turn(mut self, nodes: &[usize]) -> Self {
        let rotations = self.accessor(&[Quat::IDENTITY, Quat::from_rotation_x(1.0)], "VEC4", FLOAT);
        self.animate(nodes, "rotation", rotations)
    }

    fn animate(mut self, nodes: &[usize], path: &str, output: usize) -> Self {
        let input = self.accessor(&[0.0f32, 2.0], "SCALAR", FLOAT);
        self.json["accessors"][input]["min"] = json!([0]);
        self.json["accessors"][input]["max"] = json!([2]);
        let channel = |node| json!({ "sampler": 0, "target": { "node": node, "path": path } });
        let channels = Value::from_iter(nodes.iter().map(channel));
        self.push("animations", json!({ "samplers": [{ "input": input, "output": output }], "channels": channels }));
        self
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn positions(&mut self, positions: &[Vec3]) -> usize {
        let index = self.accessor(positions, "VEC3", FLOAT);
        self.json["accessors"][index]["min"] = json!(positions.iter().copied().reduce(Vec3::min));
        self.json["accessors"][index]["max"] = json!(positions.iter().copied().reduce(Vec3::max));
        index
    }

    fn accessor(&mut self, items: &[impl Pod], kind: &str, component: u32) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(items) });
        self.buffer.extend(bytemuck::cast_slice::<_, u8>(items));
        let view = self.push("bufferViews", view);
        self.push(
            "accessors",
            json!({ "bufferView": view, "count": items.len(), "type": kind, "componentType": component }),
        )
    }

    /// Gives the item's index.
    fn push(&mut self, list: &str, item: Value) -> usize {
        let root = self.json.as_object_mut().expect("the root is an object");
        let list = root.entry(list).or_insert(json!([])).as_array_mut().expect("the key is a list's");
        list.push(item);
        list.len() - 1
    }
}
