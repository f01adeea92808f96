//! A rough torus of any number of triangles, and its OBJ, STL and PLY files.

use std::f32::consts::TAU;
use std::io::Write;

use twinlight::glam::{Vec2, Vec3, vec2, vec3};

use crate::inputs::Files;

#[derive(Default)]
pub struct Shape {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
}

impl Shape {
    /// With about this many triangles.
    pub fn new(files: &mut Files, triangle_count: usize) -> Self {
        let side = (triangle_count as f32 / 2.0).sqrt().round() as u32;
        let mut shape = Self::default();
        for (x, y) in (0..=side).flat_map(|y| (0..=side).map(move |x| (x, y))) {
            let uv = vec2(x as f32, y as f32) / side as f32;
            let [ring, tube] = [uv.x, uv.y].map(|turns| Vec2::from_angle(turns * TAU));
            let outward = vec3(ring.x, 0.0, -ring.y);
            let normal = outward * tube.x + Vec3::Y * tube.y;
            shape.positions.push(outward + normal * (0.5 + files.random.f32() * 0.2 / side as f32));
            shape.normals.push(normal);
            shape.uvs.push(uv);
            if x > 0 && y > 0 {
                let here = y * (side + 1) + x;
                let below = (y - 1) * (side + 1) + x;
                shape.triangles.extend([[below - 1, below, here], [below - 1, here, here - 1]]);
            }
        }
        shape
    }

    fn vertices(&self) -> impl Iterator<Item = (Vec3, Vec3, Vec2)> {
        (0..self.positions.len()).map(|index| (self.positions[index], self.normals[index], self.uvs[index]))
    }

    fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.positions[index as usize]))
    }

    pub fn obj(&self) -> Vec<u8> {
        let mut file = Vec::new();
        for (position, normal, uv) in self.vertices() {
            _ = writeln!(file, "v {}\nvn {}\nvt {} {}", spaced(position), spaced(normal), uv.x, uv.y);
        }
        for [a, b, c] in self.triangles.iter().map(|triangle| triangle.map(|index| index + 1)) {
            _ = writeln!(file, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}");
        }
        file
    }

    /// Positions alone, so that the loader has to make normals.
    pub fn bare_obj(&self) -> Vec<u8> {
        let mut file = Vec::new();
        self.positions.iter().for_each(|&position| _ = writeln!(file, "v {}", spaced(position)));
        self.triangles.iter().for_each(|[a, b, c]| _ = writeln!(file, "f {} {} {}", a + 1, b + 1, c + 1));
        file
    }

    pub fn binary_stl(&self) -> Vec<u8> {
        let mut file = [&[0; 80][..], &(self.triangles.len() as u32).to_le_bytes()].concat();
        for [a, b, c] in self.corners() {
            file.extend(bytemuck::cast_slice(&[Vec3::ZERO, a, b, c]).iter().chain(&[0u8; 2]));
        }
        file
    }

    pub fn text_stl(&self) -> Vec<u8> {
        let mut file = b"solid torus\n".to_vec();
        let lines = Vec::from_iter(self.positions.iter().map(|&position| format!("vertex {}\n", spaced(position))));
        for [a, b, c] in self.triangles.iter().map(|triangle| triangle.map(|index| &lines[index as usize])) {
            _ = writeln!(file, "facet normal 0 0 0\nouter loop\n{a}{b}{c}endloop\nendfacet");
        }
        file.extend(b"endsolid torus\n");
        file
    }

    pub fn binary_ply(&self) -> Vec<u8> {
        let mut file = self.ply_header("binary_little_endian");
        self.vertices().for_each(|(position, normal, _)| file.extend(bytemuck::bytes_of(&[position, normal])));
        self.triangles.iter().for_each(|triangle| file.extend([3].iter().chain(bytemuck::bytes_of(triangle))));
        file
    }

    pub fn text_ply(&self) -> Vec<u8> {
        let mut file = self.ply_header("ascii");
        self.vertices().for_each(|(position, normal, _)| _ = writeln!(file, "{} {}", spaced(position), spaced(normal)));
        self.triangles.iter().for_each(|[a, b, c]| _ = writeln!(file, "3 {a} {b} {c}"));
        file
    }

    fn ply_header(&self, format: &str) -> Vec<u8> {
        let properties = ["x", "y", "z", "nx", "ny", "nz"].map(|name| format!("property float {name}\n")).concat();
        let vertices = self.positions.len();
        let faces = self.triangles.len();
        let header = format!(
            "ply\nformat {format} 1.0\nelement vertex {vertices}\n{properties}\
             element face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
        );
        header.into_bytes()
    }
}

fn spaced(vector: Vec3) -> String {
    format!("{} {} {}", vector.x, vector.y, vector.z)
}
