//! A proxy on loopback, for HTTP's CONNECT and for SOCKS5. It leads to one server only.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Proxy {
    pub address: SocketAddr,
    tunnels: Arc<AtomicUsize>,
}

impl Proxy {
    pub fn to(server: SocketAddr) -> Proxy {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Proxy { address: listener.local_addr().unwrap(), tunnels: Arc::default() };
        let tunnels = Arc::clone(&proxy.tunnels);
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                tunnels.fetch_add(1, Ordering::SeqCst);
                std::thread::spawn(move || tunnel(client, server));
            }
        });
        proxy
    }

    pub fn tunnels(&self) -> usize {
        self.tunnels.load(Ordering::SeqCst)
    }
}

fn tunnel(mut client: TcpStream, server: SocketAddr) -> io::Result<()> {
    let mut reader = BufReader::new(client.try_clone()?);
    if reader.fill_buf()?.starts_with(&[5]) {
        // RFC 1928: a greeting that offers one method, and then a request for an IPv4 address.
        reader.read_exact(&mut [0; 3])?;
        client.write_all(&[5, 0])?;
        reader.read_exact(&mut [0; 10])?;
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    } else {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head)? > 0 {}
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    }
    let mut from_server = TcpStream::connect(server)?;
    let mut to_server = from_server.try_clone()?;
    std::thread::spawn(move || io::copy(&mut reader, &mut to_server));
    io::copy(&mut from_server, &mut client)?;
    client.shutdown(Shutdown::Write)
}
