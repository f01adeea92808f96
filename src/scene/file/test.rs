//! `[test]`.

use std::collections::HashSet;

use super::ObjectEntry;
use crate::Error;
use crate::compare::Metric;
use crate::frame::Settings;
use crate::tables::{Table, Value, suggestion};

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
    pub(super) fn read(mut table: Table<'_>, objects: &[ObjectEntry]) -> Result<Self, Error> {
        let time = table.value("time");
        let mut plan = Self {
            times: time.map_or(Ok(vec![0.0]), read_times)?,
            lists_times: time.and_then(Value::items).is_some(),
            size: table.get("size", |value| value.list(|side| side.whole(1..=Settings::MAX_SIDE)))?,
            metric: read_metric(&mut table)?,
            cross_check: table.or("cross_check", true, Value::boolean)?,
            allows_blank: table.or("blank", false, Value::boolean)?,
            ignored_rectangles: Vec::new(),
            ignored_objects: Vec::new(),
        };
        table.get("ignore", |value| plan.read_ignore(value, objects))?;
        table.finish()?;
        Ok(plan)
    }

    fn read_ignore(&mut self, list: Value<'_>, objects: &[ObjectEntry]) -> Result<(), Error> {
        let wanted = "a list of objects' names and rectangles, such as `[\"clock\", [0, 0, 200, 20]]`";
        for item in list.items().ok_or_else(|| list.must_be(wanted))? {
            let Some(name) = item.as_string() else {
                let rectangle = item.list(|number| number.whole(0..=u32::MAX / 2));
                self.ignored_rectangles.push(rectangle.map_err(|_| item.must_be(wanted))?);
                continue;
            };
            let named =
                Vec::from_iter((0..objects.len()).filter(|&index| objects[index].name.as_deref() == Some(name)));
            if named.is_empty() {
                let hint = suggestion(name, objects.iter().filter_map(|object| object.name.as_deref()));
                return Err(item.error(format!("no object is named `{name}`{hint}")));
            }
            self.ignored_objects.extend(named);
        }
        Ok(())
    }
}

fn read_times(value: Value<'_>) -> Result<Vec<f32>, Error> {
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

fn read_metric(table: &mut Table<'_>) -> Result<Metric, Error> {
    let max_pixels = table.get("max_pixels", |value| value.whole(0..=u32::MAX as usize))?;
    let max_difference = table.get("max_difference", |value| value.whole(0..=u8::MAX))?;
    let is_share = |number: f32| (0.0..=1.0).contains(&number);
    let max_flip = table.get("max_flip", |value| value.number_if(is_share, "from 0 to 1").and(value.precise()))?;
    let pixel = Metric::pixel(max_pixels, max_difference);
    let metrics = [("exact", Metric::Exact), ("pixel", pixel), ("flip", Metric::flip(max_flip))];
    let metric = table.or("metric", Metric::Exact, |value| value.choice(&metrics))?;
    let limits = [
        ("max_pixels", max_pixels.is_some(), metrics[1]),
        ("max_difference", max_difference.is_some(), metrics[1]),
        ("max_flip", max_flip.is_some(), metrics[2]),
    ];
    for (key, _, (name, _)) in limits.into_iter().filter(|(_, is_set, (_, needed))| *is_set && *needed != metric) {
        table.warn_at(key, format!("`{key}` does nothing without `metric = \"{name}\"`"));
    }
    Ok(metric)
}
