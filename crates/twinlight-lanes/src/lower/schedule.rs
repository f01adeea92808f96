//! Puts the needed nodes in order, with the masks and copies that branches and loops take.

use naga::{FastHashMap, FastHashSet};

use super::analysis::Analysis;
use super::graph::{BODY, Graph, Item, Kind, Loop, TRUE, UNIFORM, Value, ZERO};
use super::joins::Join;
use super::order::cut_into_segments;
use crate::ir::lookup::Lookup;
use crate::ir::op::Op;
use crate::ir::program::{Place, Program, Read, RowOp, Source, Step};

/// Rows are not yet shared, and the destination of a jump is a label.
pub(super) enum Line {
    Row(RowOp),
    Step(Step),
    Lookup(Box<Lookup>),
    Label(u32),
}

impl Line {
    /// Visits each row that the line reads, and then, with `true`, each that it writes.
    pub(super) fn visit_rows(&mut self, mut visit: impl FnMut(&mut u32, bool)) {
        match self {
            Line::Row(RowOp { op, row, indices, row_bits, .. }) => {
                for (number, index) in indices[..op.arity()].iter_mut().enumerate() {
                    if *row_bits >> number & 1 != 0 {
                        visit(index, false);
                    }
                }
                visit(row, true);
            }
            Line::Step(Step::Gather(read)) => {
                visit(&mut read.index, false);
                visit(&mut read.to, true);
            }
            Line::Step(Step::Divide { row, operands, .. }) => {
                operands.iter_mut().for_each(|row| visit(row, false));
                visit(row, true);
            }
            Line::Lookup(lookup) => {
                lookup.operands.iter_mut().for_each(|row| visit(row, false));
                lookup.results.iter_mut().filter(|row| **row != Lookup::UNWANTED).for_each(|row| visit(row, true));
            }
            Line::Step(Step::SkipUnless { condition: Place::Row(row), .. })
            | Line::Step(Step::RepeatIf { condition: Place::Row(row), .. }) => visit(row, false),
            _ => {}
        }
    }
}

/// A program that still lacks its steps, and the lines to make them from. The inputs are the first rows.
pub(super) struct Schedule {
    pub program: Program,
    pub lines: Vec<Line>,
}

struct Scheduler<'a> {
    graph: &'a Graph,
    analysis: &'a Analysis,
    program: Program,
    lines: Vec<Line>,
    places: Vec<Option<Place>>,
    constants: FastHashMap<u32, u32>,
    /// The needed channels of each lookup, as their nodes.
    channels: FastHashMap<usize, [Option<usize>; 4]>,
    /// Arithmetic on rows, held back so that it makes one kernel after the arithmetic on slots.
    waiting: Vec<usize>,
    labels: u32,
}

pub(super) fn schedule(graph: &Graph, analysis: &Analysis, results: &[Option<Value>]) -> Schedule {
    let mut scheduler = Scheduler {
        graph,
        analysis,
        program: with_sources(graph),
        lines: Vec::new(),
        places: vec![None; graph.nodes.len()],
        constants: FastHashMap::default(),
        channels: FastHashMap::default(),
        waiting: Vec::new(),
        labels: 0,
    };
    scheduler.survey();
    scheduler.items(UNIFORM, None);
    let steps =
        scheduler.lines.drain(..).filter_map(|line| if let Line::Step(step) = line { Some(step) } else { None });
    scheduler.program.code.uniform_steps = steps.collect();
    scheduler.items(BODY, None);
    scheduler.flush();
    scheduler.program.outputs = results.iter().map(|result| result.map(|value| scheduler.row(value))).collect();
    Schedule { program: scheduler.program, lines: scheduler.lines }
}

fn with_sources(graph: &Graph) -> Program {
    let mut program = Program::default();
    for source in &graph.sources {
        program.sources.push(match source {
            Source::Buffer(binding) => Source::Buffer(*binding),
            Source::Table(words) => {
                let tables = program.code.tables.to_mut();
                tables.extend(words);
                Source::Table((tables.len() - words.len()) as u32..tables.len() as u32)
            }
        });
    }
    program
}

fn index(place: Place) -> u32 {
    let (Place::Slot(index) | Place::Row(index)) = place;
    index
}

impl Scheduler<'_> {
    fn survey(&mut self) {
        for (index, node) in self.graph.nodes.iter().enumerate().filter(|&(index, _)| self.analysis.is_needed[index]) {
            match (node.kind, node.operands[0].node()) {
                (Kind::Input(scalar), _) => {
                    self.program.inputs.push(scalar as usize);
                    self.node_place(index);
                }
                (Kind::Channel(channel), Some(lookup)) => {
                    self.channels.entry(lookup).or_default()[usize::from(channel)] = Some(index);
                }
                (Kind::Op(Op::Quad(_)), _) => self.program.takes_derivatives |= self.analysis.is_varying[index],
                _ => {}
            }
        }
    }

    fn new_place(&mut self, is_row: bool) -> Place {
        if is_row {
            self.program.row_count += 1;
            Place::Row(self.program.row_count as u32 - 1)
        } else {
            self.program.code.slots.to_mut().push(0);
            Place::Slot(self.program.code.slots.len() as u32 - 1)
        }
    }

    fn new_label(&mut self) -> u32 {
        self.labels += 1;
        self.labels - 1
    }

    fn node_place(&mut self, node: usize) -> Place {
        let place = self.places[node].unwrap_or_else(|| self.new_place(self.analysis.is_varying[node]));
        *self.places[node].insert(place)
    }

    fn place(&mut self, value: Value) -> Place {
        match value {
            Value::Node(node) => self.node_place(node as usize),
            Value::Const(word) => Place::Slot(*self.constants.entry(word).or_insert_with(|| {
                self.program.code.slots.to_mut().push(word);
                self.program.code.slots.len() as u32 - 1
            })),
        }
    }

    /// The value's row, made by spreading its slot if need be.
    fn row(&mut self, value: Value) -> u32 {
        match self.place(value) {
            Place::Row(row) => row,
            slot => index(self.copy_of(slot, true)),
        }
    }

    fn copy_of(&mut self, from: Place, is_row: bool) -> Place {
        let to = self.new_place(is_row);
        self.emit(Op::Copy, to, &[from]);
        to
    }

    fn step(&mut self, step: Step) {
        self.lines.push(Line::Step(step));
    }

    fn emit(&mut self, op: Op, to: Place, given: &[Place]) {
        let operands: [_; 3] = std::array::from_fn(|i| *given.get(i).unwrap_or(&given[0]));
        let indices = operands.map(index);
        match to {
            Place::Row(row) => {
                let row_bits = (0..3).map(|i| u32::from(matches!(operands[i], Place::Row(_))) << i).sum();
                self.lines.push(Line::Row(RowOp { op, row, indices, row_bits, last_read: 0, follows_cut: false }))
            }
            Place::Slot(slot) => self.step(Step::Scalar { op, slot, operands: indices }),
        }
    }

    /// `mask` holds the lanes that reach the region, unless all do.
    fn items(&mut self, region: usize, mask: Option<Place>) {
        for &item in &self.graph.regions[region].items {
            match item {
                Item::Node(node) if self.analysis.is_needed[node] => self.node(node),
                Item::Node(_) => {}
                Item::Region(inner) if !self.analysis.is_kept[inner] => self.items(inner, mask),
                Item::Region(inner) => match &self.graph.regions[inner].repeats {
                    Some(repeats) => self.repeat(inner, repeats, mask),
                    None => self.branch(inner, mask),
                },
            }
        }
    }

    fn node(&mut self, node: usize) {
        let varies = self.analysis.is_varying[node];
        let [a, b, _] = self.graph.nodes[node].operands;
        let step = match self.graph.nodes[node].kind {
            Kind::Op(Op::Divide(division)) if varies => {
                self.flush();
                Step::Divide { division, operands: [self.row(a), self.row(b)], row: index(self.node_place(node)) }
            }
            // A join is done already.
            Kind::Op(Op::Select) if self.places[node].is_some() => return,
            Kind::Op(_) if varies => return self.waiting.push(node),
            Kind::Op(_) => return self.operation(node),
            Kind::Read { source, offset } => {
                let read = Read { to: index(self.node_place(node)), source, index: index(self.place(a)), offset };
                if varies {
                    self.flush();
                }
                if varies { Step::Gather(read) } else { Step::Load(read) }
            }
            Kind::TextureSize { texture, axis } => {
                Step::TextureSize { slot: index(self.node_place(node)), texture, axis }
            }
            Kind::Lookup(call) => return self.lookup(node, call as usize),
            Kind::Input(_) | Kind::Channel(_) | Kind::Carried | Kind::Exit => return,
        };
        self.step(step);
    }

    fn operation(&mut self, node: usize) {
        if let Some((op, operands)) = self.graph.definition(Value::Node(node as u32)) {
            let operands: Vec<_> = operands[..op.arity()].iter().map(|&operand| self.place(operand)).collect();
            let to = self.node_place(node);
            self.emit(op, to, &operands);
        }
    }

    fn lookup(&mut self, node: usize, call: usize) {
        self.flush();
        let call = &self.graph.lookups[call];
        let rows: Vec<_> = call.operands.iter().map(|&operand| self.row(operand)).collect();
        let operands = std::array::from_fn(|i| *rows.get(i).unwrap_or(&rows[0]));
        let results = self.channels[&node]
            .map(|channel| channel.map_or(Lookup::UNWANTED, |channel| index(self.node_place(channel))));
        self.program.names_level.push(call.names_level);
        self.lines.push(Line::Lookup(Box::new(Lookup {
            texture: call.texture,
            method: call.method,
            operands,
            results,
        })));
    }

    /// Emits the waiting arithmetic.
    fn flush(&mut self) {
        for (index, segment) in cut_into_segments(self.graph, &std::mem::take(&mut self.waiting)).iter().enumerate() {
            let start = self.lines.len();
            segment.iter().for_each(|&node| self.operation(node));
            if let Some(Line::Row(first)) = self.lines.get_mut(start) {
                first.follows_cut = index > 0;
            }
        }
    }

    /// Runs `body` between saving the active vectors and restoring them, if it may change them.
    fn keeping_active(&mut self, varies: bool, body: impl FnOnce(&mut Self)) {
        if !varies {
            return body(self);
        }
        let slot = index(self.new_place(false));
        self.step(Step::SaveActive { slot });
        body(self);
        self.step(Step::RestoreActive { slot });
    }

    fn branch(&mut self, region: usize, mask: Option<Place>) {
        let mut condition = self.place(self.graph.regions[region].condition);
        let varies = matches!(condition, Place::Row(_));
        let destination = self.new_label();
        self.keeping_active(varies, |this| {
            this.flush();
            if let (true, Some(mask)) = (varies, mask) {
                let both = this.new_place(true);
                this.emit(Op::And, both, &[condition, mask]);
                condition = both;
            }
            this.step(Step::SkipUnless { condition, destination });
            this.items(region, if varies { Some(condition) } else { mask });
            this.flush();
            for &Join { select, earlier } in &this.analysis.joins[region] {
                if this.analysis.is_needed[select] {
                    this.places[select] = Some(this.node_place(earlier));
                    this.operation(select);
                }
            }
            this.lines.push(Line::Label(destination));
        });
    }

    fn repeat(&mut self, region: usize, repeats: &Loop, mask: Option<Place>) {
        self.flush();
        self.program.has_loops = true;
        let again = self.graph.regions[region].condition;
        let varies = self.analysis.varies(again);
        let needed =
            |nodes: &[usize]| Vec::from_iter(nodes.iter().copied().filter(|&node| self.analysis.is_needed[node]));
        let mut carried = needed(&repeats.carried);
        let exits = needed(&repeats.exits);
        // Rows come first: they may read slots that are about to change, and so they stay in one kernel.
        carried.sort_by_key(|&node| !self.analysis.is_varying[node]);

        let all = self.place(TRUE);
        let inside = varies.then(|| self.copy_of(mask.unwrap_or(all), true));
        let cleared = exits.iter().filter(|_| varies).map(|&node| (node, ZERO));
        for (node, first) in cleared.chain(carried.iter().map(|&node| (node, self.graph.nodes[node].operands[0]))) {
            let to = self.node_place(node);
            let from = self.place(first);
            self.emit(Op::Copy, to, &[from]);
        }
        let destination = self.new_label();
        self.keeping_active(varies, |this| {
            this.lines.push(Line::Label(destination));
            let start = this.lines.len();
            this.items(region, inside.or(mask));
            this.flush();
            exits.iter().for_each(|&exit| this.note_exit(exit, inside, &carried));
            let mut condition = this.place(again);
            if let Some(inside) = inside {
                this.emit(Op::And, inside, &[inside, condition]);
                condition = inside;
            } else if again.node().is_some_and(|node| carried.contains(&node)) {
                condition = this.copy_of(condition, false);
            }
            this.hand_over(&carried, start);
            let span = [repeats.span.start, repeats.span.end];
            this.step(Step::RepeatIf { condition, destination, iterations: repeats.iterations, span });
        });
    }

    /// Keeps a value for after the loop. If lanes leave at different times, `inside` holds those in this iteration.
    fn note_exit(&mut self, exit: usize, inside: Option<Place>, carried: &[usize]) {
        let value = self.graph.nodes[exit].operands[0];
        let from = self.place(value);
        if let Some(inside) = inside {
            let to = self.node_place(exit);
            return self.emit(Op::Select, to, &[inside, from, to]);
        }
        let varies = self.analysis.is_varying[exit];
        let becomes_it =
            |&&node: &&usize| self.graph.nodes[node].operands[1] == value && self.analysis.is_varying[node] == varies;
        self.places[exit] = Some(match carried.iter().find(becomes_it) {
            Some(&node) => self.node_place(node),
            None => self.copy_of(from, varies),
        });
    }

    /// Gives each carried value its next one, all as if at once. The loop's lines begin at `start`.
    fn hand_over(&mut self, carried: &[usize], start: usize) {
        let targets: Vec<_> = carried.iter().map(|&node| self.node_place(node)).collect();
        let overwritten: FastHashSet<_> = targets.iter().copied().collect();
        let mut copies = Vec::new();
        for (&node, to) in carried.iter().zip(targets) {
            match self.place(self.graph.nodes[node].operands[1]) {
                from if from == to => {}
                from if overwritten.contains(&from) => {
                    copies.push((to, self.copy_of(from, matches!(from, Place::Row(_)))))
                }
                from => copies.push((to, from)),
            }
        }
        let renamed = self.write_in_place(&copies, start);
        for (to, from) in copies {
            let from = if let Place::Row(row) = from { Place::Row(*renamed.get(&row).unwrap_or(&row)) } else { from };
            if from != to {
                self.emit(Op::Copy, to, &[from]);
            }
        }
    }

    /// Has the operation that makes a next value write the carried row itself, if nothing reads that afterwards.
    fn write_in_place(&mut self, copies: &[(Place, Place)], start: usize) -> FastHashMap<u32, u32> {
        let mut last_read = FastHashMap::default();
        let mut first_written = FastHashMap::default();
        for (position, line) in self.lines[start..].iter_mut().enumerate() {
            let is_arithmetic = matches!(line, Line::Row(RowOp { op, .. }) if *op != Op::Copy);
            line.visit_rows(|&mut row, is_written| {
                if is_written {
                    first_written.entry(row).or_insert(is_arithmetic.then_some(position));
                } else {
                    last_read.insert(row, position);
                }
            });
        }
        let mut renamed = FastHashMap::default();
        for &(to, from) in copies {
            if let (Place::Row(to), Place::Row(from)) = (to, from)
                && let Some(&Some(written)) = first_written.get(&from)
                && last_read.get(&to).is_none_or(|&read| read <= written)
            {
                renamed.entry(from).or_insert(to);
            }
        }
        for line in &mut self.lines[start..] {
            line.visit_rows(|row, _| *row = *renamed.get(row).unwrap_or(row));
        }
        renamed
    }
}
