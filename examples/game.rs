//! A third-person game.

fn main() {}
