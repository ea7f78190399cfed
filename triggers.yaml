workloads:
  - { flow: job, name: Close the books, slug: close-books }
event_types:
  - { name: refund.made, description: A customer is refunded }
connections:
  - { name: billing, provider: standard_webhooks, secret_env: BILLING_SECRET }
schedules:
  - name: month-end
    cron: 0 2 1 * *
    time_zone: Europe/Berlin
    workload: job:close-books
    timeout: 1h
subscriptions:
  - name: refunds
    connection: billing
    event_type: refund.made
    required_capabilities: [action:review-refund]
    input_mapping:
      amount: { pointer: /data/amount }
      team: { literal: finance }
