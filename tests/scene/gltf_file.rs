//! Writes small glTF files.

use serde_json::{Value, json};

use crate::support::Folder;

pub const SQUARE: [[f32; 3]; 4] = [[-1.0, 1.0, 0.0], [-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0]];
pub const UPRIGHT: [[f32; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];

#[derive(Clone)]
pub struct GltfFile {
    pub json: Value,
    buffer: Vec<u8>,
}

impl GltfFile {
    /// One node with a square from -1 to 1 that faces +Z. Its material is unlit, and texture 0 is `paint.png`.
    pub fn card() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "accessors": [], "bufferViews": [],
            "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": {}, "material": 0 }] }],
            "materials": [{ "extensions": { "KHR_materials_unlit": {} } }],
            "textures": [{ "source": 0, "sampler": 0 }], "samplers": [{ "magFilter": 9728 }],
            "images": [{ "uri": "paint.png" }],
        });
        let mut card = Self { json, buffer: Vec::new() };
        card.attribute("POSITION", &SQUARE)
            .attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4])
            .attribute("TEXCOORD_0", &UPRIGHT);
        card.primitive()["indices"] = card.accessor(&[0, 1, 2, 0, 2, 3], 5121, (6, 1));
        card
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn material(&mut self) -> &mut Value {
        &mut self.json["materials"][0]
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, values: &[[f32; N]]) -> &mut Self {
        self.primitive()["attributes"][name] = self.floats(values);
        self
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> Value {
        self.accessor(bytemuck::cast_slice(values.as_flattened()), 5126, (values.len(), N))
    }

    /// Returns its index, which is also its view's.
    pub fn accessor(&mut self, bytes: &[u8], component: u32, (count, width): (usize, usize)) -> Value {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        views.push(json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() }));
        self.buffer.extend(bytes);
        let shape = if width == 1 { "SCALAR".into() } else { format!("VEC{width}") };
        let accessors = self.json["accessors"].as_array_mut().unwrap();
        accessors
            .push(json!({ "bufferView": accessors.len(), "componentType": component, "count": count, "type": shape }));
        json!(accessors.len() - 1)
    }

    /// Adds a clip that runs from 0 to 2 seconds.
    pub fn clip<const N: usize>(
        &mut self,
        name: &str,
        node: usize,
        path: &str,
        interpolation: &str,
        values: &[[f32; N]],
    ) {
        let sampler = json!({ "input": self.floats(&[[0.0], [2.0]]), "output": self.floats(values), "interpolation": interpolation });
        let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
        let clips = self.json.as_object_mut().unwrap().entry("animations").or_insert(json!([]));
        clips.as_array_mut().unwrap().push(json!({ "name": name, "samplers": [sampler], "channels": [channel] }));
    }

    /// As `model.gltf` and `model.bin`.
    pub fn save(&self, folder: &Folder) {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "uri": "model.bin", "byteLength": self.buffer.len() }]);
        folder.write("model.gltf", format!("{json:#}")).write("model.bin", &self.buffer);
    }

    pub fn to_glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
        let chunks = [chunk(b"JSON", json.to_string().as_bytes()), chunk(b"BIN\0", &self.buffer)].concat();
        [&b"glTF\x02\0\0\0"[..], &(chunks.len() as u32 + 12).to_le_bytes(), &chunks].concat()
    }
}
