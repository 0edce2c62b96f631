package dev.restmapper.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Path;

/**
 * The first lookup in a new JVM, from when the stock client has been built. That JVM has the jar
 * and its dependencies, as users do, and nothing that tests or benchmarks need.
 */
final class FirstLookup {
  private FirstLookup() {}

  static String measure(int crds) throws Exception {
    try (Cluster cluster = new Cluster(crds).withLegacyVersions()) {
      RestMapping kind = Iterables.getLast(cluster.mappings);
      return Pairs.compare(
          "Wrap and first lookup in a new JVM at %d CRDs, against stock's first lookup"
              .formatted(crds),
          2,
          21,
          () -> inNewJvm("wrapped", cluster, kind),
          () -> inNewJvm("stock", cluster, kind));
    }
  }

  private static double inNewJvm(String client, Cluster cluster, RestMapping kind)
      throws IOException {
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("users.class.path"),
                NewJvm.class.getName(),
                client,
                cluster.server.url(),
                kind.gvk().apiVersion(),
                kind.gvk().kind())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    return Long.parseLong(new String(jvm.getInputStream().readAllBytes(), UTF_8).strip());
  }

  /** Prints the nanoseconds that the lookup took. */
  public static final class NewJvm {
    private NewJvm() {}

    public static void main(String[] args) {
      Config config = new ConfigBuilder(Config.empty()).withMasterUrl(args[1]).build();
      KubernetesClient stock = new KubernetesClientBuilder().withConfig(config).build();
      long start = System.nanoTime();
      KubernetesClient client =
          args[0].equals("wrapped") ? MappedKubernetesClient.wrap(stock) : stock;
      client.genericKubernetesResources(args[2], args[3]);
      System.out.println(System.nanoTime() - start);
      Runtime.getRuntime().halt(0);
    }
  }
}
