package dev.restmapper.bench;

import static java.util.Comparator.comparingDouble;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Run by {@code scripts/bench}: measures, and writes the tables and the chart. */
public final class Report {
  private static final ImmutableList<String> SIZES = ImmutableList.of("0", "300", "3000", "30000");
  private static final String HEADER = "| 0 CRDs | 300 | 3,000 | 30,000 |";

  private final List<String> lines = new ArrayList<>();
  private final Map<String, Double> at3000 = new HashMap<>();

  private Report() {}

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    List<String> parts = List.of(args).subList(1, args.length);
    Predicate<String> wanted = part -> parts.isEmpty() || parts.contains(part);
    Report report = new Report();
    if (wanted.test("lookups")) {
      report.table("Warm call, ns", twice("(Lookup|Client)Benchmark", 6, 350));
      Files.writeString(folder.resolve("lookups.svg"), report.chart());
    }
    if (wanted.test("load")) {
      report.table("Cold load, ms", twice("LoadBenchmark", 16, 1000));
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
      StringBuilder row = new StringBuilder("| One mapper |");
      for (String size : SIZES) {
        row.append(
            String.format(
                Locale.ROOT, " %.2f |", Footprint.ofOneMapper(Integer.parseInt(size)) / 1048576.0));
      }
      report.lines.addAll(
          List.of("| Retained heap, MiB " + HEADER, "|---|---|---|---|---|", row.toString(), ""));
    }
    if (wanted.test("server")) {
      report.lines.addAll(List.of("| On a real server | |", "|---|---|"));
      report.lines.addAll(RealServer.measure());
    }
    Files.write(folder.resolve("report.md"), report.lines);
    report.lines.forEach(System.out::println);
    System.exit(0);
  }

  /** Two passes, minutes apart, are seldom both slowed by other work on the host. */
  private static Iterable<RunResult> twice(String classes, int warmups, long iterationMillis)
      throws RunnerException {
    return Iterables.concat(
        run(classes, warmups, iterationMillis), run(classes, warmups, iterationMillis));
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

  /** A row for each benchmark: the fastest iteration at each size, and the allocation at 3,000. */
  private void table(String title, Iterable<RunResult> results) {
    Map<String, Map<String, RunResult>> rows = new LinkedHashMap<>();
    for (RunResult result : results) {
      rows.computeIfAbsent(result.getPrimaryResult().getLabel(), name -> new HashMap<>())
          .merge(
              result.getParams().getParam("crds"),
              result,
              BinaryOperator.minBy(comparingDouble(Report::fastest)));
    }
    lines.addAll(
        List.of(
            "| " + title + " " + HEADER + " Bytes allocated at 3,000 |",
            "|---|---|---|---|---|---|"));
    rows.forEach(
        (name, bySize) -> {
          String cells =
              SIZES.stream()
                  .map(
                      size ->
                          bySize.containsKey(size)
                              ? String.format(Locale.ROOT, "%,.1f", fastest(bySize.get(size)))
                              : "")
                  .collect(Collectors.joining(" | "));
          lines.add(
              String.format(
                  Locale.ROOT,
                  "| `%s` | %s | %,.0f |",
                  name,
                  cells,
                  bySize.get("3000").getSecondaryResults().get("gc.alloc.rate.norm").getScore()));
          at3000.put(name, fastest(bySize.get("3000")));
        });
    lines.add("");
  }

  private static double fastest(RunResult result) {
    return result.getPrimaryResult().getStatistics().getMin();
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
