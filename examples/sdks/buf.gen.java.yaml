# Needs protoc and grpc_java_plugin on PATH. See docs/reference/sdks.md.
version: v2
inputs:
  - directory: proto
plugins:
  - protoc_builtin: java
    out: build/sdks/java
  - local: grpc_java_plugin
    out: build/sdks/java
