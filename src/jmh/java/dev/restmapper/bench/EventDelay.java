package dev.restmapper.bench;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** From the start of a write to a handler, of the cache and of an informer, on a real server. */
final class EventDelay {
  private static final CustomResourceDefinition CRD = Crds.widgets("delay.example.com");
  private static final RestMapping MAPPING = Crds.mapping(CRD);

  private EventDelay() {}

  static String measure(KubeApiServer server) throws Exception {
    KubernetesClient admin = server.admin();
    Crds.install(admin, CRD);
    List.of("cache", "informer").forEach(server::createNamespace);
    Arrivals atCache = new Arrivals();
    Arrivals atInformer = new Arrivals();
    try (var client = server.client("admin");
        var mapper = DynamicRestMapper.create(client);
        var cache = DynamicResourceCache.builder(client, mapper).onlyNamespaces("cache").build();
        var informer =
            client
                .genericKubernetesResources(MAPPING.toContext())
                .inNamespace("informer")
                .inform(atInformer)) {
      cache.subscribe(MAPPING.gvk().groupKind(), atCache);
      cache.warmUp(MAPPING.gvk().groupKind());
      return Pairs.compare(
          "From a write to a handler, against an informer's",
          1000,
          1001,
          () -> atCache.timeAWrite(admin, "cache"),
          () -> atInformer.timeAWrite(admin, "informer"));
    }
  }

  private static final class Arrivals implements ResourceEventHandler<GenericKubernetesResource> {
    private final BlockingQueue<Long> times = new LinkedBlockingQueue<>();
    private int writes;

    double timeAWrite(KubernetesClient writer, String namespace) throws InterruptedException {
      var widget = Crds.object(MAPPING.gvk().apiVersion(), "Widget", namespace, "timed");
      widget.setAdditionalProperty("spec", Map.of("write", writes++));
      var resource = writer.genericKubernetesResources(MAPPING.toContext()).resource(widget);
      long start = System.nanoTime();
      resource.serverSideApply();
      return (double) (times.take() - start);
    }

    @Override
    public void onAdd(GenericKubernetesResource object) {
      times.add(System.nanoTime());
    }

    @Override
    public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource after) {
      times.add(System.nanoTime());
    }

    @Override
    public void onDelete(GenericKubernetesResource object, boolean finalStateUnknown) {}
  }
}
