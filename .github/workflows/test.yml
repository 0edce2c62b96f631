name: Test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      matrix:
        java: [17, 25]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # scripts/check-api builds an earlier commit
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/test -DexcludedGroups=soak
      - run: scripts/check-api
      - run: mvn -B -q install -DskipTests && KUBEBUILDER_ASSETS=$(scripts/server-binaries) mvn -B -f integrations verify -Papps
      - run: scripts/test -Dgroups=any-server
        env:
          KUBERNETES_VERSION: 1.25.3
