//! PD's microservices, `tso` and `scheduling`: PD's program, with no data of its own.

use serde::Serialize;
use windlass_api::tidb::PdmsSpec;

use super::{Description, Start, hashed, pd};
use crate::component::Declared;
use crate::config::Config;
use crate::names::{PD_CLIENT_PORT, scheme};
use crate::pod::{Inputs, Layout, Pod};
use crate::script::{DnsWait, Flag, PdAddress, PdForm, Script};
use crate::storage::{Claim, Classes};
use crate::{Invalid, Names, image, is_on};

const ENV: &[&str] = &[
    "NAMESPACE",
    "PEER_SERVICE_NAME",
    "SERVICE_NAME",
    "SET_NAME",
    "TZ",
    "CLUSTER_NAME",
    "HEADLESS_SERVICE_NAME",
];

pub(super) fn describe<'a>(
    names: Names<'a>,
    declared: &Declared<'a>,
    spec: &'a PdmsSpec,
    mut pod: Inputs<'a>,
) -> Result<Description<'a>, Invalid> {
    pod.set_env(ENV, [("TZ", names.time_zone())]);
    pod.allow_sysctl_init(names);
    // Both are upstream's ways, and putting them right would restart adopted pods.
    pod.service_account = declared.service_account.map(Into::into);
    if spec.storage_volumes.is_empty() {
        pod.additional_mounts = &[];
    }

    let mut dns_wait = pd::dns_wait(names, Flag::WaitForOwnIp.is_in(names.spec()));
    // The schema fills in the default, so that value cannot be told from none.
    if let Some(timeout) =
        spec.start_timeout.filter(|seconds| ![0, DnsWait::DEFAULT_TIMEOUT].contains(seconds))
    {
        dns_wait.timeout = timeout;
    }
    let takes_name = image::is_at_least(&pod.image, 8, 3) == Some(true);
    let start = MicroserviceStart {
        service: declared.component.name(),
        domain: names.pod_domain(declared.component),
        tls: pod.tls,
        named_by_pod: takes_name && names.domain().is_none(),
        named_by_host: takes_name && names.domain().is_some(),
        dns_wait,
        pd: PdAddress::preferring_listed(names, PdForm::Url, true),
    };

    let classes = Classes::new(&spec.storage_class_name, &spec.volume_attributes_class_name);
    Ok(Description {
        layout: hashed(MicroservicePod {
            client_certificate: pod.tls && is_on(spec.mount_cluster_client_secret),
        }),
        pod,
        start: Some(hashed(start)),
        config: Config::Managed(vec![pd::config(names, spec.config.as_ref())?]),
        claims: Claim::of_storage_volumes(declared, classes)?,
        services: pd::services(names, declared.component, spec.service.as_deref()),
    })
}

#[derive(Serialize)]
struct MicroservicePod {
    client_certificate: bool,
}

impl Layout for MicroservicePod {
    fn lay_out(&self, pod: &mut Pod) {
        pod.ports(&[("server", PD_CLIENT_PORT)]);
        pod.scrape(PD_CLIENT_PORT, "/metrics");
        pod.attach_annotations();
        pod.attach_config_and_script("pd", "pdms");
        if pod.inputs.tls {
            pod.attach_certificate("pd");
        }
        if self.client_certificate {
            pod.attach_client_certificate();
        }
        pod.mount_storage_volumes();
        pod.mount_additional_volumes();
        pod.add_additional_volumes();
    }
}

#[derive(Serialize)]
struct MicroserviceStart {
    service: &'static str,
    domain: String,
    tls: bool,
    named_by_pod: bool,
    named_by_host: bool,
    dns_wait: DnsWait,
    pd: PdAddress,
}

impl Start for MicroserviceStart {
    fn script(&self) -> String {
        let mut script = Script::for_pod_in(&self.domain);
        script.assign("scheme", scheme(self.tls));
        self.pd.write(&mut script, pd::TLS);
        self.dns_wait.write(&mut script);
        script.word("/pd-server").word("services").word(self.service);
        if self.named_by_pod || self.named_by_host {
            script.expand(if self.named_by_host { "--name=$host" } else { "--name=$pod" });
        }
        script
            .expand("--listen-addr=$scheme://0.0.0.0:2379")
            .expand("--advertise-listen-addr=$scheme://$host:2379")
            .expand("--backend-endpoints=$pd")
            .word("--config=/etc/pd/pd.toml")
            .exec()
    }
}
