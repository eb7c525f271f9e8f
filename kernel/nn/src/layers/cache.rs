//! What attention remembers from one token to the next.

use stridewise_tensor::{Error, Tensor, is_tracing, run_op};

/// The keys and values of earlier tokens. They never change, so a new token need not redo them.
///
/// It keeps room to spare, as a `Vec` does, so adding a token writes only that token.
///
/// ```
/// # use stridewise_nn::KeyValueCache;
/// # use stridewise_tensor::Tensor;
/// let (mut cache, token) = (KeyValueCache::default(), Tensor::ones([2, 1, 8]));
/// let keys = [0; 4].map(|_| cache.append(&token, &token).0);
/// assert!(keys[3].shape() == [2, 4, 8] && keys[3].shares_storage(&keys[2]));
/// ```
#[derive(Debug, Default)]
pub struct KeyValueCache {
    /// Each is `[.., room, width]`.
    stores: Option<[Tensor; 2]>,
    tokens: usize,
}

impl KeyValueCache {
    /// How many tokens it has seen.
    pub fn tokens(&self) -> usize {
        self.tokens
    }

    /// Adds the keys and values of some tokens, each `[.., tokens, width]`, and gives all so far.
    #[track_caller]
    pub fn append(&mut self, key: &Tensor, value: &Tensor) -> (Tensor, Tensor) {
        run_op("append", &[key, value], || {
            let new = [key, value];
            let added = match new.map(Tensor::shape) {
                [&[.., keys, _], &[.., values, _]] if keys == values => keys,
                shapes => {
                    return Err(Error::shape(format!(
                        "keys and values are [.., tokens, width], not {shapes:?}"
                    )));
                }
            };
            let stores = match &self.stores {
                None => new.map(Tensor::clone),
                Some(old) => {
                    if let Some((old, new)) =
                        old.iter().zip(new).find(|(old, new)| !goes_with(old, new))
                    {
                        let held = old.narrow(-2, 0, self.tokens);
                        return Err(Error::shape(format!(
                            "{} {:?} does not go with the cache's {} {:?}",
                            new.dtype(),
                            new.shape(),
                            held.dtype(),
                            held.shape()
                        )));
                    }
                    [0, 1].map(|it| extended(&old[it], self.tokens, new[it], added))
                }
            };
            stridewise_layout::so_far()?;
            self.tokens += added;
            Ok(self.stores.insert(stores).each_ref().map(|store| first(store, self.tokens)).into())
        })
    }
}

fn goes_with(store: &Tensor, new: &Tensor) -> bool {
    let others = |x: &Tensor| [&x.shape()[..x.rank() - 2], &x.shape()[x.rank() - 1..]].concat();
    others(store) == others(new) && store.dtype() == new.dtype()
}

/// A view of all would cost `backward` a copy.
fn first(store: &Tensor, tokens: usize) -> Tensor {
    if store.shape()[store.rank() - 2] == tokens {
        store.clone()
    } else {
        store.narrow(-2, 0, tokens)
    }
}

fn extended(store: &Tensor, used: usize, new: &Tensor, added: usize) -> Tensor {
    let old = first(store, used);
    // A gradient needs the earlier keys as they were, and a compiled function can keep no tensor.
    if store.is_tracked() || new.is_tracked() || is_tracing() {
        return Tensor::cat([&old, new], -2);
    }
    if used + added > store.shape()[store.rank() - 2] {
        return Tensor::cat([&old, new], -2).pad([0, 0, 0, used + added], 0);
    }
    if added > 0 {
        store.narrow(-2, used, added).assign(new);
    }
    store.clone()
}

/// The clone gets no spare room, so the two never write to the same place.
impl Clone for KeyValueCache {
    fn clone(&self) -> KeyValueCache {
        let used = |store: Tensor| store.narrow(-2, 0, self.tokens);
        KeyValueCache {
            stores: self.stores.clone().map(|stores| stores.map(used)),
            tokens: self.tokens,
        }
    }
}
