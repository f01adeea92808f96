//! The ways of showing how a scene is made, in place of how it looks.

/// What a debug view shows of each object. Shapes are as they are drawn, with `Displace` applied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DebugView {
    /// The edges of the triangles that can be seen.
    Wireframe,
    /// World normals, with -1 to 1 as black to full.
    Normals,
    /// u as red and v as green, with eight checks across.
    Uvs,
    /// From white at the camera to black far away.
    Depth {
        /// The distance that is mid grey.
        focus: f32,
    },
    /// How many faces cover each pixel, hidden or not: blue, teal, green, yellow, red from five, and white from eight.
    Overdraw,
}
