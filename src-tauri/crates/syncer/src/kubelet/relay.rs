//! Passes one request on to the host's API. After an upgrade it copies bytes, and so knows no streaming protocol.

use std::io;

use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::BodyExt;
use hyper_util::rt::TokioIo;
use kube::client::Body;
use slipway_model::deepest_cause;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional},
    time::timeout,
};

use super::{
    Caller,
    route::{Route, route},
};
use crate::{
    Syncer,
    events::in_tenant_words,
    json::{annotation, text, uid},
    kinds::Kind,
    names::UID,
    pods::share_container,
    side::{REQUEST_DEADLINE, parse},
};

/// Go's limit. The command of an exec is in the head.
const LONGEST_HEAD: usize = 1 << 20;
const MOST_HEADERS: usize = 100;

pub struct Head {
    method: String,
    target: String,
    /// Only those that negotiate an upgrade. No credential and no impersonation gets to the host.
    headers: HeaderMap,
    /// What was read beyond it.
    early: Vec<u8>,
}

fn negotiates(header: &HeaderName) -> bool {
    let name = header.as_str();
    matches!(name, "connection" | "upgrade" | "x-stream-protocol-version") || name.starts_with("sec-websocket-")
}

pub async fn read_head(caller: &mut Caller) -> io::Result<Head> {
    let mut bytes = Vec::with_capacity(4096);
    while bytes.len() < LONGEST_HEAD && caller.read_buf(&mut bytes).await? > 0 {
        if let Some(head) = parse_head(&bytes)? {
            return Ok(head);
        }
    }
    Err(io::ErrorKind::InvalidData.into())
}

/// `None` while it is incomplete.
fn parse_head(bytes: &[u8]) -> io::Result<Option<Head>> {
    let mut slots = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut request = httparse::Request::new(&mut slots);
    let parsed = request.parse(bytes).map_err(|_| io::Error::from(io::ErrorKind::InvalidData))?;
    let httparse::Status::Complete(length) = parsed else { return Ok(None) };
    let mut headers = HeaderMap::new();
    for header in request.headers.iter() {
        if let Ok(name) = HeaderName::from_bytes(header.name.as_bytes())
            && let Ok(value) = HeaderValue::from_bytes(header.value)
            && negotiates(&name)
        {
            headers.append(name, value);
        }
    }
    let (method, target) = (request.method.unwrap_or_default().into(), request.path.unwrap_or_default().into());
    Ok(Some(Head { method, target, headers, early: bytes[length..].to_vec() }))
}

pub async fn answer(syncer: &Syncer, caller: &mut Caller, head: Head) -> io::Result<()> {
    let (Some(route), "GET" | "POST") = (route(&head.target), head.method.as_str()) else {
        let why = "A nested cluster's nodes serve only logs, exec, attach and port-forward.";
        return refuse(caller, StatusCode::NOT_FOUND, why).await;
    };
    if let Some(why) = why_not_served(syncer, &route) {
        return refuse(caller, StatusCode::NOT_FOUND, &why).await;
    }
    let copy = syncer.key_on_host(&route.pod);
    let method = if head.method == "GET" { Method::GET } else { Method::POST };
    let request = Request::builder().method(method).uri(Kind::Pod.path(&copy) + &route.rest);
    let mut request = request.body(Body::empty()).map_err(io::Error::other)?;
    *request.headers_mut() = head.headers;
    let sent = timeout(REQUEST_DEADLINE, syncer.host.client.send(request)).await;
    let response = match sent {
        Ok(Ok(response)) => response,
        Ok(Err(error)) => {
            let why = format!("The host's API cannot be reached: {}.", deepest_cause(&error));
            return refuse(caller, StatusCode::BAD_GATEWAY, &why).await;
        }
        Err(_) => return refuse(caller, StatusCode::GATEWAY_TIMEOUT, "The host's API did not answer.").await,
    };
    match response.status() {
        StatusCode::SWITCHING_PROTOCOLS => splice(caller, response, &head.early).await,
        StatusCode::OK => stream(caller, response.into_body()).await,
        status => {
            let body = response.into_body().collect_bytes().await.unwrap_or_default();
            let body = String::from_utf8_lossy(&body).into_owned();
            // The API answers with a Status, where a kubelet has plain words.
            let why = parse(&body).map(|status| text(&status["message"]).to_owned()).unwrap_or(body);
            refuse(caller, status, &in_tenant_words(syncer, &route.pod, &why)).await
        }
    }
}

/// Through `nodes/NAME/proxy`, the tenant's API server passes on any path without a look at the pod.
fn why_not_served(syncer: &Syncer, route: &Route) -> Option<String> {
    let original = syncer.tenant.cached(Kind::Pod, &route.pod);
    let copy = syncer.host.cached(Kind::Pod, &syncer.key_on_host(&route.pod));
    let Some((original, copy)) = original.zip(copy).filter(|(original, copy)| annotation(copy, UID) == uid(original))
    else {
        return Some(format!("The pod {} is not in the host.", route.pod));
    };
    let container = route.container.as_deref()?;
    (!share_container(&original, &copy, container))
        .then(|| format!("The pod {} has no container {container:?}.", route.pod))
}

pub async fn refuse(caller: &mut Caller, status: StatusCode, why: &str) -> io::Result<()> {
    let answer = format!("{}Content-Length: {}\r\n\r\n{why}", opening(status), why.len());
    send(caller, answer.as_bytes()).await
}

fn opening(status: StatusCode) -> String {
    format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Type: text/plain\r\n")
}

async fn send(caller: &mut Caller, bytes: &[u8]) -> io::Result<()> {
    caller.write_all(bytes).await?;
    caller.flush().await
}

/// In chunks, so that a log that was cut short does not look complete.
async fn stream(caller: &mut Caller, mut body: Body) -> io::Result<()> {
    let head = opening(StatusCode::OK) + "Transfer-Encoding: chunked\r\n\r\n";
    send(caller, head.as_bytes()).await?;
    loop {
        let frame = tokio::select! {
            frame = body.frame() => frame,
            // A followed log can be silent for days, so only reading shows that the caller has gone.
            _ = caller.read_u8() => return Ok(()),
        };
        let Some(frame) = frame else { return send(caller, b"0\r\n\r\n").await };
        let data = frame.map_err(io::Error::other)?.into_data().unwrap_or_default();
        if !data.is_empty() {
            let size = format!("{:x}\r\n", data.len());
            let chunk = [size.as_bytes(), &data[..], &b"\r\n"[..]].concat();
            send(caller, &chunk).await?;
        }
    }
}

async fn splice(caller: &mut Caller, response: Response<Body>, early: &[u8]) -> io::Result<()> {
    let mut head = b"HTTP/1.1 101 Switching Protocols\r\n".to_vec();
    for (name, value) in response.headers() {
        if negotiates(name) {
            head.extend([name.as_str().as_bytes(), &b": "[..], value.as_bytes(), &b"\r\n"[..]].concat());
        }
    }
    head.extend_from_slice(b"\r\n");
    let mut host = TokioIo::new(hyper::upgrade::on(response).await.map_err(io::Error::other)?);
    send(caller, &head).await?;
    host.write_all(early).await?;
    host.flush().await?;
    copy_bidirectional(caller, &mut host).await.map(drop)
}
