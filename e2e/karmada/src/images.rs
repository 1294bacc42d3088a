//! The images of a control plane, on a cluster's nodes.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use windlass_cluster::process::Run;
use windlass_cluster::{Cluster, Layer};

use crate::{PROGRAMS, RELEASE};

const KUBERNETES: [&str; 2] = ["kube-apiserver", "kube-controller-manager"];

/// The components that every control plane has besides etcd: where each is in the spec, and its program.
const STANDARD: [(&str, &str); 7] = [
    ("karmadaAPIServer", "kube-apiserver"),
    ("kubeControllerManager", "kube-controller-manager"),
    ("karmadaAggregatedAPIServer", "karmada-aggregated-apiserver"),
    ("karmadaControllerManager", "karmada-controller-manager"),
    ("karmadaMetricsAdapter", "karmada-metrics-adapter"),
    ("karmadaScheduler", "karmada-scheduler"),
    ("karmadaWebhook", "karmada-webhook"),
];

/// Where Karmada's own programs come from.
#[derive(Clone, Debug)]
pub enum Source {
    /// The stand-in's binary.
    StandIn(PathBuf),
    /// A folder of the real programs.
    Binaries(PathBuf),
    /// What the names of the real images start with. The nodes pull those, and the default etcd and Kubernetes.
    Registry(String),
}

pub struct Images {
    karmada: String,
    /// The tags of etcd and Kubernetes, if they were packed here.
    packed: Option<(String, String)>,
}

impl Images {
    /// Packs the images and puts them on every node, unless they are to be pulled.
    pub fn load(cluster: &Cluster, source: &Source) -> Result<Self> {
        let layer = Layer::new()?;
        let karmada = match source {
            Source::Registry(prefix) => return Ok(Self { karmada: prefix.clone(), packed: None }),
            Source::StandIn(binary) => {
                let stand_in = layer.add_program(binary, "/bin")?;
                PROGRAMS.iter().try_for_each(|name| layer.link(&stand_in.with_file_name(name), &stand_in))?;
                "localhost/karmada-stand-in"
            }
            Source::Binaries(folder) => {
                PROGRAMS
                    .iter()
                    .try_for_each(|name| layer.add_program(&folder.join(name), "/bin").map(drop))?;
                "localhost/karmada"
            }
        };
        let (etcd, bin) = (cluster.recent_etcd()?, cluster.programs().bin());
        let tags = (version(&etcd)?, version(&bin.join(KUBERNETES[0]))?);
        let images = Self { karmada: karmada.into(), packed: Some(tags) };
        images.put(cluster, &layer, &PROGRAMS)?;

        let layer = Layer::new()?;
        for binary in KUBERNETES.map(|name| bin.join(name)).into_iter().chain([etcd]) {
            layer.add_program(&binary, "/usr/local/bin")?;
        }
        images.put(cluster, &layer, &[&KUBERNETES[..], &["etcd"]].concat())?;
        Ok(images)
    }

    /// A resource's `spec.components`, with the images of those that are always installed.
    pub fn components(&self) -> Value {
        let standard = STANDARD.into_iter().map(|(field, program)| (field.to_owned(), self.of(program)));
        let etcd = ("etcd".to_owned(), json!({"local": self.of("etcd")}));
        standard.chain([etcd]).collect::<Map<_, _>>().into()
    }

    /// The fields by which a component runs `program`.
    pub fn of(&self, program: &str) -> Value {
        match self.repository_and_tag(program) {
            Some((repository, tag)) => json!({"imageRepository": repository, "imageTag": tag}),
            None => json!({}),
        }
    }

    fn repository_and_tag(&self, program: &str) -> Option<(String, &str)> {
        if PROGRAMS.contains(&program) {
            return Some((format!("{}/{program}", self.karmada), RELEASE));
        }
        let (etcd, kubernetes) = self.packed.as_ref()?;
        Some((format!("localhost/{program}"), if program == "etcd" { etcd } else { kubernetes }))
    }

    fn put(&self, cluster: &Cluster, layer: &Layer, programs: &[&str]) -> Result<()> {
        let names = programs.iter().filter_map(|program| self.repository_and_tag(program));
        let config = json!({"Env": ["PATH=/usr/local/bin:/bin"]});
        let images: Vec<_> = names.map(|(name, tag)| (format!("{name}:{tag}"), config.clone())).collect();
        cluster.load(&layer.pack(&images)?)
    }
}

/// The last word of the first line that `binary --version` prints, without what a build appends.
fn version(binary: &Path) -> Result<String> {
    let answer = Command::new(binary).arg("--version").read()?;
    let word = answer.lines().next().and_then(|line| line.rsplit(' ').next()?.split(['-', '+']).next());
    Ok(word.with_context(|| format!("{} names no version", binary.display()))?.into())
}
