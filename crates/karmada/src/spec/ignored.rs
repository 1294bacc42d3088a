//! The fields that upstream accepts and never reads. Honouring one would change what it installed.

use windlass_api::karmada::KarmadaSpec;

use super::DEFAULT_DOMAIN;

/// Empties them, and returns the paths of those that said something.
pub(super) fn take_from(spec: &mut KarmadaSpec, namespace: &str) -> Vec<String> {
    let mut taken = Taken::default();
    taken.take("privateRegistry", &mut spec.private_registry);
    if let Some(host) = &mut spec.host_cluster {
        taken.take("hostCluster.apiEndpoint", &mut host.api_endpoint);
        let domain = host.networking.as_mut().and_then(|networking| networking.dns_domain.as_mut());
        if let Some(domain) = domain.filter(|domain| *domain != DEFAULT_DOMAIN) {
            taken.take("hostCluster.networking.dnsDomain", domain);
        }
    }
    let Some(all) = &mut spec.components else { return taken.0 };
    if let Some(it) = &mut all.karmada_api_server {
        taken.take("components.karmadaAPIServer.featureGates", &mut it.feature_gates);
    }
    if let Some(it) = &mut all.karmada_aggregated_api_server {
        taken.take("components.karmadaAggregatedAPIServer.featureGates", &mut it.feature_gates);
        taken.take("components.karmadaAggregatedAPIServer.certSANs", &mut it.cert_sans);
    }
    if let Some(it) = &mut all.kube_controller_manager {
        taken.take("components.kubeControllerManager.featureGates", &mut it.feature_gates);
        taken.take("components.kubeControllerManager.controllers", &mut it.controllers);
    }
    if let Some(it) = &mut all.karmada_controller_manager {
        taken.take("components.karmadaControllerManager.featureGates", &mut it.feature_gates);
        taken.take("components.karmadaControllerManager.controllers", &mut it.controllers);
    }
    if let Some(it) = &mut all.karmada_scheduler {
        taken.take("components.karmadaScheduler.featureGates", &mut it.feature_gates);
    }
    let Some(etcd) = &mut all.etcd else { return taken.0 };
    if let Some(external) =
        etcd.external.as_mut().filter(|external| external.secret_ref.namespace != namespace)
    {
        taken.take("components.etcd.external.secretRef.namespace", &mut external.secret_ref.namespace);
    }
    let Some(local) = &mut etcd.local else { return taken.0 };
    taken.take("components.etcd.local.peerCertSANs", &mut local.peer_cert_sans);
    let Some(volume) = &mut local.volume_data else { return taken.0 };
    if let Some(options) = &mut volume.empty_dir {
        taken.take("components.etcd.local.volumeData.emptyDir", options);
    }
    if let Some(metadata) = volume.volume_claim.as_mut().and_then(|claim| claim.metadata.as_mut()) {
        taken.take("components.etcd.local.volumeData.volumeClaim.metadata.labels", &mut metadata.labels);
        taken.take(
            "components.etcd.local.volumeData.volumeClaim.metadata.annotations",
            &mut metadata.annotations,
        );
    }
    taken.0
}

#[derive(Default)]
struct Taken(Vec<String>);

impl Taken {
    fn take<T: Default + PartialEq>(&mut self, path: &str, field: &mut T) {
        if std::mem::take(field) != T::default() {
            self.0.push(format!("spec.{path}"));
        }
    }
}
