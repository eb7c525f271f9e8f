//! Which GPUs there are, and which one is meant.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

use stridewise_tensor::{Device, Error, OrPanic, Result};
use stridewise_wgsl::{Limits, device_on};
use wgpu::DeviceType;

use crate::errors::DeviceErrors;
use crate::runner::{Gpu, limits_of};

/// The variable that chooses an adapter by a part of its name, here as in other wgpu programs.
const CHOICE: &str = "WGPU_ADAPTER_NAME";

/// A GPU with one of its drivers.
///
/// ```
/// for adapter in stridewise_gpu::Adapter::all() {
///     assert!(adapter.to_string().starts_with(&adapter.name));
/// }
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adapter {
    /// What its maker calls it.
    pub name: String,
    /// What it really is.
    pub kind: AdapterKind,
    /// `vulkan`, `metal` or `dx12`.
    pub interface: String,
    /// The driver's name and version.
    pub driver: String,
    /// The size of the largest tensor.
    pub buffer_bytes: u64,
    /// What one dispatch may ask for.
    pub limits: Limits,
    pub(crate) inner: wgpu::Adapter,
}

/// What an adapter really is, from the most wanted to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AdapterKind {
    /// A card with its own memory.
    Discrete,
    /// A part of the processor, which shares its memory.
    Integrated,
    /// A virtual machine's, or one that does not say.
    Other,
    /// A program on the CPU. Its results are a GPU's, but its speed tells nothing about one.
    Software,
}

impl Adapter {
    /// Every adapter that can run compute shaders, best first.
    pub fn all() -> Vec<Adapter> {
        static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
        });
        let computes = |adapter: &wgpu::Adapter| {
            adapter
                .get_downlevel_capabilities()
                .flags
                .contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
        };
        let found = pollster::block_on(INSTANCE.enumerate_adapters(wgpu::Backends::all()));
        let mut all = Vec::from_iter(found.into_iter().filter(computes).map(Adapter::from_wgpu));
        all.sort_by_key(|adapter| adapter.kind);
        all
    }

    fn from_wgpu(inner: wgpu::Adapter) -> Adapter {
        let (info, limits) = (inner.get_info(), inner.limits());
        let kind = match info.device_type {
            DeviceType::DiscreteGpu => AdapterKind::Discrete,
            DeviceType::IntegratedGpu => AdapterKind::Integrated,
            DeviceType::VirtualGpu | DeviceType::Other => AdapterKind::Other,
            DeviceType::Cpu => AdapterKind::Software,
        };
        let driver = format!("{} {}", info.driver, info.driver_info).trim().to_owned();
        let (interface, buffer_bytes) = (info.backend.to_string(), limits.max_buffer_size);
        Adapter {
            name: info.name,
            kind,
            interface,
            driver,
            buffer_bytes,
            limits: limits_of(&inner),
            inner,
        }
    }

    /// The best one whose name contains `WGPU_ADAPTER_NAME`, if that is set.
    pub fn preferred() -> Result<Adapter> {
        let (all, wanted) = (Adapter::all(), std::env::var(CHOICE).unwrap_or_default());
        if all.is_empty() {
            return Err(Error::new("no GPU was found, not even a software one")
                .note("install your GPU's Vulkan driver; on Debian or Ubuntu, the package")
                .note("mesa-vulkan-drivers has those for AMD and Intel, and one that needs no GPU")
                .note("a shader can also run without any, in the stepper"));
        }
        let fits = |it: &&Adapter| it.name.to_lowercase().contains(&wanted.trim().to_lowercase());
        all.iter().find(fits).cloned().ok_or_else(|| {
            let error =
                Error::new(format!("{CHOICE} is {wanted:?}, which is in no adapter's name"));
            all.iter().fold(error, |error, adapter| error.note(format!("there is {adapter}")))
        })
    }

    /// A new device. Its tensors cannot meet those of another, even on the same adapter.
    pub fn open(&self) -> Result<Device> {
        self.open_as(None).map(|(device, _)| device)
    }

    fn open_as(&self, name: Option<&str>) -> Result<(Device, DeviceErrors)> {
        static OPENED: AtomicUsize = AtomicUsize::new(1);
        let numbered = || format!("gpu:{}", OPENED.fetch_add(1, Ordering::Relaxed));
        let gpu = Gpu::open(&self.inner)?;
        let errors = gpu.errors.clone();
        Ok((device_on(&name.map_or_else(numbered, str::to_owned), gpu)?, errors))
    }
}

/// As in `llvmpipe (LLVM 19.1.7, 256 bits): software, through vulkan`.
impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}, through {}", self.name, self.kind, self.interface)
    }
}

impl fmt::Display for AdapterKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Gives [`Device`] its GPU.
pub trait GpuDevice {
    /// The [preferred](Adapter::preferred) GPU. It is the same device each time, until that is lost.
    #[track_caller]
    fn gpu() -> Device {
        Self::try_gpu().or_panic()
    }

    /// Like [`GpuDevice::gpu`], but returns the error.
    fn try_gpu() -> Result<Device>;
}

impl GpuDevice for Device {
    fn try_gpu() -> Result<Device> {
        static USUAL: Mutex<Option<(Device, DeviceErrors)>> = Mutex::new(None);
        let mut usual = USUAL.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((device, _)) = usual.as_ref().filter(|(_, errors)| !errors.is_lost()) {
            return Ok(device.clone());
        }
        let opened = Adapter::preferred()?.open_as(usual.is_none().then_some("gpu"))?;
        Ok(usual.insert(opened).0.clone())
    }
}
