//! What all optimizers share: the parameters, and the rate and weight decay that each gets at a step.

use std::collections::BTreeMap;

use stridewise_tensor::tape::variable;
use stridewise_tensor::{Error, OrPanic, Result, Tensor, attempt, is_tracing};

use super::Schedule;
use crate::Rate;
use crate::audit::check_optimizable;
use crate::module::are_tied;
use crate::saving::{check_match, copy_into, number, whole_number};

/// How some of an optimizer's parameters differ from the others: PyTorch's parameter group.
///
/// ```
/// # use stridewise_nn::{AdamW, Group, Linear, Module};
/// let model = Linear::new(4, 2);
/// let biases = model.parameters().into_iter().filter(|it| it.rank() < 2).collect();
/// let optimizer = AdamW::new(model.parameters(), 0.001).group(Group::new(biases).weight_decay(0.0));
/// ```
#[derive(Debug)]
#[must_use]
pub struct Group {
    parameters: Vec<Tensor>,
    own: Overrides,
}

#[derive(Clone, Copy, Debug, Default)]
struct Overrides {
    rate_factor: Option<f64>,
    weight_decay: Option<f64>,
}

impl Group {
    /// These parameters. Any that the optimizer lacks are added to it.
    pub fn new(parameters: Vec<Tensor>) -> Group {
        Group { parameters, own: Overrides::default() }
    }

    /// Their rate is this times the optimizer's, so it follows any change to that.
    pub fn rate_factor(mut self, factor: f64) -> Group {
        self.own.rate_factor = Some(factor);
        self
    }

    /// Their own weight decay.
    pub fn weight_decay(mut self, weight_decay: f64) -> Group {
        self.own.weight_decay = Some(weight_decay);
        self
    }
}

#[derive(Debug)]
pub struct Plan {
    pub learning: Rate,
    pub weight_decay: f64,
    pub schedule: Option<Schedule>,
    pub parameters: Vec<Tensor>,
    overrides: Vec<Overrides>,
    steps: u64,
    /// Once a step has been compiled, this takes the place of `steps`.
    counter: Option<Tensor>,
}

/// What one step does with one parameter.
pub struct Update {
    pub number: usize,
    pub parameter: Tensor,
    pub gradient: Tensor,
    pub rate: f64,
    /// In a compiled step, the schedule's factor, by which `rate` must still be multiplied.
    pub factor: Option<Tensor>,
    pub weight_decay: f64,
}

impl Update {
    /// `parameter -= rate · direction`.
    pub fn subtract_scaled(&self, direction: &Tensor) {
        match is_tracing() || self.factor.is_some() {
            true => self.parameter.sub_(direction * self.scheduled(self.rate)),
            false => self.parameter.add_scaled_(direction, -self.rate),
        };
    }

    /// `rate` times the factor. A compiled step keeps the number out of its program.
    pub fn scheduled(&self, rate: f64) -> Tensor {
        self.factor.iter().fold(variable(rate, &self.parameter), |rate, factor| rate * factor)
    }
}

impl Plan {
    #[track_caller]
    pub fn new(parameters: Vec<Tensor>, rate: f64) -> Plan {
        check_optimizable(&parameters).or_panic();
        let overrides = vec![Overrides::default(); parameters.len()];
        Plan {
            learning: Rate::new(rate),
            weight_decay: 0.0,
            schedule: None,
            parameters,
            overrides,
            steps: 0,
            counter: None,
        }
    }

    #[track_caller]
    pub fn add(&mut self, Group { parameters, own }: Group) {
        check_optimizable(&parameters).or_panic();
        for parameter in parameters {
            match self.parameters.iter().position(|known| are_tied(known, &parameter)) {
                Some(number) => self.overrides[number] = own,
                None => {
                    self.parameters.push(parameter);
                    self.overrides.push(own);
                }
            }
        }
    }

    /// Counts a step, and gives each parameter that has a gradient. With none at all, a step would
    /// silently do nothing.
    pub fn next_step(&mut self) -> Result<Vec<Update>> {
        let gradients = Vec::from_iter(self.parameters.iter().map(|it| it.try_grad().ok()));
        if gradients.iter().all(Option::is_none) {
            return Err(Error::gradient("step(): no parameter has a gradient")
                .note("the order is zero_grad(), then backward() on the loss, then step()")
                .note("if you moved the model or made it again, make its optimizer again")
                .without_op_name());
        }
        if is_tracing() && self.counter.is_none() && self.schedule.is_some() {
            self.counter = Some(Tensor::from(self.steps as i64).to(self.parameters[0].device()));
        }
        self.learning.setting.note_read();
        let (mut rate, mut factor) = (self.learning.rate, None);
        match &self.counter {
            Some(counter) => {
                factor = self.schedule.map(|schedule| schedule.factor_at(&counter.float()));
                counter.add_(1);
            }
            None => rate *= self.schedule.map_or(1.0, |schedule| schedule.factor(self.steps)),
        }
        self.steps += 1;
        let update = |(number, gradient): (usize, Option<Tensor>)| {
            let (parameter, own) = (self.parameters[number].clone(), self.overrides[number]);
            let (rate, weight_decay) = (
                rate * own.rate_factor.unwrap_or(1.0),
                own.weight_decay.unwrap_or(self.weight_decay),
            );
            Some(Update {
                number,
                parameter,
                gradient: gradient?,
                rate,
                factor: factor.clone(),
                weight_decay,
            })
        };
        Ok(gradients.into_iter().enumerate().filter_map(update).collect())
    }

    pub fn steps(&self) -> u64 {
        self.counter.as_ref().map_or(self.steps, |counter| counter.to_vec::<i64>()[0] as u64)
    }

    /// An optimizer's `own` state, with the rate and the place in the schedule.
    pub fn state(&self, mut own: Vec<(String, Tensor)>) -> Vec<(String, Tensor)> {
        let steps = self.counter.clone().unwrap_or_else(|| number(self.steps as i64));
        own.extend([("rate".to_owned(), number(self.learning.rate)), ("steps".to_owned(), steps)]);
        own
    }

    /// The reverse. It writes into the tensors of `own`, which a compiled step may have captured.
    pub fn load_state(
        &mut self,
        own: Vec<(String, Tensor)>,
        given: &BTreeMap<String, Tensor>,
    ) -> Result<()> {
        let all = self.state(own);
        check_match(&all, given, "the optimizer")?;
        copy_into(&all, given)?;
        self.learning.setting.note_change("a learning rate");
        self.learning.rate = attempt(|| given["rate"].item())?;
        self.steps = whole_number(&given["steps"])? as u64;
        Ok(())
    }
}

/// Gives an optimizer the field `rate`, and the methods that set up its plan.
macro_rules! has_plan {
    ($owner:ident, $($field:ident).+) => {
        $crate::rate::has_rate!($owner, $($field).+.learning, "a learning rate");

        impl $owner {
            /// Multiplies the rate by the schedule's factor at each step.
            #[must_use]
            pub fn schedule(mut self, schedule: $crate::Schedule) -> $owner {
                self.$($field).+.schedule = Some(schedule);
                self
            }

            /// How far along its schedule it is: the steps taken, with those before a checkpoint.
            /// Without a schedule, a compiled step is not counted at each run.
            pub fn steps(&self) -> u64 { self.$($field).+.steps() }

            /// Gives some parameters a rate or a weight decay of their own.
            #[must_use]
            #[track_caller]
            pub fn group(mut self, group: $crate::Group) -> $owner {
                self.$($field).+.add(group);
                self.make_room();
                self
            }
        }
    };
}
pub(super) use has_plan;
