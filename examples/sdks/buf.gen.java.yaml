# Needs protoc and grpc_java_plugin on PATH. See docs/sdks.md.
version: v2
managed:
  enabled: true
  override:
    # Without this, buf would put "com." in front.
    - file_option: java_package
      value: caproute.v1
inputs:
  - directory: proto
plugins:
  - protoc_builtin: java
    out: build/sdks/java
  - local: grpc_java_plugin
    out: build/sdks/java
