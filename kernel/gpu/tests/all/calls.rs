//! A shader of one's own gives the right result or an error, on a GPU and in the stepper alike.

use stridewise_gpu::GpuDevice;
use stridewise_tensor::{Device, Result, Tensor, attempt};
use stridewise_wgsl::{Call, Shader};

fn shader(number: &str, body: &str) -> Shader {
    Shader::new(&format!(
        "@group(0) @binding(0) var<storage> x: array<{number}>;
         @group(0) @binding(1) var<storage, read_write> out: array<{number}>;
         @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {{ {body} }}"
    ))
}

const WAYS: [fn(Call) -> Result<()>; 2] =
    [|call| attempt(|| call.run()), |call| attempt(|| _ = call.step())];

fn there(values: impl Into<Tensor>) -> Tensor {
    values.into().to(&Device::gpu())
}

#[test]
fn without_a_layout_a_shader_gets_the_views_elements() {
    let copy = shader("f32", "out[id.x] = x[id.x] + f32(arrayLength(&x));");
    for way in WAYS {
        let (x, out) = (there([10.0, 20.0, 30.0]), there([0.0; 4]));
        way(copy.on([&x.slice(1..).contiguous(), &out.slice(1..3)])).unwrap();
        assert_eq!(out, Tensor::from([0.0, 22.0, 32.0, 0.0]));
        let refusal = way(copy.on([&out.view([2, 2]).t(), &x])).unwrap_err();
        assert!(refusal.to_string().contains("x_layout"));
    }
}

#[test]
fn a_large_integer_stays_or_is_refused() {
    let large = 5_000_000_000_i64;
    for (way, number) in WAYS.into_iter().flat_map(|way| [(way, "i32"), (way, "u32")]) {
        let (small, out) = (there([705_032_704]), there([large, large, -large, 3]));
        way(shader(number, "out[0] = x[0];").on([&small, &out]).workgroups([1])).unwrap();
        assert_eq!(out.to_vec::<i64>(), [705_032_704, large, -large, 3]);
        for (body, x) in [("out[1] += 1;", &small), ("out[0] = x[0];", &there([large]))] {
            let refusal = way(shader(number, body).on([x, &out]).workgroups([1])).unwrap_err();
            assert!(refusal.to_string().contains("does not fit"));
        }
    }
}

#[test]
fn a_long_loop_gives_its_sum_or_an_error() {
    for end in ["", "if id.x == 0 { return; /* } */ } out[0] = 0; // }\n"] {
        let count =
            shader("u32", &format!("for (var n = 0u; n < x[0]; n++) {{ out[0] += x[1]; }} {end}"));
        for turns in [60_000, 100_000] {
            let out = there([0]);
            match attempt(|| count.on([&there([turns, 1]), &out]).run()) {
                Ok(()) => assert_eq!(out.item(), f64::from(turns)),
                Err(error) => assert!(turns > 65_535 && error.to_string().contains("65,535")),
            }
        }
    }
}

#[test]
fn sines_of_large_numbers_and_signs_of_zeros() {
    let x = Tensor::from([3.0, -100.0, 1e4, 1e6, -7e9, 1e20, f32::MAX]);
    let x = Tensor::cat([&x, &Tensor::arange(125).float().mul_(0.7).exp()], 0);
    assert!(there(x.clone()).sin().allclose(&x.double().sin(), 1e-5));
    assert!(there(x.clone()).cos().allclose(&x.double().cos(), 1e-5));
    let zeros = there([true, false]).if_else(-0.0, 0.0).to_vec::<f32>();
    assert!(zeros[0].is_sign_negative() && zeros[1].is_sign_positive());
}

#[test]
fn f16_is_rounded_after_each_op_and_takes_half_the_transactions() {
    let shader = Shader::new(
        "enable f16;
         @group(0) @binding(0) var<storage> x: array<f16>;
         @group(0) @binding(1) var<storage, read_write> out: array<f16>;
         @compute @workgroup_size(32) fn main(@builtin(local_invocation_index) t: u32) { out[t] = x[t] * 3h + f16(t); }",
    );
    let x = there(Tensor::arange(32) * 77.0 + 0.5).half();
    let (out, expected) = (x.zeros_like(), &x * 3 + there(Tensor::arange(32)));
    assert_eq!(shader.on([&x, &out]).step().costs.storage.transactions, 2 * 64 / 32);
    assert_eq!(out, expected);
    // A GPU may fuse the product with the sum, or have no f16 at all.
    match attempt(|| shader.on([&x, out.fill_(0)]).run()) {
        Ok(()) => assert!(out.float().allclose(&expected.float(), 4.0)),
        Err(error) => assert!(error.to_string().contains("has no f16"), "{error}"),
    }
    assert!(
        attempt(|| shader.on([&x.float(), &out]).step())
            .unwrap_err()
            .to_string()
            .contains("half()")
    );
}
