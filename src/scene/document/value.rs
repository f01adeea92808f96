//! What a key holds.

use std::fmt;

use glam::{DVec3, Vec2, Vec3, Vec4};
use toml_edit::{Item, Key};

/// What a key of a scene holds. Booleans, numbers, strings, arrays and glam's vectors convert into it, and it is
/// displayed as TOML.
///
/// ```
/// use twinlight::document::Value;
///
/// assert_eq!(Value::from([0.1f32, 2.0, -3.0]).to_string(), "[0.1, 2, -3]");
/// assert_eq!(Value::from([1, 2]).numbers(), Some(vec![1.0, 2.0]));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `true` or `false`.
    Boolean(bool),
    /// A number, whole or not.
    Number(f64),
    /// A word, a name, a path or a `#hex` colour.
    Text(String),
    /// A vector, a colour or any other list.
    List(Vec<Value>),
    /// Keys with their values, in order.
    Table(Vec<(String, Value)>),
}

impl Value {
    /// The boolean, if it is one.
    pub fn boolean(&self) -> Option<bool> {
        if let Self::Boolean(boolean) = *self { Some(boolean) } else { None }
    }

    /// The number, if it is one.
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    /// The text, if it is one.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Every number of a number or of nested lists, with a boolean as 0 or 1.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        match self {
            Self::Boolean(boolean) => Some(vec![(*boolean).into()]),
            Self::Number(number) => Some(vec![*number]),
            Self::List(items) => Some(items.iter().map(Self::numbers).collect::<Option<Vec<_>>>()?.concat()),
            Self::Text(_) | Self::Table(_) => None,
        }
    }

    /// A list of three numbers; or one number three times, as `scale` takes it.
    pub fn vector(&self) -> Option<DVec3> {
        self.number().map(DVec3::splat).or_else(|| Some(DVec3::from_array(self.numbers()?.try_into().ok()?)))
    }

    /// A colour's red, green, blue and alpha as they are written, with 1 for full.
    pub fn color(&self) -> Option<Vec4> {
        let listed = || Some(Vec::from_iter(self.numbers()?.into_iter().map(|number| number as f32)));
        self.text().map_or_else(|| crate::tables::with_alpha(&listed()?), crate::tables::hex_color)
    }

    /// From TOML.
    #[cfg(feature = "studio")]
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::of_value(&text.trim().parse().ok()?)
    }

    pub(super) fn of_item(item: &Item) -> Option<Self> {
        match (item.as_table_like(), item.as_array_of_tables()) {
            (Some(table), _) => Some(Self::of_table(table)),
            (_, Some(tables)) => Some(Self::List(tables.iter().map(|table| Self::of_table(table)).collect())),
            _ => Self::of_value(item.as_value()?),
        }
    }

    fn of_table(table: &dyn toml_edit::TableLike) -> Self {
        Self::Table(table.iter().filter_map(|(key, item)| Some((key.to_owned(), Self::of_item(item)?))).collect())
    }

    pub(super) fn of_value(value: &toml_edit::Value) -> Option<Self> {
        Some(match value {
            toml_edit::Value::String(text) => Self::Text(text.value().clone()),
            toml_edit::Value::Integer(whole) => Self::Number(*whole.value() as f64),
            toml_edit::Value::Float(number) => Self::Number(*number.value()),
            toml_edit::Value::Boolean(boolean) => Self::Boolean(*boolean.value()),
            toml_edit::Value::Array(items) => Self::List(items.iter().filter_map(Self::of_value).collect()),
            toml_edit::Value::InlineTable(table) => Self::of_table(table),
            toml_edit::Value::Datetime(_) => return None,
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean(boolean) => write!(formatter, "{boolean}"),
            Self::Number(number) if number.is_nan() => write!(formatter, "nan"),
            // Adding zero takes the sign off a negative one.
            Self::Number(number) if number.abs() < 1e15 => write!(formatter, "{}", number + 0.0),
            Self::Number(number) => write!(formatter, "{number:e}"),
            // JSON's strings are TOML's too, and stay on one line.
            Self::Text(text) => write!(formatter, "{}", serde_json::Value::from(&**text)),
            Self::List(items) => {
                write!(formatter, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(", "))
            }
            Self::Table(entries) if entries.is_empty() => write!(formatter, "{{}}"),
            Self::Table(entries) => {
                let entries = entries.iter().map(|(key, value)| format!("{} = {value}", Key::new(key)));
                write!(formatter, "{{ {} }}", Vec::from_iter(entries).join(", "))
            }
        }
    }
}

macro_rules! convert {
    ($($from:ty => $convert:expr;)+) => {
        $(impl From<$from> for Value {
            fn from(value: $from) -> Self {
                $convert(value)
            }
        })+
    };
}

convert! {
    bool => Self::Boolean;
    f64 => Self::Number;
    i32 => |whole: i32| Self::Number(whole.into());
    u32 => |whole: u32| Self::Number(whole.into());
    // By way of its shortest digits, so that 0.1 stays 0.1.
    f32 => |number: f32| Self::Number(number.to_string().parse().unwrap_or(f64::NAN));
    String => Self::Text;
    &str => |text: &str| Self::Text(text.to_owned());
    Vec2 => |vector: Vec2| vector.to_array().into();
    Vec3 => |vector: Vec3| vector.to_array().into();
    Vec4 => |vector: Vec4| vector.to_array().into();
    DVec3 => |vector: DVec3| vector.to_array().into();
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(T::into).collect())
    }
}
