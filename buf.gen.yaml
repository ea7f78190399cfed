version: v2
clean: true
inputs:
  - directory: proto
  - directory: proto/third_party
plugins:
  - local: protoc-gen-es
    out: src/gen
    opt:
      - target=ts
      - import_extension=js
  - local: [node, scripts/protoc-gen-comments.mjs]
    out: src/gen
    strategy: all
  - local: [node, scripts/protoc-gen-python.mjs]
    out: sdks/python/src/caproute/v1
    strategy: all
