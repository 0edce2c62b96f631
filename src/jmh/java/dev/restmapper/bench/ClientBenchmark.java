package dev.restmapper.bench;

import static java.util.Objects.requireNonNull;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.kubernetes.client.openapi.ApiException;
import io.kubernetes.client.util.ModelMapper;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Warm calls on the wrapped client, the stock one and the official one. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class ClientBenchmark {
  @Param("3000")
  public int crds;

  private Cluster cluster;
  private KubernetesClient wrapped;
  private GroupVersionKind[] kinds;
  private String[] apiVersions;
  private int next;

  @Setup
  public void load() throws IOException {
    cluster = new Cluster(crds).withLegacyVersions();
    wrapped = MappedKubernetesClient.wrap(cluster.client);
    kinds = cluster.sampleKinds();
    apiVersions = Stream.of(kinds).map(GroupVersionKind::apiVersion).toArray(String[]::new);
  }

  @TearDown
  public void close() {
    cluster.close();
  }

  private Object generic(KubernetesClient client) {
    int key = next++ & 63;
    return client.genericKubernetesResources(apiVersions[key], kinds[key].kind());
  }

  private boolean supports(KubernetesClient client) {
    int key = next++ & 63;
    return client.supports(apiVersions[key], kinds[key].kind());
  }

  @Benchmark
  public Object genericWrapped() {
    return generic(wrapped);
  }

  @Benchmark
  public Object genericStock() {
    return generic(cluster.client);
  }

  @Benchmark
  public boolean supportsWrapped() {
    return supports(wrapped);
  }

  @Benchmark
  public boolean supportsStock() {
    return supports(cluster.client);
  }

  /** The official client's static table, filled from the same discovery. */
  @State(Scope.Thread)
  public static class Official {
    @Setup
    public void refresh(ClientBenchmark outer) throws ApiException {
      ModelMapper.refresh(outer.cluster.officialDiscovery());
    }
  }

  /** It maps only kinds that have a class, so this asks for a built-in one. */
  @Benchmark
  public Object officialModelMapper(Official refreshed) {
    return requireNonNull(
        ModelMapper.getGroupVersionResourceByClass(
            ModelMapper.getApiTypeClass("apps/v1", "Deployment")));
  }
}
