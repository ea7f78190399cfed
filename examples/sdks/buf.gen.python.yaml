# Needs protoc and grpc_python_plugin on PATH. See docs/reference/sdks.md.
version: v2
inputs:
  - directory: proto
plugins:
  - protoc_builtin: python
    out: build/sdks/python
  - protoc_builtin: pyi
    out: build/sdks/python
  - local: grpc_python_plugin
    out: build/sdks/python
