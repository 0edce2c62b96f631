package dev.restmapper.bench;

import static com.google.common.base.Preconditions.checkState;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.cache.KindView;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import dev.restmapper.support.FaultProxy;
import dev.restmapper.support.Heap;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The cache, with one index of its own, beside a plain generic informer of the same objects. */
final class CacheRatios {
  private static final GroupKind WIDGET = Widgets.MAPPING.gvk().groupKind();
  private static final int OBJECTS = 20_000;

  /** Each read takes the next of these objects' keys. */
  private static final int[] SAMPLE = IntStream.range(0, 64).map(i -> i * 300).toArray();

  private static final LabelSelector[] SELECTORS =
      IntStream.of(SAMPLE)
          .mapToObj(i -> new LabelSelectorBuilder().addToMatchLabels("app", Widgets.app(i)).build())
          .toArray(LabelSelector[]::new);
  private static final String[] APPS = keys(Widgets::app);
  private static final String[] OWNERS = keys(Widgets::owner);
  private static final String[] NODES = keys(Widgets::node);

  private final KubernetesClient client;
  private final DynamicRestMapper mapper;
  private final int objects;

  private CacheRatios(KubernetesClient client, int objects) {
    this.client = client;
    this.objects = objects;
    mapper = DynamicRestMapper.builder(client).pollInterval(Duration.ZERO).build();
  }

  private static String[] keys(IntFunction<String> key) {
    return IntStream.of(SAMPLE).mapToObj(key).toArray(String[]::new);
  }

  static List<String> measure() throws Exception {
    List<String> rows = new ArrayList<>();
    try (Widgets widgets = new Widgets(OBJECTS)) {
      CacheRatios usual = new CacheRatios(widgets.client, OBJECTS);
      rows.add(
          Pairs.compare(
              "First sync, against an informer's",
              8,
              21,
              sync(usual::cache),
              sync(usual::informer)));
      rows.add(
          heap(
              "Heap, against an informer's, with " + widgets.bytesOfOne() + " B of JSON each",
              usual::cache,
              usual::informer));
      usual.compareReads(rows);
      try (Widgets many = new Widgets(10 * OBJECTS)) {
        CacheRatios large = new CacheRatios(many.client, 10 * OBJECTS);
        rows.add(
            Pairs.compare(
                "First sync of 200,000, against 20,000",
                1,
                9,
                sync(large::cache),
                sync(usual::cache)));
        rows.add(heap("Heap of 200,000, against 20,000", large::cache, usual::cache));
        try (var ofLarge = large.cache();
            var ofUsual = usual.cache()) {
          for (String how : List.of("label", "owner", "index")) {
            rows.add(
                Pairs.compare(
                    "By " + how + " at 200,000, against 20,000",
                    20,
                    41,
                    indexed(ofLarge, how),
                    indexed(ofUsual, how)));
          }
        }
      }
    }
    return rows;
  }

  /** The same objects on a real server, whose own work is then part of the time. */
  static List<String> measureOnARealServer() throws Exception {
    try (KubeApiServer server = new KubeApiServer()) {
      server.start();
      KubernetesClient admin = server.admin();
      Crds.install(admin, Widgets.CRD);
      IntStream.range(0, Widgets.NAMESPACES).forEach(i -> server.createNamespace("team-" + i));
      IntStream.range(0, OBJECTS)
          .parallel()
          .mapToObj(
              i ->
                  admin
                      .getKubernetesSerialization()
                      .unmarshal(Widgets.json(i, ""), GenericKubernetesResource.class))
          .forEach(
              widget ->
                  admin
                      .genericKubernetesResources(Widgets.MAPPING.toContext())
                      .resource(widget)
                      .serverSideApply());
      CacheRatios real = new CacheRatios(admin, OBJECTS);
      return List.of(
          Pairs.compare(
              "First sync from a real server, against a paging informer's",
              1,
              7,
              sync(real::cache),
              sync(real::pagingInformer)),
          Pairs.compare(
              "First sync from a real server, against a plain informer's",
              1,
              7,
              sync(real::cache),
              sync(real::informer)),
          heap("Heap from a real server, against an informer's", real::cache, real::informer),
          gzip(server, "on loopback", Integer.MAX_VALUE),
          gzip(server, "at 20 Mbit/s", 2_500_000),
          EventDelay.measure(server));
    }
  }

  private static String gzip(KubeApiServer server, String link, int bytesPerSecond)
      throws Exception {
    Interceptor noGzip =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            builder.setHeader("Accept-Encoding", "identity");
          }
        };
    try (FaultProxy proxy = new FaultProxy(server.port())) {
      proxy.setBytesPerSecond(bytesPerSecond);
      ConfigBuilder config =
          server.config("admin").withMasterUrl("https://127.0.0.1:" + proxy.port());
      try (var with = Clients.of(config);
          var without = Clients.intercepted(config.build(), noGzip)) {
        return Pairs.compare(
            "First sync " + link + ", against one without gzip",
            0,
            5,
            sync(new CacheRatios(with, OBJECTS)::cache),
            sync(new CacheRatios(without, OBJECTS)::cache));
      }
    }
  }

  private DynamicResourceCache cache() {
    DynamicResourceCache cache =
        DynamicResourceCache.builder(client, mapper)
            .kind(
                WIDGET,
                kind -> kind.index("node", widget -> List.of(widget.<String>get("spec", "node"))))
            .build();
    checkState(cache.count(WIDGET) == objects);
    return cache;
  }

  private SharedIndexInformer<GenericKubernetesResource> informer() {
    var informer =
        client.genericKubernetesResources(Widgets.MAPPING.toContext()).inAnyNamespace().inform();
    checkState(informer.getStore().list().size() == objects);
    return informer;
  }

  /** With a limit an informer asks for the latest state, as the cache does, and not for any. */
  private SharedIndexInformer<GenericKubernetesResource> pagingInformer() {
    return client
        .genericKubernetesResources(Widgets.MAPPING.toContext())
        .inAnyNamespace()
        .withLimit(500L)
        .inform();
  }

  private void compareReads(List<String> rows) throws Exception {
    try (var cache = cache();
        var informer = informer()) {
      KindView view = cache.view(WIDGET);
      String[] namespaces = keys(i -> "team-" + i / 20 % Widgets.NAMESPACES);
      String[] names = keys(i -> "widget-" + i);
      String[] storeKeys = keys(i -> "team-" + i / 20 % Widgets.NAMESPACES + "/widget-" + i);
      informer.addIndexers(Map.of("node", widget -> List.of(widget.<String>get("spec", "node"))));
      rows.add(
          scaling(
              "`view.get`", 1_600_000, key -> view.get(namespaces[key], names[key]).isPresent()));
      rows.add(
          scaling(
              "An informer's `getByKey`",
              6_400_000,
              key -> informer.getStore().getByKey(storeKeys[key]) != null));
      rows.add(
          scaling("`view.byIndex`", 320_000, key -> view.byIndex("node", NODES[key]).size() == 40));
      rows.add(
          scaling(
              "An informer's `byIndex`",
              160_000,
              key -> informer.getIndexer().byIndex("node", NODES[key]).size() == 40));
      rows.add(
          Pairs.compare(
              "`view.list()`, against the informer's",
              20,
              41,
              reads(20, objects, key -> view.list()),
              reads(20, objects, key -> informer.getStore().list())));
      rows.add(
          Pairs.compare(
              "By label, against a scan",
              20,
              41,
              indexed(cache, "label"),
              scan(
                  informer,
                  30,
                  key -> widget -> APPS[key].equals(widget.getMetadata().getLabels().get("app")))));
      rows.add(
          Pairs.compare(
              "By owner, against a scan",
              20,
              41,
              indexed(cache, "owner"),
              scan(
                  informer,
                  20,
                  key ->
                      widget ->
                          OWNERS[key].equals(
                              widget.getMetadata().getOwnerReferences().get(0).getUid()))));
      rows.add(
          Pairs.compare(
              "By index, against a scan",
              20,
              41,
              indexed(cache, "index"),
              scan(informer, 40, key -> widget -> NODES[key].equals(widget.get("spec", "node")))));
    }
  }

  /** The same number of reads, shared among 16 threads and all on one. */
  private static String scaling(String what, int reads, IntPredicate read) throws Exception {
    IntFunction<Pairs.Sample> on =
        threads ->
            Pairs.timed(
                reads,
                count ->
                    Waits.together(
                        threads,
                        () -> {
                          for (int i = 0; i < count / threads; i++) {
                            checkState(read.test(i % SAMPLE.length));
                          }
                        }));
    return Pairs.compare(what + " on 16 threads, against one", 5, 21, on.apply(16), on.apply(1));
  }

  private static Pairs.Sample indexed(DynamicResourceCache cache, String how) {
    KindView view = cache.view(WIDGET);
    return switch (how) {
      case "label" -> reads(4096, 30, key -> view.select(null, SELECTORS[key]));
      case "owner" -> reads(4096, 20, key -> cache.ownedBy(OWNERS[key]));
      default -> reads(4096, 40, key -> view.byIndex("node", NODES[key]));
    };
  }

  private static Pairs.Sample scan(
      SharedIndexInformer<GenericKubernetesResource> informer,
      int hits,
      IntFunction<Predicate<GenericKubernetesResource>> filter) {
    return reads(
        5, hits, key -> informer.getStore().list().stream().filter(filter.apply(key)).toList());
  }

  private static Pairs.Sample reads(int times, int hits, IntFunction<List<?>> read) {
    return Pairs.timed(
        times,
        count -> {
          for (int i = 0; i < count; i++) {
            checkState(read.apply(i % SAMPLE.length).size() == hits);
          }
        });
  }

  /** Each starts from a collected heap, so that neither pays for the other's garbage. */
  private static Pairs.Sample sync(Callable<AutoCloseable> start) {
    return () -> {
      System.gc();
      long began = System.nanoTime();
      try (AutoCloseable synced = start.call()) {
        return (double) (System.nanoTime() - began);
      }
    };
  }

  private static String heap(
      String what, Callable<AutoCloseable> subject, Callable<AutoCloseable> floor)
      throws Exception {
    long before = Heap.live();
    try (AutoCloseable first = subject.call()) {
      long between = Heap.live();
      try (AutoCloseable second = floor.call()) {
        double ofSubject = (between - before) / 1048576.0;
        double ofFloor = (Heap.live() - between) / 1048576.0;
        String row =
            String.format(
                Locale.ROOT,
                "| %s | %.1f MiB, %.1f MiB | %.2f |",
                what,
                ofSubject,
                ofFloor,
                ofSubject / ofFloor);
        System.err.println(row);
        return row;
      }
    }
  }
}
