//! Small types, everyday ops, schedules and a user's kernels give what they do in eager mode.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use stridewise_compile::{Compiled, compile};
use stridewise_gpu::GpuDevice;
use stridewise_nn::functional::{Mask, rms_norm, rotary, scaled_dot_product_attention};
use stridewise_nn::*;
use stridewise_tensor::*;
use stridewise_wgsl::Shader;

#[test]
fn everyday_ops_compile_on_each_device() {
    let ops: &[fn(&Tensor) -> Tensor] = &[
        |x| (x.bfloat16() * 1.1 + x.half()).sum_over(1),
        |x| ((x * 40).long().cast(DType::I8) * 7).t().contiguous(),
        |x| einsum("ij,kj->ki", [x, &x.silu()]).roll(1, 0).cumsum(1),
        |x| x.sort(1, true).0 + x.topk(1, 0).0,
        |x| x.argmax(1).one_hot(32).repeat_interleave(2, 0),
        |x| x.view([1, 4, 4, 8]).pixel_shuffle(2).interpolate(5, Interpolation::Linear),
        |x| x.view([1, 4, 4, 8]).conv2d(&x.view([4, 2, 2, 8]), None, &Sliding::new().groups(2)),
        |x| {
            scaled_dot_product_attention(
                &rotary(x, 3, 100.0),
                &rms_norm(x, &[32], None, 1e-5),
                x,
                Mask::Causal,
            )
        },
    ];
    for device in [Device::cpu(), Device::reference(), Device::gpu()] {
        let x = Generator::new(1).randn([4, 32]).to(&device);
        for (number, &op) in ops.iter().enumerate() {
            let (found, expected) = (compile(move |[x]| op(x), [&x]).run([&x]), op(&x));
            assert!(
                found.dtype() == expected.dtype()
                    && found.float().allclose(&expected.float(), 1e-4),
                "{number} on {device:?}"
            );
        }
    }
}

#[test]
fn a_quantized_layer_compiles() {
    for device in [Device::cpu(), Device::reference(), Device::gpu()] {
        let layer = Linear::new(64, 3).quantize(BlockFormat::Q4_0).to(&device);
        let x = Tensor::rand([2, 64]).to(&device);
        let expected = layer.forward(&x);
        assert!(compile(move |[x]| layer.forward(x), [&x]).run([&x]).allclose(&expected, 1e-5));
    }
}

#[test]
fn a_shape_that_depends_on_values_is_refused_by_name() {
    let refusal = |op: fn(&Tensor) -> Tensor| {
        attempt(|| compile(move |[x]| op(x), [&[3]])).unwrap_err().to_string()
    };
    assert!(
        refusal(|x| x.nonzero()).starts_with("nonzero: the shape of its result depends on values")
    );
    assert!(
        refusal(|x| x.repeat_interleave(x.long(), 0)).starts_with("repeat_interleave: the shape")
    );
}

#[test]
fn a_schedule_is_followed_without_another_trace() {
    let make = || {
        let x = Tensor::from([1.0, -2.0]).requires_grad();
        let schedule = Schedule::cosine(8).warmup(2).floor(0.1);
        let (mut optimizer, traces) = (
            AdamW::new(vec![x.clone()], 0.1).weight_decay(0.5).schedule(schedule),
            Arc::new(AtomicUsize::new(0)),
        );
        (x.clone(), traces.clone(), move |[]: [&Tensor; 0]| {
            traces.fetch_add(1, Ordering::Relaxed);
            optimizer.zero_grad();
            x.square().sum().backward();
            clip_grad_norm_(optimizer.parameters(), 1.0);
            optimizer.step();
        })
    };
    let ((expected, _, mut eager), (found, traces, step)) = (make(), make());
    let mut compiled: Compiled<0, ()> = compile(step, []);
    for _ in 0..10 {
        eager([]);
        compiled.run([]);
        assert!(found.allclose(&expected, 1e-5));
    }
    assert_eq!(traces.load(Ordering::Relaxed), 1);
}

#[test]
fn a_kernel_of_ones_own_runs_at_each_run_with_its_gradient() {
    // It writes each running total, and the largest element.
    let scan = |x: &Tensor| {
        let (totals, largest) = (Tensor::zeros(x.shape()), Tensor::from(0.0));
        custom_kernel("scan", &[&totals, &largest], &[x], |outputs, inputs| {
            let mut values = inputs[0].to_vec::<f32>();
            outputs[1].fill_(values.iter().copied().fold(f32::MIN, f32::max));
            (1..values.len()).for_each(|at| values[at] += values[at - 1]);
            outputs[0].with_slice_mut(|all| all.copy_from_slice(&values));
        });
        (totals, [largest])
    };
    let mut compiled = compile(
        move |[x]| {
            let x = x.requires_grad();
            let backward = |g: &Tensor, [largest]: [&Tensor; 1]| [Some(g * largest)];
            let y = Tensor::custom_function("scan", [&(x.t() * 2)], |[x]| scan(x), backward);
            y.sum().backward();
            [y.t() + 1, x.grad()]
        },
        [&[2, 2]],
    );
    for scale in [1.0, 10.0] {
        let [y, gradient] = compiled.run([&(Tensor::from([[1.0, 2.0], [3.0, 4.0]]) * scale)]);
        assert_eq!(
            (y, gradient),
            (Tensor::from([[2, 12], [8, 20]]) * scale + 1, Tensor::ones([2, 2]) * 16 * scale)
        );
    }
}

#[test]
fn a_shader_runs_within_a_compiled_function() {
    let reverse = Shader::new(
        "@group(0) @binding(0) var<storage> x: array<f32>;
         @group(0) @binding(1) var<storage, read_write> out: array<f32>;
         @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) { out[t] = x[3 - t]; }",
    );
    let x = Tensor::arange(4).float().to(&Device::gpu());
    let mut compiled = compile(
        move |[x]| {
            let out = x.zeros_like();
            reverse.on([&(x * 2), &out]).run();
            out + 1
        },
        [&x],
    );
    assert_eq!(compiled.run([&x]), Tensor::from([7, 5, 3, 1]));
    assert_eq!(compiled.run([&-x]), Tensor::from([-5, -3, -1, 1]));
}
