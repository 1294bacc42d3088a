//! Sits between a controller and the real API server, records its writes, and injects faults.
//!
//! It also narrows cluster-wide lists of nodes, pools, volumes and workloads to one sandbox, so that tests can share a server.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use axum::{
    body::Body,
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures::StreamExt;
use http::{Method, StatusCode, header};
use http_body_util::BodyExt;
use parking_lot::Mutex;
use serde_json::json;
use tokio::{sync::watch, task::JoinSet};

use crate::eventually;

const NARROWED: [&str; 7] = [
    "/nodes",
    "/machineconfigpools",
    "/persistentvolumes",
    "/pods",
    "/poddisruptionbudgets",
    "/daemonsets",
    "/sidecarsets",
];

/// A request, as a fault rule sees it.
#[derive(Clone, Debug)]
pub struct Seen {
    pub method: String,
    /// For a call to a server other than the API's, this starts with the host.
    pub path: String,
    pub body: Bytes,
    pub is_watch: bool,
    /// Counts from 1 over the writes, leaving out Leases and Events.
    pub write: Option<usize>,
}

impl Seen {
    pub fn is_lease(&self) -> bool {
        // The older form of a lock is an Endpoints object.
        self.path.contains("/leases") || self.path.contains("/endpoints")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    /// It takes effect, but the answer is a 504.
    LoseReply,
    /// It waits for [`Proxy::heal`] before it reaches the server, even if its sender has gone.
    Hold,
    /// It takes effect, but the answer waits for [`Proxy::heal`].
    HoldReply,
    /// It never reaches the server. A 429 says to retry at once.
    Refuse(u16),
}

type Rule = Box<dyn FnMut(&Seen) -> Fault + Send>;

#[derive(Clone, Default)]
struct Watches {
    frozen: Option<String>,
    generation: u32,
}

pub(crate) struct Shared {
    server: kube::Client,
    selector: String,
    rule: Mutex<Option<Rule>>,
    changes: Mutex<Vec<Seen>>,
    held: AtomicUsize,
    unanswered: AtomicUsize,
    heals: watch::Sender<()>,
    watches: watch::Sender<Watches>,
}

pub struct Proxy {
    pub url: String,
    pub(crate) shared: Arc<Shared>,
    pub(crate) tasks: JoinSet<std::io::Result<()>>,
}

impl Proxy {
    pub(crate) async fn start(server: kube::Client, selector: String) -> std::io::Result<Self> {
        let shared = Arc::new(Shared {
            server,
            selector,
            rule: Mutex::default(),
            changes: Mutex::default(),
            held: Default::default(),
            unanswered: Default::default(),
            heals: Default::default(),
            watches: Default::default(),
        });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}", listener.local_addr()?);
        let routes = axum::Router::new().fallback(handle).with_state(shared.clone());
        let tasks = JoinSet::from_iter([axum::serve(listener, routes).into_future()]);
        Ok(Self { url, shared, tasks })
    }

    /// Decides the fate of every request from now on.
    pub fn inject(&self, rule: impl FnMut(&Seen) -> Fault + Send + 'static) {
        *self.shared.rule.lock() = Some(Box::new(rule));
    }

    /// Lets write number `last` take effect and nothing after it. Wait for [`held`](Self::held), then kill.
    pub fn cut_after_write(&self, last: usize) {
        self.inject(move |seen| match seen.write {
            Some(write) if write == last => Fault::HoldReply,
            Some(write) if write > last => Fault::Refuse(503),
            _ => Fault::None,
        });
    }

    pub fn times_held(&self) -> usize {
        self.shared.held.load(Ordering::SeqCst)
    }

    /// Waits until `count` requests or replies have been held.
    pub async fn held(&self, count: usize) {
        eventually("a request to be held", async || (self.times_held() >= count).then_some(())).await;
    }

    /// Lets through what is being held, and keeps the rule.
    pub fn release(&self) {
        self.shared.heals.send_replace(());
    }

    /// Ends the rule and any freeze, and waits until the server has answered all that was held.
    pub async fn heal(&self) {
        *self.shared.rule.lock() = None;
        self.shared.watches.send_modify(|watches| watches.frozen = None);
        self.drain().await;
    }

    /// Lets through what is being held, and waits until the server has answered all that is under way.
    pub(crate) async fn drain(&self) {
        self.release();
        let answered = async || (self.shared.unanswered.load(Ordering::SeqCst) == 0).then_some(());
        eventually("the held requests to be answered", answered).await;
    }

    /// Holds back the watch events of a resource, such as `nodes`, which leaves its cache stale.
    pub fn freeze_watches(&self, resource: &str) {
        self.shared.watches.send_modify(|watches| watches.frozen = Some(format!("/{resource}")));
    }

    /// Ends every watch as too old, and drops the events that were held back.
    pub fn expire_watches(&self) {
        self.shared
            .watches
            .send_modify(|watches| *watches = Watches { frozen: None, generation: watches.generation + 1 });
    }

    /// The writes asked for so far, Leases and Events aside.
    pub fn writes(&self) -> Vec<String> {
        self.changes_where(|seen| seen.write.is_some())
    }

    /// The same, with Events.
    pub fn writes_and_events(&self) -> Vec<String> {
        self.changes_where(|seen| !seen.is_lease())
    }

    pub fn changes_where(&self, wanted: impl Fn(&Seen) -> bool) -> Vec<String> {
        let changes = self.shared.changes.lock();
        changes
            .iter()
            .filter(|seen| wanted(seen))
            .map(|seen| format!("{} {}", seen.method, seen.path))
            .collect()
    }
}

async fn handle(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    relay(shared.clone(), shared.server.clone(), String::new(), request).await
}

/// Passes a request on to an API server, under the fault rule. The rule sees `host` in front of its path.
pub(crate) async fn relay(
    shared: Arc<Shared>,
    server: kube::Client,
    host: String,
    request: Request,
) -> Response {
    let (parts, body) = request.into_parts();
    let Ok(body) = body.collect().await else { return StatusCode::BAD_REQUEST.into_response() };
    // On a task of its own, so that a request outlives its sender as it would on a network.
    let exchange = tokio::spawn(async move {
        shared.unanswered.fetch_add(1, Ordering::SeqCst);
        let response = shared.exchange(&server, &host, parts, body.to_bytes()).await;
        shared.unanswered.fetch_sub(1, Ordering::SeqCst);
        response
    });
    exchange.await.ok().and_then(Result::ok).unwrap_or_else(|| StatusCode::BAD_GATEWAY.into_response())
}

fn status(code: u16) -> serde_json::Value {
    json!({"kind": "Status", "status": "Failure", "code": code, "message": "injected by the test"})
}

fn refusal(code: u16) -> anyhow::Result<Response> {
    Ok(Response::builder()
        .status(code)
        .header(header::RETRY_AFTER, 0)
        .body(status(code).to_string().into())?)
}

impl Shared {
    /// Counts the request if it `changes` something.
    pub fn see(&self, method: &Method, path: String, body: Bytes, changes: bool) -> Seen {
        let mut seen = Seen { method: method.to_string(), path, body, is_watch: false, write: None };
        if changes {
            let mut changes = self.changes.lock();
            if !seen.is_lease() && !seen.path.ends_with("/events") {
                seen.write = Some(1 + changes.iter().filter(|earlier| earlier.write.is_some()).count());
            }
            changes.push(seen.clone());
        }
        seen
    }

    /// Lets `effect` happen, or not, as the rule says.
    pub async fn subject_to_faults(
        &self,
        seen: &Seen,
        effect: impl Future<Output = anyhow::Result<Response>>,
    ) -> anyhow::Result<Response> {
        let mut healed = self.heals.subscribe();
        let fault = self.rule.lock().as_mut().map_or(Fault::None, |rule| rule(seen));
        let mut hold = async || {
            self.held.fetch_add(1, Ordering::SeqCst);
            healed.changed().await
        };
        match fault {
            Fault::Refuse(code) => return refusal(code),
            Fault::Hold => hold().await?,
            _ => {}
        }
        let response = effect.await;
        match fault {
            Fault::LoseReply => return refusal(504),
            Fault::HoldReply => hold().await?,
            _ => {}
        }
        response
    }

    async fn exchange(
        &self,
        server: &kube::Client,
        host: &str,
        mut parts: http::request::Parts,
        body: Bytes,
    ) -> anyhow::Result<Response> {
        let is_watch = parts.uri.query().is_some_and(|query| query.contains("watch=true"));
        let is_read = parts.method == Method::GET;
        let changes = !is_read && !parts.uri.query().is_some_and(|query| query.contains("dryRun=All"));
        let path = format!("{host}{}", parts.uri.path());
        let seen = Seen { is_watch, ..self.see(&parts.method, path, body.clone(), changes) };
        let is_shared = !seen.path.contains("/namespaces/");
        if is_read && is_shared && NARROWED.iter().any(|resource| seen.path.ends_with(resource)) {
            // Of repeated parameters the server reads the first, so the controller's own selector still counts.
            parts.uri =
                format!("{}&labelSelector={}", parts.uri, self.selector.replace('=', "%3D")).parse()?;
        }
        parts.headers.remove(header::HOST);
        let forward = async {
            let response = server.send(http::Request::from_parts(parts, body.into())).await?;
            Ok(response
                .map(|body| if is_watch { self.tap(seen.path.clone(), body) } else { Body::new(body) }))
        };
        self.subject_to_faults(&seen, forward).await
    }

    fn tap(&self, path: String, body: kube::client::Body) -> Body {
        let (watches, path) = (self.watches.subscribe(), Arc::<str>::from(path));
        let born = watches.borrow().generation;
        Body::from_stream(futures::stream::unfold(Some((body.into_data_stream(), watches)), move |state| {
            let path = path.clone();
            async move {
                let (mut events, mut watches) = state?;
                let event = tokio::select! {
                    event = events.next() => Some(event?),
                    _ = watches.wait_for(|watches| watches.generation != born) => None,
                };
                let flows =
                    |watches: &Watches| !watches.frozen.as_ref().is_some_and(|frozen| path.ends_with(frozen));
                let generation =
                    watches.wait_for(|now| now.generation != born || flows(now)).await.ok()?.generation;
                match event.filter(|_| generation == born) {
                    Some(event) => Some((event, Some((events, watches)))),
                    None => Some((
                        Ok(format!("{}\n", json!({"type": "ERROR", "object": status(410)})).into()),
                        None,
                    )),
                }
            }
        }))
    }
}
