//! What stands for the accelerator in a build without the `gpu` feature. None can be made.

use std::sync::Arc;

use super::{Backend, Stats};
use crate::Error;
use crate::frame::layer::Stack;
use crate::frame::{Frame, ImageId};
use crate::model::{Picture, Texture};

pub(super) enum Accelerator {}
pub(super) enum Submission {}

impl Accelerator {
    pub fn headless(_: Backend) -> Result<Self, String> {
        Err("this build lacks the `gpu` feature".to_owned())
    }

    #[cfg(feature = "run")]
    pub fn with_window(backend: Backend, _: &winit::window::Window) -> Result<Self, String> {
        Self::headless(backend)
    }

    pub fn draw(&mut self, _: &Frame, _: &mut Picture) -> Result<bool, Error> {
        match *self {}
    }

    #[cfg(feature = "run")]
    pub fn present(&mut self, _: &Stack<'_>, _: bool) -> Result<Option<bool>, Error> {
        match *self {}
    }

    pub fn capture(&mut self, _: &Stack<'_>, _: &mut Picture) -> Result<bool, Error> {
        match *self {}
    }

    pub fn draw_into(&mut self, _: &Frame, _: &Arc<Texture>) -> Result<bool, Error> {
        match *self {}
    }

    pub fn holds(&self, _: &Texture) -> bool {
        match *self {}
    }

    pub fn fetch(&mut self, _: &Texture, _: &mut Picture) -> bool {
        match *self {}
    }

    pub fn has_drawn_all(&self) -> bool {
        match *self {}
    }

    pub fn send(&mut self, _: &Frame) -> Option<Submission> {
        match *self {}
    }

    pub fn receive(&mut self, _: Submission, _: &mut Picture) -> bool {
        match *self {}
    }

    pub fn draw_floats(&mut self, _: &Frame, _: &[ImageId]) -> Result<Option<Vec<Vec<[f32; 4]>>>, Error> {
        match *self {}
    }

    pub fn restarts(&self) -> u32 {
        match *self {}
    }

    pub fn stats(&self) -> Option<Stats> {
        match *self {}
    }

    pub fn adapter(&self) -> Option<String> {
        match *self {}
    }
}
