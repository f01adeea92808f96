//! Effects, kept strokes and read-back on a canvas.
