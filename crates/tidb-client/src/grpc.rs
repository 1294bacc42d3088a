//! One unary gRPC call, on a connection of its own.

use std::time::Duration;

use bytes::{BufMut, Bytes};
use http::{HeaderMap, Request, header};
use percent_encoding::percent_decode;
use prost::Message;

use crate::connect::Protocol;
use crate::error::excerpt;
use crate::server::LARGEST_ANSWER;
use crate::{Cause, Http};

/// A byte that says whether a message is compressed, and four for its length.
const PREFIX: usize = 5;
const UNIMPLEMENTED: &[u8] = b"12";

/// `None` if the server does not have the method.
pub(crate) async fn call<T: Message + Default>(
    http: &Http,
    url: &str,
    message: impl Message,
    limit: Duration,
) -> Result<Option<T>, Cause> {
    let exchange = async {
        let request = Request::post(url)
            .header(header::CONTENT_TYPE, "application/grpc")
            .header(header::TE, "trailers")
            .body(());
        let request = request.map_err(|error| Cause::Address(error.to_string()))?;
        let (sender, connection) = h2::client::handshake(http.open(request.uri(), Protocol::Http2).await?)
            .await
            .map_err(Cause::broken)?;
        tokio::spawn(connection);
        let (response, mut outgoing) = sender
            .ready()
            .await
            .and_then(|mut sender| sender.send_request(request, false))
            .map_err(Cause::broken)?;
        // A server may answer before it has read the request. If it has not, waiting for the answer fails too.
        let _ = outgoing.send_data(framed(&message), true);

        let (head, mut incoming) = response.await.map_err(Cause::broken)?.into_parts();
        if !head.status.is_success() {
            return Err(Cause::Status { status: head.status.as_u16(), message: "not a gRPC answer".into() });
        }
        let mut body = Vec::new();
        // An answer without a message has its status in the headers.
        if head.headers.contains_key("grpc-status") {
            return decode(&head.headers, &body);
        }
        while let Some(chunk) = incoming.data().await.transpose().map_err(Cause::broken)? {
            if body.len() + chunk.len() > LARGEST_ANSWER {
                return Err(Cause::TooLarge(LARGEST_ANSWER));
            }
            incoming.flow_control().release_capacity(chunk.len()).map_err(Cause::broken)?;
            body.put(chunk);
        }
        decode(&incoming.trailers().await.map_err(Cause::broken)?.unwrap_or_default(), &body)
    };
    tokio::time::timeout(limit, Box::pin(exchange)).await.unwrap_or(Err(Cause::Timeout(limit)))
}

fn framed(message: &impl Message) -> Bytes {
    let encoded = message.encode_to_vec();
    [&[0], &(encoded.len() as u32).to_be_bytes()[..], &encoded].concat().into()
}

fn decode<T: Message + Default>(trailers: &HeaderMap, body: &[u8]) -> Result<Option<T>, Cause> {
    let text = |name: &str| trailers.get(name).map_or(&[][..], |value| value.as_bytes());
    match text("grpc-status") {
        b"0" => {
            let message =
                body.get(PREFIX..).ok_or_else(|| Cause::Unreadable("there is no message".into()))?;
            T::decode(message).map(Some).map_err(|error| Cause::Unreadable(error.to_string()))
        }
        UNIMPLEMENTED => Ok(None),
        status => {
            let message: Vec<u8> = percent_decode(text("grpc-message")).collect();
            Err(Cause::Declined(format!("gRPC status {}: {}", excerpt(status), excerpt(&message))))
        }
    }
}
