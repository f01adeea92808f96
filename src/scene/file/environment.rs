//! `[environment]`.

use crate::Error;
use crate::tables::{Reference, Table, Value};

pub(in crate::scene) struct EnvironmentEntry {
    /// `None` is the built-in studio.
    pub image: Option<Reference>,
    pub intensity: f32,
    pub rotation: f32,
    pub is_shown: bool,
}

impl EnvironmentEntry {
    pub(super) fn read(value: Value<'_>) -> Result<Self, Error> {
        let mut table: Table<'_> = value.table()?;
        let entry = Self {
            image: table.get("image", Value::reference)?,
            intensity: table.or("intensity", 1.0, Value::not_negative)?,
            rotation: table.or("rotation", 0.0, Value::number)?,
            is_shown: table.or("background", false, Value::boolean)?,
        };
        table.finish().map(|()| entry)
    }
}
