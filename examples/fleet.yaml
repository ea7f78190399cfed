# Apply with: npx caproute apply examples/fleet.yaml
namespace: demo
allow_all: true
default_agent: generalist

agents:
  - name: coder-1
    group: coder
    description: Works on GitHub issues and pull requests
    version: 1.10
    endpoint: http://coder-1.example:9000
    capacity: 4
    capabilities:
      - tool:github/*
      - action:review

  - name: reporter
    description: Writes the daily reports
    accepts_tasks: true
    capacity: 2
    capabilities:
      - report:daily-*

  - name: generalist
    description: Takes what nobody else can
    disabled: true
    capabilities:
      - "*"

rules:
  # A deny rule beats every allow rule, allow_all's too.
  - name: guests-delete-nothing
    effect: deny
    principals: ["guest:*"]
    capabilities: ["tool:github/delete_*"]
    groups: ["*"]

executors:
  - name: cloud
    remote: true
    credentials: [github]
    settings_url: https://cloud.example/settings

workloads:
  - flow: report
    name: Daily Sales

workflows:
  - name: code-review
    locked_agent: coder
