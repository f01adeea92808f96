//! Holds every encoding to a disassembler, on any machine.

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::InstDecoder;

use super::neon::Neon;
use crate::host::{LOOP_BUDGET, Row};
use crate::ir::op::{Op, Shift};
use crate::ir::program::Read;
use crate::jit::assembler::{Assembler, Control, Operand, Test};

/// `D` is the result, and `A` and `B` are the first operand and the last.
const INSTRUCTIONS: [(Op, &str); 38] = [
    (Op::Copy, "mov D, B"),
    (Op::Add, "fadd D, A, B"),
    (Op::Sub, "fsub D, A, B"),
    (Op::Mul, "fmul D, A, B"),
    (Op::Div, "fdiv D, A, B"),
    (Op::Min, "fcmgt D, B, A; bsl D, A, B"),
    (Op::Max, "fcmgt D, A, B; bsl D, A, B"),
    (Op::Sqrt, "fsqrt D, B"),
    (Op::Round, "frintn D, B"),
    (Op::Floor, "frintm D, B"),
    (Op::Ceil, "frintp D, B"),
    (Op::Trunc, "frintz D, B"),
    (Op::Equal, "fcmeq D, A, B"),
    (Op::NotEqual, "fcmeq D, A, B; mvn D, D"),
    (Op::Less, "fcmgt D, B, A"),
    (Op::LessEqual, "fcmge D, B, A"),
    (
        Op::ToInt,
        "movi v30, #0x4f, lsl #24; movi v31, #0x80, lsl #24; fcmgt v30, v30, B; \
        fcvtzs D, B; bif D, v31, v30",
    ),
    (Op::ToFloat, "scvtf D, B"),
    (Op::IntAdd, "add D, A, B"),
    (Op::IntSub, "sub D, A, B"),
    (Op::IntMul, "mul D, A, B"),
    (Op::IntEqual, "cmeq D, A, B"),
    (Op::IntGreater, "cmgt D, A, B"),
    (Op::IntMin, "smin D, A, B"),
    (Op::IntMax, "smax D, A, B"),
    (Op::UintMin, "umin D, A, B"),
    (Op::UintMax, "umax D, A, B"),
    (Op::And, "and D, A, B"),
    (Op::AndNot, "bic D, B, A"),
    (Op::Or, "orr D, A, B"),
    (Op::Xor, "eor D, A, B"),
    (Op::Shift(Shift::Left), "ushl D, A, B"),
    (Op::Shift(Shift::Right), "neg v30, B; ushl D, A, v30"),
    (Op::Shift(Shift::RightSigned), "neg v30, B; sshl D, A, v30"),
    (Op::ShiftBy(Shift::Left, 31), "shl D, B, #0x1f"),
    (Op::ShiftBy(Shift::Right, 1), "ushr D, B, #0x1"),
    (Op::ShiftBy(Shift::RightSigned, 23), "sshr D, B, #0x17"),
    (Op::Quad(0b1111_0101), "mov D.4s, B.s[1]; mov D.s[2], B.s[3]; mov D.s[3], B.s[3]"),
];

/// The instructions, with `; ` between them. The usual arrangements, of four words or all the bits, are left out.
fn listing(emit: impl FnOnce(&mut Neon)) -> String {
    let assembler = &mut Neon::default();
    emit(assembler);
    let lines = assembler.control().buffer().bytes.chunks(4).map(|word| {
        let line = InstDecoder::default().decode(&mut U8Reader::new(word)).unwrap().to_string();
        let is_bitwise = ["mov ", "mvn ", "and ", "bi", "bsl ", "orr ", "eor "].iter().any(|it| line.starts_with(it));
        line.replace(if is_bitwise { ".16b" } else { ".4s" }, "")
    });
    Vec::from_iter(lines).join("; ")
}

#[test]
fn operations() {
    let count = Neon::REGISTERS as u8;
    let name = |register: u8| format!("v{}", if register < 8 { register } else { register + 8 });
    for (op, form) in INSTRUCTIONS {
        for to in 0..count {
            let first = (to + 5) % count;
            let last = (to + 12) % count;
            let expected = form.replace('D', &name(to)).replace('A', &name(first)).replace('B', &name(last));
            assert_eq!(listing(|it| it.operation(op, to, first, Operand::Register(last))), expected);
        }
    }
}

#[test]
fn operations_of_three_operands() {
    let [b, c] = [2, 3].map(Operand::Register);
    let selects = listing(|it| (1..=4).for_each(|to| it.select(to, 1, b, 3)));
    assert_eq!(selects, "bsl v1, v2, v3; bif v2, v3, v1; bit v3, v2, v1; mov v4, v1; bsl v4, v2, v3");
    let expected = "mov v30, v3; fmla v30, v1, v2; mov v2, v30; fmla v3, v1, v2; mov v4, v3; fmla v4, v1, v2";
    assert_eq!(listing(|it| (2..=4).for_each(|to| it.multiply_add(to, 1, b, c))), expected);
}

#[test]
fn memory_and_loops() {
    let moves = listing(|it| {
        it.load(21, Operand::Slot(3));
        it.store_slot(5000, 2);
        it.begin_part(1);
        it.load(1, Operand::Row(0));
        it.store(1, 8);
    });
    let expected = format!(
        "ldr s29, [x1, #0xc]; mov v29.4s, v29.s[0]; add x10, x1, #0x4, lsl #12; str s2, [x10, #0xe20]; \
        ldr q1, [x9, #0x10]; str q16, [x9, #{:#x}]",
        size_of::<Row>() + 16
    );
    assert_eq!(moves, expected);
    let testing_loop = listing(|it| {
        let top = it.begin_loop();
        it.end_loop(top, Some(0));
    });
    let expected = "mov w4, w2; rbit w9, w4; clz w9, w9; add x9, x0, x9, lsl #5; sub w11, w4, #0x1; ldr q30, [x9]; \
        ldr q31, [x9, #0x10]; orr v30, v30, v31; umaxp v30, v30, v30; fmov x13, d30; bic w12, w4, w11; \
        bic w12, w2, w12; cmp x13, #0x0; csel w2, w12, w2, eq; ands w4, w4, w11; b.ne $-0x38";
    assert_eq!(testing_loop, expected);
}

#[test]
fn control() {
    let steps = listing(|it| {
        let it = it.control();
        it.save_active(1);
        it.restore_active(1);
        for (test, outcome) in [(Test::Active, true), (Test::Slot(2), false)] {
            let jump = it.jump_if(test, outcome);
            it.patch(jump, 4);
        }
    });
    let expected = "str w2, [x1, #0x4]; ldr w2, [x1, #0x4]; cbz w2, $+0x8; b $-0x8; ldr w11, [x1, #0x8]; \
        cbnz w11, $+0x8; b $-0x14";
    assert_eq!(steps, expected);
    let expected = format!(
        "ldr w11, [x3, #0x4]; mov w12, #0x2; movk w12, #0x3, lsl #16; add w11, w11, w12; mov w12, #{LOOP_BUDGET:#x}; \
        cmp w11, w12; b.ls $+0x10; str w2, [x3]; mov w0, #0x9; ret; str w11, [x3, #0x4]"
    );
    assert_eq!(listing(|it| it.control().spend_iterations_or_leave(0x3_0002, 9)), expected);
    let expected = "ldr w11, [x1, #0x4]; mov w12, #0x5; add x11, x11, x12; mov w13, #0x0; ldr x12, [x3, #0x20]; \
        cmp x11, x12; b.hs $+0xc; ldr x12, [x3, #0x18]; ldr w13, [x12, x11, lsl #2]; str w13, [x1, #0x8]";
    assert_eq!(listing(|it| it.control().read_source(1, Read { to: 2, source: 0, index: 1, offset: 5 })), expected);
}
