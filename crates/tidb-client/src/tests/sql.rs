use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::{http, listen, tunnel};
use crate::{Cause, set_root_password};

const GREETING: &[u8] =
    b"\x0a8.0.11-TiDB\0\x01\0\0\0saltsalt\0\x0f\xa2\x2e\x02\0\x08\0\x15\0\0\0\0\0\0\0\0\0\0\
    saltsaltsalt\0mysql_native_password\0";
const OK: &[u8] = b"\0\0\0\x02\0\0\0";
const ACCESS_DENIED: &[u8] = b"\xff\x15\x04#28000Access denied";
const TOO_MANY_CONNECTIONS: &[u8] = b"\xff\x10\x04#08004Too many connections";
const SYNTAX_ERROR: &[u8] = b"\xff\x28\x04#42000near '*2470C0C06DEE'";

async fn send(stream: &mut TcpStream, sequence: u8, packet: &[u8]) {
    stream.write_all(&[&[packet.len() as u8, 0, 0, sequence], packet].concat()).await.unwrap();
}

async fn receive(stream: &mut TcpStream) -> Option<Vec<u8>> {
    let mut packet = vec![0; (stream.read_u32_le().await.ok()? & 0xff_ffff) as usize];
    stream.read_exact(&mut packet).await.ok().map(|_| packet)
}

/// Gives these answers to a login and to a statement. Returns its address and the statements it gets.
async fn server(to_login: &'static [u8], to_statement: &'static [u8]) -> (String, UnboundedReceiver<String>) {
    let (record, statements) = unbounded_channel();
    let converse = move |mut stream| {
        let record = record.clone();
        async move {
            send(&mut stream, 0, GREETING).await;
            receive(&mut stream).await.unwrap();
            send(&mut stream, 2, to_login).await;
            while let Some([3, statement @ ..]) = receive(&mut stream).await.as_deref() {
                let _ = record.send(String::from_utf8_lossy(statement).into_owned());
                send(&mut stream, 1, to_statement).await;
            }
        }
    };
    (listen(converse).await, statements)
}

#[tokio::test]
async fn only_the_passwords_hash_is_sent_even_through_a_proxy() {
    let (address, mut statements) = server(OK, OK).await;

    set_root_password(&tunnel("db-tidb:4000", &address).await.plain(), "db-tidb", 4000, b"password")
        .await
        .unwrap();

    assert_eq!(
        statements.try_recv().unwrap(),
        "ALTER USER 'root'@'%' IDENTIFIED WITH mysql_native_password AS '*2470C0C06DEE42FD1618BB99005ADCA2EC9D1E19'"
    );
}

#[tokio::test]
async fn access_denied_counts_as_done_and_no_error_quotes_the_statement() {
    for (to_login, to_statement, outcome) in [
        (ACCESS_DENIED, OK, Ok(())),
        (TOO_MANY_CONNECTIONS, OK, Err(Cause::Declined("ERROR 1040 (08004): Too many connections".into()))),
        (OK, SYNTAX_ERROR, Err(Cause::Declined("the server refused with SQL error 1064".into()))),
    ] {
        let (address, _) = server(to_login, to_statement).await;
        let (host, port) = address.split_once(':').unwrap();

        assert_eq!(
            set_root_password(&http(), host, port.parse().unwrap(), b"password")
                .await
                .map_err(|error| error.cause),
            outcome
        );
    }
}
