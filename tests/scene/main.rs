//! Scenes, models and the command line, driven as their users drive them.

#![cfg(test)]

mod commands;
mod obj;
mod refusals;
mod rules;
mod support;
