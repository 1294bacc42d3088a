//! The plans, on objects as the API server would hold them.

mod boot;
mod reports;

use std::sync::Arc;

use serde_json::Value;
use windlass_runtime::{Object, Timestamp, View};

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn view<V: View>(object: &Value) -> Arc<Object<V>> {
    Arc::new(Object::from_json(object).unwrap())
}
