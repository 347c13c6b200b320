; A byte order mark and CRLF.
define void @f() {
  ret i32
}
