use slipway_clouds::assignments::{assignments, bare_token};

#[test]
fn assignments_are_read_as_shells_write_them_and_never_run() {
    let text = "# A=no\r\nexport A='x $y'  # why\r\nset b=\"q r\"\n$env:C = \"p\"\nD=$(id)\nE=\"${E:-x}\"\nF=a\\$b;\necho G=1\n";
    let read = Vec::from_iter(assignments(text).into_iter().map(|(name, value)| format!("{name}={value}")));
    assert_eq!(read, ["A=x $y", "B=q r", "C=p", "F=a$b"]);
}

#[test]
fn a_bare_token_is_one_word() {
    let read = ["# mine\r\n 'ab_1' \r\n", "Bearer ab_1", "two words", "A=b", ""].map(bare_token);
    assert_eq!(read, [Some("ab_1"), Some("ab_1"), None, None, None]);
}
