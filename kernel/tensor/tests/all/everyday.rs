//! Einsum, einops, sorting, sampling and resizing: their gradients, their laws and their refusals.

use stridewise_tensor::einops::{rearrange, reduce, repeat, why_copy};
use stridewise_tensor::{
    DType, Generator, Interpolation, Sliding, Tensor, attempt, einsum, gradcheck,
};

type Op = fn(&Tensor) -> Tensor;

#[test]
fn each_gradient_agrees_with_finite_differences() {
    let ops: &[(&str, Op)] = &[
        ("einsum", |x| einsum("abij,cbjk->aick", [x, &x.transpose(2, 3)])),
        ("einsum of a diagonal", |x| einsum("...ii->...", [&x.slice((.., .., .., ..3))])),
        ("rearrange", |x| rearrange(x, "a (b c) h w -> (w b) a (h c)", &[("c", 2)])),
        ("repeat", |x| repeat(x, "a ... -> (a 2) ... n", &[("n", 2)])),
        ("reduce", |x| reduce(x, "a c h (w 2) -> w a", "max", &[])),
        ("sort", |x| x.sort(1, true).0),
        ("topk", |x| x.topk(2, -1).0),
        ("cumsum", |x| x.cumsum(2)),
        ("roll", |x| x.roll([1, -2], [1, 3])),
        ("repeat_interleave", |x| x.repeat_interleave(2, 1)),
        ("repeat_interleave by counts", |x| x.repeat_interleave(Tensor::from([0, 3]), 0)),
        ("rsqrt", |x| (x.square() + 1).rsqrt()),
        ("logarithms and tan", |x| (x.square() + 1).log2().log1p().tan() + (x.abs() + 1).log10()),
        ("outer", |x| x.slice((0, 0, 0)).outer(&x.slice((1, .., 0, 0)))),
        ("silu", |x| x.silu()),
        ("logsumexp", |x| x.logsumexp([1, 3])),
        ("normalize", |x| x.normalize(1)),
        ("nearest", |x| x.interpolate([5, 3], Interpolation::Nearest)),
        ("bilinear", |x| x.interpolate_by(&[1.7], Interpolation::Linear)),
        ("aligned", |x| x.interpolate(6, Interpolation::LinearWithAlignedCorners)),
        ("adaptive pools", |x| x.adaptive_avg_pool2d([2, 3]) + x.adaptive_max_pool2d([2, 3])),
        ("pixel shuffles", |x| x.pixel_shuffle(2).slice((.., .., 2..)).pixel_unshuffle(4)),
        ("im2col", |x| x.im2col(2, &Sliding::new().padding(1))),
        ("groups", |x| x.conv2d(&x.slice((.., ..2, ..2, ..2)), None, &Sliding::new().groups(2))),
        ("tensor_split", |x| x.tensor_split(3, 1).remove(0)),
    ];
    let x = Generator::new(3).randn([4, 3, 4, 2]).double().permute([3, 0, 1, 2]);
    for (name, op) in ops {
        gradcheck(|x| op(&x[0]), std::slice::from_ref(&x))
            .unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

#[test]
fn a_half_gets_a_gradient_of_its_own_dtype() {
    let x = Tensor::from([1.5, -2.0]).bfloat16().requires_grad();
    (x.matmul(&x) + (&x * 3).sum()).backward();
    assert_eq!((x.grad().dtype(), x.grad().to_vec::<f32>()), (DType::BF16, vec![6.0, -1.0]));
}

#[test]
fn a_pattern_says_truly_whether_it_copies() {
    let x = Tensor::arange(24).view([2, 3, 4]);
    let mut verdicts = Vec::new();
    for x in [x.clone(), x.permute([2, 0, 1]), x.slice((.., .., ..2))] {
        for pattern in [
            "a b c -> (a b) c",
            "a b c -> a (b c)",
            "a b c -> (b c a)",
            "a b c -> c 1 b a",
            "a b c -> (a 2) b c",
        ] {
            verdicts.push(why_copy(&x, pattern, &[]).is_none());
            assert_eq!(
                verdicts.last(),
                Some(&repeat(&x, pattern, &[]).shares_storage(&x)),
                "{pattern}"
            );
        }
    }
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
}

#[test]
fn classes_are_drawn_in_proportion_to_their_weights() {
    let (weights, mut random) = (Tensor::from([1.0, 0.0, 3.0, 4.0]), Generator::new(4));
    let with = random.multinomial(&weights, 20_000, true);
    let without = random.multinomial(&weights.expand([20_000, 4]), 3, false);
    for drawn in [with, without.slice((.., 0))] {
        assert!(drawn.one_hot(4).float().mean_over(0).allclose(&(&weights / 8), 0.015));
    }
    assert_eq!(without.one_hot(4).sum_over([0, 1]), Tensor::from([1, 0, 1, 1]) * 20_000);
}

#[test]
fn mistakes_are_named() {
    let x = Tensor::ones([2, 3]);
    let mistakes: &[Op] = &[
        |x| einsum("ij,ij->k", [x, x]),
        |x| einsum("ij,jk", [x, x]),
        |x| einsum("ijk", [x]),
        |x| rearrange(x, "a b -> a", &[]),
        |x| rearrange(x, "a (b c) -> a b c", &[]),
        |x| rearrange(x, "a, b -> b, a", &[]),
        |x| x.topk(4, 1).0,
        |x| (-x).multinomial(1, true),
        |x| x.multinomial(4, false),
        |x| x.interpolate(4, Interpolation::Linear),
        |x| x.t().view_dtype(DType::U8),
        |x| x.view_dtype(DType::Bool),
        |x| x.half().matmul(&x.t()),
        |x| x.quantize(stridewise_tensor::BlockFormat::Q4_0),
    ];
    let messages = mistakes.iter().map(|mistake| attempt(|| mistake(&x)).unwrap_err().to_string());
    insta::assert_snapshot!(Vec::from_iter(messages).join("\n\n"));
}
