//! Seeded scenes and images, written as files under `target/tmp`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

pub const DAYLIGHT: &str = "
    [[light]]\nkind = 'ambient'\nintensity = 0.3
    [[light]]\nkind = 'directional'\ndirection = [-0.4, -1, -0.6]\nintensity = 0.8\n";

const CAMERA: &str = "position = [0, 5, 9]\ntarget = [0, 0, 0]\nfov = 50\nnear = 0.5\nfar = 80\norbit = 3";

pub struct Files {
    pub folder: PathBuf,
    pub random: fastrand::Rng,
}

impl Files {
    pub fn new(folder_name: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder_name);
        std::fs::create_dir_all(&folder).expect("the folder can be made");
        Self { folder, random: fastrand::Rng::with_seed(1) }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.join(name);
        std::fs::write(&path, content).expect("the file can be written");
        path
    }

    /// With a camera that looks down on the yard.
    pub fn scene(&self, name: &str, render: &str, content: &str) -> PathBuf {
        self.write(name, format!("[render]\n{render}\n[camera]\n{CAMERA}\n{content}"))
    }

    pub fn within(&mut self, reach: [f32; 3]) -> [f32; 3] {
        reach.map(|reach| (self.random.f32() * 2.0 - 1.0) * reach)
    }

    pub fn color(&mut self) -> [f32; 3] {
        self.within([0.3; 3]).map(|offset| 0.7 + offset)
    }

    /// Soft stripes, with an alpha that fades toward the edges. It gives the name in quotes.
    pub fn image(&mut self, name: &str, side: u32) -> String {
        let [red, green, blue] = self.color();
        let image = image::RgbaImage::from_fn(side, side, |x, y| {
            let [u, v] = [x, y].map(|along| along as f32 / side as f32 - 0.5);
            let shade = 0.8 + 0.2 * (u * 30.0 + (v * 9.0).sin() * 3.0).sin();
            image::Rgba(
                [red * shade, green * shade, blue * shade, 1.0 - u.hypot(v) * 1.4].map(|value| (value * 255.0) as u8),
            )
        });
        image.save(self.folder.join(name)).expect("the image can be written");
        format!("'{name}'")
    }

    /// A textured floor under turning crates. Every object gets `keys`.
    pub fn yard(&mut self, crate_count: usize, material_count: usize, keys: &str) -> String {
        let crates: Vec<String> =
            (0..material_count).map(|index| self.image(&format!("crate{index}.png"), 256)).collect();
        let floor = self.image("floor.png", 1024);
        let mut text = format!("[[object]]\nprimitive = 'plane'\nscale = 40\ntexture = {floor}\n{keys}\n");
        for texture in crates.iter().cycle().take(crate_count) {
            let [x, y, z] = self.within([8.0, 0.5, 6.0]);
            let spin = self.within([60.0; 3]);
            let position = [x, y + 1.0, z];
            _ = writeln!(
                text,
                "[[object]]\nposition = {position:?}\nspin = {spin:?}\nscale = 0.5\ntexture = {texture}\n{keys}"
            );
        }
        text
    }

    pub fn lamps(&mut self, count: usize) -> String {
        (0..count).fold(String::new(), |text, _| {
            let [x, _, z] = self.within([8.0, 0.0, 6.0]);
            let color = self.color();
            text + &format!(
                "[[light]]\nkind = 'point'\nposition = [{x}, 2, {z}]\ncolor = {color:?}\nrange = 4.5\nintensity = 0.5\n"
            )
        })
    }

    pub fn sprites(&mut self, count: usize) -> String {
        let images: Vec<String> = (0..4).map(|index| self.image(&format!("sprite{index}.png"), 32)).collect();
        (0..count).fold(String::new(), |text, index| {
            let position = [self.random.u32(..1250), self.random.u32(..690)];
            let color = self.color();
            text + &format!("[[sprite]]\nposition = {position:?}\ncolor = {color:?}\nimage = {}\n", images[index % 4])
        })
    }
}
