#!/usr/bin/env bash
# Usage: results.sh SCRATCH
# Prints the fields of every JSON result that version 1 has, on inputs that fill them.
set -eu
scratch=$1
cd "$(dirname "$0")"
rm -rf "$scratch" && mkdir -p "$scratch"
cp -r corpus "$scratch/in"
echo 'not IR' >"$scratch/in/broken.ll"
echo 'rule broken {' >"$scratch/broken.ldsr"
sed 's/store i32 [^,]*, ptr addrspace(1)/store i32 12345, ptr addrspace(1)/' corpus/shared.ll >"$scratch/wrong.ll"

# Some of these are meant to fail.
json() { lds-opt "$@" --format json 2>/dev/null || true; }

json rewrite corpus/shared.ll -o "$scratch/out.ll" | json-fields rewrite
{
  json explain corpus/saves.ll --with buffer --rule buffer
  json explain corpus/reach.ll --var scratch
} | json-fields explain
{
  json report corpus/saves.ll --with buffer
  json report corpus/shared.ll
} | json-fields report
{
  json verify corpus/shared.ll "$scratch/out.ll"
  json verify corpus/shared.ll "$scratch/wrong.ll"
} | json-fields verify
json facts corpus/shared.ll | json-fields facts
json query 'v: lds used in f: function' corpus/shared.ll | json-fields query
json query 'v: lds' corpus/shared.ll --count | json-fields query-count
{
  json check rules/buffer.ldsr
  json check "$scratch/broken.ldsr"
} | json-fields check
json test examples/trim.ldsr | json-fields test
json rules | json-fields rules
json batch "$scratch/in" -o "$scratch/a" --verify | json-fields batch
json-fields results <"$scratch/a/results.jsonl"
json batch corpus -o "$scratch/b" --with buffer --rules module | json-fields batch
{
  json compare "$scratch/a" "$scratch/b"
  json compare "$scratch/b" "$scratch/a"
} | json-fields compare
