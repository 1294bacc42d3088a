//! Calls to one server over HTTP/1.1, with their limits of time and size.

use std::fmt::Display;
use std::time::Duration;

use bytes::Bytes;
use http::{Method, Request, Response, header};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::client::conn::http1::SendRequest;
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::connect::{Protocol, handshake};
use crate::error::excerpt;
use crate::{Cause, Error, Http, Result};

/// PD takes about 1 KiB to describe a store.
pub(crate) const LARGEST_ANSWER: usize = 8 << 20;

type Sender = SendRequest<Full<Bytes>>;

pub(crate) struct Server {
    pub http: Http,
    pub url: String,
    idle: Mutex<Option<Sender>>,
}

impl Server {
    pub fn new(http: &Http, url: &str) -> Self {
        Self { http: http.clone(), url: url.trim_end_matches('/').to_owned(), idle: Mutex::default() }
    }

    pub fn get(&self, path: impl Display) -> Call<'_> {
        self.call(Method::GET, path)
    }

    pub fn post(&self, path: impl Display) -> Call<'_> {
        self.call(Method::POST, path)
    }

    pub fn put(&self, path: impl Display) -> Call<'_> {
        self.call(Method::PUT, path)
    }

    pub fn delete(&self, path: impl Display) -> Call<'_> {
        self.call(Method::DELETE, path)
    }

    fn call(&self, method: Method, path: impl Display) -> Call<'_> {
        Call {
            server: self,
            method,
            url: format!("{}{path}", self.url),
            content: None,
            timeout: self.http.timeout,
        }
    }
}

/// Text as one segment of a path.
pub(crate) fn segment(text: &str) -> impl Display {
    const SPECIAL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');
    utf8_percent_encode(text, SPECIAL)
}

pub(crate) struct Call<'a> {
    server: &'a Server,
    method: Method,
    url: String,
    content: Option<(&'static str, Bytes)>,
    timeout: Duration,
}

impl Call<'_> {
    pub fn with_json(self, value: &impl Serialize) -> Self {
        self.with_content(
            "application/json",
            serde_json::to_vec(value).expect("maps with text keys encode").into(),
        )
    }

    pub fn with_content(self, content_type: &'static str, body: Bytes) -> Self {
        Self { content: Some((content_type, body)), ..self }
    }

    /// Allows a slow call this many times the usual limit.
    pub fn slower(self, times: u32) -> Self {
        Self { timeout: self.timeout * times, ..self }
    }

    pub fn error(&self, cause: Cause) -> Error {
        Error { request: format!("{} {}", self.method, self.url), cause }
    }

    /// Succeeds on any 2xx answer.
    pub async fn send(&self) -> Result<()> {
        self.bytes().await.map(drop)
    }

    pub async fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.bytes().await?)
            .map_err(|error| self.error(Cause::Unreadable(error.to_string())))
    }

    pub async fn bytes(&self) -> Result<Bytes> {
        self.read(collect).await
    }

    /// Hands the body of a 2xx answer to `reader`.
    pub async fn read<T, F: Future<Output = Result<T, Cause>>>(
        &self,
        reader: impl FnOnce(Incoming) -> F,
    ) -> Result<T> {
        let exchange = async {
            // Boxed, as the callers' futures would otherwise each have room for a TLS handshake.
            let (sender, response) = Box::pin(self.start()).await?;
            let status = response.status();
            let outcome = if status.is_success() {
                reader(response.into_body()).await
            } else {
                Err(Cause::Status {
                    status: status.as_u16(),
                    message: excerpt(&collect(response.into_body()).await?),
                })
            };
            *self.server.idle.lock() = Some(sender);
            outcome
        };
        let outcome =
            tokio::time::timeout(self.timeout, exchange).await.unwrap_or(Err(Cause::Timeout(self.timeout)));
        outcome.map_err(|cause| self.error(cause))
    }

    async fn start(&self) -> Result<(Sender, Response<Incoming>), Cause> {
        let http = &self.server.http;
        let request = self.request()?;
        let idle = self.server.idle.lock().take();
        // The server may have closed a connection that was kept. Every call is repeatable, so it is sent again on a new one.
        if let Some(mut sender) = idle
            && sender.ready().await.is_ok()
            && let Ok(response) = sender.send_request(http.addressed(request.clone())).await
        {
            return Ok((sender, response));
        }
        let mut sender = handshake(http.open(request.uri(), Protocol::Http1).await?).await?;
        let response = sender.send_request(http.addressed(request)).await.map_err(Cause::broken)?;
        Ok((sender, response))
    }

    fn request(&self) -> Result<Request<Full<Bytes>>, Cause> {
        let request = Request::builder().method(&self.method).uri(&self.url);
        let request = match &self.content {
            Some((content_type, body)) => {
                request.header(header::CONTENT_TYPE, *content_type).body(body.clone().into())
            }
            None => request.body(Full::default()),
        };
        request.map_err(|error| Cause::Address(error.to_string()))
    }
}

async fn collect(body: Incoming) -> Result<Bytes, Cause> {
    match Limited::new(body, LARGEST_ANSWER).collect().await {
        Ok(whole) => Ok(whole.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(Cause::TooLarge(LARGEST_ANSWER)),
        Err(error) => Err(Cause::broken(&*error)),
    }
}

/// Whether a health check passed. A server that says no is unhealthy; one that says nothing is an error.
pub(crate) fn passed(check: Result<()>) -> Result<bool> {
    match check {
        Err(error) if error.status().is_some() => Ok(false),
        other => other.map(|()| true),
    }
}
