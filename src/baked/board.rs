//! A baked scene with all the memory that drawing it takes.

use alloc::boxed::Box;
use alloc::vec::Vec;

use glam::{Affine3, Vec3};

use super::{Error, Pixel, Scene, Work};
use crate::board::{Needs, Plan, Strips};
use crate::frame::{Frame, Object, Settings};
use crate::model::Alpha;
use crate::world::Part;

/// The most stack that opening and drawing take in an optimised build: without and with a surface that runs programs.
const STACKS: [usize; 2] = [24 << 10, 52 << 10];

/// How a [`Board`] may use its hardware. It changes the speed, and never a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    /// The most bytes of heap that the board and its scene may hold. `None` is as many as draw fastest.
    pub scratch: Option<usize>,
    /// How many cores can draw at once.
    pub cores: usize,
    /// Whether there is no framebuffer, so that [`Board::draw_strips`] needs room for a strip's pixels.
    pub strips: bool,
}

impl Default for Setup {
    fn default() -> Self {
        Self { scratch: None, cores: 1, strips: false }
    }
}

/// The bytes that drawing a baked scene takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// The baked file, which may lie in flash.
    pub file: usize,
    /// The caller's framebuffer; 0 when drawing in strips.
    pub framebuffer: usize,
    /// The heap that the board and its scene hold, less the allocator's own overhead.
    pub scratch: usize,
    /// The stack, for all cores together.
    pub stack: usize,
}

impl Memory {
    /// All of it.
    pub fn total(&self) -> usize {
        self.file + self.framebuffer + self.scratch + self.stack
    }
}

/// Draws a baked scene. Once it is made, nothing that it or its scene does allocates, unless a hook fails.
pub struct Board<P> {
    scene: Scene,
    frame: Box<Frame>,
    strips: Strips,
    band: Vec<P>,
    memory: Memory,
}

impl Scene {
    /// What a [`Board`] with this setup would take.
    pub fn memory(&mut self, setup: Setup) -> Result<Memory, Error> {
        self.plan(&mut Frame::default(), setup).map(|(.., memory)| memory)
    }

    /// The least [`Setup::scratch`] with which it draws, given the rest of a setup.
    pub fn least_scratch(&mut self, setup: Setup) -> usize {
        if let Err(Error::Scratch { least, .. }) = self.memory(Setup { scratch: Some(0), ..setup }) { least } else { 0 }
    }

    /// Leaves the frame with room for any of the scene's frames.
    fn plan(&mut self, frame: &mut Frame, setup: Setup) -> Result<(Needs, Plan, Memory), Error> {
        self.fill_with_everything(frame);
        let needs = Needs::of(frame);
        let pixel_size = self.manifest.settings.format.size();
        let texts = self.texts.iter().map(|text| text.heap_size(&self.world.items[text.item].parts[0]));
        let held = self.heap_size + texts.sum::<usize>() + size_of::<Frame>() + frame.heap_size();
        let cost =
            |plan| held + needs.heap_size(plan) + if setup.strips { needs.band_length(plan) * pixel_size } else { 0 };
        let full = needs.full_plan(setup.cores.max(1), self.target().tile_size);
        let within = |budget| needs.plan_within(full, budget, cost).map_err(|least| Error::Scratch { least, budget });
        let plan = setup.scratch.map_or(Ok(full), within)?;
        let memory = Memory {
            file: self.file_size,
            framebuffer: if setup.strips { 0 } else { needs.size[0] as usize * needs.size[1] as usize * pixel_size },
            scratch: cost(plan),
            stack: plan.cores * STACKS[usize::from(needs.runs_programs())],
        };
        Ok((needs, plan, memory))
    }

    /// Also with what is hidden and what texts may become, to find the most that a frame needs.
    fn fill_with_everything(&mut self, frame: &mut Frame) {
        self.make_room_in(frame);
        self.world.nodes.set_time(0.0);
        self.world.fill_where(frame, Settings { time: 0.0, ..self.manifest.settings }, Vec3::ZERO, |_| true);
        for text in &self.texts {
            let parts = core::slice::from_ref(&text.spare);
            frame.add_overlay(&Object { parts, ..self.world.items[text.item].object() }, Affine3::IDENTITY);
        }
        frame.bounds();
        frame.finish(&self.camera(0.0));
    }

    /// Gives a frame just the room for all of the scene. Lists that grew by doubling would take up to thrice that.
    fn make_room_in(&self, frame: &mut Frame) {
        let mut draws = self.texts.len();
        let mut transforms = self.texts.len();
        let mut count = |parts: &[Part], copies: usize| {
            // Each copy of a blended object is sorted on its own.
            let of_part = |(_, surface): &Part| if surface.material.alpha == Alpha::Blend { copies } else { 1 };
            draws += parts.iter().map(of_part).sum::<usize>();
            transforms += copies;
        };
        for item in self.world.all_items() {
            let copies = item.instances().map_or(1, |instances| instances.repeat.count.iter().product()) as usize;
            match item.batches() {
                [] => count(&item.parts, copies),
                batches => {
                    batches.iter().for_each(|it| count(&item.parts[it.parts.clone()], copies * it.transforms.len()))
                }
            }
        }
        frame.draws.reserve_exact(draws);
        frame.transforms.reserve_exact(transforms);
    }
}

impl<P: Pixel> Board<P> {
    /// Allocates all that drawing will need.
    pub fn new(mut scene: Scene, setup: Setup) -> Result<Self, Error> {
        if scene.manifest.settings.format != P::FORMAT {
            return Err(Error::Format(scene.manifest.settings.format, P::FORMAT));
        }
        let mut frame = Box::default();
        let (needs, plan, memory) = scene.plan(&mut frame, setup)?;
        let strips = Strips::new(&needs, plan, crate::hints::best_simd_level())?;
        let band = alloc::vec![P::default(); if setup.strips { needs.band_length(plan) } else { 0 }];
        Ok(Self { scene, frame, strips, band, memory })
    }

    /// The scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene, to change before the next frame.
    pub fn scene_mut(&mut self) -> &mut Scene {
        self.frame.draws.clear();
        &mut self.scene
    }

    /// What it takes.
    pub fn memory(&self) -> Memory {
        self.memory
    }

    /// Draws the scene at this many seconds, on this core. The framebuffer has its pixels in rows from the top.
    pub fn draw(&mut self, time: f32, framebuffer: &mut [P]) -> Result<(), Error> {
        self.draw_on_cores(time, framebuffer, |work| work())
    }

    /// As [`Board::draw`], on several cores. `share` is called for each pass. It must call the work on each core, this
    /// one included, and return once they all have.
    pub fn draw_on_cores(
        &mut self,
        time: f32,
        framebuffer: &mut [P],
        mut share: impl FnMut(Work<'_>),
    ) -> Result<(), Error> {
        let pixel_count = self.scene.size().iter().map(|&side| side as usize).product();
        if framebuffer.len() != pixel_count {
            return Err(Error::Framebuffer(framebuffer.len(), pixel_count));
        }
        self.build_frame(time);
        Ok(self.strips.draw(&self.frame, framebuffer, &mut share, None, &mut |_, _| {})?)
    }

    /// Draws with no framebuffer. `show` gets the number of a row, and the pixels of some whole rows from there down.
    pub fn draw_strips(&mut self, time: f32, show: impl FnMut(u32, &[P])) -> Result<(), Error> {
        self.draw_strips_on_cores(time, |work| work(), show)
    }

    /// As [`Board::draw_strips`], with `share` as for [`Board::draw_on_cores`].
    pub fn draw_strips_on_cores(
        &mut self,
        time: f32,
        mut share: impl FnMut(Work<'_>),
        mut show: impl FnMut(u32, &[P]),
    ) -> Result<(), Error> {
        if self.band.is_empty() {
            return Err(Error::NoStrips);
        }
        self.build_frame(time);
        Ok(self.strips.draw(&self.frame, &mut self.band, &mut share, None, &mut show)?)
    }

    fn build_frame(&mut self, time: f32) {
        // A baked file has no clips, so the code that plays them stays out of the firmware.
        self.scene.world.nodes.set_time(time);
        self.scene.world.fill(&mut self.frame, Settings { time, ..self.scene.manifest.settings }, Vec3::ZERO);
        self.frame.finish(&self.scene.camera(time));
    }
}
