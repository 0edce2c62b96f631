package dev.restmapper.bench;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Run by {@code scripts/bench}: measures, and writes the tables and the chart. */
public final class Report {
  private final List<String> lines = new ArrayList<>();
  private final Map<String, Double> at3000 = new HashMap<>();

  private Report() {}

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    List<String> parts = List.of(args).subList(1, args.length);
    Predicate<String> wanted = part -> parts.isEmpty() || parts.contains(part);
    Report report = new Report();
    report.lines.addAll(Pairs.HEADER);
    if (wanted.test("calls")) {
      report.lines.addAll(CallRatios.measure());
    }
    if (wanted.test("load")) {
      report.lines.addAll(LoadRatios.measure());
    }
    if (wanted.test("start")) {
      report.lines.add(FirstLookup.measure(3000));
      report.lines.add(FirstLookup.measure(300));
    }
    if (wanted.test("mock")) {
      report.lines.addAll(MockStart.measure());
      report.lines.addAll(MockWrites.measure());
    }
    if (wanted.test("cache")) {
      report.lines.addAll(CacheRatios.measure());
    }
    if (wanted.test("cache-server")) {
      report.lines.addAll(CacheRatios.measureOnARealServer());
    }
    if (wanted.test("manifest")) {
      report.lines.addAll(FirstWrite.measure());
    }
    if (wanted.test("apply-server")) {
      report.lines.addAll(ApplyRatios.measure());
    }
    report.lines.add("");
    if (wanted.test("operator")) {
      report.lines.addAll(OperatorStart.measure());
    }
    if (wanted.test("bundles")) {
      report.lines.addAll(Bundles.measure());
    }
    if (wanted.test("jmh")) {
      report.table(run("(Lookup|Client)Benchmark", 6, 350));
      Files.writeString(folder.resolve("lookups.svg"), report.chart());
    }
    if (wanted.test("contention")) {
      report.lines.addAll(List.of("| Threads missing | p99 of 64 hits, ns |", "|---|---|"));
      for (RunResult result : run("ContentionBenchmark", 8, 1000)) {
        report.lines.add(
            String.format(
                Locale.ROOT,
                "| %s | %,.0f |",
                result.getParams().getParam("missingThreads"),
                result.getPrimaryResult().getStatistics().getPercentile(99)));
      }
      report.lines.add("");
    }
    if (wanted.test("heap")) {
      report.lines.addAll(List.of("| CRDs | Retained heap of one mapper |", "|---|---|"));
      for (int crds : List.of(0, 3000, 30_000)) {
        report.lines.add(
            String.format(
                Locale.ROOT, "| %,d | %.2f MiB |", crds, Footprint.ofOneMapper(crds) / 1048576.0));
      }
      report.lines.add("");
    }
    if (wanted.test("server")) {
      report.lines.addAll(List.of("| On a real server | |", "|---|---|"));
      report.lines.addAll(RealServer.measure());
    }
    Files.write(folder.resolve("report.md"), report.lines);
    report.lines.forEach(System.out::println);
    System.exit(0);
  }

  private static Collection<RunResult> run(String classes, int warmups, long iterationMillis)
      throws RunnerException {
    TimeValue iteration = TimeValue.milliseconds(iterationMillis);
    return new Runner(
            new OptionsBuilder()
                .include(classes)
                .forks(1)
                .jvmArgs("-Xms2g", "-Xmx2g", "-XX:+UseParallelGC")
                .shouldFailOnError(true)
                .addProfiler(GCProfiler.class)
                .warmupIterations(warmups)
                .warmupTime(iteration)
                .measurementIterations(5)
                .measurementTime(iteration)
                .build())
        .run();
  }

  /** A row for each benchmark: its median iteration, and what it allocates. */
  private void table(Iterable<RunResult> results) {
    lines.addAll(List.of("| Warm call | ns | Bytes allocated |", "|---|---|---|"));
    for (RunResult result : results) {
      String name = result.getPrimaryResult().getLabel();
      double median = result.getPrimaryResult().getStatistics().getPercentile(50);
      double bytes = result.getSecondaryResults().get("gc.alloc.rate.norm").getScore();
      lines.add(String.format(Locale.ROOT, "| `%s` | %,.0f | %,.0f |", name, median, bytes));
      at3000.put(name, median);
    }
    lines.add("");
  }

  private String chart() {
    var labels =
        ImmutableMap.of(
            "ConcurrentHashMap.get",
            "concurrentHashMapGet",
            "Mapper: mappingFor(gvk)",
            "mappingForGvk",
            "Mapper: resolve(name)",
            "resolve",
            "Wrapped: genericKubernetesResources",
            "genericWrapped",
            "Stock: genericKubernetesResources",
            "genericStock",
            "Wrapped: supports",
            "supportsWrapped",
            "Stock: supports",
            "supportsStock");
    return Chart.of(
        "Time of one warm call at 3,000 CRDs (log scale)",
        Maps.transformValues(Maps.filterValues(labels, at3000::containsKey), at3000::get));
  }
}
