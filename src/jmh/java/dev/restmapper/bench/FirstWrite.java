package dev.restmapper.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.internal.manifest.FileContent;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Heap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.lang.ref.Reference;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** How long a large manifest takes to reach its first write, on a cluster with 3,000 CRDs. */
final class FirstWrite {
  private static final String SMALL = manifest(5000);
  private static final String LARGE = manifest(50_000);

  private FirstWrite() {}

  private static String manifest(int objects) {
    return Serialization.asYaml(Crds.widgets("example.com"))
        + IntStream.range(0, objects)
            .mapToObj(i -> Crds.object("example.com/v1", "Widget", "default", "w" + i))
            .map(Serialization::asYaml)
            .collect(joining());
  }

  static List<String> measure() throws Exception {
    try (Cluster cluster = new Cluster(3000)) {
      KubernetesClient wrapped = MappedKubernetesClient.wrap(cluster.client);
      return List.of(
          Pairs.compare(
              "First write of a CRD and its 5,000 objects, against only parsing them",
              5,
              15,
              () -> untilTheFirstWrite(cluster, SMALL),
              Pairs.timed(1, times -> wrapped.resourceList(SMALL).items())),
          Pairs.compare(
              "The same, against the stock client's parse",
              5,
              15,
              () -> untilTheFirstWrite(cluster, SMALL),
              Pairs.timed(1, times -> cluster.client.resourceList(SMALL).items())),
          Pairs.compare(
              "First write of 50,000 objects, against that of 5,000",
              2,
              15,
              () -> untilTheFirstWrite(cluster, LARGE),
              () -> untilTheFirstWrite(cluster, SMALL)),
          heapRow(heapOf(wrapped, LARGE), heapOf(wrapped, SMALL)));
    }
  }

  private static String heapRow(double large, double small) {
    return String.format(
        Locale.ROOT,
        "| Heap of a manifest of 50,000 objects, against that of 5,000 | %.1f MiB, %.1f MiB | %.2f |",
        large / (1 << 20),
        small / (1 << 20),
        large / small);
  }

  private static double heapOf(KubernetesClient client, String text) {
    // What is kept beside the items of earlier samples goes only as other items are looked up.
    HasMetadata other = Crds.object("v1", "ConfigMap", null, "a");
    Heap.live();
    checkState(IntStream.range(0, 1_000_000).allMatch(i -> FileContent.of(other).isEmpty()));
    long before = Heap.live();
    Object manifest = client.resourceList(text);
    try {
      return (double) (Heap.live() - before);
    } finally {
      Reference.reachabilityFence(manifest);
    }
  }

  /** The write is stopped before it is sent, so that each sample finds the CRD absent. */
  private static double untilTheFirstWrite(Cluster cluster, String manifest) {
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
        client.resourceList(manifest).serverSideApply();
      } catch (RuntimeException e) {
        checkState(reached.get() != 0, "It failed before its first write: %s", e);
      }
      return (double) (reached.get() - start);
    }
  }
}
