//! The keys of an `[[object]]` that change its material. One that is `None` is left to the model.

use glam::Vec4;

use crate::model::{Alpha, Filter, Material, Pbr, Shading};
use crate::scene::schema::types::{Boolean, Choice, Color, SHARE};
use crate::scene::schema::{FileKind, Need, Type, keys};
use crate::tables::Reference;

const PBR: Need = Need::Is("shading", &["pbr"]);

keys! {
    pub(in crate::scene) struct MaterialKeys as "Surface" {
        /// multiplies the surface's colour
        tint: Vec4 = Color.or(Vec4::ONE),
        /// where and how light is worked out
        shading: Option<Shading> = Choice(&Shading::NAMES).inherited(Shading::default()),
        /// for `pbr`; it multiplies the model's map of it
        metallic: Option<f32> = SHARE.inherited(Pbr::default().metallic).needs(PBR),
        /// for `pbr`; it multiplies the model's map of it
        roughness: Option<f32> = SHARE.inherited(Pbr::default().roughness).needs(PBR),
        /// one image for all parts
        texture: Option<Reference> = FileKind::Image.optional().described("the model's"),
        /// how [textures are read](#textures); `"auto"` is `"anisotropic"` with `pbr`, else `"trilinear"`
        filter: Option<Filter> = Choice(&Filter::NAMES).inherited(Filter::default()),
        /// `"cutout"` leaves holes where alpha is under 0.5, or the model's own cutoff; `"blend"` is translucent
        alpha: Option<Alpha> = Choice(&Alpha::NAMES).inherited(Alpha::default()),
        /// `true` draws back faces too
        double_sided: Option<bool> = Boolean.inherited(Material::default().double_sided),
    }
}
