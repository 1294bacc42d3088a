//! Asks a cluster's servers how they are. A server that does not answer is a fact to plan with, not an error.

use futures::StreamExt;
use windlass_tidb_children::{Component, version_of};
use windlass_tidb_client::{Dm, DmMembers, Pd, Result, TiCdc, TiDb, TiFlash, TiKv, TiProxy};

use super::{Answer, Capture, Observed, PdAnswers, Servers, ServiceAnswers, StoreAnswers};
use crate::{
    access::Access,
    keys,
    view::{Pod, Status},
};

/// Members of one cluster that are asked at once.
const AT_ONCE: usize = 16;
/// Of a working cluster of five, one of these answers.
const MASTERS_TRIED: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Only what the status reports. The rest is left at its defaults, so nothing may be decided on it.
    Glance,
    Whole,
}

pub async fn ask_servers(access: &Access, observed: &Observed, depth: Depth) -> Servers {
    let mut servers = Servers::default();
    if observed.cluster.dm().is_some() {
        ask_masters(access, observed, &mut servers).await;
    } else if let Some((pd, answers)) = find_pd(access, observed, &mut servers.silence).await {
        servers.pd = Some(answers);
        ask_pd(&pd, observed, depth, &mut servers).await;
    }
    let mut asked = Vec::new();
    for (&component, objects) in &observed.components {
        let is_stirring = observed.is_stirring(objects);
        for (&ordinal, pod) in objects.pods.iter().filter(|(_, pod)| pod.is_running()) {
            let url = observed.cluster.names().server_url(component, ordinal);
            let question = question(observed, &servers, component, ordinal, pod, is_stirring);
            asked.extend(
                question
                    .map(|question| async move { ((component, ordinal), question.ask(access, &url).await) }),
            );
        }
    }
    servers.members = futures::stream::iter(asked).buffer_unordered(AT_ONCE).collect().await;
    servers
}

/// Through their Service, which also leads to pods that are down, and then one by one.
async fn ask_masters(access: &Access, observed: &Observed, servers: &mut Servers) {
    let names = observed.cluster.names();
    let pods = observed.components.get(&Component::DmMaster).into_iter().flat_map(|masters| &masters.pods);
    let running = pods
        .filter(|(_, pod)| pod.is_running())
        .map(|(ordinal, _)| names.server_url(Component::DmMaster, *ordinal));
    let mut urls = Vec::from_iter(running.take(MASTERS_TRIED));
    if urls.is_empty() {
        servers.silence = "no DM-master is running".into();
        return;
    }
    urls.insert(0, names.pd_url());
    for url in urls {
        match Dm::new(&access.cluster, &url).members().await {
            Ok(DmMembers { leader, masters, workers }) => {
                servers.pd = Some(PdAnswers { url, cluster_id: 0, leader, members: masters });
                servers.workers = Some(workers);
                return servers.silence.clear();
            }
            Err(error) if servers.silence.is_empty() => servers.silence = error.to_string(),
            Err(_) => {}
        }
    }
}

/// Through its Service, or else through a member in another cluster.
async fn find_pd(access: &Access, observed: &Observed, silence: &mut String) -> Option<(Pd, PdAnswers)> {
    let cluster = &observed.cluster;
    let runs = observed
        .components
        .get(&Component::Pd)
        .is_some_and(|pd| pd.pods.values().any(|pod| pod.is_running()));
    let service = (runs || (cluster.spec.pd.is_none() && cluster.spec.cluster.is_some()))
        .then(|| cluster.names().pd_url());
    let peers =
        cluster.status.iter().flat_map(|status| status.pd.peer_members.values()).filter(|peer| peer.health);
    let given = cluster.spec.pd_addresses.iter().filter(|_| cluster.spec.pd.is_none());
    let urls: Vec<_> =
        service.into_iter().chain(peers.map(|peer| peer.client_url.clone())).chain(given.cloned()).collect();
    for url in urls {
        let pd = Pd::new(&access.cluster, &url);
        match members(&pd, url).await {
            Ok(answers) if is_another_cluster(observed, &answers) => {
                *silence = format!(
                    "the PD at {} is of cluster {}, and status.clusterID names another",
                    answers.url, answers.cluster_id
                );
            }
            Ok(answers) => {
                silence.clear();
                return Some((pd, answers));
            }
            Err(error) if silence.is_empty() => *silence = error.to_string(),
            Err(_) => {}
        }
    }
    if silence.is_empty() {
        *silence = "no PD is running".into();
    }
    None
}

/// It would know none of our stores, and their volumes would look free to delete.
fn is_another_cluster(observed: &Observed, answers: &PdAnswers) -> bool {
    let known = observed.cluster.status.as_ref().map(|status| &status.cluster_id).filter(|id| !id.is_empty());
    known.is_some_and(|id| *id != answers.cluster_id.to_string())
}

async fn members(pd: &Pd, url: String) -> Result<PdAnswers> {
    let mut members = pd.health().await?;
    let listing = pd.members().await?;
    // One that was added and never started is known only by its peer address, and counts against the quorum.
    for member in members.iter_mut().filter(|member| member.client_url.is_empty()) {
        let listed = listing.members.iter().find(|listed| listed.id == member.id);
        member.client_url = listed.and_then(|listed| listed.peer_urls.first().cloned()).unwrap_or_default();
    }
    Ok(PdAnswers {
        url,
        cluster_id: listing.cluster_id,
        leader: listing.leader.map(|leader| leader.id),
        members,
    })
}

async fn ask_pd(pd: &Pd, observed: &Observed, depth: Depth, servers: &mut Servers) {
    let has = |component| observed.components.contains_key(&component);
    match stores(pd, observed, depth).await {
        Ok(Some(stores)) => servers.stores = Some(stores),
        Ok(None) => servers.silence = "PD has not loaded its stores yet".into(),
        Err(error) => servers.silence = error.to_string(),
    }
    for component in [Component::Tso, Component::Scheduling].into_iter().filter(|component| has(*component)) {
        let (members, primary) =
            (pd.service_members(component.name()).await, pd.service_primary(component.name()).await);
        servers.doubts_services |= members.as_ref().is_err_and(|error| error.status() != Some(404));
        // A service with no member yet is an error to PD.
        let answers =
            ServiceAnswers { members: members.unwrap_or_default(), primary: primary.ok().flatten() };
        servers.services.extend((!answers.members.is_empty()).then_some((component, answers)));
    }
    if has(Component::Pump) {
        servers.pumps = pd.pumps().await.ok();
    }
    if has(Component::TiDb) && depth == Depth::Whole {
        servers.stale_tidbs = pd.stale_tidb_entries().await.unwrap_or_default();
    }
    if has(Component::TiFlash) && observed.cluster.spec.recovery_mode == Some(true) {
        servers.recovering = pd.is_recovering().await.unwrap_or(true);
    }
}

/// `None` if PD says that it has no stores though it had some, as it does while its leader changes.
async fn stores(pd: &Pd, observed: &Observed, depth: Depth) -> Result<Option<StoreAnswers>> {
    let had_stores = |status: &Status| status.tikv.bootstrapped || !status.tiflash.storage.stores.is_empty();
    let all = pd.stores().await?;
    if all.is_none() && observed.cluster.status.as_ref().is_some_and(had_stores) {
        return Ok(None);
    }
    let (bootstrapped, all) = (all.is_some(), all.unwrap_or_default());
    let mut answers = StoreAnswers { bootstrapped, all, evicted: None, replication: Default::default() };
    if depth == Depth::Whole {
        let evicts = bootstrapped && observed.components.contains_key(&Component::TiKv);
        answers.evicted = if evicts { pd.evicted_stores().await.ok() } else { Some(Default::default()) };
        answers.replication = pd.replication().await?;
    }
    Ok(Some(answers))
}

#[derive(Clone, Copy)]
enum Question {
    PdLoaded,
    Leaders,
    TiFlashRunning,
    TiDb,
    TiProxy,
    TiCdc { tables: bool },
    DmWorker,
}

fn question(
    observed: &Observed,
    servers: &Servers,
    component: Component,
    ordinal: u32,
    pod: &Pod,
    is_stirring: bool,
) -> Option<Question> {
    let stores = servers.stores.as_ref().filter(|stores| stores.bootstrapped);
    match component {
        // A leader that has never had a store never calls itself loaded.
        Component::Pd => (is_stirring && stores.is_some()).then_some(Question::PdLoaded),
        Component::TiKv => {
            let (stores, names) = (stores?, observed.cluster.names());
            let mut evicted = stores.all.iter().filter(|store| stores.evicts(store.id));
            evicted
                .any(|store| names.ordinal_of(component, &store.address) == Some(ordinal))
                .then_some(Question::Leaders)
        }
        Component::TiFlash => {
            let can_say = version_of(&pod.image)
                .is_none_or(|version| (version.major, version.minor, version.patch) >= (5, 1, 2));
            (is_stirring && can_say).then_some(Question::TiFlashRunning)
        }
        Component::TiDb => Some(Question::TiDb),
        Component::TiProxy => Some(Question::TiProxy),
        Component::TiCdc => Some(Question::TiCdc { tables: pod.marks.has(keys::pod::TICDC_TURN) }),
        // The masters take a worker for alive until its lease has run out.
        Component::DmWorker => is_stirring.then_some(Question::DmWorker),
        _ => None,
    }
}

impl Question {
    async fn ask(self, access: &Access, url: &str) -> Answer {
        let says = |healthy| Answer { healthy, ..Answer::default() };
        let http = &access.cluster;
        let answer = match self {
            Self::PdLoaded => Pd::new(http, url).is_ready().await.map(says),
            Self::Leaders => {
                Ok(Answer { load: TiKv::new(http, url).leader_count().await.ok(), ..says(true) })
            }
            Self::TiFlashRunning => TiFlash::new(http, url).is_running().await.map(says),
            Self::TiDb => TiDb::new(http, url).is_healthy().await.map(says),
            Self::DmWorker => Dm::new(http, url).is_up().await.map(says),
            Self::TiProxy => {
                let (http, url) = access.proxy_api(url);
                let health = TiProxy::new(http, &url).health().await;
                health.map(|health| Answer { info: health.info, ..says(health.healthy) })
            }
            Self::TiCdc { tables } => capture(&TiCdc::new(http, url), tables).await,
        };
        answer.inspect_err(|error| tracing::debug!("{error}")).unwrap_or_default()
    }
}

async fn capture(server: &TiCdc, counts_tables: bool) -> Result<Answer> {
    let status = server.status().await?;
    // Versions that cannot count tables cannot move them either.
    let load = if counts_tables {
        server.table_count(&status.id).await.ok().map(Option::unwrap_or_default)
    } else {
        None
    };
    let healthy = !status.is_owner || server.is_healthy().await.unwrap_or(false);
    let capture = Capture { id: status.id, version: status.version, is_owner: status.is_owner };
    Ok(Answer { healthy, load, capture: Some(capture), ..Answer::default() })
}
