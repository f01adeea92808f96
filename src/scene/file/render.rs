//! `[render]`.

use crate::frame::Settings;
use crate::model::{ToneMap, srgb};
use crate::tables::{Table, Value, map_rgb};
use crate::{Backend, Error, Options};

const BACKENDS: [(&str, Backend); 3] =
    [("auto", Backend::Auto), ("gpu", Backend::PreferGpu), ("software", Backend::Software)];

impl ToneMap {
    /// As a scene file spells them.
    pub const NAMES: [(&str, Self); 3] = [("none", Self::None), ("neutral", Self::Neutral), ("aces", Self::Aces)];
}

pub(in crate::scene) struct RenderEntry {
    pub settings: Settings,
    pub options: Options,
    pub tone_map: ToneMap,
    pub perspective_correct: bool,
}

impl RenderEntry {
    pub(super) fn read(mut table: Table<'_>) -> Result<Self, Error> {
        let default = Settings::default();
        let linear = table.or("color_space", false, |value| value.choice(&[("display", false), ("linear", true)]))?;
        let mut settings = Settings {
            size: table.or("size", default.size, |value| value.list(|side| side.whole(1..=Settings::MAX_SIDE)))?,
            background: table.or("background", default.background, |value| background(value, linear))?,
            multisample: table.or("samples", 1.0, |value| value.number_if(|n| n == 1.0 || n == 4.0, "1 or 4"))? > 1.0,
            vertex_snap: table.or("vertex_snap", false, Value::boolean)?,
            exposure: table.or("exposure", 1.0, Value::not_negative)?,
            linear,
            ..default
        };
        let options = Options {
            backend: table.or("backend", Backend::Auto, |value| value.choice(&BACKENDS))?,
            threads: table.get("threads", |value| value.whole(1..=Options::MAX_THREADS))?,
            tile_size: table.get("tile_size", |value| value.whole(1..=Settings::MAX_SIDE))?,
            ..Options::default()
        };
        let mut tone_map = table.or("tone_map", ToneMap::None, |value| value.choice(&ToneMap::NAMES))?;
        let perspective_correct = table.or("perspective_correct", true, Value::boolean)?;
        table.finish()?;
        if !linear && (tone_map != ToneMap::None || settings.exposure != 1.0) {
            let key = if tone_map == ToneMap::None { "exposure" } else { "tone_map" };
            table.warn_at(key, format!("`{key}` does nothing without `color_space = \"linear\"`"));
            (tone_map, settings.exposure) = (ToneMap::None, 1.0);
        }
        Ok(Self { settings, options, tone_map, perspective_correct })
    }
}

fn background(value: Value<'_>, linear: bool) -> Result<[u8; 4], Error> {
    let written = value.color(false)?;
    let stored = if linear && value.as_string().is_none() { map_rgb(written, srgb::encode) } else { written };
    Ok(stored.to_array().map(|channel| (channel * 255.0 + 0.5) as u8))
}
