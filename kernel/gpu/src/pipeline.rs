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
        let group = |number| {
            let slots = shader.slots().iter().filter(|slot| slot.group == number);
            let entries = &Vec::from_iter(slots.map(entry_for));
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
        let source = wgpu::ShaderSource::Wgsl(shader.linked_source().into());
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

fn entry_for(slot: &Slot) -> wgpu::BindGroupLayoutEntry {
    let ty = match slot.role {
        Role::Uniform => BufferBindingType::Uniform,
        role => BufferBindingType::Storage { read_only: role == Role::Input },
    };
    wgpu::BindGroupLayoutEntry {
        binding: slot.binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    }
}
