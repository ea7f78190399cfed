schedules:
  - name: daily-sales
    cron: "0 7 * * 1-5"
    time_zone: Europe/London
    required_capabilities: [report:daily-sales]
    principal: team:platform
    input: { currency: GBP }
    timeout: 10m

connections:
  - name: github
    provider: github
    secret_env: WEBHOOK_SECRET
    allowed_principals: [team:platform]

subscriptions:
  - name: triage-new-issues
    connection: github
    event_type: github.issues.opened
    filter: { /repository/full_name: acme/app }
    input_mapping:
      title: { pointer: /issue/title }
      team: { literal: app }
    required_capabilities: [action:triage]
    principal: team:platform
