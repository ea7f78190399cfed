# Needs protoc-gen-go and protoc-gen-go-grpc on PATH. See docs/reference/sdks.md.
version: v2
managed:
  enabled: true
  override:
    # The import path of the output directory. Change it to one inside your own module.
    - file_option: go_package_prefix
      value: caproutesdk
inputs:
  - directory: proto
plugins:
  - local: protoc-gen-go
    out: build/sdks/go
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: build/sdks/go
    opt: paths=source_relative
