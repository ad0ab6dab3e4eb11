# Starts a run when an answer makes a task ready to resume. Put it in .github/workflows/ on the default branch.
# docs/webhooks.md says how to point a webhook at it.
name: Resume
run-name: Resume ${{ github.event.client_payload.task }}

on:
  repository_dispatch:
    types: [task.resume]

permissions:
  contents: write # To push the task's branch.

# GitHub keeps only one waiting run of a group. That loses nothing, since a run takes every resume that is due.
concurrency: holdpoint-resume

jobs:
  resume:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      # Your package.json lists holdpoint.
      - run: npm ci
      # An agent wrote the payload's task, stage and branch, so no script or checkout uses them. The worker claims
      # the resume from Holdpoint, and gives those to the command as environment variables.
      - run: npx --no -- holdpoint worker --once -- ./pipeline.sh
        env:
          HOLDPOINT_URL: ${{ vars.HOLDPOINT_URL }}
          HOLDPOINT_KEY: ${{ secrets.HOLDPOINT_KEY }}
