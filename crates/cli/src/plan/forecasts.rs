//! Starts the controllers on a sketch of the cluster, lays the changes over it, and asks what follows.

use std::collections::{BTreeSet, HashMap};

use anyhow::Context;
use windlass_runtime::{Forecast, Kind, ObjectRef};

use super::{apply::Change, machines::Fleet};
use crate::{
    cluster::{Cluster, explain, is_denied},
    installs::{Installs, Overrides},
    json::Metadata,
    product::{GENERATE, IMAGES, MACHINE_CONFIG, PRODUCTS, Product},
};

/// Kinds, and those of other programs of ours that a change to one may set off.
const STIRS: [(&str, &[&str]); 6] = [
    ("Node", &["MachineConfigPool", "DaemonSet"]),
    ("Namespace", &["SidecarSet"]),
    ("Pod", &["TidbCluster", "DMCluster", "CloneSet", "StatefulSet", "DaemonSet"]),
    ("Secret", &["Karmada"]),
    ("TidbCluster", &["TidbMonitor", "TidbNGMonitoring", "TidbDashboard"]),
    ("DMCluster", &["TidbMonitor"]),
];

/// These may name a cluster in another namespace.
const FAR_SIGHTED: [&str; 4] = ["TidbMonitor", "TidbNGMonitoring", "TidbDashboard", "TidbClusterAutoScaler"];

pub async fn foresee(
    cluster: &Cluster,
    changes: &[Change],
    overrides: &Overrides,
    notes: &mut Vec<String>,
) -> anyhow::Result<Vec<(ObjectRef, Forecast)>> {
    let changes = Vec::from_iter(changes.iter().filter(|change| change.is_real()));
    let edited = Vec::from_iter(changes.iter().map(|change| &change.id));
    let installs = Installs::find(cluster, overrides).await?;
    let (mut understudies, mut fleet, mut forecasts) = (Vec::new(), None, Vec::new());
    for product in PRODUCTS.iter() {
        let mut unknown = |cause: &ObjectRef, denial: &anyhow::Error| {
            forecasts.push((cause.clone(), Forecast::unknown(explain(denial))));
        };
        let reach = Reach::of(product, &edited, cluster).await?;
        reach.denials.iter().for_each(|(cause, denial)| unknown(cause, denial));
        if reach.kinds.is_empty() {
            continue;
        }
        let nodes = async {
            if product.program == MACHINE_CONFIG { Fleet::read(cluster).await.map(Some) } else { Ok(None) }
        };
        let understudy =
            match futures::try_join!(installs.start(product, &reach.kinds, &reach.namespaces), nodes) {
                Ok((understudy, before)) => {
                    fleet = fleet.or(before);
                    understudy
                }
                Err(error) if !reach.is_direct && is_denied(&error) => {
                    reach.causes.iter().take(1).for_each(|cause| unknown(cause, &error));
                    continue;
                }
                Err(error) => return Err(error),
            };
        // A Secret that a spec names is polled, so its change wakes nothing, and shows only as a different forecast.
        let before = if reach.reads_secrets { Some(understudy.forecast_all().await?) } else { None };
        understudies.push((understudy, before));
        notes.extend(installs.doubt(product).filter(|_| reach.is_direct));
    }

    changes.iter().try_for_each(|change| change.suppose(cluster.preview.sketch()))?;
    for (understudy, before) in understudies {
        let is_edited = |id: &ObjectRef| edited.iter().any(|it| it.kind == id.kind && it.key == id.key);
        match before {
            None => forecasts.extend(understudy.forecast_woken().await?),
            Some(before) => {
                let after = understudy.forecast_all().await?.into_iter();
                forecasts.extend(after.filter(|it| is_edited(&it.0) || !before.contains(it)));
            }
        }
    }
    let mut forecasts = joined(forecasts);
    if let Some(before) = fleet {
        let after = Fleet::read(cluster).await?;
        after.add_rollouts(cluster, &after.pools_changed_since(&before, &edited), &mut forecasts).await?;
        notes.extend(
            after.unselected(&edited).map(|config| format!("No pool has {config} among its configs")),
        );
    }
    let foreign = changes.iter().filter(|change| change.is_for_another_controller());
    let foreign = Vec::from_iter(BTreeSet::from_iter(foreign.map(|change| change.id.kind.name()))).join(", ");
    if !foreign.is_empty() {
        notes.push(format!("What Kubernetes and other controllers make of these is not foreseen: {foreign}"));
    }
    Ok(forecasts)
}

/// Several controllers speak of one pool.
fn joined(forecasts: Vec<(ObjectRef, Forecast)>) -> Vec<(ObjectRef, Forecast)> {
    let (mut joined, mut places) = (Vec::<(ObjectRef, Forecast)>::new(), HashMap::new());
    for (id, forecast) in forecasts {
        let place = *places.entry((id.kind.clone(), id.key.clone())).or_insert(joined.len());
        match joined.get_mut(place) {
            Some((_, first)) => first.absorb(forecast),
            None => joined.push((id, forecast)),
        }
    }
    joined
}

/// How much of a product the edits may concern.
struct Reach<'a> {
    kinds: Vec<&'a Kind>,
    causes: Vec<&'a ObjectRef>,
    /// Edits that may stir a kind that the user cannot list.
    denials: Vec<(&'a ObjectRef, anyhow::Error)>,
    /// None means all.
    namespaces: Vec<&'a str>,
    /// One of its own objects is edited.
    is_direct: bool,
    reads_secrets: bool,
}

impl<'a> Reach<'a> {
    async fn of(product: &'a Product, edited: &[&'a ObjectRef], cluster: &Cluster) -> anyhow::Result<Self> {
        let mut causes = Vec::from_iter(edited.iter().copied().filter(|id| product.kinds.contains(&id.kind)));
        let (is_direct, mut kinds, mut denials) = (!causes.is_empty(), Vec::new(), Vec::new());
        let boots_machines = edited.iter().any(|id| id.kind.name() == "MachineConfiguration");
        for kind in &product.kinds {
            let stirs = |id: &&ObjectRef| {
                let is_listed =
                    |(own, ours): &(&str, &[&str])| *own == id.kind.name() && ours.contains(&kind.name());
                let serves =
                    Product::serving(id.kind.api_version(), id.kind.name()).map(|(it, _)| it.program);
                match serves {
                    Some(GENERATE) => kind.name() == "MachineConfigPool",
                    Some(MACHINE_CONFIG) => {
                        product.program == GENERATE && id.kind.name() == "MachineConfigPool"
                    }
                    _ => (serves.is_some() || id.kind.api_version() == "v1") && STIRS.iter().any(is_listed),
                }
            };
            let stirring = Vec::from_iter(edited.iter().copied().filter(stirs));
            // A budget holds up the workloads' controllers only where its own runs too.
            let is_consulted =
                is_direct && kind.name() == "PodUnavailableBudget" && cluster.serves(kind).await?;
            // The boot images are this program's part of the MachineConfiguration.
            let is_shared = product.program == IMAGES && boots_machines && cluster.serves(kind).await?;
            let is_stirred = match is_in_use(kind, &stirring, cluster).await {
                Err(error) if is_denied(&error) => {
                    denials.push((stirring[0], error));
                    false
                }
                answer => answer?,
            };
            if is_stirred || is_consulted || is_shared || causes.iter().any(|id| id.kind == *kind) {
                kinds.push(kind);
            }
            causes.extend(stirring.into_iter().filter(|_| is_stirred));
        }
        let reads_secrets = causes.iter().any(|id| id.kind.name() == "Secret");
        let is_local = !reads_secrets && kinds.iter().all(|kind| !FAR_SIGHTED.contains(&kind.name()));
        let namespaces = causes.iter().map(|id| id.key.namespace.as_deref().filter(|_| is_local));
        let namespaces = namespaces.collect::<Option<_>>().unwrap_or_default();
        Ok(Self { kinds, causes, denials, namespaces, is_direct, reads_secrets })
    }
}

/// One who may not look everywhere looks in the namespaces of the edits.
async fn is_in_use(kind: &Kind, edits: &[&ObjectRef], cluster: &Cluster) -> anyhow::Result<bool> {
    if edits.is_empty() || !cluster.serves(kind).await? {
        return Ok(false);
    }
    let has_any = async |namespace| {
        let objects = cluster.watch::<Metadata>(kind, namespace).list().await;
        anyhow::Ok(!objects.with_context(|| format!("cannot list {}", kind.resource()))?.is_empty())
    };
    match has_any(None).await {
        Err(error) if is_denied(&error) => {}
        answer => return answer,
    }
    for namespace in BTreeSet::from_iter(edits.iter().map(|id| id.key.namespace.as_deref())) {
        if has_any(namespace).await? {
            return Ok(true);
        }
    }
    Ok(false)
}
