//! Random branches, loops and jumps over integers, held to a plain evaluator that runs one lane at a time.

use std::fmt::{self, Display};

use fastrand::Rng;
use twinlight_lanes::BATCH;

use crate::harness::{Shader, levels};

/// The first half start as arguments and the rest as uniforms. They are also the elements of the array `a`.
const VARIABLES: usize = 6;
const MAX_DEPTH: usize = 4;

enum Expression {
    Constant(u32),
    Variable(usize),
    /// The counter of the loop at this depth.
    Counter(usize),
    Element(Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
}

enum Statement {
    Assign(usize, Expression),
    Store(Expression, Expression),
    If(Expression, Vec<Statement>, Vec<Statement>),
    Switch(Expression, [Vec<Statement>; 3]),
    /// `tests_first` makes it a `for`; otherwise it takes at least one turn.
    Loop {
        depth: usize,
        limit: Expression,
        tests_first: bool,
        body: Vec<Statement>,
    },
    Call(usize),
    Break,
    Continue,
    Return,
}

struct Generator {
    random: Rng,
    loops: usize,
    functions: usize,
}

impl Generator {
    fn expression(&mut self, size: u32) -> Expression {
        match self.random.u32(..if size == 0 { 4 } else { 12 }) {
            0 => Expression::Constant(self.random.u32(..9)),
            1 if self.loops > 0 => Expression::Counter(self.random.usize(..self.loops)),
            1..4 => Expression::Variable(self.random.usize(..VARIABLES)),
            4 => Expression::Element(Box::new(self.expression(size - 1))),
            _ => {
                let operators = ["+", "+", "-", "*", "^", "^", "/", "%", ">>"];
                let operator = operators[self.random.usize(..operators.len())];
                Expression::Binary(operator, Box::new([self.expression(size - 1), self.expression(size - 1)]))
            }
        }
    }

    fn block(&mut self, depth: usize) -> Vec<Statement> {
        let mut block: Vec<_> = (0..self.random.usize(..4)).map(|_| self.statement(depth)).collect();
        block.extend(match self.random.u32(..12) {
            0 | 1 if self.loops > 0 => Some(Statement::Break),
            2 if self.loops > 0 => Some(Statement::Continue),
            3 if depth > 0 => Some(Statement::Return),
            _ => None,
        });
        block
    }

    fn statement(&mut self, depth: usize) -> Statement {
        let size = self.random.u32(..2);
        match self.random.u32(..if depth < MAX_DEPTH { 12 } else { 5 }) {
            0 => Statement::Store(self.expression(size), self.expression(2)),
            1 if self.functions > 0 => Statement::Call(self.random.usize(..self.functions)),
            1..5 => Statement::Assign(self.random.usize(..VARIABLES), self.expression(size * 3)),
            5..9 => Statement::If(self.expression(size), self.block(depth + 1), self.block(depth + 1)),
            9 => Statement::Switch(self.expression(size), std::array::from_fn(|_| self.block(depth + 1))),
            _ => {
                let limit = self.expression(size);
                let tests_first = self.random.bool();
                self.loops += 1;
                let body = self.block(depth + 1);
                self.loops -= 1;
                Statement::Loop { depth: self.loops, limit, tests_first, body }
            }
        }
    }
}

impl Display for Expression {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            // The call keeps naga from refusing a constant overflow or division by zero.
            Expression::Constant(value) => write!(out, "same({value}u)"),
            Expression::Variable(index) => write!(out, "v{index}"),
            Expression::Counter(depth) => write!(out, "i{depth}"),
            Expression::Element(index) => write!(out, "a[{index} & 7u]"),
            Expression::Binary(operator, operands) => write!(out, "({} {operator} {})", operands[0], operands[1]),
        }
    }
}

fn source(block: &[Statement]) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Assign(index, value) => format!("v{index} = {value};\n"),
        Statement::Store(index, value) => format!("a[{index} & 7u] = {value};\n"),
        Statement::If(test, yes, no) => {
            format!("if ({test} & 3u) < 2u {{\n{}}} else {{\n{}}}\n", source(yes), source(no))
        }
        Statement::Switch(selector, cases) => {
            let [a, b, c] = cases.each_ref().map(|case| source(case));
            format!("switch {selector} & 7u {{\ncase 0u, 5u {{\n{a}}}\ndefault {{\n{b}}}\ncase 1u, 2u {{\n{c}}}\n}}\n")
        }
        Statement::Loop { depth, limit, tests_first, body } => {
            let start = format!("let n = {limit} & 3u; var i{depth} = 0u;");
            let body = source(body);
            match tests_first {
                true => format!("{{ {start} for (; i{depth} < n; i{depth}++) {{\n{body}}} }}\n"),
                false => format!(
                    "{{ {start} loop {{ {{\n{body}}} continuing {{ i{depth}++; break if i{depth} >= n; }} }} }}\n"
                ),
            }
        }
        Statement::Call(function) => format!("g{function}();\n"),
        Statement::Break => "break;\n".into(),
        Statement::Continue => "continue;\n".into(),
        Statement::Return => "return;\n".into(),
    };
    block.iter().map(line).collect()
}

fn module(functions: &[Vec<Statement>]) -> String {
    let mut text = String::from("@group(0) @binding(0) var<uniform> u: vec3u;\nvar<private> a: array<u32, 6>;\n");
    text.extend((0..VARIABLES).map(|index| format!("var<private> v{index}: u32;\n")));
    text.extend(functions.iter().enumerate().map(|(index, body)| format!("fn g{index}() {{\n{}}}\n", source(body))));
    text + "fn same(x: u32) -> u32 { return x; }
        fn f(x: vec3u) -> array<array<u32, 6>, 2> {
            v0 = x.x; v1 = x.y; v2 = x.z; v3 = u.x; v4 = u.y; v5 = u.z; a = array(v0, v1, v2, v3, v4, v5);
            g2();
            return array(array(v0, v1, v2, v3, v4, v5), a);
        }"
}

struct Evaluator<'a> {
    functions: &'a [Vec<Statement>],
    variables: [u32; VARIABLES],
    array: [u32; VARIABLES],
    counters: [u32; MAX_DEPTH],
}

impl<'a> Evaluator<'a> {
    fn index(&self, index: &Expression) -> usize {
        (self.value(index) as usize & 7).min(VARIABLES - 1)
    }

    fn value(&self, expression: &Expression) -> u32 {
        match expression {
            Expression::Constant(value) => *value,
            Expression::Variable(index) => self.variables[*index],
            Expression::Counter(depth) => self.counters[*depth],
            Expression::Element(index) => self.array[self.index(index)],
            Expression::Binary(operator, operands) => {
                match (*operator, self.value(&operands[0]), self.value(&operands[1])) {
                    ("+", a, b) => a.wrapping_add(b),
                    ("-", a, b) => a.wrapping_sub(b),
                    ("*", a, b) => a.wrapping_mul(b),
                    ("^", a, b) => a ^ b,
                    ("/", a, b) => a.checked_div(b).unwrap_or(a),
                    ("%", a, b) => a.checked_rem(b).unwrap_or(0),
                    (_, a, b) => a.wrapping_shr(b),
                }
            }
        }
    }

    /// Gives the jump that left the block, if any did.
    fn block(&mut self, block: &'a [Statement]) -> Option<&'a Statement> {
        block.iter().find_map(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &'a Statement) -> Option<&'a Statement> {
        match statement {
            Statement::Assign(index, value) => self.variables[*index] = self.value(value),
            Statement::Store(index, value) => self.array[self.index(index)] = self.value(value),
            Statement::If(test, yes, no) => return self.block(if self.value(test) & 3 < 2 { yes } else { no }),
            Statement::Switch(selector, cases) => {
                let case = &cases[[0, 2, 2, 1, 1, 0, 1, 1][self.value(selector) as usize & 7]];
                return self.block(case).filter(|jump| !matches!(jump, Statement::Break));
            }
            Statement::Loop { depth, limit, tests_first, body } => {
                for turn in 0..(self.value(limit) & 3).max(u32::from(!tests_first)) {
                    self.counters[*depth] = turn;
                    match self.block(body) {
                        Some(Statement::Break) => break,
                        jump @ Some(Statement::Return) => return jump,
                        _ => {}
                    }
                }
            }
            Statement::Call(function) => {
                let counters = self.counters;
                self.block(&self.functions[*function]);
                self.counters = counters;
            }
            Statement::Break | Statement::Continue | Statement::Return => return Some(statement),
        }
        None
    }
}

#[test]
fn every_lane_goes_its_own_way_through_random_control_flow() {
    let programs = std::env::var("TWINLIGHT_RANDOM_PROGRAMS").map_or(150, |count| count.parse().unwrap());
    for seed in 0..programs {
        let mut generator = Generator { random: Rng::with_seed(seed), loops: 0, functions: 0 };
        let functions = [2, 2, 0].map(|depth| {
            let body = (0..3).map(|_| generator.statement(depth)).collect::<Vec<_>>();
            generator.functions += 1;
            body
        });
        let random = &mut generator.random;
        let text = module(&functions);
        let mut shader = Shader::new(&text, 2 * VARIABLES);
        shader.uniforms = (0..3).map(|_| random.u32(..)).collect();
        // Runs of equal lanes make whole vectors skip branches.
        let mut lanes = vec![vec![0; 3]];
        for _ in 0..random.usize(..BATCH) {
            let is_new = random.u64(..1 + seed % 20) == 0;
            lanes.push(if is_new { (0..3).map(|_| random.u32(..)).collect() } else { lanes[lanes.len() - 1].clone() });
        }
        let expected = lanes.iter().map(|arguments| {
            let variables = [&arguments[..], &shader.uniforms].concat().try_into().unwrap();
            let mut evaluator =
                Evaluator { functions: &functions, variables, array: variables, counters: [0; MAX_DEPTH] };
            evaluator.block(&functions[2]);
            [evaluator.variables, evaluator.array].concat()
        });
        let expected = Ok(expected.collect());
        for level in levels() {
            assert!(shader.try_run(level, &lanes) == expected, "seed {seed} at {level:?}:\n{text}");
        }
    }
}
