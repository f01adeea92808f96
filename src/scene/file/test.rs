//! `[test]`.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::ObjectEntry;
use crate::Error;
use crate::compare::Metric;
use crate::document::Value as Written;
use crate::scene::schema::types::{Boolean, Choice, Precise, SHARE, SIZE, Whole};
use crate::scene::schema::{Form, Need, Section, Type, keys};
use crate::tables::{Table, Value, suggestion};

const METRICS: Choice<&str> = Choice(&[("exact", "exact"), ("pixel", "pixel"), ("flip", "flip")]);
const PIXEL: Need = Need::Is("metric", &["pixel"]);

keys! {
    struct PictureKeys as "Pictures" {
        /// seconds; a list gives a picture for each, as `NAME.1.5s.expected.png`
        time: Vec<f32> = Times.or(vec![0.0]),
        /// a smaller picture to store
        size: Option<[u32; 2]> = SIZE.automatic("the scene's", [320, 180]),
        /// `false` skips the scene in `--cross-check`
        cross_check: bool = Boolean.or(true),
        /// `true` if the picture is meant to hold only the background
        blank: bool = Boolean.or(false),
        /// rectangles `[x, y, width, height]`, and the pixels where named objects now show; not their shadows
        ignore: Ignored = Ignore.or(Ignored::default()),
    }
}

keys! {
    struct MetricKeys as "Comparison" {
        /// as for [`compare`](#twinlight-compare)
        metric: &'static str = METRICS.or("exact"),
        /// with `"pixel"`, how many pixels may differ
        max_pixels: u32 = Whole::new(0, u32::MAX).or(0).needs(PIXEL),
        /// with `"pixel"`, how far a channel may be off
        max_difference: u8 = Whole::new(0, u8::MAX).or(Metric::pixel(None, None).tolerance()).needs(PIXEL),
        /// with `"flip"`, the greatest mean error
        max_flip: Option<f64> = Precise(SHARE).automatic("as for `compare`", 0.01).needs(Need::Is("metric", &["flip"])),
    }
}

/// Which pictures of a scene are stored, and how new ones are compared with them.
pub(crate) struct TestPlan {
    /// In seconds; never empty.
    pub times: Vec<f32>,
    /// Whether they were written as a list, so that each picture's name holds its time.
    pub lists_times: bool,
    /// In place of the scene's own.
    pub size: Option<[u32; 2]>,
    pub metric: Metric,
    pub cross_check: bool,
    /// Whether a picture in which nothing is drawn is meant.
    pub allows_blank: bool,
    /// Each is x, y, width and height.
    pub ignored_rectangles: Vec<[u32; 4]>,
    /// Indices of the file's objects.
    pub ignored_objects: Vec<usize>,
}

impl TestPlan {
    pub(super) fn sections() -> Vec<Section> {
        vec![PictureKeys::section(), MetricKeys::section()]
    }

    pub(super) fn read(mut table: Table<'_>, objects: &[ObjectEntry]) -> Result<Self, Error> {
        let PictureKeys { time, size, cross_check, blank, ignore } = PictureKeys::read(&mut table, false)?;
        let metric = read_metric(&mut table)?;
        let ignored_objects = find_objects(&table, &ignore.names, objects)?;
        table.finish()?;
        Ok(Self {
            times: time,
            lists_times: table.value("time").and_then(Value::items).is_some(),
            size,
            metric,
            cross_check,
            allows_blank: blank,
            ignored_rectangles: ignore.rectangles,
            ignored_objects,
        })
    }
}

fn read_metric(table: &mut Table<'_>) -> Result<Metric, Error> {
    let MetricKeys { metric, max_pixels, max_difference, max_flip } = MetricKeys::read(table, false)?;
    for key in super::keys_of(crate::document::Kind::Test) {
        if let Need::Is("metric", &[needed]) = key.need
            && needed != metric
        {
            table.warn_if_given([key.name], format_args!("without `metric = \"{needed}\"`"));
        }
    }
    Ok(match metric {
        "pixel" => Metric::Pixel { max_pixels: max_pixels as usize, max_difference },
        "flip" => Metric::flip(max_flip),
        _ => Metric::Exact,
    })
}

/// The indices of all that have one of these names.
fn find_objects(
    table: &Table<'_>,
    names: &[(String, Range<usize>)],
    objects: &[ObjectEntry],
) -> Result<Vec<usize>, Error> {
    let named = if names.is_empty() { BTreeMap::new() } else { super::object::by_name(objects) };
    let mut found = Vec::new();
    for (name, span) in names {
        let hint = || suggestion(name, objects.iter().filter_map(|object| object.keys.name.as_deref()));
        let missing = || table.source().error(span.clone(), format!("no object is named `{name}`{}", hint()));
        found.extend(named.get(name).ok_or_else(missing)?);
    }
    Ok(found)
}

struct Times;

impl Type for Times {
    type Output = Vec<f32>;

    fn read(&self, value: Value<'_>, _: bool) -> Result<Vec<f32>, Error> {
        let Some(items) = value.items() else { return Ok(vec![value.number()?]) };
        let mut times = Vec::new();
        let mut seen = HashSet::new();
        for item in items {
            let time = item.number()?;
            // Adding zero turns -0 into 0.
            if !seen.insert((time + 0.0).to_bits()) {
                return Err(item.error("this time is listed twice"));
            }
            times.push(time);
        }
        if times.is_empty() { Err(value.must_be("a number, or a list of at least one")) } else { Ok(times) }
    }

    fn form(&self) -> Form {
        Form::Other("a number, or a list")
    }

    fn write(&self, times: Vec<f32>) -> Option<Written> {
        Some(if let [time] = times[..] { time.into() } else { times.into() })
    }
}

#[derive(Default)]
struct Ignored {
    rectangles: Vec<[u32; 4]>,
    names: Vec<(String, Range<usize>)>,
}

struct Ignore;

impl Type for Ignore {
    type Output = Ignored;

    fn read(&self, list: Value<'_>, _: bool) -> Result<Ignored, Error> {
        let wanted = "a list of objects' names and rectangles, such as `[\"clock\", [0, 0, 200, 20]]`";
        let mut ignored = Ignored::default();
        for item in list.items().ok_or_else(|| list.must_be(wanted))? {
            let rectangle = || item.list(|number| number.whole(0..=u32::MAX / 2)).map_err(|_| item.must_be(wanted));
            match item.as_string() {
                Some(name) => ignored.names.push((name.to_owned(), item.span())),
                None => ignored.rectangles.push(rectangle()?),
            }
        }
        Ok(ignored)
    }

    fn form(&self) -> Form {
        Form::Other("a list")
    }
}
