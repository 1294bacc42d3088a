//! Lists, then watches, one collection for ever.
//!
//! kube's watcher hides the version of a list, which a store needs to tell its own newer writes from
//! objects that vanished. This one also hands over raw JSON, so it is compiled once for all views.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures::TryStreamExt;
use http::StatusCode;
use http_body_util::BodyExt;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::api::{ListParams, WatchParams};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::{io::AsyncBufReadExt, time::Instant};
use tokio_util::io::StreamReader;

use super::{Layers, store::Sink};
use crate::{
    ApiError, Key, Kind, Selector,
    client::Client,
    object::Header,
    queue::backoff,
    remote::{self, Link},
};

/// Small pages bound the memory that a list takes.
const PAGE_SIZE: u32 = 50;
/// The server ends a watch after this. One that stays open much longer has gone silent.
const WATCH_SECONDS: std::ops::Range<u32> = 50..70;
const SILENCE: Duration = Duration::from_secs(80);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Which objects a cache holds.
#[derive(Clone)]
pub(super) struct Source {
    pub kind: Kind,
    pub metadata_only: bool,
    pub labels: Selector,
    pub fields: Option<String>,
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: ListMeta,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct WatchEvent<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

impl Source {
    /// Of any field but the name, such as a pod's node, only the server can tell whether a new object has it.
    pub fn fields_admit(&self, key: &Key) -> bool {
        self.fields.as_ref().is_none_or(|fields| fields.strip_prefix("metadata.name=") == Some(&key.name))
    }

    fn label_query(&self) -> Option<String> {
        (!self.labels.selects_all()).then(|| self.labels.to_string())
    }

    /// Reads the present state, and returns its version.
    pub async fn list(
        &self,
        client: &Client,
        namespace: Option<&str>,
        each: impl FnMut(&Header, &str),
    ) -> Result<u64, ApiError> {
        match &client.sketch {
            Some(sketch) => Box::pin(sketch.list(self, client, namespace, each)).await,
            None => self.list_live(client, namespace, PAGE_SIZE, each).await,
        }
    }

    pub async fn list_live(
        &self,
        client: &Client,
        namespace: Option<&str>,
        page_size: u32,
        mut each: impl FnMut(&Header, &str),
    ) -> Result<u64, ApiError> {
        let collection = self.kind.collection(namespace);
        let mut params = ListParams {
            label_selector: self.label_query(),
            field_selector: self.fields.clone(),
            limit: Some(page_size),
            ..ListParams::default()
        };
        loop {
            let request =
                if self.metadata_only { collection.list_metadata(&params) } else { collection.list(&params) };
            let body = client.send_patiently(request?, || true).await?;
            let page: Page = serde_json::from_str(str::from_utf8(&body)?)?;
            for item in page.items.into_iter().flatten() {
                each(&Header::read(item.get())?, item.get());
            }
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                return Ok(serde_json::from_str(&page.metadata.resource_version.unwrap_or_default())?);
            }
        }
    }
}

pub(super) struct Follower {
    pub client: Client,
    pub source: Source,
    pub namespace: Option<Arc<str>>,
    pub sink: Arc<dyn Sink>,
    pub optional: bool,
    /// Set once the kind has been listed.
    pub served: Arc<AtomicBool>,
    pub link: Option<Arc<Link>>,
}

impl Follower {
    pub async fn run(self) {
        if let Some(sketch) = &self.client.sketch {
            return self.list_once(sketch).await;
        }
        let mut relists = self.sink.relists();
        loop {
            let round = *relists.borrow_and_update();
            tokio::select! {
                () = self.follow(round) => {}
                _ = relists.changed() => {}
            }
        }
    }

    /// A preview cannot wait for a CRD, and takes a kind without one to have no objects.
    async fn list_once(&self, sketch: &Layers) {
        match self.relist(0).await {
            Ok(_) => {}
            Err(error) if self.optional || error.is(StatusCode::NOT_FOUND) => {
                self.do_without(&error, 0, &mut None)
            }
            Err(error) => {
                sketch.failure.lock().get_or_insert((self.source.kind.clone(), error));
                self.sink.fail_list(&self.namespace, 0);
            }
        }
    }

    async fn follow(&self, round: u64) {
        if let Some(link) = &self.link {
            return self.follow_remote(link, round).await;
        }
        let (mut version, mut failures, mut last_refusal) = (None, 0, None);
        loop {
            let began = Instant::now();
            let result = match &mut version {
                Some(version) => self.watch(version).await,
                None => self.relist(round).await.map(|listed| version = Some(listed)),
            };
            if began.elapsed() >= LONGEST_PAUSE {
                failures = 0;
            }
            let Err(error) = result else {
                last_refusal = None;
                continue;
            };
            let kind = self.source.kind.name();
            if self.optional && version.is_none() {
                self.do_without(&error, round, &mut last_refusal);
            } else if error.is(StatusCode::NOT_FOUND) {
                tracing::warn!(kind, "the API server does not serve this kind; install its CRD");
            } else if error.is(StatusCode::GONE) {
                tracing::debug!(kind, "the watch fell behind; listing again");
            } else {
                tracing::warn!(kind, %error, "cannot watch");
            }
            // After a broken connection the watch resumes. A refusal may be about its version.
            if !matches!(error, ApiError::NoAnswer(_)) && !error.is(StatusCode::TOO_MANY_REQUESTS) {
                version = None;
            }
            pause(failures).await;
            failures += 1;
        }
    }

    /// Never resumes after an error: a server that lost its data would stay silent until its versions caught up.
    async fn follow_remote(&self, link: &Link, round: u64) {
        let (kind, mut failures, mut last_contact) = (self.source.kind.name(), 0, Instant::now());
        loop {
            let began = Instant::now();
            match self.relist(round).await {
                Ok(mut version) => {
                    link.record(kind, Ok(())).then(&link.wake);
                    while self.watch(&mut version).await.is_ok() {}
                    last_contact = Instant::now();
                    if began.elapsed() >= LONGEST_PAUSE {
                        failures = 0;
                    }
                }
                Err(_) if link.has_listed(kind) && last_contact.elapsed() < remote::GRACE => {}
                Err(error) => {
                    let is_news = link.record(kind, Err(error.to_string()));
                    self.sink.fail_list(&self.namespace, round);
                    is_news.then(&link.wake);
                }
            }
            pause(failures).await;
            failures += 1;
        }
    }

    /// Settles a list of an optional kind that failed. That can last for ever, so each cause is logged once.
    fn do_without(&self, error: &ApiError, round: u64, last_refusal: &mut Option<String>) {
        let (kind, cause) = (self.source.kind.name(), error.to_string());
        let is_news = last_refusal.as_ref() != Some(&cause);
        if error.is(StatusCode::NOT_FOUND) {
            self.sink.end_list(&self.namespace, 0, round);
            is_news.then(|| tracing::info!(kind, "this kind has no CRD; going on without it"));
        } else {
            self.sink.fail_list(&self.namespace, round);
            is_news.then(|| tracing::warn!(kind, %error, "cannot list this kind; going on without it"));
        }
        *last_refusal = Some(cause);
    }

    async fn relist(&self, round: u64) -> Result<u64, ApiError> {
        self.sink.begin_list(&self.namespace);
        let each = |header: &Header, json: &str| self.sink.listed(&self.namespace, header, json);
        let version = self.source.list(&self.client, self.namespace.as_deref(), each).await?;
        self.served.store(true, Ordering::Relaxed);
        self.sink.end_list(&self.namespace, version, round);
        Ok(version)
    }

    /// Follows events until the server ends the watch.
    async fn watch(&self, version: &mut u64) -> Result<(), ApiError> {
        let source = &self.source;
        let params = WatchParams {
            label_selector: source.label_query(),
            field_selector: source.fields.clone(),
            timeout: Some(fastrand::u32(WATCH_SECONDS)),
            ..WatchParams::default()
        };
        let (collection, from) = (source.kind.collection(self.namespace.as_deref()), version.to_string());
        let request = match source.metadata_only {
            true => collection.watch_metadata(&params, &from)?,
            false => collection.watch(&params, &from)?,
        };
        let events = async {
            let opened = Instant::now();
            let body = self.client.open(request).await?.into_data_stream().map_err(std::io::Error::other);
            let mut lines = StreamReader::new(body).lines();
            while let Some(line) =
                lines.next_line().await.map_err(|error| ApiError::NoAnswer(error.to_string()))?
            {
                *version = self.take(&line)?;
            }
            // As an error it is reopened with a pause, and not in a hot loop.
            if opened.elapsed() < LONGEST_PAUSE {
                return Err(ApiError::NoAnswer("the watch ended early".into()));
            }
            Ok(())
        };
        tokio::time::timeout(SILENCE, events)
            .await
            .map_err(|_| ApiError::NoAnswer("the watch went silent".into()))?
    }

    fn take(&self, line: &str) -> Result<u64, ApiError> {
        let event: WatchEvent = serde_json::from_str(line)?;
        let json = event.object.get();
        if event.r#type == "ERROR" {
            return Err(ApiError::from_status(serde_json::from_str(json)?, None));
        }
        let header = Header::read(json)?;
        match event.r#type {
            "ADDED" | "MODIFIED" => self.sink.watched(&self.namespace, &header, Some(json)),
            "DELETED" => self.sink.watched(&self.namespace, &header, None),
            _ => {}
        }
        Ok(header.version())
    }
}

async fn pause(failures: u32) {
    let delay = backoff(Duration::from_millis(100), failures, LONGEST_PAUSE);
    tokio::time::sleep(delay.mul_f64(1.0 + fastrand::f64() / 4.0)).await;
}
