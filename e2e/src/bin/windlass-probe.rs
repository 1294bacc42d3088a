//! A stand-in controller, for testing what the runtime does for any controller.
//!
//! It answers a ConfigMap's `data.question` in an annotation, and misbehaves on request.

use std::{fmt, path::PathBuf, sync::Arc, time::Duration};

use k8s_openapi::api::core::v1::ConfigMap;
use serde::Deserialize;
use windlass_runtime::{
    Controller, Labels, Lock, LockKind, Object, Patch, Plan, Program, Runtime, Timestamp, Timings, View,
    Wait, Write,
};

fn main() -> std::process::ExitCode {
    windlass_runtime::main::<Probe>()
}

#[derive(clap::Args)]
struct Probe {
    #[arg(long)]
    resourcelock_namespace: String,
    /// Kinds of upstream lock to hold, each named `upstream`
    #[arg(long, value_parser = ["lease", "configmap", "endpoints"])]
    upstream_lock: Vec<String>,
}

impl Program for Probe {
    const NAME: &str = "probe";
    const ABOUT: &str = "A stand-in controller for the runtime's tests";

    fn upstream_locks(&self) -> Vec<Lock> {
        let lock = |kind: &String| Lock {
            kind: match kind.as_str() {
                "lease" => LockKind::Lease,
                "configmap" => LockKind::ConfigMap,
                _ => LockKind::Endpoints,
            },
            namespace: self.resourcelock_namespace.clone(),
            name: "upstream".into(),
            timings: Timings { retry: Duration::from_millis(200), ..Timings::from_secs(30, 20, 0) },
        };
        self.upstream_lock.iter().map(lock).collect()
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        let subjects = runtime.watch::<Subject>().selected().start();
        let queue = runtime.run(&subjects, Answerer { subjects: subjects.clone() });
        subjects.on_change(move |change| {
            if let (Some(parent), Some(namespace)) =
                (change.key.name.strip_suffix("-child"), &change.key.namespace)
            {
                queue.add(windlass_runtime::Key::namespaced(namespace, parent));
            }
        });
        Ok(())
    }
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct Subject {
    metadata: Metadata,
    data: Request,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct Metadata {
    annotations: Labels,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct Request {
    question: Option<String>,
    /// A file to create before answering.
    touch: Option<PathBuf>,
    /// Any other value makes the ConfigMap undecodable.
    mode: Option<Mode>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    Panic,
    Wait,
    WithChild,
    WithoutChild,
}

impl View for Subject {
    type Of = ConfigMap;
}

struct Answerer {
    subjects: windlass_runtime::Cache<Subject>,
}

struct Touch(PathBuf);

impl fmt::Display for Touch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "touch {}", self.0.display())
    }
}

fn child_key(subject: &Object<Subject>) -> windlass_runtime::Key {
    windlass_runtime::Key::namespaced(
        subject.namespace().unwrap_or_default(),
        &format!("{}-child", subject.name()),
    )
}

impl Controller for Answerer {
    const NAME: &str = "probe";

    type Subject = Subject;
    type Observed = (Arc<Object<Subject>>, Option<Arc<Object<Subject>>>);
    type Call = Touch;
    type Error = std::io::Error;

    async fn observe(&self, subject: Arc<Object<Subject>>) -> std::io::Result<Self::Observed> {
        let child = self.subjects.get(child_key(&subject));
        Ok((subject, child))
    }

    fn plan(&self, (subject, child): &Self::Observed, _now: Timestamp) -> Plan<Touch> {
        let mut plan = Plan::new();
        match (subject.data.mode, child) {
            (Some(Mode::Panic), _) => panic!("asked to"),
            (Some(Mode::Wait), _) => _ = plan.wait(Wait::new("Asked", "asked to wait").on(&subject.id)),
            (Some(Mode::WithoutChild), Some(child)) => _ = plan.write(Write::delete(child)),
            (Some(Mode::WithChild), None) => {
                let mut child = ConfigMap::default();
                child.metadata.name = Some(child_key(subject).name.to_string());
                child.metadata.namespace = subject.namespace().map(Into::into);
                plan.write(Write::create(&child));
            }
            _ => {}
        }
        let answer = subject.metadata.annotations.get("answer");
        if let Some(question) = subject.data.question.as_ref().filter(|question| Some(*question) != answer) {
            if let Some(path) = &subject.data.touch {
                plan.call(Touch(path.clone()));
            }
            plan.write(Patch::new(subject).annotate("answer", question));
        }
        plan
    }

    async fn call(&self, Touch(path): &Touch) -> std::io::Result<()> {
        std::fs::write(path, "")
    }
}
