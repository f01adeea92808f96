//! `test`, `compare`, `inspect` and animations, driven as their users drive them.

#![cfg(test)]

mod compare;
mod flags;
mod inspect;
mod interrupted;
mod output;
mod project;
mod report;
mod suite;
#[expect(dead_code, reason = "the tests of scenes use the rest")]
#[path = "../scene/support.rs"]
mod support;
mod unproven;
