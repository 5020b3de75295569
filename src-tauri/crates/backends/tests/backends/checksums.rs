use slipway_backends::checksum_in;

#[test]
fn each_makers_layout_is_read() {
    let [wanted, other] = ["ab", "cd"].map(|digits| digits.repeat(32));
    let signed = format!(
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n{other}  runc.arm64.asc\n{other}  runc.amd64\n\
         {wanted}  runc.arm64\n-----BEGIN PGP SIGNATURE-----\n"
    );
    for text in [wanted.clone(), format!("{wanted}  runc.arm64\n"), format!("{wanted} *runc.arm64\r\n"), signed] {
        assert_eq!(checksum_in(&text, "runc.arm64").as_ref(), Some(&wanted), "{text}");
    }
    for text in [format!("{other}  runc.amd64"), "<html>Sign in</html>".into(), "abcd".into()] {
        assert_eq!(checksum_in(&text, "runc.arm64"), None, "{text}");
    }
}
