#!/usr/bin/env bash
# Counts instructions for each row on the benchmark's inputs, which takes some minutes.
# Arguments go to the benchmark's generator, such as -stations-413 FILE.
set -euo pipefail
cd "$(dirname "$0")/../.."
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

go build -o "$dir" ./cmd/rowfold ./scripts/count
go run ./scripts/bench -rowfold "$dir/rowfold" -dir "$dir" -generate -scale 0.02 \
	-only '^main/(challenge-413|challenge-10k|csv-hosts|jsonl|logfmt|access)$' "$@"

count() { "$dir/count" "$@"; }
count -skip 20000 -rows 100000 "$dir"/*-413-*.txt
count -skip 200000 -rows 100000 "$dir"/*-10[k0]*.txt
count -skip 20000 -rows 40000 "$dir"/metrics-*.csv --by host --stat 'count,mean(latency),max(latency),sum(bytes)'
count -skip 6000 -rows 10000 "$dir"/events-*.jsonl --by service,http.status --stat 'count,mean(latency),max(latency)'
count -skip 6000 -rows 10000 "$dir"/app-*.log --by service --stat 'count,mean(ms(took)),max(ms(took))'
count -skip 20000 -rows 10000 "$dir"/access-*.log --by path,status --stat 'count,sum(bytes)'
