//! One copy of a model with a pose and a look of its own.

mod animation;
mod name_or_index;
mod nodes;
mod pieces;

use std::sync::Arc;

pub use name_or_index::NameOrIndex;
pub use nodes::NodeInfo;
use pieces::Appearance;
pub(in crate::app) use pieces::{Piece, Pieces};

use super::{Assets, MeshId};
use crate::app::{Engine, Object};
use crate::model::{Bounds, Fit, Id, Mesh};
use crate::world::mixer::Mixer;
use crate::world::rig::{Posture, Rig};
use crate::{Error, Result};

/// One copy of a model with its own pose, clips and look for each node. Any number of them share the model's meshes
/// and textures. [`Engine::actor`] makes one, and [`Canvas::draw_actor`](crate::app::Canvas::draw_actor) draws it.
///
/// Nodes, clips and morphs are given [by name or by index](NameOrIndex). The default has none, and cannot be drawn.
///
/// ```no_run
/// # use twinlight::prelude::*;
/// # let mut engine = Engine::new(Config::default());
/// let knight = engine.load_mesh("knight.glb")?;
/// let mut hero = engine.actor(knight)?;
/// hero.set_visible("Helmet", false)?;
/// hero.play("Walk", 0.2)?;
/// engine.step(&mut |engine: &mut Engine| {
///     hero.advance(engine.delta())?;
///     engine.canvas(&View::default()).draw_actor(&mut hero, Affine3::IDENTITY)
/// })?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Actor {
    /// What holds for all of it: its tint, material, layer, id and so on. Its mesh must stay.
    pub object: Object,
    figure: Figure,
    mixer: Mixer,
    posture: Posture,
    /// For each node.
    appearances: Vec<Appearance>,
    pieces: Pieces,
    stage: Stage,
}

/// What all of a model's actors share.
#[derive(Clone, Default)]
pub(super) struct Figure {
    /// Tells it from what the same handle held before.
    id: Option<Id>,
    rig: Arc<Rig>,
    /// In the bind pose.
    meshes: Arc<[Arc<Mesh>]>,
    /// The point of the mesh's space that the rig counts from.
    origin: glam::Vec3,
}

/// How much has been worked out since the last change.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    Changed,
    Posed,
    /// Its pieces too.
    Listed,
}

impl Engine {
    /// A new actor of a mesh, in its rest pose. Only a glTF model or one from a
    /// [`ModelBuilder`](crate::app::ModelBuilder) has more than one node.
    pub fn actor(&self, mesh: MeshId) -> Result<Actor> {
        let stored = self.assets.meshes.get(mesh)?;
        if stored.chunks.is_some() {
            return Err(Error::Argument("a cloud or a polyline has no nodes, so it needs no actor".into()));
        }
        Ok(Actor::new(mesh, stored.figure().clone()))
    }
}

impl Figure {
    pub fn new(rig: Arc<Rig>, meshes: Arc<[Arc<Mesh>]>, origin: glam::Vec3) -> Self {
        Self { id: Some(Id::next()), rig, meshes, origin }
    }

    /// As the mesh is drawn with no actor.
    pub fn rest_pieces(&self) -> Pieces {
        let mut posture = self.rig.posture();
        let mut pieces = Pieces::default();
        self.rig.pose(None, 0.0, &mut posture);
        pieces.list(self, &mut posture, &vec![Appearance::default(); self.rig.nodes.nodes().len()], Fit::Exact);
        pieces
    }
}

impl Actor {
    fn new(mesh: MeshId, figure: Figure) -> Self {
        Self {
            object: Object::new(mesh),
            mixer: Mixer::new(&figure.rig),
            posture: figure.rig.posture(),
            appearances: vec![Appearance::default(); figure.rig.nodes.nodes().len()],
            pieces: Pieces::default(),
            stage: Stage::Changed,
            figure,
        }
    }

    /// A box around its visible nodes as they are posed, in the model's space. Around a skin it has some room to spare.
    pub fn bounds(&mut self) -> Result<Bounds> {
        self.list()?;
        Ok(self.pieces.bounds(&self.figure))
    }

    /// What it draws.
    pub(in crate::app) fn pieces(&mut self, assets: &Assets) -> Result<&Pieces> {
        if assets.meshes.get(self.object.mesh)?.figure().id != self.figure.id {
            let cause = "the actor was made from another mesh, or its mesh has been updated since; make a new one";
            return Err(Error::Argument(cause.into()));
        }
        self.list()?;
        Ok(&self.pieces)
    }

    fn pose(&mut self) -> Result<&Posture> {
        if self.stage < Stage::Posed {
            self.check_clips()?;
            self.figure.rig.blend(self.mixer.samples(), &mut self.posture);
            self.stage = Stage::Posed;
        }
        Ok(&self.posture)
    }

    fn list(&mut self) -> Result {
        self.pose()?;
        if self.stage < Stage::Listed {
            self.pieces.list(&self.figure, &mut self.posture, &self.appearances, Fit::Loose);
            self.stage = Stage::Listed;
        }
        Ok(())
    }
}

impl Default for Actor {
    fn default() -> Self {
        Self::new(MeshId::default(), Figure::default())
    }
}

impl std::fmt::Debug for Actor {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Actor").field("object", &self.object).field("rig", &self.figure.rig).finish()
    }
}
