//! Merges a frame's draws into packets, each of which one instanced command can draw.

use std::ops::Range;

use crate::frame::{Frame, PhaseKind};
use crate::memo::QuickMap;
use crate::model::Id;

/// All the copies of one mesh with one surface in one phase, or those that follow each other where order matters.
pub(super) struct Packet {
    /// Into the frame's phases.
    pub phase: u32,
    /// The first of its draws, which stands for them all.
    pub draw: u32,
    pub is_mirrored: bool,
    pub casts_shadows: bool,
}

/// Copies from one draw that differ only in where they stand.
pub(super) struct Group {
    pub packet: u32,
    pub draw: u32,
    pub transforms: Range<u32>,
}

#[derive(Default)]
pub(super) struct Packets {
    pub packets: Vec<Packet>,
    /// In the frame's order.
    pub groups: Vec<Group>,
    /// The packets that still take copies, by surface, mesh and whether they are mirrored.
    open: QuickMap<(Id, Id, bool), u32>,
}

impl Packets {
    pub fn collect(&mut self, frame: &Frame) {
        self.packets.clear();
        self.groups.clear();
        for (number, phase) in (0..).zip(&frame.phases) {
            self.open.clear();
            for index in phase.draws.clone() {
                self.add(frame, number, index, phase.kind == PhaseKind::Solid);
            }
        }
    }

    fn add(&mut self, frame: &Frame, phase: u32, index: usize, may_reorder: bool) {
        let draw = &frame.draws[index];
        let Range { mut start, end } = draw.instances;
        for alike in frame.transforms[start as usize..end as usize].chunk_by(|a, b| a.matrix3 == b.matrix3) {
            let is_mirrored = alike[0].matrix3.determinant() < 0.0;
            let next = self.packets.len() as u32;
            let packet = self.open.entry((draw.surface.id, draw.mesh.id(), is_mirrored)).or_insert(next);
            if *packet == next || !(may_reorder || *packet + 1 == next) {
                *packet = next;
                self.packets.push(Packet { phase, draw: index as u32, is_mirrored, casts_shadows: false });
            }
            self.packets[*packet as usize].casts_shadows |= draw.cast_shadows;
            self.groups.push(Group {
                packet: *packet,
                draw: index as u32,
                transforms: start..start + alike.len() as u32,
            });
            start += alike.len() as u32;
        }
    }
}
