package dev.restmapper.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import dev.restmapper.cache.CacheEvent;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.examples.Bundle;
import dev.restmapper.examples.BundleReconciler;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;

/** The example's Bundle operator under load, on the mock: its watches, its rest and its repairs. */
final class Bundles {
  private static final int BUNDLES = 1000;
  private static final int OBJECTS = 10;
  private static final int KINDS = 50;
  private static final int REPAIRS = 101;
  private static final Duration REST = Duration.ofMinutes(2);
  private static final String GROUP = "parts.example.com";

  private final KubernetesClient admin;
  private final Queue<String> requests = new ConcurrentLinkedQueue<>();

  private Bundles(KubernetesClient admin) {
    this.admin = admin;
  }

  static List<String> measure() throws InterruptedException {
    try (DiscoveryMockServer server = DiscoveryMockServer.started();
        KubernetesClient admin = server.createClient()) {
      return new Bundles(admin).run("http://127.0.0.1:" + server.getPort());
    }
  }

  private static GenericKubernetesResource part(int bundle, int index) {
    String kind = "Part" + (bundle * 7 + index) % KINDS;
    return Crds.object(GROUP + "/v1", kind, "default", "of-" + bundle);
  }

  private void install() {
    admin.load(Bundle.class.getResourceAsStream("/bundle-crd.yaml")).create();
    for (int i = 0; i < KINDS; i++) {
      admin.resource(Crds.of(GROUP, "Part" + i, "part" + i + "s", true, "v1")).create();
    }
    for (int i = 0; i < BUNDLES; i++) {
      int number = i;
      Bundle bundle = Bundle.named("default", "b" + i);
      bundle.setSpec(
          new Bundle.Spec(IntStream.range(0, OBJECTS).mapToObj(j -> part(number, j)).toList()));
      admin.resource(bundle).create();
    }
  }

  private List<String> run(String url) throws InterruptedException {
    install();
    // This client's mapper does not know the server for a mock, and so polls as on a cluster.
    KubernetesClient client =
        MappedKubernetesClient.wrap(Clients.recording(Clients.config(url).build(), requests::add));
    Operator operator = new Operator(options -> options.withKubernetesClient(client));
    operator.register(new BundleReconciler(), options -> options.settingNamespace("default"));
    try {
      operator.start();
      awaitNoWrites(Duration.ofSeconds(6));
      checkState(
          admin.resources(Bundle.class).inNamespace("default").list().getItems().stream()
              .allMatch(bundle -> bundle.getStatus() != null && bundle.getStatus().ready()),
          "Not every bundle is ready");
      List<String> rows = new ArrayList<>(List.of("| 1,000 Bundles | |", "|---|---|"));
      rows.addAll(atRest());
      rows.add(repairs());
      rows.add("");
      return rows;
    } finally {
      operator.stop();
    }
  }

  private void awaitNoWrites(Duration quiet) throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    do {
      checkState(waited.elapsed().toMinutes() < 10, "The operator does not come to rest");
      requests.clear();
      Thread.sleep(quiet.toMillis());
    } while (requests.stream().anyMatch(request -> request.startsWith("PATCH")));
  }

  /** A watch is renewed about once a minute, so a second one of a path would show in the count. */
  private List<String> atRest() throws InterruptedException {
    requests.clear();
    Thread.sleep(REST.toMillis());
    List<String> sent = List.copyOf(requests);
    List<String> renewals = sent.stream().filter(request -> request.contains("watch=")).toList();
    long watches =
        renewals.stream()
            .filter(request -> request.contains(GROUP))
            .map(request -> request.split("\\?", 2)[0])
            .distinct()
            .count();
    long polls = sent.stream().filter(Clients::isDiscovery).count();
    return List.of(
        "| Paths of members that are watched | %d |".formatted(watches),
        "| Requests in %d quiet seconds: renewals, discovery, others | %d, %d, %d |"
            .formatted(
                REST.toSeconds(), renewals.size(), polls, sent.size() - renewals.size() - polls));
  }

  private String repairs() throws InterruptedException {
    List<Double> millis = new ArrayList<>();
    Semaphore adds = new Semaphore(0);
    var mapper = MappedKubernetesClient.wrap(admin).mapper();
    try (var observer = DynamicResourceCache.builder(admin, mapper).build()) {
      observer.subscribeAll(
          event ->
              adds.release(event.type() == CacheEvent.Type.ADDED && !event.isInitial() ? 1 : 0));
      IntStream.range(0, KINDS).forEach(i -> observer.warmUp(new GroupKind(GROUP, "Part" + i)));
      for (int i = 0; i < REPAIRS; i++) {
        awaitNoWrites(Duration.ofMillis(200));
        Stopwatch time = Stopwatch.createStarted();
        checkState(admin.resource(part(i * 9, i % OBJECTS)).delete().size() == 1, "No such object");
        checkState(adds.tryAcquire(60, SECONDS), "The object was not repaired");
        millis.add(time.elapsed().toNanos() / 1e6);
      }
    }
    var percentiles = Quantiles.percentiles().indexes(10, 50, 90).compute(millis);
    return String.format(
        Locale.ROOT,
        "| From a delete to the repair | %.0f ms (%.0f to %.0f) |",
        percentiles.get(50),
        percentiles.get(10),
        percentiles.get(90));
  }
}
