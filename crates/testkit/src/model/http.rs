//! A server on loopback whose responses can be streamed or held back. One request a connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::Value;

pub struct Server {
    address: SocketAddr,
    closed: Arc<AtomicBool>,
}

impl Server {
    pub fn start(handle: impl Fn(Request) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let address = listener.local_addr().expect("it is bound");
        let (handle, closed) = (Arc::new(handle), Arc::new(AtomicBool::new(false)));
        let is_closed = closed.clone();
        thread::spawn(move || {
            let streams = listener.incoming().flatten();
            for stream in streams.take_while(|_| !is_closed.load(Ordering::SeqCst)) {
                let handle = handle.clone();
                thread::spawn(move || Request::read(stream).map(&*handle));
            }
        });
        Self { address, closed }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.closed.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

pub struct Request {
    pub method: String,
    /// Without the query.
    pub path: String,
    /// Null unless it is JSON.
    pub body: Value,
    head: Vec<String>,
    stream: TcpStream,
}

impl Request {
    fn read(stream: TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(&stream);
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let mut words = head
            .first()
            .ok_or(io::ErrorKind::UnexpectedEof)?
            .split([' ', '?']);
        let mut word = || words.next().unwrap_or_default().to_string();
        let (method, path) = (word(), word());
        let length = header(&head, "content-length").and_then(|it| it.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body)?;
        Ok(Self {
            method,
            path,
            body: serde_json::from_slice(&body).unwrap_or_default(),
            head,
            stream,
        })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.head, name)
    }

    pub fn respond(self, status: u16, body: &Value) {
        self.respond_with(status, "application/json", &body.to_string());
    }

    pub(crate) fn respond_with(mut self, status: u16, kind: &str, body: &str) {
        self.begin(status, kind);
        self.send(body);
    }

    pub(super) fn begin(&mut self, status: u16, kind: &str) {
        self.send(&format!(
            "HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nConnection: close\r\n\r\n"
        ));
    }

    /// A client that has been cancelled has hung up, which is no fault.
    pub(super) fn send(&mut self, text: &str) {
        let _ = self.stream.write_all(text.as_bytes());
    }

    pub(super) fn end(&mut self) {
        let _ = self.stream.shutdown(std::net::Shutdown::Write);
    }
}

fn header<'a>(head: &'a [String], name: &str) -> Option<&'a str> {
    let mut fields = head.iter().filter_map(|line| line.split_once(':'));
    let (_, value) = fields.find(|(field, _)| field.eq_ignore_ascii_case(name))?;
    Some(value.trim())
}
