//! What each pass draws: the copies that it can see, and the commands that draw them.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::Affine3;
use wgpu::util::DrawIndexedIndirectArgs;

use super::cull::Frustum;
use super::packets::Packets;
use super::pool::{Placed, Pool};
use super::store::{Keyed, Orders, State};
use crate::frame::{Frame, Instance, Pass, Role};
use crate::model::Bounds;

/// Commands that need the same state.
pub(super) struct Run {
    pub phase: u32,
    pub state: State,
    pub commands: Range<usize>,
}

#[derive(Default)]
pub(super) struct Lists {
    pub commands: Vec<DrawIndexedIndirectArgs>,
    /// How many copies there are, and how many of them the camera cannot see.
    pub submitted: u64,
    pub culled: u64,
    /// Longer than `instance_count`, if an earlier frame had more.
    instances: Vec<Instance>,
    instance_count: u32,
    runs: Vec<Run>,
    /// The runs of each pass.
    passes: Vec<Range<usize>>,
    /// The group and transform of each copy in the current view.
    visible: Vec<(u32, u32)>,
    /// For each packet: first how many of its copies are in view, and then where the next one goes.
    cursors: Vec<u32>,
    /// For each packet, how often each copy is listed.
    repeats: Vec<u32>,
}

impl Lists {
    pub fn build(&mut self, frame: &Frame, packets: &Packets, orders: &Orders, pool: &Pool) {
        self.commands.clear();
        self.runs.clear();
        self.passes.clear();
        self.submitted = 0;
        self.culled = 0;
        self.instance_count = 0;
        for (pass, order) in frame.all_passes().zip(&orders.passes) {
            let total = self.cull(frame, packets, pass);
            if pass.is_shown() {
                self.submitted += total;
                self.culled += total - self.visible.len() as u64;
            }
            self.add_commands(&orders.keyed[order.keyed.clone()], pool);
            self.add_instances(frame, packets, pass);
        }
    }

    pub fn instances(&self) -> &[Instance] {
        &self.instances[..self.instance_count as usize]
    }

    /// All the draws of a depth-only pass are its phase 0.
    pub fn runs(&self, pass: usize, phase: usize) -> &[Run] {
        let runs = &self.runs[self.passes[pass].clone()];
        let start_of = |phase: usize| runs.partition_point(|run| (run.phase as usize) < phase);
        &runs[start_of(phase)..start_of(phase + 1)]
    }

    /// Those of a phase lie together, in the order of drawing.
    pub fn instances_of(&self, pass: usize, phase: usize) -> Range<u32> {
        let runs = self.runs(pass, phase);
        runs.first().zip(runs.last()).map_or(0..0, |(first, last)| {
            let last = &self.commands[last.commands.end - 1];
            self.commands[first.commands.start].first_instance..last.first_instance + last.instance_count
        })
    }

    /// Lists and counts the copies in view, and gives the number that were tried.
    fn cull(&mut self, frame: &Frame, packets: &Packets, pass: &Pass) -> u64 {
        self.visible.clear();
        self.cursors.clear();
        self.cursors.resize(packets.packets.len(), 0);
        self.repeats.resize(packets.packets.len(), 1);
        let frustum = Frustum::of(pass);
        let mut total = 0;
        let first_of = |draw: usize| packets.groups.partition_point(|group| (group.draw as usize) < draw);
        let own = first_of(pass.draws.start)..first_of(pass.draws.end);
        for (index, group) in (own.start as u32..).zip(&packets.groups[own]) {
            let draw = &frame.draws[group.draw as usize];
            if !pass.includes(group.draw as usize, draw) {
                continue;
            }
            let before = self.visible.len();
            // Points and lines reach past their box.
            let bounds = draw.bounds.filter(|_| draw.role == Role::Object && draw.mesh.triangle_count() > 0);
            let first = group.transforms.start;
            let transform = &frame.transforms[first as usize];
            // Most lone copies that show have their middle in view, which is far quicker to find out.
            let is_plainly_seen = |bounds: Bounds| !frustum.excludes(transform.transform_point3(bounds.centre()));
            if group.transforms.len() == 1 && bounds.is_none_or(is_plainly_seen) {
                self.visible.push((index, first));
            } else {
                let turn = Affine3::from_mat3(transform.matrix3);
                let places = bounds.map(|bounds| frustum.around(bounds.transformed(&turn)));
                let is_seen = |copy: &u32| {
                    places.as_ref().is_none_or(|places| !places.excludes(frame.transforms[*copy as usize].translation))
                };
                self.visible.extend(group.transforms.clone().filter(is_seen).map(|copy| (index, copy)));
            }
            self.cursors[group.packet as usize] += (self.visible.len() - before) as u32;
            total += group.transforms.len();
        }
        total as u64
    }

    /// Gives each packet in view a command, and room for its instances.
    fn add_commands(&mut self, order: &[Keyed], pool: &Pool) {
        let first_run = self.runs.len();
        for &Keyed { phase, state, mesh, packet, .. } in order {
            let first_instance = self.instance_count;
            let instance_count =
                std::mem::replace(&mut self.cursors[packet as usize], first_instance) * state.layout.repeats();
            self.repeats[packet as usize] = state.layout.repeats();
            if instance_count == 0 {
                continue;
            }
            self.instance_count += instance_count;
            let Placed { index_count, first_index, .. } = pool.meshes[mesh.placed];
            let base_vertex = mesh.base_vertex;
            let is_same =
                |last: &DrawIndexedIndirectArgs| (last.first_index, last.base_vertex) == (first_index, base_vertex);
            let next = self.commands.len();
            match self.runs[first_run..].last_mut().filter(|run| (run.phase, run.state) == (phase, state)) {
                Some(_) if is_same(&self.commands[next - 1]) => {
                    self.commands[next - 1].instance_count += instance_count;
                    continue;
                }
                Some(run) => run.commands.end += 1,
                None => self.runs.push(Run { phase, state, commands: next..next + 1 }),
            }
            self.commands.push(DrawIndexedIndirectArgs {
                index_count,
                instance_count,
                first_index,
                base_vertex,
                first_instance,
            });
        }
        self.passes.push(first_run..self.runs.len());
    }

    /// The last step of a counting sort, which keeps the cost linear in the number of copies.
    fn add_instances(&mut self, frame: &Frame, packets: &Packets, pass: &Pass) {
        self.instances.resize(self.instances.len().max(self.instance_count as usize), Instance::zeroed());
        for &(group, copy) in &self.visible {
            let group = &packets.groups[group as usize];
            let cursor = &mut self.cursors[group.packet as usize];
            let repeats = self.repeats[group.packet as usize];
            let instance = frame.draws[group.draw as usize].instance_for_both_stages(&frame.transforms, copy, pass);
            self.instances[*cursor as usize..][..repeats as usize].fill(instance);
            *cursor += repeats;
        }
    }
}
