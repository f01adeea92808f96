//! A scene that the pointer orbits.

use glam::{Vec2, Vec4};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};

use super::engine::{Content, Response};
use super::orbit::Orbit;
use crate::frame::Frame;
use crate::model::Camera;
use crate::{Moment, Scene};

/// How much scrolling on a touchpad counts as one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 40.0;

pub(super) struct Viewer {
    scene: Scene,
    orbit: Orbit,
    /// The scene's own camera in the last frame.
    base: Camera,
    /// In pixels from the top left, once it has been seen.
    pointer: Option<Vec2>,
    /// Where the left button last went down.
    click: Option<Vec2>,
    held: Option<MouseButton>,
    is_shift_held: bool,
}

impl Viewer {
    pub fn new(scene: Scene) -> Self {
        let base = scene.camera(0.0);
        Self { scene, orbit: Orbit::default(), base, pointer: None, click: None, held: None, is_shift_held: false }
    }

    fn move_pointer(&mut self, place: Vec2, height: u32) {
        let drag = (place - self.pointer.replace(place).unwrap_or(place)) / height.max(1) as f32;
        match self.held {
            Some(_) if drag == Vec2::ZERO => {}
            Some(MouseButton::Left) if !self.is_shift_held => self.orbit.turn(&self.base, drag),
            Some(MouseButton::Left | MouseButton::Middle | MouseButton::Right) => self.orbit.pan(&self.base, drag),
            _ => {}
        }
    }

    fn use_button(&mut self, button: MouseButton, state: ElementState) {
        self.held = state.is_pressed().then_some(button);
        if self.held == Some(MouseButton::Left) {
            self.click = self.pointer;
        }
    }

    /// `uMouse`, which counts from the bottom left with a pixel's centre at one half.
    fn mouse(&self, height: u32) -> Vec4 {
        let to_hook = |place: Vec2| Vec2::new(place.x.floor() + 0.5, height as f32 - place.y.floor() - 0.5);
        let [pointer, click] = [self.pointer, self.click].map(|place| place.map_or(Vec2::ZERO, to_hook));
        (pointer, click).into()
    }
}

impl Content for Viewer {
    fn handle_event(&mut self, event: &WindowEvent, [_, height]: [u32; 2]) -> Response {
        let before = self.orbit;
        match *event {
            WindowEvent::CursorMoved { position, .. } => self.move_pointer(Vec2::from_array(position.into()), height),
            WindowEvent::MouseInput { state, button, .. } => self.use_button(button, state),
            WindowEvent::MouseWheel { delta, .. } => self.orbit.zoom(notches(delta)),
            WindowEvent::ModifiersChanged(keys) => self.is_shift_held = keys.state().shift_key(),
            WindowEvent::Focused(false) => self.held = None,
            WindowEvent::KeyboardInput {
                event: KeyEvent { ref logical_key, state: ElementState::Pressed, .. },
                is_synthetic: false,
                ..
            } => match logical_key.as_ref() {
                Key::Named(NamedKey::Escape) | Key::Character("q" | "Q") => return Response::Close,
                Key::Character("r" | "R") => self.orbit = Orbit::default(),
                _ => {}
            },
            _ => {}
        }
        // Only hooks see the pointer, and a scene with one that does is redrawn all the time.
        if self.orbit == before { Response::Ignore } else { Response::Redraw }
    }

    fn build_frame(&mut self, frame: &mut Frame, time: f32, size: [u32; 2]) {
        self.scene.set_size(size);
        self.base = self.scene.camera(time);
        let (camera, mouse) = (Some(self.orbit.apply(&self.base)), self.mouse(size[1]));
        self.scene.build_frame(frame, &Moment { camera, mouse, ..Moment::at(time) });
    }

    fn is_animated(&self) -> bool {
        self.scene.is_animated()
    }
}

fn notches(scroll: MouseScrollDelta) -> f32 {
    match scroll {
        MouseScrollDelta::LineDelta(_, lines) => lines,
        MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
    }
}
