package dev.restmapper.bench;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Clients;
import dev.restmapper.support.LoopbackServer;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.ServedDocuments;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Recorded discovery with a number of CRDs, served on loopback. */
final class Cluster implements AutoCloseable {
  final LoopbackServer server;
  final KubernetesClient client;
  final List<RestMapping> mappings;

  Cluster(int crds) throws IOException {
    Map<String, String> documents =
        Map.of("/api", Recordings.text("scale/api.json"), "/apis", apis(crds), "/readyz", "ok");
    mappings = Recordings.snapshot(documents).mappings();
    server = new LoopbackServer(documents);
    server.recording = false;
    client = Clients.of(Clients.config(server.url()));
  }

  /** 30,000 CRDs are the recorded 3,000 ten times over, under other names. */
  private static String apis(int crds) {
    if (crds <= 3000) {
      return Recordings.text("scale/apis-" + crds + ".json.gz");
    }
    String base = apis(3000).strip();
    String custom =
        base.substring(
            base.lastIndexOf("{\"metadata\"", base.indexOf(".load.test")), base.length() - 2);
    return IntStream.range(1, crds / 3000)
        .mapToObj(
            i ->
                ","
                    + custom
                        .replace(".load.test", ".load" + i + ".test")
                        .replace("hing", "hing" + i + "x"))
        .collect(Collectors.joining("", base.substring(0, base.length() - 2), "]}"));
  }

  /** Adds the documents of each group version, which the other clients read. */
  Cluster withLegacyVersions() {
    mappings.stream()
        .collect(Collectors.groupingBy(m -> m.gvk().apiVersion()))
        .forEach(
            (apiVersion, listed) -> {
              String path = (apiVersion.contains("/") ? "/apis/" : "/api/") + apiVersion;
              server.bodies.put(
                  path,
                  ServedDocuments.body(ApiPath.parse(path), listed, Set.of(), false).orElseThrow());
            });
    return this;
  }

  /** Makes it a legacy server: the official client reads no other kind. */
  io.kubernetes.client.Discovery officialDiscovery() {
    withLegacyVersions();
    for (String root : List.of("/api", "/apis")) {
      String body =
          ServedDocuments.body(ApiPath.parse(root), mappings, Set.of(), false).orElseThrow();
      server.bodies.put(
          root,
          root.equals("/api") ? body.replace("}", ",\"serverAddressByClientCIDRs\":[]}") : body);
    }
    return new io.kubernetes.client.Discovery(
        new io.kubernetes.client.openapi.ApiClient().setBasePath(server.url()));
  }

  DynamicRestMapper.Builder mapper() {
    return DynamicRestMapper.builder(client).pollInterval(Duration.ZERO);
  }

  /** 64 kinds spread over all of discovery, in strings of their own as a caller's would be. */
  GroupVersionKind[] sampleKinds() {
    return sample()
        .map(m -> GroupVersionKind.of(copy(m.gvk().apiVersion()), copy(m.gvk().kind())))
        .toArray(GroupVersionKind[]::new);
  }

  Stream<RestMapping> sample() {
    return IntStream.range(0, 64)
        .mapToObj(i -> mappings.get((int) ((long) i * mappings.size() / 64)));
  }

  static String copy(String text) {
    return new String(text.toCharArray());
  }

  @Override
  public void close() {
    client.close();
    server.close();
  }
}
