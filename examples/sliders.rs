//! A hook whose uniforms follow sliders: `cargo run --example sliders`. Edit `sliders.hlsl` while it runs.

use twinlight::prelude::*;

pub(crate) struct Sliders {
    ball: MeshId,
    material: MaterialId,
    shader: ShaderId,
    orbit: Orbit,
    height: f32,
    ripples: i32,
    crest: [f32; 3],
}

impl Sliders {
    pub(crate) fn new(engine: &mut Engine) -> Result<Self> {
        let shader = engine.load_shader(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sliders.hlsl"))?;
        engine.reload_on_save(shader)?;
        let material = engine.add_material(Material::default());
        engine.set_shader(material, shader)?;
        engine.set_displace_normals(material, true)?;
        let ball = engine.add_primitive(Primitive::Sphere)?;
        let orbit = Orbit::new(Camera { position: vec3(0.0, 0.5, 1.4), ..Camera::default() });
        Ok(Self { ball, material, shader, orbit, height: 0.03, ripples: 4, crest: [1.0, 0.6, 0.2] })
    }

    fn panel(&mut self, ui: &mut egui::Ui, engine: &Engine) {
        ui.heading("Ripples");
        ui.add(egui::Slider::new(&mut self.height, 0.0..=0.1).text("height"));
        ui.add(egui::Slider::new(&mut self.ripples, 1..=8).text("count"));
        ui.color_edit_button_rgb(&mut self.crest);
        if let Some(error) = engine.reload_error(self.shader) {
            ui.label(egui::RichText::new(error.to_string()).monospace().color(egui::Color32::LIGHT_RED));
        }
    }
}

impl App for Sliders {
    fn update(&mut self, engine: &mut Engine) -> Result {
        self.orbit.update(engine);
        engine.set_uniform(self.material, "height", self.height)?;
        engine.set_uniform(self.material, "ripples", self.ripples)?;
        engine.set_uniform(self.material, "crest", self.crest)
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        let area = engine.ui(|ui, engine| {
            egui::Panel::left("sliders").default_size(230.0).show(ui, |ui| self.panel(ui, engine));
            Rect::from_ui(ui.available_rect_before_wrap(), ui)
        });
        let view = View { area: Some(area), multisample: true, ..View::new(self.orbit.camera()) };
        engine.canvas(&view).draw((self.ball, self.material), Affine3::IDENTITY)
    }
}

fn main() -> Result {
    let mut engine = Engine::new(Config::titled("Sliders"));
    let mut sliders = Sliders::new(&mut engine)?;
    engine.run(&mut sliders)
}
