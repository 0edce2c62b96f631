package dev.restmapper.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.GroupVersionKind;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Hits at 3,000 CRDs, while other threads miss against a server that takes 200 ms. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SampleTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class ContentionBenchmark {
  @Param({"0", "16"})
  public int missingThreads;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile boolean running = true;
  private Cluster cluster;
  private DynamicRestMapper mapper;
  private GroupVersionKind[] kinds;

  @Setup
  public void start() throws IOException {
    cluster = new Cluster(3000);
    mapper = cluster.mapper().build();
    mapper.snapshot();
    kinds = cluster.sampleKinds();
    cluster.server.fault =
        exchange -> {
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(200));
          cluster.server.serve(exchange);
        };
    GroupVersionKind absent = GroupVersionKind.of("absent.test/v1", "Absent");
    for (int i = 0; i < missingThreads; i++) {
      threads.execute(
          () -> {
            while (running) {
              checkState(mapper.find(absent).isEmpty());
            }
          });
    }
  }

  @TearDown
  public void stop() throws InterruptedException {
    running = false;
    threads.shutdown();
    checkState(threads.awaitTermination(10, SECONDS));
    mapper.close();
    cluster.close();
  }

  /** One hit is shorter than the clock can tell, so a sample is 64 of them. */
  @Benchmark
  public int sixtyFourHits() {
    int namespaced = 0;
    for (GroupVersionKind kind : kinds) {
      namespaced += mapper.mappingFor(kind).isNamespaced() ? 1 : 0;
    }
    return namespaced;
  }
}
