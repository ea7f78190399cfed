version: v2
modules:
  - path: proto
    excludes:
      - proto/third_party
lint:
  use:
    - STANDARD
    - COMMENTS
breaking:
  use:
    - FILE
