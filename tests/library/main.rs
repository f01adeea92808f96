//! The library as apps use it.

#![cfg(test)]

mod drawing;
mod embedding;
mod events;
mod examples;
mod handles;
mod interface;
mod kept_shadows;
mod picking;
mod shaders;
mod support;
