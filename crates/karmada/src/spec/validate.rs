//! What cannot work. Nothing is refused that upstream could have brought to `Ready`, but for malformed options of ours.

use std::fmt::Display;

use windlass_runtime::{is_dns_label, is_dns_subdomain, parse_duration};

use super::{Instance, Part};
use crate::{component::Component, names::option};
use windlass_runtime::http_url;

/// Each member is named in a flag and in a certificate.
pub const MAX_ETCD_MEMBERS: i32 = 15;
/// Each certificate's names are in one Secret.
const MAX_NAMES: usize = 1000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{field}: {cause}")]
pub struct Invalid {
    pub field: String,
    pub cause: String,
}

type Outcome = Result<(), Invalid>;

fn require(holds: bool, field: impl Display, cause: impl Display) -> Outcome {
    if holds { Ok(()) } else { Err(Invalid { field: field.to_string(), cause: cause.to_string() }) }
}

impl Instance {
    pub fn validate(&self) -> Outcome {
        let longest = self.names.workload(Component::AggregatedApiServer);
        let is_service_name = is_dns_label(&longest) && longest.starts_with(char::is_alphabetic);
        let rule = "a Service's name starts with a letter, and has no dots and at most 63 characters";
        require(is_service_name, "metadata.name", format_args!("there can be no Service {longest}: {rule}"))?;
        require(
            is_dns_subdomain(self.domain()),
            "spec.hostCluster.networking.dnsDomain",
            "it is not a DNS name",
        )?;
        self.validate_options()?;
        self.validate_references()?;
        self.validate_etcd()?;
        self.validate_api_server()?;
        validate_gates("spec.featureGates", self.spec.feature_gates.keys())?;
        for component in Component::ALL {
            self.part(component).map_or(Ok(()), |part| self.validate_part(component, part))?;
        }
        Ok(())
    }

    fn validate_options(&self) -> Outcome {
        use option::*;
        for key in [APPLY_ALL_FIELDS, ALLOW_VERSION_SKEW, ALLOW_ETCD_DATA_LOSS, ETCD_PEER_TLS] {
            let is_boolean = matches!(self.option(key), None | Some("true" | "false"));
            require(is_boolean, key, r#"it must be "true" or "false""#)?;
        }
        if let Some(Err(cause)) = self.option(CERTIFICATE_LIFETIME).map(parse_duration) {
            require(false, CERTIFICATE_LIFETIME, cause)?;
        }
        let field = match self.option(CERTIFICATE_LIFETIME) {
            Some(_) => CERTIFICATE_LIFETIME,
            None => "spec.customCertificate.leafCertValidityDays",
        };
        require(self.lifetime().as_secs() >= 60, field, "a certificate must last at least a minute")
    }

    fn validate_references(&self) -> Outcome {
        let is_secure =
            self.host_endpoint().is_none_or(|url| url.starts_with("https://") && http_url(&url).is_ok());
        require(
            is_secure,
            "spec.hostCluster.apiEndpoint",
            "it must be a host, with a port if need be, or an https URL",
        )?;
        let source = self.spec.crd_tarball.as_ref().and_then(|tarball| tarball.http_source.as_ref());
        let proxy = source.and_then(|source| source.proxy.as_ref());
        for (field, url) in
            [("url", source.map(|it| &it.url)), ("proxy.proxyURL", proxy.map(|it| &it.proxy_url))]
        {
            if let Some(Err(cause)) = url.map(|url| http_url(url)) {
                require(false, format_args!("spec.crdTarball.httpSource.{field}"), cause)?;
            }
        }
        for (field, secret) in [
            ("hostCluster.secretRef", self.host_secret()),
            ("customCertificate.apiServerCACert", self.authority_secret()),
            ("components.etcd.external.secretRef", self.external_etcd_secret()),
        ] {
            let namespace = secret.and_then(|secret| secret.namespace);
            let field = format_args!("spec.{field}.namespace");
            require(namespace.is_none_or(|name| is_dns_label(&name)), field, "it is not a namespace's name")?;
        }
        Ok(())
    }

    fn validate_etcd(&self) -> Outcome {
        const FIELD: &str = "spec.components.etcd";
        if let Some(external) = self.external_etcd() {
            require(self.local_etcd().is_none(), FIELD, "it has both local and external; remove one")?;
            require(
                !external.endpoints.is_empty(),
                format_args!("{FIELD}.external.endpoints"),
                "there is none",
            )?;
            let name = self.names.etcd_cert();
            let field = format_args!("{FIELD}.external.secretRef.name");
            require(external.secret_ref.name == name, field, format_args!("it must be {name}"))?;
        }
        let Some(local) = self.local_etcd() else { return Ok(()) };
        let members = local.common.replicas.unwrap_or(1);
        let range = format_args!("it must be from 1 to {MAX_ETCD_MEMBERS}");
        require((1..=MAX_ETCD_MEMBERS).contains(&members), format_args!("{FIELD}.local.replicas"), range)?;
        let volume = local.volume_data.clone().unwrap_or_default();
        let has_one_source =
            volume.volume_claim.is_some() || volume.host_path.is_none() || volume.empty_dir.is_none();
        require(
            has_one_source,
            format_args!("{FIELD}.local.volumeData"),
            "it has both hostPath and emptyDir; remove one",
        )?;
        validate_names(format_args!("{FIELD}.local.serverCertSANs"), &local.server_cert_sans)?;
        validate_names(format_args!("{FIELD}.local.peerCertSANs"), &local.peer_cert_sans)
    }

    fn validate_api_server(&self) -> Outcome {
        const FIELD: &str = "spec.components.karmadaAPIServer";
        let api = self.api_server();
        let (kind, field) = (&*api.service_type, format_args!("{FIELD}.serviceType"));
        let is_known = matches!(kind, "ClusterIP" | "NodePort" | "LoadBalancer");
        require(is_known, field, "it must be ClusterIP, NodePort or LoadBalancer")?;
        let is_reachable = kind != "ClusterIP" || self.host_secret().is_none();
        require(is_reachable, field, "on a remote host it must be NodePort or LoadBalancer")?;
        if let Some(class) = api.load_balancer_class.as_ref().filter(|_| kind == "LoadBalancer") {
            let cause = "it must be a name such as internal or example.com/internal";
            require(is_qualified_name(class), format_args!("{FIELD}.loadBalancerClass"), cause)?;
        }
        validate_names(format_args!("{FIELD}.certSANs"), &api.cert_sans)?;
        let aggregated = self.components().karmada_aggregated_api_server.as_ref();
        validate_names(
            "spec.components.karmadaAggregatedAPIServer.certSANs",
            aggregated.map_or(&[], |it| &it.cert_sans),
        )
    }

    fn validate_part(&self, component: Component, part: Part) -> Outcome {
        let field = format!("spec.components.{}", component.field());
        require(part.common.replicas >= Some(0), format_args!("{field}.replicas"), "it cannot be negative")?;
        for (key, value) in self.names.selector(component) {
            let is_kept = part.common.labels.get(&key).is_none_or(|given| *given == value);
            require(
                is_kept,
                format_args!("{field}.labels"),
                format_args!("{key} selects the pods, and must stay {value}"),
            )?;
        }
        if let Some(budget) = &part.common.pod_disruption_budget_config {
            let has_one = budget.min_available.is_some() != budget.max_unavailable.is_some();
            let cause = "set exactly one of minAvailable and maxUnavailable";
            require(has_one, format_args!("{field}.podDisruptionBudgetConfig"), cause)?;
        }
        for name in part.extra_args.into_iter().flat_map(|args| args.keys()) {
            let cause = format_args!("{name:?} must be a flag's name without its dashes");
            require(!name.is_empty() && !name.starts_with('-'), format_args!("{field}.extraArgs"), cause)?;
        }
        validate_gates(
            format_args!("{field}.featureGates"),
            part.feature_gates.into_iter().flat_map(|gates| gates.keys()),
        )
    }
}

fn validate_gates<'a>(field: impl Display, mut names: impl Iterator<Item = &'a String>) -> Outcome {
    names.try_for_each(|name| {
        require(
            !name.is_empty() && !name.contains([',', '=']),
            &field,
            format_args!("{name:?} is not a gate's name"),
        )
    })
}

fn validate_names(field: impl Display, names: &[String]) -> Outcome {
    require(names.len() <= MAX_NAMES, field, format_args!("it has more than {MAX_NAMES} entries"))
}

/// The form of a label's key.
fn is_qualified_name(text: &str) -> bool {
    let (domain, name) = text.split_once('/').map_or((None, text), |(domain, name)| (Some(domain), name));
    domain.is_none_or(is_dns_subdomain) && is_dns_label(&name.to_ascii_lowercase().replace(['.', '_'], "-"))
}
