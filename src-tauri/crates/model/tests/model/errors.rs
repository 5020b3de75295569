use slipway_model::{Error, Secret};

#[test]
fn problems_are_flattened_and_retried_only_if_all_are_transient() {
    let [a, b, c] = ["a", "b", "c"].map(Error::bad_input);
    assert_eq!(Error::all([]), Ok(()));
    assert_eq!(Error::all([a.clone(), a.clone()]), Err(a.clone()));
    let two = Error::all([a.transient(), b.transient()]).unwrap_err();
    assert!(two.transient);
    let three = Error::all([two, c]).unwrap_err();
    assert_eq!((three.problems.len(), three.transient), (3, false));
}

#[test]
fn a_secret_does_not_print() {
    assert!(!format!("{:?}", Secret::new("hunter2")).contains("hunter2"));
}
