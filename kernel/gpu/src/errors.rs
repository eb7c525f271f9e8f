//! wgpu reports an error by calling a handler, and the usual one panics. Ours keeps the error for
//! the op to return.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use stridewise_tensor::{Error, Result};

#[derive(Clone, Default)]
pub struct DeviceErrors(Arc<Mutex<Reported>>);

#[derive(Default)]
struct Reported {
    /// Later errors only follow from the first.
    first: Option<Error>,
    loss: Option<Error>,
}

impl DeviceErrors {
    pub fn watching(device: &wgpu::Device) -> DeviceErrors {
        let errors = DeviceErrors::default();
        let (for_errors, for_loss) = (errors.clone(), errors.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            for_errors.reported().first.get_or_insert_with(|| explained(&error));
        }));
        device.set_device_lost_callback(move |_, cause| for_loss.lose(&cause));
        errors
    }

    pub fn lose(&self, cause: &str) {
        let error =
            Error::new(format!("the GPU was lost, and its tensors with it {cause}").trim_end())
                .note(
                    "a driver gives up on a shader that runs for seconds, such as an endless loop",
                )
                .note("Device::gpu() opens it anew; make or load the tensors again");
        self.reported().loss = Some(error);
    }

    fn reported(&self) -> MutexGuard<'_, Reported> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_lost(&self) -> bool {
        self.reported().loss.is_some()
    }

    /// A loss is returned for ever, and any other error once.
    pub fn check(&self) -> Result<()> {
        let mut reported = self.reported();
        let first = reported.first.take();
        reported.loss.clone().or(first).map_or(Ok(()), Err)
    }
}

pub fn out_of_memory(detail: &str) -> Error {
    Error::new(format!("the GPU is out of memory{detail}"))
        .note("use smaller batches, drop tensors that you no longer need, or evaluate in no_grad")
}

fn explained(error: &wgpu::Error) -> Error {
    if matches!(error, wgpu::Error::OutOfMemory { .. }) {
        return out_of_memory("");
    }
    let outermost: &dyn std::error::Error = error;
    let cause = std::iter::successors(Some(outermost), |error| error.source()).last();
    Error::new("this GPU cannot do that").note(cause.unwrap_or(outermost))
}
