define void @cut(
