package dev.restmapper.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.kubernetes.client.Discovery;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** A cold load in a warm JVM. */
final class LoadRatios {
  private LoadRatios() {}

  static List<String> measure() throws Exception {
    try (Cluster cluster = new Cluster(3000);
        Cluster tenfold = new Cluster(30_000);
        Cluster legacy = new Cluster(3000)) {
      Discovery official = legacy.officialDiscovery();
      Pairs.Sample load = repeated(10, () -> mapper(cluster));
      return List.of(
          Pairs.compare(
              "Cold load in 2 requests, against a fetch and parse",
              100,
              41,
              load,
              repeated(10, () -> fetchAndParse(cluster))),
          Pairs.compare(
              "Cold load at 30,000 CRDs, against 3,000",
              3,
              21,
              repeated(2, () -> mapper(tenfold)),
              load),
          Pairs.compare(
              "Cold load, against the official client's",
              20,
              21,
              load,
              repeated(2, official::findAll)));
    }
  }

  private static Pairs.Sample repeated(int times, Callable<Object> operation) {
    return Pairs.timed(
        times,
        n -> {
          for (int i = 0; i < n; i++) {
            requireNonNull(operation.call());
          }
        });
  }

  private static Object mapper(Cluster cluster) {
    int before = cluster.server.bodiesSent.get();
    try (var mapper = cluster.mapper().build()) {
      RestMapping found = mapper.mappingFor("apps/v1", "Deployment");
      checkState(cluster.server.bodiesSent.get() - before == 2, "A cold load takes 2 requests");
      return found;
    }
  }

  /** The floor: the same two requests, inflated and parsed into maps. */
  private static Object fetchAndParse(Cluster cluster) throws IOException {
    HttpClient http = cluster.client.getHttpClient();
    var replies =
        Stream.of("/api", "/apis")
            .map(
                path ->
                    http.sendAsync(
                        http.newHttpRequestBuilder()
                            .uri(cluster.server.url() + path)
                            .header("Accept-Encoding", "gzip")
                            .build(),
                        byte[].class))
            .toList();
    List<Object> parsed = new ArrayList<>();
    for (var reply : replies) {
      parsed.add(
          cluster
              .client
              .getKubernetesSerialization()
              .unmarshal(
                  new GZIPInputStream(new ByteArrayInputStream(reply.join().body()), 8192),
                  Map.class));
    }
    return parsed;
  }
}
