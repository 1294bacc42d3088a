//! What follows from the platform: the layers of templates, and the functions that templates may call.

use gotmpl::{Template, TemplateError};
use serde_json::{Value, json};

/// Those whose API has a virtual address, with the short name that their static pods go by.
const ON_PREM: [(&str, &str); 5] = [
    ("BareMetal", "kni"),
    ("Nutanix", "nutanix"),
    ("OpenStack", "openstack"),
    ("oVirt", "ovirt"),
    ("VSphere", "vsphere"),
];
/// Those whose cloud provider runs outside the kubelet.
const EXTERNAL: [&str; 10] = [
    "AlibabaCloud",
    "AWS",
    "Azure",
    "GCP",
    "IBMCloud",
    "KubeVirt",
    "Nutanix",
    "OpenStack",
    "PowerVS",
    "VSphere",
];

pub struct Platform<'a> {
    name: &'a str,
    topology: &'a str,
    /// The part of the platform's status that is its own.
    own: &'a Value,
}

impl<'a> Platform<'a> {
    pub fn of(values: &'a Value) -> Self {
        let status = &values["Infra"]["Status"];
        let name = status["PlatformStatus"]["Type"].as_str().unwrap_or_default();
        let mut parts = status["PlatformStatus"].as_object().into_iter().flatten();
        let own = parts.find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or(&Value::Null, |(_, own)| own);
        Self { name, topology: status["ControlPlaneTopology"].as_str().unwrap_or_default(), own }
    }

    pub fn has_arbiter(&self) -> bool {
        self.topology == "HighlyAvailableArbiter"
    }

    fn short_name(&self) -> Option<&'static str> {
        ON_PREM.iter().find(|(name, _)| *name == self.name).map(|(_, short)| *short)
    }

    /// The addresses of a cloud's load balancers, where the cluster serves its own DNS.
    fn hosted(&self) -> &Value {
        let config = &self.own["CloudLoadBalancerConfig"];
        if config["DNSType"] == "ClusterHosted" { &config["ClusterHosted"] } else { &Value::Null }
    }

    /// A later one's file takes the place of an earlier one's.
    pub fn layers(&self) -> Vec<String> {
        let layers = [
            ("_base", true),
            ("on-prem", self.short_name().is_some()),
            ("cloud-platform-alt-dns", self.hosted().is_object()),
            (&self.name.to_lowercase(), true),
            ("sno", self.topology == "SingleReplica"),
            ("two-node-with-fencing", self.topology == "DualReplica"),
        ];
        layers.into_iter().filter(|(_, applies)| *applies).map(|(layer, _)| layer.into()).collect()
    }

    /// Functions that are called with the dot, and answer from the platform alone.
    fn facts(&self) -> [(&'static str, Value); 12] {
        let list = |value: &Value| json!(value.as_array().cloned().unwrap_or_default());
        let (api, ingress) = (list(&self.own["APIServerInternalIPs"]), list(&self.own["IngressIPs"]));
        let is_external =
            EXTERNAL.contains(&self.name) || self.own["CloudControllerManager"]["State"] == "External";
        let has_own_balancer = match self.short_name() {
            Some("vsphere") if api[0].is_null() => false,
            Some(_) => self.own.is_object() && self.own["LoadBalancer"]["Type"] != "UserManaged",
            None => true,
        };
        let helper = [("AWS", "ecr"), ("Azure", "acr"), ("GCP", "gcr")]
            .into_iter()
            .find(|(name, _)| *name == self.name);
        let helper = helper.map(|(_, helper)| {
            "--image-credential-provider-bin-dir=/usr/libexec/kubelet-image-credential-provider-plugins ".to_owned()
                + &format!("--image-credential-provider-config=/etc/kubernetes/credential-providers/{helper}-credential-provider.yaml")
        });
        [
            ("cloudPlatformAPIIntLoadBalancerIPs", list(&self.hosted()["APIIntLoadBalancerIPs"])),
            ("cloudPlatformAPILoadBalancerIPs", list(&self.hosted()["APILoadBalancerIPs"])),
            ("cloudPlatformIngressLoadBalancerIPs", list(&self.hosted()["IngressLoadBalancerIPs"])),
            ("cloudProvider", json!(if is_external { "external" } else { "" })),
            ("credentialProviderConfigFlag", json!(helper.unwrap_or_default())),
            ("isOpenShiftManagedDefaultLB", json!(has_own_balancer)),
            ("onPremPlatformAPIServerInternalIP", api[0].clone()),
            ("onPremPlatformAPIServerInternalIPs", api),
            ("onPremPlatformIngressIP", ingress[0].clone()),
            ("onPremPlatformIngressIPs", ingress),
            ("onPremPlatformShortName", json!(self.short_name().unwrap_or_default())),
            ("platformType", json!(self.name.to_lowercase())),
        ]
    }

    /// An empty template that has the functions.
    pub fn template(&self, name: &str) -> Template {
        let with_fact = |template: Template, (name, fact): (&str, Value)| {
            template.func(name, move |_| gotmpl::to_value(&fact))
        };
        (self.facts().into_iter().fold(Template::new(name), with_fact))
            .func("toString", |args| text(argument(args, 0)?.to_string()))
            .func("quote", |args| text(crate::files::quoted(argument(args, 0)?.to_string())))
            .func("skip", |args| text(format!("{{{{.{}}}}}", argument(args, 0)?)))
            .func("indent", |args| {
                let depth = argument(args, 0)?.as_int().filter(|depth| (0..=200).contains(depth));
                let pad =
                    " ".repeat(depth.ok_or_else(|| failure("indent takes a number up to 200"))? as usize);
                text(format!("{pad}{}", argument(args, 1)?.to_string().replace('\n', &format!("\n{pad}"))))
            })
            .func("join", |args| match argument(args, 0)? {
                gotmpl::Value::List(items) => text(
                    Vec::from_iter(items.iter().map(ToString::to_string))
                        .join(&argument(args, 1)?.to_string()),
                ),
                _ => Err(failure("join takes a list")),
            })
            .func("urlHost", |args| {
                text(url(args)?.host_str().unwrap_or_default().trim_matches(['[', ']']).into())
            })
            .func("urlPort", |args| {
                text(
                    url(args)?
                        .port_or_known_default()
                        .ok_or_else(|| failure("the URL has no port"))?
                        .to_string(),
                )
            })
    }
}

fn failure(cause: &str) -> TemplateError {
    TemplateError::Exec(cause.into())
}

fn argument(args: &[gotmpl::Value], at: usize) -> Result<&gotmpl::Value, TemplateError> {
    args.get(at)
        .filter(|value| !matches!(value, gotmpl::Value::Nil))
        .ok_or_else(|| failure("an argument has no value"))
}

fn text(text: String) -> Result<gotmpl::Value, TemplateError> {
    Ok(gotmpl::Value::String(text.into()))
}

fn url(args: &[gotmpl::Value]) -> Result<url::Url, TemplateError> {
    argument(args, 0)?.to_string().parse().map_err(|_| failure("an argument is no URL"))
}
