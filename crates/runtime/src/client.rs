//! The one way to the API server: limits, timeouts, metrics and a span for each request.
//!
//! It repeats nothing that may have taken effect. kube's own retries are off, because they would
//! resend a create after a 504 and stretch a lease renewal past its deadline.

use std::{error::Error as _, num::NonZeroU32, path::Path, sync::Arc, time::Duration};

use anyhow::Context;
use bytes::Bytes;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use http::{HeaderValue, Response, StatusCode, header};
use jiff::{Timestamp, fmt::rfc2822};
use kube::{
    client::Body,
    config::{KubeConfigOptions, Kubeconfig},
};
use tokio::time::Instant;
use tracing::{Instrument, field::Empty};

use crate::{Access, cache::Layers, telemetry::metrics};

pub(crate) type Request = http::Request<Vec<u8>>;

const TIMEOUT: Duration = Duration::from_secs(60);
const THROTTLED_TRIES: u32 = 5;

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    /// The server answered with an error.
    #[error("{message}")]
    Status { code: u16, message: String, retry_after: Option<Duration> },
    /// There was no usable answer, so a write may or may not have happened.
    #[error("no answer from the API server: {0}")]
    NoAnswer(String),
    #[error("cannot make the request: {0}")]
    Request(#[from] kube::core::request::Error),
    #[error("cannot read the API server's answer: {0}")]
    Json(#[from] serde_json::Error),
    #[error("cannot read the API server's answer: {0}")]
    Text(#[from] std::str::Utf8Error),
    #[error(transparent)]
    Undecodable(#[from] Box<crate::Undecodable>),
    #[error("cannot list {0}")]
    Unlisted(String),
    #[error("this replica may not write now: it does not hold its locks")]
    Fenced,
}

impl ApiError {
    pub fn is(&self, status: StatusCode) -> bool {
        matches!(self, Self::Status { code, .. } if *code == status.as_u16())
    }

    pub(crate) fn from_status(status: kube::core::Status, retry_after: Option<Duration>) -> Self {
        // An eviction names its PodDisruptionBudget only in the causes.
        let causes = status.details.iter().flat_map(|details| &details.causes).map(|cause| &*cause.message);
        let parts: Vec<_> = causes.filter(|cause| !status.message.contains(cause)).collect();
        let message = [&[&*status.message], &parts[..]].concat().join(" ");
        Self::Status { code: status.code, message, retry_after }
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
        Self::NoAnswer(root.map_or_else(|| error.to_string(), ToString::to_string))
    }
}

#[derive(Clone)]
pub(crate) struct Client {
    inner: kube::Client,
    host: Arc<str>,
    agent: HeaderValue,
    limiter: Option<Arc<DefaultDirectRateLimiter>>,
    /// It sends only reads and dry runs.
    is_harmless: bool,
    /// In a preview, what lists and objects are read through.
    pub sketch: Option<Arc<Layers>>,
}

/// A client with no fence, for a program that is no controller. It repeats no request.
pub async fn connect(kubeconfig: Option<&Path>, program: &str) -> anyhow::Result<kube::Client> {
    Ok(Client::connect(kubeconfig, program).await?.inner)
}

impl Client {
    pub async fn connect(kubeconfig: Option<&Path>, program: &str) -> anyhow::Result<Self> {
        let config = match kubeconfig {
            Some(path) => {
                let context = || format!("cannot use --kubeconfig {}", path.display());
                let file = Kubeconfig::read_from(path).with_context(context)?;
                kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default())
                    .await
                    .with_context(context)?
            }
            None => {
                kube::Config::infer().await.context("no cluster found: pass --kubeconfig or run in a pod")?
            }
        };
        // The server also takes the field manager's name from this.
        let agent = format!("windlass-{program}/{}", env!("CARGO_PKG_VERSION"));
        Self::new(config, agent.parse()?)
    }

    /// A client that refuses to send anything that could change the cluster.
    pub fn harmless(config: kube::Config) -> anyhow::Result<Self> {
        let agent = HeaderValue::from_static(concat!("windlass/", env!("CARGO_PKG_VERSION")));
        Ok(Self { is_harmless: true, ..Self::new(config, agent)? })
    }

    pub fn reading_through(&self, sketch: Arc<Layers>) -> Self {
        Self { sketch: Some(sketch), ..self.clone() }
    }

    /// The same program's client for another cluster.
    pub fn for_remote(&self, access: &Access) -> anyhow::Result<Self> {
        Self::new(access.to_config()?, self.agent.clone())
    }

    fn new(mut config: kube::Config, agent: HeaderValue) -> anyhow::Result<Self> {
        config.default_retry = false;
        config.headers.push((header::USER_AGENT, agent.clone()));
        let host = config.cluster_url.authority().and_then(|authority| authority.as_str().rsplit('@').next());
        let host = host.unwrap_or_default().into();
        Ok(Self { inner: config.try_into()?, host, agent, limiter: None, is_harmless: false, sketch: None })
    }

    /// A client on the same connections that sends at most `qps` requests a second. Zero is no limit.
    pub fn limited(&self, qps: f64, burst: NonZeroU32) -> Self {
        let quota = Duration::try_from_secs_f64(1.0 / qps).ok().and_then(Quota::with_period);
        let limiter = quota.map(|quota| Arc::new(RateLimiter::direct(quota.allow_burst(burst))));
        Self { limiter, ..self.clone() }
    }

    pub fn default_namespace(&self) -> &str {
        self.inner.default_namespace()
    }

    /// Sends once and reads the whole answer.
    pub async fn send(&self, request: Request) -> Result<Bytes, ApiError> {
        self.send_if(request, || true).await
    }

    /// Sends, and sends again while the server turns the request away with 429 and says when to return.
    /// `allowed` is asked last thing before each try, after any waiting.
    pub async fn send_patiently(
        &self,
        request: Request,
        allowed: impl Fn() -> bool,
    ) -> Result<Bytes, ApiError> {
        for _ in 1..THROTTLED_TRIES {
            match self.send_if(request.clone(), &allowed).await {
                Err(ApiError::Status { code: 429, retry_after: Some(delay), .. }) => {
                    tokio::time::sleep(delay).await
                }
                result => return result,
            }
        }
        self.send_if(request, allowed).await
    }

    pub async fn send_if(&self, request: Request, allowed: impl Fn() -> bool) -> Result<Bytes, ApiError> {
        if let Some(limiter) = &self.limiter {
            limiter.until_ready().await;
        }
        if !allowed() {
            return Err(ApiError::Fenced);
        }
        let exchange = async { Ok(self.open(request).await?.collect_bytes().await?) };
        tokio::time::timeout(TIMEOUT, exchange).await.map_err(|_| ApiError::NoAnswer("timed out".into()))?
    }

    /// Sends once and returns the answer's body as it arrives.
    pub async fn open(&self, request: Request) -> Result<Body, ApiError> {
        Ok(self.exchange(request).await?.into_body())
    }

    /// From the `Date` header of an answer that everyone may ask for.
    pub async fn server_time(&self) -> Result<Timestamp, ApiError> {
        let request = http::Request::get("/version")
            .body(Vec::new())
            .map_err(kube::core::request::Error::BuildRequest)?;
        let answer = tokio::time::timeout(TIMEOUT, self.exchange(request)).await;
        let answer = answer.map_err(|_| ApiError::NoAnswer("timed out".into()))??;
        let date = answer.headers().get(header::DATE).map_or(&[][..], |date| date.as_bytes());
        let time = rfc2822::DateTimeParser::new().parse_timestamp(date);
        time.map_err(|error| ApiError::NoAnswer(format!("its Date header is unusable: {error}")))
    }

    async fn exchange(&self, request: Request) -> Result<Response<Body>, ApiError> {
        let is_dry_run =
            || request.uri().query().is_some_and(|it| it.split('&').any(|it| it == "dryRun=All"));
        if self.is_harmless && request.method() != http::Method::GET && !is_dry_run() {
            return Err(ApiError::Fenced);
        }
        let (method, started) = (request.method().clone(), Instant::now());
        let span = tracing::info_span!(
            target: crate::telemetry::REQUEST_SPANS,
            "request",
            otel.name = %format_args!("{method} {}", request.uri().path()),
            otel.kind = "client",
            otel.status_code = Empty,
            http.request.method = %method,
            url.path = request.uri().path(),
            http.response.status_code = Empty,
        );
        let response = self.inner.send(request.map(Body::from)).instrument(span.clone()).await;
        let status = response.as_ref().ok().map(Response::status);
        metrics::get().api_request(&method, &self.host, status, started.elapsed());
        span.record("http.response.status_code", status.map(|status| i64::from(status.as_u16())));
        if !status.is_some_and(|status| status.is_success()) {
            span.record("otel.status_code", "error");
            return Err(refusal(response?).await);
        }
        Ok(response?)
    }
}

async fn refusal(response: Response<Body>) -> ApiError {
    let code = response.status();
    let seconds =
        response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    let body = response.into_body().collect_bytes().await.unwrap_or_default();
    let status =
        serde_json::from_slice(&body).unwrap_or_else(|_| kube::core::Status::failure(&code.to_string(), ""));
    ApiError::from_status(status.with_code(code.as_u16()), seconds.map(Duration::from_secs))
}
