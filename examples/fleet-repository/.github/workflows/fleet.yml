# Each branch is the namespace of its name. To promote, merge staging into production.
name: fleet
on:
  pull_request:
    branches: [staging, production]
  push:
    branches: [staging, production]
  schedule:
    - cron: "0 6 * * *"

permissions:
  contents: read

env:
  CAPROUTE_SERVER: ${{ vars.CAPROUTE_SERVER }}

jobs:
  # Shows the plan. A difference is expected, so only an error fails the check.
  diff:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    env:
      NAMESPACE: ${{ github.base_ref }}
      CAPROUTE_TOKEN: ${{ secrets[format('{0}_VIEWER_TOKEN', github.base_ref)] }}
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: npx caproute diff fleet "environments/$NAMESPACE.yaml" --namespace "$NAMESPACE" || [ $? -eq 5 ]

  # The admin's token and the webhook's secret belong to the environment, which only its branch can use.
  apply:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: ${{ github.ref_name }}
    concurrency: ${{ github.ref_name }}
    env:
      NAMESPACE: ${{ github.ref_name }}
      CAPROUTE_TOKEN: ${{ secrets.ADMIN_TOKEN }}
      WEBHOOK_SECRET: ${{ secrets.WEBHOOK_SECRET }}
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: npx caproute apply fleet "environments/$NAMESPACE.yaml" --namespace "$NAMESPACE" --prune

  # Fails if production was changed by hand.
  drift:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    env:
      CAPROUTE_TOKEN: ${{ secrets.PRODUCTION_VIEWER_TOKEN }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: production
      - run: npm ci
      - run: npx caproute diff fleet environments/production.yaml --namespace production
