//! Names what is in a picture, with ResNet-18 (He and others, 2015) as trained by timm.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use image::imageops::FilterType;
use image::{DynamicImage, ImageDecoder, ImageReader};
use stridewise::nn::data::cached_download;
use stridewise::prelude::*;

const WEIGHTS: &str = "https://huggingface.co/timm/resnet18.a1_in1k/resolve/main/model.safetensors";
/// timm's files do not name ImageNet's classes. This one does, in the same order.
const NAMES: &str = "https://huggingface.co/microsoft/resnet-50/resolve/main/config.json";
/// The network sees the middle 224 pixels of a picture whose shorter side has 235.
const SIDE: u32 = 224;
const SHORTER: u32 = 235;

/// Prints the five likeliest of ImageNet's classes
#[derive(Parser)]
struct Arguments {
    /// A JPEG, PNG or WebP file
    picture: PathBuf,
}

#[derive(Debug)]
struct ResNet {
    conv1: Conv2d,
    bn1: BatchNorm2d,
    layer1: Sequential,
    layer2: Sequential,
    layer3: Sequential,
    layer4: Sequential,
    fc: Linear,
}

/// Two convolutions, whose result is added to their input.
#[derive(Debug)]
struct Block {
    conv1: Conv2d,
    bn1: BatchNorm2d,
    conv2: Conv2d,
    bn2: BatchNorm2d,
    /// Gives the input the result's shape. It is empty where they agree.
    downsample: Sequential,
}

fn conv(channels: usize, filters: usize, side: usize, stride: usize) -> Conv2d {
    Conv2d::new(channels, filters, side).stride(stride).padding(side / 2).without_bias()
}

impl Block {
    fn new(channels: usize, filters: usize) -> Block {
        let stride = filters / channels;
        let downsample = match stride {
            1 => Sequential::new(),
            _ => Sequential::new()
                .then(conv(channels, filters, 1, stride))
                .then(BatchNorm2d::new(filters)),
        };
        let [bn1, bn2] = [filters; 2].map(BatchNorm2d::new);
        Block {
            conv1: conv(channels, filters, 3, stride),
            bn1,
            conv2: conv(filters, filters, 3, 1),
            bn2,
            downsample,
        }
    }
}

impl Module for Block {
    parts!(conv1, bn1, conv2, bn2, downsample);

    fn forward(&self, x: &Tensor) -> Tensor {
        let y = self.bn1.forward(&self.conv1.forward(x)).relu();
        (self.bn2.forward(&self.conv2.forward(&y)) + self.downsample.forward(x)).relu()
    }
}

impl ResNet {
    fn new() -> ResNet {
        let [layer1, layer2, layer3, layer4] =
            [(64, 64), (64, 128), (128, 256), (256, 512)].map(|(channels, filters)| {
                Sequential::new()
                    .then(Block::new(channels, filters))
                    .then(Block::new(filters, filters))
            });
        ResNet {
            conv1: conv(3, 64, 7, 2),
            bn1: BatchNorm2d::new(64),
            layer1,
            layer2,
            layer3,
            layer4,
            fc: Linear::new(512, 1000),
        }
    }
}

impl Module for ResNet {
    parts!(conv1, bn1, layer1, layer2, layer3, layer4, fc);

    fn forward(&self, images: &Tensor) -> Tensor {
        let x = self.bn1.forward(&self.conv1.forward(images)).relu();
        let x = MaxPool2d::new(3).stride(2).padding(1).forward(&x);
        let x = [&self.layer1, &self.layer2, &self.layer3, &self.layer4]
            .iter()
            .fold(x, |x, layer| layer.forward(&x));
        self.fc.forward(&x.adaptive_avg_pool2d(1).flatten(1, -1))
    }
}

/// `[1, 3, 224, 224]`, with the mean and the spread of ImageNet's pixels taken out.
fn read_picture(path: &Path) -> Result<Tensor> {
    let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    // A camera stores a picture as its sensor lay, and notes which way was up.
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    let sides = [picture.width(), picture.height()].map(u64::from);
    let [width, height] =
        sides.map(|side| side * u64::from(SHORTER) / sides[0].min(sides[1]).max(1));
    anyhow::ensure!(width.max(height) <= 1 << 14, "it is too long and thin");
    let scaled = picture.resize_exact(width as u32, height as u32, FilterType::CatmullRom);
    let [left, top] = [width, height]
        .map(|side| ((side as f64 - f64::from(SIDE)) / 2.0).round_ties_even() as u32);
    let pixels = scaled.crop_imm(left, top, SIDE, SIDE).into_rgb8().into_raw();
    let pixels = Tensor::new(pixels, [SIDE as usize, SIDE as usize, 3]) / 255.0;
    let normalized =
        (pixels - Tensor::from([0.485, 0.456, 0.406])) / Tensor::from([0.229, 0.224, 0.225]);
    Ok(einops::rearrange(&normalized, "h w c -> 1 c h w", &[]))
}

fn main() -> Result<()> {
    let Arguments { picture } = Arguments::parse();
    let image = read_picture(&picture).with_context(|| picture.display().to_string())?;
    let names: serde_json::Value =
        serde_json::from_slice(&std::fs::read(cached_download(NAMES, "resnet18/classes.json")?)?)?;
    let model = ResNet::new();
    model.load(cached_download(WEIGHTS, "resnet18/model.safetensors")?)?;
    model.eval();

    let (chances, classes) = no_grad(|| model.forward(&image)).softmax(1).topk(5, 1);
    for (chance, class) in chances.to_vec::<f32>().into_iter().zip(classes.to_vec::<i64>()) {
        println!(
            "{:5.1}%  {class:3}  {}",
            100.0 * chance,
            names["id2label"][class.to_string()].as_str().unwrap_or("?")
        );
    }
    Ok(())
}
