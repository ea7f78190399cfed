agents:
  - name: coder
    capacity: 4
    accepts_tasks: true
    capabilities: ["tool:github/*", action:triage]

  - name: reporter
    accepts_tasks: true
    capabilities: ["report:*"]
