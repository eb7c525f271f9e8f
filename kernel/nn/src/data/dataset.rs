//! Labelled examples, and dealing them out in batches.

use stridewise_tensor::{Device, Error, OrPanic, Tensor};

/// Examples and their labels, matched along axis 0.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// One example for each position of axis 0.
    pub inputs: Tensor,
    /// Each example's class as `i64`, or whatever else is to be predicted.
    pub labels: Tensor,
}

impl Dataset {
    /// The number of examples.
    pub fn len(&self) -> usize {
        self.labels.shape().first().copied().unwrap_or(0)
    }

    /// Whether there are no examples.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The same examples on `device`, where batches will then be dealt.
    #[must_use]
    #[track_caller]
    pub fn to(&self, device: &Device) -> Dataset {
        Dataset { inputs: self.inputs.to(device), labels: self.labels.to(device) }
    }

    /// Every example once, freshly shuffled, as `(inputs, labels)`. The last batch may be short.
    ///
    /// ```
    /// # use stridewise_nn::data::Pattern;
    /// let batches = Pattern::Circle.sample(10, 1).batches(4);
    /// assert_eq!(batches.map(|(_, labels)| labels.numel()).collect::<Vec<_>>(), [4, 4, 2]);
    /// ```
    #[track_caller]
    pub fn batches(&self, size: usize) -> Batches {
        self.dealt(size, Tensor::randperm(self.len()))
    }

    /// The same without shuffling, for judging a model.
    #[track_caller]
    pub fn batches_in_order(&self, size: usize) -> Batches {
        self.dealt(size, Tensor::arange(self.len()))
    }

    #[track_caller]
    fn dealt(&self, size: usize, order: Tensor) -> Batches {
        let (inputs, labels) = (self.inputs.shape(), self.labels.shape());
        if size == 0 || labels.is_empty() || inputs.first() != labels.first() {
            let call = format!("batches({size}) of inputs {inputs:?} and labels {labels:?}");
            let rule = "a batch holds at least one example, and each example has one label";
            return Err(Error::new(call).note(rule)).or_panic();
        }
        Batches { examples: self.clone(), order: order.to(self.inputs.device()), size }
    }
}

/// One pass over a [`Dataset`]. It borrows nothing, so it can outlive a notebook cell.
#[derive(Clone, Debug)]
pub struct Batches {
    examples: Dataset,
    /// The examples still to come.
    order: Tensor,
    size: usize,
}

impl Iterator for Batches {
    type Item = (Tensor, Tensor);

    fn next(&mut self) -> Option<(Tensor, Tensor)> {
        let chosen = (self.order.numel() > 0).then(|| self.order.slice(..self.size))?;
        self.order = self.order.slice(self.size..);
        let Dataset { inputs, labels } = &self.examples;
        Some((inputs.index_select(0, &chosen), labels.index_select(0, &chosen)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.order.numel().div_ceil(self.size);
        (left, Some(left))
    }
}

impl ExactSizeIterator for Batches {}
