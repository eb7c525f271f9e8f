//! Autograd for single numbers: the whole idea, with no shapes in the way.
//!
//! Each result remembers its inputs, and how fast it changes with each of them. The chain rule
//! multiplies those derivatives along every path to an input, and adds up the paths.

use std::cell::Cell;
use std::collections::HashSet;
use std::rc::Rc;
use std::{fmt, ops};

/// A number that remembers how it was computed. `clone` gives another name for the same one.
///
/// ```
/// # use stridewise_tensor::Value;
/// let (x, y) = (Value::new(3.0), Value::new(4.0));
/// let length = (&x * &x + &y * &y).pow(0.5);
/// length.backward();
/// assert_eq!((length.data(), y.grad()), (5.0, 0.8));
/// ```
#[derive(Clone)]
pub struct Value(Rc<Node>);

struct Node {
    data: Cell<f64>,
    grad: Cell<f64>,
    /// Each input, with this number's derivative with respect to it.
    inputs: Vec<(Value, f64)>,
}

impl Value {
    /// A number that depends on no other.
    pub fn new(data: f64) -> Value {
        Value::from_op(data, [])
    }

    /// The result of an op, given each input and the derivative with respect to it.
    pub fn from_op<const N: usize>(data: f64, inputs: [(&Value, f64); N]) -> Value {
        let inputs = inputs.map(|(input, derivative)| (input.clone(), derivative)).into();
        Value(Rc::new(Node { data: data.into(), grad: 0.0.into(), inputs }))
    }

    /// The number itself.
    pub fn data(&self) -> f64 {
        self.0.data.get()
    }

    /// Changes the number, as a step of training does. Earlier results stay as they are.
    pub fn set_data(&self, data: f64) {
        self.0.data.set(data);
    }

    /// The derivative that `backward` has left here.
    pub fn grad(&self) -> f64 {
        self.0.grad.get()
    }

    /// Forgets the derivative.
    pub fn zero_grad(&self) {
        self.0.grad.set(0.0);
    }

    /// Finds this number's derivative with respect to all that it depends on. A number made by
    /// [`Value::new`] adds it to what it has already.
    pub fn backward(&self) {
        let order = self.inputs_first();
        order.iter().filter(|value| !value.0.inputs.is_empty()).for_each(|value| value.zero_grad());
        self.0.grad.set(self.grad() + 1.0);
        for value in order.iter().rev() {
            for (input, derivative) in &value.0.inputs {
                input.0.grad.set(input.grad() + derivative * value.grad());
            }
        }
    }

    /// Everything that this number depends on, each after its own inputs.
    fn inputs_first(&self) -> Vec<&Value> {
        let (mut order, mut seen) = (Vec::new(), HashSet::new());
        let mut stack = vec![(self, false)];
        while let Some((value, has_inputs_listed)) = stack.pop() {
            if has_inputs_listed {
                order.push(value);
            } else if seen.insert(Rc::as_ptr(&value.0)) {
                stack.push((value, true));
                stack.extend(value.0.inputs.iter().map(|(input, _)| (input, false)));
            }
        }
        order
    }

    /// This number to a constant power.
    pub fn pow(&self, exponent: f64) -> Value {
        let derivative =
            if exponent == 0.0 { 0.0 } else { exponent * self.data().powf(exponent - 1.0) };
        Value::from_op(self.data().powf(exponent), [(self, derivative)])
    }

    /// `e` to the power of this number.
    pub fn exp(&self) -> Value {
        let y = self.data().exp();
        Value::from_op(y, [(self, y)])
    }

    /// The natural logarithm.
    pub fn log(&self) -> Value {
        Value::from_op(self.data().ln(), [(self, 1.0 / self.data())])
    }

    /// This number, or 0 if it is negative.
    pub fn relu(&self) -> Value {
        let (y, derivative) = if self.data() <= 0.0 { (0.0, 0.0) } else { (self.data(), 1.0) };
        Value::from_op(y, [(self, derivative)])
    }

    /// This number squashed to between -1 and 1.
    pub fn tanh(&self) -> Value {
        let y = self.data().tanh();
        Value::from_op(y, [(self, 1.0 - y * y)])
    }

    /// This number squashed to between 0 and 1.
    pub fn sigmoid(&self) -> Value {
        let y = 1.0 / (1.0 + (-self.data()).exp());
        Value::from_op(y, [(self, y * (1.0 - y))])
    }
}

/// Defines an operator from its result and its two derivatives, for any mix of values and numbers.
macro_rules! operator {
    ($op:ident::$method:ident, $rule:expr) => {
        operator!($op::$method, $rule, Value: Value, &Value, f64);
        operator!($op::$method, $rule, &Value: Value, &Value, f64);
        operator!($op::$method, $rule, f64: Value, &Value);
    };
    ($op:ident::$method:ident, $rule:expr, $left:ty: $($right:ty),*) => {$(
        impl ops::$op<$right> for $left {
            type Output = Value;

            fn $method(self, right: $right) -> Value {
                let (a, b): (Value, Value) = (self.into(), right.into());
                let rule: fn(f64, f64) -> [f64; 3] = $rule;
                let [result, by_a, by_b] = rule(a.data(), b.data());
                Value::from_op(result, [(&a, by_a), (&b, by_b)])
            }
        }
    )*};
}
operator!(Add::add, |a, b| [a + b, 1.0, 1.0]);
operator!(Sub::sub, |a, b| [a - b, 1.0, -1.0]);
operator!(Mul::mul, |a, b| [a * b, b, a]);
operator!(Div::div, |a, b| [a / b, 1.0 / b, -a / (b * b)]);

impl ops::Neg for &Value {
    type Output = Value;

    fn neg(self) -> Value {
        self * -1.0
    }
}

impl ops::Neg for Value {
    type Output = Value;

    fn neg(self) -> Value {
        -&self
    }
}

impl From<f64> for Value {
    fn from(data: f64) -> Value {
        Value::new(data)
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Value {
        value.clone()
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Value(data {}, grad {})", self.data(), self.grad())
    }
}

/// Left to itself, Rust would drop a long chain by recursion and overflow the stack.
impl Drop for Node {
    fn drop(&mut self) {
        while let Some((Value(input), _)) = self.inputs.pop() {
            if let Some(mut last_owner) = Rc::into_inner(input) {
                self.inputs.append(&mut last_owner.inputs);
            }
        }
    }
}
