//! `~/.ssh/config` and failed dials, seen through closed and silent ports on the loopback.

use slipway_model::{ErrorCode, SshSettings};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpSocket};

use crate::user::{User, fails};

/// Bound, so that nothing else takes it, but not listening.
fn closed_port() -> (TcpSocket, u16) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let port = socket.local_addr().unwrap().port();
    (socket, port)
}

fn on_port(port: u16) -> SshSettings {
    SshSettings { port: Some(port), ..Default::default() }
}

#[tokio::test]
async fn takes_the_first_value_that_applies_and_passes_over_the_rest() {
    let (user, (_right, right), (_wrong, wrong)) = (User::new(), closed_port(), closed_port());
    user.shell("mkdir '.ssh/my hosts'");
    user.write(".ssh/my hosts/a.conf", &format!("Host 127.0.0.*\nPort {right}\nHost other\nPort {wrong}"));
    for config in [
        format!("\u{feff}Host 127.0.0.1\r\n\tPORT = {right} # why not\r\n  Port {wrong}\r\nHost *\r\nPort {wrong}"),
        format!("AddKeysToAgent confirm\nForwardAgent ~/sock\nUseKeychain yes\nNewThing \"\nCompression\nPort={right}"),
        format!("Host * !127.0.0.1\nPort {wrong}\nProxyCommand nc %h %p\nHost other 127.0.0.?\nPort {right}"),
        format!("Host *\nUser a\nMatch host other\nPort {wrong}\nProxyCommand nc\nMatch all\nPort {right}"),
        format!("# mine\rHost other\rPort {wrong}\rHost *\rPort {right}\r"),
        format!("Include absent \"my hosts/*.conf\"\nPort {wrong}"),
        format!("Host other\nInclude config\nHost *\nProxyJump none\nProxyCommand nc\nPort {right}"),
    ] {
        user.write(".ssh/config", &config);
        let dialled = user.session("127.0.0.1", &SshSettings::default()).await;
        fails(
            dialled,
            ErrorCode::Unreachable,
            &[&format!("127.0.0.1: The machine refused the connection on port {right}.")],
        );
    }
}

#[tokio::test]
async fn the_profile_wins() {
    let (user, (_socket, port)) = (User::new(), closed_port());
    user.write(".ssh/config", "Host node\n  HostName 127.0.0.1\n  Port 1\n  ProxyCommand nc %h %p\n");
    fails(
        user.session("node", &on_port(port)).await,
        ErrorCode::Unsupported,
        &["node: ", "config line 4", "ProxyJump"],
    );
    let direct = SshSettings { jump: Some("none".to_owned()), ..on_port(port) };
    fails(user.session("node", &direct).await, ErrorCode::Unreachable, &["node: ", &format!("port {port}")]);
}

#[tokio::test]
async fn names_what_is_wrong_with_a_route() {
    let (user, (_socket, port)) = (User::new(), closed_port());
    for (config, words) in [
        ("\nPort twenty-two", "config line 2"),
        ("Include config", "include each other"),
        ("ProxyJump gate", "gate is reached through itself"),
        ("Host b\nProxyJump a\nHost a\nProxyJump b\nHost *\nProxyJump a", "a is reached through itself"),
        ("Host node\nProxyJump a,b,c,d,e,f,g,h,i", "more than 8"),
        ("Host node\nProxyJump gate:ssh", "`gate:ssh` is not a jump host"),
    ] {
        user.write(".ssh/config", &format!("{config}\nHost *\nHostName 127.0.0.1\nPort {port}"));
        fails(user.session("node", &SshSettings::default()).await, ErrorCode::BadInput, &[words]);
    }
}

#[tokio::test]
async fn blames_the_jump_host_that_is_down() {
    let (user, (_socket, port)) = (User::new(), closed_port());
    let settings = SshSettings { jump: Some(format!("ssh://me@[127.0.0.1]:{port}, second")), ..Default::default() };
    fails(user.session("node", &settings).await, ErrorCode::Unreachable, &["127.0.0.1: The jump host refused"]);
}

#[tokio::test]
async fn gives_up_on_a_port_that_says_nothing() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let dialled = User::new().session("127.0.0.1", &on_port(listener.local_addr().unwrap().port())).await;
    fails(dialled, ErrorCode::Unreachable, &["did not answer as an SSH server", "10 seconds"]);
}

#[tokio::test]
async fn says_when_a_port_is_not_ssh() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let settings = on_port(listener.local_addr().unwrap().port());
    tokio::spawn(async move { listener.accept().await?.0.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").await });
    fails(User::new().session("127.0.0.1", &settings).await, ErrorCode::Unreachable, &["that sshd is what listens"]);
}
