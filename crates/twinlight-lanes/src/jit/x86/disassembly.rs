//! Holds every encoding to a disassembler, on any machine.

use iced_x86::{Decoder, Formatter, IntelFormatter, MemorySizeOptions, NumberBase};

use super::avx2::Avx2;
use super::avx512::Avx512;
use crate::host::{LOOP_BUDGET, Row};
use crate::ir::op::{Op, Shift};
use crate::ir::program::{Place, Read};
use crate::jit::assembler::{Assembler, Control, Operand, Test};

const ROW: Operand = Operand::Row(3);
const SLOT: Operand = Operand::Slot(70);

/// `_` stands for the operands. `K` is a mask with AVX-512.
const INSTRUCTIONS: [(Op, &str); 37] = [
    (Op::Copy, "vmovaps _"),
    (Op::Add, "vaddps _"),
    (Op::Sub, "vsubps _"),
    (Op::Mul, "vmulps _"),
    (Op::Div, "vdivps _"),
    (Op::Min, "vminps _"),
    (Op::Max, "vmaxps _"),
    (Op::Sqrt, "vsqrtps _"),
    (Op::Round, "vroundps _,8"),
    (Op::Floor, "vroundps _,9"),
    (Op::Ceil, "vroundps _,10"),
    (Op::Trunc, "vroundps _,11"),
    (Op::Equal, "vcmpeqps K"),
    (Op::NotEqual, "vcmpneqps K"),
    (Op::Less, "vcmpltps K"),
    (Op::LessEqual, "vcmpleps K"),
    (Op::ToInt, "vcvttps2dq _"),
    (Op::ToFloat, "vcvtdq2ps _"),
    (Op::IntAdd, "vpaddd _"),
    (Op::IntSub, "vpsubd _"),
    (Op::IntMul, "vpmulld _"),
    (Op::IntEqual, "vpcmpeqd K"),
    (Op::IntGreater, "vpcmpgtd K"),
    (Op::IntMin, "vpminsd _"),
    (Op::IntMax, "vpmaxsd _"),
    (Op::UintMin, "vpminud _"),
    (Op::UintMax, "vpmaxud _"),
    (Op::And, "vandps _"),
    (Op::AndNot, "vandnps _"),
    (Op::Or, "vorps _"),
    (Op::Xor, "vxorps _"),
    (Op::Shift(Shift::Left), "vpsllvd _"),
    (Op::Shift(Shift::Right), "vpsrlvd _"),
    (Op::Shift(Shift::RightSigned), "vpsravd _"),
    (Op::ShiftBy(Shift::Left, 31), "vpslld _,31"),
    (Op::ShiftBy(Shift::Right, 1), "vpsrld _,1"),
    (Op::ShiftBy(Shift::RightSigned, 23), "vpsrad _,23"),
];

/// The instructions, with `; ` between them. Vector registers are `v0` and on, once their width has been checked.
fn listing<A: Assembler>(emit: impl FnOnce(&mut A)) -> String {
    let assembler = &mut A::default();
    emit(assembler);
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_number_base(NumberBase::Decimal);
    options.set_memory_size_options(MemorySizeOptions::Never);
    options.set_branch_leading_zeros(false);
    let lines = Decoder::new(64, &assembler.control().buffer().bytes, 0).into_iter().map(|instruction| {
        let mut line = String::new();
        formatter.format(&instruction, &mut line);
        line.replace(if A::REGISTERS == 32 { "zmm" } else { "ymm" }, "v")
    });
    Vec::from_iter(lines).join("; ").replace(&format!("rax+{}", 3 * size_of::<Row>()), "row").replace("rsi+280", "slot")
}

fn name(operand: Operand) -> String {
    match operand {
        Operand::Register(register) => format!("v{register}"),
        Operand::Row(_) => "[row]".to_owned(),
        Operand::Slot(_) => "[slot]{1to16}".to_owned(),
    }
}

fn check_operations<A: Assembler>() {
    let is_wide = A::REGISTERS == 32;
    let count = A::REGISTERS as u8;
    for (op, form) in INSTRUCTIONS.into_iter().chain([(Op::Quad(0b1111_0101), "vpermilps _,245")]) {
        let in_memory = [ROW, SLOT].into_iter().zip([Place::Row(0), Place::Slot(0)]);
        let in_memory = in_memory.filter(|&(_, place)| A::reads_from_memory(place)).map(|(operand, _)| operand);
        let in_memory = Vec::from_iter(in_memory.filter(|_| !matches!(op, Op::ShiftBy(..) | Op::Copy)));
        for to in 0..count {
            let first = if op.arity() == 2 { (to * 7 + 3) % count } else { 0 };
            for &last in in_memory.iter().chain(&[Operand::Register((to * 5 + 2) % count)]) {
                let sources = if op.arity() == 2 { format!("v{first},{}", name(last)) } else { name(last) };
                let expected = match is_wide {
                    true => form.replace('K', &format!("k1,{sources}")).replace("vround", "vrndscale"),
                    false => form.replace('K', "_"),
                };
                let expected = expected.replace('_', &format!("v{to},{sources}"));
                assert_eq!(listing::<A>(|it| it.operation(op, to, first, last)), expected);
            }
        }
    }
    let [b, c] = [Operand::Register(9), Operand::Register(14)];
    let fused = [
        (14, b, c, "vfmadd231ps v14,v1,v9"),
        (14, ROW, c, "vfmadd231ps v14,v1,[row]"),
        (9, b, ROW, "vfmadd213ps v9,v1,[row]"),
        (1, b, c, "vfmadd213ps v1,v9,v14"),
        (1, ROW, c, "vfmadd132ps v1,v14,[row]"),
        (5, b, ROW, "vmovaps v5,[row]; vfmadd231ps v5,v1,v9"),
    ];
    for (to, b, c, expected) in fused {
        assert_eq!(listing::<A>(|it| it.multiply_add(to, 1, b, c)), expected);
    }
    let moves = listing::<A>(|it| {
        it.load(13, SLOT);
        it.load(2, ROW);
        it.store(3, 15);
        it.store_slot(70, 2);
    });
    assert_eq!(moves, "vbroadcastss v13,[slot]; vmovaps v2,[row]; vmovaps [row],v15; vmovss [slot],xmm2");
}

#[test]
fn avx2() {
    check_operations::<Avx2>();
    assert_eq!(listing::<Avx2>(|it| it.select(1, 12, ROW, 9)), "vblendvps v1,v9,[row],v12");
    let expected = "mov r8d,edx; tzcnt eax,r8d; shl eax,5; add rax,rdi; vmovaps v0,[row]; vmovmskps eax,v0; \
        blsi r9d,r8d; xor r9d,edx; test eax,eax; cmove edx,r9d; blsr r8d,r8d; jne 3";
    assert_eq!(listing::<Avx2>(testing_loop), expected);
}

#[test]
fn avx512() {
    check_operations::<Avx512>();
    let yes = Operand::Register(20);
    let selects = listing::<Avx512>(|it| [9, 20, 31, 2].into_iter().for_each(|to| it.select(to, 31, yes, 9)));
    let expected = "vpternlogd v9,v31,v20,184; vpternlogd v20,v31,v9,226; vpternlogd v31,v9,v20,172; \
        vmovaps v2,v31; vpternlogd v2,v9,v20,172";
    assert_eq!(selects, expected);
    let masks = listing::<Avx512>(|it| {
        it.operation(Op::Less, 1, 0, yes);
        it.operation(Op::Equal, 2, 0, yes);
        for (to, op) in (3..).zip([Op::And, Op::AndNot, Op::Or, Op::Xor]) {
            it.operation(op, to, 1, Operand::Register(2));
        }
        it.select(17, 6, SLOT, 9);
        it.operation(Op::And, 18, 5, SLOT);
        it.store(3, 4);
    });
    let expected = "vcmpltps k1,v0,v20; vcmpeqps k2,v0,v20; kandw k3,k1,k2; kandnw k4,k1,k2; korw k5,k1,k2; \
        kxorw k6,k1,k2; vblendmps v17{k6},v9,[slot]{1to16}; vbroadcastss v18{k5}{z},[slot]; vpmovm2d v4,k4; \
        vmovaps [row],v4";
    assert_eq!(masks, expected);
    let expected = "mov r8d,edx; shr r8d,1; or r8d,edx; and r8d,1431655765; tzcnt eax,r8d; shl eax,5; add rax,rdi; \
        vmovaps v0,[row]; vpmovd2m k1,v0; kmovw eax,k1; blsi r9d,r8d; andn r10d,r9d,edx; test al,al; cmove edx,r10d; \
        add r9d,r9d; andn r10d,r9d,edx; test eax,65280; cmove edx,r10d; blsr r8d,r8d; jne 16";
    assert_eq!(listing::<Avx512>(testing_loop), expected);
}

fn testing_loop(assembler: &mut impl Assembler) {
    let top = assembler.begin_loop();
    assembler.end_loop(top, Some(3));
}

#[test]
fn control() {
    let steps = listing::<Avx2>(|it| {
        let it = it.control();
        it.save_active(70);
        it.restore_active(70);
        for (test, outcome) in [(Test::Active, true), (Test::Slot(70), false)] {
            let jump = it.jump_if(test, outcome);
            it.patch(jump, 6);
        }
    });
    assert_eq!(steps, "mov [slot],edx; mov edx,[slot]; test edx,edx; jne 6; mov eax,[slot]; test eax,eax; je 6");
    let expected = format!(
        "mov eax,[rcx+4]; add eax,2; cmp eax,{LOOP_BUDGET}; jbe 31; mov [rcx],edx; mov eax,9; vzeroupper; ret; \
        mov [rcx+4],eax"
    );
    assert_eq!(listing::<Avx2>(|it| it.control().spend_iterations_or_leave(2, 9)), expected);
    let expected = "mov eax,[slot]; add rax,5; xor r8d,r8d; cmp rax,[rcx+32]; jae 39; mov r8,[rcx+24]; \
        mov r8d,[r8+rax*4]; mov [rsi+8],r8d";
    let read = Read { to: 2, source: 0, index: 70, offset: 5 };
    assert_eq!(listing::<Avx2>(|it| it.control().read_source(1, read)), expected);
}
