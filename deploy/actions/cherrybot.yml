# cherrybot with no server: copy this to .github/workflows/cherrybot.yml.
#
# Make the App with `cherrybot setup`, and push the image of deploy/container where Actions can pull it. Then set the
# variables CHERRYBOT_IMAGE and CHERRYBOT_APP_ID, and the secret CHERRYBOT_PRIVATE_KEY. It takes an App because a pull
# request that GITHUB_TOKEN opens starts no CI.
---
name: cherrybot
on:
  schedule:
    - cron: "*/10 * * * *"
    - cron: "5 3 * * *"
  workflow_dispatch:
permissions: {}
concurrency:
  group: cherrybot
jobs:
  sync:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: ${{ vars.CHERRYBOT_IMAGE }}
      options: --user root
    steps:
      # The data directory is not cached: it holds the repositories' code, and a pull request's workflow can read caches.
      - name: Sync
        env:
          CHERRYBOT_APP_ID: ${{ vars.CHERRYBOT_APP_ID }}
          CHERRYBOT_API_URL: ${{ github.api_url }}
          CHERRYBOT_LOG_FORMAT: text
          # Each run starts with nothing, and looks back a day. One a day finds what has waited longer, as for a round.
          REACH: ${{ github.event.schedule == '5 3 * * *' && '30 days' || '1 day' }}
          KEY: ${{ secrets.CHERRYBOT_PRIVATE_KEY }}
        run: |
          umask 077
          printenv KEY >"$RUNNER_TEMP/key.pem"
          cherrybot sync --private-key-file "$RUNNER_TEMP/key.pem" --since "$(date -u -d "-$REACH" +%FT%TZ)"
