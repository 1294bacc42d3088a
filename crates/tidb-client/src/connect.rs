//! Opens connections: straight or through an HTTP proxy, plain or with TLS. The environment's proxy settings are never read.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response, Uri, header};
use http_body_util::Empty;
use hyper::body::{Body, Incoming};
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use url::Url;

use crate::{Cause, Error, Identity, InvalidIdentity, Result, tls};

const TIMEOUT: Duration = Duration::from_secs(5);

/// How servers are reached.
#[derive(Clone, Debug, Default)]
pub struct Connector {
    /// The proxy's `host:port`.
    proxy: Option<Arc<str>>,
}

/// Reads the URL of a proxy from a flag.
pub fn parse_proxy(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).map_err(|error| error.to_string())?;
    if url.scheme() != "http" || !url.username().is_empty() || url.password().is_some() {
        return Err("expected http://HOST:PORT, without credentials".into());
    }
    Ok(url)
}

impl Connector {
    /// With a proxy, plain HTTP is sent to it in absolute form and everything else through `CONNECT`.
    pub fn new(proxy: Option<Url>) -> Self {
        let address =
            |url: Url| format!("{}:{}", url.host_str().unwrap_or_default(), url.port().unwrap_or(80)).into();
        Self { proxy: proxy.map(address) }
    }

    /// For clusters without TLS. It refuses `https` URLs.
    pub fn plain(&self) -> Http {
        Http { proxy: self.proxy.clone(), tls: None, timeout: TIMEOUT }
    }

    pub fn with_identity(&self, identity: &Identity) -> Result<Http, InvalidIdentity> {
        Ok(Http { tls: Some(identity.client_config()?.into()), ..self.plain() })
    }

    /// Shows no certificate and accepts any. This is for TiProxy's legacy certificate layout alone, where the API is served with a
    /// certificate made for SQL clients, from another CA and for other names. Send nothing secret with it.
    pub fn unverified(&self) -> Http {
        static CONFIG: LazyLock<Arc<ClientConfig>> = LazyLock::new(|| tls::anonymous_config().into());
        Http { tls: Some(CONFIG.clone()), ..self.plain() }
    }
}

/// How one cluster's servers are reached and who we are to them. It holds no connections and is cheap to clone.
#[derive(Clone)]
pub struct Http {
    proxy: Option<Arc<str>>,
    tls: Option<Arc<ClientConfig>>,
    pub(crate) timeout: Duration,
}

pub(crate) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Protocol {
    Http1,
    Http2,
}

impl Http {
    /// Another time limit for each call than five seconds.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sends a request as it is to the server that its URI names, and streams the answer. Only connecting has a time limit.
    pub async fn forward(
        &self,
        request: Request<impl Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static>,
    ) -> Result<Response<Incoming>> {
        let named = format!("{} {}", request.method(), request.uri());
        let exchange = async {
            let stream = timeout(self.timeout, self.open(request.uri(), Protocol::Http1))
                .await
                .map_err(|_| Cause::Timeout(self.timeout))??;
            handshake(stream).await?.send_request(self.addressed(request)).await.map_err(Cause::broken)
        };
        exchange.await.map_err(|cause| Error { request: named, cause })
    }

    pub(crate) fn has_proxy(&self) -> bool {
        self.proxy.is_some()
    }

    /// Puts a request with an absolute URI into the form that the other end of [`Self::open`] expects.
    pub(crate) fn addressed<B>(&self, mut request: Request<B>) -> Request<B> {
        let uri = request.uri().clone();
        if let Some(host) = uri.authority().and_then(|authority| authority.as_str().parse().ok()) {
            request.headers_mut().insert(header::HOST, host);
        }
        if !self.has_proxy() || is_secure(&uri) {
            *request.uri_mut() = uri.path_and_query().cloned().map_or_else(Uri::default, Uri::from);
        }
        request
    }

    pub(crate) async fn open(&self, uri: &Uri, protocol: Protocol) -> Result<Box<dyn Stream>, Cause> {
        let (Some("http" | "https"), Some(host)) = (uri.scheme_str(), uri.host()) else {
            return Err(Cause::Address("expected an http or https URL".into()));
        };
        let address = format!("{host}:{}", uri.port_u16().unwrap_or(if is_secure(uri) { 443 } else { 80 }));
        if !is_secure(uri) {
            return match &self.proxy {
                Some(proxy) if protocol == Protocol::Http1 => Ok(Box::new(self.dial(proxy).await?)),
                _ => self.reach(&address).await,
            };
        }
        let mut config = self
            .tls
            .clone()
            .ok_or_else(|| Cause::Tls("there is no client certificate for this cluster".into()))?;
        if protocol == Protocol::Http2 {
            Arc::make_mut(&mut config).alpn_protocols = vec![b"h2".to_vec()];
        }
        let name = ServerName::try_from(host.trim_matches(['[', ']']).to_owned())
            .map_err(|error| Cause::Address(error.to_string()))?;
        let secured = Box::pin(TlsConnector::from(config).connect(name, self.reach(&address).await?)).await;
        Ok(Box::new(secured.map_err(|error| Cause::Tls(error.to_string()))?))
    }

    /// A stream of bytes to `host:port`.
    pub(crate) async fn reach(&self, address: &str) -> Result<Box<dyn Stream>, Cause> {
        let Some(proxy) = &self.proxy else { return Ok(Box::new(self.dial(address).await?)) };
        let request = Request::connect(address).header(header::HOST, address).body(Empty::<Bytes>::new());
        let request = request.map_err(|error| Cause::Address(error.to_string()))?;
        let response = handshake(Box::new(self.dial(proxy).await?))
            .await?
            .send_request(request)
            .await
            .map_err(Cause::broken)?;
        if !response.status().is_success() {
            return Err(Cause::Unreachable(format!("the proxy answered {}", response.status())));
        }
        Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await.map_err(Cause::broken)?)))
    }

    async fn dial(&self, address: &str) -> Result<TcpStream, Cause> {
        // Gives up before the call's own limit, so that a host that is not there can be told from a server that hangs.
        let limit = self.timeout * 3 / 4;
        let stream = timeout(limit, TcpStream::connect(address))
            .await
            .map_err(|_| Cause::Unreachable(format!("no reply within {limit:?}")))?;
        let stream = stream.map_err(|error| Cause::Unreachable(error.to_string()))?;
        stream.set_nodelay(true).map_err(Cause::broken)?;
        Ok(stream)
    }
}

type BoxError = Box<dyn std::error::Error + Send + Sync>;

fn is_secure(uri: &Uri) -> bool {
    uri.scheme_str() == Some("https")
}

/// The connection closes once the sender and any answer being read are dropped.
pub(crate) async fn handshake<B>(stream: Box<dyn Stream>) -> Result<SendRequest<B>, Cause>
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    let (sender, connection) = http1::handshake(TokioIo::new(stream)).await.map_err(Cause::broken)?;
    tokio::spawn(connection.with_upgrades());
    Ok(sender)
}
