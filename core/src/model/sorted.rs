//! Short lists of pairs, kept in the order of their distinct keys.

use smallvec::{Array, SmallVec};

use super::Sym;

#[inline]
pub(super) fn set<V>(pairs: &mut SmallVec<impl Array<Item = (Sym, V)>>, key: Sym, value: V) {
    if pairs.last().is_none_or(|&(last, _)| last < key) {
        return pairs.push((key, value));
    }
    match pairs.binary_search_by_key(&key, |&(name, _)| name) {
        Ok(at) => pairs[at].1 = value,
        Err(at) => pairs.insert(at, (key, value)),
    }
}
