//! Steps through a triangle's edge equations a row at a time, which gives the runs of pixels that it covers.

use core::hint::black_box;

use crate::soft::bin::grid::Rect;
use crate::soft::geometry::shape::{Plane, Shape, WIDEST_WINDOW};

/// Some pixels of one row. There is at least one.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub x: i32,
    pub y: i32,
    pub length: usize,
}

/// The pixels that a triangle covers in one window.
#[derive(Clone, Copy)]
pub(super) struct Spans<'a> {
    pub left: i32,
    pub top: i32,
    /// For each row: the first column and the one past the last, from `left`. Unless the first is less, it is empty.
    pub rows: &'a [[i32; 2]],
}

/// For the rows of one window.
pub(super) type SpanRoom = [[i32; 2]; WIDEST_WINDOW as usize];

impl Spans<'_> {
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Span> {
        let rows = self.rows.iter().zip(self.top..).filter(|([first, past], _)| first < past);
        rows.map(move |(&[first, past], y)| Span { x: self.left + first, y, length: (past - first) as usize })
    }
}

/// For a triangle that is [`SMALL`](crate::soft::geometry::shape::SMALL), and so fits one window.
#[inline(always)]
pub(super) fn spans_of_small<'a>(shape: &Shape<i32>, scissor: &Rect, room: &'a mut SpanRoom) -> Option<Spans<'a>> {
    let [left, top, right, bottom] = shape.pixels(scissor, 0);
    if left >= right || top >= bottom {
        return None;
    }
    // From the top corner on, the first edge lies on the right and the last on the left.
    let Shape { x, y } = shape.reversed_if(shape.small_area() < 0);
    let from = |a: usize, b: usize, c: usize| Shape { x: [x[a], x[b], x[c]], y: [y[a], y[b], y[c]] };
    let shape = match (y[0] < y[1], y[1] < y[2]) {
        (true, _) if y[0] <= y[2] => from(0, 1, 2),
        (false, true) => from(1, 2, 0),
        _ => from(2, 0, 1),
    };
    let [first, second, last] = shape.edges([left, top], None).map(|edge| edge.plane);
    let rows = room.get_mut(..(bottom - top) as usize)?;
    if second.right < 0 {
        trace([Border::left(last)], [Border::right(first), Border::right(second)], right - left, rows);
    } else {
        trace([Border::left(last), Border::left(second)], [Border::right(first)], right - left, rows);
    }
    Some(Spans { left, top, rows })
}

/// For any triangle. Its windows end at the same columns whatever the scissor's rows are.
pub(super) fn spans_of_any(shape: &Shape<i32>, scissor: &Rect, room: &mut SpanRoom, visit: &mut dyn FnMut(Spans<'_>)) {
    let [left, top, right, bottom] = shape.pixels(scissor, 0);
    let shape = shape.reversed_if(shape.area() < 0.0);
    let parts = |first: i32, end: i32| {
        (first..end).step_by(WIDEST_WINDOW as usize).map(move |start| (start, WIDEST_WINDOW.min(end - start)))
    };
    for (top, height) in parts(top, bottom) {
        for (left, width) in parts(left, right) {
            let planes = shape.edges([left, top], Some([width / 2, height / 2])).map(|edge| edge.plane);
            if planes.iter().all(|plane| plane.right != 0 || plane.start >= 0) {
                let lefts = planes.map(|plane| if plane.right > 0 { Border::left(plane) } else { Border::at(0) });
                let rights = planes.map(|plane| if plane.right < 0 { Border::right(plane) } else { Border::at(width) });
                let rows = &mut room[..height as usize];
                trace(lefts, rights, width, rows);
                visit(Spans { left, top, rows });
            }
        }
    }
}

#[inline(always)]
fn trace<const LEFTS: usize, const RIGHTS: usize>(
    mut lefts: [Border; LEFTS],
    mut rights: [Border; RIGHTS],
    width: i32,
    rows: &mut [[i32; 2]],
) {
    for row in rows {
        // Most triangles have few rows, so an unrolled loop would only cost time. A `black_box` keeps it rolled.
        black_box(());
        *row = [
            lefts.iter_mut().fold(0, |first, border| border.next_column().max(first)),
            rights.iter_mut().fold(width, |past, border| border.next_column().min(past)),
        ];
    }
}

/// Where an edge crosses one row after another, in columns from the window's left. That takes one division for each
/// row and none to set up, which suits triangles of a few rows.
struct Border {
    numerator: i32,
    step: i32,
    divisor: i32,
}

impl Border {
    /// The first column that is inside. A level edge leaves all of its triangle's box inside.
    #[inline(always)]
    fn left(Plane { start, right, down }: Plane<i32>) -> Self {
        Self { numerator: right - 1 - start, step: -down, divisor: right.max(1) }
    }

    /// The first column that is outside.
    #[inline(always)]
    fn right(Plane { start, right, down }: Plane<i32>) -> Self {
        Self { numerator: start - right, step: down, divisor: (-right).max(1) }
    }

    fn at(column: i32) -> Self {
        Self { numerator: column, step: 0, divisor: 1 }
    }

    /// Before the window's left it is only some column that is not above 0.
    #[inline(always)]
    fn next_column(&mut self) -> i32 {
        let column = self.numerator / self.divisor;
        self.numerator = self.numerator.wrapping_add(self.step);
        column
    }
}
