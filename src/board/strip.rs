//! The rows that a core is drawing, with their depths.

use core::hint::black_box;
use core::ops::Range;

use super::spans::{Span, Spans};
use super::triangle::Plane;
use crate::soft::bin::grid::Rect;

/// Whole rows of a picture or a shadow map. The greater depth is the nearer.
pub(super) struct Strip<'a, P> {
    pub area: Rect,
    pub rows: Rows,
    pub depths: &'a mut [i32],
    /// Empty for a shadow map.
    pub colors: &'a mut [P],
}

/// Where a strip's pixels lie in its buffers.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    top: i32,
    pub pitch: usize,
}

impl Rows {
    #[inline(always)]
    pub fn index(self, x: i32, y: i32) -> usize {
        (y - self.top) as usize * self.pitch + x as usize
    }

    #[inline(always)]
    pub fn range(self, span: &Span) -> Range<usize> {
        let first = self.index(span.x, span.y);
        first..first + span.length
    }
}

impl<'a, P> Strip<'a, P> {
    pub fn new(area: Rect, pitch: usize, depths: &'a mut [i32], colors: &'a mut [P]) -> Self {
        Self { area, rows: Rows { top: area.top, pitch }, depths, colors }
    }

    /// What is left of some spans from the first row in which some stored depth is less than this one.
    #[inline(always)]
    pub fn open_part<'c>(&self, mut spans: Spans<'c>, depth: i32) -> Option<Spans<'c>> {
        let mut depths = self.depths.get(self.rows.index(spans.left, spans.top)..)?;
        while let &[[first, past], ref later @ ..] = spans.rows {
            if first < past {
                for &stored in depths.get(first as usize..past as usize)? {
                    if depth > stored {
                        return Some(spans);
                    }
                    // It keeps the loop rolled.
                    black_box(());
                }
            }
            depths = depths.get(self.rows.pitch..)?;
            spans.top += 1;
            spans.rows = later;
        }
        None
    }

    /// How many of a span's first pixels are hidden at these depths.
    #[inline(always)]
    pub fn hidden_length(&self, span: &Span, depth: &Plane) -> usize {
        self.depths[self.rows.range(span)].iter().zip(0..).take_while(|&(&stored, x)| depth.at(x) <= stored).count()
    }

    pub fn clear_depths(&mut self) {
        // A board's `memset` writes a word at a time.
        let zero = black_box(0);
        let (whole, rest) = self.depths.as_chunks_mut::<16>();
        whole.iter_mut().for_each(|words| *words = [zero; 16]);
        rest.fill(0);
    }

    /// A rectangle within it, less the rows at its top and its bottom that are all nearer than some depth.
    pub fn uncovered(&self, rect: Rect, depth: i32) -> Option<Rect> {
        let shows = |&y: &i32| {
            self.depths[self.rows.index(rect.left, y)..][..rect.width()].iter().any(|&stored| stored <= depth)
        };
        let top = (rect.top..rect.bottom).find(shows)?;
        Some(Rect { top, bottom: (top + 1..rect.bottom).rfind(shows).unwrap_or(top) + 1, ..rect })
    }

    /// The same for the columns at its sides. Some pixel of it must not be nearer.
    pub fn narrowed(&self, rect: Rect, depth: i32) -> Rect {
        let mut left = rect.width();
        let mut right = 0;
        for y in rect.top..rect.bottom {
            let row = &self.depths[self.rows.index(rect.left, y)..][..rect.width()];
            left = row[..left].iter().position(|&stored| stored <= depth).unwrap_or(left);
            right += row[right..].iter().rposition(|&stored| stored <= depth).map_or(0, |last| last + 1);
            if right - left.min(right) == row.len() {
                break;
            }
        }
        Rect { left: rect.left + left as i32, right: rect.left + right as i32, ..rect }
    }
}
