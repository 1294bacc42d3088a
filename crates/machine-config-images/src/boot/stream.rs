//! CoreOS stream metadata: the current image for each architecture and cloud.

use serde_json::Value;
use windlass_runtime::{ConfigData, Labels};

/// The cluster autoscaler's, which lists the labels that the nodes will have.
pub const NODE_LABELS: &str = "capacity.cluster-autoscaler.kubernetes.io/labels";

pub struct Stream {
    architectures: Value,
    pub serves_aws: bool,
}

impl Stream {
    /// During an upgrade of OpenShift, the stream is the old release's for a while.
    pub fn read(map: &ConfigData, release: Option<&str>, serves_aws: bool) -> Result<Self, String> {
        let made_for = map.get("releaseVersion").unwrap_or("no release");
        if let Some(release) = release.filter(|release| *release != made_for) {
            return Err(format!("it is for {made_for}, and --payload-version is {release}"));
        }
        let text = map.get("stream").ok_or("it has no key named stream")?;
        let mut stream: Value = text
            .trim_start_matches('\u{feff}')
            .parse()
            .map_err(|error| format!("its stream is not JSON: {error}"))?;
        let architectures = stream
            .get_mut("architectures")
            .filter(|it| it.is_object())
            .ok_or("its stream has no architectures")?;
        Ok(Self { architectures: architectures.take(), serves_aws })
    }

    pub fn ami(&self, annotations: &Labels, region: &str) -> Result<String, String> {
        let architecture = architecture(annotations)?;
        let image = self.architectures[architecture]["images"]["aws"]["regions"][region]["image"].as_str();
        image
            .filter(|it| !it.is_empty())
            .map(Into::into)
            .ok_or_else(|| format!("the stream has no AMI for {architecture} in {region:?}"))
    }

    pub fn gcp_image(&self, annotations: &Labels) -> Result<String, String> {
        let architecture = architecture(annotations)?;
        let image = &self.architectures[architecture]["images"]["gcp"];
        let named = image["project"].as_str().zip(image["name"].as_str());
        let (project, name) =
            named.ok_or_else(|| format!("the stream has no GCP image for {architecture}"))?;
        Ok(format!("projects/{project}/global/images/{name}"))
    }
}

/// As the stream names it. Without the annotation, the machines are taken to be like ours.
fn architecture(annotations: &Labels) -> Result<&'static str, String> {
    let named = match annotations.get(NODE_LABELS) {
        None => std::env::consts::ARCH,
        Some(labels) => {
            let found = labels.split(',').find_map(|label| label.trim().strip_prefix("kubernetes.io/arch="));
            found.ok_or_else(|| format!("its annotation {NODE_LABELS} has no kubernetes.io/arch"))?
        }
    };
    match named {
        "amd64" | "x86_64" => Ok("x86_64"),
        "arm64" | "aarch64" => Ok("aarch64"),
        "ppc64le" | "powerpc64" => Ok("ppc64le"),
        "s390x" => Ok("s390x"),
        other => Err(format!("there is no architecture {other:?}")),
    }
}
