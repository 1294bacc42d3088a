//! A listening port whose connections lead somewhere else.

use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::{io, thread};

pub(crate) type Dial = Box<dyn Fn(SocketAddr) -> io::Result<TcpStream> + Send>;

/// Joins each connection to one from `connect`, or closes it if there is none to be had.
pub(crate) fn forward(door: &TcpListener, connect: impl Fn() -> io::Result<TcpStream>) {
    let join = |outside: TcpStream| -> io::Result<()> {
        let inside = connect()?;
        for (mut from, mut to) in [(outside.try_clone()?, inside.try_clone()?), (inside, outside)] {
            to.set_nodelay(true)?;
            thread::spawn(move || {
                io::copy(&mut from, &mut to).ok();
                to.shutdown(Shutdown::Both).ok();
            });
        }
        Ok(())
    };
    for connection in door.incoming() {
        if let Err(error) = connection.and_then(join) {
            eprintln!("cannot forward a connection: {error}");
        }
    }
}
