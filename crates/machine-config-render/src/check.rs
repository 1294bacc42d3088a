//! What can be said against one MachineConfig or pool by itself.

use serde_json::Value;
use windlass_runtime::Verdict;

use crate::views::{Config, Pool};
use crate::{RenderError, render};

pub fn check(manifest: &Value) -> Verdict {
    if manifest["kind"] == "MachineConfigPool" {
        return Verdict::on::<Pool>(manifest, |pool| {
            crate::plan::check_pool(&pool).map(|()| Vec::new()).map_err(|failure| failure.to_string())
        });
    }
    Verdict::on::<Config>(manifest, |config| {
        let about = format!("MachineConfig {}: ", config.name());
        let bare = |message: &str| message.strip_prefix(&about).unwrap_or(message).to_owned();
        match render(vec![config.as_input()]) {
            Ok(rendered) => Ok(rendered.warnings.iter().map(|warning| bare(warning)).collect()),
            Err(RenderError::Unlabelled(_)) => {
                Ok(vec!["metadata: it has no labels, so no pool selects it".into()])
            }
            Err(RenderError::Unreadable { cause, .. }) => Err(format!("spec: {cause}")),
            Err(error) => Err(bare(&error.to_string())),
        }
    })
}
