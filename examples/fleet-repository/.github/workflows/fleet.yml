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
  id-token: write

env:
  CAPROUTE_SERVER: ${{ vars.CAPROUTE_SERVER }}
  CAPROUTE_TOKEN_FILE: .jwt

jobs:
  # Shows the plan. A difference is expected, so only an error fails the check.
  diff:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    env:
      NAMESPACE: ${{ github.base_ref }}
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: node .github/jwt.mjs > .jwt
      - run: npx caproute diff fleet "environments/$NAMESPACE.yaml" --namespace "$NAMESPACE" || [ $? -eq 5 ]

  # The admin's role and the webhook's secret belong to the environment, which only its branch can use.
  apply:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: ${{ github.ref_name }}
    concurrency: ${{ github.ref_name }}
    env:
      NAMESPACE: ${{ github.ref_name }}
      WEBHOOK_SECRET: ${{ secrets.WEBHOOK_SECRET }}
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: node .github/jwt.mjs > .jwt
      - run: npx caproute apply fleet "environments/$NAMESPACE.yaml" --namespace "$NAMESPACE" --prune

  # Fails if production was changed by hand.
  drift:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: production
      - run: npm ci
      - run: node .github/jwt.mjs > .jwt
      - run: npx caproute diff fleet environments/production.yaml --namespace production
