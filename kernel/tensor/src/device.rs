//! A device is a backend that tensors can point to.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::backend::{Backend, Cpu, Reference};

/// Where a tensor's elements live, and whose kernels compute with them.
///
/// ```
/// # use stridewise_tensor::{Device, Tensor};
/// let x = Tensor::arange(3).to(&Device::reference());
/// assert_eq!((&x + &x).device().name(), "reference");
/// ```
#[derive(Clone)]
pub struct Device(Arc<dyn Backend>);

impl Device {
    /// A device that runs your own kernels.
    pub fn new(backend: impl Backend + 'static) -> Device {
        Device(Arc::new(backend))
    }

    /// The default: every core, and the widest SIMD that this processor has.
    pub fn cpu() -> Device {
        Device::new(Cpu::best())
    }

    /// The fast backend once for each instruction set that this processor has, widest first.
    #[doc(hidden)]
    pub fn every_cpu() -> Vec<Device> {
        Cpu::every_level().into_iter().map(Device::new).collect()
    }

    /// Plain loops over every index: slow, short, and the judge of all other backends.
    pub fn reference() -> Device {
        Device::new(Reference)
    }
}

impl Deref for Device {
    type Target = dyn Backend;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Device) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.name() == other.name()
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
