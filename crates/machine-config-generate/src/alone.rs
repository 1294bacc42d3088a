//! What one manifest comes to by itself, with no cluster.

use serde_json::Value;
use windlass_runtime::{Object, View};

use crate::{
    container_runtime::RuntimeTuner, files::Files, kubelet::KubeletTuner, pool::ContainerRuntime, registries,
    template, tuning,
};

/// An error reads "field: cause".
pub fn files_of(manifest: &Value, runtime: ContainerRuntime) -> Result<Files, String> {
    match manifest["kind"].as_str().unwrap_or_default() {
        "KubeletConfig" => tuning::alone::<KubeletTuner>(&view(manifest)?, runtime),
        "ContainerRuntimeConfig" => tuning::alone::<RuntimeTuner>(&view(manifest)?, runtime),
        "ControllerConfig" => template::alone(&view(manifest)?),
        "Image" => registries::image_alone(&view(manifest)?, runtime),
        _ => registries::set_alone(&view(manifest)?, runtime),
    }
}

fn view<V: View>(manifest: &Value) -> Result<Object<V>, String> {
    Object::from_json(manifest).map_err(|bad| bad.cause)
}
