use serde_json::json;
use slipway_model::ErrorCode;

#[test]
fn the_generated_types_are_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../ui/src/lib/api/generated.ts");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(path, slipway_app::typescript()).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == slipway_app::typescript(), "generated.ts is out of date: run ./x types");
}

#[tokio::test]
async fn a_call_takes_and_returns_json_and_fails_with_a_code() {
    let (app, _folder) = crate::app();
    let pasted = app.call("parse_addresses", json!({"text": "10.0.0.1-2"})).await.unwrap();
    assert_eq!(pasted["hosts"], json!(["10.0.0.1", "10.0.0.2"]));
    assert_eq!(app.call("status", json!({"name": "none"})).await.unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(app.call("status", json!({})).await.unwrap_err().code, ErrorCode::BadInput);
}
