//! Fashion-MNIST, by Han Xiao, Kashif Rasul and Roland Vollgraf of Zalando Research (MIT licence):
//! 70,000 images of clothes, 28 × 28 pixels each, in ten classes.

use std::path::{Path, PathBuf};

use stridewise_tensor::{DType, Error, Result};

use super::{Dataset, about, cache_folder, read_idx, setting};

pub(super) const FILES: [&str; 4] = [
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte",
];
pub(super) const DEBIAN_FOLDER: &str = "/usr/share/datasets/fashion-mnist";
const ABSENT: &str = "Fashion-MNIST is not on this machine";

/// The two parts of Fashion-MNIST. Inputs are `[count, 28, 28]`, from 0 (background) to 1.
///
/// ```no_run
/// let data = stridewise_nn::data::FashionMnist::load()?;
/// assert_eq!(data.train.inputs.shape(), [60_000, 28, 28]);
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FashionMnist {
    /// 60,000 examples to learn from.
    pub train: Dataset,
    /// 10,000 others, to judge by.
    pub test: Dataset,
}

impl FashionMnist {
    /// What each label means.
    pub const CLASSES: [&str; 10] = [
        "T-shirt",
        "trouser",
        "pullover",
        "dress",
        "coat",
        "sandal",
        "shirt",
        "sneaker",
        "bag",
        "ankle boot",
    ];

    /// Reads the data from the folder that [`FashionMnist::locate`] gives.
    pub fn load() -> Result<FashionMnist> {
        FashionMnist::read(FashionMnist::locate()?)
    }

    /// Reads the four IDX files in `folder`.
    pub fn read(folder: impl AsRef<Path>) -> Result<FashionMnist> {
        let [train_images, train_labels, test_images, test_labels] =
            FILES.map(|name| find(folder.as_ref(), name));
        Ok(FashionMnist {
            train: read_part(&train_images?, &train_labels?)?,
            test: read_part(&test_images?, &test_labels?)?,
        })
    }

    /// The folder that [`FashionMnist::find`] gives. With the `download` feature, the cache is
    /// filled first if the data is nowhere.
    pub fn locate() -> Result<PathBuf> {
        #[cfg(feature = "download")]
        if setting("STRIDEWISE_DATA").is_none()
            && FashionMnist::find().is_err()
            && let Some(cache) = in_cache()
        {
            super::download::fetch_fashion_mnist(&cache)
                .map_err(|cause| with_advice(Error::new(ABSENT).note(cause)))?;
        }
        FashionMnist::find()
    }

    /// The folder that holds the data: the one that `STRIDEWISE_DATA` names, else Debian's, else
    /// our cache. This never downloads.
    pub fn find() -> Result<PathBuf> {
        if let Some(chosen) = setting("STRIDEWISE_DATA") {
            let inner = chosen.join("fashion-mnist");
            let folder = if inner.is_dir() { inner } else { chosen };
            let explain =
                |error: Error| with_advice(error.note("STRIDEWISE_DATA names this folder"));
            return check_complete(&folder).map(|()| folder).map_err(explain);
        }
        let mut places = [Some(DEBIAN_FOLDER.into()), in_cache()].into_iter().flatten();
        places
            .find(|folder: &PathBuf| check_complete(folder).is_ok())
            .ok_or_else(|| with_advice(Error::new(ABSENT).note("`stridewise setup` fetches it")))
    }
}

fn in_cache() -> Option<PathBuf> {
    Some(cache_folder()?.join("data").join("fashion-mnist"))
}

fn with_advice(error: Error) -> Error {
    error
        .note(
            "on Debian or Ubuntu, you can get it with: sudo apt-get install dataset-fashion-mnist",
        )
        .note("or save the four .gz files from https://github.com/zalandoresearch/fashion-mnist")
        .note("in one folder, and set STRIDEWISE_DATA to that folder")
}

fn check_complete(folder: &Path) -> Result<()> {
    FILES.iter().try_for_each(|name| find(folder, name).map(drop))
}

/// Some unpackers restore the name stored inside the archive, which has a dot before `idx`.
fn find(folder: &Path, name: &str) -> Result<PathBuf> {
    let spellings = [name.to_owned(), format!("{name}.gz"), name.replace("-idx", ".idx")];
    let found = spellings.iter().map(|name| folder.join(name)).find(|path| path.is_file());
    found.ok_or_else(|| about(folder, format!("there is no {name} or {name}.gz")))
}

fn read_part(images_path: &Path, labels_path: &Path) -> Result<Dataset> {
    let (mut inputs, labels) = (read_idx(images_path)?, read_idx(labels_path)?);
    let &[count, 28, 28] = inputs.shape() else {
        return Err(about(
            images_path,
            format!("images are [count, 28, 28], not {:?}", inputs.shape()),
        ));
    };
    if labels.shape() != [count] {
        return Err(about(
            labels_path,
            format!("{count} images need {count} labels, not shape {:?}", labels.shape()),
        ));
    }
    if labels.greater(9).sum().item() > 0.0 {
        return Err(about(
            labels_path,
            format!("labels go from 0 to 9, but one is {}", labels.max().item()),
        ));
    }
    inputs /= 255.0;
    Ok(Dataset { inputs, labels: labels.cast(DType::I64) })
}
