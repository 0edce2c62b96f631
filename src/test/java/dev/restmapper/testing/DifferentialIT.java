package dev.restmapper.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Sends the same random writes to a real server and to the mock. After each, both must give the
 * same code and conflicts, and hold the same owners with the same values. A write of a built-in
 * kind that the real server's validation refuses is not sent to the mock, which has none for those.
 */
class DifferentialIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private static final int SEEDS = Boolean.getBoolean("faults.long") ? 200 : 20;
  private static final int STEPS = 40;

  @BeforeAll
  static void install() {
    Crds.install(server.admin(), Api.gizmoCrd());
  }

  @ParameterizedTest
  @ValueSource(strings = {"deployments", "services", "gizmos"})
  void bothServersAgreeAfterEveryWrite(String resource) {
    Multiset<String> outcomes = TreeMultiset.create();
    try (KubernetesClient real =
            Clients.of(server.config("admin").withRequestRetryBackoffLimit(0));
        DiscoveryMockServer mock = DiscoveryMockServer.started();
        KubernetesClient mocked = MockContractTest.client(mock)) {
      mocked.resource(Api.gizmoCrd()).create();
      for (int seed = 0; seed < SEEDS; seed++) {
        String namespace = resource + "-" + seed;
        compare(
            new RandomWrites(seed, resource),
            new Api(real, namespace),
            new Api(mocked, namespace),
            resource + "/o",
            outcomes);
      }
    }
    System.out.println(resource + ": " + outcomes);
    assertThat(outcomes)
        .contains(
            "apply 201",
            "apply 200",
            "apply 409",
            "force 200",
            "update 200",
            "merge 200",
            "json 200",
            "delete 200");
    assertThat(outcomes.count("invalid")).isLessThan(outcomes.size() / 3);
  }

  private static void compare(
      RandomWrites writes, Api real, Api mock, String path, Multiset<String> outcomes) {
    List<String> history = new ArrayList<>();
    Set<String> realVersions = new HashSet<>(Set.of(""));
    Set<String> mockVersions = new HashSet<>(Set.of(""));
    String state = "";
    for (int i = 0; i < STEPS; i++) {
      RandomWrites.Step step = writes.next();
      Api.Reply expected = step.send().apply(real);
      if (!path.startsWith("gizmos") && !expected.causes().isEmpty()) {
        outcomes.add("invalid");
        continue;
      }
      outcomes.add(step.kind() + " " + expected.code());
      history.add(step.description() + " -> " + expected.code());
      Api.Reply actual = step.send().apply(mock);
      String where = "in " + real.namespace + ", after\n" + String.join("\n", history);
      assertThat(actual.code())
          .as("%s\n%s\n%s", where, expected, actual)
          .isEqualTo(expected.code());
      if (expected.code() >= 400) {
        assertThat(last(mock)).as(where).isEqualTo(last(real));
      }
      boolean keptByReal = !realVersions.add(real.get(path).body().meta("resourceVersion"));
      boolean keptByMock = !mockVersions.add(mock.get(path).body().meta("resourceVersion"));
      assertThat(last(mock)).as(where).isEqualTo(last(real));
      // A real server also rewrites an object that it had stored with a null in its metadata.
      assertThat(keptByMock).as("kept the resourceVersion %s", where).isIn(keptByReal, true);
      assertThat(keptByMock && !last(mock).equals(state) && !last(mock).contains("NotFound"))
          .as("changed under one resourceVersion %s", where)
          .isFalse();
      state = last(mock);
    }
    // A Service holds one of few addresses.
    real.patch(path, "merge", "{metadata: {finalizers: null}}");
    real.delete(path);
  }

  private static String last(Api api) {
    return Iterables.getLast(api.transcript.lines).replaceAll("#\\d+", "#");
  }
}
