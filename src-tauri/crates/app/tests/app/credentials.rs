use slipway_model::{ClusterRecord, ErrorCode, NewCredential, Profile};
use slipway_store::Store;

use crate::{PROFILE, app};

#[tokio::test]
async fn a_rename_follows_into_what_uses_it_and_a_cluster_blocks_removal() {
    let (app, folder) = app();
    let key = app.add_credential(" old ".into(), NewCredential::Generate).await.unwrap();
    assert!(key.public_key.unwrap().starts_with("ssh-ed25519 "));
    assert_eq!(app.add_credential("old".into(), NewCredential::Generate).await.unwrap_err().code, ErrorCode::Conflict);
    app.save_profile(PROFILE.into(), None).await.unwrap();
    let profile = Profile::parse(PROFILE).unwrap();
    let record =
        ClusterRecord { id: "id".into(), profile, kubernetes: None, resolved: Default::default(), created_at: 0 };
    Store::open(&folder.path().join("data")).unwrap().save_cluster(&record).unwrap();

    app.rename_credential("old".into(), "new".into()).await.unwrap();
    assert_eq!(app.profiles().await.unwrap()[0].text, PROFILE.replace("old", "new"));
    // A name that YAML would read as something else makes the text be written afresh.
    app.rename_credential("new".into(), "a, b: c".into()).await.unwrap();
    let saved = Profile::parse(&app.profiles().await.unwrap()[0].text).unwrap();
    assert_eq!(saved.ssh.unwrap().sudo_credential.as_deref(), Some("a, b: c"));
    let used = app.credentials().await.unwrap().remove(0);
    assert_eq!((used.clusters, used.profiles), (vec!["demo".to_owned()], vec!["demo".to_owned()]));

    assert_eq!(app.remove_credential("a, b: c".into()).await.unwrap_err().code, ErrorCode::Conflict);
    app.forget("demo".into()).await.unwrap();
    app.remove_credential("a, b: c".into()).await.unwrap();
    assert_eq!(app.credentials().await.unwrap(), []);
}
