//! The GPU's driver refuses what the viewport draws.

use twinlight::prelude::*;
use twinlight::{Backend, Document, Options, Purpose, Renderer, Studio, Viewpoint, wgpu};

use crate::headless::Headless;
use crate::user::*;

#[test]
fn the_viewport_goes_on_in_software() {
    let options = Options { backend: Backend::Gpu, ..Options::default() };
    // The interface and then the viewport are given these two devices again.
    let [Ok(first), Ok(second)] = [(); 2].map(|()| Renderer::new(&options, Purpose::Sequence)) else {
        return assert!(std::env::var_os("TWINLIGHT_REQUIRE_GPU").is_none(), "there is no GPU");
    };
    let device = second.wgpu_device().unwrap().0.clone();
    drop([first, second]);

    let project = Project::new();
    let engine = Engine::new(Config { size: SIZE, options, ..Config::default() });
    let mut studio = Studio::new(&engine, Document::open(project.path("yard.toml")).unwrap(), Viewpoint::default());
    studio.set_recovery_folder(None);
    let mut user = Headless { engine, studio };
    user.find_at(ORANGE, HOME);

    let source = wgpu::ShaderSource::Wgsl("no shader".into());
    drop(device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }));
    for color in [GREEN, BLUE] {
        project.save("paint.hlsl", &hook(color));
        user.see("the new colour", |window| middle(window, color));
        assert_eq!(user.error(), "");
    }
}
