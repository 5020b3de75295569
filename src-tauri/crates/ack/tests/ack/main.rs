//! What the backend decides without asking ACK. `tests/ack` at the project's root runs it against a fake.

use ipnet::Ipv4Net;
use slipway_ack::{closed, network::services, releases};
use slipway_model::{Error, ErrorCode};

fn range(text: &str) -> Ipv4Net {
    text.parse().unwrap()
}

#[test]
fn services_keep_clear_of_the_vpc_and_its_clusters() {
    assert_eq!(services(None, &[]), Ok(range("172.19.0.0/20")));
    assert_eq!(services(None, &[range("172.19.0.0/20")]), Ok(range("172.19.16.0/20")));
    assert_eq!(services(None, &[range("172.16.0.0/12")]), Ok(range("192.168.0.0/20")));
    assert_eq!(services(Some(range("10.1.0.0/24")), &[range("10.2.0.0/16")]), Ok(range("10.1.0.0/24")));
    assert!(services(Some(range("10.2.3.0/24")), &[range("10.2.0.0/16")]).is_err());
    assert!(services(None, &["172.16.0.0/12", "192.168.0.0/16", "10.0.0.0/8"].map(range)).is_err());
}

#[test]
fn the_newest_release_that_the_profile_allows_is_taken() {
    let names =
        ["1.34.1-aliyun.9", "1.34.1-aliyun.10", "1.33.3-aliyun.1", "1.33.10-aliyun.1", "1.30.1-aliyun.1", "next"];
    let names = names.map(String::from);
    let newest = |asked: Option<&str>| releases::newest(&names, asked.map(|text| text.parse().unwrap())).cloned();
    assert_eq!(newest(None).as_deref(), Some("1.34.1-aliyun.10"));
    assert_eq!(newest(Some("1.33")).as_deref(), Some("1.33.10-aliyun.1"));
    assert_eq!(newest(Some("1.33.3")).as_deref(), Some("1.33.3-aliyun.1"));
    assert_eq!((newest(Some("1.34.2")), newest(Some("1.30"))), (None, None));
}

#[test]
fn only_a_refusal_that_speaks_of_the_closure_is_explained_by_it() {
    let explained = |code, words: &str| closed::explain(Error::new(code, words)).code;
    for words in ["Not available to new users.", "Serverless clusters can no longer be created.", "不支持新用户创建"]
    {
        assert_eq!(explained(ErrorCode::Cloud, words), ErrorCode::Unsupported, "{words}");
    }
    for words in ["acs:ram::1:user/ops is not allowed to create it.", "The task is closed.", "The vSwitch is full."] {
        assert_eq!(explained(ErrorCode::Forbidden, words), ErrorCode::Forbidden, "{words}");
    }
}
