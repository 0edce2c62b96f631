package dev.restmapper.bench;

import dev.restmapper.apply.ApplySet;
import dev.restmapper.support.Clients;
import dev.restmapper.support.FaultProxy;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Kubectl;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Applying an unchanged set on a real server, against kubectl's apply sets and at ten times the
 * size.
 */
final class ApplyRatios {
  private ApplyRatios() {}

  static List<String> measure() throws Exception {
    try (KubeApiServer server = new KubeApiServer()) {
      server.start();
      try (FaultProxy relay = new FaultProxy(server.port())) {
        relay.setLag(Duration.ofMillis(10));
        Path small = file(server, 500);
        return List.of(
            againstKubectl("with no delay", server, server.port(), small),
            againstKubectl("through a relay that adds 10 ms", server, relay.port(), small),
            Pairs.compare(
                "Applying 5,000 objects again, against 500",
                2,
                9,
                ours(server, server.port(), "large", file(server, 5000)),
                ours(server, server.port(), "ours", small)));
      }
    }
  }

  /** The first pairs install the objects, and warm the JVM up. */
  private static String againstKubectl(String how, KubeApiServer server, int port, Path file)
      throws Exception {
    server.createNamespace("theirs");
    Kubectl kubectl = new Kubectl(server);
    String[] args = {
      "apply",
      "--server-side",
      "--prune",
      "--applyset=configmaps/set",
      "--namespace=theirs",
      "--server=https://127.0.0.1:" + port,
      "--filename=" + file
    };
    return Pairs.compare(
        "Applying 500 objects again " + how + ", against kubectl",
        4,
        11,
        ours(server, port, "ours", file),
        Pairs.timed(1, times -> kubectl.run(args).success()));
  }

  /**
   * Like kubectl, each sample has new connections and a mapper that knows nothing, and parses the
   * file.
   */
  private static Pairs.Sample ours(KubeApiServer server, int port, String namespace, Path file) {
    server.createNamespace(namespace);
    return Pairs.timed(
        1,
        times -> {
          try (KubernetesClient client =
              Clients.of(server.config("admin").withMasterUrl("https://127.0.0.1:" + port))) {
            ApplySet.builder(client, namespace, "set").build().apply(Files.newInputStream(file));
          }
        });
  }

  private static Path file(KubeApiServer server, int count) throws IOException {
    return Files.write(
        Path.of(server.file(count + ".yaml")),
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c"
                        + i
                        + "\ndata:\n  key: value")
            .toList());
  }
}
