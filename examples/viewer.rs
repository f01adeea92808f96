//! A viewer of assemblies and point clouds.

fn main() {}
