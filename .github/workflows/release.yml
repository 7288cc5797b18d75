name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  test:
    uses: ./.github/workflows/ci.yml
  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          persist-credentials: false
      - uses: actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0
        with:
          go-version: "1.26"
          check-latest: true # the archives get the standard library's latest fixes
          cache: false # another run could have put anything there
      - name: Refuse a tag that is not the version in the source
        run: |
          built=$(go run ./cmd/lockaudit --version)
          if [[ $built != "lockaudit ${GITHUB_REF_NAME#v}" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, and the source is $built. Change internal/version first."
            exit 1
          fi
      - run: scripts/release dist
      - name: Publish the archives, with this version's part of the changelog
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { inside = $2 == version; next } inside' CHANGELOG.md |
            gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --title "lockaudit ${GITHUB_REF_NAME#v}" --notes-file -
