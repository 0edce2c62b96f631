package dev.restmapper.bench;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.CrdRounds;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Events;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Mirror;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What only a real kube-apiserver can show. */
final class RealServer {
  private static final Duration QUIET = Duration.ofMillis(1600);

  private RealServer() {}

  static List<String> measure() throws Exception {
    try (KubeApiServer server = new KubeApiServer()) {
      server.start();
      KubernetesClient admin = server.admin();
      List<String> rows = new ArrayList<>();
      rows.add(writesToListener(admin, "no other CRDs"));
      try (var mapper = watching(admin);
          var cache = DynamicResourceCache.builder(admin, mapper).build()) {
        rows.add(
            row(
                "First object of a new CRD to cache handler",
                Stream.generate(() -> firstEvent(admin, cache)).limit(20).toList()));
      }
      IntStream.range(0, 3000)
          .forEach(
              i ->
                  admin
                      .resource(
                          Crds.of(
                              "g" + i / 10 + ".load.test", "Thing" + i, "things" + i, true, "v1"))
                      .create());
      Crds.install(admin, Crds.widgets("last.load.test"));
      rows.add(writesToListener(admin, "3,000 CRDs"));
      rows.add(
          String.format(
              Locale.ROOT,
              "| Heap of the CRD watch, at 3,000 CRDs | %d B a CRD |",
              Footprint.ofOneWatch(admin) / 3000));
      return rows;
    }
  }

  private static DynamicRestMapper watching(KubernetesClient admin) {
    return DynamicRestMapper.builder(admin).pollInterval(Duration.ZERO).watchCrds().build();
  }

  /**
   * The first rounds warm the JVM up, and let the server finish the work that earlier writes left.
   */
  private static String writesToListener(KubernetesClient admin, String cluster) {
    try (var mapper = watching(admin)) {
      Mirror mirror = Mirror.of(mapper);
      String group = Crds.newGroup();
      List<Long> delays = new ArrayList<>();
      for (int round = -5; round < 8; round++) {
        List<Long> played = CrdRounds.play(admin, mirror, group, round < 0 ? Duration.ZERO : QUIET);
        delays.addAll(round < 0 ? List.of() : played);
      }
      return row("CRD write to listener, with " + cluster, delays);
    }
  }

  private static long firstEvent(KubernetesClient admin, DynamicResourceCache cache) {
    CustomResourceDefinition crd = Crds.widgets(Crds.newGroup());
    Events events = new Events();
    cache.subscribe(new GroupKind(crd.getSpec().getGroup(), "Widget"), events);
    admin.resource(crd).create();
    Waits.untilPasses(() -> Crds.put(admin, crd, "default", "first"));
    long created = System.nanoTime();
    events.expect("add default/first v1");
    return System.nanoTime() - created;
  }

  private static String row(String what, List<Long> nanos) {
    List<Long> millis = nanos.stream().map(NANOSECONDS::toMillis).sorted().toList();
    return String.format(
        Locale.ROOT,
        "| %s (%d samples) | median %d ms (%d to %d), longest %d ms |",
        what,
        millis.size(),
        millis.get(millis.size() / 2),
        millis.get(millis.size() / 10),
        millis.get(millis.size() * 9 / 10),
        millis.get(millis.size() - 1));
  }
}
