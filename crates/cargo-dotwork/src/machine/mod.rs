//! The x86-64 code of one function: its instructions, its calls and its loops.

mod flow;
mod operation;
mod stride;

use iced_x86::{Decoder, DecoderOptions, FastFormatter, FlowControl, Instruction, Mnemonic};
use iced_x86::{InstructionInfoFactory, OpAccess, OpKind, Register};

pub use flow::Loop;
pub use operation::Operation;
pub use stride::stride;

use crate::binary::{Program, Symbol};

/// Parts of the names of the standard library's functions that never return.
const DIVERGING: [&str; 9] = [
    "panicking::",
    "_fail",
    "panic_",
    "::panic",
    "handle_error",
    "handle_alloc_error",
    "capacity_overflow",
    "do_panic",
    "process::",
];

/// One instruction, as a node of the control-flow graph.
pub struct Node {
    pub instruction: Instruction,
    pub operation: Operation,
    /// The function that it calls, if the code says which.
    pub callee: Option<Symbol>,
    /// The indices of its successors.
    pub next: Vec<usize>,
}

impl Node {
    pub fn is_branch(&self) -> bool {
        self.instruction.flow_control() == FlowControl::ConditionalBranch
    }

    pub fn panics(&self) -> bool {
        self.callee.as_ref().is_some_and(|Symbol { name, .. }| {
            let is_standard = ["core::", "alloc::", "std::"].iter().any(|at| name.starts_with(at));
            name == "_Unwind_Resume"
                || (is_standard && DIVERGING.iter().any(|part| name.contains(part)))
        })
    }

    pub fn assembly(&self) -> String {
        let (mut formatter, mut text) = (FastFormatter::new(), String::new());
        let options = formatter.options_mut();
        options.set_space_after_operand_separator(true);
        options.set_use_hex_prefix(true);
        options.set_uppercase_hex(false);
        formatter.format(&self.instruction, &mut text);
        match &self.callee {
            Some(callee) => format!("{text} <{}>", callee.name),
            None => text.replace("0x0000000000", "0x").replace("0x00000000", "0x"),
        }
    }
}

pub struct Code {
    pub nodes: Vec<Node>,
    pub loops: Vec<Loop>,
}

impl Code {
    pub fn decode(program: &Program, bytes: &[u8], address: u64) -> Self {
        let decoder = Decoder::with_ip(64, bytes, address, DecoderOptions::NONE);
        let code = address..address + bytes.len() as u64;
        let node = |instruction: Instruction| {
            let mut operation = Operation::of(&instruction);
            let is_jump = instruction.mnemonic() == Mnemonic::Jmp;
            let target = instruction.near_branch_target();
            let leaves = instruction.is_ip_rel_memory_operand()
                || (instruction.is_jmp_short_or_near() && !code.contains(&target));
            if is_jump && leaves {
                operation = Operation::Call;
            }
            let callee = (operation == Operation::Call).then(|| named(program, &instruction));
            Node { instruction, operation, callee: callee.flatten(), next: Vec::new() }
        };
        let mut nodes: Vec<_> = decoder.into_iter().map(node).collect();
        flow::link(&mut nodes);
        let previous = flow::previous(&nodes);
        for at in 0..nodes.len() {
            if nodes[at].operation == Operation::Call && nodes[at].callee.is_none() {
                nodes[at].callee = callee_in_register(program, &nodes, &previous, at);
            }
        }
        Self { loops: flow::loops(&nodes, &previous), nodes }
    }

    /// The functions whose addresses the code takes, either directly or from a table of up to `len`
    /// pointers.
    pub fn referenced_functions(&self, program: &Program, len: u64) -> Vec<Symbol> {
        let instructions = self.nodes.iter().map(|node| &node.instruction);
        let mentioned = instructions.filter(|at| at.is_ip_rel_memory_operand()).flat_map(|at| {
            let slot = |index| {
                program.function_at_pointer(at.ip_rel_memory_address().wrapping_add(index * 8))
            };
            match named(program, at) {
                Some(function) => vec![function],
                None => (0..len).map_while(slot).collect(),
            }
        });
        mentioned.collect()
    }

    /// The call that panics, if one is sure to follow the node `at`.
    pub fn panic_after(&self, at: usize) -> Option<usize> {
        let only_next = |&at: &usize| match self.nodes[at].next[..] {
            [next] => Some(next),
            _ => None,
        };
        let path = std::iter::successors(Some(at), only_next).take(self.nodes.len());
        path.into_iter().find(|&at| self.nodes[at].panics())
    }
}

/// The function that an instruction names by its address, or by the address of a pointer to it.
fn named(program: &Program, instruction: &Instruction) -> Option<Symbol> {
    if instruction.is_ip_rel_memory_operand() {
        return match instruction.mnemonic() {
            Mnemonic::Lea => program.function_at(instruction.ip_rel_memory_address()),
            _ => program.function_at_pointer(instruction.ip_rel_memory_address()),
        };
    }
    let target = instruction.near_branch_target();
    program.function_at(target).or_else(|| {
        // A stub for a function of a shared library jumps through a pointer.
        let stub = program.bytes(target..target.checked_add(16)?)?;
        let mut stub = Decoder::with_ip(64, stub, target, DecoderOptions::NONE).into_iter();
        let jump = stub.find(Instruction::is_ip_rel_memory_operand)?;
        program.function_at_pointer(jump.ip_rel_memory_address())
    })
}

/// Finds the target of a call through a register. The compiler often loads a function's address
/// into one before a loop.
fn callee_in_register(
    program: &Program,
    nodes: &[Node],
    previous: &[Vec<usize>],
    call: usize,
) -> Option<Symbol> {
    let mut factory = InstructionInfoFactory::new();
    let mut seen = vec![false; nodes.len()];
    let held = nodes[call].instruction.op0_register();
    let mut open: Vec<_> = previous[call].iter().map(|&at| (at, held)).collect();
    while let Some((at, mut held)) = open.pop() {
        if std::mem::replace(&mut seen[at], true) {
            continue;
        }
        let instruction = &nodes[at].instruction;
        if written(&mut factory, instruction).any(|register| register == held) {
            if instruction.mnemonic() != Mnemonic::Mov || instruction.op1_kind() != OpKind::Register
            {
                return instruction
                    .is_ip_rel_memory_operand()
                    .then(|| named(program, instruction))?;
            }
            held = instruction.op1_register();
        }
        open.extend(previous[at].iter().map(|&at| (at, held)));
    }
    None
}

/// The registers that an instruction may change, each at its full width.
fn written(
    factory: &mut InstructionInfoFactory,
    instruction: &Instruction,
) -> impl Iterator<Item = Register> {
    let used = factory.info(instruction).used_registers().iter();
    let is_read = |access| matches!(access, OpAccess::Read | OpAccess::CondRead);
    used.filter(move |used| !is_read(used.access())).map(|used| used.register().full_register())
}
