//! A shader as a flat list of simple instructions, so that a thread can be stopped at any barrier.
//!
//! WGSL has no recursion. So every value and local variable can have registers of its own, for
//! good, and a call needs no stack frame.

use naga::BuiltIn;

use super::{Touch, Variable};

/// The place of a word among a thread's own.
pub type Register = u32;
/// A function of up to four words.
pub type Rule = fn([u32; 4]) -> u32;

/// A pointer is four registers: a variable's number, a word in it, and, if an index on the way
/// there was out of bounds, that index and the place of its instruction.
pub const POINTER_WORDS: u32 = 4;
/// The last word of a pointer that is in bounds.
pub const IN_BOUNDS: u32 = u32::MAX;

pub struct Program {
    /// Threads start at the first.
    pub instructions: Vec<Instruction>,
    /// The source line of each.
    pub lines: Vec<u32>,
    /// What a thread's registers hold at the start. The constants are among them.
    pub registers: Vec<u32>,
    /// The shader's slots come first, in their order.
    pub variables: Vec<Variable>,
    /// Where a thread is told who it is.
    pub builtins: Vec<(BuiltIn, Register)>,
}

impl Program {
    /// Whether a thread can tell which workgroup it is in.
    pub fn knows_its_workgroup(&self) -> bool {
        let tells = |it| matches!(it, BuiltIn::GlobalInvocationId | BuiltIn::WorkGroupId);
        self.builtins.iter().any(|&(builtin, _)| tells(builtin))
    }
}

#[derive(Clone, Copy)]
pub enum Instruction {
    Copy {
        to: Register,
        from: Register,
        words: u32,
    },
    Compute {
        to: Register,
        from: [Register; 4],
        rule: Rule,
        /// Whether its operands are floats, which a GPU may assume to be finite.
        is_on_floats: bool,
    },
    /// Moves a pointer on by `index · stride`. A `length` of 0 is whatever fits in the buffer.
    Index {
        to: Register,
        pointer: Register,
        index: Register,
        stride: u32,
        length: u32,
    },
    ArrayLength {
        to: Register,
        pointer: Register,
        stride: u32,
    },
    Access(Access),
    Jump {
        to: usize,
    },
    JumpUnless {
        condition: Register,
        to: usize,
    },
    EnterLoop,
    RepeatLoop {
        to: usize,
    },
    LeaveLoop,
    Call {
        to: usize,
    },
    /// Leaves a function from within so many of its loops.
    Return {
        loops: usize,
    },
    Barrier {
        orders_workgroup: bool,
        orders_storage: bool,
    },
    Collective(Collective),
}

/// What the lanes of a subgroup do together.
#[derive(Clone, Copy)]
pub enum Collective {
    /// A bit for each lane whose `vote` is true.
    Ballot {
        to: Register,
        vote: Register,
    },
    /// A reduction of all lanes, or a scan of those below a lane's own number plus `upto`.
    Fold {
        to: Register,
        from: Register,
        words: u32,
        rule: Rule,
        identity: u32,
        upto: Option<usize>,
    },
    /// Each lane takes another's value.
    Gather {
        to: Register,
        from: Register,
        words: u32,
        source: Source,
    },
    Matrix(MatrixAccess),
    /// The first of three matrices times the second, plus the third.
    MultiplyAdd {
        to: Register,
        from: [Register; 3],
        side: u32,
    },
}

/// Whose value a lane takes.
#[derive(Clone, Copy)]
pub enum Source {
    /// The lowest lane that is there.
    First,
    /// What `rule` makes of a lane's own number and `operand`. A shift `may_miss` the subgroup at
    /// its ends, where nobody uses the result.
    Lane { rule: Rule, operand: Register, may_miss: bool },
}

/// A read or a write of a square cooperative matrix.
#[derive(Clone, Copy)]
pub struct MatrixAccess {
    pub touch: Touch,
    pub pointer: Register,
    pub stride: Register,
    pub row_major: bool,
    pub value: Register,
    pub side: u32,
}

/// A read or a write through a pointer.
#[derive(Clone, Copy)]
pub struct Access {
    pub touch: Touch,
    pub pointer: Register,
    /// How far past the pointer it begins.
    pub skip: u32,
    pub words: u32,
    /// Where what is read goes, or what is written comes from.
    pub value: Register,
    pub mode: AccessMode,
}

#[derive(Clone, Copy)]
pub enum AccessMode {
    Plain,
    /// A GPU may write one component by rewriting its whole vector, which is at this pointer.
    Component {
        vector: Register,
        words: u32,
    },
    /// No other thread can get in between. The rule takes the old word and these two.
    Atomic {
        update: Option<(Rule, [Register; 2])>,
        kind: AtomicKind,
    },
}

/// Atomic ops of one kind leave the same word in any order. Stores do only if they store the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AtomicKind {
    Load,
    Store,
    /// A lock or a retry loop, whose whole purpose is to settle an order.
    Exchange,
    Add,
    And,
    Or,
    Xor,
    Min,
    Max,
}
