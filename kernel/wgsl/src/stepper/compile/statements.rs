//! Control flow becomes jumps, and each access to memory an instruction of its own.

use naga::{AddressSpace, Barrier, Block, Expression, Handle, Statement, SwitchCase, SwitchValue};
use stridewise_layout::Result;

use super::rules::{self, rule};
use super::{Body, Compiler, Exits};
use crate::stepper::Touch;
use crate::stepper::program::{Access, AccessMode, AtomicKind, Instruction, Register};
use crate::types::Number;

/// The target of a jump until it is known.
const LATER: usize = usize::MAX;

impl<'a> Compiler<'a> {
    pub(super) fn block(&mut self, body: &mut Body<'a>, block: &Block) -> Result<()> {
        block.span_iter().try_for_each(|(statement, &span)| {
            self.span = span;
            self.statement(body, statement)
        })
    }

    fn statement(&mut self, body: &mut Body<'a>, statement: &Statement) -> Result<()> {
        match *statement {
            Statement::Emit(ref values) => {
                for value in values.clone() {
                    self.span = body.function.expressions.get_span(value);
                    self.is_on_floats = match body.function.expressions[value] {
                        Expression::Unary { expr: operand, .. }
                        | Expression::Binary { left: operand, .. }
                        | Expression::Math { arg: operand, .. } => {
                            self.form_of(body, operand).number_at(0).widened() == Number::F32
                        }
                        _ => false,
                    };
                    self.value(body, value)?;
                    self.is_on_floats = false;
                }
            }
            Statement::Block(ref block) => self.block(body, block)?,
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.value(body, condition)?;
                let to_reject = self.push(Instruction::JumpUnless { condition, to: LATER });
                self.block(body, accept)?;
                let to_end = (!reject.is_empty()).then(|| self.jump());
                self.land([to_reject]);
                self.block(body, reject)?;
                self.land(to_end);
            }
            Statement::Switch { selector, ref cases } => self.switch(body, selector, cases)?,
            Statement::Loop { body: ref block, ref continuing, break_if } => {
                self.repeat(body, [block, continuing], break_if)?;
            }
            Statement::Break => {
                let jump = self.jump();
                body.exits.last_mut().expect("naga has checked it").breaks.push(jump);
            }
            Statement::Continue => {
                let mut loops = body.exits.iter_mut().flat_map(|exits| &mut exits.continues);
                loops.next_back().expect("naga has checked it").push(self.jump());
            }
            Statement::Return { value } => {
                if let Some(value) = value {
                    self.copy_value(body, body.signature.result, value)?;
                }
                let loops = body.exits.iter().filter(|exits| exits.continues.is_some()).count();
                self.push(Instruction::Return { loops });
            }
            Statement::Call { function, ref arguments, result } => {
                if !self.functions.contains_key(&function) {
                    let signature = self.signature(&self.shader.module.functions[function])?;
                    self.functions.insert(function, signature);
                }
                let signature = self.functions[&function].clone();
                for (&to, &argument) in signature.arguments.iter().zip(arguments) {
                    self.copy_value(body, to, argument)?;
                }
                let call = self.push(Instruction::Call { to: LATER });
                self.calls.push((call, function));
                if let Some(result) = result {
                    let to = self.result(body, result)?;
                    self.copy(to, signature.result, self.form_of(body, result).words());
                }
            }
            Statement::Store { pointer, value } => {
                let value = self.value(body, value)?;
                self.access(body, Touch::Write, pointer, value)?;
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let old = match result {
                    Some(result) => self.result(body, result)?,
                    None => self.reserve(2)?,
                };
                let expected = match fun {
                    naga::AtomicFunction::Exchange { compare: Some(it) } => {
                        Some(self.value(body, it)?)
                    }
                    _ => None,
                };
                let rule = rules::atomic(fun, self.form_of(body, value).number_at(0).widened());
                let kind = rules::atomic_kind(fun);
                let update = Some((rule, [self.value(body, value)?, expected.unwrap_or(0)]));
                let (pointer, mode) =
                    (self.value(body, pointer)?, AccessMode::Atomic { update, kind });
                let touch = Touch::Update;
                self.push(Instruction::Access(Access {
                    touch,
                    pointer,
                    skip: 0,
                    words: 1,
                    value: old,
                    mode,
                }));
                if let Some(expected) = expected {
                    self.compute_into(old + 1, rule!(u32: |a, b| a == b), &[old, expected]);
                }
            }
            Statement::ControlBarrier(kind)
                if kind.intersects(Barrier::SUB_GROUP | Barrier::TEXTURE) =>
            {
                return Err(self.unsupported("subgroupBarrier or textureBarrier"));
            }
            Statement::ControlBarrier(kind) => self.barrier(kind),
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let to = self.result(body, result)?;
                self.barrier(Barrier::WORK_GROUP);
                self.access(body, Touch::Read, pointer, to)?;
                self.barrier(Barrier::WORK_GROUP);
            }
            _ => self.collective(body, statement)?,
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        body: &mut Body<'a>,
        blocks: [&Block; 2],
        break_if: Option<Handle<Expression>>,
    ) -> Result<()> {
        let (span, start) = (self.span, self.push(Instruction::EnterLoop) + 1);
        body.exits.push(Exits { continues: Some(Vec::new()), ..Exits::default() });
        self.block(body, blocks[0])?;
        let Exits { mut breaks, continues } = body.exits.pop().expect("it was pushed above");
        self.land(continues.unwrap_or_default());
        self.block(body, blocks[1])?;
        self.span = span;
        if let Some(is_done) = break_if {
            let is_done = self.value(body, is_done)?;
            let condition = self.compute(rule!(bool: |a| !a), &[is_done])?;
            breaks.push(self.push(Instruction::JumpUnless { condition, to: LATER }));
        }
        self.push(Instruction::RepeatLoop { to: start });
        self.land(breaks);
        self.push(Instruction::LeaveLoop);
        Ok(())
    }

    fn switch(
        &mut self,
        body: &mut Body<'a>,
        selector: Handle<Expression>,
        cases: &[SwitchCase],
    ) -> Result<()> {
        let (selector, mut entries) = (self.value(body, selector)?, Vec::new());
        for case in cases {
            let label = match case.value {
                SwitchValue::I32(label) => Some(label.cast_unsigned()),
                SwitchValue::U32(label) => Some(label),
                SwitchValue::Default => None,
            };
            let test = |label| {
                let label = self.constant(&[label])?;
                let condition = self.compute(rule!(u32: |a, b| a != b), &[selector, label])?;
                Result::<_>::Ok(self.push(Instruction::JumpUnless { condition, to: LATER }))
            };
            entries.push(label.map(test).transpose()?);
        }
        let (to_default, mut ends) = (self.jump(), Vec::new());
        body.exits.push(Exits::default());
        for (case, entry) in cases.iter().zip(entries) {
            self.land([entry.unwrap_or(to_default)]);
            self.block(body, &case.body)?;
            ends.extend((!case.fall_through).then(|| self.jump()));
        }
        self.land(ends.into_iter().chain(body.exits.pop().expect("it was pushed above").breaks));
        Ok(())
    }

    /// Reads into `value`, or writes from it.
    pub(super) fn access(
        &mut self,
        body: &mut Body<'a>,
        touch: Touch,
        target: Handle<Expression>,
        value: Register,
    ) -> Result<()> {
        let (form, of_type) =
            (self.pointee_of(body, target).expect("it is a pointer"), self.type_of(body, target));
        let mode = match body.function.expressions[target] {
            Expression::LocalVariable(local) => {
                let own = body.locals[local.index()][0];
                let [to, from] = if touch == Touch::Read { [value, own] } else { [own, value] };
                self.copy(to, from, form.words());
                return Ok(());
            }
            _ if of_type.is_atomic_pointer(&self.shader.module.types) => {
                let kind = if touch == Touch::Read { AtomicKind::Load } else { AtomicKind::Store };
                AccessMode::Atomic { update: None, kind }
            }
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. }
                if touch == Touch::Write =>
            {
                match self.pointee_of(body, base).filter(|whole| whole.is_vector()) {
                    Some(whole) => AccessMode::Component {
                        vector: self.value(body, base)?,
                        words: whole.words(),
                    },
                    None => AccessMode::Plain,
                }
            }
            _ => AccessMode::Plain,
        };
        let is_own =
            matches!(of_type.pointer_space(), Some(AddressSpace::Function | AddressSpace::Private));
        let pointer = self.value(body, target)?;
        for (skip, piece) in if is_own { vec![(0, &*form)] } else { form.pieces(true) } {
            let (words, value) = (piece.words(), value + skip);
            self.push(Instruction::Access(Access { touch, pointer, skip, words, value, mode }));
        }
        // One access can be many instructions, and this checks that there are not too many.
        self.reserve(0).map(drop)
    }

    /// Registers for a value that a statement gives.
    pub(super) fn result(
        &mut self,
        body: &mut Body<'a>,
        result: Handle<Expression>,
    ) -> Result<Register> {
        let to = self.reserve(self.form_of(body, result).words())?;
        body.values.insert(result, to);
        Ok(to)
    }

    fn copy_value(
        &mut self,
        body: &mut Body<'a>,
        to: Register,
        value: Handle<Expression>,
    ) -> Result<()> {
        let words = self.words_of(self.type_of(body, value));
        let from = self.value(body, value)?;
        self.copy(to, from, words);
        Ok(())
    }

    fn barrier(&mut self, kind: Barrier) {
        let [orders_workgroup, orders_storage] =
            [Barrier::WORK_GROUP, Barrier::STORAGE].map(|it| kind.contains(it));
        self.push(Instruction::Barrier { orders_workgroup, orders_storage });
    }

    fn jump(&mut self) -> usize {
        self.push(Instruction::Jump { to: LATER })
    }

    /// Points `jumps` at the next instruction.
    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.here();
        for jump in jumps {
            if let Instruction::Jump { to } | Instruction::JumpUnless { to, .. } =
                &mut self.program.instructions[jump]
            {
                *to = here;
            }
        }
    }
}
