package dev.restmapper.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Clients;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Path;

/** The first lookup in a new JVM, from when the stock client has been built. */
public final class FirstLookup {
  private FirstLookup() {}

  static String measure() throws Exception {
    try (Cluster cluster = new Cluster(3000).withLegacyVersions()) {
      RestMapping kind = Iterables.getLast(cluster.mappings);
      return Pairs.compare(
          "Wrap and first lookup in a new JVM, against stock's first lookup",
          2,
          15,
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
                System.getProperty("java.class.path"),
                FirstLookup.class.getName(),
                client,
                cluster.server.url(),
                kind.gvk().apiVersion(),
                kind.gvk().kind())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    return Long.parseLong(new String(jvm.getInputStream().readAllBytes(), UTF_8).strip());
  }

  /** Prints the nanoseconds that the lookup took. */
  public static void main(String[] args) {
    KubernetesClient stock = Clients.of(Clients.config(args[1]));
    long start = System.nanoTime();
    KubernetesClient client =
        args[0].equals("wrapped") ? MappedKubernetesClient.wrap(stock) : stock;
    client.genericKubernetesResources(args[2], args[3]);
    System.out.println(System.nanoTime() - start);
    Runtime.getRuntime().halt(0);
  }
}
