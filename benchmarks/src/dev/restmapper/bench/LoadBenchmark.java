package dev.restmapper.bench;

import static com.google.common.base.Preconditions.checkState;

import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.kubernetes.client.Discovery;
import io.kubernetes.client.openapi.ApiException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A cold load in a warm JVM. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class LoadBenchmark {
  @Param({"0", "300", "3000", "30000"})
  public int crds;

  private Cluster cluster;

  @Setup
  public void serve() throws IOException {
    cluster = new Cluster(crds);
  }

  @TearDown
  public void close() {
    cluster.close();
  }

  @Benchmark
  public Object mapper() {
    int before = cluster.server.bodiesSent.get();
    try (var mapper = cluster.mapper().build()) {
      RestMapping found = mapper.mappingFor("apps/v1", "Deployment");
      checkState(cluster.server.bodiesSent.get() - before == 2, "A cold load takes 2 requests");
      return found;
    }
  }

  /** The floor: the same two requests, inflated and parsed into maps. */
  @Benchmark
  public Object fetchAndParse() throws IOException {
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

  /** The official client, which sends a request for each group version. */
  @State(Scope.Thread)
  public static class Official {
    Discovery discovery;

    @Setup
    public void serve(LoadBenchmark outer) {
      discovery = outer.cluster.officialDiscovery();
    }
  }

  @Benchmark
  public Object officialDiscovery(Official official) throws ApiException {
    return official.discovery.findAll();
  }
}
