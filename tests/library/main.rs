//! The library as apps use it.

#![cfg(test)]

mod drawing;
mod effects;
mod embedding;
mod events;
mod examples;
mod handles;
mod interface;
mod kept_shadows;
mod models;
mod picking;
mod picture_tests;
mod shaders;
mod support;
mod widget;
