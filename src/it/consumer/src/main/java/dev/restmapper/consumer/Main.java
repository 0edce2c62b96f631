package dev.restmapper.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.restmapper.Snapshots;
import dev.restmapper.cache.CacheState;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupKind;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** Uses the mapper, the wrapped client and the cache with no optional dependency in reach. */
public final class Main {
  private static final String APIS =
      """
      {"kind":"APIGroupDiscoveryList","items":[{"metadata":{"name":"example.com"},"versions":[
        {"version":"v1","resources":[{"resource":"mice","responseKind":{"kind":"Mouse"},
          "scope":"Namespaced","verbs":["create"]}]}]}]}""";

  private Main() {}

  public static void main(String[] args) throws IOException {
    for (String optional :
        List.of(
            "org/junit/jupiter/api/Test",
            "io/fabric8/mockwebserver/MockWebServer",
            "io/micrometer/core/instrument/Meter",
            "io/javaoperatorsdk/operator/Operator")) {
      check(
          ClassLoader.getSystemResource(optional + ".class") == null,
          optional + " is not on the class path");
    }
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            boolean root = exchange.getRequestURI().getPath().matches("/apis?");
            exchange.sendResponseHeaders(root ? 200 : 404, 0);
            exchange.getResponseBody().write((root ? APIS : "404 page not found").getBytes(UTF_8));
          }
        });
    server.start();
    Config config =
        new ConfigBuilder(Config.empty())
            .withMasterUrl("http://127.0.0.1:" + server.getAddress().getPort())
            .build();
    try (var client =
            MappedKubernetesClient.wrap(new KubernetesClientBuilder().withConfig(config).build());
        var cache = DynamicResourceCache.builder(client, client.mapper()).build()) {
      GroupKind mouse = new GroupKind("example.com", "Mouse");
      check(
          client.mapper().mappingFor(mouse).gvr().resource().equals("mice"),
          "the mapper finds the plural");
      check(!client.supports("example.com/v1", "Cat"), "the client misses an absent kind");
      check(
          cache.warmUp(mouse).get(mouse).state() == CacheState.UNSUPPORTED,
          "the cache reads the verbs");
      check(
          client.resourceList("apiVersion:\tv1\nkind: Pod\t").items().size() == 1,
          "the client parses tabs, which the YAML engine that fabric8 brings refuses");
      check(
          Snapshots.builtIn("1.34").resolve("po").isNamespaced(), "the recordings are in the jar");
    } finally {
      server.stop(0);
    }
  }

  private static void check(boolean holds, String claim) {
    if (!holds) {
      throw new AssertionError("Not true: " + claim);
    }
    System.out.println("OK: " + claim);
  }
}
