//! The scene graph: named nodes, items, clips and lights, and their state at a time.
//!
//! Scene files, baked files and apps all fill a [`World`], and it alone fills their frames, so the desktop and a board
//! work out the same bits. An app's own objects last one frame, and go straight through [`add_instances`].

// A baked file has no clips, and its world comes ready made.
#![cfg_attr(not(feature = "std"), allow(dead_code, unused_imports))]

pub(crate) mod framing;
#[cfg(feature = "std")]
pub(crate) mod hierarchy;
mod item;
mod label;
#[cfg(feature = "std")]
pub(crate) mod mixer;
mod node;
#[cfg(feature = "std")]
mod player;
pub(crate) mod pose;
mod post;
#[cfg(feature = "std")]
pub(crate) mod rig;
pub(crate) mod viewpoint;

use alloc::vec::Vec;

use glam::Vec3;

pub use item::Item;
pub(crate) use item::{Batch, Instances, Part, Placement, add_batches, add_instances};
pub(crate) use label::Label;
pub(crate) use node::{Local, Node, NodeTree, Trs};
#[cfg(feature = "std")]
pub(crate) use player::Player;
pub(crate) use post::{BufferSize, Post, PostStage};

use crate::frame::{DebugView, Frame, Lighting, Settings, held};
use crate::model::Light;
#[cfg(feature = "std")]
use crate::model::{Environment, EyeSpace, Fit};

/// While several clips skin or morph no more vertices than this, those are moved at once to find their exact boxes,
/// which fit the shadow maps best. A crowd's boxes come from its joints, and the back end moves its vertices.
#[cfg(feature = "std")]
const MOST_MEASURED_VERTICES: usize = 1 << 15;

/// It keeps its memory, so a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct World {
    pub nodes: NodeTree,
    /// In the order of adding to a frame.
    pub items: Vec<Item>,
    /// One for each item whose model has a rig.
    #[cfg(feature = "std")]
    pub players: Vec<Player>,
    /// With the buffers.
    pub posts: Vec<Post>,
    /// Present if it is not the default.
    pub step_rate: Option<f64>,
    pub debug_view: Option<DebugView>,
    #[cfg(feature = "std")]
    pub effects: Option<alloc::sync::Arc<crate::frame::Effects>>,
    /// Those of its lights that belong to a model.
    pub attachments: Vec<Attachment>,
    lights: Vec<Light>,
    /// What is drawn of `lights`.
    lighting: Lighting,
}

/// A light that follows a node of one copy of an item's model.
pub(crate) struct Attachment {
    /// Among the world's.
    pub light: usize,
    pub item: usize,
    pub copy: usize,
    pub node: usize,
}

impl World {
    pub fn lights(&self) -> &[Light] {
        &self.lights
    }

    pub fn lighting(&self) -> &Lighting {
        &self.lighting
    }

    /// Each frame chooses among them, if there are too many.
    #[cfg(feature = "std")]
    pub fn set_lights(&mut self, lights: &[Light], environment: Option<&Environment>, view: Option<&EyeSpace>) {
        self.store_lights(lights);
        self.lighting.set(lights, environment, view);
    }

    /// What rounding to 32 bits took off each light's position.
    pub fn set_light_remainders(&mut self, remainders: &[Vec3]) {
        self.lighting.remainders = remainders.to_vec();
    }

    /// For a board, and for baked shaders.
    pub fn set_fixed_lights(&mut self, lights: &[Light]) {
        self.store_lights(lights);
        self.lighting.set_fixed(lights);
    }

    fn store_lights(&mut self, lights: &[Light]) {
        self.lights.clear();
        self.lights.reserve_exact(lights.len());
        self.lights.extend_from_slice(lights);
    }

    pub fn set_light(&mut self, index: usize, light: Light) {
        self.lights[index] = light;
        self.lighting.set_fixed(&self.lights);
    }

    /// The items, and then those of the posts.
    pub fn all_items(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().chain(self.posts.iter().map(|post| &post.item))
    }

    pub fn all_items_mut(&mut self) -> impl Iterator<Item = &mut Item> {
        self.items.iter_mut().chain(self.posts.iter_mut().map(|post| &mut post.item))
    }

    /// The item that has this id in a frame.
    pub fn item_with_id(&self, id: u32) -> Option<&Item> {
        // A 3D object's id is its index, and there may be very many of those.
        self.items.get(id as usize).into_iter().chain(self.all_items()).find(|item| item.object().id == id)
    }

    /// The seconds of the longest clip that is played.
    #[cfg(feature = "std")]
    pub fn clip_duration(&self) -> f32 {
        self.players.iter().map(Player::duration).fold(0.0, f32::max)
    }

    /// Moves the nodes and plays the clips.
    pub fn set_time(&mut self, time: f32) {
        self.nodes.set_time(time);
        #[cfg(feature = "std")]
        self.play_fitted(|_| time, self.fit());
        #[cfg(feature = "std")]
        self.move_attached_lights();
    }

    #[cfg(feature = "std")]
    fn move_attached_lights(&mut self) {
        for &Attachment { light, item, copy, node } in &self.attachments {
            let player = &self.players[self.players.partition_point(|player| player.item < item)];
            let Some(model) =
                self.items[item].instances().and_then(|all| all.copies(&self.nodes, Vec3::ZERO).nth(copy))
            else {
                continue;
            };
            let node = player.posture.transform(node);
            let position = model.transform_point3(node.translation.as_vec3());
            let direction = model.transform_vector3(-node.matrix3.z_axis.as_vec3()).normalize_or(Vec3::NEG_Y);
            if position.is_finite() {
                self.lights[light] = Light { position, direction, ..self.lights[light] };
                self.lighting.move_light(light, position, direction);
            }
        }
    }

    /// `time` gives a clip's time from its duration.
    #[cfg(feature = "std")]
    pub fn play_clips(&mut self, time: impl Fn(f32) -> f32) {
        self.play_fitted(time, Fit::Exact);
    }

    #[cfg(feature = "std")]
    fn fit(&self) -> Fit {
        let counts = || self.players.iter().map(Player::moving_vertex_count).filter(|&count| count > 0);
        if counts().count() > 1 && counts().sum::<usize>() > MOST_MEASURED_VERTICES { Fit::Loose } else { Fit::Exact }
    }

    #[cfg(feature = "std")]
    fn play_fitted(&mut self, time: impl Fn(f32) -> f32, fit: Fit) {
        for player in &mut self.players {
            player.play(time(player.duration()), &mut self.items[player.item], fit);
        }
    }

    /// Begins a frame that counts from an origin, and adds all that is visible as it stood at the time that was last
    /// set.
    pub fn fill(&self, frame: &mut Frame, settings: Settings, origin: Vec3) {
        self.fill_where(frame, settings, origin, |item| item.is_visible);
        #[cfg(feature = "std")]
        self.effects.iter().for_each(|effects| frame.set_effects(effects));
    }

    /// The same with no 2D content and no posts.
    pub fn fill_with_objects(&self, frame: &mut Frame, settings: Settings, origin: Vec3) {
        self.fill_where(frame, settings, origin, |item| item.is_visible && item.instances().is_some());
    }

    pub fn fill_where(&self, frame: &mut Frame, settings: Settings, origin: Vec3, is_wanted: impl Fn(&Item) -> bool) {
        frame.begin(settings, &self.lighting);
        frame.set_origin(origin);
        self.step_rate.inspect(|&rate| frame.set_step_rate(rate));
        self.debug_view.inspect(|&view| frame.set_debug_view(view));
        self.items.iter().filter(|item| is_wanted(item)).for_each(|item| item.add_to(frame, &self.nodes));
        self.posts.iter().filter(|post| is_wanted(&post.item)).for_each(|post| post.add_to(frame));
    }

    /// The bytes that it holds on the heap, but for its players, meshes and surfaces. A node shares its item's name.
    pub fn heap_size(&self) -> usize {
        let lists = held(&self.items) + held(&self.posts) + held(&self.lights);
        let items: usize = self.all_items().map(Item::heap_size).sum();
        lists + items + self.nodes.heap_size() + self.lighting.heap_size()
    }
}
