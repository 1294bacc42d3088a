//! What tests ask of the world.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use serde::Deserialize;
use serde_json::Value;
use windlass_runtime::{Access, certificates::Certificate};

use super::{Cluster, World, items};

impl World {
    pub fn host(&self) -> &Cluster {
        self.remote.as_ref().unwrap_or(&self.local)
    }

    pub fn host_mut(&mut self) -> &mut Cluster {
        self.remote.as_mut().unwrap_or(&mut self.local)
    }

    pub fn resource_id(&self) -> String {
        format!("Karmada/{}/{}", self.namespace, self.name)
    }

    pub fn resource(&self) -> &Value {
        self.local.get(&self.resource_id())
    }

    fn prefix(&self) -> String {
        format!("{}-{}", self.name, if self.name.contains("karmada") { "" } else { "karmada-" })
    }

    pub fn id(&self, child: &str) -> String {
        child.replace('/', &format!("/{}/{}", self.namespace, self.prefix()))
    }

    pub fn short(&self, id: &str) -> String {
        id.replace(&format!("/{}/", self.namespace), "/").replacen(&self.prefix(), "", 1)
    }

    /// `Null` if there is none.
    pub fn child(&self, child: &str) -> &Value {
        self.host().get(&self.id(child))
    }

    /// The suffixes of all that are on the host.
    pub fn all(&self, kind: &str) -> Vec<String> {
        self.host().all(kind).map(|it| self.short(it["metadata"]["name"].as_str().unwrap())).collect()
    }

    pub fn workload(&self, name: &str) -> &Value {
        self.child(&format!("{}/{name}", if name == "etcd" { "StatefulSet" } else { "Deployment" }))
    }

    pub fn pod(&self, workload: &str) -> &Value {
        &self.workload(workload)["spec"]["template"]["spec"]
    }

    pub fn container(&self, workload: &str) -> &Value {
        &self.pod(workload)["containers"][0]
    }

    pub fn tag(&self, workload: &str) -> &str {
        self.container(workload)["image"].as_str().unwrap().rsplit(':').next().unwrap()
    }

    pub fn flag(&self, workload: &str, name: &str) -> Option<&str> {
        let start = format!("--{name}=");
        let words = items(&self.container(workload)["command"]);
        let values = Vec::from_iter(words.filter_map(|word| word.as_str()?.strip_prefix(&start)));
        assert!(values.len() < 2, "{workload} has {start} more than once");
        values.first().copied()
    }

    pub fn file(&self, secret: &str, name: &str) -> Vec<u8> {
        let encoded = &self.child(&format!("Secret/{secret}"))["data"][name];
        ByteString::deserialize(encoded).unwrap_or_else(|_| panic!("{secret} has no {name}")).0
    }

    pub fn certificate(&self, pair: &str) -> Certificate {
        let pem = if pair == "admin" {
            self.admin().client().unwrap().0
        } else {
            self.file("cert", &format!("{pair}.crt"))
        };
        Certificate::parse(&pem).unwrap()
    }

    pub fn is_certified(&self, pair: &str, name: &str) -> bool {
        self.certificate(pair).names().iter().any(|it| it.to_string() == name)
    }

    pub fn admin(&self) -> Access {
        Access::from_kubeconfig(&self.file("admin-config", "karmada.config")).unwrap()
    }

    /// What must outlive every renewal: the CAs, and all keys in the PKI.
    pub fn roots(&self) -> BTreeMap<String, Value> {
        let files = self.child("Secret/cert")["data"].as_object().unwrap().clone().into_iter();
        files.filter(|(name, _)| name.ends_with(".key") || name.ends_with("ca.crt")).collect()
    }

    /// The workloads whose pod template has changed since this was last asked.
    pub fn take_restarts(&mut self) -> Vec<String> {
        let ids = std::mem::take(&mut self.host_mut().restarts);
        ids.iter().map(|id| self.short(id.rsplit('/').next().unwrap())).collect()
    }

    fn stored_condition(&self, name: &str) -> &Value {
        items(&self.resource()["status"]["conditions"]).find(|it| it["type"] == name).unwrap_or(&Value::Null)
    }

    /// As `True/Completed`, or `absent`.
    pub fn condition(&self, name: &str) -> String {
        let field = |field: &str| self.stored_condition(name)[field].as_str();
        field("status")
            .zip(field("reason"))
            .map_or("absent".into(), |(status, reason)| format!("{status}/{reason}"))
    }

    pub fn message(&self, condition: &str) -> &str {
        self.stored_condition(condition)["message"].as_str().unwrap_or_default()
    }

    /// The reason, or `nothing`.
    pub fn waits_for(&self) -> &str {
        self.last_plan.waiting.as_ref().map_or("nothing", |wait| &wait.reason)
    }

    #[track_caller]
    pub fn assert_ready(&self) {
        assert_eq!(self.condition("Ready"), "True/Completed", "{}", self.message("Ready"));
        assert_eq!(self.last_plan.waiting, None);
        assert_eq!(self.last_plan.writes().count(), 0, "{}", self.last_plan);
    }

    /// It is in `SpecApplied` and in an Event.
    #[track_caller]
    pub fn assert_left_out(&self, text: &str) {
        assert_eq!(self.condition("SpecApplied"), "False/NotApplied");
        assert!(self.message("SpecApplied").contains(text), "{}", self.message("SpecApplied"));
        let is_told = |event: &String| event.starts_with("NotApplied") && event.contains(text);
        assert!(self.events.iter().any(is_told), "{:?}", self.events);
    }

    #[track_caller]
    pub fn assert_all_applied(&self) {
        assert_eq!(self.condition("SpecApplied"), "True/Applied", "{}", self.message("SpecApplied"));
    }
}
