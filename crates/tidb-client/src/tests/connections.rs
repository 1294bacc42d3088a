use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpSocket;
use tokio::sync::mpsc;

use super::{Canned, http, listen};
use crate::server::LARGEST_ANSWER;
use crate::{Cause, Connector, Pd, TiDb, parse_proxy};

#[tokio::test]
async fn a_handle_uses_one_connection_and_closes_it_when_dropped() {
    let server = Canned::new(&[("GET /status", 200, "{}")]).await;
    let tidb = TiDb::new(&http(), &server.url);

    assert!(tidb.is_healthy().await.unwrap());
    assert_eq!(tidb.finish_upgrade().await.unwrap_err().status(), Some(404));
    assert!(tidb.is_healthy().await.unwrap());
    drop(tidb);

    tokio::time::timeout(Duration::from_secs(60), server.state.closed.notified()).await.unwrap();
    assert_eq!(server.state.accepted.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn a_kept_connection_that_the_server_drops_is_replaced() {
    let address = listen(async |mut stream| {
        let mut request = [0; 1024];
        assert!(stream.read(&mut request).await.unwrap() > 0);
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").await.unwrap();
        let _second = stream.read(&mut request).await;
    });
    let tidb = TiDb::new(&http(), &format!("http://{}", address.await));

    assert_eq!((tidb.is_healthy().await, tidb.is_healthy().await), (Ok(true), Ok(true)));
}

#[tokio::test]
async fn a_server_that_stops_halfway_times_out_and_is_hung_up_on() {
    let (hung_up, mut noticed) = mpsc::unbounded_channel();
    let address = listen(move |mut stream| {
        let hung_up = hung_up.clone();
        async move {
            assert!(stream.read(&mut [0; 1024]).await.unwrap() > 0);
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 10\r\n\r\n{").await;
            let _ = stream.read_to_end(&mut Vec::new()).await;
            hung_up.send(()).unwrap();
        }
    });
    let limit = Duration::from_secs(1);
    let pd = Pd::new(&http().with_timeout(limit), &format!("http://{}", address.await));

    assert_eq!(pd.members().await.unwrap_err().cause, Cause::Timeout(limit));
    tokio::time::timeout(Duration::from_secs(60), noticed.recv()).await.unwrap();
}

#[tokio::test]
async fn a_closed_port_is_unreachable() {
    let reserved = TcpSocket::new_v4().unwrap();
    reserved.bind("127.0.0.1:0".parse().unwrap()).unwrap();

    let error =
        Pd::new(&http(), &format!("http://{}", reserved.local_addr().unwrap())).members().await.unwrap_err();

    assert!(matches!(error.cause, Cause::Unreachable(_)), "{error}");
}

#[tokio::test]
async fn an_error_names_the_request_and_quotes_a_little_of_the_answer() {
    let long = "word\n".repeat(1000);
    let server =
        Canned::new(&[("GET /pd/api/v1/members", 500, "\"[PD:x]it \\\"broke\\\"\"\n"), ("GET", 503, &long)])
            .await;
    let pd = Pd::new(&http(), &server.url);

    assert_eq!(
        pd.members().await.unwrap_err().to_string(),
        format!("GET {}/pd/api/v1/members: answered 500: [PD:x]it \"broke\"", server.url)
    );
    assert_eq!(
        pd.health().await.unwrap_err().cause,
        Cause::Status { status: 503, message: ["word"; 60].join(" ") }
    );
}

#[tokio::test]
async fn an_answer_past_the_limit_is_refused() {
    let server = Canned::new(&[("GET", 200, &" ".repeat(LARGEST_ANSWER + 1))]).await;

    assert_eq!(
        Pd::new(&http(), &server.url).stores().await.unwrap_err().cause,
        Cause::TooLarge(LARGEST_ANSWER)
    );
}

#[tokio::test]
async fn a_proxy_gets_plain_requests_in_absolute_form() {
    let proxy = Canned::new(&[("GET http://db-tidb-0.shop:10080/status", 200, "")]).await;
    let http = Connector::new(Some(parse_proxy(&proxy.url).unwrap())).plain();

    assert_eq!(TiDb::new(&http, "http://db-tidb-0.shop:10080").is_healthy().await, Ok(true));
}

#[tokio::test]
async fn addresses_that_cannot_work_are_refused() {
    for url in ["", "db-pd:2379", "ftp://127.0.0.1", "http://two words"] {
        assert!(
            matches!(Pd::new(&http(), url).members().await.unwrap_err().cause, Cause::Address(_)),
            "{url}"
        );
    }
    for proxy in ["proxy:3128", "https://proxy", "http://user:secret@proxy"] {
        assert!(parse_proxy(proxy).is_err(), "{proxy}");
    }
}
