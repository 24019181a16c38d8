//! Measures a loop's stride: how far it moves through memory in one iteration.
//!
//! The loop's address arithmetic is emulated for a few iterations, on arbitrary values. An address
//! that moves by the same small amount each time is that of a column.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use iced_x86::{Instruction, InstructionInfoFactory, Mnemonic, OpKind, Register};

use super::{Code, Loop, written};

/// Far above any real stride, and far below the difference of two arbitrary values.
const MAX_STRIDE: u64 = 1 << 24;

/// The greatest constant stride, in bytes per iteration, among the addresses that the loop
/// accesses.
pub fn stride(code: &Code, of: &Loop) -> Option<u64> {
    let (mut machine, mut factory) = (Emulator::default(), InstructionInfoFactory::new());
    let mut pass = || -> Vec<u64> {
        let instructions = of.nodes.iter().map(|&at| &code.nodes[at].instruction);
        instructions.filter_map(|instruction| machine.run(instruction, &mut factory)).collect()
    };
    // The first iteration is ignored, since it only initialises the registers that lag behind the
    // counter.
    let [_, first, second, third] = [pass(), pass(), pass(), pass()];
    let moves = first.iter().zip(second).zip(third);
    let moves = moves.map(|((&a, b), c)| (b.wrapping_sub(a), c.wrapping_sub(b)));
    let even = moves.filter(|(earlier, later)| earlier == later);
    let strides = even.map(|(stride, _)| stride.cast_signed().unsigned_abs());
    strides.filter(|stride| (1..MAX_STRIDE).contains(stride)).max()
}

#[derive(Default)]
struct Emulator {
    registers: HashMap<Register, u64>,
    memory: HashMap<u64, u64>,
    clock: u64,
}

impl Emulator {
    /// Returns the address that the instruction reads or writes.
    fn run(
        &mut self,
        instruction: &Instruction,
        factory: &mut InstructionInfoFactory,
    ) -> Option<u64> {
        self.clock += 1;
        let has_address =
            instruction.op_kinds().any(|kind| kind == OpKind::Memory) && !instruction.is_vsib();
        let address = has_address.then(|| self.address(instruction));
        let operand = |at| match instruction.op_kind(at) {
            OpKind::Register => self.register(instruction.op_register(at)),
            OpKind::Memory => self.load(address.unwrap_or_default()),
            _ => instruction.try_immediate(at).unwrap_or_default(),
        };
        let last = instruction.op_count().saturating_sub(1);
        let result = match instruction.mnemonic() {
            Mnemonic::Mov | Mnemonic::Movsxd => Some(operand(1)),
            Mnemonic::Lea => address,
            Mnemonic::Add => Some(operand(0).wrapping_add(operand(1))),
            Mnemonic::Sub => Some(operand(0).wrapping_sub(operand(1))),
            Mnemonic::Inc => Some(operand(0).wrapping_add(1)),
            Mnemonic::Dec => Some(operand(0).wrapping_sub(1)),
            Mnemonic::Shl => Some(operand(0).wrapping_shl(operand(1) as u32)),
            Mnemonic::Imul if last > 0 => Some(operand(last - 1).wrapping_mul(operand(last))),
            _ => None,
        };
        match (result, address) {
            (Some(value), Some(address)) if instruction.op0_kind() == OpKind::Memory => {
                self.memory.insert(address, value);
            }
            (Some(value), _) => {
                _ = self.registers.insert(instruction.op0_register().full_register(), value)
            }
            (None, _) => {
                for register in
                    written(factory, instruction).filter(|&found| found != Register::RSP)
                {
                    self.registers.insert(register, arbitrary((register, self.clock)));
                }
            }
        }
        address.filter(|_| {
            instruction.mnemonic() != Mnemonic::Nop && instruction.mnemonic() != Mnemonic::Lea
        })
    }

    fn address(&self, instruction: &Instruction) -> u64 {
        let index = self.register(instruction.memory_index());
        let offset = index.wrapping_mul(instruction.memory_index_scale().into());
        self.register(instruction.memory_base())
            .wrapping_add(offset)
            .wrapping_add(instruction.memory_displacement64())
    }

    fn register(&self, register: Register) -> u64 {
        match register.full_register() {
            Register::None => 0,
            full => self.registers.get(&full).copied().unwrap_or_else(|| arbitrary(full)),
        }
    }

    fn load(&self, address: u64) -> u64 {
        self.memory.get(&address).copied().unwrap_or_else(|| arbitrary(address))
    }
}

fn arbitrary(seed: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    hasher.finish()
}
