//! What is read from the API server itself: what is too large or too secret to cache, absences that
//! something is deleted for, and the pods among which one may be stopped.

use windlass_runtime::{ApiError, Key, Reader, Secret};
use windlass_tidb_children::{Component, Member};
use windlass_tidb_client::Identity;

use super::{Objects, Observed, Secrets, caches::by_ordinal};
use crate::{
    Settings, keys, plan,
    view::{self, Claim, Cluster, Pod},
};

pub async fn read_fresh(
    reader: &Reader,
    settings: &Settings,
    observed: &mut Observed,
) -> Result<(), ApiError> {
    let cluster = observed.cluster.clone();
    list_pods(reader, observed).await?;
    let Ok(wanted) = cluster.wanted() else { return Ok(()) };
    let fresh = Fresh {
        reader,
        converts: settings.advanced_sets,
        cluster: &cluster,
        namespace: cluster.namespace().unwrap_or_default(),
    };
    let mut secrets = Secrets::default();
    for (&component, objects) in &mut observed.components {
        let Some(member) = wanted.member(component) else { continue };
        let is_changing = fresh.whole_set(member, objects).await?;
        fresh.absences(component, objects).await?;
        if component == Component::TiDb {
            secrets = fresh.secrets(is_changing).await?;
        }
    }
    observed.secrets = secrets;
    Ok(())
}

/// A predecessor may just have released one of them, or a drain evicted it, and no precondition would notice.
async fn list_pods(reader: &Reader, observed: &mut Observed) -> Result<(), ApiError> {
    let cluster = observed.cluster.clone();
    let names = cluster.names();
    let stirring = observed.components.iter().filter(|(_, objects)| observed.may_stop_a_member(objects));
    for component in Vec::from_iter(stirring.map(|(component, _)| *component)) {
        let members =
            reader.watch::<Pod>().in_namespace(names.namespace()).labels(&names.selector(component).into());
        let pods = by_ordinal(&members.list().await?, &names.set(component));
        observed.components.entry(component).or_default().pods = pods;
    }
    Ok(())
}

struct Fresh<'a> {
    reader: &'a Reader,
    cluster: &'a Cluster,
    converts: bool,
    namespace: &'a str,
}

impl Fresh<'_> {
    fn key(&self, name: &str) -> Key {
        Key::namespaced(self.namespace, name)
    }

    /// Returns whether the set is to be made or changed.
    async fn whole_set(&self, member: &Member<'_>, objects: &mut Objects) -> Result<bool, ApiError> {
        let Some(set) = &objects.set else { return Ok(true) };
        let is_to_convert = self.converts && !set.advanced;
        if !is_to_convert
            && set.fingerprint == Some(member.fingerprint())
            && plan::has_wanted_claims(set, member)
        {
            return Ok(false);
        }
        objects.whole_set = view::whole_set(self.reader, set).await?.map(Box::new);
        Ok(true)
    }

    async fn absences(&self, component: Component, objects: &mut Objects) -> Result<(), ApiError> {
        let Some(set) = &objects.set else { return Ok(()) };
        if self.cluster.spec.enable_pv_reclaim == Some(true) {
            for (&ordinal, claims) in objects.claims.iter().filter(|(ordinal, _)| !set.has(**ordinal)) {
                let is_left = claims
                    .iter()
                    .any(|claim| claim.marks.has(keys::claim::DEFER_DELETING) && !claim.terminating);
                let pod = self.key(&self.cluster.names().pod(component, ordinal));
                if is_left
                    && !objects.pods.contains_key(&ordinal)
                    && self.reader.get::<Pod>(pod).await?.is_none()
                {
                    objects.vacated.insert(ordinal);
                }
            }
        }
        for (&ordinal, pod) in objects.pods.iter().filter(|(_, pod)| !pod.is_scheduled() && !pod.terminating)
        {
            for name in set.claims.iter().map(|template| format!("{}-{}", template.name, pod.name())) {
                let is_cached =
                    objects.claims.get(&ordinal).into_iter().flatten().any(|claim| claim.name() == name);
                if !is_cached && self.reader.get::<Claim>(self.key(&name)).await?.is_none() {
                    objects.stranded.insert(ordinal);
                }
            }
        }
        Ok(())
    }

    async fn secrets(&self, is_changing: bool) -> Result<Secrets, ApiError> {
        let mut secrets = Secrets::default();
        let cluster = self.cluster.metadata.name.as_deref().unwrap_or_default();
        let tls = self.cluster.spec.tidb.as_ref().and_then(|tidb| tidb.tls_client.as_ref());
        if is_changing && tls.is_some_and(|tls| tls.enabled == Some(true)) {
            let name = format!("{cluster}-tidb-server-secret");
            let secret = self.reader.get::<Secret>(self.key(&name)).await?;
            let fault = secret.map_or(Err("it does not exist".into()), |secret| check_key_pair(&secret));
            secrets.server_fault = fault.err().map(|fault| format!("Secret {name} cannot be used: {fault}"));
        }
        if plan::wants_password(self.cluster) {
            secrets.has_password =
                self.reader.get::<Secret>(self.key(&plan::password_secret(cluster))).await?.is_some();
        }
        Ok(secrets)
    }
}

fn check_key_pair(secret: &Secret) -> Result<(), String> {
    let part = |key| secret.get(key).map(<[u8]>::to_vec).ok_or_else(|| format!("it has no {key}"));
    // Only servers that check their clients need an authority.
    let identity = Identity {
        ca: part("ca.crt").or_else(|_| part("tls.crt"))?,
        cert: part("tls.crt")?,
        key: part("tls.key")?,
    };
    identity.server_config().map(drop).map_err(|error| error.to_string())
}
