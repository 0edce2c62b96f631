package dev.restmapper.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** How long a large manifest takes to reach its first write, on a cluster with 3,000 CRDs. */
final class FirstWrite {
  private static final String MANIFEST =
      Serialization.asYaml(Crds.widgets("example.com"))
          + IntStream.range(0, 5000)
              .mapToObj(i -> Crds.object("example.com/v1", "Widget", "default", "w" + i))
              .map(Serialization::asYaml)
              .collect(joining());

  private FirstWrite() {}

  static String measure() throws Exception {
    try (Cluster cluster = new Cluster(3000)) {
      return Pairs.compare(
          "First write of a CRD and its 5,000 objects, against fabric8's parse of them",
          5,
          15,
          () -> untilTheFirstWrite(cluster),
          Pairs.timed(1, times -> cluster.client.resourceList(MANIFEST).items()));
    }
  }

  /** The write is stopped before it is sent, so that each sample finds the CRD absent. */
  private static double untilTheFirstWrite(Cluster cluster) {
    AtomicLong reached = new AtomicLong();
    try (var client =
        MappedKubernetesClient.wrap(
            Clients.recording(
                cluster.client.getConfiguration(),
                request -> {
                  if (!request.startsWith("GET")) {
                    reached.set(System.nanoTime());
                    throw new IllegalStateException("Stopped");
                  }
                }))) {
      long start = System.nanoTime();
      try {
        client.resourceList(MANIFEST).serverSideApply();
      } catch (RuntimeException e) {
        checkState(reached.get() != 0, "It failed before its first write: %s", e);
      }
      return (double) (reached.get() - start);
    }
  }
}
