use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, Response};
use tokio_rustls::TlsAcceptor;

use super::tls::Authority;
use super::{http, listen, secure, tunnel};
use crate::{Cause, Connector, TiKv};

/// Task `a` was flushed.
const FLUSHED: &[u8] = b"\0\0\0\0\x07\x0a\x05\x0a\x01a\x10\x01";
/// Task `b` was not, for the reason `full`.
const FAILED: &[u8] = b"\0\0\0\0\x0b\x0a\x09\x0a\x01b\x1a\x04full";

/// Answers with a message and then status 0, or at once with another status.
async fn store(answer: Result<&'static [u8], u16>, tls: Option<TlsAcceptor>) -> String {
    let converse = move |stream| {
        let tls = tls.clone();
        async move {
            let mut connection = h2::server::handshake(secure(stream, tls).await.unwrap()).await.unwrap();
            let (request, mut respond) = connection.accept().await.unwrap().unwrap();
            tokio::spawn(async move { while connection.accept().await.is_some() {} });
            assert_eq!(request.uri().path(), "/logbackup.LogBackup/FlushNow");
            assert_eq!(request.into_body().data().await.unwrap().unwrap(), &[0; 5][..]);
            match answer {
                Ok(message) => {
                    let mut body = respond.send_response(Response::new(()), false).unwrap();
                    body.send_data(Bytes::from_static(message), false).unwrap();
                    body.send_trailers(HeaderMap::from_iter([("grpc-status".parse().unwrap(), 0.into())]))
                        .unwrap();
                }
                Err(status) => {
                    let response = Response::builder()
                        .header("grpc-status", status)
                        .header("grpc-message", "too%20busy");
                    respond.send_response(response.body(()).unwrap(), true).unwrap();
                }
            }
        }
    };
    listen(converse).await
}

#[tokio::test]
async fn a_flush_succeeds_if_every_task_did_or_the_store_cannot_flush() {
    for (answer, outcome) in [
        (Ok(FLUSHED), Ok(())),
        (Ok(&[0; 5]), Ok(())),
        (Err(12), Ok(())),
        (Ok(FAILED), Err(Cause::Declined("task b: full".into()))),
        (Err(14), Err(Cause::Declined("gRPC status 14: too busy".into()))),
    ] {
        let tikv = TiKv::new(&http(), &format!("http://{}", store(answer, None).await));

        assert_eq!(tikv.flush_log_backup().await.map_err(|error| error.cause), outcome);
    }
}

#[tokio::test]
async fn a_flush_works_over_tls_and_through_a_proxy() {
    let identity = Authority::new().issue();
    let secured = store(Ok(FLUSHED), Some(Arc::new(identity.server_config().unwrap()).into())).await;
    let proxy = tunnel("db-tikv-0:20160", &store(Ok(FLUSHED), None).await).await;

    TiKv::new(&Connector::new(None).with_identity(&identity).unwrap(), &format!("https://{secured}"))
        .flush_log_backup()
        .await
        .unwrap();
    TiKv::new(&proxy.plain(), "http://db-tikv-0:20160").flush_log_backup().await.unwrap();
}
