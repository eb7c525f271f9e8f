//! A shader, compiled for one device.

use stridewise_tensor::{Error, Result};
use stridewise_wgsl::{Role, Shader, Slot};
use wgpu::{BindGroupLayout, BufferBindingType};

#[derive(Clone)]
pub struct Pipeline {
    pub compiled: wgpu::ComputePipeline,
    /// One for each `@group`, from 0 to the highest that is used.
    pub groups: Vec<BindGroupLayout>,
}

impl Pipeline {
    /// The layouts are spelt out, because wgpu's own would leave out a variable that is not used.
    pub fn new(device: &wgpu::Device, shader: &Shader) -> Result<Pipeline> {
        if shader.uses_f16() && !device.features().contains(wgpu::Features::SHADER_F16) {
            return Err(Error::device("this GPU has no f16 in shaders").note(
                "compute in f32, and read pairs of f16 with unpack2x16float, or call step()",
            ));
        }
        let (mut source, mut uniform) =
            (shader.linked_source().to_owned(), BufferBindingType::Uniform);
        let uniforms = shader.slots().iter().filter(|slot| slot.role == Role::Uniform).count();
        if recompiles_for_uniforms(device) && source.matches("var<uniform>").count() == uniforms {
            source = source.replace("<uniform", "<storage");
            uniform = BufferBindingType::Storage { read_only: true };
        }
        let group = |number| {
            let slots = shader.slots().iter().filter(|slot| slot.group == number);
            let entries = &Vec::from_iter(slots.map(|slot| entry_for(slot, uniform)));
            device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let count = shader.slots().last().map_or(0, |it| it.group.saturating_add(1));
        let most = device.limits().max_bind_groups;
        if count > most {
            return Err(Error::new(format!(
                "this GPU cannot do that: a `@group` must be below {most}"
            )));
        }
        let groups = Vec::from_iter((0..count).map(group));
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &Vec::from_iter(groups.iter().map(Some)),
            ..Default::default()
        });
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let compiled = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: Some(shader.entry_point()),
            compilation_options: Default::default(),
            cache: None,
        });
        Ok(Pipeline { compiled, groups })
    }
}

/// Old versions of Mesa's software GPU compile a shader anew at each dispatch, with its uniforms'
/// values built in, and never free it. They leave storage buffers alone.
fn recompiles_for_uniforms(device: &wgpu::Device) -> bool {
    let info = device.adapter_info();
    info.name.contains("llvmpipe")
        && ["Mesa 22.", "Mesa 23."].iter().any(|it| info.driver_info.starts_with(it))
}

fn entry_for(slot: &Slot, uniform: BufferBindingType) -> wgpu::BindGroupLayoutEntry {
    let ty = match slot.role {
        Role::Uniform => uniform,
        role => BufferBindingType::Storage { read_only: role == Role::Input },
    };
    wgpu::BindGroupLayoutEntry {
        binding: slot.binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    }
}
