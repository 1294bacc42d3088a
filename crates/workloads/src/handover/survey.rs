//! Finds the objects that would lose their controller with upstream. Its caches are open only until the takeover.

use std::sync::Arc;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;
use tokio::sync::Notify;
use windlass_api::kruise_apps::v1alpha1::CloneSet;
use windlass_runtime::{Cache, Kind, Reader, View};

use super::plan::Obstacle;
use crate::{
    admission::{convert, kinds::KINDS},
    names,
};

const MOST_NAMED: usize = 3;

type Counts = fn(&Usage) -> bool;

const ALL: Counts = |_| true;
/// Upstream makes one of these for every node, used or not.
const WITH_WORK: Counts = |usage| usage.has_work;

const UNSERVED: [(&str, &str, Counts); 11] = [
    ("ContainerRecreateRequest", "containerrecreaterequests", ALL),
    ("EphemeralJob", "ephemeraljobs", ALL),
    ("ImageListPullJob", "imagelistpulljobs", ALL),
    ("ImagePullJob", "imagepulljobs", ALL),
    ("NodeImage", "nodeimages", WITH_WORK),
    ("NodePodProbe", "nodepodprobes", WITH_WORK),
    ("PersistentPodState", "persistentpodstates", ALL),
    ("PodProbeMarker", "podprobemarkers", ALL),
    ("ResourceDistribution", "resourcedistributions", ALL),
    ("UnitedDeployment", "uniteddeployments", ALL),
    ("WorkloadSpread", "workloadspreads", ALL),
];

/// A view of an object of any kind.
#[derive(PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub(crate) struct Usage {
    /// It lists images to pull or probes to run.
    has_work: bool,
    pulls_image_lists: bool,
}

#[derive(Deserialize)]
struct Wire {
    #[serde(default)]
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    images: Value,
    pod_probes: Option<Vec<IgnoredAny>>,
    template: Option<Template>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Template {
    image_list_pull_job_template: Option<IgnoredAny>,
}

impl From<Wire> for Usage {
    fn from(Wire { spec }: Wire) -> Self {
        let has_images = spec.images.as_object().is_some_and(|images| !images.is_empty());
        Self {
            has_work: has_images || spec.pod_probes.is_some_and(|probes| !probes.is_empty()),
            pulls_image_lists: spec.template.is_some_and(|it| it.image_list_pull_job_template.is_some()),
        }
    }
}

impl View for Usage {
    type Of = CloneSet;
}

pub(super) struct Survey(Vec<Watched>);

struct Watched {
    name: &'static str,
    controller: Option<&'static str>,
    counts: Counts,
    objects: Cache<Usage>,
}

impl Survey {
    /// For an install that runs `controllers`.
    pub fn open(reader: &Reader, controllers: &[&str], changed: &Arc<Notify>) -> Self {
        let watch = |kind: Kind, name, controller, counts| {
            let objects = reader.watch().of_kind(kind).optional().start();
            objects.notify(changed);
            Watched { name, controller, counts, objects }
        };
        let unserved = UNSERVED.map(|(kind, plural, counts)| {
            watch(Kind::new(convert::ALPHA, kind, plural, true), kind, None, counts)
        });
        let mut all = Vec::from(unserved);
        for kind in &KINDS {
            if kind.controller == names::CRON_JOB {
                let name = "AdvancedCronJob with an imageListPullJobTemplate";
                all.push(watch(kind.stored(), name, None, |usage| usage.pulls_image_lists));
            }
            if !controllers.contains(&kind.controller) {
                all.push(watch(kind.stored(), kind.kind, Some(kind.controller), ALL));
            }
        }
        Self(all)
    }

    pub async fn obstacles(&self) -> Vec<Obstacle> {
        futures::future::join_all(self.0.iter().map(|watched| watched.objects.synced())).await;
        self.0.iter().filter_map(Watched::obstacle).collect()
    }
}

impl Watched {
    fn obstacle(&self) -> Option<Obstacle> {
        let readable = self.objects.all().into_iter().filter(|object| (self.counts)(object));
        let mut keys = Vec::from_iter(readable.map(|object| object.key().to_string()));
        keys.extend(self.objects.undecodable().iter().map(|object| object.id.key.to_string()));
        let which = match keys.len() {
            0 if self.objects.is_complete() => return None,
            0 => "which cannot be listed".into(),
            1..=MOST_NAMED => keys.join(", "),
            count => format!("{} and {} more", keys[..MOST_NAMED].join(", "), count - MOST_NAMED),
        };
        Some(Obstacle { what: format!("{} ({which})", self.name), controller: self.controller })
    }
}
