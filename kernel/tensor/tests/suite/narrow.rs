//! Dtypes that are only for storage, against Rust's own conversions.

use stridewise_tensor::{BlockFormat, DType, Device, Generator, Step, Tensor, bf16, f16};

use super::subject;

fn devices() -> Vec<Device> {
    [subject().devices, vec![Device::reference()]].concat()
}

/// Ties, and the ends of the normal and the subnormal range, with the floats on either side.
fn awkward_floats() -> Vec<f32> {
    let edges = [
        0.0,
        1.000_488_3,
        1.001_464_8,
        1.003_906_3,
        1.011_718_8,
        65_504.0,
        65_520.0,
        6.103_515_6e-5,
        5.960_464_5e-8,
        2.980_232_2e-8,
        8.940_697e-8,
        3e38,
    ];
    let near = edges
        .into_iter()
        .flat_map(|edge: f32| [edge, edge * (1.0 + f32::EPSILON), edge * (1.0 - f32::EPSILON)]);
    let mut random = Generator::new(1);
    let any = (0..300).map(|number| random.normal() * 2_f32.powi(number % 46 - 28));
    near.chain(any).chain([f32::MAX, f32::INFINITY]).flat_map(|value| [value, -value]).collect()
}

#[test]
fn halves_round_to_the_nearest_even() {
    let values = awkward_floats();
    let bits = |x: Tensor| x.view_dtype(DType::I16).to_vec::<i16>();
    for device in devices() {
        let x = Tensor::new(values.clone(), values.len()).to(&device);
        assert_eq!(
            bits(x.half()),
            Vec::from_iter(values.iter().map(|&it| f16::from_f32(it).to_bits() as i16))
        );
        assert_eq!(
            bits(x.bfloat16()),
            Vec::from_iter(values.iter().map(|&it| bf16::from_f32(it).to_bits() as i16))
        );
        assert_eq!(
            x.half().float().to_vec::<f32>(),
            Vec::from_iter(values.iter().map(|&it| f16::from_f32(it).to_f32()))
        );
        let nan = Tensor::from([f32::NAN]).to(&device);
        assert!(nan.half().float().item().is_nan() && nan.bfloat16().float().item().is_nan());
    }
}

#[test]
fn integers_wrap_around() {
    let values =
        [0_i64, 1, -1, 127, 128, -129, 255, 256, 40_000, -40_000, 1 << 31, -(1 << 40) - 3, 77];
    for device in devices() {
        let x = Tensor::new(values.to_vec(), values.len()).to(&device);
        let through = |dtype| x.cast(dtype).long().to_vec::<i64>();
        assert_eq!(through(DType::U8), values.map(|it| i64::from(it as u8)));
        assert_eq!(through(DType::I8), values.map(|it| i64::from(it as i8)));
        assert_eq!(through(DType::I16), values.map(|it| i64::from(it as i16)));
        assert_eq!(through(DType::I32), values.map(|it| i64::from(it as i32)));
        let bytes = x.cast(DType::U8);
        assert_eq!(
            (&bytes * &bytes).to_vec::<u8>(),
            values.map(|it| (it as u8).wrapping_mul(it as u8))
        );
    }
}

#[test]
fn a_write_leaves_its_neighbours_in_the_word_alone() {
    for (device, dtype) in devices()
        .into_iter()
        .flat_map(|it| [DType::U8, DType::I16, DType::BF16].map(|dtype| (it.clone(), dtype)))
    {
        // That is several windows of the smallest device.
        let value = |at: usize| (at % 101) as i64;
        let x = Tensor::from_fn(3001, value).cast(dtype).to(&device);
        x.slice((1..).step(3)).assign(x.slice((2..).step(3)).flip(0));
        let expected = |at: usize| value(if at % 3 == 1 { 3000 - at } else { at });
        assert_eq!(
            x.to_vec::<i64>(),
            Vec::from_iter((0..3001).map(expected)),
            "{dtype} on {device:?}"
        );
        let picked = x.index_select(0, &Tensor::from([3000, 0, 2, 2, 1501]).to(&device));
        assert_eq!(picked.to_vec::<i64>(), [3000, 0, 2, 2, 1501].map(expected));
    }
}

#[test]
fn sums_of_halves_are_kept_in_f32() {
    for device in devices() {
        // Added up in bf16, this would stop growing at 256.
        let ones = Tensor::ones([1024]).bfloat16().to(&device);
        for total in [ones.sum(), ones.matmul(&ones), ones.cumsum(0).slice(-1), ones.mean() * 1024]
        {
            assert_eq!((total.dtype(), total.item()), (DType::BF16, 1024.0));
        }
    }
}

#[test]
fn sorting_is_stable_and_puts_nan_last() {
    let mut random = Generator::new(2);
    for (device, length) in
        devices().into_iter().flat_map(|it| [2, 13].map(|length| (it.clone(), length)))
    {
        let values = Vec::from_iter(
            (0..length).map(|_| [f32::NAN, 0.0, 1.0, -2.0][random.below(4) as usize]),
        );
        let x = Tensor::new(values.clone(), length).to(&device);
        let mut order = Vec::from_iter(0..length as i64);
        order.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
        assert_eq!(x.argsort(0, false).to_vec::<i64>(), order);
        order.sort_by(|&a, &b| values[b as usize].total_cmp(&values[a as usize]));
        assert_eq!(x.argsort(0, true).to_vec::<i64>(), order);
    }
}

#[test]
fn blocks_are_laid_out_as_in_gguf() {
    // Each scale is a half, whose f16 is 0x3800.
    let q8 = Vec::from_iter((0..32).map(|at| 8 * at - 127));
    let q4 = Vec::from_iter((0..32).map(|at| at / 2 - 8));
    let q8_bytes = Vec::from_iter(q8.iter().map(|&it| it as u8));
    let q4_bytes =
        Vec::from_iter((0..16).map(|at| (q4[at] + 8) as u8 | ((q4[at + 16] + 8) as u8) << 4));
    for (format, integers, bytes) in
        [(BlockFormat::Q8_0, q8, q8_bytes), (BlockFormat::Q4_0, q4, q4_bytes)]
    {
        for device in devices() {
            let weights = (Tensor::new(integers.clone(), [1, 32]) * 0.5).to(&device);
            let blocks = weights.quantize(format);
            assert_eq!(blocks.to_vec::<u8>(), [&[0x00, 0x38], &bytes[..]].concat());
            assert_eq!(blocks.dequantize(format), weights);
        }
    }
}
