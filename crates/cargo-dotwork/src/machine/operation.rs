//! What one instruction does, as far as it bears on whether a loop is vectorised.

use iced_x86::{Instruction, Mnemonic, OpKind};

/// The prefixes of the mnemonics of floating-point arithmetic. The suffix tells packed from scalar.
/// Bitwise operations are not listed, because scalar code uses the packed ones too.
const FLOAT: [&str; 19] = [
    "add", "sub", "mul", "div", "sqrt", "min", "max", "cmp", "comi", "ucomi", "round", "rndscale",
    "rcp", "rsqrt", "fmadd", "fmsub", "fnmadd", "fnmsub", "fpclass",
];

/// The prefixes of the mnemonics of packed integer arithmetic.
const INTEGER: [&str; 17] = [
    "padd", "psub", "pmul", "pmadd", "pmin", "pmax", "pcmp", "pabs", "pavg", "psad", "psll",
    "psrl", "psra", "prol", "pror", "plzcnt", "pxor",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Arithmetic on each lane of a register of this many bits.
    Packed(usize),
    /// Arithmetic on one float.
    Scalar,
    /// A load or store of lanes that lie apart, into or from a register of this many bits.
    Gather(usize),
    Scatter(usize),
    /// A store of this many adjacent bits.
    Store(usize),
    Call,
    Other,
}

impl Operation {
    pub(super) fn of(instruction: &Instruction) -> Self {
        let name = format!("{:?}", instruction.mnemonic()).to_ascii_lowercase();
        let name = name.strip_prefix('v').unwrap_or(&name);
        let starts = |names: &[&str]| names.iter().any(|start| name.starts_with(start));
        let registers = (0..instruction.op_count())
            .filter(|&at| instruction.op_kind(at) == OpKind::Register)
            .map(|at| instruction.op_register(at))
            .filter(|register| register.is_vector_register());
        let registers: Vec<_> = registers.collect();
        let bits = registers.iter().map(|register| register.size() * 8).max();
        let writes_memory = instruction.op_count() > 0 && instruction.op0_kind() == OpKind::Memory;
        // With the same register as both operands, these only produce all zeros or all ones.
        let makes_constant = starts(&["pxor", "pcmp", "psub"])
            && matches!(registers[..], [.., left, right] if left == right)
            && instruction.op_kind(instruction.op_count() - 1) == OpKind::Register;

        match bits {
            _ if instruction.mnemonic() == Mnemonic::Call => Self::Call,
            Some(bits) if instruction.is_vsib() && writes_memory => Self::Scatter(bits),
            Some(bits) if instruction.is_vsib() => Self::Gather(bits),
            _ if writes_memory && !matches!(name, "cmp" | "test" | "nop" | "jmp" | "bt") => {
                Self::Store(instruction.memory_size().size() * 8)
            }
            Some(bits) if starts(&FLOAT) || starts(&["cvt"]) => {
                let is_scalar =
                    name.ends_with("ss") || name.ends_with("sd") || name.ends_with("si");
                if is_scalar { Self::Scalar } else { Self::Packed(bits) }
            }
            Some(bits) if starts(&INTEGER) && !makes_constant && !name.ends_with("ldq") => {
                Self::Packed(bits)
            }
            _ => Self::Other,
        }
    }
}
