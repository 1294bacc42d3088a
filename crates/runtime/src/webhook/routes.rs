//! Answers one HTTP request, within limits, and measures it under controller-runtime's names.

use std::{collections::HashMap, time::Duration};

use bytes::Bytes;
use http::{HeaderValue, Method, Response, StatusCode, header};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Body;
use prometheus_client::metrics::{
    counter::Counter,
    family::Family,
    gauge::Gauge,
    histogram::{Histogram, exponential_buckets},
};
use tokio::time::{Instant, timeout};
use tower::BoxError;

use super::{Handler, conversion, review};
use crate::telemetry::metrics::{self, Histograms, Labels};

/// The API server takes objects of 3 MiB, and an update has two.
pub(super) const MAX_ADMISSION_BYTES: usize = 7 << 20;
const MAX_CONVERSION_BYTES: usize = 128 << 20;
/// No API server waits longer.
const TIMEOUT: Duration = Duration::from_secs(30);

type Refusal = (StatusCode, String);

pub(super) struct Routes<H: Handler> {
    handler: H,
    admission: HashMap<String, H::Route>,
    requests: Family<Labels, Counter>,
    in_flight: Family<Labels, Gauge>,
    latency: Histograms,
    panics: Counter,
}

/// Also counts down when the caller hangs up.
struct InFlight(Gauge);

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.dec();
    }
}

impl<H: Handler> Routes<H> {
    pub fn new(handler: H) -> Self {
        let (all, buckets) = (metrics::get(), || Histogram::new(exponential_buckets(0.000_312_5, 2.0, 16)));
        Self {
            admission: handler.routes(),
            handler,
            requests: all.register("controller_runtime_webhook_requests", "Webhook requests, by HTTP status"),
            in_flight: all
                .register("controller_runtime_webhook_requests_in_flight", "Requests being answered"),
            latency: all.register_histograms(
                "controller_runtime_webhook_latency_seconds",
                "Time to answer",
                buckets,
            ),
            panics: all.register("controller_runtime_webhook_panics", "Webhook requests that panicked"),
        }
    }

    pub async fn answer(
        &self,
        request: http::Request<impl Body<Error: Into<BoxError>>>,
    ) -> Response<Full<Bytes>> {
        let (head, body) = request.into_parts();
        let path = head.uri.path();
        let route = self.admission.get(path);
        let outcome = match path {
            "/healthz" => Err((StatusCode::OK, "ok".into())),
            _ if route.is_none() && path != conversion::PATH => {
                Err((StatusCode::NOT_FOUND, "no such webhook".into()))
            }
            _ if head.method != Method::POST => Err((StatusCode::METHOD_NOT_ALLOWED, "use POST".into())),
            _ => self.measured(path, self.review(route, body)).await,
        };
        let (status, content_type, body) = match outcome {
            Ok(json) => (StatusCode::OK, "application/json", Bytes::from(json)),
            Err((status, text)) => (status, "text/plain; charset=utf-8", Bytes::from(text + "\n")),
        };
        let mut response = Response::new(Full::new(body));
        *response.status_mut() = status;
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
        response
    }

    async fn measured(
        &self,
        path: &str,
        review: impl Future<Output = Result<Vec<u8>, Refusal>>,
    ) -> Result<Vec<u8>, Refusal> {
        let (started, mut labels) = (Instant::now(), vec![("webhook", path.to_owned())]);
        let in_flight = InFlight(self.in_flight.get_or_create_owned(&labels));
        in_flight.0.inc();
        let outcome = timeout(TIMEOUT, review).await;
        let outcome = outcome.unwrap_or_else(|_| Err((StatusCode::GATEWAY_TIMEOUT, "timed out".into())));
        self.latency.get_or_create(&labels).observe(started.elapsed().as_secs_f64());
        let status = outcome.as_ref().map_or_else(|(status, _)| *status, |_| StatusCode::OK);
        labels.insert(0, ("code", status.as_str().into()));
        self.requests.get_or_create(&labels).inc();
        outcome
    }

    /// With no route it is a conversion.
    async fn review(
        &self,
        route: Option<&H::Route>,
        body: impl Body<Error: Into<BoxError>>,
    ) -> Result<Vec<u8>, Refusal> {
        let limit = if route.is_some() { MAX_ADMISSION_BYTES } else { MAX_CONVERSION_BYTES };
        let body =
            Limited::new(body, limit).collect().await.map_err(|error| match error.is::<LengthLimitError>() {
                true => (StatusCode::PAYLOAD_TOO_LARGE, format!("the request is over {} MiB", limit >> 20)),
                false => (StatusCode::BAD_REQUEST, error.to_string()),
            });
        let (body, on_panic) = (body?.to_bytes(), || _ = self.panics.inc());
        let answer = match route {
            Some(route) => review::admit(&self.handler, route, &body, on_panic).await,
            None => review::convert(&self.handler, &body, on_panic),
        };
        answer.map_err(|error| (StatusCode::BAD_REQUEST, format!("the request is no review: {error}")))
    }
}
