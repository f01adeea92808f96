//! Fills a world from a scene file: joins its entries to their assets, and compiles their surfaces.

use std::ops::RangeFrom;
use std::sync::Arc;

use glam::{Affine3, DVec3, Vec2, Vec3};

use super::assets::{self, Assets};
use super::file::{
    self, BufferEntry, HookEntry, ObjectEntry, ObjectKeys, PostEntry, SceneFile, Shape, SpriteEntry, TextEntry,
};
use super::hook_values::HookSetter;
use super::materials::MaterialOverrides;
use super::primitives;
use super::{Primitive, Shared, finish, text};
use crate::Error;
use crate::frame::layer::Rect;
use crate::frame::{Effects, Frame, Lighting, Object};
use crate::import::Model;
use crate::limits::{self, Tally};
use crate::model::{Alpha, Filter, Material, Mesh, Sampler, Shading, Texture, Wrap};
use crate::shader::{Hook, Library, Style, SurfaceRequest, Uniforms, Usage};
use crate::world::pose::{self, Pose};
use crate::world::{Instances, Item, Label, Local, Node, NodeTree, Part, Placement, Player, Post, PostStage, World};

pub(super) struct Assembler<'a> {
    file: &'a SceneFile,
    assets: &'a Assets,
    library: Library,
    shared: &'a Shared,
    /// Items are numbered as they are made, so an object's id is its index in the file.
    ids: RangeFrom<u32>,
    /// From (0, 0) to (1, 1), with the same uv.
    unit_square: Arc<Mesh>,
    typesetter: text::Typesetter,
    drawn: Tally,
    /// Whether some surface wants light.
    pub needs_light: bool,
    pub text_areas: Vec<Rect>,
}

impl<'a> Assembler<'a> {
    pub fn new(
        file: &'a SceneFile,
        assets: &'a Assets,
        lighting: &Lighting,
        shared: &'a Shared,
    ) -> Result<Self, Error> {
        let mut style = Style::new(lighting);
        style.linear = file.render.settings.linear;
        style.tone_map = file.render.tone_map;
        style.perspective_correct = file.render.perspective_correct;
        style.is_board = file.render.settings.format.is_board();
        style.has_occlusion = finish::of(file).has_occlusion;
        style.may_refine = style.has_occlusion && file.render.refine.map_or(shared.is_for_studio, |count| count > 1);
        let keeps_alpha = !file.posts.is_empty() && file.posts.iter().all(|post| !post.replaces_alpha);
        style.is_opaque = keeps_alpha && file.render.settings.background[3] == u8::MAX && !style.is_board;
        style.instrumentation = shared.instrumentation;
        let unit_square = Arc::new(primitives::unit_square());
        Ok(Self {
            file,
            assets,
            library: Library::with_environment(style, assets.environment.clone())
                .fogged(finish::fog(file, assets))
                .sharing(&shared.shaders),
            shared,
            ids: 0..,
            unit_square,
            typesetter: text::Typesetter::default(),
            drawn: Tally::default(),
            needs_light: false,
            text_areas: Vec::new(),
        })
    }

    pub fn fill(&mut self, world: &mut World) -> Result<(), Error> {
        let file = self.file;
        let nodes = file.objects.iter().map(|entry| self.object(entry, world)).collect::<Result<_, _>>()?;
        world.nodes = NodeTree::new(nodes, file.parents_first.iter().copied());
        for (entry, number) in file.sprites.iter().zip(1..) {
            world.items.push(self.sprite(entry, Label::Numbered("sprite", number))?);
        }
        for (entry, number) in file.texts.iter().zip(1..) {
            world.items.push(self.text(entry, Label::Numbered("text", number))?);
        }
        for (entry, number) in file.posts.iter().zip(1..) {
            world.posts.push(self.post(entry, Label::Numbered("post", number))?);
        }
        for (entry, number) in file.buffers.iter().zip(1..) {
            world.posts.push(self.buffer(entry, Label::new(Some(&entry.name), "buffer", number))?);
        }
        world.step_rate = Some(file.render.step_rate).filter(|&rate| rate != Frame::DEFAULT_STEP_RATE);
        if file.environment.as_ref().is_some_and(|environment| environment.background) {
            // Before the sprites, so that it lies below even those of the lowest layer.
            world.items.insert(file.objects.len(), self.background()?);
        }
        Ok(())
    }

    pub fn effects(&self) -> Effects {
        let square = Arc::clone(&self.unit_square);
        Effects::new(finish::of(self.file), self.assets.environment.clone(), square, self.library.effects())
    }

    pub fn ground(&mut self) -> Result<Part, Error> {
        let mesh = Arc::clone(&self.model(&Shape::Primitive(Primitive::Plane), None)?.parts()[0].0);
        let surface = self.library.shadow_catcher(&mesh)?;
        Ok((mesh, surface))
    }

    /// Adds its item and its player, and returns the node that they stand at.
    fn object(&mut self, entry: &ObjectEntry, world: &mut World) -> Result<Node, Error> {
        let index = world.items.len();
        let model = self.model(&entry.shape, entry.segments)?;
        entry.count_in(&self.file.source, &mut self.drawn, model.tally())?;
        let parts = self.parts(index, &model)?;
        let clip = entry.keys.animation.choose(&self.file.source, &Vec::from_iter(model.clip_names()))?;
        if let Some(rig) = model.rig() {
            let is_playing = !self.assets.converter.target.is_board();
            world.players.push(Player::new(index, &parts, Arc::clone(rig), clip, is_playing));
        }
        let ObjectKeys { order: layer, cast_shadows, repeat, .. } = entry.keys;
        let tint = entry.material.tint;
        let max_displacement = entry.displace.max_displacement;
        let values = Object { tint, layer, cast_shadows, max_displacement, ..hook_values(&entry.hook) };
        let label = Label::new(entry.keys.name.as_deref(), "object", index + 1);
        let instances = Instances { node: index, origin: model.origin(), repeat, batches: Vec::new() };
        world.items.push(self.item(label.clone(), parts, Placement::Node(instances), values));
        Ok(Node { label, parent: entry.parent_index, local: Local::Pose(entry.placed(&model)) })
    }

    fn parts(&mut self, index: usize, model: &Model) -> Result<Vec<Part>, Error> {
        let entry = &self.file.objects[index];
        let absorbs = model.parts().iter().any(|(_, own)| own.pbr.attenuation_distance.is_finite());
        let scale = if absorbs { self.file.scale_of(index, model) } else { 1.0 };
        let overrides =
            MaterialOverrides { entry, assets: self.assets, is_linear: self.file.render.settings.linear, scale };
        let (hook, uniforms) = self.hook(&entry.hook)?.unzip();
        let materials = Vec::from_iter(model.parts().iter().enumerate().map(|(part, (mesh, own))| {
            let mut material = overrides.material(own, mesh.topology());
            material.double_sided &= !model.is_twinned(part);
            if entry.material.alpha.is_none() && hook.is_some_and(|hook| hook.scene_read().is_some()) {
                material.alpha = Alpha::Blend;
            }
            if entry.material.shading.is_none() && hook.is_some_and(|hook| hook.makes_material()) {
                material.shading = Shading::Pbr;
            }
            self.assets.converter.material(material, hook.is_some())
        }));
        // Surfaces are made one by one, and would each wait for its texture's copy.
        let _copies = Material::drawn_textures(&materials, entry.material.tint.w);
        let mut parts = Vec::with_capacity(materials.len());
        for ((mesh, _), material) in model.parts().iter().zip(materials) {
            let is_lit_from_around = material.shading == Shading::Pbr && self.assets.environment.is_some();
            self.needs_light |= material.shading != Shading::Unlit && !is_lit_from_around;
            let request = SurfaceRequest {
                hook,
                uniforms: uniforms.as_ref(),
                displace_normals: entry.displace.displace_normals,
                opacity: entry.material.tint.w,
                ..SurfaceRequest::new(mesh, &material)
            };
            parts.push((Arc::clone(mesh), self.library.surface(&request)?));
        }
        Ok(parts)
    }

    fn background(&mut self) -> Result<Item, Error> {
        let material = Material::default();
        let request = SurfaceRequest { usage: Usage::Background, ..SurfaceRequest::new(&self.unit_square, &material) };
        let part = (Arc::clone(&self.unit_square), self.library.surface(&request)?);
        Ok(Item::background(part, self.next_id()))
    }

    fn sprite(&mut self, entry: &SpriteEntry, label: Label) -> Result<Item, Error> {
        let texture = entry.keys.image.as_ref().map(|image| Arc::clone(self.assets.textures.get(image)));
        let own_size = texture.as_ref().map(|texture| Vec2::from(texture.size(0).map(|side| side as f32)));
        let material = Material { alpha: entry.keys.alpha, ..clamped(texture, entry.keys.filter) };
        let mut item = self.overlay(label, Arc::clone(&self.unit_square), material, entry.placement)?;
        item.position = entry.placement.position;
        item.size = entry.keys.size.or(own_size).unwrap_or_default();
        Ok(item)
    }

    fn text(&mut self, entry: &TextEntry, label: Label) -> Result<Item, Error> {
        let source = &self.file.source;
        let TextEntry { placement, height, align, vertical_align, .. } = *entry;
        let linear = self.file.render.settings.linear;
        let fonts = &self.assets.fonts(entry);
        let style = text::TextStyle { fonts, height, align, color: placement.color.truncate(), linear };
        let cause = "this text has too many different letters for its `height`; split it, or make it smaller";
        let text::Typeset { mesh, atlas, block } =
            self.typesetter.typeset(&entry.text, &style).ok_or_else(|| source.error(entry.span.clone(), cause))?;
        if let Some(missing) = block.missing.map(text::describe_missing) {
            source.warn_at(entry.span.clone(), format!("{missing}; add a font that has it to `fallback_fonts`"));
        }
        let too_large = |excess| source.error(entry.span.clone(), format!("with this the scene has {excess}"));
        limits::check(self.typesetter.atlas_texels(), "texels of glyphs", limits::GLYPH_TEXELS).map_err(too_large)?;
        let placement = file::Placement { color: text::tint(&mesh, placement.color), ..placement };
        let mut item = self.overlay(label, Arc::new(mesh), clamped(Some(atlas), Filter::Point), placement)?;
        item.position = block.corner(placement.position, align, vertical_align);
        let [x, y] = item.position.to_array().map(|place| place as i32);
        self.text_areas.push(Rect { x, y, width: block.size.x as u32, height: block.size.y as u32 });
        Ok(item)
    }

    fn post(&mut self, entry: &PostEntry, label: Label) -> Result<Post, Error> {
        // Shadertoy ignores alpha, so its shaders leave anything there.
        let is_glsl = entry.hook.shader.as_ref().is_some_and(|shader| self.assets.hooks.get(shader).is_glsl());
        Ok(Post { item: self.full_screen(&entry.hook, entry.replaces_alpha && !is_glsl, label)?, stage: entry.stage })
    }

    fn buffer(&mut self, entry: &BufferEntry, label: Label) -> Result<Post, Error> {
        if let Some(shader) = &entry.hook.shader
            && let Some(name) = self.assets.hooks.get(shader).scene_read()
        {
            let cause = format!("this hook reads `{name}`, but buffers run before the scene is drawn");
            return Err(assets::at(&self.file.source, shader, cause));
        }
        Ok(Post { item: self.full_screen(&entry.hook, true, label)?, stage: PostStage::Buffer(entry.size) })
    }

    fn full_screen(&mut self, entry: &HookEntry, replaces_alpha: bool, label: Label) -> Result<Item, Error> {
        let (hook, uniforms) = self.hook(entry)?.unzip();
        if let Some(shader) = entry.shader.as_ref().filter(|_| hook.is_some_and(|hook| !hook.shades())) {
            let cause = "a hook that runs over the picture must define `float4 Shade(Fragment f)`";
            return Err(assets::at(&self.file.source, shader, cause));
        }
        let material = clamped(None, Filter::Bilinear);
        let request = SurfaceRequest::new(&self.unit_square, &material);
        let request =
            SurfaceRequest { usage: Usage::Post, replaces_alpha, hook, uniforms: uniforms.as_ref(), ..request };
        let parts = vec![(Arc::clone(&self.unit_square), self.library.surface(&request)?)];
        Ok(self.item(label, parts, Placement::FullScreen, hook_values(entry)))
    }

    fn overlay(
        &mut self,
        label: Label,
        mesh: Arc<Mesh>,
        material: Material,
        placement: file::Placement,
    ) -> Result<Item, Error> {
        let material = self.assets.converter.overlay(material, !mesh.colors().is_empty());
        let request = SurfaceRequest { usage: Usage::Overlay, ..SurfaceRequest::new(&mesh, &material) };
        let surface = self.library.surface(&request)?;
        let values = Object { tint: placement.color, layer: placement.order, ..Object::new(&[]) };
        Ok(self.item(label, vec![(mesh, surface)], Placement::Rectangle, values))
    }

    fn item(&mut self, label: Label, parts: Vec<Part>, placement: Placement, values: Object<'static>) -> Item {
        Item::new(label, parts, placement, Object { id: self.next_id(), ..values })
    }

    fn next_id(&mut self) -> u32 {
        self.ids.next().unwrap_or(0)
    }

    fn model(&self, shape: &Shape, segments: Option<u32>) -> Result<Model, Error> {
        match shape {
            Shape::Model(model) | Shape::FittedModel(model) => Ok(self.assets.models.get(model).clone()),
            Shape::Primitive(primitive) => self.shared.primitives.get_or_make((*primitive, segments), || {
                primitive
                    .divided(segments)
                    .map(Model::from_mesh)
                    .map_err(|cause| Error::unusable(&self.file.source.path, cause))
            }),
        }
    }

    fn hook(&self, entry: &HookEntry) -> Result<Option<(&'a Arc<Hook>, Uniforms)>, Error> {
        HookSetter { file: self.file, assets: self.assets, shared: self.shared }.hook(entry)
    }
}

fn hook_values(entry: &HookEntry) -> Object<'static> {
    Object { params: entry.params, color: entry.color, ..Object::new(&[]) }
}

fn clamped(texture: Option<Arc<Texture>>, filter: Filter) -> Material {
    Material { texture, sampler: Sampler { filter, wrap: [Wrap::Clamp; 2] }, ..Material::default() }
}

pub(super) fn fitted(model: &Model, pose: Pose) -> Pose {
    let turn = pose::rotation(pose.rotation);
    let bounds = model.bounds().transformed(&Affine3::from_mat3(turn.as_mat3()));
    let longest = f64::from(bounds.half_size().max_element()) * 2.0;
    let scale = if longest > 0.0 { 1.0 / longest } else { 1.0 };
    let foot = turn * model.origin() + Vec3 { y: bounds.min.y, ..bounds.centre() }.as_dvec3();
    Pose { position: DVec3::NEG_Y * 0.5 - foot * scale, scale: DVec3::splat(scale), ..pose }
}
