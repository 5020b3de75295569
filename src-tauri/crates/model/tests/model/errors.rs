use std::{fmt, io};

use slipway_model::{Error, Secret, deepest_cause};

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
fn a_librarys_error_is_told_by_its_cause_and_a_cut_connection_in_plain_words() {
    #[derive(Debug)]
    struct Failed(io::Error);
    impl fmt::Display for Failed {
        fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("error sending request")
        }
    }
    impl std::error::Error for Failed {
        fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(&self.0)
        }
    }
    let told = |kind, words| deepest_cause(&Failed(io::Error::new(kind, words)));
    assert_eq!(told(io::ErrorKind::ConnectionRefused, "refused"), "refused");
    assert_eq!(told(io::ErrorKind::UnexpectedEof, "no close_notify: https://docs.rs/rustls"), "the connection was cut");
}

#[test]
fn a_secret_does_not_print() {
    assert!(!format!("{:?}", Secret::new("hunter2")).contains("hunter2"));
}
