//! A cache that is opened when a pass first needs it.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::{ApiError, Cache, Key, Object, Queue, Reader, View};

/// For objects that a spec names, or that most clusters give no right to read.
pub struct OnDemand<V> {
    reader: Reader,
    wake: Arc<dyn Fn() + Send + Sync>,
    open: Mutex<Option<(Key, Cache<V>)>>,
}

impl<V: View> OnDemand<V> {
    /// After each change, every one of `subjects` gets a pass.
    pub fn new<S: View>(reader: Reader, subjects: &Cache<S>, queue: &Queue) -> Self {
        let (subjects, queue) = (subjects.clone(), queue.clone());
        Self { reader, wake: Arc::new(move || subjects.enqueue_all(&queue)), open: Mutex::default() }
    }

    /// Follows this object, in place of what it followed before.
    pub async fn get(&self, key: &Key) -> Result<Option<Arc<Object<V>>>, ApiError> {
        Ok(self.follow(key).await?.pop())
    }

    /// The same for all the objects of a namespace.
    pub async fn all_in(&self, namespace: &str) -> Result<Vec<Arc<Object<V>>>, ApiError> {
        self.follow(&Key::namespaced(namespace, "")).await
    }

    async fn follow(&self, key: &Key) -> Result<Vec<Arc<Object<V>>>, ApiError> {
        let cache = {
            let mut open = self.open.lock();
            open.take_if(|(followed, _)| followed != key);
            open.get_or_insert_with(|| (key.clone(), self.start(key))).1.clone()
        };
        cache.synced().await;
        cache.whole()
    }

    fn start(&self, key: &Key) -> Cache<V> {
        let watch = self.reader.watch().optional().confirmed_on_takeover();
        let watch = key.namespace.iter().fold(watch, |watch, namespace| watch.in_namespace(namespace));
        let (cache, wake) =
            (if key.name.is_empty() { watch } else { watch.named(&key.name) }.start(), self.wake.clone());
        cache.on_change(move |_| wake());
        cache
    }
}
