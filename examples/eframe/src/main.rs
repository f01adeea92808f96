//! An eframe program with an app as one of its widgets. Drag to orbit; after a click, C grabs the cursor.

use eframe::wgpu;
use twinlight::prelude::*;

#[derive(Default)]
struct Cube {
    mesh: MeshId,
    orbit: Orbit,
    size: f32,
}

impl App for Cube {
    fn init(&mut self, engine: &mut Engine) -> Result {
        self.mesh = engine.add_primitive(Primitive::Cube)?;
        Ok(())
    }

    fn handle_event(&mut self, engine: &mut Engine, event: &Event) -> Result {
        match event {
            Event::KeyDown(Key::Char('c')) => engine.set_cursor(Cursor::Grabbed),
            Event::KeyDown(Key::Escape) => engine.set_cursor(Cursor::Free),
            Event::MouseMoved(step) if engine.config().cursor == Cursor::Grabbed => self.orbit.turn(step / 500.0),
            _ => {}
        }
        Ok(())
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        self.orbit.update(engine);
        let cube = Object { tint: vec4(1.0, 0.5, 0.0, 1.0), ..Object::new(self.mesh) };
        engine.canvas(&View::new(self.orbit.camera())).draw(cube, Affine3::from_scale(Vec3::splat(self.size)))
    }
}

struct Host {
    widget: EngineWidget,
    cube: Cube,
}

fn start_widget(context: &eframe::CreationContext<'_>) -> Result<EngineWidget> {
    let config = Config { animated: false, ..Config::default() };
    let Some(gpu) = &context.wgpu_render_state else { return EngineWidget::new(config) };
    let renderer = gpu.renderer.clone();
    let device = gpu.device.clone();
    let register = move |view: &wgpu::TextureView, old: Option<egui::TextureId>| {
        old.inspect(|old| renderer.write().free_texture(old));
        renderer.write().register_native_texture(&device, view, wgpu::FilterMode::Nearest)
    };
    EngineWidget::on_device(config, &gpu.adapter, &gpu.device, &gpu.queue, register)
}

impl eframe::App for Host {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::Panel::top("tools").show(ui, |ui| {
            if ui.add(egui::Slider::new(&mut self.cube.size, 0.5..=1.5).text("size")).changed() {
                self.widget.engine.request_redraw();
            }
            ui.label(if self.widget.shares_device() { "The device is shared." } else { "Pixels are copied." });
        });
        egui::CentralPanel::default().show(ui, |ui| {
            if let Err(error) = self.widget.show(ui, &mut self.cube) {
                ui.painter().error(ui.max_rect().min, error);
            }
        });
    }
}

fn main() -> eframe::Result {
    let viewport = egui::ViewportBuilder::default().with_inner_size([480.0, 360.0]);
    eframe::run_native(
        "twinlight in eframe",
        eframe::NativeOptions { viewport, ..Default::default() },
        Box::new(|context| {
            Ok(Box::new(Host { widget: start_widget(context)?, cube: Cube { size: 1.0, ..Cube::default() } }))
        }),
    )
}
