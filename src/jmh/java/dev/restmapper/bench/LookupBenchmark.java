package dev.restmapper.bench;

import com.google.common.base.Ascii;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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

/** Warm lookups. Each call takes the next of 64 keys. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class LookupBenchmark {
  @Param("3000")
  public int crds;

  private final Map<GroupVersionKind, RestMapping> floor = new ConcurrentHashMap<>();
  private Cluster cluster;
  private DynamicRestMapper mapper;
  private GroupVersionKind[] kinds;
  private GroupVersionKind[] absent;
  private String[] apiVersions;
  private GroupKind[] groupKinds;
  private GroupVersionResource[] partials;
  private GroupVersionResource[] prefixed;
  private String[] names;
  private int next;

  @Setup
  public void load() throws IOException {
    cluster = new Cluster(crds);
    mapper = cluster.mapper().reloadLimit(1, Duration.ofDays(1)).build();
    mapper.snapshot().mappings().forEach(m -> floor.put(m.gvk(), m));
    kinds = cluster.sampleKinds();
    absent =
        Stream.of(kinds)
            .map(k -> new GroupVersionKind(k.group(), k.version(), "No" + k.kind()))
            .toArray(GroupVersionKind[]::new);
    apiVersions = Stream.of(kinds).map(GroupVersionKind::apiVersion).toArray(String[]::new);
    groupKinds = Stream.of(kinds).map(GroupVersionKind::groupKind).toArray(GroupKind[]::new);
    partials =
        cluster
            .sample()
            .map(m -> new GroupVersionResource("", "", Cluster.copy(m.gvr().resource())))
            .toArray(GroupVersionResource[]::new);
    prefixed =
        cluster
            .sample()
            .map(
                m ->
                    new GroupVersionResource(
                        Ascii.truncate(m.gvr().group(), 3, ""),
                        "",
                        Cluster.copy(m.gvr().resource())))
            .toArray(GroupVersionResource[]::new);
    names =
        cluster
            .sample()
            .map(m -> m.gvr().resource() + "." + m.gvr().group())
            .toArray(String[]::new);
  }

  @TearDown
  public void close() {
    mapper.close();
    cluster.close();
  }

  private int key() {
    return next++ & 63;
  }

  @Benchmark
  public Object concurrentHashMapGet() {
    return floor.get(kinds[key()]);
  }

  @Benchmark
  public Object mappingForGvk() {
    return mapper.mappingFor(kinds[key()]);
  }

  @Benchmark
  public Object mappingForStrings() {
    int key = key();
    return mapper.mappingFor(apiVersions[key], kinds[key].kind());
  }

  @Benchmark
  public Object mappingForGroupKind() {
    return mapper.mappingFor(groupKinds[key()]);
  }

  @Benchmark
  public Object find() {
    return mapper.find(kinds[key()]);
  }

  @Benchmark
  public Object findThrottled() {
    return mapper.find(absent[key()]);
  }

  @Benchmark
  public Object kindFor() {
    return mapper.kindFor(partials[key()]);
  }

  @Benchmark
  public Object kindForPrefix() {
    return mapper.kindFor(prefixed[key()]);
  }

  @Benchmark
  public Object resolve() {
    return mapper.resolve(names[key()]);
  }
}
