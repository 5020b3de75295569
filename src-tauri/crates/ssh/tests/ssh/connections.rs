//! The pool, its channels and tunnels, and peers that go away.

use futures::future::{join_all, try_join_all};
use slipway_model::ErrorCode;
use slipway_ssh::Session;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::sync::Notify;

use crate::lab::{Machine, ops};
use crate::user::{User, fails, stdout};

/// Starts a script and abandons it once it has logged a line.
async fn abandon(session: &Session, script: &str) {
    let logged = Notify::new();
    let log = |_: &str| logged.notify_one();
    tokio::select! {
        output = session.run(script, &log) => panic!("it ended: {output:?}"),
        () = logged.notified() => {}
    }
}

async fn greeting(port: u16) -> [u8; 7] {
    let mut greeting = [0; 7];
    TcpStream::connect(("127.0.0.1", port)).await.unwrap().read_exact(&mut greeting).await.unwrap();
    greeting
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn callers_share_one_connection() {
    let (user, machine, settings) = (User::new(), Machine::boot(60), ops());
    let (address, connector) = (&machine.address, user.connector());
    let sessions = try_join_all((0..30).map(|_| connector.session(address, &settings))).await.unwrap();
    let count_peers = "touch /run/peer.$$; sleep 0.2; peers=(/run/peer.*); echo ${#peers[@]}; rm /run/peer.$$";
    let peers = join_all(sessions.iter().map(|session| stdout(session, count_peers))).await;
    assert!(peers.iter().all(|count| count.trim().parse::<u8>().unwrap() <= 8), "{peers:?}");
    assert_eq!(machine.logins(), 1);

    connector.test(address, &settings).await.unwrap();
    connector.session(address, &settings).await.unwrap();
    assert_eq!(machine.logins(), 2);
    connector.drop_connections();
    connector.session(address, &settings).await.unwrap();
    assert_eq!(machine.logins(), 3);

    machine.configure_sshd("MaxSessions 1");
    let session = user.session(address, &settings).await.unwrap();
    assert_eq!(join_all((0..12).map(|_| stdout(&session, "echo ok"))).await, ["ok\n"; 12]);
    abandon(&session, "echo started >&2; sleep 600").await;
    assert_eq!(stdout(&session, "echo ok").await, "ok\n");
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn dropping_a_run_closes_its_channel() {
    let (user, machine) = (User::new(), Machine::boot(61));
    let session = user.session(&machine.address, &ops()).await.unwrap();
    abandon(&session, "exec 9>/run/held; flock 9; while echo data; do echo line >&2; sleep 0.05; done").await;
    assert_eq!(stdout(&session, "flock -w 30 /run/held echo ended").await, "ended\n");
    assert_eq!(machine.logins(), 1);
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn sessions_and_tunnels_outlive_a_power_cut() {
    let (user, machine, settings) = (User::new(), Machine::boot(62), ops());
    let (address, connector) = (&machine.address, user.connector());
    let session = connector.session(address, &settings).await.unwrap();
    assert!(session.can_forward(6443).await.unwrap() && !session.is_jumped());
    let tunnel = connector.tunnel(address, &settings, 0, 22).await.unwrap();
    let port = tunnel.port();
    assert_eq!(&greeting(port).await, b"SSH-2.0");
    fails(connector.tunnel(address, &settings, port, 22).await, ErrorCode::Conflict, &[&port.to_string()]);

    machine.power_cycle();
    assert_eq!(stdout(&session, "echo back").await, "back\n");
    machine.power_cycle();
    assert_eq!(&greeting(port).await, b"SSH-2.0");
    drop(tunnel);
    tokio::task::yield_now().await;
    assert!(TcpStream::connect(("127.0.0.1", port)).await.is_err());

    for setting in ["DisableForwarding yes", "AllowTcpForwarding no", "PermitOpen 127.0.0.1:1"] {
        machine.configure_sshd(setting);
        connector.drop_connections();
        assert!(!connector.session(address, &settings).await.unwrap().can_forward(22).await.unwrap());
        let name = setting.split(' ').next().unwrap();
        fails(connector.tunnel(address, &settings, 0, 22).await, ErrorCode::Preflight, &[name]);
    }
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_peer_that_falls_silent_fails_the_run() {
    let (user, machine) = (User::new(), Machine::boot(63));
    let session = user.session(&machine.address, &ops()).await.unwrap();
    let cut = session.run("echo started >&2; sleep 600", &|_| machine.lab("cut")).await;
    fails(cut, ErrorCode::Unreachable, &[&machine.address, "was lost"]);
    machine.lab("mend");
    assert_eq!(stdout(&session, "echo back").await, "back\n");
}
