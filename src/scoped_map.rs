//! A map whose insertions can be undone, for what holds only inside a block.

use std::hash::Hash;

use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub struct ScopedMap<K, V> {
    entries: FxHashMap<K, V>,
    replaced: Vec<(K, Option<V>)>,
}

impl<K, V> Default for ScopedMap<K, V> {
    fn default() -> Self {
        ScopedMap { entries: FxHashMap::default(), replaced: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash, V> ScopedMap<K, V> {
    pub fn get(&self, key: K) -> Option<&V> {
        self.entries.get(&key)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.replaced.push((key, self.entries.insert(key, value)));
    }

    /// The number of insertions so far, to [`ScopedMap::rewind`] to.
    pub fn mark(&self) -> usize {
        self.replaced.len()
    }

    pub fn rewind(&mut self, mark: usize) {
        for (key, old) in self.replaced.drain(mark..).rev() {
            match old {
                Some(old) => self.entries.insert(key, old),
                None => self.entries.remove(&key),
            };
        }
    }
}
