//! The tables of a scene file.

use std::fmt;

use super::splice::Step;

/// A kind of table in a scene file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `[render]`.
    Render,
    /// `[camera]`.
    Camera,
    /// `[environment]`.
    Environment,
    /// `[test]`.
    Test,
    /// `[[light]]`.
    Light,
    /// `[[object]]`.
    Object,
    /// `[[sprite]]`.
    Sprite,
    /// `[[text]]`.
    Text,
    /// `[[post]]`.
    Post,
    /// `[[buffer]]`.
    Buffer,
}

impl Kind {
    pub(crate) const ALL: [Self; 10] = [
        Self::Render,
        Self::Camera,
        Self::Environment,
        Self::Light,
        Self::Object,
        Self::Sprite,
        Self::Text,
        Self::Post,
        Self::Buffer,
        Self::Test,
    ];

    /// What its heading says.
    pub fn name(self) -> &'static str {
        match self {
            Self::Render => "render",
            Self::Camera => "camera",
            Self::Environment => "environment",
            Self::Test => "test",
            Self::Light => "light",
            Self::Object => "object",
            Self::Sprite => "sprite",
            Self::Text => "text",
            Self::Post => "post",
            Self::Buffer => "buffer",
        }
    }

    /// Whether a scene may have several.
    pub fn is_listed(self) -> bool {
        !matches!(self, Self::Render | Self::Camera | Self::Environment | Self::Test)
    }

    /// The table of this kind at an index.
    pub const fn at(self, index: usize) -> Entry {
        Entry { kind: self, index }
    }
}

/// One table of a scene file. Removing a table moves the later ones of its kind up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// Its kind.
    pub kind: Kind,
    /// Its place among those of its kind, from 0.
    pub index: usize,
}

impl Entry {
    /// `[render]`.
    pub const RENDER: Self = Kind::Render.at(0);
    /// `[camera]`.
    pub const CAMERA: Self = Kind::Camera.at(0);
    /// `[environment]`.
    pub const ENVIRONMENT: Self = Kind::Environment.at(0);
    /// `[test]`.
    pub const TEST: Self = Kind::Test.at(0);

    pub(super) fn path(self) -> Vec<Step<'static>> {
        [Step::Key(self.kind.name())]
            .into_iter()
            .chain(self.kind.is_listed().then_some(Step::Index(self.index)))
            .collect()
    }

    /// The way to a key such as `uniforms.uLamps[1].power`.
    pub(super) fn path_to(self, key: &str) -> Vec<Step<'_>> {
        let parts = key.split(['.', '[']).map(|part| {
            part.strip_suffix(']').and_then(|index| index.parse().ok()).map_or(Step::Key(part), Step::Index)
        });
        self.path().into_iter().chain(parts).collect()
    }
}

/// As messages call it: `camera`, or `light 2` for the second.
impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.kind.name())?;
        if self.kind.is_listed() { write!(formatter, " {}", self.index + 1) } else { Ok(()) }
    }
}
