//! The layers of today's models, against their definitions.

use stridewise_nn::files::*;
use stridewise_nn::functional::*;
use stridewise_nn::*;
use stridewise_tensor::{
    BlockFormat, DType, Generator, Tensor, allocations, attempt, checkpoint, gradcheck,
};

#[test]
fn each_gradient_agrees_with_finite_differences() {
    let mut random = Generator::new(1);
    let inputs = [random.randn([2, 4, 3, 4]), random.randn([2, 2, 3, 4]), random.randn([4])]
        .map(|it| it.double());
    let ops: &[fn(&[Tensor]) -> Tensor] = &[
        |x| rms_norm(&x[0], &[4], Some(&x[2]), 1e-3),
        |x| batch_norm(&x[0], Statistics::Batch, [Some(&x[2]); 2], 1e-3),
        |x| rotary(&x[0], 5, 100.0),
        |x| scaled_dot_product_attention(&x[0], &x[1], &x[1].cos(), Mask::Causal),
        |x| scaled_dot_product_attention(&x[0], &x[1], &x[1], Mask::Tensor(&x[2].slice(..3))),
        |x| cross_entropy_ignoring(&x[0].slice((0, .., 0)), &Tensor::from([1, -100, 3, 0]), -100),
    ];
    for (number, op) in ops.iter().enumerate() {
        gradcheck(op, &inputs).unwrap_or_else(|error| panic!("{number}: {error}"));
    }
}

#[test]
fn grouped_queries_see_what_repeated_keys_would_show_them() {
    let mut random = Generator::new(2);
    let (q, k, v) =
        (random.randn([2, 6, 3, 4]), random.randn([2, 2, 5, 4]), random.randn([2, 2, 5, 7]));
    let scores = q.matmul(&k.repeat_interleave(3, 1).transpose(2, 3)) / 2;
    let is_later = Tensor::arange(5).greater(Tensor::arange(3).unsqueeze(1) + 2);
    let expected = scores
        .masked_fill(&is_later, f64::NEG_INFINITY)
        .softmax(-1)
        .matmul(&v.repeat_interleave(3, 1));
    assert!(
        scaled_dot_product_attention(&q, &k, &v, Mask::CausalAfter(2)).allclose(&expected, 1e-5)
    );
}

#[test]
fn rotated_products_depend_only_on_distance() {
    let (q, k) = (Generator::new(3).randn([1, 8]), Generator::new(4).randn([1, 8]));
    let score = |of_q, of_k| (rotary(&q, of_q, 50.0) * rotary(&k, of_k, 50.0)).sum().item();
    assert!(
        (score(3, 0) - score(1003, 1000)).abs() < 1e-5 && (score(3, 0) - score(4, 0)).abs() > 1e-2
    );
}

#[test]
fn a_cache_appends_in_place_and_its_clones_stay_apart() {
    let tokens = Tensor::arange(400).float().view([2, 100, 2]);
    let (mut cache, before) = (KeyValueCache::default(), allocations());
    for token in tokens.split(1, 1) {
        _ = cache.append(&token, &token);
    }
    // Other tests allocate on other threads, which are not counted.
    assert!(allocations() - before < 50);
    let mut twin = cache.clone();
    let [ours, theirs] = [(&mut cache, 7), (&mut twin, 9)].map(|(cache, value)| {
        let token = Tensor::ones([2, 1, 2]) * value;
        cache.append(&token, &token).0
    });
    assert_eq!(
        (ours.slice((.., ..100)), ours.get([1, 100, 1]), theirs.get([1, 100, 1])),
        (tokens, 7.0, 9.0)
    );
    let stranger = Tensor::ones([1, 1, 2]);
    assert!(attempt(|| cache.append(&stranger, &stranger)).is_err() && cache.tokens() == 101);
}

#[test]
fn a_batch_counts_once_in_a_checkpoint_and_not_at_all_after_eval() {
    let norm = std::sync::Arc::new(BatchNorm2d::new(1));
    let (captured, x) = (norm.clone(), Tensor::from([[[[1.0, 3.0, 8.0]]]]));
    checkpoint(move |[x]| captured.forward(x), [&x]).sum().backward();
    norm.eval();
    // The batch has mean 4 and variance 13, and has moved the estimates a tenth of the way.
    assert!(norm.forward(&x).allclose(&((&x - 0.4) / 2.2_f64.sqrt()), 1e-4));
    assert_eq!((norm.num_batches_tracked.item(), norm.bias.grad().item()), (1.0, 3.0));
}

#[test]
fn a_quantized_layer_computes_with_its_dequantized_weights() {
    // That is more weights than are widened at a time.
    let (layer, x) = (Linear::new(640, 500), Generator::new(5).randn([2, 3, 640]));
    for format in [BlockFormat::Q8_0, BlockFormat::Q4_0] {
        let plain =
            Linear { weight: layer.weight.quantize(format).dequantize(format), ..layer.clone() };
        let quantized = layer.quantize(format);
        assert!(quantized.forward(&x).allclose(&plain.forward(&x), 1e-4));
        let rows = Embedding { weight: quantized.weight }.forward(&Tensor::from([499, 0]));
        assert_eq!(rows, plain.weight.detach().index_select(0, &Tensor::from([499, 0])));
    }
    let half = layer.clone().cast(DType::BF16);
    let expected = half.clone().cast(DType::F32).forward(&x.bfloat16().float());
    let found = stridewise_tensor::no_grad(|| half.forward(&x.bfloat16()));
    assert!(found.dtype() == DType::BF16 && found.float().allclose(&expected, 0.01));
}

#[test]
fn files_keep_each_dtype_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let [safetensors, npy, csv] =
        ["x.safetensors", "x.npy", "x.csv"].map(|name| folder.path().join(name));
    for dtype in DType::ALL {
        let x = (Tensor::arange(8) * 15).cast(dtype).view([2, 4]).slice((.., 1..)).t();
        let wide = if dtype == DType::Bool { dtype } else { dtype.for_arithmetic() };
        let check = |read: &Tensor, dtype| {
            assert_eq!((read.dtype(), read.to_vec::<f64>()), (dtype, x.to_vec()))
        };
        write_safetensors(
            &safetensors,
            [("x", x.clone()), ("none", x.slice(..0)), ("one", x.slice((1, 1)))],
        )
        .unwrap();
        check(&read_safetensors_as_stored(&safetensors).unwrap()["x"], dtype);
        check(&read_safetensors(&safetensors).unwrap()["x"], wide);
        write_csv(&csv, &x, &["a", "b"]).unwrap();
        check(&read_csv(&csv, dtype).unwrap().values, dtype);
        assert_eq!(write_npy(&npy, &x).is_err(), dtype == DType::BF16);
        if dtype != DType::BF16 {
            check(&read_npy_as_stored(&npy).unwrap(), dtype);
            check(&read_npy(&npy).unwrap(), wide);
        }
    }
    std::fs::write(&csv, "x\n300\n").unwrap();
    assert!(read_csv(&csv, DType::U8).unwrap_err().to_string().contains("fits u8"));
}
