//! One unary gRPC call, on a connection of its own.

use bytes::{BufMut, Bytes};
use http::{HeaderMap, Request, header};
use percent_encoding::percent_decode;
use prost::Message;
use tokio::io::{AsyncRead, AsyncWrite};

/// A byte that says whether a message is compressed, and four for its length.
const PREFIX: usize = 5;
pub const UNIMPLEMENTED: &str = "12";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Broken(#[from] h2::Error),
    #[error("status {0} is not a gRPC answer")]
    Http(u16),
    #[error("the answer is over {0} bytes")]
    TooLarge(usize),
    #[error("the answer cannot be read: {0}")]
    Unreadable(String),
    #[error("{message}")]
    Status { code: String, message: String },
}

/// The head of a call to the method at `url`.
pub fn request(url: &str) -> http::request::Builder {
    Request::post(url).header(header::CONTENT_TYPE, "application/grpc").header(header::TE, "trailers")
}

pub async fn call<T: Message + Default>(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    request: Request<()>,
    message: impl Message,
    largest_answer: usize,
) -> Result<T, Error> {
    let (sender, connection) = h2::client::handshake(stream).await?;
    tokio::spawn(connection);
    let (response, mut outgoing) = sender.ready().await?.send_request(request, false)?;
    // A server may answer before it has read the request. If it has not, waiting for the answer fails too.
    let _ = outgoing.send_data(framed(&message), true);

    let (head, mut incoming) = response.await?.into_parts();
    if !head.status.is_success() {
        return Err(Error::Http(head.status.as_u16()));
    }
    let mut body = Vec::new();
    // An answer without a message has its status in the headers.
    if head.headers.contains_key("grpc-status") {
        return decode(&head.headers, &body);
    }
    while let Some(chunk) = incoming.data().await.transpose()? {
        if body.len() + chunk.len() > largest_answer {
            return Err(Error::TooLarge(largest_answer));
        }
        incoming.flow_control().release_capacity(chunk.len())?;
        body.put(chunk);
    }
    decode(&incoming.trailers().await?.unwrap_or_default(), &body)
}

fn framed(message: &impl Message) -> Bytes {
    let encoded = message.encode_to_vec();
    [&[0], &(encoded.len() as u32).to_be_bytes()[..], &encoded].concat().into()
}

fn decode<T: Message + Default>(trailers: &HeaderMap, body: &[u8]) -> Result<T, Error> {
    let text = |name: &str| {
        let encoded = trailers.get(name).map_or(&[][..], |value| value.as_bytes());
        percent_decode(encoded).decode_utf8_lossy().into_owned()
    };
    match text("grpc-status") {
        code if code == "0" => {
            let message =
                body.get(PREFIX..).ok_or_else(|| Error::Unreadable("there is no message".into()))?;
            T::decode(message).map_err(|error| Error::Unreadable(error.to_string()))
        }
        code => Err(Error::Status { code, message: text("grpc-message") }),
    }
}
