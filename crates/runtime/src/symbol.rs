//! What many cached objects repeat, such as labels and image names, held once.

use std::{
    collections::HashSet,
    fmt,
    hash::Hash,
    ops::Deref,
    sync::{Arc, LazyLock},
};

use parking_lot::Mutex;
use serde::{Deserialize, Deserializer, de};

static TABLE: Interner<str> = Interner::new();

/// Hands out one copy of equal values, and forgets those that nobody holds.
pub struct Interner<T: ?Sized>(LazyLock<Mutex<HashSet<Arc<T>>>>);

impl<T: ?Sized + Eq + Hash> Interner<T> {
    #[expect(clippy::new_without_default, reason = "it lives in a static")]
    pub const fn new() -> Self {
        Self(LazyLock::new(Mutex::default))
    }

    pub fn intern<V: Deref<Target = T> + Into<Arc<T>>>(&self, value: V) -> Arc<T> {
        let mut table = self.0.lock();
        if let Some(known) = table.get(&*value) {
            return known.clone();
        }
        // Sweeping only when full keeps the cost for each value constant.
        if table.len() == table.capacity() {
            table.retain(|value| Arc::strong_count(value) > 1);
            let live = table.len();
            table.reserve(live / 2);
        }
        let new: Arc<T> = value.into();
        table.insert(new.clone());
        new
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(Arc<str>);

impl From<&str> for Symbol {
    fn from(text: &str) -> Self {
        Self(TABLE.intern(text))
    }
}

impl From<Symbol> for Arc<str> {
    fn from(symbol: Symbol) -> Self {
        symbol.0
    }
}

impl Default for Symbol {
    fn default() -> Self {
        "".into()
    }
}

impl Deref for Symbol {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl PartialEq<str> for Symbol {
    fn eq(&self, text: &str) -> bool {
        *self.0 == *text
    }
}

impl PartialEq<&str> for Symbol {
    fn eq(&self, text: &&str) -> bool {
        *self.0 == **text
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;

        impl de::Visitor<'_> for Text {
            type Value = Symbol;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E>(self, text: &str) -> Result<Symbol, E> {
                Ok(text.into())
            }
        }

        deserializer.deserialize_str(Text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_text_is_held_once_and_text_that_nobody_holds_goes() {
        let kept = Symbol::from("kept");
        (0..100_000).for_each(|number| drop(Symbol::from(&*number.to_string())));

        assert!(Arc::ptr_eq(&kept.0, &Symbol::from("kept").0));
        assert!(TABLE.0.lock().len() < 1000);
    }
}
