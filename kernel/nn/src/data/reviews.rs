//! The sentence polarity data of Bo Pang and Lillian Lee (ACL 2005): 10,662 sentences from film
//! reviews, half of them harsh and half kind.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use flate2::read::GzDecoder;
use stridewise_tensor::{Result, Tensor};

use super::{Dataset, about, cached_download, setting};

const SOURCE: &str =
    "https://www.cs.cornell.edu/people/pabo/movie-review-data/rt-polaritydata.tar.gz";
const FILES: [&str; 2] = ["rt-polarity.neg", "rt-polarity.pos"];
/// Every sentence is cut or padded to this many words.
const LENGTH: usize = 56;
/// The number for padding, and for a word that training never saw.
const BLANK: i64 = 0;

/// Sentences as numbers. Inputs are `[count, 56]`, and a label is 0 for harsh and 1 for kind.
///
/// ```no_run
/// let reviews = stridewise_nn::data::Reviews::load()?;
/// assert_eq!(reviews.encode("A fine film").shape(), [56]);
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reviews {
    /// Nine sentences in ten, to learn from.
    pub train: Dataset,
    /// Every tenth, to judge by.
    pub test: Dataset,
    /// The sentences of `train`, in lower case, one on each line.
    pub text: String,
    numbers: HashMap<String, i64>,
}

impl Reviews {
    /// Reads them from the folder that `STRIDEWISE_DATA` names, if they are there. Otherwise they
    /// come from the authors' page, by way of the cache.
    pub fn load() -> Result<Reviews> {
        if let Some(folder) = setting("STRIDEWISE_DATA").filter(|it| it.join(FILES[0]).exists()) {
            return Reviews::read(folder);
        }
        let archive = cached_download(SOURCE, "rt-polaritydata.tar.gz").map_err(|error| {
            error.note(format!(
                "or put {} in the folder that STRIDEWISE_DATA names",
                FILES.join(" and ")
            ))
        })?;
        Reviews::parse(&archive, |name| member(&archive, name))
    }

    /// Reads `rt-polarity.neg` and `rt-polarity.pos` in `folder`. Each has a sentence on each line.
    pub fn read(folder: impl AsRef<Path>) -> Result<Reviews> {
        Reviews::parse(folder.as_ref(), |name| fs::read(folder.as_ref().join(name)))
    }

    fn parse(place: &Path, read: impl Fn(&str) -> io::Result<Vec<u8>>) -> Result<Reviews> {
        let (mut train, mut test) = (Vec::new(), Vec::new());
        for (label, name) in (0..).zip(FILES) {
            let bytes = read(name).map_err(|cause| about(&place.join(name), cause))?;
            let text = encoding_rs::UTF_8.decode(&bytes).0.to_lowercase();
            for (number, line) in text.lines().filter(|line| !line.trim().is_empty()).enumerate() {
                let part = if number % 10 == 9 { &mut test } else { &mut train };
                part.push((line.to_owned(), label));
            }
        }
        if test.is_empty() {
            return Err(about(place, "a file needs ten sentences, so that one can be held out"));
        }
        let mut numbers = HashMap::new();
        for word in train.iter().flat_map(|(sentence, _)| sentence.split_whitespace()) {
            let next = numbers.len() as i64 + 1;
            numbers.entry(word.to_owned()).or_insert(next);
        }
        let text =
            String::from_iter(train.iter().flat_map(|(sentence, _)| [sentence.trim(), "\n"]));
        let [train, test] = [train, test].map(|examples| Dataset {
            inputs: Tensor::stack(examples.iter().map(|example| encode(&example.0, &numbers)), 0),
            labels: Tensor::new(
                examples.iter().map(|example| example.1).collect::<Vec<i64>>(),
                examples.len(),
            ),
        });
        Ok(Reviews { train, test, text, numbers })
    }

    /// How many numbers there are for words, the 0 for none included.
    pub fn vocabulary(&self) -> usize {
        self.numbers.len() + 1
    }

    /// The number of each word. Spaces part the words, so put one before a comma or a full stop.
    pub fn encode(&self, sentence: &str) -> Tensor {
        encode(&sentence.to_lowercase(), &self.numbers)
    }
}

fn encode(sentence: &str, numbers: &HashMap<String, i64>) -> Tensor {
    let known = sentence.split_whitespace().map(|word| *numbers.get(word).unwrap_or(&BLANK));
    Tensor::new(known.chain(std::iter::repeat(BLANK)).take(LENGTH).collect(), [LENGTH])
}

fn member(archive: &Path, name: &str) -> io::Result<Vec<u8>> {
    for entry in tar::Archive::new(GzDecoder::new(File::open(archive)?)).entries()? {
        let (mut entry, mut bytes) = (entry?, Vec::new());
        if entry.path()?.ends_with(name) {
            return entry.read_to_end(&mut bytes).map(|_| bytes);
        }
    }
    Err(io::ErrorKind::NotFound.into())
}

#[cfg(test)]
mod tests {
    use flate2::write::GzEncoder;

    use super::*;

    #[test]
    fn every_tenth_sentence_is_held_out_with_its_new_words_blank() {
        let folder = tempfile::tempdir().unwrap();
        let harsh = "\u{feff}".to_owned() + &"Dull film\r\n\r\n".repeat(9) + "dreary film";
        fs::write(folder.path().join(FILES[0]), harsh).unwrap();
        fs::write(folder.path().join(FILES[1]), "fine film\n".repeat(10)).unwrap();
        let path = folder.path().join("both.tar.gz");
        let mut packer =
            tar::Builder::new(GzEncoder::new(File::create(&path).unwrap(), Default::default()));
        for name in FILES {
            packer
                .append_path_with_name(folder.path().join(name), format!("inner/{name}"))
                .unwrap();
        }
        packer.into_inner().unwrap().finish().unwrap();

        for reviews in [Reviews::read(&folder), Reviews::parse(&path, |name| member(&path, name))] {
            let reviews = reviews.unwrap();
            assert_eq!((reviews.train.len(), reviews.vocabulary()), (18, 4));
            assert_eq!(reviews.test.inputs.narrow(1, 0, 3), Tensor::from([[0, 2, 0], [3, 2, 0]]));
            assert_eq!(reviews.test.labels, Tensor::from([0, 1]));
            assert_eq!(reviews.encode("DULL film"), reviews.train.inputs.slice(0));
        }
    }
}
