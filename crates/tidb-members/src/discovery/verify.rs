//! Tells a member of a cluster that spans Kubernetes clusters every address at which it may find PD.

use super::caller::{Home, is_address};
use super::cluster::Cluster;

/// `asked` is the address of the local PD's Service. The answer has schemes only if that has one.
pub fn pd_addresses(asked: &str, cluster: &Cluster, home: &Home) -> String {
    let scheme = asked.split_once("://").map(|(scheme, _)| scheme);
    if let (None, Some(host)) = (&cluster.spec.pd, cluster.referenced_host("pd-peer", home)) {
        return scheme.map_or_else(|| format!("{host}:2379"), |scheme| format!("{scheme}://{host}:2379"));
    }
    let peers =
        cluster.status.pd.peer_members.values().filter(|peer| peer.health && is_address(&peer.client_url));
    let peers = peers.map(|peer| match (scheme, peer.client_url.split_once("://")) {
        (None, Some((_, address))) => address,
        _ => &peer.client_url,
    });
    [asked].into_iter().chain(peers).collect::<Vec<_>>().join(",")
}
