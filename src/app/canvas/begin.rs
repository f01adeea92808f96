//! The ways of starting a canvas.

use std::sync::{Arc, Once};

use super::{Canvas, Clock, View, Viewport, Viewports, effects};
use crate::app::assets::Assets;
use crate::app::checks::{check_moment, check_view};
use crate::app::{Engine, Hit, Rect};
use crate::frame::{Frame, Lighting, Settings, origin_for};
use crate::model::Picture;
use crate::shader::Style;
use crate::{Moment, Result, Scene};

impl Engine {
    /// Starts a canvas, over those that this frame has already. Hooks get the engine's time and pointer.
    pub fn canvas(&mut self, view: &View<'_>) -> Canvas<'_> {
        let area = view.area.unwrap_or(Rect::of_size(self.size)).limited();
        self.begin(view, area, Viewports::add)
    }

    /// Starts a canvas that holds a scene, at the area's size. More can be drawn into it, in the scene's light.
    pub fn scene_canvas(&mut self, scene: &Scene, moment: &Moment, area: Rect) -> Canvas<'_> {
        let build = |frame: &mut Frame, size| scene.build_frame(frame, &Moment { size: Some(size), ..*moment });
        let canvas = self.frame_canvas(area, build);
        canvas.viewport.refusal = check_moment(moment).err();
        canvas
    }

    /// Starts a canvas from a [`Frame`] that `build` fills and finishes, at the size that it is given.
    pub fn frame_canvas(&mut self, area: Rect, build: impl FnOnce(&mut Frame, [u32; 2])) -> Canvas<'_> {
        let clock = self.clock();
        let viewport = self.viewports.add(area.limited());
        build(&mut viewport.frame, viewport.area.size());
        viewport.camera = viewport.frame.seen_from;
        viewport.is_finished = true;
        let style = viewport.frame.draws.first().and_then(|draw| draw.surface.shader.style());
        let Frame { lighting, settings, .. } = &viewport.frame;
        let style = style.unwrap_or_else(|| Style { linear: settings.linear, ..Style::new(lighting) });
        Canvas {
            viewport,
            library: self.assets.library(style),
            assets: &mut self.assets,
            style,
            clock,
            input: &self.input,
        }
    }

    /// Stretches a picture over an area with no filter, over the canvases that this frame has already. A GPU gets its
    /// pixels again only when the `Arc` is another.
    pub fn show_picture(&mut self, picture: &Arc<Picture>, area: Rect) {
        if !picture.pixels().is_empty() {
            self.viewports.add_picture(picture, area.limited());
        }
    }

    /// The 3D object that the last frame showed at a place in the window, with its vertices where `Displace` put them.
    ///
    /// ```
    /// # use twinlight::prelude::*;
    /// let mut engine = Engine::new(Config { size: [32, 32], ..Config::default() });
    /// let cube = Object { id: 7, ..Object::new(engine.add_primitive(Primitive::Cube)?) };
    /// engine.step(&mut |engine: &mut Engine| engine.canvas(&View::default()).draw(cube, Affine3::IDENTITY))?;
    /// assert_eq!(engine.pick(vec2(16.0, 16.0)).map(|hit| hit.id), Some(7));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pick(&self, place: glam::Vec2) -> Option<Hit> {
        self.viewports.pick(place)
    }

    /// Fills and finishes the spare viewport's frame.
    pub(super) fn fill_spare(
        &mut self,
        view: &View<'_>,
        size: [u32; 2],
        draw: impl FnOnce(&mut Canvas<'_>) -> Result,
    ) -> Result {
        draw(&mut self.begin(view, Rect::of_size(size), Viewports::start_spare))?;
        self.viewports.spare.finish(&mut self.assets)
    }

    fn begin(&mut self, view: &View<'_>, area: Rect, start: fn(&mut Viewports, Rect) -> &mut Viewport) -> Canvas<'_> {
        let settings = self.settings(view, area);
        let clock = self.clock();
        let viewport = start(&mut self.viewports, area);
        let style = viewport.begin(&mut self.assets, view, settings);
        let library = *viewport.library.insert(self.assets.library(style));
        Canvas { viewport, assets: &mut self.assets, library, style, clock, input: &self.input }
    }

    fn clock(&self) -> Clock {
        Clock { time: self.time(), delta: self.delta(), scale: self.scale() }
    }

    fn settings(&self, view: &View<'_>, area: Rect) -> Settings {
        let View { background, multisample, exposure, .. } = *view;
        let linear = self.config.linear;
        let time = self.time();
        let mouse = self.input().mouse_uniform(area);
        let mouse_down = self.input().is_button_down(crate::app::Button::Left);
        let mouse_drag = self.input().drag_uniform(area);
        Settings {
            size: area.size(),
            background,
            multisample,
            linear,
            exposure,
            time,
            mouse,
            mouse_down,
            mouse_drag,
            ..Settings::default()
        }
    }
}

impl Viewport {
    /// Gives the style that its surfaces must have.
    fn begin(&mut self, assets: &mut Assets, view: &View<'_>, settings: Settings) -> Style {
        let size = settings.size.map(|side| side.max(1));
        let (camera, crop) = view.calibration.map_or((view.camera, None), |calibration| calibration.centred(size));
        let view = &View { camera, ..*view };
        self.refusal = check_view(view, assets.environment.as_ref()).and_then(|()| effects::check(view)).err();
        self.world.set_lights(view.lights, assets.environment.as_ref(), None);
        if self.world.lighting().is_crowded() {
            static SAID: Once = Once::new();
            let lights = Lighting::MAX_LIGHTS;
            let shadows = Lighting::MAX_SHADOWS;
            SAID.call_once(|| log::warn!("a view has only its {lights} chief lights, and {shadows} with shadows"));
        }
        let style = Style {
            linear: settings.linear,
            tone_map: view.tone_map,
            has_occlusion: view.occlusion,
            has_fog: view.fog.is_some(),
            has_frame_fog: view.fog.is_some(),
            is_clipped: !view.clip_planes.is_empty(),
            ..Style::new(self.world.lighting())
        };
        self.world.effects = assets.overlays.effects.get(style, view.bloom, &settings);
        self.world.fill(&mut self.frame, settings, origin_for(&camera, &settings));
        self.camera = camera.relative_to(self.frame.origin());
        self.frame.crop = crop;
        self.frame.set_clip_planes(view.clip_planes);
        view.fog.inspect(|fog| self.frame.engine_uniforms.set_fog(fog));
        style
    }
}
