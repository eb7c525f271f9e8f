//! What the threads of a subgroup do together becomes one instruction, at which they meet.

use naga::{
    BinaryOperator, CollectiveOperation, CooperativeData, Direction, Expression, GatherMode,
    Handle, Statement, SubgroupOperation, TypeInner,
};
use stridewise_layout::Result;

use super::expressions::Lanes;
use super::rules::{self, any_rule, integer_rule, rule};
use super::{Body, Compiler};
use crate::stepper::Touch;
use crate::stepper::program::{Collective, Instruction, MatrixAccess, Register, Rule, Source};
use crate::types::Number;

impl<'a> Compiler<'a> {
    pub(super) fn collective(&mut self, body: &mut Body<'a>, statement: &Statement) -> Result<()> {
        let collective = match *statement {
            Statement::SubgroupBallot { result, predicate } => {
                let vote = match predicate {
                    Some(predicate) => self.value(body, predicate)?,
                    None => self.constant(&[1])?,
                };
                Collective::Ballot { to: self.result(body, result)?, vote }
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let form = self.form_of(body, argument);
                let (rule, identity) = folding(op, form.number_at(0));
                let (from, to) = (self.value(body, argument)?, self.result(body, result)?);
                let upto = match collective_op {
                    CollectiveOperation::Reduce => None,
                    CollectiveOperation::ExclusiveScan => Some(0),
                    CollectiveOperation::InclusiveScan => Some(1),
                };
                Collective::Fold { to, from, words: form.words(), rule, identity, upto }
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let mut source = |rule: Rule, operand, may_miss| {
                    self.value(body, operand).map(|operand| Source::Lane {
                        rule,
                        operand,
                        may_miss,
                    })
                };
                let source = match mode {
                    GatherMode::BroadcastFirst => Source::First,
                    GatherMode::Broadcast(id) | GatherMode::Shuffle(id) => {
                        source(rule!(u32: |_own, id| id), id, false)?
                    }
                    GatherMode::ShuffleXor(mask) => {
                        source(rule!(u32: |own, mask| own ^ mask), mask, false)?
                    }
                    GatherMode::ShuffleDown(by) => {
                        source(rule!(u32: |own, by| own.saturating_add(by)), by, true)?
                    }
                    GatherMode::ShuffleUp(by) => source(
                        rule!(u32: |own, by| own.checked_sub(by).unwrap_or(u32::MAX)),
                        by,
                        true,
                    )?,
                    GatherMode::QuadBroadcast(id) => {
                        source(rule!(u32: |own, id| own & !3 | id), id, false)?
                    }
                    GatherMode::QuadSwap(direction) => {
                        let mask = match direction {
                            Direction::X => 1,
                            Direction::Y => 2,
                            Direction::Diagonal => 3,
                        };
                        let rule = rule!(u32: |own, mask| own ^ mask);
                        Source::Lane { rule, operand: self.constant(&[mask])?, may_miss: false }
                    }
                };
                let (from, to) = (self.value(body, argument)?, self.result(body, result)?);
                Collective::Gather { to, from, words: self.form_of(body, argument).words(), source }
            }
            Statement::CooperativeStore { target, data } => {
                let value = self.value(body, target)?;
                return self.matrix_access(body, Touch::Write, (target, value), data);
            }
            _ => return Err(self.unsupported_variant(statement)),
        };
        self.push(Instruction::Collective(collective));
        Ok(())
    }

    /// Reads into the registers of a `matrix`, or writes from them.
    pub(super) fn matrix_access(
        &mut self,
        body: &mut Body<'a>,
        touch: Touch,
        (matrix, value): (Handle<Expression>, Register),
        CooperativeData { pointer, stride, row_major }: CooperativeData,
    ) -> Result<()> {
        let (pointer, stride) = (self.value(body, pointer)?, self.value(body, stride)?);
        let side = self.side_of(body, matrix)?;
        let access = MatrixAccess { touch, pointer, stride, row_major, value, side };
        self.push(Instruction::Collective(Collective::Matrix(access)));
        Ok(())
    }

    /// `a · b + c`.
    pub(super) fn matrix_product(
        &mut self,
        body: &mut Body<'a>,
        [a, b, c]: [Handle<Expression>; 3],
    ) -> Result<Lanes> {
        let (side, words) = (self.side_of(body, c)?, self.form_of(body, c).words());
        if self.side_of(body, a)? != side || self.side_of(body, b)? != side {
            return Err(self.unsupported("a product of cooperative matrices of two sizes"));
        }
        let from = [self.value(body, a)?, self.value(body, b)?, self.value(body, c)?];
        let to = self.reserve(words)?;
        self.push(Instruction::Collective(Collective::MultiplyAdd { to, from, side }));
        Ok((to..to + words).collect())
    }

    fn side_of(&self, body: &Body<'a>, matrix: Handle<Expression>) -> Result<u32> {
        match *self.type_of(body, matrix) {
            TypeInner::CooperativeMatrix { rows, columns, .. } if rows == columns => {
                Ok(rows as u32)
            }
            _ => Err(self.unsupported("a cooperative matrix that is not square")),
        }
    }
}

/// How two numbers are combined, and the result for none.
fn folding(op: SubgroupOperation, number: Number) -> (Rule, u32) {
    use SubgroupOperation::*;
    let wide = number.widened();
    let rule = match (op, number) {
        (Add, Number::F16) => rule!(f32: |a, b| rules::rounded_to_f16(a + b)),
        (Mul, Number::F16) => rule!(f32: |a, b| rules::rounded_to_f16(a * b)),
        (Add, _) => rules::binary(BinaryOperator::Add, wide),
        (Mul, _) => rules::binary(BinaryOperator::Multiply, wide),
        (Min, _) => any_rule!(wide, |a, b| a.min(b)),
        (Max, _) => any_rule!(wide, |a, b| a.max(b)),
        (All | And, _) => rules::binary(BinaryOperator::And, wide),
        (Any | Or, _) => rules::binary(BinaryOperator::InclusiveOr, wide),
        (Xor, _) => rules::binary(BinaryOperator::ExclusiveOr, wide),
    };
    // Only sums and products have an exclusive scan, which alone can be of no numbers.
    (rule, wide.word(f64::from(op == Mul)))
}
