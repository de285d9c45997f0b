# shellcheck shell=bash
# Prints all that write.sh stored.
set -euo pipefail

hdfs dfs -ls -R /
hdfs dfs -stat '%n %o' '/data/*'
hdfs dfs -text '/data/*' '/counts/*' | sha256sum
shell() { hbase shell -n <<<"$1" | grep -v ^Took; }
shell "describe_namespace 'ns'; list.each { |name| describe name }; list_snapshots"
shell "clone_snapshot 'saved', 'clone'; get_counter 'loaded', 'counter', 'f:n'"
for table in loaded ns:t clone; do
  shell "count '$table'; scan '$table', {VERSIONS => 3, LIMIT => 3, MAXLENGTH => 80}" | cut -c-120
  shell "scan '$table', {RAW => true, VERSIONS => 9}" | sha256sum
done
